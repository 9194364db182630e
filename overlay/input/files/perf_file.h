/* The header of perf.data's file form, which lists the events first and their formats last. */
#ifndef PERF_FILE_H
#define PERF_FILE_H

#include "input.h"
#include "perf_events.h"

/* Reads the events and formats, and narrows `input`, which is a file, to the records. */
bool perf_file_read_header(struct input *input, struct perf_events *events, struct error *error);

#endif
