#include "text_remark.h"

#include <ctype.h>

static bool take_id(struct slice *text, int32_t *id)
{
	int64_t number;

	if (!slice_take_number(text, &number) || number > INT32_MAX)
		return false;
	*id = (int32_t)number;
	return true;
}

/* "CPU:1 [LOST 5 EVENTS]" from tracefs and "CPU:1 [5 EVENTS DROPPED]" from trace-cmd. */
static bool parse_loss(struct slice text, struct text_remark *remark)
{
	/* trace-cmd may put a buffer's name first. */
	text.start = memmem(text.start, slice_size(text), "CPU:", strlen("CPU:"));
	if (!text.start || !slice_take_word(&text, "CPU:") || !take_id(&text, &remark->cpu) ||
	    !slice_take_word(&text, " ["))
		return false;
	slice_take_word(&text, "LOST ");
	if (!slice_take_number(&text, &remark->count))
		remark->count = 0;
	slice_skip_blanks(&text);
	remark->kind = REMARK_LOST;
	return slice_take_word(&text, "EVENTS");
}

static struct text_remark parse_comment(struct slice text)
{
	struct text_remark remark = { .kind = REMARK_HARMLESS };
	int64_t kept, written;

	if (slice_take_word(&text, "##### CPU ") && take_id(&text, &remark.cpu)) {
		remark.kind = REMARK_CPU_STARTED;
	} else if (slice_take_word(&text, "# entries-in-buffer/entries-written: ") &&
		   slice_take_number(&text, &kept) && slice_take_word(&text, "/") &&
		   slice_take_number(&text, &written) && written > kept) {
		remark.kind = REMARK_OVERRUN;
		remark.count = written - kept;
	}
	return remark;
}

/* perf prints each on a line of its own: a tab, an address, and maybe a symbol. */
static bool is_call_chain_entry(struct slice text)
{
	const char *start = text.start;

	while (text.start < text.end && isxdigit((unsigned char)*text.start))
		text.start++;
	return text.start > start && (text.start == text.end || is_blank(*text.start));
}

static bool is_harmless(struct slice text)
{
	static const char *const openings[] = {
		"=> ",                                /* a stack trace from tracefs or trace-cmd */
		"version = ", "CPU ", "PERF_RECORD_", /* those that have no time */
		"```",        "~~~",  "</",           "[/", /* from a bug report */
	};

	for (size_t i = 0; i < ARRAY_LENGTH(openings); i++) {
		if (slice_take_word(&text, openings[i]))
			return true;
	}
	return !slice_size(text);
}

struct text_remark text_remark_parse(struct slice text)
{
	bool is_indented = slice_size(text) && is_blank(*text.start);
	struct text_remark remark;

	slice_skip_blanks(&text);
	if (slice_size(text) && *text.start == '#')
		return parse_comment(text);
	if (slice_take_word(&text, "cpus="))
		return (struct text_remark){ .kind = REMARK_TRACE_CMD };
	if (parse_loss(text, &remark))
		return remark;
	if (is_harmless(text) || (is_indented && is_call_chain_entry(text)))
		return (struct text_remark){ .kind = REMARK_HARMLESS };
	return (struct text_remark){ .kind = REMARK_UNREADABLE };
}

/* "(1180:1203)" */
static bool take_task(struct slice *text, int32_t *pid, int32_t *tid)
{
	return slice_take_word(text, "(") && take_id(text, pid) && slice_take_word(text, ":") &&
	       take_id(text, tid) && slice_take_word(text, ")");
}

/* "name:1180/1203" */
static bool parse_name(struct slice text, struct record *record)
{
	const char *colon = memrchr(text.start, ':', slice_size(text));

	if (!colon)
		return false;
	record->data = text.start;
	record->size = (uint32_t)(colon - text.start);
	text.start = colon + 1;
	return take_id(&text, &record->pid) && slice_take_word(&text, "/") &&
	       take_id(&text, &record->tid);
}

bool text_remark_parse_perf_record(struct slice text, struct record *record)
{
	if (slice_take_word(&text, "COMM")) {
		record->kind = slice_take_word(&text, " exec") ? RECORD_EXEC : RECORD_COMM;
		return slice_take_word(&text, ": ") && parse_name(text, record);
	}
	if (slice_take_word(&text, "FORK")) {
		record->kind = RECORD_FORK;
		return take_task(&text, &record->pid, &record->tid) &&
		       slice_take_word(&text, ":") &&
		       take_task(&text, &record->parent.pid, &record->parent.tid);
	}
	if (slice_take_word(&text, "EXIT")) {
		record->kind = RECORD_EXIT;
		return take_task(&text, &record->pid, &record->tid);
	}
	record->kind = RECORD_LOST;
	return slice_take_word(&text, "LOST lost ") && slice_take_number(&text, &record->lost);
}
