/* Every frame as a file for other programs, and runs side by side. Callers check the stream. */
#ifndef FRAME_OUTPUT_H
#define FRAME_OUTPUT_H

#include "analysis/comparison.h"

#include <cairo.h>
#include <stdio.h>

/* A row for each frame, one process after another. */
void output_frames_csv(FILE *out, const struct frame_log *log, const struct snapshot *total);

void output_mangohud_log(FILE *out, const struct game_run *run);

void comparison_write_table(FILE *out, const struct comparison *comparison);
void comparison_write_markdown(FILE *out, const struct comparison *comparison);
void comparison_write_json(FILE *out, const struct comparison *comparison);

/* The caller destroys the surface. NULL on failure. */
cairo_surface_t *comparison_draw(const struct comparison *comparison, struct error *error);

#endif
