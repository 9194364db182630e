/* Tells two GPUs' rings of one name apart by their job ids, where the events name no device. */
#ifndef DECODE_TWIN_RINGS_H
#define DECODE_TWIN_RINGS_H

#include "engines.h"

/* A zeroed table is empty and ready. */
struct twin_rings {
	struct ring_ids {
		struct known_engine *twin; /* the next ring of this name */
		bool has_jobs, has_submissions;
		uint64_t highest;
		int64_t highest_ns, gap_ns; /* when that came, and when the count last skipped */
		uint64_t dense_from;        /* the first id after the last jump */
		uint64_t missing;           /* how many ids from there on have not been seen */
	} rings[ENGINE_LIMIT];              /* by the engine's index */
	struct submitter {
		uint64_t key;
		const struct known_engine *ring;
		uint64_t highest; /* the ring's, at its last submission */
	} submitters[256];        /* by key; the latest takes a shared slot */
};

struct numbered_job {
	uint64_t id;
	int64_t time_ns;
	/* Only these are set for a submission. */
	bool is_submission;
	bool sees_every_id; /* the kernel's own submissions are recorded too */
	uint64_t entity;    /* any number that stands for the scheduler's entity */
	int32_t tid;
};

/* Which of the rings called like `named` has this job. NULL where that cannot be told. */
struct known_engine *twin_rings_place(struct twin_rings *twins, struct known_engines *engines,
				      struct known_engine *named, const struct numbered_job *job);

#endif
