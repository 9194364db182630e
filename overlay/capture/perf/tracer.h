/* Chooses from the catalog what this kernel offers, and opens it on every online CPU. */
#ifndef CAPTURE_TRACER_H
#define CAPTURE_TRACER_H

#include "../bpf/calls.h"
#include "drain.h"

struct tracer {
	struct record_format *formats[CATALOG_LIMIT]; /* by catalog index */
	struct ring_source sources[CATALOG_LIMIT];    /* what every ring has open */
	size_t source_count;
	struct ring **rings; /* in no order, with room for `cpu_limit` */
	size_t ring_count;
	int32_t cpu_limit; /* how many CPUs the machine can have, online or not */
	uint64_t ring_size;
	bool lacks_descriptors;
	struct calls calls;
};

/* Fills in the reply. Sources start disabled. Call tracer_finish() whatever the result. */
bool tracer_init(struct tracer *tracer, const struct capture_request *request,
		 struct capture_reply *reply);
void tracer_finish(struct tracer *tracer);

/* In the catalog's order, and in the reverse of it. */
void tracer_enable(const struct tracer *tracer);
void tracer_disable(const struct tracer *tracer);

/* Those whose CPU has been online all along. It interrupts each CPU. */
size_t tracer_count_live_rings(const struct tracer *tracer);

#endif
