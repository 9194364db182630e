/*
 * xe's own view of the scheduler's jobs. Its `fence` is the hardware's, not the scheduler's, and
 * it names the device but no engine. See scheduler.c for how the two are joined.
 */
#include "driver.h"

enum { ADDRESS, DEVICE, QUEUE, SEQNO, TILE };

static const struct field_spec job_fields[] = {
	[ADDRESS] = { .name = "fence", .type = VALUE_HEX, .is_optional = true },
	[DEVICE] = { .name = "dev", .type = VALUE_STRING, .is_optional = true },
	[QUEUE] = { .name = "guc_id" },
	[SEQNO] = { .name = "seqno" },
	[TILE] = { .name = "gt_id", .printed = "gt", .is_optional = true },
	{ 0 },
};

static const struct field_spec fence_fields[] = {
	[ADDRESS] = { .name = "fence", .type = VALUE_HEX },
	{ 0 },
};

/* Stands for the engine when the scheduler's events, which name it, were not recorded. */
static struct known_engine *any_engine_of(struct known_engines *engines, struct span device,
					  uint64_t spelling)
{
	struct known_engine *engine = engine_by_spelling(engines, spelling);
	struct engine_identity identity = { .name = "any", .family = "any" };

	if (engine)
		return engine;
	span_copy(identity.device, LABEL_SIZE, device);
	return engine_add(engines, spelling, &identity, false);
}

static void decode_submit(struct decoder *decoder, const struct sample *sample)
{
	const uint64_t *numbers = sample->values.numbers;
	struct span device = sample->values.strings[DEVICE];
	uint64_t device_key = map_key_of_bytes(device.start, device.size);
	uint64_t queue = device_key + (numbers[TILE] << 16 | numbers[QUEUE]);
	struct job *job = job_add(&decoder->jobs, made_up_key(queue, numbers[SEQNO]));

	job->engine = any_engine_of(&decoder->engines, device, device_key);
	if (numbers[ADDRESS])
		job_link(&decoder->jobs, job, JOB_HARDWARE_ADDRESS, numbers[ADDRESS]);
	job_submitted_by_driver(decoder, sample, job, false);
}

static void decode_progress(struct decoder *decoder, const struct sample *sample)
{
	struct job *job =
		job_find(&decoder->jobs, JOB_HARDWARE_ADDRESS, sample->values.numbers[ADDRESS]);

	if (!job)
		return;
	if (sample->variant == EVENT_READY)
		job_ran(decoder, sample, job);
	else
		job_finished(decoder, sample, job, (enum event_kind)sample->variant);
}

static const struct tracepoint tracepoints[] = {
	{ "xe_sched_job_exec", decode_submit, job_fields, 0, ROLE_SUBMIT | ROLE_XE_SUBMIT, NULL },
	{ "xe_sched_job_run", decode_progress, fence_fields, EVENT_READY, 0, NULL },
	{ "xe_hw_fence_signal", decode_progress, fence_fields, EVENT_FINISH, 0, NULL },
	{ "xe_sched_job_free", decode_progress, fence_fields, EVENT_RETIRE, 0, NULL },
	{ 0 },
};

const struct driver xe_driver = { "xe", tracepoints };
