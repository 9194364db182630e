/* One reader for each format. Each takes over the input, of which nothing has been taken yet. */
#ifndef READERS_H
#define READERS_H

#include "input.h"

struct source *perf_source_open_pipe_form(struct input input, struct error *error);
struct source *text_source_open(struct input input, struct error *error);

/* These need a regular file. */
struct source *perf_source_open_file_form(struct input input, struct error *error);
struct source *trace_dat_source_open(struct input input, struct error *error);

#endif
