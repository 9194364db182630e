/* One reader for each format. Each takes over the input, of which nothing has been taken yet. */
#ifndef READERS_H
#define READERS_H

#include "input.h"

struct source *perf_source_open_pipe_form(struct input input, struct error *error);
struct source *text_source_open(struct input input, struct error *error);

bool mangohud_is_log(const struct buffer *head);
struct source *mangohud_source_open(struct input input);

/* The header of the version record, with which i915-perf-recorder begins. */
#define OA_RECORDING_MAGIC "\0\0\1\0\0\0\x10\0"
struct source *oa_source_open(struct input input, struct error *error);

/* These need a regular file. */
struct source *perf_source_open_file_form(struct input input, struct error *error);
struct source *trace_dat_source_open(struct input input, struct error *error);

#endif
