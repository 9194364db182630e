/* Places the chosen figures: the first large, and the others in lines. */
#include "layout.h"

#include <string.h>

enum { GAP_IN_GROUP = 6, GAP_BETWEEN_GROUPS = 14 };

struct slot layout_large(const struct layout *layout, struct slot slot, const char *text,
			 enum ink ink, const char *narrowest)
{
	slot.face = FACE_FIGURE;

	int width = scene_add_text(layout->scene, slot, ink, text);

	slot.left +=
		(int)max_i64(width, fonts_width(layout->scene->fonts, FACE_FIGURE, narrowest)) +
		px(layout, 7);
	slot.face = FACE_BODY;
	return slot;
}

/* With room for its widest usual value, so that a change of digits moves nothing else. */
static int figure_width(const struct layout *layout, enum face face, const struct figure *figure,
			const struct phrase *phrase)
{
	struct fonts *fonts = layout->scene->fonts;
	int spare = fonts_width(fonts, face, figure->widest) -
		    fonts_width(fonts, face, figure->value.text);

	return scene_measure(layout->scene, face, phrase) + (int)max_i64(spare, 0);
}

size_t layout_lead(const struct layout *layout, struct slot *slot, const struct figures *figures)
{
	const struct figure *first = &figures->items[0];
	struct slot beside = layout_large(layout, *slot, first->value.text, INK_TEXT, "00");
	struct phrase caption = { 0 }, second = { 0 };

	/* The room is kept for three digits, but the words stand next to the figure. */
	slot->left += (int)max_i64(beside.left - slot->left,
				   fonts_width(layout->scene->fonts, FACE_FIGURE, first->widest) +
					   px(layout, 7));
	describe_label(&caption, first, NULL);
	phrase_add(&caption, INK_DIM, "%s", first->unit);

	int width = scene_add_phrase(layout->scene, beside, &caption), second_width = 0;

	if (figures->count > 1) {
		describe_figure(&second, &first[1], NULL, 0);
		second_width = figure_width(layout, FACE_SMALL, &first[1], &second);
	}
	if (second_width == 0 || beside.left + second_width > slot->right) {
		slot->left += width;
		return 1;
	}
	beside.baseline -= px(layout, 13);
	beside.face = FACE_SMALL;
	scene_add_phrase(layout->scene, beside, &second);
	slot->left += (int)max_i64(width, second_width);
	return 2;
}

size_t layout_figure_line(const struct layout *layout, struct slot *slot,
			  const struct figure *figures, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		const struct figure *figure = &figures[i], *before = i ? figure - 1 : NULL;
		bool is_grouped =
			i && figure->group[0] && strcmp(figure->group, figure[-1].group) == 0;
		struct phrase phrase = { 0 };
		struct slot own = *slot;

		describe_figure(&phrase, figure, before, 0);
		if (i)
			own.left += px(layout, is_grouped ? GAP_IN_GROUP : GAP_BETWEEN_GROUPS);

		int right = own.left + figure_width(layout, slot->face, figure, &phrase);

		if (right > slot->right)
			return i;
		scene_add_phrase(layout->scene, own, &phrase);
		slot->left = right;
	}
	return count;
}

void layout_figure_lines(struct layout *layout, const struct figures *figures, size_t first)
{
	while (first < figures->count) {
		struct slot slot = next_line(layout, SMALL_LINE + 2, FACE_SMALL);
		size_t placed = layout_figure_line(layout, &slot, figures->items + first,
						   figures->count - first);

		/* One that is too wide for a line of its own is left out. */
		if (placed == 0)
			layout->y -= px(layout, SMALL_LINE + 2);
		first += placed > 0 ? placed : 1;
	}
}
