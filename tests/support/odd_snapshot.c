#include "odd_snapshot.h"

#include "common/text.h"
#include "random.h"

#include <string.h>

const char *odd_text(uint64_t *seed)
{
	static const char *const texts[] = {
		"",
		" ",
		"x",
		"WWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWW",
		"原神 ゲーム 게임 原神 ゲーム 게임 原神 ゲーム 게임",
		"مشغل الفيديو שלום",
		"हिन्दी 🎮 Игра",
		"\033[2J\033]0;title\a\n\r\t<b>%s%n</b>",
		"cut \xe5\x8e",
		"\xff\xfe\xc2\x9b",
		"Z\u0334\u0327\u031b\u0353\u0342\u0342\u0342\u0342\u0342\u0342\u0342\u0342jg",
		"\u0301\u0301\u0301\u200b\u200d\ufdfd\ufdfd\ufdfd",
		("Saved /home/a/very/long/path/that/has/no/space/in/it/and/so/must/be/broken/some"
		 "where/else/than/at/a/space/gpu-overlay.png, and then a good many short words "
		 "too"),
	};

	return texts[random_next(seed) % ARRAY_LENGTH(texts)];
}

static bool one_in(uint64_t *seed, uint64_t count)
{
	return random_next(seed) % count == 0;
}

static void vary_figure(uint64_t *seed, int64_t *figure)
{
	static const int64_t edges[] = { NOT_MEASURED, 0, 1, 999999, INT64_MAX / 2, INT64_MAX };

	if (one_in(seed, 6))
		*figure = edges[random_next(seed) % ARRAY_LENGTH(edges)];
}

static void vary_name(uint64_t *seed, char name[NAME_SIZE])
{
	if (one_in(seed, 2))
		text_clean(name, NAME_SIZE, odd_text(seed));
}

static void vary_blame(uint64_t *seed, struct blame_list *behind)
{
	behind->count = (size_t)random_between(seed, 0, BLAME_LIMIT);
	for (size_t i = 0; i < behind->count; i++) {
		vary_name(seed, behind->items[i].client.name);
		vary_figure(seed, &behind->items[i].ns);
		vary_figure(seed, &behind->items[i].busy_share);
	}
}

static void vary_client(uint64_t *seed, struct client_figures *client)
{
	int64_t *figures[] = {
		&client->requests,
		&client->blocked_ns,
		&client->direct_blocked_ns,
		&client->wait_max_ns,
		&client->frames,
		&client->frame_mean_ns,
		&client->frame_low_ns,
		&client->busy_share,
		&client->memory_bytes,
		&client->for_rates.waits,
		&client->for_rates.requests,
		&client->for_rates.blocked_ns,
	};

	for (size_t i = 0; i < ARRAY_LENGTH(figures); i++)
		vary_figure(seed, figures[i]);
	for (size_t cause = 0; cause < CAUSE_COUNT; cause++) {
		vary_figure(seed, &client->frame_budget.ns[cause]);
		vary_figure(seed, &client->run_hitch_causes[cause].count);
		vary_figure(seed, &client->run_hitch_causes[cause].ns);
	}
	client->frame_budget.frames *= !one_in(seed, 3);
	vary_name(seed, client->label.name);
	vary_blame(seed, &client->behind);
	client->steady_rank = random_next(seed) % 16;
	client->has_exited = one_in(seed, 5);
	client->only_helpers_wait = one_in(seed, 4);
	if (one_in(seed, 8))
		client->history = NULL;
}

static void vary_history(uint64_t *seed, struct history_bin *history)
{
	bool has_frames = one_in(seed, 2), is_wild = one_in(seed, 2);

	for (size_t i = 0; i < HISTORY_BINS; i++) {
		uint32_t wild = (uint32_t)random_next(seed) >> random_next(seed) % 32;

		if (is_wild && one_in(seed, 3))
			history[i] =
				(struct history_bin){ wild, wild,     wild, wild,
						      wild, wild % 2, wild, wild % CAUSE_COUNT };
		if (!has_frames || (is_wild && one_in(seed, 3)))
			history[i].frame_us = 0;
	}
}

static void vary_surroundings(uint64_t *seed, struct odd_snapshot *odd)
{
	struct snapshot *snapshot = &odd->snapshot;

	snapshot->note_count = one_in(seed, 2) ? 0 : random_next(seed) % (ODD_NOTE_LIMIT + 1);
	for (size_t i = 0; i < snapshot->note_count; i++) {
		odd->notes[i] = (struct note){ .is_warning = true };
		text_clean(odd->notes[i].brief, sizeof(odd->notes[i].brief), odd_text(seed));
		text_clean(odd->notes[i].text, sizeof(odd->notes[i].text), odd_text(seed));
	}
	snapshot->gpu_count = random_next(seed) % (ODD_GPU_LIMIT + 1);
	for (size_t i = 0; i < snapshot->gpu_count; i++) {
		odd->gpus[i] = snapshot->gpus[0];
		odd->gpus[i].is_asleep = one_in(seed, 4);
		vary_name(seed, odd->gpus[i].name);
	}
	snapshot->notes = odd->notes;
	snapshot->gpus = odd->gpus;
	snapshot->oa.is_measured = one_in(seed, 3);
	vary_figure(seed, &snapshot->oa.duration_ns);
	vary_figure(seed, &snapshot->oa.clocks);
	vary_figure(seed, &snapshot->oa.gaps);
}

void odd_snapshot_fill(struct odd_snapshot *odd, const struct snapshot *plain, uint64_t seed)
{
	struct snapshot *snapshot = &odd->snapshot;

	*snapshot = *plain;
	snapshot->clients = odd->clients;
	snapshot->client_count = random_next(&seed) % (ODD_CLIENT_LIMIT + 1);
	snapshot->headline = snapshot->client_count && !one_in(&seed, 8) ? odd->clients : NULL;
	for (size_t i = 0; i < snapshot->client_count; i++) {
		odd->clients[i] = plain->clients[i % plain->client_count];
		vary_client(&seed, &odd->clients[i]);
	}
	if (snapshot->headline && odd->clients[0].history) {
		memcpy(odd->history, odd->clients[0].history, sizeof(odd->history));
		vary_history(&seed, odd->history);
		odd->clients[0].history = odd->history;
	}
	snapshot->is_demo = one_in(&seed, 2);
	snapshot->waits_measured = !one_in(&seed, 4);
	snapshot->requests_measured = !one_in(&seed, 4);
	snapshot->verdict.kind = (enum verdict_kind)random_between(&seed, 0, VERDICT_HELD_UP);
	vary_name(&seed, snapshot->verdict.held_up_by.name);
	vary_figure(&seed, &snapshot->latest_stall.duration_ns);
	vary_blame(&seed, &snapshot->latest_stall.behind);
	vary_figure(&seed, &snapshot->latest_hitch.duration_ns);
	vary_name(&seed, snapshot->latest_hitch.summary);
	snapshot->latest_hitch.is_open = one_in(&seed, 6);
	snapshot->paths_measured = !one_in(&seed, 4);
	if (one_in(&seed, 10))
		snapshot->duration_ns = snapshot->rate_duration_ns = 0;
	vary_surroundings(&seed, odd);
}

struct panel_view odd_view(uint64_t *seed)
{
	struct panel_view view = { .shows_breakdown = !one_in(seed, 4) };

	view.sections = one_in(seed, 2) ? SECTIONS_DEFAULT : (uint32_t)random_next(seed);
	view.hints = one_in(seed, 2) ? "Right Shift + F6 hide · F7 clients · F8 save" : NULL;
	view.message = one_in(seed, 3) ? odd_text(seed) : NULL;
	view.message_is_error = one_in(seed, 2);
	view.is_recording = one_in(seed, 4);
	view.settings.layout = one_in(seed, 2) ? LAYOUT_FULL : random_next(seed) % LAYOUT_COUNT;
	view.settings.fields.is_chosen = one_in(seed, 3);
	for (uint8_t field = 0; field_names[field]; field++)
		if (one_in(seed, 2))
			view.settings.fields.items[view.settings.fields.count++] = field;
	return view;
}
