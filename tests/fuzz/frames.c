/* MangoHud's logs, and recordings with frames and paths, through to all that is made of frames. */
#include "tests/support/recording.h"
#include "view/frame_output.h"
#include "view/output.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void write_all(FILE *out, const struct frame_log *log, const struct game_run *run)
{
	struct comparison comparison = { .runs = { { .run = *run }, { .run = *run } }, .count = 2 };

	comparison_judge(&comparison);
	for (enum measure measure = 0; measure < MEASURE_COUNT; measure++) {
		if (comparison.runs[1].changes[measure].differs)
			abort();
	}
	comparison_write_table(out, &comparison);
	comparison_write_json(out, &comparison);
	output_frames_csv(out, log, run->total);
	output_mangohud_log(out, run);
	output_table(out, run->total, SORT_HEAVIEST);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static FILE *nowhere;
	struct frame_log *log = frame_log_create();
	struct error error;
	struct snapshot *total = observe_recording(data, size, frame_log_observer(log), &error);
	struct game_run run;

	nowhere = nowhere ? nowhere : fopen("/dev/null", "w");
	if (total && frame_log_find_game(log, total, "", &run, &error))
		write_all(nowhere, log, &run);
	snapshot_destroy(total);
	frame_log_destroy(log);
	return 0;
}
