#include "host_gauges.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* A battery answers through its embedded controller, which can take many milliseconds. */
#define BATTERY_PERIOD_NS (2 * NS_PER_S)

static void find_temperature(void *context, const char *hwmon)
{
	/* k10temp's first is Tctl. Where that has an offset, the second is the die's own. */
	static const struct {
		const char *driver, *file;
	} sources[] = {
		{ "k10temp", "temp2_input" },     { "k10temp", "temp1_input" },
		{ "zenpower", "temp1_input" },    { "coretemp", "temp1_input" },
		{ "cpu_thermal", "temp1_input" },
	};
	struct host_gauges *host = context;
	char driver[32];

	attribute_text(host->sysfs, path_of("class/hwmon/%s/name", hwmon).text, driver,
		       sizeof(driver));
	for (size_t i = 0; i < ARRAY_LENGTH(sources) && !host->temperature_path.text[0]; i++) {
		struct attribute_path path = path_of("class/hwmon/%s/%s", hwmon, sources[i].file);

		if (strcmp(driver, sources[i].driver) == 0 &&
		    attribute_exists(host->sysfs, path.text))
			host->temperature_path = path;
	}
}

void host_gauges_init(struct host_gauges *host, int procfs, int sysfs)
{
	*host = (struct host_gauges){ .procfs = procfs, .sysfs = sysfs };
	cpu_load_init(&host->cpu_load, procfs);
	folder_visit(sysfs, "class/hwmon", "hwmon", find_temperature, host);
}

void host_gauges_finish(struct host_gauges *host)
{
	cpu_load_finish(&host->cpu_load);
	kept_file_close(&host->temperature);
	kept_file_close(&host->meminfo);
}

/* The clock is the busiest CPU's: a mean would mostly be that of idle ones. */
static void read_cpus(struct host_gauges *host, struct gauge_set *readings)
{
	int busiest = cpu_load_read(&host->cpu_load, readings);
	int64_t khz, millidegrees;
	char text[32];

	if (busiest >= 0 &&
	    attribute_number(
		    host->sysfs,
		    path_of("devices/system/cpu/cpu%d/cpufreq/scaling_cur_freq", busiest).text,
		    &khz))
		gauge_set_add(readings, GAUGE_CPU_FREQUENCY, "", (double)khz / 1000);
	if (host->temperature_path.text[0] &&
	    kept_file_text(&host->temperature, host->sysfs, host->temperature_path.text, text,
			   sizeof(text)) &&
	    number_of_text(text, &millidegrees))
		gauge_set_add(readings, GAUGE_CPU_TEMPERATURE, "", (double)millidegrees);
}

static double meminfo_bytes(const char *meminfo, const char *key)
{
	const char *line = strstr(meminfo, key);

	return line ? 1024 * (double)strtoull(line + strlen(key), NULL, 10) : NAN;
}

/* As free(1) counts it: what is not available. The cache is not in use. */
static void read_ram(struct host_gauges *host, struct gauge_set *readings)
{
	char text[256];

	if (!kept_file_text(&host->meminfo, host->procfs, "meminfo", text, sizeof(text)))
		return;

	double total = meminfo_bytes(text, "MemTotal:");

	gauge_set_add(readings, GAUGE_RAM_USED, "", total - meminfo_bytes(text, "MemAvailable:"));
	gauge_set_add(readings, GAUGE_RAM_TOTAL, "", total);
}

static void add_battery(void *context, const char *name)
{
	struct host_gauges *host = context;
	int supply = folder_open(host->sysfs, path_of("class/power_supply/%s", name).text);
	int64_t microwatts, microamps, microvolts;
	double draw = -1;

	/* The scope "Device" is that of a gamepad or a mouse. Drivers disagree on the sign. */
	if (attribute_equals(supply, "type", "Battery") &&
	    !attribute_equals(supply, "scope", "Device") &&
	    attribute_equals(supply, "status", "Discharging")) {
		if (attribute_number(supply, "power_now", &microwatts))
			draw = fabs((double)microwatts);
		else if (attribute_number(supply, "current_now", &microamps) &&
			 attribute_number(supply, "voltage_now", &microvolts))
			draw = fabs((double)microamps * (double)microvolts / 1e6);
	}
	if (draw >= 0)
		host->battery_microwatts = fmax(host->battery_microwatts, 0) + draw;
	folder_close(supply);
}

void host_gauges_read(struct host_gauges *host, uint32_t shown_kinds, int64_t time_ns,
		      struct gauge_set *readings)
{
	read_cpus(host, readings);
	read_ram(host, readings);
	if (!(shown_kinds & 1U << GAUGE_BATTERY_POWER))
		return;
	if (time_ns >= host->battery_due_ns) {
		host->battery_due_ns = time_ns + BATTERY_PERIOD_NS;
		host->battery_microwatts = -1;
		folder_visit(host->sysfs, "class/power_supply", "", add_battery, host);
	}
	gauge_set_add(readings, GAUGE_BATTERY_POWER, "", host->battery_microwatts);
}
