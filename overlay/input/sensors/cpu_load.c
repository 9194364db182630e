#include "cpu_load.h"

#include "common/attribute.h"

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

/* The columns of /proc/stat. Those after these count guests, whom USER and NICE include. */
enum { USER, NICE, SYSTEM, IDLE, IOWAIT, IRQ, SOFTIRQ, STEAL, COLUMN_COUNT };

void cpu_load_init(struct cpu_load *load, int procfs)
{
	*load = (struct cpu_load){ .stat_fd = openat(procfs, "stat",
						     O_RDONLY | O_CLOEXEC | O_NONBLOCK) };
}

void cpu_load_finish(struct cpu_load *load)
{
	if (load->stat_fd >= 0)
		close(load->stat_fd);
}

void cpu_load_read(struct cpu_load *load, struct gauge_set *readings)
{
	static const char label[] = "cpu ";
	char text[256] = "", *cursor = text + sizeof(label) - 1;
	uint64_t busy = 0, total = 0;

	if (pread(load->stat_fd, text, sizeof(text) - 1, 0) < 0 || !has_prefix(text, label))
		return;
	for (int column = 0; column < COLUMN_COUNT; column++) {
		uint64_t ticks = strtoull(cursor, &cursor, 10);

		total += ticks;
		if (column != IDLE && column != IOWAIT)
			busy += ticks;
	}

	bool has_busy = counter_advance(&load->busy, busy, &busy);

	if (counter_advance(&load->total, total, &total) && has_busy && total > 0)
		gauge_set_add(readings, GAUGE_CPU_LOAD, "",
			      (double)busy * SHARE_WHOLE / (double)total);
}
