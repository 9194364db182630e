#include "games.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>

/* Longer than a clock or a blinking cursor rests. */
#define STILL_NS (2 * NS_PER_S)
#define FORGOTTEN_NS (60 * NS_PER_S)

enum { GAME_LIMIT = 256 };

struct game *games_get(struct games *games, int32_t pid)
{
	struct game *game = map_get(&games->all, pid);

	if (game || pid <= 0 || games->all.count == GAME_LIMIT)
		return game;
	game = allocate(1, sizeof(*game));
	game->pid = pid;
	game->met_ns = monotonic_ns();
	game->kind = program_kind_of(games->procfs, pid);
	game->is_chosen = game->kind != PROGRAM_RELAY &&
			  program_is_chosen(games->procfs, pid, games->chosen_pid);
	map_put(&games->all, pid, game);
	if (games->meet)
		games->meet(games->meet_context, pid);
	return game;
}

struct game *games_next(const struct games *games, size_t *cursor)
{
	while (*cursor < games->all.capacity) {
		struct game *game = games->all.slots[(*cursor)++].value;

		if (game)
			return game;
	}
	return NULL;
}

static void find_windows(struct games *games, const struct survey *survey)
{
	struct game *game;

	for (size_t cursor = 0; (game = games_next(games, &cursor));)
		game->is_listed = game->has_window = game->has_viewable_window =
			game->has_focused_window = false;
	for (size_t i = 0; i < survey->count; i++) {
		const struct surveyed_window *window = &survey->windows[i];

		game = games_get(games, window->pid);
		if (!game)
			continue;
		game->is_listed = true;
		game->has_window |= window->area > 1;
		game->has_viewable_window |= window->area > 1 && window->is_viewable;
		game->has_focused_window |= window->is_focused && survey->focus_pid;
	}
}

static bool is_presenting(const struct game *game, int64_t now_ns)
{
	return game->leader && now_ns - game->last_present_ns < STILL_NS;
}

/* Not always the window's owner: see Wine's virtual desktop, or a browser with a GPU process. */
static const struct game *presenter_in_focus(const struct games *games, const struct survey *survey,
					     int64_t now_ns)
{
	const struct game *best = map_get(&games->all, games->focus_pid), *game;

	if (!best || !best->has_focused_window)
		best = map_get(&games->all, survey->focus_pid);
	for (size_t cursor = 0; best && (game = games_next(games, &cursor));) {
		if (game->has_focused_window && is_presenting(game, now_ns) &&
		    (!is_presenting(best, now_ns) ||
		     game->leader->surface.area > best->leader->surface.area))
			best = game;
	}
	return best;
}

/* One that presents to our X server, and has not got its focus, is known to be in the background.
 */
static void choose(struct games *games, bool is_behind_relay, int64_t now_ns)
{
	struct game *candidates[GAME_LIMIT], *game;
	size_t count = 0;

	for (size_t cursor = 0; (game = games_next(games, &cursor));) {
		if (game->leader && game->kind != PROGRAM_RELAY &&
		    (game->is_chosen || !games->chosen_pid) &&
		    (game->leader->source == FRAME_SOURCE_WAYLAND_CALL ||
		     (game->leader->source == FRAME_SOURCE_X_CALL && is_behind_relay)))
			candidates[count++] = game;
	}
	choice_update(&games->choice, candidates, count, now_ns);
}

void games_follow_focus(struct games *games, const struct survey *survey, int64_t now_ns,
			int64_t settled_ns)
{
	find_windows(games, survey);

	const struct game *on_x = presenter_in_focus(games, survey, settled_ns);
	bool is_relay = on_x && on_x->kind == PROGRAM_RELAY;
	bool is_sure =
		on_x && !is_relay && (!survey->is_focus_guessed || is_presenting(on_x, settled_ns));
	struct game *game;

	choose(games, is_relay, settled_ns);

	bool follows_x = on_x && (is_sure || !games->choice.pid);

	games->focus_pid = follows_x ? on_x->pid : games->choice.pid;
	for (size_t cursor = 0; (game = games_next(games, &cursor));) {
		bool is_foreground = game->pid == games->focus_pid ||
				     (follows_x && game->has_focused_window) ||
				     (!is_sure && game->is_chosen && !game->has_window);

		if (game->is_placed)
			period_update(&game->background, !is_foreground, now_ns, settled_ns);
		else if (!is_foreground)
			game->background = (struct period){ 0, INT64_MAX };
		game->is_placed = true;
	}
}

/*
 * A Wayland game that is out of sight waits for a frame callback, which looks like a freeze. But
 * a user who has turned away makes another program, which had been still, draw at that moment.
 */
void games_notice_present(struct games *games, const struct game *game,
			  const struct present *present)
{
	int64_t time_ns = present->stamp.earliest_ns;
	struct game *other;

	if (time_ns - game->last_present_ns < STILL_NS || game->kind == PROGRAM_RELAY)
		return;
	for (size_t cursor = 0; (other = games_next(games, &cursor));) {
		if (other != game && time_ns - other->last_present_ns < NS_PER_S)
			other->neighbour_woke_ns = time_ns;
	}
}

static bool is_of_no_interest(const struct games *games, const struct game *game, int64_t now_ns)
{
	int64_t silent_ns = now_ns - max_i64(game->last_present_ns, game->met_ns);

	if (game->is_listed || silent_ns < STILL_NS)
		return false;
	return (kill(game->pid, 0) < 0 && errno == ESRCH) ||
	       (silent_ns > FORGOTTEN_NS && !game->is_chosen && game->pid != games->focus_pid);
}

static void destroy(struct game *game)
{
	game_finish(game);
	free(game);
}

void games_prune(struct games *games, int64_t now_ns)
{
	struct game *game;

	for (size_t cursor = 0; (game = games_next(games, &cursor));) {
		if (!is_of_no_interest(games, game, now_ns))
			continue;
		destroy(map_remove(&games->all, game->pid));
		/* Another may have moved into its slot. */
		cursor--;
	}
}

void games_finish(struct games *games)
{
	struct game *game;

	for (size_t cursor = 0; (game = games_next(games, &cursor));)
		destroy(game);
	map_finish(&games->all);
}
