/* What the JSON of a snapshot shares with that of a comparison. */
#ifndef OUTPUT_JSON_H
#define OUTPUT_JSON_H

#include "analysis/snapshot.h"

#include <jansson.h>
#include <stdio.h>

enum { JSON_FORMAT_VERSION = 1 };

json_t *json_of_client(const struct client_figures *client);

/* Takes `root`. */
void json_write_line(FILE *out, json_t *root);

#endif
