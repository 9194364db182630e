#include "oa_gpu.h"

#include <i915_drm.h>
#include <stdlib.h>
#include <string.h>

enum { REPORT_WORDS = 64, REASON_CONTEXT_SWITCH = 1 << 22 };

struct oa_gpu oa_gpu_make(uint32_t pci_id)
{
	static const uint32_t models[][4] = {
		{ 0x0412, 7, 5, 12500000 },   { 0x1616, 8, 10, 12500000 },
		{ 0x1912, 9, 10, 12000000 },  { 0x8a52, 11, 10, 19200000 },
		{ 0x9a49, 12, 10, 19200000 }, { 0x56a5, 12, 12, 38400000 },
	};

	for (size_t i = 0; i < ARRAY_LENGTH(models); i++) {
		if (models[i][0] == pci_id)
			return (struct oa_gpu){ .pci_id = pci_id,
						.generation = models[i][1],
						.format = models[i][2],
						.hz = models[i][3],
						.working_eus = OA_GPU_EUS,
						.context = OA_GAME };
	}
	abort();
}

void oa_gpu_run(struct oa_gpu *gpu, uint64_t ticks, uint64_t clocks, uint64_t busy_clocks)
{
	gpu->ticks += ticks;
	gpu->clocks += clocks;
	gpu->busy += busy_clocks;
	gpu->eu_active += busy_clocks * gpu->working_eus / 2;
	gpu->eu_stalled += busy_clocks * gpu->working_eus / 4;
}

static void set_a40(uint32_t *report, size_t index, uint64_t value)
{
	report[4 + index] = (uint32_t)value;
	((uint8_t *)&report[40])[index] = (uint8_t)(value >> 32);
}

static void fill_haswell(const struct oa_gpu *gpu, uint32_t *report)
{
	report[3 + 0] = (uint32_t)gpu->eu_active;
	report[3 + 1] = (uint32_t)gpu->eu_stalled;
	report[3 + 41] = (uint32_t)gpu->busy;
	report[56 + 2] = (uint32_t)gpu->clocks;
}

static void fill_later(const struct oa_gpu *gpu, uint32_t *report)
{
	size_t parts = gpu->generation == 12 && gpu->format == 10 ? 4 : 1;

	if (gpu->context != OA_GPU_IDLE)
		report[0] |= 1U << (gpu->generation == 8 ? 25 : 16);
	/* Before Gen12, only the bit tells that this id is left over. */
	report[2] = gpu->context != OA_GPU_IDLE ? gpu->context
		    : gpu->generation < 12      ? OA_ENCODER
						: UINT32_MAX;
	report[3] = (uint32_t)gpu->clocks;
	set_a40(report, 0, gpu->busy);
	/* Format 12 keeps another counter where the high bytes of A0 to A3 were. */
	if (gpu->format == 12)
		report[40] = (uint32_t)(gpu->ticks * 7919);
	for (size_t i = 0; i < parts; i++) {
		set_a40(report, 7 + i, (gpu->eu_active + i) / parts);
		set_a40(report, 7 + parts + i, (gpu->eu_stalled + i) / parts);
	}
}

size_t oa_gpu_report(const struct oa_gpu *gpu, char *records)
{
	struct drm_i915_perf_record_header header = { DRM_I915_PERF_RECORD_SAMPLE, 0,
						      OA_GPU_RECORD_SIZE };
	uint32_t report[REPORT_WORDS] = { REASON_CONTEXT_SWITCH, (uint32_t)gpu->ticks };

	if (gpu->generation == 7)
		fill_haswell(gpu, report);
	else
		fill_later(gpu, report);
	memcpy(mempcpy(records, &header, sizeof(header)), report, sizeof(report));
	return header.size;
}

size_t oa_gpu_status(uint32_t type, char *records)
{
	struct drm_i915_perf_record_header header = { type, 0, sizeof(header) };

	memcpy(records, &header, sizeof(header));
	return header.size;
}

size_t oa_gpu_frame(struct oa_gpu *gpu, uint64_t ticks, char *records)
{
	static const struct {
		uint32_t fifths, next_context;
	} phases[] = { { 2, OA_ENCODER }, { 1, OA_GPU_IDLE }, { 2, OA_GAME } };
	size_t size = 0;

	for (size_t i = 0; i < ARRAY_LENGTH(phases); i++) {
		uint64_t length = ticks / 5 * phases[i].fifths;
		uint64_t clocks = length * 1200000000 / gpu->hz;

		oa_gpu_run(gpu, length, clocks, gpu->context == OA_GPU_IDLE ? 0 : clocks);
		gpu->context = phases[i].next_context;
		size += oa_gpu_report(gpu, records + size);
	}
	return size;
}
