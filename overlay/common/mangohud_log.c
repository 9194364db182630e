#include "common/mangohud_log.h"

#define PERCENT (SHARE_WHOLE / 100.0)
#define GIB (1024.0 * 1024 * 1024)

const struct mangohud_column mangohud_columns[MANGOHUD_COLUMN_COUNT] = {
	{ "cpu_load", PERCENT, GAUGE_CPU_LOAD, false, false },
	{ "cpu_power", 1e6, GAUGE_PACKAGE_POWER, false, false },
	{ "gpu_load", PERCENT, GAUGE_BUSY, true, true },
	{ "cpu_temp", 1e3, GAUGE_CPU_TEMPERATURE, false, true },
	{ "gpu_temp", 1e3, GAUGE_TEMPERATURE, true, true },
	{ "gpu_core_clock", 1, GAUGE_FREQUENCY, true, true },
	{ .name = "gpu_mem_clock" },
	{ "gpu_vram_used", GIB, GAUGE_VRAM_USED, true, false },
	{ "gpu_power", 1e6, GAUGE_POWER, true, true },
	{ "ram_used", GIB, GAUGE_RAM_USED, false, false },
	{ .name = "swap_used" },
	{ .name = "process_rss" },
	{ "cpu_mhz", 1, GAUGE_CPU_FREQUENCY, false, true },
};
