/* Snapshots and views that nobody designed for: the demo's, with seeded changes. */
#ifndef TESTS_ODD_SNAPSHOT_H
#define TESTS_ODD_SNAPSHOT_H

#include "view/render.h"

enum { ODD_CLIENT_LIMIT = 9, ODD_NOTE_LIMIT = 6, ODD_GPU_LIMIT = 6 };

/* It borrows from the snapshot that it was made of. */
struct odd_snapshot {
	struct snapshot snapshot;
	struct client_figures clients[ODD_CLIENT_LIMIT];
	struct history_bin history[HISTORY_BINS];
	struct note notes[ODD_NOTE_LIMIT];
	struct gpu_figures gpus[ODD_GPU_LIMIT];
};

/* The same `seed` makes the same changes, whichever of the demo's intervals `plain` is. */
void odd_snapshot_fill(struct odd_snapshot *odd, const struct snapshot *plain, uint64_t seed);

struct panel_view odd_view(uint64_t *seed);

/* Any script, escape sequences, markup, broken UTF-8 and piles of accents. Not clean. */
const char *odd_text(uint64_t *seed);

#endif
