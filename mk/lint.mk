# `make lint` checks again only what changed. FILES=... narrows it.
FILES ?= $(shell find $(wildcard include overlay tests bench) -name '*.[ch]')
SHELL_SCRIPTS = $(shell grep -rlE '^\#(!.*sh$$| shellcheck shell)' .ci mk tests $(wildcard bench))

.PHONY: format lint lint-format lint-tidy lint-shell
format:
	clang-format -i $(FILES)

lint: lint-format lint-tidy lint-shell

lint-format:
	@clang-format --dry-run --Werror $(FILES)

lint-shell:
	@shellcheck -x $(SHELL_SCRIPTS)

lint-tidy: $(patsubst %.c,$(BUILD)/%.tidy,$(filter %.c,$(FILES)))

# The object stands for the source and every header that it includes.
$(BUILD)/%.tidy: $(BUILD)/%.o .clang-tidy
	@clang-tidy --quiet $*.c -- $(SOURCE_FLAGS) >$@.log 2>&1 || { cat $@.log; false; }
	@touch $@
