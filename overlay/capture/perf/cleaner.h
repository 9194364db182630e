/*
 * Decides what of a sample may leave the capture program. Payloads are built up from zero, field
 * by field, because the kernel leaves stale bytes between fields.
 */
#ifndef CAPTURE_CLEANER_H
#define CAPTURE_CLEANER_H

#include "../bpf/call_sample.h"
#include "common/capture_protocol.h"
#include "token.h"

/* A hit of one entry of the catalog, as the kernel gave it. */
struct hit {
	size_t index;
	int64_t time_ns;
	int32_t pid, tid, cpu;
	const uint8_t *payload;
	uint32_t size;
};

struct cleaner;

/* `formats` is by catalog index, and must outlive the cleaner. */
struct cleaner *cleaner_create(struct record_format *const formats[CATALOG_LIMIT],
			       const uint32_t secret[TOKEN_KEY_WORDS], struct record_sink sink);
void cleaner_destroy(struct cleaner *cleaner);

/* Each is false if something that should have gone on was lost. Calls must come in their order. */
bool cleaner_put(struct cleaner *cleaner, const struct hit *hit);
bool cleaner_put_call(struct cleaner *cleaner, const struct call_sample *sample);

#endif
