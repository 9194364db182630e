# `make run [ARGS='...']` starts the overlay, or the demo where this machine's GPU cannot be traced.
.PHONY: run
run: $(PROGRAMS)
	@mk/run-overlay $(BUILD)/gpu-overlay $(ARGS)
