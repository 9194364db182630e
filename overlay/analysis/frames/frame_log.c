#include "analysis/frame_log.h"

#include "common/frame_source.h"
#include "common/map.h"
#include "common/text.h"

#include <stdlib.h>
#include <string.h>

struct client_frames {
	struct logged_frame *items;
	size_t count, capacity;
	int64_t rounding_ns;
};

struct frame_log {
	struct map by_client;
	struct client_frames *awaits_event; /* whose frame the next event is */
	struct logged_reading *readings;
	size_t reading_count, reading_capacity;
};

struct frame_log *frame_log_create(void)
{
	return allocate(1, sizeof(struct frame_log));
}

void frame_log_destroy(struct frame_log *log)
{
	if (!log)
		return;
	for (size_t i = 0; i < log->by_client.capacity; i++) {
		struct client_frames *frames = log->by_client.slots[i].value;

		if (frames)
			free(frames->items);
		free(frames);
	}
	map_finish(&log->by_client);
	free(log->readings);
	free(log);
}

/* Not grow_array(), whose zeroing would make the spare half resident. */
static struct logged_frame *append_frame(struct client_frames *frames)
{
	if (frames->count == frames->capacity) {
		frames->capacity = frames->capacity * 2 + 16;
		frames->items = reallocate(frames->items, frames->capacity, sizeof(*frames->items));
	}
	return &frames->items[frames->count++];
}

static void on_frame(void *context, const struct frame_span *frame)
{
	struct frame_log *log = context;
	struct client_frames *frames = map_get(&log->by_client, frame->client.id);

	if (!frames) {
		frames = allocate(1, sizeof(*frames));
		map_put(&log->by_client, frame->client.id, frames);
	}
	*append_frame(frames) = (struct logged_frame){
		.end_ns = frame->start_ns + frame->duration_ns,
		.duration_ns = frame->duration_ns,
		.tid = frame->tid,
		.source = (uint8_t)min_i64(frame->source, FRAME_SOURCE_COUNT),
		.is_hitch = frame->hitch != NULL,
		.cause = (uint8_t)(frame->hitch ? frame->hitch->cause : CAUSE_UNKNOWN),
	};
	log->awaits_event = frames;
}

static void on_event(void *context, const struct event *event)
{
	struct frame_log *log = context;
	struct client_frames *frames = log->awaits_event;

	log->awaits_event = NULL;
	if (frames && event->kind == EVENT_FRAME)
		frames->rounding_ns = max_i64(frames->rounding_ns, event->frame.rounding_ns);
	if (event->kind != EVENT_GAUGE || event->gauge.engine[0] ||
	    event->gauge.kind >= GAUGE_KIND_COUNT)
		return;
	log->readings = grow_array(log->readings, &log->reading_capacity, log->reading_count + 1,
				   sizeof(*log->readings));

	struct logged_reading *reading = &log->readings[log->reading_count++];

	reading->time_ns = event->time_ns;
	reading->value = event->gauge.value;
	reading->kind = (enum gauge_kind)event->gauge.kind;
	text_clean(reading->device, sizeof(reading->device), event->gauge.device);
}

struct account_observer frame_log_observer(struct frame_log *log)
{
	return (struct account_observer){ .context = log, .event = on_event, .frame = on_frame };
}

static const struct gpu_figures *gpu_of(const struct snapshot *total,
					const struct client_figures *client)
{
	if (client == total->headline && total->headline_gpu)
		return total->headline_gpu;
	for (size_t engine = 0; engine < client->engine_count; engine++) {
		for (size_t i = 0; i < total->gpu_count; i++) {
			if (strcmp(total->gpus[i].device, client->engines[engine].device) == 0)
				return &total->gpus[i];
		}
	}
	return total->gpu_count == 1 ? total->gpus : NULL;
}

struct game_run frame_log_run_of(const struct frame_log *log, const struct snapshot *total,
				 const struct client_figures *client)
{
	const struct client_frames *frames = map_get(&log->by_client, client->label.id);
	struct game_run run = { .total = total,
				.game = client,
				.gpu = gpu_of(total, client),
				.readings = log->readings,
				.reading_count = log->reading_count };

	if (frames) {
		run.frames = frames->items;
		run.frame_count = frames->count;
		run.rounding_ns = frames->rounding_ns;
	}
	for (size_t i = 0; i < total->note_count; i++)
		run.is_sampled |= strcmp(total->notes[i].topic, NOTE_SAMPLED_FRAMES) == 0;
	return run;
}

bool frame_log_find_game(const struct frame_log *log, const struct snapshot *total,
			 const char *path, struct game_run *run, struct error *error)
{
	const struct note *why = snapshot_why_no_frames(total);

	*run = (struct game_run){ 0 };
	for (size_t i = 0; i < total->client_count; i++) {
		struct game_run other = frame_log_run_of(log, total, &total->clients[i]);

		/* A stranger's frames never stand in for those of a game that was chosen. */
		if (other.frame_count > run->frame_count &&
		    (other.game->is_chosen || !total->has_chosen))
			*run = other;
	}
	if (run->frame_count)
		return true;
	if (!total->duration_ns)
		return error_set(error, "%.200s has no frames in that time", path);
	return why ? error_set(error, "%.100s has %.400s", path, why->text)
		   : error_set(error, "%.200s has no frames of a game", path);
}

bool game_run_has_reading(const struct game_run *run, const struct logged_reading *reading)
{
	return !reading->device[0] || (run->gpu && strcmp(reading->device, run->gpu->device) == 0);
}
