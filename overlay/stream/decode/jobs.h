/*
 * The DRM scheduler's jobs in flight. Each event knows a job by something else: its fence, the
 * fence's address, a number on its ring. This table joins those to one key and one engine.
 */
#ifndef DECODE_JOBS_H
#define DECODE_JOBS_H

#include "common/list.h"
#include "engines.h"

enum { JOB_LIMIT = 65536 };

enum job_handle {
	JOB_FENCE,            /* request_key() of its finished fence */
	JOB_ADDRESS,          /* of that fence */
	JOB_HARDWARE_ADDRESS, /* of xe's own fence */
	JOB_RING_AND_ID,
	JOB_SUBMITTER, /* the thread, between the driver's event and the scheduler's */
	JOB_HANDLE_COUNT,
};

struct job {
	struct list link;
	uint64_t key, id;
	struct known_engine *engine; /* NULL where no event has named it */
	uint64_t handles[JOB_HANDLE_COUNT];
	uint8_t handle_bits;
	bool is_key_told, is_engine_told, has_run;
};

struct jobs {
	struct list in_flight, spare; /* oldest first */
	size_t count;
	struct map by_handle[JOB_HANDLE_COUNT];
	bool has_seen_driver_submit;
};

void jobs_init(struct jobs *jobs);
void jobs_finish(struct jobs *jobs);

/* Past the limit it takes the place of the oldest, whose finish was probably never recorded. */
struct job *job_add(struct jobs *jobs, uint64_t key);
void job_remove(struct jobs *jobs, struct job *job);

/* Addresses and ids are reused, so a handle belongs to the last job that was given it. */
void job_link(struct jobs *jobs, struct job *job, enum job_handle handle, uint64_t value);
void job_unlink(struct jobs *jobs, struct job *job, enum job_handle handle);

static inline struct job *job_find(const struct jobs *jobs, enum job_handle handle, uint64_t value)
{
	return map_get(&jobs->by_handle[handle], value);
}

static inline bool job_has(const struct job *job, enum job_handle handle)
{
	return job->handle_bits >> handle & 1;
}

/* A job has two fences with one seqno: "scheduled", and "finished" in the next context. */
static inline struct job *job_find_by_scheduled_fence(const struct jobs *jobs, uint64_t key)
{
	return job_find(jobs, JOB_FENCE, key + request_key(1, 0));
}

static inline uint64_t ring_and_id(struct span ring, uint64_t id)
{
	return map_key_of_bytes(ring.start, ring.size) + id;
}

#endif
