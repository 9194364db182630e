/* The config file's syntax. */
#ifndef OPTIONS_CONFIG_H
#define OPTIONS_CONFIG_H

#include "settings.h"

/* Adds each key of INI text. On failure, `*line` is that of the first fault. */
bool config_parse(struct settings *settings, const char *text, int *line, struct error *error);

#endif
