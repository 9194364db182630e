/* Fits a path of any length into PATH_SLICE_LIMIT slices. */
#ifndef CAPTURE_COARSEN_H
#define CAPTURE_COARSEN_H

#include "common/capture_path.h"

/*
 * Merges the like slices of ever longer stretches, in place, and returns how many are left. Each
 * step and state keeps its exact total, and only the order within a stretch is lost.
 */
size_t coarsen(struct path_slice *slices, size_t count);

#endif
