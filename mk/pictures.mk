# Draws the pictures in docs/ again, from the demo.
DEMO_FLAGS := --demo --config /dev/null --speed 10 --force

.PHONY: pictures
pictures: $(BUILD)/gpu-overlay
	$< $(DEMO_FLAGS) --display none --duration 1.5 --scale 2 --opacity 1 --screenshot docs/panel.png
	$< record $(DEMO_FLAGS) --duration 0.2 -o $(BUILD)/demo.perf.data
	$< report --config /dev/null --force --from 1.22 --to 1.38 --png docs/timeline.png \
		$(BUILD)/demo.perf.data >/dev/null
