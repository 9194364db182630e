# Each tests/fuzz/NAME.c is a libFuzzer target, which starts from tests/fuzz/seeds/NAME/.
#   make fuzz [FUZZ_SECONDS=600] [FUZZ_TARGETS='NAME...']   searches, and keeps what it learns
#   make test-fuzz                                           a short pass from a fixed seed
FUZZ_TARGETS ?= $(basename $(notdir $(wildcard tests/fuzz/*.c)))
FUZZ_SECONDS ?= 600
FUZZ_CC ?= clang
FUZZ_BUILD := $(BUILD)/fuzz

$(patsubst %.c,$(BUILD)/%,$(wildcard tests/fuzz/*.c)): %: %.o $(BUILD)/libsupport.a $(ARCHIVE)
	$(call link,$(TEST_LIBRARIES),-fsanitize=fuzzer)

.PHONY: fuzz fuzz-programs test-fuzz
fuzz-programs:
	$(MAKE) BUILD=$(FUZZ_BUILD) CC=$(FUZZ_CC) \
		CFLAGS='-O1 -g $(SANITIZERS) -fsanitize=fuzzer-no-link' \
		$(FUZZ_TARGETS:%=$(FUZZ_BUILD)/tests/fuzz/%)

fuzz: fuzz-programs
	BUILD=$(FUZZ_BUILD) FUZZ_TARGETS='$(FUZZ_TARGETS)' FUZZ_SECONDS=$(FUZZ_SECONDS) tests/fuzz/run

test-fuzz: fuzz-programs
	BUILD=$(FUZZ_BUILD) FUZZ_TARGETS='$(FUZZ_TARGETS)' FUZZ_SECONDS= tests/run tests/fuzz/run
