# The stand-in for NVIDIA's library, beside the test that loads it.
$(BUILD)/tests/unit/input/libnvidia-ml.so.1: tests/libraries/nvml.c tests/libraries/nvml.h \
		overlay/input/sensors/nvml.h
	$(call say,CC)
	@mkdir -p $(@D)
	$(CC) $(SOURCE_FLAGS) $(CFLAGS) $(LDFLAGS) -fPIC -shared -Wl,-soname,$(@F) -o $@ $<

$(BUILD)/tests/unit/input/sensor_nvidia: | $(BUILD)/tests/unit/input/libnvidia-ml.so.1
