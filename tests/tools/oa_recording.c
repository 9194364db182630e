/*
 * Writes what i915-perf-recorder would, for the frames of oa_gpu_frame() at 20 a second.
 *
 *	oa_recording PCI_ID METRIC_SET FRAMES [wrap]
 *
 * With "wrap", the timestamp and the busy counter both start ten seconds before they wrap.
 */
#include "tests/support/oa_gpu.h"

#include <i915_drm.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { TYPE_VERSION = 65536, TYPE_DEVICE, TYPE_TOPOLOGY, TYPE_CLOCKS, FRAMES_A_SECOND = 20 };

#define START_NS (1000 * NS_PER_S)

static void put(uint32_t type, const void *payload, size_t size)
{
	struct drm_i915_perf_record_header header = { type, 0, (uint16_t)(sizeof(header) + size) };

	fwrite(&header, sizeof(header), 1, stdout);
	fwrite(payload, size, 1, stdout);
}

/* The engine's own timestamps, which on DG2 run at half the rate of the reports'. */
static uint64_t engine_ticks(const struct oa_gpu *gpu, uint64_t ticks)
{
	return gpu->format == 12 ? ticks / 2 : ticks;
}

static void put_preamble(const struct oa_gpu *gpu, const char *set)
{
	struct {
		uint64_t hz;
		uint32_t pci_id, revision, min_hz, max_hz, class, instance, format;
		char name[256], uuid[40];
		uint32_t pad;
	} device = { .hz = engine_ticks(gpu, gpu->hz),
		     .pci_id = gpu->pci_id,
		     .format = gpu->format };
	/* One slice of four subslices of eight EUs. The third subslice is fused off. */
	static const struct {
		uint16_t flags, slices, subslices, eus, subslice_offset, subslice_stride, eu_offset,
			eu_stride;
		uint8_t masks[8];
	} topology = { 0, 1, 4, 8, 1, 1, 2, 1, { 0x1, 0xb, 0xff, 0xff, 0xff, 0xff } };

	snprintf(device.name, sizeof(device.name), "%s", set);
	put(TYPE_VERSION, (uint32_t[]){ 1, 0 }, 2 * sizeof(uint32_t));
	put(TYPE_DEVICE, &device, sizeof(device));
	put(TYPE_TOPOLOGY, &topology, sizeof(topology));
}

static void put_clocks(const struct oa_gpu *gpu, uint64_t first_ticks, int64_t ms)
{
	uint64_t clocks[] = { (uint64_t)(START_NS + ms * NS_PER_MS),
			      engine_ticks(gpu, first_ticks + (uint64_t)(ms * (gpu->hz / 1000))) };

	put(TYPE_CLOCKS, clocks, sizeof(clocks));
}

int main(int argc, char **argv)
{
	if (argc < 4)
		return EXIT_USAGE;

	struct oa_gpu gpu = oa_gpu_make((uint32_t)strtoul(argv[1], NULL, 0));
	int64_t frames = strtoll(argv[3], NULL, 10);
	char records[OA_FRAME_SIZE];

	gpu.ticks = gpu.hz;
	if (argc > 4) {
		gpu.ticks = (UINT64_C(1) << 32) - UINT64_C(10) * gpu.hz;
		gpu.busy = (UINT64_C(1) << 40) - UINT64_C(10) * 720000000;
	}

	uint64_t first_ticks = gpu.ticks;

	put_preamble(&gpu, argv[2]);
	put_clocks(&gpu, first_ticks, -5);
	fwrite(records, oa_gpu_report(&gpu, records), 1, stdout);
	for (int64_t frame = 1; frame <= frames; frame++) {
		fwrite(records, oa_gpu_frame(&gpu, gpu.hz / FRAMES_A_SECOND, records), 1, stdout);
		if (frame % FRAMES_A_SECOND == 0 || frame == frames)
			put_clocks(&gpu, first_ticks, frame * 1000 / FRAMES_A_SECOND + 5);
	}
	return fflush(stdout) != 0;
}
