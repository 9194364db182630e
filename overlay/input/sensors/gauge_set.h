/* The gauges of one GPU, or of the machine, at one refresh. Better sources add theirs first. */
#ifndef SENSORS_GAUGE_SET_H
#define SENSORS_GAUGE_SET_H

#include "common/event.h"
#include "common/record.h"

enum { READING_LIMIT = 96 };

struct reading {
	enum gauge_kind kind;
	int64_t value;
	char engine[LABEL_SIZE];
};

struct gauge_set {
	struct reading items[READING_LIMIT];
	size_t count;
};

struct reading *gauge_set_find(struct gauge_set *readings, enum gauge_kind kind,
			       const char *engine);

/* Keeps the reading that is there already. Shares are cut off at the whole. */
void gauge_set_add(struct gauge_set *readings, enum gauge_kind kind, const char *engine,
		   double value);

void gauge_set_put(const struct gauge_set *readings, const char *device, int64_t time_ns,
		   const struct record_sink *sink);

/* A number that should only grow. A zeroed one has not been read yet. */
struct counter {
	uint64_t value;
	bool is_known;
};

/* How much it grew. False the first time and when it went backwards, which loses one sample. */
bool counter_advance(struct counter *counter, uint64_t value, uint64_t *growth);

#endif
