/* What changed between two runs, in words. */
#ifndef COMPARE_CHANGES_H
#define COMPARE_CHANGES_H

#include "analysis/comparison.h"

struct changes_text {
	char text[1024];
};

/* "12% faster; shader hitches fell from 14 to 0". It holds no names. */
struct changes_text describe_changes(const struct compared_run *first,
				     const struct compared_run *other);

#endif
