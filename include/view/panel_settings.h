/* How the user wants the panel to look. Zeroed settings are the defaults. */
#ifndef PANEL_SETTINGS_H
#define PANEL_SETTINGS_H

#include "common/base.h"

/* In the order in which the key goes through them. */
enum panel_layout { LAYOUT_FULL, LAYOUT_MINIMAL, LAYOUT_BAR, LAYOUT_COUNT };

enum { FIELD_LIMIT = 24, COLOUR_SETTING_LIMIT = 24 };

/* The figures to show, in order, each as its place in field_names. */
struct field_list {
	bool is_chosen; /* otherwise each layout has its own */
	size_t count;
	uint8_t items[FIELD_LIMIT];
};

/* Both end in NULL. */
extern const char *const field_names[], *const field_helps[];

/* The gauges that the chosen fields show, one bit for each enum gauge_kind. */
uint32_t field_list_gauges(const struct field_list *list);

/* Ends in NULL. */
extern const char *const colour_names[];

struct colour_settings {
	uint32_t chosen; /* a bit for each of colour_names */
	uint32_t rgb[COLOUR_SETTING_LIMIT];
};

struct panel_settings {
	enum panel_layout layout;
	struct field_list fields;
	const char *font; /* a family; NULL for ours */
	struct colour_settings colours;
};

#endif
