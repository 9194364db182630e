/* Gauges that are one number in one file of sysfs. */
#ifndef SENSORS_FILE_GAUGES_H
#define SENSORS_FILE_GAUGES_H

#include "common/card.h"
#include "gauge_set.h"
#include "kept_file.h"

enum { FILE_GAUGE_LIMIT = 16 };

struct file_gauge {
	const struct file_rule *rule;
	char path[96];
	struct kept_file file;
	struct counter counter;
	int64_t read_at_ns;
};

struct file_gauges {
	int folder; /* not its own */
	struct file_gauge items[FILE_GAUGE_LIMIT];
	size_t count;
};

/* These see which files may be read, and open none of the GPU's. */
void file_gauges_of_card(struct file_gauges *gauges, const struct card *card);
void file_gauges_of_machine(struct file_gauges *gauges, int sysfs);
void file_gauges_finish(struct file_gauges *gauges);

/* One bit for each enum gauge_kind that it gives. */
uint32_t file_gauges_kinds(const struct file_gauges *gauges);

/* Reads only those that `readings` lacks. */
void file_gauges_read(struct file_gauges *gauges, int64_t time_ns, struct gauge_set *readings);

#endif
