/* The prefix of one line of trace text: who, where, when and which event. */
#ifndef TEXT_LINE_H
#define TEXT_LINE_H

#include "common/record.h"
#include "slice.h"

/* What stands before the time. */
struct text_task {
	struct slice name; /* NULL where the line does not know it */
	int32_t pid, tid, cpu;
};

struct text_line {
	struct slice task; /* for text_task_parse() */
	int64_t time_ns;
	struct slice rest; /* after the time, from its first word */
};

/* Finds the time. `text` has no line ending. */
bool text_line_split(struct slice text, struct text_line *line);

bool text_task_parse(struct slice text, struct text_task *task);

#endif
