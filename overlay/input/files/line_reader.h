/* Cuts text into lines, and undoes what saving, mailing and pasting have done to them. */
#ifndef LINE_READER_H
#define LINE_READER_H

#include "input.h"
#include "slice.h"

#include <iconv.h>

enum { LINE_LIMIT = RECORD_SIZE_LIMIT };

struct line_reader {
	struct input input;
	struct buffer *text; /* in UTF-8: the input's buffer, or `converted` */
	struct buffer converted;
	iconv_t from_utf16;
	char line_ending; /* 0 until the first is seen */
	bool has_ended, lacks_last_line_ending;
	bool is_numbered; /* its first line was */
	int64_t line_number;
};

/* By its byte order mark, as PowerShell's `>` writes it. */
static inline bool buffer_starts_as_utf16(const struct buffer *buffer)
{
	struct slice head = { buffer_data(buffer), buffer_data(buffer) + buffer_size(buffer) };

	return slice_take_word(&head, "\xff\xfe") || slice_take_word(&head, "\xfe\xff");
}

/* Takes over the input, whose buffer holds its first bytes. It needs finishing even on failure. */
bool line_reader_init(struct line_reader *reader, struct input input, struct error *error);
void line_reader_finish(struct line_reader *reader);

/*
 * False where the next is not yet read in full. A line that is over LINE_LIMIT may come cut short,
 * but still over it, and must be the last that is asked for.
 */
bool line_reader_take(struct line_reader *reader, struct slice *line);

/* SOURCE_RECORD means that there may be more to take. Lines taken before become stale. */
enum source_step line_reader_read(struct line_reader *reader, struct error *error);

#endif
