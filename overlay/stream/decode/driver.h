/* What a driver's table is made of, and what its functions may use. See docs/drivers.md. */
#ifndef DECODE_DRIVER_H
#define DECODE_DRIVER_H

#include "jobs.h"
#include "twin_rings.h"

/* What having a tracepoint in the recording tells us. */
enum tracepoint_role {
	ROLE_SUBMIT = 1 << 0,
	ROLE_SCHEDULER_SUBMIT = 1 << 1,
	ROLE_DRIVER_WAIT_BEGIN = 1 << 2,
	ROLE_DRIVER_WAIT_END = 1 << 3,
	ROLE_FENCE_WAIT_BEGIN = 1 << 4,
	ROLE_FENCE_WAIT_END = 1 << 5,
	ROLE_CALL_BEGIN = 1 << 6,
	ROLE_CALL_END = 1 << 7,
	ROLE_TASK_RECORDS = 1 << 8, /* not a tracepoint: perf's own fork and exit records */
	ROLE_XE_SUBMIT = 1 << 9,
};

enum submit_source {
	SUBMIT_FROM_DRIVER = 1 << 0,
	SUBMIT_FROM_DRIVER_QUEUE = 1 << 1,
	SUBMIT_FROM_SCHEDULER = 1 << 2,
};

/* The rings that a thread is waiting on. See is_further_ring() in radeon.c. */
struct radeon_waiter {
	bool is_waiting;
	int32_t tid;
	uint32_t first_ring, last_ring;
};

struct decoder {
	struct event_sink sink;
	uint32_t roles;   /* of the tracepoints met so far */
	uint32_t enabled; /* what the sink has been told of them */
	struct map bindings;
	struct jobs jobs;
	struct known_engines engines;
	struct twin_rings twin_rings;
	bool has_descending_ports;               /* see decode_entry() in i915.c */
	struct radeon_waiter radeon_waiters[64]; /* by thread id; the latest takes a shared slot */
};

/* One hit of a tracepoint, with every field present that is not optional. */
struct sample {
	const struct record *record;
	int variant; /* the tracepoint's */
	struct values values;
};

struct tracepoint {
	const char *name; /* NULL after the last */
	void (*decode)(struct decoder *decoder, const struct sample *sample);
	const struct field_spec *fields;
	int variant;    /* lets tracepoints share a function: usually an enum event_kind */
	uint32_t roles; /* enum tracepoint_role */
	/* For text that is not "key=value". It is tried when that leaves a field missing. */
	void (*read_text)(struct values *values, struct span text);
};

struct driver {
	const char *system;
	const struct tracepoint *tracepoints;
};

extern const struct driver amdgpu_driver, dma_fence_driver, drm_driver, fence_driver, ftrace_driver,
	i915_driver, radeon_driver, raw_syscalls_driver, sched_driver, scheduler_driver,
	syscalls_driver, task_driver, xe_driver;

/* Sets only what every event has, which is much cheaper than zeroing the whole union. */
static inline void event_init(struct event *event, const struct record *record,
			      enum event_kind kind)
{
	event->time_ns = record->time_ns;
	event->kind = kind;
	event->pid = record->pid;
	event->tid = record->tid;
}

static inline void emit(const struct decoder *decoder, const struct event *event)
{
	decoder->sink.put(decoder->sink.context, event);
}

/* `engine` may be NULL, and `source` matters only to a SUBMIT. */
static inline void emit_request(const struct decoder *decoder, const struct sample *sample,
				enum event_kind kind, uint64_t key,
				const struct known_engine *engine, enum submit_source source)
{
	struct event event;

	event_init(&event, sample->record, kind);
	event.request.key = key;
	event.request.dependency = REQUEST_KEY_NONE;
	event.request.engine = engine ? &engine->identity : NULL;
	event.request.source = (uint8_t)source;
	emit(decoder, &event);
}

static inline void wait_event_init(struct event *event, const struct sample *sample,
				   enum wait_layer layer, uint64_t key)
{
	event_init(event, sample->record, (enum event_kind)sample->variant);
	event->wait.key = key;
	event->wait.layer = layer;
	event->wait.call = 0;
	event->wait.flags = 0;
	event->wait.result = 0;
	event->wait.is_any_call = false;
}

/* For events that carry no fence: the same context for the same `queue`, whatever that is. */
static inline uint64_t made_up_key(uint64_t queue, uint64_t seqno)
{
	return request_key((queue * UINT64_C(0x9e3779b97f4a7c15)) >> 34 | UINT32_C(1) << 31, seqno);
}

/* In scheduler.c, for the drivers that have events of their own about the scheduler's jobs. */
void job_submitted_by_driver(struct decoder *decoder, const struct sample *sample, struct job *job,
			     bool is_engine_final);
/* Sets the job's id, and its engine: `named`, or another GPU's of that name, or NULL for either. */
void job_place(struct decoder *decoder, const struct sample *sample, struct job *job,
	       struct known_engine *named, struct numbered_job numbered);
void job_ran(struct decoder *decoder, const struct sample *sample, struct job *job);
void job_finished(struct decoder *decoder, const struct sample *sample, struct job *job,
		  enum event_kind kind);

#endif
