#include "cpu_load.h"

#include "common/attribute.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* The columns of /proc/stat. Those after these count guests, whom USER and NICE include. */
enum { USER, NICE, SYSTEM, IDLE, IOWAIT, IRQ, SOFTIRQ, STEAL, COLUMN_COUNT };

enum { CPU_LIMIT = 1024, STAT_SIZE = 128 * CPU_LIMIT };

/* Over fewer, one tick of 10 ms would make any CPU read as fully busy. */
enum { FEWEST_TICKS_OF_ONE_CPU = 8 };

void cpu_load_init(struct cpu_load *load, int procfs)
{
	*load = (struct cpu_load){ .stat_fd = attribute_open(procfs, "stat"),
				   .text = allocate(STAT_SIZE, 1) };
}

void cpu_load_finish(struct cpu_load *load)
{
	if (load->stat_fd >= 0)
		close(load->stat_fd);
	free(load->cpus);
	free(load->text);
}

/* The busy share since it last gave one, or a negative number. */
static double advance(struct cpu_ticks *ticks, char *columns, uint64_t fewest)
{
	uint64_t busy = 0, total = 0;

	for (int column = 0; column < COLUMN_COUNT; column++) {
		uint64_t count = strtoull(columns, &columns, 10);

		total += count;
		if (column != IDLE && column != IOWAIT)
			busy += count;
	}
	if (ticks->total.is_known && total - ticks->total.value < fewest)
		return -1;

	bool has_busy = counter_advance(&ticks->busy, busy, &busy);

	if (!counter_advance(&ticks->total, total, &total) || !has_busy)
		return -1;
	return (double)busy * SHARE_WHOLE / (double)total;
}

int cpu_load_read(struct cpu_load *load, struct gauge_set *readings)
{
	char *line = load->text;
	double highest = -1;
	int busiest = -1;

	if (!attribute_read(load->stat_fd, line, STAT_SIZE) || !has_prefix(line, "cpu "))
		return -1;
	gauge_set_add(readings, GAUGE_CPU_LOAD, "", advance(&load->all, line + strlen("cpu"), 1));
	while ((line = strchr(line, '\n')) && has_prefix(line, "\ncpu")) {
		size_t cpu = strtoul(line + strlen("\ncpu"), &line, 10);

		if (cpu >= CPU_LIMIT)
			break;
		load->cpus =
			grow_array(load->cpus, &load->cpu_capacity, cpu + 1, sizeof(*load->cpus));

		double share = advance(&load->cpus[cpu], line, FEWEST_TICKS_OF_ONE_CPU);

		if (share > highest) {
			highest = share;
			busiest = (int)cpu;
		}
	}
	gauge_set_add(readings, GAUGE_BUSIEST_CORE, "", highest);
	return busiest;
}
