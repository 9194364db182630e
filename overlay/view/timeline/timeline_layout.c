/* Places the timeline's picture, top to bottom: title, legend, axis, tracks, hitches and notes. */
#include "timeline_hitches.h"

#include <inttypes.h>
#include <string.h>

enum { WIDTH = 1280, MARGIN = 20, LABEL_WIDTH = 236, TRACK_GAP = 8, NUMBERED_STALLS = 5 };
enum { NOTE_LIMIT = 12, NOTE_LINE_LIMIT = 3, MOST_TICKS = 12 };

static const struct {
	const char *heading;
	int height;
} track_looks[] = {
	[TRACK_FRAMES] = { "FRAMES", 36 },          [TRACK_ENGINE] = { "ENGINES", 40 },
	[TRACK_THREAD] = { "WAITING THREADS", 26 }, [TRACK_VBLANKS] = { "DISPLAYS", 12 },
	[TRACK_LOSSES] = { "LOSSES", 12 },          [TRACK_MARKERS] = { "TRACE MARKERS", 12 },
};

static void place_title(struct layout *layout, const struct snapshot *total, const char *title,
			int64_t drawn_ns)
{
	struct line line = { 0 };
	char clean[PHRASE_TEXT_SIZE / 2];

	text_clean(clean, sizeof(clean), title ? title : "");
	if (total->is_demo)
		phrase_add_styled(&line.left, INK_WARNING, SPAN_BOLD, "DEMO  ");
	phrase_add_styled(&line.left, INK_TEXT, SPAN_BOLD, clean);
	if (total->gpu_count > 0)
		describe_gpu(&line.right, &total->gpus[0], total->rate_duration_ns);
	if (total->kernel[0])
		phrase_add_item(&line.right, INK_DIM, "Linux %s", total->kernel);
	if (drawn_ns < total->duration_ns)
		phrase_add_item(&line.right, INK_DIM, "the last %s of %s",
				format_duration(drawn_ns).text,
				format_duration(total->duration_ns).text);
	else
		phrase_add_item(&line.right, INK_DIM, "%s",
				format_duration(total->duration_ns).text);
	layout_line(layout, next_line(layout, 28, FACE_BODY), &line);
}

/* Returns the room after it. */
static struct slot place_key(const struct layout *layout, struct slot slot, enum ink ink,
			     const struct phrase *label)
{
	struct slot text = slot;

	scene_add_plate(layout->scene,
			(struct box){ slot.left, slot.baseline - px(layout, 9),
				      slot.left + px(layout, 9), slot.baseline },
			px(layout, 2), ink, 1);
	text.left += px(layout, 14);
	text.right = text.left + (slot.right - layout->left) / (COLOUR_COUNT + 1) - px(layout, 30);
	slot.left = text.left + scene_add_phrase(layout->scene, text, label) + px(layout, 16);
	return slot;
}

static void place_legend(struct layout *layout, const struct tracks *tracks)
{
	struct slot slot = next_line(layout, 22, FACE_SMALL);

	for (size_t i = 0; i < tracks->legend_count; i++) {
		const struct client_label *client = &tracks->legend[i];
		struct phrase label = { 0 };

		phrase_add_client(&label, client, 0);
		if (client->pid > 0 && strncmp(phrase_text(&label, 0), "pid ", 4) != 0)
			phrase_add(&label, INK_DIM, " %d", client->pid);
		slot = place_key(layout, slot, ink_of_colour(client->colour), &label);
	}
	if (tracks->other_clients > 0) {
		struct phrase label = { 0 };

		phrase_add(&label, INK_DIM, "%zu more", tracks->other_clients);
		place_key(layout, slot, INK_DIM, &label);
	}
}

/* Seconds, with as many decimals as `step_ns` needs: what --from and --to take. */
static struct short_text format_seconds(int64_t ns, int64_t step_ns)
{
	struct short_text out;
	int64_t unit = NS_PER_S;
	int decimals = 0;

	for (; unit > step_ns; unit /= 10)
		decimals++;
	snprintf(out.text, sizeof(out.text), "%" PRId64 "%s%.*" PRId64 " s", ns / NS_PER_S,
		 decimals > 0 ? "." : "", decimals, ns % NS_PER_S / unit);
	return out;
}

static int64_t tick_step_ns(const struct plot *plot)
{
	return (int64_t)round_up_plainly((double)plot->duration_ns / MOST_TICKS);
}

/* Its lines run up to `top`, over the tracks. */
static void place_axis(struct layout *layout, const struct plot *plot, int64_t zero_ns, int top)
{
	int64_t step_ns = tick_step_ns(plot), start_ns = max_i64(plot->start_ns - zero_ns, 0);
	int bottom = layout->y + px(layout, TRACK_GAP);
	struct slot label = next_line(layout, TRACK_GAP + 13, FACE_SMALL);

	for (int64_t ns = (start_ns + step_ns - 1) / step_ns * step_ns;
	     ns - start_ns <= plot->duration_ns; ns += step_ns) {
		int x = plot_x(plot, zero_ns + ns);

		scene_add_plate(layout->scene, (struct box){ x, top, x + 1, bottom }, 0, INK_TEXT,
				0.16);

		struct short_text text = format_seconds(ns, step_ns);
		int width = fonts_width(layout->scene->fonts, FACE_SMALL, text.text);

		/* The last may reach halfway into the margin. */
		label.right = (int)min_i64(x + width / 2, layout->right + px(layout, MARGIN / 2.0));
		label.left = label.right - width;
		scene_add_text(layout->scene, label, INK_DIM, text.text);
	}
}

static void place_track(struct layout *layout, const struct plot *plot,
			const struct timeline *timeline, const struct track *track)
{
	int top = layout->y + px(layout, TRACK_GAP);
	struct slot label = { layout->left, plot->left - px(layout, TRACK_GAP),
			      top + px(layout, 10), FACE_BODY, ANCHOR_LEFT };

	layout->y = top + px(layout, track_looks[track->kind].height);
	scene_add_phrase(layout->scene, label, &track->title);
	label.baseline += px(layout, 14);
	label.face = FACE_SMALL;
	scene_add_plate(layout->scene, (struct box){ plot->left, top, plot->right, layout->y }, 0,
			INK_TEXT, PLATE_OPACITY);
	plot_track(plot, track, top, layout->y);
	if (track->kind == TRACK_FRAMES)
		plot_hitches(plot, track, top, layout->y);

	struct phrase detail = track->detail;

	if (track->kind == TRACK_MARKERS) {
		struct marker_rows rows = plot_marker_texts(plot, timeline, track, layout->y);

		layout->y = (int)max_i64(rows.bottom, label.baseline);
		if (rows.written < track->marks)
			phrase_add_item(&detail, INK_DIM, "zoom in to read %s",
					rows.written ? "all" : "them");
	}
	scene_add_phrase(layout->scene, label, &detail);
}

static void place_tracks(struct layout *layout, const struct plot *plot,
			 const struct timeline *timeline)
{
	const struct tracks *tracks = plot->tracks;

	for (size_t i = 0; i < tracks->count; i++) {
		const struct track *track = &tracks->items[i];

		if (i == 0 || track->kind != track[-1].kind)
			scene_add_text(layout->scene, next_line(layout, 22, FACE_SMALL), INK_DIM,
				       track_looks[track->kind].heading);
		place_track(layout, plot, timeline, track);
	}
	if (tracks->count == 0) {
		struct slot slot = next_line(layout, 40, FACE_BODY);

		slot.left = plot->left;
		slot.anchor = ANCHOR_MIDDLE;
		scene_add_text(layout->scene, slot, INK_DIM,
			       "No frames, requests or waits to draw");
		layout->y += px(layout, 24);
	}
}

static void match_legend(struct client_label *client, const struct tracks *tracks)
{
	for (size_t i = 0; i < tracks->legend_count; i++)
		if (tracks->legend[i].id == client->id)
			client->colour = tracks->legend[i].colour;
}

struct numbered {
	int64_t number;
	enum ink ink;
	int64_t start_ns, duration_ns;
};

/* Marks it over the tracks, and returns the start of its line under them. */
static struct phrase place_number(const struct layout *layout, const struct plot *plot, int top,
				  int bottom, struct numbered item)
{
	int left = plot_x(plot, item.start_ns), half = px(layout, 6);
	int right = plot_x(plot, item.start_ns + item.duration_ns) + 1;
	int middle = (left + right) / 2;
	struct short_text number = format_count(item.number);
	struct phrase line = { 0 };

	scene_add_plate(layout->scene, (struct box){ left, top, right, bottom }, 0, item.ink, 0.14);
	scene_add_plate(layout->scene,
			(struct box){ middle - half, top - 2 * half, middle + half, top },
			px(layout, 2), item.ink, 1);
	scene_add_text(layout->scene,
		       (struct slot){ middle - half, middle + half, top - px(layout, 2), FACE_SMALL,
				      ANCHOR_MIDDLE },
		       INK_BACKGROUND, number.text);
	phrase_add_styled(&line, item.ink, SPAN_BOLD, number.text);
	phrase_add(&line, INK_DIM, "  at %s  ",
		   format_seconds(max_i64(item.start_ns - plot->total->run_start_ns, 0), NS_PER_MS)
			   .text);
	return line;
}

static void place_hitches(struct layout *layout, const struct plot *plot,
			  const struct timeline *timeline, int top, int bottom)
{
	for (size_t i = 0; i < timeline->hitch_count; i++) {
		struct hitch hitch = timeline->hitches[i].hitch;
		struct phrase line =
			place_number(layout, plot, top, bottom,
				     (struct numbered){ (int64_t)i + 1, ink_of_cause(hitch.cause),
							hitch.start_ns, hitch.duration_ns });

		match_legend(&hitch.client, plot->tracks);
		phrase_add_client(&line, &hitch.client, 0);
		phrase_add(&line, INK_TEXT, "  ");
		describe_hitch(&line, &hitch);
		if (plot->total->paths_measured)
			phrase_add(&line, INK_TEXT, ": %s", hitch.summary);
		scene_add_phrase(layout->scene, next_line(layout, 26, FACE_BODY), &line);
		place_hitch_path(layout, plot->left, &timeline->hitches[i]);
	}
}

/* Where there are no hitches, the worst stalls take their place. */
static void place_stalls(struct layout *layout, const struct plot *plot,
			 const struct snapshot *total, int top, int bottom)
{
	int64_t placed = 0;

	for (size_t i = 0; i < total->stall_count && placed < NUMBERED_STALLS; i++) {
		struct stall stall = total->stalls[i];

		if (stall.start_ns + stall.duration_ns < plot->start_ns)
			continue;

		struct phrase line =
			place_number(layout, plot, top, bottom,
				     (struct numbered){ ++placed, INK_WARNING, stall.start_ns,
							stall.duration_ns });

		match_legend(&stall.client, plot->tracks);
		for (size_t k = 0; k < stall.behind.count; k++)
			match_legend(&stall.behind.items[k].client, plot->tracks);
		phrase_add_client(&line, &stall.client, 0);
		phrase_add(&line, INK_TEXT, ": ");
		describe_stall(&line, &stall);
		scene_add_phrase(layout->scene, next_line(layout, placed == 1 ? 26 : 18, FACE_BODY),
				 &line);
	}
}

static void place_notes(struct layout *layout, const struct snapshot *total,
			const struct timeline *timeline)
{
	layout_divider(layout);
	if (timeline->hitch_count && total->paths_measured)
		layout_paragraph(
			layout, NULL,
			"Under each hitch is its critical path, stretched to the full width: "
			"which thread the frame depended on at each moment, and what that did.",
			INK_DIM, NOTE_LINE_LIMIT);
	if (total->requests_measured || total->waits_measured)
		layout_paragraph(
			layout, NULL,
			"A request is solid while it runs, and faint while it is queued or may be "
			"running. A tick marks its submission, and a triangle a stall. A bar "
			"lower than its track fills that share of its pixel's time.",
			INK_DIM, NOTE_LINE_LIMIT);
	if (timeline->has_skipped)
		layout_paragraph(layout, NULL,
				 "Only the part that every CPU recorded is drawn and counted here. "
				 "--from 0 draws it all.",
				 INK_DIM, NOTE_LINE_LIMIT);
	if (timeline->activities.has_merged)
		layout_paragraph(layout, NULL,
				 "Too many clients and threads to keep apart: a track may lack its "
				 "early part, which is then drawn in grey.",
				 INK_DIM, NOTE_LINE_LIMIT);
	for (size_t i = 0; i < total->note_count && i < NOTE_LIMIT; i++) {
		const struct note *note = &total->notes[i];

		layout_paragraph(layout, note->is_warning ? "⚠" : NULL, note->text,
				 note->is_warning ? INK_WARNING : INK_DIM, NOTE_LINE_LIMIT);
	}
}

/* Counts stand there, but any event may be missing. */
static void shade_partial_start(const struct layout *layout, const struct plot *plot,
				const struct snapshot *total, int top)
{
	int right = plot_x(plot, total->start_ns + total->duration_ns - total->rate_duration_ns);

	if (right == plot->left)
		return;
	scene_add_plate(layout->scene, (struct box){ plot->left, top, right, layout->y }, 0,
			INK_BACKGROUND, 0.45);
	scene_add_text(
		layout->scene,
		(struct slot){ plot->left, right, top + px(layout, 22), FACE_SMALL, ANCHOR_MIDDLE },
		INK_WARNING, "not every CPU was recorded here");
}

/* Returns the height. */
static int place_timeline(struct scene *scene, const struct timeline *timeline,
			  const struct snapshot *total, const char *title)
{
	struct layout layout = { scene, scene_pixels(scene, MARGIN),
				 scene_pixels(scene, WIDTH - MARGIN), 0 };
	struct tracks *tracks = tracks_create(timeline, total);
	int64_t drawn_ns = timeline->has_skipped ? total->rate_duration_ns : total->duration_ns;
	struct plot plot = { scene,
			     &timeline->activities,
			     tracks,
			     total,
			     layout.left + px(&layout, LABEL_WIDTH),
			     layout.right,
			     total->start_ns + total->duration_ns - drawn_ns,
			     max_i64(drawn_ns, 1) };

	place_title(&layout, total, title, drawn_ns);
	place_legend(&layout, tracks);

	int top = layout.y += px(&layout, 20);

	place_tracks(&layout, &plot, timeline);
	shade_partial_start(&layout, &plot, total, top);

	int bottom = layout.y;

	place_axis(&layout, &plot, total->run_start_ns, top + px(&layout, 26));
	if (timeline->hitch_count)
		place_hitches(&layout, &plot, timeline, top + px(&layout, 22), bottom);
	else
		place_stalls(&layout, &plot, total, top + px(&layout, 22), bottom);
	place_notes(&layout, total, timeline);
	tracks_destroy(tracks);
	return layout.y + px(&layout, MARGIN);
}

cairo_surface_t *timeline_draw(struct timeline *timeline, const struct snapshot *total,
			       const char *title, struct error *error)
{
	struct scene scene;

	if (!scene_start_picture(&scene, error))
		return NULL;
	return scene_finish_picture(&scene, scene_pixels(&scene, WIDTH),
				    place_timeline(&scene, timeline, total, title), error);
}
