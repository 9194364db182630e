/* perf.data in all its forms, through to the totals. */
#include "common/perf_data.h"
#include "tests/support/fuzz_recording.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	return fuzz_recording_of(PERF_DATA_MAGIC, data, size);
}
