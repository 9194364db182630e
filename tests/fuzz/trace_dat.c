/* trace.dat: whatever becomes of libtracecmd, this process comes to an error or to totals. */
#include "common/perf_data.h"
#include "tests/support/fuzz_recording.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	return fuzz_recording_of(TRACING_DATA_MAGIC, data, size);
}
