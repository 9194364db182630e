/* Sums an open OA stream into our own events, and carries those from a relay to the overlay. */
#ifndef OA_LIVE_H
#define OA_LIVE_H

#include "common/oa.h"

struct oa_live;

/* Takes the descriptor. A stream that cannot be read, now or later, gives a note. */
struct oa_live *oa_live_create(int fd, const struct oa_device *device);
void oa_live_destroy(struct oa_live *live);

/* Puts the sums of all reports since the last call. */
void oa_live_collect(struct oa_live *live, int64_t time_ns, const struct record_sink *sink);

/* What one such call put. The first `size` bytes are sent, between two programs of one build. */
struct oa_message {
	size_t size;
	char bytes[32 << 10];
};

struct record_sink oa_message_sink(struct oa_message *message);
void oa_message_put(const struct oa_message *message, int64_t time_ns,
		    const struct record_sink *sink);

#endif
