#include "analysis/snapshot.h"

#include "common/frame_source.h"

#include <stdlib.h>
#include <string.h>

void snapshot_destroy(struct snapshot *snapshot)
{
	if (!snapshot)
		return;
	for (size_t i = 0; i < snapshot->client_count; i++) {
		free(snapshot->clients[i].engines);
		free(snapshot->clients[i].threads);
		free(snapshot->clients[i].history);
	}
	for (size_t i = 0; i < snapshot->gpu_count; i++)
		free(snapshot->gpus[i].gauges);
	free(snapshot->clients);
	free(snapshot->hitches);
	free(snapshot->stalls);
	free(snapshot->ongoing_waits);
	free(snapshot->long_requests);
	free(snapshot->setup);
	free(snapshot->engines);
	free(snapshot->gpus);
	free(snapshot->machine_gauges);
	free(snapshot->displays);
	free(snapshot->oa.contexts);
	free(snapshot->notes);
	free(snapshot);
}

const struct note *snapshot_why_no_frames(const struct snapshot *snapshot)
{
	for (size_t i = 0; i < snapshot->note_count; i++) {
		if (strcmp(snapshot->notes[i].topic, NOTE_NO_FRAMES) == 0)
			return &snapshot->notes[i];
	}
	return NULL;
}

const struct gauge_figures *snapshot_gauge(const struct gauge_figures *gauges, size_t count,
					   enum gauge_kind kind, const char *engine)
{
	for (size_t i = 0; i < count; i++) {
		if (gauges[i].kind == kind && strcmp(gauges[i].engine, engine) == 0)
			return &gauges[i];
	}
	return NULL;
}
