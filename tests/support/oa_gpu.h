/* An Intel GPU as its OA unit shows it. The totals here never wrap; those in its reports do. */
#ifndef TESTS_OA_GPU_H
#define TESTS_OA_GPU_H

#include "common/base.h"

enum { OA_GPU_RECORD_SIZE = 264, OA_GPU_EUS = 24, OA_GPU_IDLE = 0 };

struct oa_gpu {
	uint32_t pci_id, generation, format;
	uint32_t hz; /* of the timestamps in its reports */
	uint32_t working_eus;
	uint32_t context;
	uint64_t ticks, clocks, busy, eu_active, eu_stalled;
};

/* One of each generation is known: 0x0412, 0x1616, 0x1912, 0x8a52, 0x9a49 and 0x56a5. */
struct oa_gpu oa_gpu_make(uint32_t pci_id);

/* While it is busy, its EUs are active half of the time and stalled for a quarter. */
void oa_gpu_run(struct oa_gpu *gpu, uint64_t ticks, uint64_t clocks, uint64_t busy_clocks);

/* Each writes records as the kernel's read() gives them, and returns their size. */
size_t oa_gpu_report(const struct oa_gpu *gpu, char *records);
size_t oa_gpu_status(uint32_t type, char *records);

enum { OA_GAME = 0xa0, OA_ENCODER = 0xb0, OA_FRAME_SIZE = 3 * OA_GPU_RECORD_SIZE };

/* At 1200 MHz the game runs for 40% of it, the encoder for 20%, and then nothing. */
size_t oa_gpu_frame(struct oa_gpu *gpu, uint64_t ticks, char *records);

#endif
