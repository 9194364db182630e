/* Where one GPU's reports hold each figure, under one metric set. */
#ifndef OA_LAYOUT_H
#define OA_LAYOUT_H

#include "common/oa.h"

enum { OA_REPORT_SIZE = 256, OA_TIMESTAMP_OFFSET = 4, OA_CONTEXT_OFFSET = 8 };

/* The sum of `count` neighbouring counters. A count of 0 means that the set lacks the figure. */
struct oa_counter {
	uint8_t count;
	uint8_t offset;      /* of the first one's low 32 bits */
	uint8_t high_offset; /* of its bits 32 to 39; 0 where it has none */
};

struct oa_layout {
	struct oa_counter clocks, busy, eu_active, eu_stalled;
	bool has_contexts;
	uint32_t context_valid_mask; /* bits of the first word that a valid context id needs */
	uint32_t ticks_per_engine_tick;
};

/* False for an unknown format. */
bool oa_layout_of(const struct oa_device *device, struct oa_layout *layout);

/* Gen11 runs on half of its EUs while a stream is open, unless it is told otherwise. */
bool oa_halves_eus(uint32_t pci_id);

#endif
