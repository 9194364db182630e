/*
 * Before Linux 6.17, a laptop's two AMD GPUs both report "gfx_0.0.0" and nothing else. Taken as
 * one ring, the compositor on one would be blamed for the game's waits on the other.
 *
 * But each ring numbers its own jobs, one by one, just before the submission is traced:
 *
 *     one ring    5000 5001 5003 5002 5004      two threads raced
 *     two rings   5000 4900 5001 4901 5002
 *
 * A job goes to the ring whose count it continues best. A ring cannot have it if the id is further
 * ahead than any ring could have got, or is behind and fills no gap. If none can, it is a new
 * one's.
 */
#include "twin_rings.h"

enum {
	TWIN_LIMIT = 4,
	RACE_LIMIT = 16,    /* ids that threads may have taken and not yet traced */
	QUEUE_LIMIT = 4096, /* jobs between their submission and their run */
	LONGEST_RACE_NS = 1000000,
	FASTEST_JOB_NS = 20000,
};

#define IMPOSSIBLE UINT64_MAX

static bool fills_a_gap(const struct ring_ids *ring, uint64_t id)
{
	if (id == ring->highest || id == ring->dense_from)
		return false;
	return id < ring->dense_from ? ring->dense_from - id <= RACE_LIMIT : ring->missing > 0;
}

/* How far the job is from being the ring's next. */
static uint64_t distance_to(const struct ring_ids *ring, const struct numbered_job *job)
{
	uint64_t elapsed_ns = (uint64_t)max_i64(job->time_ns - ring->highest_ns, 0);

	if (!ring->has_jobs)
		return 0;
	if (job->id > ring->highest) {
		uint64_t skipped = job->id - ring->highest - 1;

		return skipped < QUEUE_LIMIT + elapsed_ns / FASTEST_JOB_NS ? skipped : IMPOSSIBLE;
	}
	if (ring->highest - job->id > QUEUE_LIMIT ||
	    (job->is_submission && ring->has_submissions && !fills_a_gap(ring, job->id)))
		return IMPOSSIBLE;
	return ring->highest - job->id + 1;
}

/*
 * Where every id is seen, one out of turn may be another ring's, which only later jobs will show.
 * That is likely for a submitter's first job, and for one that fills a gap too late for a race.
 */
static bool is_doubtful(const struct ring_ids *ring, const struct numbered_job *job, bool is_first)
{
	if (!job->sees_every_id || !ring->has_submissions || job->id == ring->highest + 1)
		return false;
	return is_first ||
	       (job->id < ring->highest && job->time_ns - ring->gap_ns > LONGEST_RACE_NS);
}

static void add_id(struct ring_ids *ring, const struct numbered_job *job)
{
	bool is_ahead = !ring->has_jobs || job->id > ring->highest;
	bool has_jumped = ring->has_submissions && is_ahead && job->id - ring->highest > RACE_LIMIT;

	if (job->is_submission &&
	    (!ring->has_submissions || (is_ahead && job->id - ring->highest > 1)))
		ring->gap_ns = job->time_ns;
	if (job->is_submission && (has_jumped || !ring->has_submissions)) {
		ring->has_submissions = true;
		ring->dense_from = job->id;
		ring->missing = 0;
	} else if (is_ahead) {
		ring->missing += job->id - ring->highest - 1;
	} else if (job->is_submission && job->id > ring->dense_from && ring->missing) {
		ring->missing--;
	}
	if (is_ahead) {
		ring->has_jobs = true;
		ring->highest = job->id;
		ring->highest_ns = job->time_ns;
	}
}

static struct ring_ids *ids_of(struct twin_rings *twins, const struct known_engine *ring)
{
	return &twins->rings[ring->identity.index];
}

/* `submitter` is NULL if it has had no job before. */
static struct known_engine *choose_ring(struct twin_rings *twins, struct known_engines *engines,
					struct known_engine *named, const struct numbered_job *job,
					const struct submitter *submitter)
{
	struct known_engine *nearest = NULL, *last = named;
	uint64_t least = IMPOSSIBLE;
	unsigned count = 0;

	for (struct known_engine *ring = named; ring && count < TWIN_LIMIT;
	     ring = ids_of(twins, ring)->twin, count++) {
		uint64_t distance = distance_to(ids_of(twins, ring), job);
		bool is_own = submitter && submitter->ring == ring;

		last = ring;
		/* A thread takes an id only after it has traced its last. */
		if (distance == IMPOSSIBLE || (is_own && job->id <= submitter->highest))
			continue;
		if (distance < least || (distance == least && is_own)) {
			least = distance;
			nearest = ring;
		}
	}
	if (nearest || count == TWIN_LIMIT)
		return nearest;
	return ids_of(twins, last)->twin = engine_add_twin(engines, named, count + 1);
}

struct known_engine *twin_rings_place(struct twin_rings *twins, struct known_engines *engines,
				      struct known_engine *named, const struct numbered_job *job)
{
	if (!named->is_in_order)
		return named;

	uint64_t key = job->entity * ENGINE_LIMIT + named->identity.index +
		       ((uint64_t)(uint32_t)job->tid << 40);
	struct submitter *submitter =
		&twins->submitters[map_place_of(key, ARRAY_LENGTH(twins->submitters))];
	bool is_known = job->is_submission && submitter->ring && submitter->key == key;
	struct known_engine *ring =
		choose_ring(twins, engines, named, job, is_known ? submitter : NULL);

	if (!ring)
		return NULL;

	bool is_sure = !is_doubtful(ids_of(twins, ring), job, !is_known);

	add_id(ids_of(twins, ring), job);
	if (job->is_submission)
		*submitter = (struct submitter){ key, ring, ids_of(twins, ring)->highest };
	return is_sure ? ring : NULL;
}
