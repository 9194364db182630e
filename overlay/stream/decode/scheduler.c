/*
 * The DRM scheduler, which amdgpu, xe and most other drivers use. A driver's own event comes just
 * before the scheduler's, on the same thread, and each knows something that the other does not:
 *
 *                          fence   its address   ring   id   device
 *   amdgpu, before 6.17      x                    x     x
 *   amdgpu, from 6.17        x                    x
 *   xe                                                         x
 *   scheduler, before 6.17            x           x     x
 *   scheduler, from 6.17     x                    x            x
 *
 * A recording may hold either or both, so the first to speak makes the job, and the second adds
 * to it. A job's key never changes once the sink has been told of it.
 */
#include "driver.h"

#include <string.h>

void job_submitted_by_driver(struct decoder *decoder, const struct sample *sample, struct job *job,
			     bool is_engine_final)
{
	bool is_first = !decoder->jobs.has_seen_driver_submit;

	decoder->jobs.has_seen_driver_submit = true;
	job_link(&decoder->jobs, job, JOB_SUBMITTER, (uint32_t)sample->record->tid);
	if (!is_engine_final && (decoder->roles & ROLE_SCHEDULER_SUBMIT))
		return;
	/* Text lists no events: only one job later is it known if the scheduler's follow. */
	job->is_key_told = true;
	job->is_engine_told = is_engine_final || !is_first;
	emit_request(decoder, sample, EVENT_SUBMIT, job->key,
		     job->is_engine_told ? job->engine : NULL, SUBMIT_FROM_DRIVER);
}

void job_place(struct decoder *decoder, const struct sample *sample, struct job *job,
	       struct known_engine *named, struct numbered_job numbered)
{
	numbered.time_ns = sample->record->time_ns;
	numbered.tid = sample->record->tid;
	numbered.sees_every_id = numbered.is_submission && (decoder->roles & ROLE_SCHEDULER_SUBMIT);
	job->id = numbered.id;
	job->engine = twin_rings_place(&decoder->twin_rings, &decoder->engines, named, &numbered);
}

/* The same job runs again after a reset or a resume, and up to three events say that it ran. */
void job_ran(struct decoder *decoder, const struct sample *sample, struct job *job)
{
	bool is_in_order = job->engine && job->engine->is_in_order;

	if (job->has_run)
		return;
	job->has_run = true;
	emit_request(decoder, sample, is_in_order ? EVENT_START : EVENT_READY, job->key,
		     job->engine, 0);
}

void job_finished(struct decoder *decoder, const struct sample *sample, struct job *job,
		  enum event_kind kind)
{
	emit_request(decoder, sample, kind, job->key, job->engine, 0);
	job_remove(&decoder->jobs, job);
}

static void job_queued(struct decoder *decoder, const struct sample *sample, struct job *job)
{
	job_unlink(&decoder->jobs, job, JOB_SUBMITTER);
	if (!job->is_engine_told)
		emit_request(decoder, sample, EVENT_SUBMIT, job->key, job->engine,
			     SUBMIT_FROM_SCHEDULER);
	job->is_key_told = true;
	job->is_engine_told = true;
}

/* The job that this thread's driver has just described, if it can be the one on `ring`. */
static struct job *find_drivers_job(struct decoder *decoder, const struct sample *sample,
				    struct span ring, uint64_t id)
{
	struct job *job = job_find(&decoder->jobs, JOB_SUBMITTER, (uint32_t)sample->record->tid);

	if (!job)
		return NULL;
	if (job_has(job, JOB_FENCE))
		return job_has(job, JOB_RING_AND_ID) && job->id == id ? job : NULL;
	return scheduler_is_xe(ring) ? job : NULL;
}

static void emit_dependency(struct decoder *decoder, const struct sample *sample,
			    const struct job *job, uint64_t dependency)
{
	struct event event = { .request = { .key = job->key, .dependency = dependency } };

	event_init(&event, sample->record, EVENT_DEPEND);
	emit(decoder, &event);
}

/*
 * A job waits only for the scheduled fence of another on its own ring, since the ring then keeps
 * them in order. It still cannot run before that one finishes.
 */
static struct job *find_by_either_fence(const struct jobs *jobs, uint64_t key)
{
	struct job *job = job_find(jobs, JOB_FENCE, key);

	return job ? job : job_find_by_scheduled_fence(jobs, key);
}

/* Before Linux 6.17. Addresses are unreadable early in boot, and `name` was once only a pointer. */

enum { OLD_ADDRESS, OLD_RING, OLD_ID, OLD_ENTITY };
enum { OLD_DEPENDENCY_CONTEXT = OLD_ID + 1, OLD_DEPENDENCY_SEQNO };

#define OLD_JOB_FIELDS \
	[OLD_ADDRESS] = { .name = "fence", .type = VALUE_HEX, .is_optional = true }, \
	[OLD_RING] = { .name = "name", \
		       .printed = "ring", \
		       .type = VALUE_STRING, \
		       .is_optional = true }, \
	[OLD_ID] = { .name = "id" }

static const struct field_spec old_job_fields[] = {
	OLD_JOB_FIELDS,
	[OLD_ENTITY] = { .name = "entity", .type = VALUE_HEX, .is_optional = true },
	{ 0 },
};

static const struct field_spec old_dependency_fields[] = {
	OLD_JOB_FIELDS,
	[OLD_DEPENDENCY_CONTEXT] = { .name = "ctx", .printed = "context" },
	[OLD_DEPENDENCY_SEQNO] = { .name = "seqno", .printed = "seq" },
	{ 0 },
};

static const struct field_spec old_done_fields[] = {
	[OLD_ADDRESS] = { .name = "fence", .type = VALUE_HEX },
	{ 0 },
};

/* Gives the job, or a new one for NULL, what this event knows of it. */
static struct job *describe_old_job(struct decoder *decoder, const struct sample *sample,
				    struct job *job, bool is_submission)
{
	const struct values *values = &sample->values;
	struct span ring = values->strings[OLD_RING], device = { "", 0 };
	uint64_t id = values->numbers[OLD_ID];

	if (!job)
		job = job_add(&decoder->jobs, REQUEST_KEY_NONE);
	if (!job->is_key_told)
		job->key = made_up_key(values->numbers[OLD_ENTITY] + ring_and_id(ring, 0), id);
	if (job->engine)
		device = (struct span){ job->engine->identity.device,
					strlen(job->engine->identity.device) };
	if (!job_has(job, JOB_RING_AND_ID) && ring.size) {
		job_place(decoder, sample, job,
			  engine_of_scheduler(&decoder->engines, device, ring),
			  (struct numbered_job){ .id = id,
						 .is_submission = is_submission,
						 .entity = values->numbers[OLD_ENTITY] });
		job_link(&decoder->jobs, job, JOB_RING_AND_ID, ring_and_id(ring, id));
	}
	job->id = id;
	if (values->numbers[OLD_ADDRESS])
		job_link(&decoder->jobs, job, JOB_ADDRESS, values->numbers[OLD_ADDRESS]);
	return job;
}

static void decode_old_queue(struct decoder *decoder, const struct sample *sample)
{
	struct job *job = find_drivers_job(decoder, sample, sample->values.strings[OLD_RING],
					   sample->values.numbers[OLD_ID]);

	job_queued(decoder, sample, describe_old_job(decoder, sample, job, true));
}

static void decode_old_run(struct decoder *decoder, const struct sample *sample)
{
	const struct values *values = &sample->values;
	uint64_t id = values->numbers[OLD_ID];
	struct job *job = job_find(&decoder->jobs, JOB_ADDRESS, values->numbers[OLD_ADDRESS]);

	if (!job || job->id != id) {
		job = job_find(&decoder->jobs, JOB_RING_AND_ID,
			       ring_and_id(values->strings[OLD_RING], id));
		/* Only its submission names an xe job's device, and it holds no engine. */
		if (!job && scheduler_is_xe(values->strings[OLD_RING]))
			return;
		job = describe_old_job(decoder, sample, job, false);
		job->is_key_told = true;
	}
	job_ran(decoder, sample, job);
}

static void decode_old_done(struct decoder *decoder, const struct sample *sample)
{
	struct job *job =
		job_find(&decoder->jobs, JOB_ADDRESS, sample->values.numbers[OLD_ADDRESS]);

	if (job)
		job_finished(decoder, sample, job, EVENT_FINISH);
}

static void decode_old_dependency(struct decoder *decoder, const struct sample *sample)
{
	const struct jobs *jobs = &decoder->jobs;
	const uint64_t *numbers = sample->values.numbers;
	uint64_t key = request_key(numbers[OLD_DEPENDENCY_CONTEXT], numbers[OLD_DEPENDENCY_SEQNO]);
	const struct job *other = find_by_either_fence(jobs, key);
	const struct job *job =
		job_find(jobs, JOB_RING_AND_ID,
			 ring_and_id(sample->values.strings[OLD_RING], numbers[OLD_ID]));

	if (!other)
		other = job_find(jobs, JOB_ADDRESS, numbers[OLD_ADDRESS]);
	if (job)
		emit_dependency(decoder, sample, job, other ? other->key : key);
}

/* From Linux 6.17. */

enum { CONTEXT, SEQNO, RING, DEVICE };
enum { DEPENDENCY_CONTEXT = SEQNO + 1, DEPENDENCY_SEQNO };

/* clang-format off */
#define FENCE_FIELDS \
	[CONTEXT] = { .name = "fence_context", .printed = "fence", .is_pair = true }, \
	[SEQNO] = { .name = "fence_seqno" }
/* clang-format on */

static const struct field_spec job_fields[] = {
	FENCE_FIELDS,
	[RING] = { .name = "name", .printed = "ring", .type = VALUE_STRING },
	[DEVICE] = { .name = "dev", .type = VALUE_STRING, .is_optional = true },
	{ 0 },
};

static const struct field_spec dependency_fields[] = {
	FENCE_FIELDS,
	[DEPENDENCY_CONTEXT] = { .name = "ctx", .printed = "fence", .is_pair = true },
	[DEPENDENCY_SEQNO] = { .name = "seqno" },
	{ 0 },
};

static const struct field_spec done_fields[] = { FENCE_FIELDS, { 0 } };

static uint64_t fence_of(const struct sample *sample)
{
	return request_key(sample->values.numbers[CONTEXT], sample->values.numbers[SEQNO]);
}

static struct job *describe_job(struct decoder *decoder, const struct sample *sample,
				struct job *job)
{
	if (!job)
		job = job_add(&decoder->jobs, REQUEST_KEY_NONE);
	if (!job->is_key_told)
		job->key = fence_of(sample);
	job->engine = engine_of_scheduler(&decoder->engines, sample->values.strings[DEVICE],
					  sample->values.strings[RING]);
	job_link(&decoder->jobs, job, JOB_FENCE, fence_of(sample));
	return job;
}

/*
 * xe also invalidates TLBs through the scheduler, under the name of the queue that asked for it.
 * Those jobs use no engine, and only they come without an event of xe's own.
 */
static void decode_queue(struct decoder *decoder, const struct sample *sample)
{
	struct span ring = sample->values.strings[RING];
	struct job *job = job_find(&decoder->jobs, JOB_FENCE, fence_of(sample));

	if (!job)
		job = find_drivers_job(decoder, sample, ring, 0);
	if (!job && (decoder->roles & ROLE_XE_SUBMIT) && scheduler_is_xe(ring))
		describe_job(decoder, sample, NULL)->has_run = true; /* so its run is not told */
	else
		job_queued(decoder, sample, describe_job(decoder, sample, job));
}

static void decode_run(struct decoder *decoder, const struct sample *sample)
{
	struct job *job = job_find(&decoder->jobs, JOB_FENCE, fence_of(sample));

	if (!job || !job->is_engine_told)
		job = describe_job(decoder, sample, job);
	job_ran(decoder, sample, job);
}

static void decode_done(struct decoder *decoder, const struct sample *sample)
{
	struct job *job = job_find(&decoder->jobs, JOB_FENCE, fence_of(sample));

	if (job)
		job_finished(decoder, sample, job, EVENT_FINISH);
	else
		emit_request(decoder, sample, EVENT_FINISH, fence_of(sample), NULL, 0);
}

static void decode_dependency(struct decoder *decoder, const struct sample *sample)
{
	const uint64_t *numbers = sample->values.numbers;
	uint64_t key = request_key(numbers[DEPENDENCY_CONTEXT], numbers[DEPENDENCY_SEQNO]);
	const struct job *job = job_find(&decoder->jobs, JOB_FENCE, fence_of(sample));
	const struct job *other = find_by_either_fence(&decoder->jobs, key);

	if (job)
		emit_dependency(decoder, sample, job, other ? other->key : key);
}

enum { QUEUE_ROLES = ROLE_SUBMIT | ROLE_SCHEDULER_SUBMIT };

static const struct tracepoint tracepoints[] = {
	{ "drm_sched_job", decode_old_queue, old_job_fields, 0, QUEUE_ROLES, NULL },
	{ "drm_run_job", decode_old_run, old_job_fields, 0, 0, NULL },
	{ "drm_sched_process_job", decode_old_done, old_done_fields, 0, 0, NULL },
	{ "drm_sched_job_wait_dep", decode_old_dependency, old_dependency_fields, 0, 0, NULL },
	{ "drm_sched_job_queue", decode_queue, job_fields, 0, QUEUE_ROLES, NULL },
	{ "drm_sched_job_run", decode_run, job_fields, 0, 0, NULL },
	{ "drm_sched_job_done", decode_done, done_fields, 0, 0, NULL },
	{ "drm_sched_job_unschedulable", decode_dependency, dependency_fields, 0, 0, NULL },
	{ 0 },
};

const struct driver scheduler_driver = { "gpu_scheduler", tracepoints };
