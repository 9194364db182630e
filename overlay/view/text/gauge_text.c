#include "view/gauge_text.h"

#include <stdio.h>
#include <stdlib.h>

enum unit {
	UNIT_YES,
	UNIT_SHARE,
	UNIT_MHZ,
	UNIT_RATE,
	UNIT_MICROWATTS,
	UNIT_MILLIDEGREES,
	UNIT_BYTES
};

static const struct {
	const char *label;
	enum unit unit;
} gauges[GAUGE_KIND_COUNT] = {
	[GAUGE_ASLEEP] = { "asleep", UNIT_YES },
	[GAUGE_BUSY] = { "busy", UNIT_SHARE },
	[GAUGE_WAIT] = { "wait", UNIT_SHARE },
	[GAUGE_SEMAPHORE] = { "semaphore", UNIT_SHARE },
	[GAUGE_FREQUENCY] = { "clock", UNIT_MHZ },
	[GAUGE_REQUESTED_FREQUENCY] = { "requested clock", UNIT_MHZ },
	[GAUGE_RC6] = { "RC6 sleep", UNIT_SHARE },
	[GAUGE_INTERRUPTS] = { "interrupts", UNIT_RATE },
	[GAUGE_POWER] = { "power", UNIT_MICROWATTS },
	[GAUGE_PACKAGE_POWER] = { "package power", UNIT_MICROWATTS },
	[GAUGE_TEMPERATURE] = { "temperature", UNIT_MILLIDEGREES },
	[GAUGE_VRAM_USED] = { "VRAM used", UNIT_BYTES },
	[GAUGE_VRAM_TOTAL] = { "VRAM in all", UNIT_BYTES },
	[GAUGE_CPU_LOAD] = { "CPU load", UNIT_SHARE },
	[GAUGE_BUSIEST_CORE] = { "busiest core", UNIT_SHARE },
	[GAUGE_CPU_FREQUENCY] = { "CPU clock", UNIT_MHZ },
	[GAUGE_CPU_TEMPERATURE] = { "CPU temperature", UNIT_MILLIDEGREES },
	[GAUGE_RAM_USED] = { "RAM used", UNIT_BYTES },
	[GAUGE_RAM_TOTAL] = { "RAM in all", UNIT_BYTES },
	[GAUGE_BATTERY_POWER] = { "battery draw", UNIT_MICROWATTS },
};

const char *gauge_label(enum gauge_kind kind)
{
	return gauges[kind].label;
}

struct short_text format_gauge(enum gauge_kind kind, int64_t value)
{
	long long tenths_of_watts = (llabs(value / 50000) + 1) / 2;
	struct short_text out = { "" };

	switch (gauges[kind].unit) {
	case UNIT_YES:
		return value ? (struct short_text){ "yes" } : (struct short_text){ "no" };
	case UNIT_SHARE:
		return format_share(value, SHARE_WHOLE);
	case UNIT_BYTES:
		return format_bytes(value);
	case UNIT_MHZ:
		snprintf(out.text, sizeof(out.text), "%lld MHz", (long long)value);
		break;
	case UNIT_RATE:
		snprintf(out.text, sizeof(out.text), "%.29s/s", format_count(value).text);
		break;
	case UNIT_MICROWATTS:
		snprintf(out.text, sizeof(out.text), "%s%lld.%lld W", value < 0 ? "-" : "",
			 tenths_of_watts / 10, tenths_of_watts % 10);
		break;
	case UNIT_MILLIDEGREES:
		snprintf(out.text, sizeof(out.text), "%.0f °C", (double)value / 1000);
		break;
	}
	return out;
}
