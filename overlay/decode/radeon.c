/* radeon, the driver of AMD's older GPUs. It numbers each ring's jobs, and traces no finish. */
#include "driver.h"

#include <stdio.h>

enum { CARD, RING, SEQNO };

static const struct field_spec fence_fields[] = {
	[CARD] = { .name = "dev" },
	[RING] = { .name = "ring" },
	[SEQNO] = { .name = "seqno" },
	{ 0 },
};

/* The top bit keeps it apart from the spellings of i915's engines. */
static uint64_t ring_of(const struct values *values)
{
	return UINT64_C(1) << 63 | values->numbers[CARD] << 32 | (uint32_t)values->numbers[RING];
}

static uint64_t key_of(const struct values *values)
{
	return made_up_key(ring_of(values), values->numbers[SEQNO]);
}

static const struct known_engine *engine_of(struct known_engines *engines,
					    const struct values *values)
{
	static const char *const rings[] = { "gfx",  "cp1", "cp2",  "dma",
					     "dma1", "uvd", "vce1", "vce2" };
	const struct known_engine *engine = engine_by_spelling(engines, ring_of(values));
	uint64_t ring = values->numbers[RING];

	if (engine)
		return engine;

	struct engine_identity identity = { 0 };

	snprintf(identity.device, LABEL_SIZE, "card%u", (uint32_t)values->numbers[CARD]);
	snprintf(identity.name, LABEL_SIZE, "%s",
		 ring < ARRAY_LENGTH(rings) ? rings[ring] : "other");
	return engine_add(engines, ring_of(values), &identity, true);
}

static void decode_submit(struct decoder *decoder, const struct sample *sample)
{
	emit_request(decoder, sample, EVENT_SUBMIT, key_of(&sample->values),
		     engine_of(&decoder->engines, &sample->values), WITNESS_DRIVER);
}

static void decode_wait(struct decoder *decoder, const struct sample *sample)
{
	struct event event;

	wait_event_init(&event, sample, WAIT_LAYER_DRIVER, key_of(&sample->values));
	emit(decoder, &event);
}

static const struct tracepoint tracepoints[] = {
	{ "radeon_fence_emit", decode_submit, fence_fields, 0, ROLE_SUBMIT, NULL },
	{ "radeon_fence_wait_begin", decode_wait, fence_fields, EVENT_WAIT_BEGIN,
	  ROLE_DRIVER_WAIT_BEGIN, NULL },
	{ "radeon_fence_wait_end", decode_wait, fence_fields, EVENT_WAIT_END, ROLE_DRIVER_WAIT_END,
	  NULL },
	{ 0 },
};

const struct driver radeon_driver = { "radeon", tracepoints };
