/* i915-perf-recorder's files, through to the totals. A live stream has the same reader. */
#include "overlay/input/files/readers.h"
#include "tests/support/fuzz_recording.h"

static void check_parts(const struct oa_figures *oa)
{
	if (oa->busy_ns > oa->duration_ns || oa->eu_active_ns > oa->duration_ns ||
	    oa->eu_stalled_ns > oa->duration_ns)
		abort();
	for (size_t i = 0; i < oa->context_count; i++) {
		if (oa->contexts[i].busy_ns > oa->busy_ns)
			abort();
	}
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct error error;

	if (size < sizeof(OA_RECORDING_MAGIC) - 1 ||
	    memcmp(data, OA_RECORDING_MAGIC, sizeof(OA_RECORDING_MAGIC) - 1) != 0)
		return -1;

	struct snapshot *total = total_of_recording(data, size, &error);

	if (total)
		check_parts(&total->oa);
	snapshot_destroy(total);
	return fuzz_recording(data, size);
}
