# tests/unit/GROUP/*.c are cmocka programs, and tests/program/*.sh drive the built programs, with
# the stand-ins of tests/tools/*.c. Any test may call tests/support/*.c and the capture program.
tests_like = $(filter-out $(TESTS_LEFT_OUT),$(wildcard $(1)))
UNIT_TESTS := $(patsubst %.c,$(BUILD)/%,$(call tests_like,tests/unit/*/*.c))
# They run side by side, so the longest go first.
PROGRAM_TESTS = $(shell ls -S $(call tests_like,tests/program/*.sh))
TEST_TOOLS := $(patsubst %.c,$(BUILD)/%,$(call tests_like,tests/tools/*.c))
SUPPORT_ARCHIVE := $(BUILD)/libsupport.a
TEST_LIBRARIES = $(LIBRARIES) $(CAPTURE_LIBRARIES) cmocka
SANITIZERS := -fsanitize=address,undefined -fno-sanitize-recover=all

$(SUPPORT_ARCHIVE): $(patsubst %.c,$(BUILD)/%.o,$(wildcard tests/support/*.c)) $(CAPTURE_OBJECTS)
	$(call say,AR)
	@rm -f $@
	$(AR) qcs $@ $^

$(UNIT_TESTS) $(TEST_TOOLS): %: %.o $(SUPPORT_ARCHIVE) $(ARCHIVE)
	$(call link,$(TEST_LIBRARIES),$(WRAPS))

$(BUILD)/tests/unit/analysis/account_memory: WRAPS := -Wl,--wrap=allocate,--wrap=reallocate,--wrap=grow_array

.PHONY: test test-programs test-sanitized
test-programs: $(PROGRAMS) $(UNIT_TESTS) $(TEST_TOOLS)

test: test-programs
	BUILD=$(BUILD) tests/run $(PROGRAM_TESTS) $(UNIT_TESTS)

test-sanitized:
	$(MAKE) BUILD=$(BUILD)/sanitized CFLAGS='-O1 -g $(SANITIZERS)' test
