/*
 * All these tools print a task, a time with a colon, and an event:
 *
 *     tracefs      Web Content-1203    (   1180) [002] d..1.   27.690926: dma_fence_signaled: ...
 *     trace-cmd    Web Content-1203  [002]    27.690926: dma_fence_signaled:   ...
 *     ... -l       Web Cont-1203    2d..1.    27.690926: dma_fence_signaled:   ...
 *     perf script  Web Content  1180/1203  [002]    27.690926: dma_fence:dma_fence_signaled: ...
 *
 * A name may hold anything, so the time is found first and the task is read backwards from it.
 * What is left over is the name.
 */
#include "text_line.h"

enum {
	NAME_COLUMNS = 16, /* a name has at most 15 bytes, and is padded to this */
	LATENCY_NAME_COLUMNS = 8,
	LEAST_FRACTION_DIGITS = 6,
	MOST_FRACTION_DIGITS = 9,
	MOST_ID_DIGITS = 9,
	MOST_SECOND_DIGITS = 10,
};

static inline bool ends_with(struct slice text, char character)
{
	return text.start < text.end && text.end[-1] == character;
}

/* The functions named drop_* take something off the end of a slice. */
static inline bool drop_character(struct slice *text, char character)
{
	if (!ends_with(*text, character))
		return false;
	text->end--;
	return true;
}

static inline void drop_blanks(struct slice *text)
{
	while (text->start < text->end && is_blank(text->end[-1]))
		text->end--;
}

/* How many digits there were; 0 also for too many. */
static inline int drop_number(struct slice *text, int most_digits, int64_t *number)
{
	const char *at = text->end;
	uint64_t value = 0;

	for (uint64_t scale = 1; at > text->start && is_digit(at[-1]); scale *= 10)
		value += scale * (uint64_t)(*--at - '0');

	ptrdiff_t count = text->end - at;

	if (count > most_digits)
		return 0;
	*number = (int64_t)value;
	text->end = at;
	return (int)count;
}

static inline bool drop_id(struct slice *text, int32_t *id)
{
	int64_t number;

	if (!drop_number(text, MOST_ID_DIGITS, &number))
		return false;
	*id = (int32_t)number;
	return true;
}

static inline bool drop_time(struct slice *text, int64_t *time_ns)
{
	static const int64_t ns_per_unit[] = { 1000, 100, 10, 1 };
	int64_t seconds, fraction;
	int digits = drop_number(text, MOST_FRACTION_DIGITS, &fraction);

	if (digits < LEAST_FRACTION_DIGITS || !drop_character(text, '.') ||
	    !drop_number(text, MOST_SECOND_DIGITS, &seconds) ||
	    seconds >= RECORD_TIME_LIMIT / NS_PER_S)
		return false;
	*time_ns = seconds * NS_PER_S + fraction * ns_per_unit[digits - LEAST_FRACTION_DIGITS];
	return text->start < text->end && is_blank(text->end[-1]);
}

static inline bool split_from(struct slice text, const char *start, struct text_line *line)
{
	for (const char *colon = start; (colon = memchr(colon, ':', (size_t)(text.end - colon)));
	     colon++) {
		line->task = (struct slice){ text.start, colon };
		if (drop_time(&line->task, &line->time_ns)) {
			line->rest = (struct slice){ colon + 1, text.end };
			slice_skip_blanks(&line->rest);
			return true;
		}
	}
	return false;
}

bool text_line_split(struct slice text, struct text_line *line)
{
	if (slice_size(text) <= NAME_COLUMNS || *text.start == '#')
		return false;

	/* Starting past a padded name, no task can pass itself off as a whole prefix. */
	return split_from(text, text.start + (is_blank(*text.start) ? NAME_COLUMNS : 0), line);
}

static bool is_flag(char character)
{
	return character == '.' || is_digit(character) ||
	       ((character | ' ') >= 'a' && (character | ' ') <= 'z');
}

/* "d..1.", perf's "K", or the latency layout's "2d..1.", which begins with the CPU. */
static void drop_flags(struct slice *text, int32_t *cpu)
{
	struct slice flags = { text->end, text->end };
	int64_t number;

	while (flags.start > text->start && is_flag(flags.start[-1]))
		flags.start--;

	const char *start = flags.start;
	bool has_cpu = slice_take_number(&flags, &number);

	if (flags.start == flags.end)
		return;
	if (has_cpu && number <= INT32_MAX)
		*cpu = (int32_t)number;
	text->end = start;
	drop_blanks(text);
}

/* perf prints "[-01]" for none. */
static bool drop_cpu(struct slice *text, int32_t *cpu)
{
	if (!drop_character(text, ']'))
		return true;
	if (!drop_id(text, cpu))
		return false;
	if (drop_character(text, '-'))
		*cpu = ID_UNKNOWN;
	if (!drop_character(text, '['))
		return false;
	drop_blanks(text);
	return true;
}

/* "(   1180)", or "(-------)" for none. */
static bool drop_tgid(struct slice *text, int32_t *pid)
{
	if (!drop_character(text, ')'))
		return true;
	if (!drop_id(text, pid)) {
		while (drop_character(text, '-'))
			;
	}
	drop_blanks(text);
	if (!drop_character(text, '('))
		return false;
	drop_blanks(text);
	return true;
}

static inline bool slice_is(struct slice text, const char *word)
{
	return slice_take_word(&text, word) && text.start == text.end;
}

/* perf prints a task late in its exit as ":-1", with -1 for either id. */
static bool is_exiting_task(struct slice text)
{
	if (!ends_with(text, '1'))
		return false;
	slice_skip_blanks(&text);
	slice_take_word(&text, ":-1 ");
	slice_skip_blanks(&text);
	return slice_is(text, "-1") || slice_is(text, "-1/-1");
}

static bool drop_ids(struct slice *text, struct text_task *task)
{
	if (!drop_id(text, &task->tid))
		return false;
	if (drop_character(text, '-')) {
		if (task->tid != 1 || !ends_with(*text, '/'))
			return true;
		/* Either perf's "1180/-1", or process 1 with a name that ends in a slash. */
		task->tid = text->end - text->start > 1 && is_digit(text->end[-2]) ? ID_UNKNOWN : 1;
		if (task->tid == 1)
			return true;
	}
	if (drop_character(text, '/') && !drop_id(text, &task->pid))
		return false;
	if (text->start < text->end && !is_blank(text->end[-1]))
		return false;
	drop_blanks(text);
	return true;
}

/* tracefs prints "<...>" for a task that it has forgotten, and perf a colon and the tid. */
static bool is_placeholder(struct slice name, int32_t tid)
{
	int64_t number;

	return !slice_size(name) || slice_is(name, "<...>") ||
	       (tid == ID_UNKNOWN && slice_is(name, ":-1")) ||
	       (slice_take_word(&name, ":") && slice_take_number(&name, &number) && number == tid &&
		!slice_size(name));
}

bool text_task_parse(struct slice text, struct text_task *task)
{
	*task = (struct text_task){ .pid = ID_UNKNOWN, .tid = ID_UNKNOWN, .cpu = ID_UNKNOWN };
	drop_blanks(&text);
	drop_flags(&text, &task->cpu);

	bool is_latency_layout = task->cpu != ID_UNKNOWN;

	/* Linux 4.13 to 4.17 printed the process after the CPU. */
	if (!drop_tgid(&text, &task->pid) || !drop_cpu(&text, &task->cpu) ||
	    !drop_tgid(&text, &task->pid))
		return false;
	if (is_exiting_task(text))
		return true;
	if (!drop_ids(&text, task))
		return false;
	/* Anything before the name's columns is a buffer's name, or a line's number. */
	if (slice_size(text) > NAME_COLUMNS &&
	    (is_blank(text.end[-NAME_COLUMNS]) || is_blank(text.end[-NAME_COLUMNS - 1])))
		text.start = text.end - NAME_COLUMNS;
	if (is_latency_layout && slice_size(text) > LATENCY_NAME_COLUMNS + 2 &&
	    memcmp(text.end - LATENCY_NAME_COLUMNS - 2, ": ", 2) == 0)
		text.start = text.end - LATENCY_NAME_COLUMNS;
	slice_skip_blanks(&text);
	if (!is_placeholder(text, task->tid))
		task->name = text;
	return true;
}
