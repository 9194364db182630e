/* The fields of the catalog's tracepoints that may leave the capture process, by name. */
#ifndef CAPTURE_ALLOWED_FIELDS_H
#define CAPTURE_ALLOWED_FIELDS_H

#include "common/base.h"

bool field_is_allowed(const char *system, const char *name);

#endif
