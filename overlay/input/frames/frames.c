/*
 * X Present, X Damage, and calls seen in the kernel -> presents in order -> each process's frames.
 */
#include "input/frames.h"

#include "common/frame_source.h"
#include "common/own_events.h"
#include "compositor.h"
#include "games.h"
#include "reason.h"
#include "windows.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define QUIET_NS (2 * NS_PER_S)

/* Far more than any games present in a refresh. */
enum { WAITING_LIMIT = 1 << 18 };

struct frames {
	struct windows windows; /* zeroed while there is an `x_obstacle` */
	struct error x_obstacle, call_obstacle;
	bool has_wayland;
	int32_t own_pid, compositor_pid;

	struct presents waiting; /* for their time to be settled */
	int64_t settled_ns;
	struct games games;
	struct frame_sink sink;

	int64_t last_frame_ns;
	bool has_seen_window;
	int32_t told_focus_pid;
	struct reason told_reason;
};

static bool has_x(const struct frames *frames)
{
	return !frames->x_obstacle.text[0];
}

struct frames *frames_open(int32_t chosen_pid, const char *procfs)
{
	struct frames *frames = allocate(1, sizeof(*frames));

	frames->own_pid = getpid();
	frames->games = (struct games){ .chosen_pid = chosen_pid, .procfs = procfs };
	frames->has_wayland = compositor_find(&frames->compositor_pid);
	windows_open(&frames->windows, chosen_pid, procfs, &frames->x_obstacle);
	games_follow_focus(&frames->games, &frames->windows.survey, monotonic_ns(), 0);
	frames_set_call_obstacle(frames, "Tracing has not started.");
	return frames;
}

void frames_close(struct frames *frames)
{
	games_finish(&frames->games);
	windows_close(&frames->windows);
	free(frames->waiting.items);
	free(frames);
}

void frames_tell_of_games(struct frames *frames, void (*meet)(void *context, int32_t pid),
			  void *context)
{
	frames->games.meet = meet;
	frames->games.meet_context = context;
}

uint8_t frames_present_opcode(const struct frames *frames)
{
	return x_sources_present_opcode(&frames->windows.sources);
}

void frames_set_call_obstacle(struct frames *frames, const char *obstacle)
{
	error_set(&frames->call_obstacle, "%s", obstacle ? obstacle : "");
}

int frames_fd(const struct frames *frames)
{
	return has_x(frames) && !windows_are_gone(&frames->windows)
		       ? xcb_get_file_descriptor(frames->windows.x11.xcb)
		       : -1;
}

void frames_follow_windows(struct frames *frames)
{
	int64_t now_ns = monotonic_ns();

	if (has_x(frames) && windows_follow(&frames->windows, now_ns, frames->settled_ns))
		games_follow_focus(&frames->games, &frames->windows.survey, now_ns,
				   frames->settled_ns);
}

static uint32_t read_field(const struct record *record, const char *name)
{
	const struct record_field *field = record_format_field(record->format, name);
	uint32_t value = 0;

	if (field && field->offset + sizeof(value) <= record->size)
		memcpy(&value, (const char *)record->data + field->offset, sizeof(value));
	return value;
}

bool frames_take_record(struct frames *frames, const struct record *record)
{
	if (record->kind == RECORD_LOST)
		frames->sink.loss = (struct period){ frames->settled_ns, monotonic_ns() };
	if (record->kind != RECORD_SAMPLE || strcmp(record->format->name, "present") != 0 ||
	    strcmp(record->format->system, OWN_EVENT_SYSTEM) != 0)
		return false;

	struct present present = {
		.stamp = { record->time_ns, record->time_ns },
		.source = read_field(record, "protocol") == PRESENT_PROTOCOL_WAYLAND
				  ? FRAME_SOURCE_WAYLAND_CALL
				  : FRAME_SOURCE_X_CALL,
		.pid = record->pid,
		.tid = record->tid,
		.surface = read_field(record, "surface"),
	};

	if (present.pid != frames->own_pid && frames->waiting.count < WAITING_LIMIT &&
	    games_get(&frames->games, present.pid))
		presents_add(&frames->waiting, present);
	return true;
}

static struct surface surface_of(const struct frames *frames, const struct game *game,
				 enum frame_source source, uint32_t id)
{
	const struct window *window = map_get(&frames->windows.all, id);

	/* Another X server, such as gamescope's, hands out the same ids. */
	return window && source != FRAME_SOURCE_WAYLAND_CALL && window->surveyed.pid == game->pid
		       ? window->surface
		       : (struct surface){ 0 };
}

static int earliest_first(const void *left, const void *right)
{
	const struct stamp *a = &((const struct present *)left)->stamp;
	const struct stamp *b = &((const struct present *)right)->stamp;

	if (a->earliest_ns != b->earliest_ns)
		return a->earliest_ns < b->earliest_ns ? -1 : 1;
	return (a->latest_ns > b->latest_ns) - (a->latest_ns < b->latest_ns);
}

static void put_presents(struct frames *frames, int64_t until_ns)
{
	struct presents *waiting = &frames->waiting;
	size_t done = 0;

	if (!waiting->count)
		return;
	qsort(waiting->items, waiting->count, sizeof(*waiting->items), earliest_first);
	for (; done < waiting->count && waiting->items[done].stamp.earliest_ns <= until_ns;
	     done++) {
		const struct present *present = &waiting->items[done];
		struct game *game = games_get(&frames->games, present->pid);

		if (!game || !game->is_placed)
			continue;
		games_notice_present(&frames->games, game, present);
		game_put(game, present, surface_of(frames, game, present->source, present->surface),
			 &frames->sink);
	}
	waiting->count -= done;
	memmove(waiting->items, waiting->items + done, waiting->count * sizeof(*waiting->items));
}

static void flush_games(struct frames *frames)
{
	struct game *game;

	for (size_t cursor = 0; (game = games_next(&frames->games, &cursor));) {
		game_flush(game, &frames->sink);
		if (game->is_chosen || !frames->games.chosen_pid)
			frames->last_frame_ns = max_i64(frames->last_frame_ns, game->last_frame_ns);
	}
}

static void forget_window(void *context, const struct surveyed_window *window)
{
	struct frames *frames = context;
	struct game *game = map_get(&frames->games.all, window->pid);

	if (game)
		game_forget_window(game, window->id, &frames->sink);
}

static void lose_x(struct frames *frames)
{
	windows_settle(&frames->windows, INT64_MAX, forget_window, frames);
	for (size_t i = 0; i < frames->windows.survey.count; i++)
		forget_window(frames, &frames->windows.survey.windows[i]);
	windows_close(&frames->windows);
	error_set(&frames->x_obstacle, "the X server went away");
	frames->has_seen_window = false;
}

static struct surface surface_of_leader(const struct frames *frames, const struct game *game)
{
	return game->leader
		       ? surface_of(frames, game, game->leader->source, game->leader->surface_id)
		       : (struct surface){ 0 };
}

static enum game_state state_of(const struct frames *frames, const struct game *game)
{
	struct surface surface = surface_of_leader(frames, game);

	if (!game->has_window && !game->leader)
		return GAME_WITHOUT_WINDOW;
	if ((game->has_window && !game->has_viewable_window) || period_lasts(surface.hidden) ||
	    period_lasts(surface.covered))
		return GAME_HIDDEN;
	return game->leader && period_lasts(game->background) ? GAME_IN_BACKGROUND
							      : GAME_NOT_DRAWING;
}

static struct reason find_reason(struct frames *frames)
{
	const struct games *games = &frames->games;
	struct circumstances now = { .is_chosen = games->chosen_pid != 0,
				     .has_wayland = frames->has_wayland,
				     .x_obstacle = frames->x_obstacle.text,
				     .call_obstacle = frames->call_obstacle.text };
	const struct game *game;

	for (size_t cursor = 0; (game = games_next(games, &cursor));) {
		if ((now.is_chosen ? game->is_chosen : game->pid == games->focus_pid) &&
		    state_of(frames, game) > now.state)
			now.state = state_of(frames, game);
	}
	/* The exit summary wants the reason from while the game ran. */
	if (now.is_chosen && now.state == GAME_WITHOUT_WINDOW && frames->has_seen_window)
		return frames->told_reason;
	frames->has_seen_window |= now.state != GAME_WITHOUT_WINDOW;
	return reason_of(&now);
}

static void tell_state(struct frames *frames, int64_t time_ns)
{
	const struct record_sink *sink = frames->sink.records;
	struct reason reason = find_reason(frames);

	if (frames->last_frame_ns && time_ns - frames->last_frame_ns < QUIET_NS)
		reason = (struct reason){ 0 };
	if (frames->games.focus_pid != frames->told_focus_pid)
		own_event_put(sink, &(struct event){ .kind = EVENT_FOCUS,
						     .time_ns = time_ns,
						     .pid = frames->games.focus_pid });
	if (strcmp(reason.text, frames->told_reason.text) != 0)
		own_event_put(sink, &(struct event){ .kind = EVENT_NOTE,
						     .time_ns = time_ns,
						     .note = { .topic = NOTE_NO_FRAMES,
							       .brief = reason.brief,
							       .text = reason.text } });
	frames->told_focus_pid = frames->games.focus_pid;
	frames->told_reason = reason;
}

void frames_collect(struct frames *frames, int64_t time_ns, const struct record_sink *sink)
{
	struct windows *windows = &frames->windows;

	frames->sink.records = sink;
	frames_follow_windows(frames);
	if (has_x(frames))
		x_sources_read(&windows->sources, &frames->waiting);
	/* Places the processes that were first met through their calls. */
	games_follow_focus(&frames->games, &windows->survey, frames->settled_ns,
			   frames->settled_ns);
	put_presents(frames, time_ns);
	flush_games(frames);
	if (has_x(frames) && windows_are_gone(windows))
		lose_x(frames);
	windows_settle(windows, time_ns, forget_window, frames);
	games_prune(&frames->games, time_ns);
	frames->settled_ns = time_ns;
	games_follow_focus(&frames->games, &windows->survey, time_ns, time_ns);
	tell_state(frames, time_ns);
	frames->sink.earliest_ns = time_ns + 1;
}

size_t frames_list_games(const struct frames *frames,
			 struct followed_game games[FOLLOWED_GAME_LIMIT])
{
	const struct game *game;
	size_t count = 0;

	for (size_t cursor = 0;
	     count < FOLLOWED_GAME_LIMIT && (game = games_next(&frames->games, &cursor));) {
		if (!game->leader || !game->last_frame_ns ||
		    (!game->is_chosen && period_lasts(game->background)))
			continue;
		games[count++] = (struct followed_game){
			.pid = game->pid,
			.tid = game->tid,
			.last_frame_end_ns = game->start_ns,
			.is_in_frame = game_is_in_frame(game, surface_of_leader(frames, game),
							frames->settled_ns, &frames->sink),
		};
	}
	return count;
}

size_t frames_list_display_servers(const struct frames *frames, int32_t pids[DISPLAY_SERVER_LIMIT])
{
	size_t count = 0;

	if (frames->windows.server_pid > 0)
		pids[count++] = frames->windows.server_pid;
	if (frames->compositor_pid > 0)
		pids[count++] = frames->compositor_pid;
	return count;
}

struct frame_outlook frames_outlook(const struct frames *frames)
{
	struct frame_outlook outlook = { .x_obstacle = frames->x_obstacle,
					 .call_obstacle = frames->call_obstacle,
					 .has_wayland = frames->has_wayland };

	for (enum frame_source source = 0; source < FRAME_SOURCE_COUNT; source++)
		outlook.is_available[source] =
			frame_source_is_call(source)
				? !frames->call_obstacle.text[0] &&
					  (source == FRAME_SOURCE_WAYLAND_CALL ||
					   frames_present_opcode(frames))
				: x_sources_have(&frames->windows.sources, source);
	return outlook;
}
