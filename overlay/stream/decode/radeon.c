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
		     engine_of(&decoder->engines, &sample->values), SUBMIT_FROM_DRIVER);
}

/*
 * A wait for any of several rings traces a begin for each, in rising order, and afterwards an end
 * for each. The first ring's pair stands for it.
 */
static bool is_further_ring(struct decoder *decoder, const struct sample *sample)
{
	int32_t tid = sample->record->tid;
	uint32_t ring = (uint32_t)sample->values.numbers[RING];
	struct radeon_waiter *waiter =
		&decoder->radeon_waiters[(uint32_t)tid % ARRAY_LENGTH(decoder->radeon_waiters)];
	bool is_waiting = waiter->is_waiting && waiter->tid == tid;

	if (sample->variant == EVENT_WAIT_END) {
		if (is_waiting && ring >= waiter->last_ring)
			waiter->is_waiting = false;
		return is_waiting && ring > waiter->first_ring && ring <= waiter->last_ring;
	}
	if (is_waiting && ring > waiter->last_ring) {
		waiter->last_ring = ring;
		return true;
	}
	*waiter = (struct radeon_waiter){ true, tid, ring, ring };
	return false;
}

static void decode_wait(struct decoder *decoder, const struct sample *sample)
{
	struct event event;

	if (is_further_ring(decoder, sample))
		return;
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
