/* Scripts depend on the columns: only add to the end. */
#include "view/frame_output.h"

#include "../text/csv.h"
#include "common/frame_source.h"

#include <inttypes.h>

static void write_id(FILE *out, int32_t id)
{
	if (id > 0)
		fprintf(out, "%" PRId32, id);
}

static void write_row(FILE *out, const struct game_run *run, const struct logged_frame *frame)
{
	write_id(out, run->game->label.pid);
	fputc(',', out);
	write_id(out, frame->tid);
	csv_write_name(out, run->game->label.name);
	fprintf(out, ",%" PRId64 ",%" PRId64 ",%s,%s\n", frame->end_ns - run->total->run_start_ns,
		frame->duration_ns, frame_source_of(frame->source)->key,
		frame->is_hitch ? cause_name((enum cause)frame->cause) : "");
}

void output_frames_csv(FILE *out, const struct frame_log *log, const struct snapshot *total)
{
	fputs("pid,tid,name,time_ns,frame_ns,frame_source,cause\n", out);
	for (size_t client = 0; client < total->client_count; client++) {
		struct game_run run = frame_log_run_of(log, total, &total->clients[client]);

		for (size_t i = 0; i < run.frame_count; i++)
			write_row(out, &run, &run.frames[i]);
	}
}
