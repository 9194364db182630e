/* Trace text, and the telling of formats, through to the totals. */
#include "tests/support/fuzz_recording.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	return fuzz_recording(data, size);
}
