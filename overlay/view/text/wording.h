/* Wording that the tables and the summary share. */
#ifndef OUTPUT_WORDING_H
#define OUTPUT_WORDING_H

#include "analysis/snapshot.h"
#include "common/text.h"

struct long_text {
	char text[BLAME_LIMIT * (NAME_SIZE + 64)];
};

/* "behind obs (est. 11.0 ms)" or "obs also had work queued"; empty for nobody. */
struct long_text describe_blame(const struct blame_list *behind);

/* The time since the run began, as --from and --to take it: "12.345 s". */
struct short_text format_moment(const struct snapshot *snapshot, int64_t time_ns);

/* A pid or a tid; "-" for a row of several. */
struct short_text format_id(int32_t id);

static inline const char *device_if_several(const struct snapshot *snapshot, const char *device)
{
	return snapshot->gpu_count > 1 ? device : "";
}

/* Empty where there is no figure, so that a column without any is left out. */
struct short_text unless_unmeasured(int64_t figure, struct short_text text);

#endif
