#include "input/paths.h"

#include "common/own_events.h"
#include "path_events.h"
#include "stream/decode.h"
#include "stream/hitch_rule.h"

#include <stdlib.h>

enum { GAME_LIMIT = 2 * FOLLOWED_GAME_LIMIT };

#define USUAL_PERIOD_NS (125 * NS_PER_MS)
/* Ten hitches a second are explained, and thirty at once. */
#define HITCH_PRICE_NS (100 * NS_PER_MS)
#define CREDIT_LIMIT_NS (30 * HITCH_PRICE_NS)
/* Past this the window is more likely idle than frozen. */
#define FREEZE_LIMIT_NS (60 * NS_PER_S)
/* Each query that gets no answer holds up the overlay. */
#define RETRY_NS (2 * NS_PER_S)

struct game {
	int32_t pid;           /* 0 in a free place */
	int32_t presenter_tid; /* as last found */
	struct hitch_rule rule;
	int64_t frame_end_ns, next_usual_ns;
	int64_t credit_ns, explained_ns; /* the second is the length of the last explained hitch */
	struct libraries libraries;
};

struct paths {
	struct paths_options options;
	struct names *names;
	struct decoder *decoder;
	const struct record_format *frame_format;
	int32_t display_pids[PATH_DISPLAY_LIMIT];
	int64_t retry_ns;
	struct game games[GAME_LIMIT];
	struct path_reply reply;
};

static void forget(struct game *game)
{
	libraries_finish(&game->libraries);
	*game = (struct game){ 0 };
}

static struct game *find_game(struct paths *paths, int32_t pid)
{
	for (size_t i = 0; i < GAME_LIMIT; i++) {
		if (paths->games[i].pid == pid)
			return &paths->games[i];
	}
	return NULL;
}

/* A new game takes the place of the one that has shown no frame for longest. */
static struct game *game_of(struct paths *paths, int32_t pid)
{
	struct game *game = find_game(paths, pid);

	if (game)
		return game;
	game = paths->games;
	for (size_t i = 1; i < GAME_LIMIT; i++) {
		if (paths->games[i].frame_end_ns < game->frame_end_ns)
			game = &paths->games[i];
	}
	forget(game);
	game->pid = pid;
	game->credit_ns = CREDIT_LIMIT_NS;
	return game;
}

static struct path_query query_for(const struct paths *paths, const struct game *game,
				   const struct event *frame)
{
	struct path_query query = {
		.start_ns = frame->time_ns - frame->frame.duration_ns,
		.end_ns = frame->time_ns,
		.pid = game->pid,
		.tid = frame_source_is_call(frame->frame.source) && frame->tid > 0 ? frame->tid : 0,
		.earlier_tid = game->presenter_tid,
		.is_open = frame->kind == EVENT_FREEZE
	};

	for (size_t i = 0; i < PATH_DISPLAY_LIMIT; i++)
		query.display_pids[i] = paths->display_pids[i];
	return query;
}

/* Leaves the path, or the reason for having none, in `reply`. */
static void ask(struct paths *paths, struct game *game, const struct path_query *query)
{
	const struct paths_options *options = &paths->options;

	if (query->end_ns < paths->retry_ns) {
		path_reply_refuse(&paths->reply, query, PATH_NO_ANSWER);
	} else if (!options->find(options->context, query, &paths->reply)) {
		path_reply_refuse(&paths->reply, query, PATH_NO_ANSWER);
		paths->retry_ns = monotonic_ns() + RETRY_NS;
	} else if (paths->reply.steps[0].tid) {
		game->presenter_tid = paths->reply.steps[0].tid;
	}
}

/* One that is far longer than the last is explained whatever the credit. */
static bool can_afford(struct game *game, int64_t duration_ns)
{
	if (game->credit_ns < HITCH_PRICE_NS && duration_ns < 2 * game->explained_ns)
		return false;
	game->credit_ns = max_i64(game->credit_ns - HITCH_PRICE_NS, 0);
	game->explained_ns = duration_ns;
	return true;
}

static void explain_hitch(struct paths *paths, struct game *game, const struct event *frame)
{
	struct path_query query = query_for(paths, game, frame);

	if (query.is_open || can_afford(game, frame->frame.duration_ns))
		ask(paths, game, &query);
	else
		path_reply_refuse(&paths->reply, &query, PATH_SKIPPED);
	libraries_cover(&game->libraries, paths->options.procfs, game->pid, &paths->reply,
			query.end_ns);
	path_events_put(paths->names, &query, &paths->reply, &game->libraries,
			frame->frame.duration_ns - hitch_rule_usual_ns(&game->rule));
}

static void sample_usual_frame(struct paths *paths, struct game *game, const struct event *frame)
{
	struct path_query query = query_for(paths, game, frame);

	/* By its start, since the frame that holds a given moment tends to be a long one. */
	if (query.start_ns < game->next_usual_ns)
		return;
	game->next_usual_ns = query.start_ns + USUAL_PERIOD_NS;
	ask(paths, game, &query);
	if (paths->reply.steps[0].tid)
		path_events_put(paths->names, &query, &paths->reply, NULL, 0);
}

static void put_frame(void *context, const struct event *frame)
{
	struct paths *paths = context;
	int64_t duration_ns = frame->frame.duration_ns;

	if (frame->kind != EVENT_FRAME || frame->pid <= 0 || duration_ns <= 0 ||
	    duration_ns >= frame->time_ns)
		return;

	struct game *game = game_of(paths, frame->pid);
	bool is_hitch = hitch_rule_is_hitch(&game->rule, duration_ns - frame->frame.rounding_ns,
					    paths->options.stall_ns);

	game->credit_ns = min_i64(game->credit_ns + duration_ns, CREDIT_LIMIT_NS);
	game->frame_end_ns = frame->time_ns;
	if (paths->options.find && is_hitch)
		explain_hitch(paths, game, frame);
	else if (paths->options.find)
		sample_usual_frame(paths, game, frame);
	hitch_rule_add(&game->rule, duration_ns, is_hitch);
}

struct paths *paths_create(const struct paths_options *options, struct names *names)
{
	struct paths *paths = allocate(1, sizeof(*paths));

	paths->options = *options;
	paths->names = names;
	paths->decoder = decoder_create((struct event_sink){ put_frame, paths });
	paths->frame_format =
		own_event_format((size_t)(own_event_of_kind(EVENT_FRAME) - own_event_at(0)));
	return paths;
}

void paths_destroy(struct paths *paths)
{
	if (!paths)
		return;
	for (size_t i = 0; i < GAME_LIMIT; i++)
		forget(&paths->games[i]);
	decoder_destroy(paths->decoder);
	free(paths);
}

void paths_set_display_servers(struct paths *paths, const int32_t *pids, size_t count)
{
	for (size_t i = 0; i < PATH_DISPLAY_LIMIT; i++)
		paths->display_pids[i] = i < count ? pids[i] : 0;
}

void paths_put(struct paths *paths, const struct record *record)
{
	if (record->kind == RECORD_SAMPLE && record->format == paths->frame_format) {
		decoder_put(paths->decoder, record);
	} else if (record->kind == RECORD_EXEC ||
		   (record->kind == RECORD_FORK && record->pid == record->tid)) {
		struct game *game = find_game(paths, record->pid);

		if (game)
			forget(game);
	}
	names_put(paths->names, record);
}

void paths_check_for_freeze(struct paths *paths, const struct followed_game *followed,
			    int64_t time_ns)
{
	struct game *game = find_game(paths, followed->pid);
	int64_t duration_ns = time_ns - followed->last_frame_end_ns;

	if (!game || !followed->is_in_frame || game->frame_end_ns != followed->last_frame_end_ns ||
	    duration_ns < FREEZE_NS || duration_ns > FREEZE_LIMIT_NS ||
	    !hitch_rule_is_hitch(&game->rule, duration_ns, paths->options.stall_ns))
		return;

	struct event freeze = { .kind = EVENT_FREEZE,
				.time_ns = time_ns,
				.pid = game->pid,
				.frame.duration_ns = duration_ns };
	struct record_sink sink = names_sink(paths->names);

	if (paths->options.find)
		explain_hitch(paths, game, &freeze);
	own_event_put(&sink, &freeze);
}
