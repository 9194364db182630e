# Each bench/NAME.sh prints its figures beside a peer's, and bench/tools/*.c are their stand-ins.
#   make bench [BENCHES='NAME...']   all but the soak and the stock kernels
BENCHES ?= $(filter-out soak stock-kernels,$(basename $(notdir $(wildcard bench/*.sh))))
BENCH_TOOLS := $(patsubst %.c,$(BUILD)/%,$(wildcard bench/tools/*.c))

$(BENCH_TOOLS): %: %.o $(BUILD)/libsupport.a $(ARCHIVE)
	$(call link,$(TEST_LIBRARIES))

.PHONY: bench bench-programs
bench-programs: test-programs $(BENCH_TOOLS)

bench: bench-programs
	@status=0; for name in $(BENCHES); do \
		echo "== $$name"; BUILD=$(BUILD) bench/$$name.sh || status=1; \
	done; exit $$status

-include $(wildcard $(BUILD)/bench/*/*.d)
