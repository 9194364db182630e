/* Reads the format files of the catalog's tracepoints, and nothing else of tracefs. */
#ifndef CAPTURE_TRACEFS_H
#define CAPTURE_TRACEFS_H

#include "common/capture_protocol.h"

/*
 * Fills in `formats`, by catalog index, for the tracepoints that exist, and sets a bit of `damaged`
 * for each whose format makes no sense. `path` is "" to find tracefs. Returns 0 or an errno, which
 * is EMEDIUMTYPE for a `path` that is not tracefs.
 */
int tracefs_read_formats(const char *path, struct record_format *formats[CATALOG_LIMIT],
			 uint64_t *damaged, enum tracefs_place *place);

#endif
