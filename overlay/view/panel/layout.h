/* Places the panel's content in a scene, top to bottom. Lengths are points, of one pixel at 96 dpi.
 */
#ifndef VIEW_LAYOUT_H
#define VIEW_LAYOUT_H

#include "../draw/scene.h"
#include "content.h"

enum { PANEL_WIDTH = 520, PANEL_RADIUS = 9 };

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

/* Small text, wrapped, after a `sign` unless that is NULL. */
void layout_paragraph(struct layout *layout, const char *sign, const char *text, enum ink ink,
		      int line_limit);

/* Returns the panel's height. `slack` is pixels to leave blank under the table. */
int layout_panel(struct scene *scene, const struct content *content, int slack);

void layout_table(struct layout *layout, const struct table *table);

#endif
