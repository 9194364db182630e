#include "choice.h"

#define RIVALRY_NS (3 * NS_PER_S)
/* A game that loads for this long does not lose its place to a video that plays beside it. */
#define ABSENCE_NS (30 * NS_PER_S)

static int class_of(const struct game *game)
{
	return game->kind == PROGRAM_ORDINARY;
}

static bool is_likelier(const struct game *game, const struct game *other)
{
	if (class_of(game) != class_of(other))
		return class_of(game) > class_of(other);
	return game->leader->pace_ns < other->leader->pace_ns;
}

static bool outdoes(const struct game *rival, const struct game *holder, int64_t now_ns)
{
	if (class_of(rival) != class_of(holder))
		return class_of(rival) > class_of(holder) ||
		       now_ns - holder->last_present_ns > ABSENCE_NS;
	return !game_is_steady(holder, now_ns) ||
	       rival->leader->pace_ns * 3 / 2 < holder->leader->pace_ns;
}

void choice_update(struct choice *choice, struct game *const *games, size_t count, int64_t now_ns)
{
	const struct game *holder = NULL, *rival = NULL;

	for (size_t i = 0; i < count; i++) {
		if (games[i]->pid == choice->pid)
			holder = games[i];
		else if (game_is_steady(games[i], now_ns) &&
			 (!rival || is_likelier(games[i], rival)))
			rival = games[i];
	}
	if (!rival || (holder && !outdoes(rival, holder, now_ns))) {
		*choice = (struct choice){ .pid = holder ? holder->pid : 0 };
		return;
	}
	if (rival->pid != choice->rival_pid) {
		choice->rival_pid = rival->pid;
		choice->rival_since_ns = now_ns;
	}
	if (!holder || class_of(rival) > class_of(holder) ||
	    now_ns - choice->rival_since_ns >= RIVALRY_NS)
		*choice = (struct choice){ .pid = rival->pid };
}
