/* Cuts a trace into lines, and takes off what terminals, mail and web pages have added to them. */
#ifndef LINE_READER_H
#define LINE_READER_H

#include "input.h"
#include "slice.h"

enum { LINE_LIMIT = RECORD_SIZE_LIMIT };

/* Zeroed but for its input, it is ready. */
struct line_reader {
	struct input input;
	bool is_plain; /* the buffer is known to hold no CR, escape or no-break space */
	bool has_ended, lacks_last_line_ending;
	bool has_seen_event, is_numbered; /* the first event's line settles if all have numbers */
	int64_t line_number;
};

/*
 * False where the next is not yet read in full. A line that is over LINE_LIMIT may come cut short,
 * but still over it, and must be the last that is asked for.
 */
bool line_reader_take(struct line_reader *reader, struct slice *line);

/* SOURCE_RECORD means that there may be more to take. Lines taken before become stale. */
enum source_step line_reader_read(struct line_reader *reader, struct error *error);

#endif
