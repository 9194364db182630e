/* The lines of trace text that are no events: losses, perf's task records, headers and the like. */
#ifndef TEXT_REMARK_H
#define TEXT_REMARK_H

#include "text_line.h"

enum remark_kind {
	REMARK_UNREADABLE,
	REMARK_HARMLESS,
	REMARK_TRACE_CMD,   /* the header of `trace-cmd report` */
	REMARK_LOST,        /* `count` events on `cpu` before its next line; 0 if not counted */
	REMARK_OVERRUN,     /* `count` events were overwritten before the trace was read */
	REMARK_CPU_STARTED, /* after an overrun: the next line is the first that `cpu` has left */
};

struct text_remark {
	enum remark_kind kind;
	int32_t cpu;
	int64_t count;
};

/* For a line that has no time. */
struct text_remark text_remark_parse(struct slice text);

/*
 * For what follows "PERF_RECORD_" in `perf script`'s lines. Sets the kind, and the members that
 * the text holds. False for a kind that is of no use, or that cannot be read.
 */
bool text_remark_parse_perf_record(struct slice text, struct record *record);

#endif
