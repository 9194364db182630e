# `make lint` checks again only what changed. FILES=... narrows it.
FILES ?= $(shell find $(wildcard include overlay tests bench packaging) -name '*.[ch]')
SHELL_SCRIPTS = $(shell grep -rlE '^\#(!.*sh$$| shellcheck shell)' .ci mk tests $(wildcard bench packaging))

.PHONY: format lint lint-layers lint-format lint-tidy lint-shell lint-warnings objects
format:
	clang-format -i $(FILES)

lint: lint-layers lint-format lint-tidy lint-shell lint-warnings

lint-layers:
	@mk/check-layers

lint-format:
	@clang-format --dry-run --Werror $(FILES)

lint-shell:
	@shellcheck -x $(SHELL_SCRIPTS)

# The test GPU's driver needs the guest kernel's headers, so mk/test-gpu.mk checks it.
C_FILES = $(filter-out tests/vm/gpu/driver.c,$(filter %.c,$(FILES)))

objects: $(C_FILES:%.c=$(BUILD)/%.o)

# Optimised, since some warnings come only from the optimiser's analysis.
lint-warnings:
	$(MAKE) BUILD=$(BUILD)/strict CFLAGS='$(RELEASE_CFLAGS) -Wall -Wextra -Werror' objects

lint-tidy: $(C_FILES:%.c=$(BUILD)/%.tidy)

# The object stands for the source and every header that it includes.
$(BUILD)/%.tidy: $(BUILD)/%.o .clang-tidy
	$(call say,TIDY)
	clang-tidy --quiet $*.c -- $(SOURCE_FLAGS) >$@.log 2>&1 || { cat $@.log; false; }
	@touch $@

# The kernel gives a BPF program its arguments as integers, and libbpf's macros use reserved names.
# Its macro for bit fields sets its value in a switch with no default.
$(BUILD)/%.bpf.tidy: $(BUILD)/%.bpf.o .clang-tidy
	$(call say,TIDY)
	clang-tidy --quiet \
		--checks=-performance-no-int-to-ptr,-misc-unused-parameters,-bugprone-reserved-identifier,-clang-analyzer-core.uninitialized.Assign \
		$*.bpf.c -- $(BPF_FLAGS) >$@.log 2>&1 || { cat $@.log; false; }
	@touch $@
