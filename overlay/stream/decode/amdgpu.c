/* amdgpu's own view of the scheduler's jobs. See scheduler.c for how the two are joined. */
#include "driver.h"

enum { CONTEXT, SEQNO, RING, ID };

/* The timeline is the ring's name too, and unlike `ring_name` it was always stored as text. */
static const struct field_spec job_fields[] = {
	[CONTEXT] = { .name = "context", .printed = "fence", .is_pair = true },
	[SEQNO] = { .name = "seqno" },
	[RING] = { .name = "timeline", .type = VALUE_STRING },
	[ID] = { .name = "sched_job_id", .printed = "sched_job", .is_optional = true },
	{ 0 },
};

static uint64_t fence_of(const struct values *values)
{
	return request_key(values->numbers[CONTEXT], values->numbers[SEQNO]);
}

static struct job *add_job(struct decoder *decoder, const struct sample *sample, bool is_submission)
{
	const struct values *values = &sample->values;
	struct job *job = job_add(&decoder->jobs, fence_of(values));

	job->engine = engine_of_scheduler(&decoder->engines, (struct span){ "", 0 },
					  values->strings[RING]);
	job_link(&decoder->jobs, job, JOB_FENCE, job->key);
	if (values_has(values, ID)) {
		job_place(decoder, sample, job, job->engine,
			  (struct numbered_job){ .id = values->numbers[ID],
						 .is_submission = is_submission,
						 .entity = values->numbers[CONTEXT] });
		job_link(&decoder->jobs, job, JOB_RING_AND_ID,
			 ring_and_id(values->strings[RING], job->id));
	}
	return job;
}

/* The id went away in the release that gave the scheduler's events a device. */
static void decode_submit(struct decoder *decoder, const struct sample *sample)
{
	job_submitted_by_driver(decoder, sample, add_job(decoder, sample, true),
				values_has(&sample->values, ID));
}

static void decode_run(struct decoder *decoder, const struct sample *sample)
{
	const struct values *values = &sample->values;
	struct job *job = job_find(&decoder->jobs, JOB_FENCE, fence_of(values));

	if (!job && values_has(values, ID))
		job = job_find(&decoder->jobs, JOB_RING_AND_ID,
			       ring_and_id(values->strings[RING], values->numbers[ID]));
	if (!job)
		job = add_job(decoder, sample, false);
	job_link(&decoder->jobs, job, JOB_FENCE, fence_of(values));
	job->is_key_told = true;
	job_ran(decoder, sample, job);
}

static const struct tracepoint tracepoints[] = {
	{ "amdgpu_cs_ioctl", decode_submit, job_fields, 0, ROLE_SUBMIT, NULL },
	{ "amdgpu_sched_run_job", decode_run, job_fields, 0, 0, NULL },
	{ 0 },
};

const struct driver amdgpu_driver = { "amdgpu", tracepoints };
