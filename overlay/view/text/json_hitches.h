/* Hitches as JSON. Each gives a new value, or NULL for what was not measured. */
#ifndef OUTPUT_JSON_HITCHES_H
#define OUTPUT_JSON_HITCHES_H

#include "analysis/snapshot.h"

#include <jansson.h>

json_t *json_of_hitches(const struct snapshot *snapshot);
json_t *json_of_hitch_causes(const struct client_figures *client);
json_t *json_of_frame_budget(const struct frame_budget *budget);

#endif
