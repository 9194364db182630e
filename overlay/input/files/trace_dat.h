/*
 * libtracecmd trusts its file: a damaged one can crash it, fill the memory or keep it busy for
 * ever. So it runs in a child process, which sends these messages, each followed by `size` bytes.
 */
#ifndef TRACE_DAT_H
#define TRACE_DAT_H

#include "common/record.h"

enum trace_dat_kind {
	TRACE_DAT_FORMAT,  /* before its first sample: system and name, each with its NUL */
	TRACE_DAT_FIELD,   /* of that format: a struct record_field, then its name and a NUL */
	TRACE_DAT_SAMPLE,  /* `value` is the format's id, as it is for those two */
	TRACE_DAT_SKIPPED, /* an event that the decoder does not read */
	TRACE_DAT_DAMAGED, /* a record that is of no event */
	TRACE_DAT_NAME,    /* of `tid` */
	TRACE_DAT_LOST,    /* `value` events, since this CPU's last; 0 if not counted */
	TRACE_DAT_TICKS,   /* the name of its clock, which does not count nanoseconds */
	TRACE_DAT_REFUSAL, /* why the file cannot be read */
	TRACE_DAT_END,     /* all was read; `value` is 1 if the last buffer had no events */
};

struct trace_dat_message {
	int64_t time_ns, value, bytes_read;
	uint32_t kind, size;
	int32_t tid, cpu;
	uint64_t is_byte_swapped;
};

/* The name of a clock in the file that does not count nanoseconds, or NULL. */
const char *trace_dat_clock_of_ticks(int fd);

/* What the child does. It reads the file `fd`, and writes to `pipe_fd`. */
_Noreturn void trace_dat_send_all(int fd, int pipe_fd);

#endif
