#include "timeline_hitches.h"

#include "common/record.h"

#include <math.h>
#include <stdlib.h>

enum { ROW_HEIGHT = 15, ROW_GAP = 3 };

static size_t row_of(struct kept_hitch *kept, const struct path_span *span)
{
	for (size_t i = 0; i < kept->row_count; i++) {
		if (kept->rows[i].tid == span->tid)
			return i;
	}
	if (kept->row_count == PATH_ROW_LIMIT) {
		kept->rows[PATH_ROW_LIMIT - 1] = (struct path_row){ ID_UNKNOWN, "other threads" };
		return PATH_ROW_LIMIT - 1;
	}

	struct path_row *row = &kept->rows[kept->row_count];
	bool names_process = span->pid != kept->hitch.client.pid && span->pid != span->tid;

	row->tid = span->tid;
	snprintf(row->name, sizeof(row->name), "%s%s%s",
		 span->thread[0] ? span->thread : "not named", names_process ? " of " : "",
		 names_process ? span->process : "");
	return kept->row_count++;
}

void timeline_keep_hitch(struct timeline *timeline, const struct frame_span *frame)
{
	struct kept_hitch *all = timeline->hitches;

	if (timeline->hitch_count == KEPT_HITCH_LIMIT) {
		if (frame->duration_ns <= all[KEPT_HITCH_LIMIT - 1].hitch.duration_ns)
			return;
		free(all[--timeline->hitch_count].spans);
	}

	struct kept_hitch *kept = &all[timeline->hitch_count++];

	for (; kept > all && kept[-1].hitch.duration_ns < frame->duration_ns; kept--)
		*kept = kept[-1];
	*kept = (struct kept_hitch){ .hitch = *frame->hitch,
				     .spans = allocate(frame->path_count, sizeof(*kept->spans)),
				     .span_count = frame->path_count };
	for (size_t i = 0; i < frame->path_count; i++) {
		const struct path_span *span = &frame->path[i];

		kept->spans[i] = (struct kept_span){ span->start_ns, span->duration_ns, span->cause,
						     row_of(kept, span) };
	}
}

void timeline_forget_hitches(struct timeline *timeline)
{
	while (timeline->hitch_count)
		free(timeline->hitches[--timeline->hitch_count].spans);
}

void plot_hitches(const struct plot *plot, const struct track *track, int top, int bottom)
{
	for (size_t i = 0; i < plot->total->hitch_count; i++) {
		const struct hitch *hitch = &plot->total->hitches[i];
		int64_t end_ns = add_saturating(hitch->start_ns, hitch->duration_ns);
		double share = fmin((double)hitch->duration_ns / (double)track->longest_ns, 1);

		if ((uint32_t)hitch->client.pid == track->activities[0]->key.track &&
		    end_ns >= plot->start_ns)
			scene_add_plate(plot->scene,
					(struct box){ plot_x(plot, hitch->start_ns),
						      bottom - (int)lround(share * (bottom - top)),
						      plot_x(plot, end_ns) + 1, bottom },
					0, ink_of_cause(hitch->cause), 1);
	}
}

static int x_within(const struct hitch *hitch, int left, int right, int64_t time_ns)
{
	double share = (double)(time_ns - hitch->start_ns) / (double)hitch->duration_ns;

	return left + (int)lround(fmin(fmax(share, 0), 1) * (right - left - 1));
}

void place_hitch_path(struct layout *layout, int left, const struct kept_hitch *kept)
{
	for (size_t row = 0; row < kept->row_count; row++) {
		int top = layout->y + px(layout, row ? ROW_GAP : 2 * ROW_GAP);
		struct box box = { left, top, layout->right, top + px(layout, ROW_HEIGHT) };

		layout->y = box.bottom;
		scene_add_plate(layout->scene, box, 0, INK_TEXT, PLATE_OPACITY);
		scene_add_text(layout->scene,
			       (struct slot){ layout->left, left - px(layout, 8),
					      box.bottom - px(layout, 4), FACE_SMALL,
					      ANCHOR_RIGHT },
			       INK_TEXT, kept->rows[row].name);
		for (const struct kept_span *span = kept->spans;
		     span < kept->spans + kept->span_count; span++) {
			if (span->row != row)
				continue;
			box.left = x_within(&kept->hitch, left, layout->right, span->start_ns);
			box.right = 1 + x_within(&kept->hitch, left, layout->right,
						 span->start_ns + span->duration_ns);
			layout_cause_box(layout, box, span->cause, span->duration_ns);
		}
	}
}
