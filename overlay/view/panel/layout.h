/* Places the panel's content in a scene. Constants are points: one pixel each at 96 dpi. */
#ifndef VIEW_LAYOUT_H
#define VIEW_LAYOUT_H

#include "../draw/scene.h"
#include "content.h"

enum { SMALL_LINE = 15 };

/* Of INK_TEXT, for the ground of a graph. */
#define PLATE_OPACITY 0.065

struct layout {
	struct scene *scene;
	int left, right; /* the margins' inner edges, in pixels */
	int y;           /* the foot of what is placed so far */
};

static inline int px(const struct layout *layout, double points)
{
	return scene_pixels(layout->scene, points);
}

/* Moves down to the next baseline, and returns its whole width. */
static inline struct slot next_line(struct layout *layout, double points, enum face face)
{
	layout->y += px(layout, points);
	return (struct slot){ layout->left, layout->right, layout->y, face, ANCHOR_LEFT };
}

void layout_line(const struct layout *layout, struct slot slot, const struct line *line);
void layout_divider(struct layout *layout);
void layout_meter(const struct layout *layout, struct box box, int16_t point, enum ink ink);

/* In the cause's colour, with as much of its name and length as fits. */
void layout_cause_box(const struct layout *layout, struct box box, enum cause cause, int64_t ns);

/* The graph's hitches, and its series from this one on. */
void layout_plot(const struct layout *layout, struct box box, const struct graph *graph,
		 size_t first_series);

/* Small text, wrapped, after a `sign` unless that is NULL. */
void layout_paragraph(struct layout *layout, const char *sign, const char *text, enum ink ink,
		      int line_limit);

/* Large text. Returns the room beside it, which begins no further left than after `narrowest`. */
struct slot layout_large(const struct layout *layout, struct slot slot, const char *text,
			 enum ink ink, const char *narrowest);

/*
 * Both return how many figures they placed, and leave the rest of the room in `slot`. The lead is
 * the first figure, large, with the second beside it.
 */
size_t layout_lead(const struct layout *layout, struct slot *slot, const struct figures *figures);
size_t layout_figure_line(const struct layout *layout, struct slot *slot,
			  const struct figure *figures, size_t count);
void layout_figure_lines(struct layout *layout, const struct figures *figures, size_t first);

struct size {
	int width, height;
};

/* The first two return the height. `slack` is pixels to leave blank under the table. */
int layout_full(struct scene *scene, const struct content *content, int width, int slack);
int layout_minimal(struct scene *scene, const struct content *content, int width);
struct size layout_bar(struct scene *scene, const struct content *content, int max_width);

void layout_table(struct layout *layout, const struct table *table);

#endif
