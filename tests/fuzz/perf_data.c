/* perf.data in all its forms, through to the totals. */
#include "perf_data.h"
#include "../support/fuzz_recording.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	return fuzz_recording_of(PERF_DATA_MAGIC, data, size);
}
