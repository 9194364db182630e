/* The columns of MangoHud's log between `frametime` and `elapsed`, as of its 0.8.4. */
#ifndef MANGOHUD_LOG_H
#define MANGOHUD_LOG_H

#include "common/event.h"

struct mangohud_column {
	const char *name;
	double unit; /* what 1 is in the gauge's own unit; 0 where we have no such gauge */
	enum gauge_kind kind;
	bool is_of_gpu;
	bool is_whole; /* MangoHud writes no fraction, and some readers take none */
};

enum { MANGOHUD_COLUMN_COUNT = 13 };

extern const struct mangohud_column mangohud_columns[MANGOHUD_COLUMN_COUNT];

#endif
