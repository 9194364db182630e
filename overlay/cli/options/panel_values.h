/* Reads the values of --fields and --colours. */
#ifndef OPTIONS_PANEL_VALUES_H
#define OPTIONS_PANEL_VALUES_H

#include "view/panel_settings.h"

bool read_fields(struct field_list *list, const char *text, struct error *error);

/* Adds to the colours that are chosen already. */
bool read_colours(struct colour_settings *colours, const char *text, struct error *error);

#endif
