/* What every driver has: vblanks, and dma-fence events under their present and their old names. */
#include "driver.h"

enum { CRTC, SEQUENCE };

static const struct field_spec vblank_fields[] = {
	[CRTC] = { .name = "crtc" },
	[SEQUENCE] = { .name = "seq" },
	{ 0 },
};

static void decode_vblank(struct decoder *decoder, const struct sample *sample)
{
	struct event event;

	event_init(&event, sample->record, EVENT_VBLANK);
	event.vblank.crtc = (uint32_t)sample->values.numbers[CRTC];
	event.vblank.sequence = (uint32_t)sample->values.numbers[SEQUENCE];
	emit(decoder, &event);
}

enum { CONTEXT, SEQNO };

/* The driver and the timeline are left alone: both change when a fence signals. */
static const struct field_spec fence_fields[] = {
	[CONTEXT] = { .name = "context" },
	[SEQNO] = { .name = "seqno" },
	{ 0 },
};

static uint64_t key_of(const struct sample *sample)
{
	return request_key(sample->values.numbers[CONTEXT], sample->values.numbers[SEQNO]);
}

static void decode_signal(struct decoder *decoder, const struct sample *sample)
{
	uint64_t key = key_of(sample);
	struct job *finished = job_find(&decoder->jobs, JOB_FENCE, key);
	struct job *scheduled = finished ? NULL : job_find_by_scheduled_fence(&decoder->jobs, key);

	if (finished)
		job_finished(decoder, sample, finished, EVENT_FINISH);
	else if (scheduled)
		job_ran(decoder, sample, scheduled);
	else
		emit_request(decoder, sample, EVENT_FINISH, key, NULL, 0);
}

static void decode_wait(struct decoder *decoder, const struct sample *sample)
{
	struct event event;

	wait_event_init(&event, sample, WAIT_LAYER_FENCE, key_of(sample));
	emit(decoder, &event);
}

static const struct tracepoint drm_tracepoints[] = {
	{ "drm_vblank_event", decode_vblank, vblank_fields, 0, 0, NULL },
	{ 0 },
};

static const struct tracepoint dma_fence_tracepoints[] = {
	{ "dma_fence_signaled", decode_signal, fence_fields, 0, 0, NULL },
	{ "dma_fence_wait_start", decode_wait, fence_fields, EVENT_WAIT_BEGIN,
	  ROLE_FENCE_WAIT_BEGIN, NULL },
	{ "dma_fence_wait_end", decode_wait, fence_fields, EVENT_WAIT_END, ROLE_FENCE_WAIT_END,
	  NULL },
	{ 0 },
};

/* Up to Linux 4.9. */
static const struct tracepoint fence_tracepoints[] = {
	{ "fence_signaled", decode_signal, fence_fields, 0, 0, NULL },
	{ "fence_wait_start", decode_wait, fence_fields, EVENT_WAIT_BEGIN, ROLE_FENCE_WAIT_BEGIN,
	  NULL },
	{ "fence_wait_end", decode_wait, fence_fields, EVENT_WAIT_END, ROLE_FENCE_WAIT_END, NULL },
	{ 0 },
};

const struct driver drm_driver = { "drm", drm_tracepoints };
const struct driver dma_fence_driver = { "dma_fence", dma_fence_tracepoints };
const struct driver fence_driver = { "fence", fence_tracepoints };
