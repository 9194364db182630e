#include "view/gauge_names.h"

const struct gauge_name gauge_names[GAUGE_KIND_COUNT] = {
	[GAUGE_ASLEEP] = { "asleep", 1 },
	[GAUGE_BUSY] = { "busy_fraction", SHARE_WHOLE },
	[GAUGE_WAIT] = { "wait_fraction", SHARE_WHOLE },
	[GAUGE_SEMAPHORE] = { "semaphore_fraction", SHARE_WHOLE },
	[GAUGE_FREQUENCY] = { "frequency_mhz", 1 },
	[GAUGE_REQUESTED_FREQUENCY] = { "requested_frequency_mhz", 1 },
	[GAUGE_RC6] = { "rc6_fraction", SHARE_WHOLE },
	[GAUGE_INTERRUPTS] = { "interrupts_per_s", 1 },
	[GAUGE_POWER] = { "power_watts", 1000000 },
	[GAUGE_PACKAGE_POWER] = { "package_power_watts", 1000000 },
	[GAUGE_TEMPERATURE] = { "temperature_celsius", 1000 },
	[GAUGE_VRAM_USED] = { "vram_used_bytes", 1 },
	[GAUGE_VRAM_TOTAL] = { "vram_total_bytes", 1 },
	[GAUGE_CPU_LOAD] = { "cpu_load_fraction", SHARE_WHOLE },
	[GAUGE_BUSIEST_CORE] = { "busiest_core_fraction", SHARE_WHOLE },
	[GAUGE_CPU_FREQUENCY] = { "cpu_frequency_mhz", 1 },
	[GAUGE_CPU_TEMPERATURE] = { "cpu_temperature_celsius", 1000 },
	[GAUGE_RAM_USED] = { "ram_used_bytes", 1 },
	[GAUGE_RAM_TOTAL] = { "ram_total_bytes", 1 },
	[GAUGE_BATTERY_POWER] = { "battery_power_watts", 1000000 },
};
