/* One CPU's ring, and the events that write to it. */
#ifndef CAPTURE_RING_H
#define CAPTURE_RING_H

#include "common/capture_protocol.h"
#include "ring_reader.h"

/* Every sample begins with these. */
#define RING_SAMPLE_TYPE (PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_TID | PERF_SAMPLE_TIME)

/* What reading an event gives. Before Linux 6.0 there is no `lost`. */
struct event_reading {
	uint64_t count, enabled_ns, lost;
};

struct ring_event {
	int fd;
	uint64_t id;
	size_t index; /* in the catalog */
};

struct ring {
	int32_t cpu;
	int fd; /* of the event that owns the ring, and reports forks, names and exits */
	struct ring_event events[CATALOG_LIMIT];
	size_t event_count;

	/* The drain's: */
	const uint8_t *next; /* the record that the ring would give now */
	uint32_t next_size;
	int64_t next_ns, last_ns;
	uint64_t lost_in_records, lost_told;

	struct ring_reader reader;
};

/* What it takes to open an entry of the catalog. */
struct ring_source {
	size_t index;
	uint64_t config;
};

/* The ring shrinks if it must. NULL on failure, with errno set. */
struct ring *ring_open(int32_t cpu, uint64_t ring_size, enum capture_outcome *failure);
void ring_close(struct ring *ring);

/* The event starts disabled. Returns 0 or an errno. */
int ring_add(struct ring *ring, const struct ring_source *source);

/* Enables or disables the event of this catalog entry, if the ring has it. */
void ring_switch(const struct ring *ring, size_t index, unsigned long command);

/* Closes all but the first `count` events. */
void ring_keep_events(struct ring *ring, size_t count);

/* Whether its wake-up calls for a drain ahead of the next tick. */
bool ring_is_filling(const struct ring *ring);

/* False once its CPU has been offline, which detaches the events for good. */
bool ring_is_alive(const struct ring *ring);

/* All that the ring has had no room for; 0 if the kernel does not say. It interrupts the CPU. */
uint64_t ring_count_lost(const struct ring *ring);

#endif
