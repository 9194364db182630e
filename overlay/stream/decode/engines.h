/* Gives each engine one identity, however the events spell it. */
#ifndef DECODE_ENGINES_H
#define DECODE_ENGINES_H

#include "common/event.h"
#include "common/map.h"
#include "payload.h"

struct known_engine {
	struct engine_identity identity;
	bool is_in_order; /* it runs what it is handed one by one, so a start means something */

	/* i915's latest entries. See decode_entry() in i915.c. */
	struct execlist_ports {
		int last;                  /* of the latest entry, or -1 if an exit followed it */
		int64_t last_ns, pause_ns; /* its time, and how long after port 0's it came */
		uint64_t second_key;
		bool is_second_held;
	} ports;
};

/* A zeroed set is empty and ready. */
struct known_engines {
	struct known_engine items[ENGINE_LIMIT];
	uint32_t count;
	struct map by_spelling;
};

void known_engines_finish(struct known_engines *engines);

/* `spelling` is any number that stands for what an event said. NULL the first time. */
static inline struct known_engine *engine_by_spelling(const struct known_engines *engines,
						      uint64_t spelling)
{
	return map_get(&engines->by_spelling, spelling);
}

/* Finds or adds the engine with these texts. Past the limit, all are one engine, "other". */
struct known_engine *engine_add(struct known_engines *engines, uint64_t spelling,
				const struct engine_identity *hostile, bool is_in_order);

/* By the name of a DRM scheduler. `device` is empty where the events name none. */
struct known_engine *engine_of_scheduler(struct known_engines *engines, struct span device,
					 struct span name);

/* Whether this is the name of one of xe's queues. */
bool scheduler_is_xe(struct span name);

/* The ring of the same name on another GPU: "gfx#2" for a `number` of 2. */
struct known_engine *engine_add_twin(struct known_engines *engines,
				     const struct known_engine *first, unsigned number);

#endif
