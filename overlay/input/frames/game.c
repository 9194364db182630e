#include "game.h"

#include "common/frame_source.h"
#include "common/own_events.h"
#include "spacing.h"

#include <stdlib.h>

/* Presents further apart than this do not come at a game's pace. */
#define PACE_NS (200 * NS_PER_MS)
#define SILENCE_NS NS_PER_S
/* A cursor goes on moving while its game is frozen, and Wayland does not tell which is which. */
#define CURSOR_SILENCE_NS (10 * NS_PER_S)
#define PAUSE_NS (500 * NS_PER_MS)
/* Games that slow down in the background go to 20 frames a second or fewer. */
#define THROTTLED_NS (45 * NS_PER_MS)

enum { STEADY_PRESENTS = 8, HELD_LIMIT = 4096, USUAL_WEIGHT = 16 };

static bool is_steady(const struct stream *stream)
{
	return stream->in_a_row >= STEADY_PRESENTS;
}

bool game_is_steady(const struct game *game, int64_t now_ns)
{
	return game->leader && is_steady(game->leader) &&
	       now_ns - game->leader->last_ns < SILENCE_NS;
}

/* Takes the slot of the longest silent if it is new. */
static struct stream *stream_of(struct game *game, const struct present *present)
{
	struct stream *spare = game->leader == game->streams ? game->streams + 1 : game->streams;

	for (struct stream *stream = game->streams; stream < game->streams + STREAM_LIMIT;
	     stream++) {
		if (stream->presents && stream->source == present->source &&
		    stream->surface_id == present->surface)
			return stream;
		if (stream != game->leader && stream->last_ns < spare->last_ns)
			spare = stream;
	}
	*spare = (struct stream){ .source = present->source,
				  .surface_id = present->surface,
				  .first_ns = present->stamp.earliest_ns };
	return spare;
}

static void count_present(struct stream *stream, const struct stream *leader, int64_t time_ns)
{
	int64_t gap_ns = time_ns - stream->last_ns;

	if (gap_ns < PACE_NS)
		stream->pace_ns += (gap_ns - stream->pace_ns) /
				   min_i64(max_i64(stream->in_a_row, 1), USUAL_WEIGHT);
	stream->in_a_row = gap_ns < PACE_NS ? stream->in_a_row + 1 : 1;
	stream->last_ns = time_ns;
	stream->presents++;
	if (leader && stream->counted_ns != leader->last_ns) {
		stream->counted_ns = leader->last_ns;
		stream->unanswered = 0;
	}
	stream->unanswered++;
}

/* The better source; then the window that is played in, the larger, or the busier surface. */
static bool is_better(const struct stream *stream, const struct stream *leader)
{
	int rank = frame_source_of(stream->source)->rank;
	int leader_rank = frame_source_of(leader->source)->rank;
	const struct surface *own = &stream->surface, *other = &leader->surface;

	if (rank != leader_rank)
		return rank > leader_rank;
	if (!own->area || !other->area)
		return stream->presents > leader->presents + leader->presents / 4;
	return own->focused_ns != other->focused_ns ? own->focused_ns > other->focused_ns
						    : own->area > other->area;
}

static bool takes_the_lead(const struct stream *stream, const struct stream *leader)
{
	bool may_be_cursor =
		stream->source == FRAME_SOURCE_WAYLAND_CALL && stream->first_ns < leader->last_ns;

	if (is_better(stream, leader) && (is_steady(stream) || !is_steady(leader)))
		return true;
	return stream->unanswered >= STEADY_PRESENTS &&
	       stream->last_ns - leader->last_ns >=
		       (may_be_cursor ? CURSOR_SILENCE_NS : SILENCE_NS);
}

static bool is_frame(const struct game *game, struct surface surface, int64_t start_ns,
		     int64_t end_ns, const struct frame_sink *sink)
{
	const struct stream *leader = game->leader;
	int64_t length_ns = end_ns - start_ns;

	if (period_overlaps(surface.hidden, start_ns, end_ns) ||
	    (leader->source == FRAME_SOURCE_X_DAMAGE &&
	     period_overlaps(surface.covered, start_ns, end_ns)))
		return false;
	/* Any window has damage now and then. */
	if (leader->source == FRAME_SOURCE_X_DAMAGE && !game->is_chosen && !game->usual_ns &&
	    !game->held.count && !is_steady(leader))
		return false;
	if (frame_source_is_call(leader->source) && length_ns > game->usual_ns * 3 / 2 &&
	    period_overlaps(sink->loss, start_ns, end_ns))
		return false;
	if (leader->source == FRAME_SOURCE_WAYLAND_CALL && length_ns >= SILENCE_NS &&
	    game->neighbour_woke_ns > start_ns - PAUSE_NS)
		return false;
	if (!period_overlaps(game->background, start_ns, end_ns))
		return game->kind != PROGRAM_DESKTOP || length_ns < PAUSE_NS;
	if (!game->is_chosen)
		return false;
	return length_ns < (game->foreground_usual_ns
				    ? max_i64(2 * game->foreground_usual_ns, THROTTLED_NS)
				    : PAUSE_NS);
}

bool game_is_in_frame(const struct game *game, struct surface surface, int64_t end_ns,
		      const struct frame_sink *sink)
{
	return game->leader && is_frame(game, surface, game->leader->last_ns, end_ns, sink);
}

/* One long frame moves it by a sixteenth at most. */
static void follow_pace(struct game *game, int64_t length_ns)
{
	if (!game->usual_ns)
		game->usual_ns = length_ns;
	game->usual_ns += (min_i64(length_ns, 2 * game->usual_ns + USUAL_WEIGHT) - game->usual_ns) /
			  USUAL_WEIGHT;
}

static void put_frame(struct game *game, const struct present *present, int64_t end_ns,
		      const struct frame_sink *sink)
{
	int64_t length_ns = end_ns - game->start_ns;

	own_event_put(sink->records,
		      &(struct event){
			      .kind = EVENT_FRAME,
			      .time_ns = max_i64(end_ns, sink->earliest_ns),
			      .pid = game->pid,
			      .tid = present->tid == ID_UNKNOWN ? game->pid : present->tid,
			      .frame = { .duration_ns = length_ns,
					 .rounding_ns = present->stamp.latest_ns -
							present->stamp.earliest_ns,
					 .source = present->source },
		      });
	follow_pace(game, length_ns);
	if (!period_overlaps(game->background, game->start_ns, end_ns))
		game->foreground_usual_ns = game->usual_ns;
	game->last_frame_ns = game->start_ns = end_ns;
}

void game_flush(struct game *game, const struct frame_sink *sink)
{
	size_t count = game->held.count;

	if (!count)
		return;

	struct stamp *stamps = allocate(count, sizeof(*stamps));
	int64_t *ends_ns = allocate(count, sizeof(*ends_ns));

	for (size_t i = 0; i < count; i++)
		stamps[i] = game->held.items[i].stamp;
	spacing_even_out(game->start_ns, stamps, count, game->usual_ns, ends_ns);
	for (size_t i = 0; i < count; i++)
		put_frame(game, &game->held.items[i], ends_ns[i], sink);
	game->held.count = 0;
	free(ends_ns);
	free(stamps);
}

void game_put(struct game *game, const struct present *present, struct surface surface,
	      const struct frame_sink *sink)
{
	struct stream *stream = stream_of(game, present);
	int64_t previous_ns = stream->last_ns, time_ns = present->stamp.earliest_ns;
	bool ends_frame =
		stream == game->leader && is_frame(game, surface, previous_ns, time_ns, sink);

	stream->surface = surface;
	count_present(stream, game->leader, time_ns);
	game->last_present_ns = time_ns;
	if (game->leader && stream != game->leader && !takes_the_lead(stream, game->leader))
		return;
	/* A surface that replaces the leader has its standing against the cursor. */
	if (game->leader && stream != game->leader && stream->first_ns >= game->leader->last_ns)
		stream->presents += game->leader->presents;
	game->leader = stream;
	game->tid = present->tid;
	if (ends_frame)
		presents_add(&game->held, *present);
	if (!ends_frame || game->held.count == HELD_LIMIT)
		game_flush(game, sink);
	if (!ends_frame)
		game->start_ns = max_i64(time_ns + (present->stamp.latest_ns - time_ns) / 2,
					 game->last_frame_ns);
}

void game_forget_window(struct game *game, uint32_t window, const struct frame_sink *sink)
{
	for (struct stream *stream = game->streams; stream < game->streams + STREAM_LIMIT;
	     stream++) {
		if (stream->surface_id != window || stream->source == FRAME_SOURCE_WAYLAND_CALL)
			continue;
		if (stream == game->leader) {
			game_flush(game, sink);
			game->leader = NULL;
		}
		*stream = (struct stream){ 0 };
	}
}

void game_finish(struct game *game)
{
	free(game->held.items);
}
