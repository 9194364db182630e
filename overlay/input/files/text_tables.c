#include "text_tables.h"

#include "cursor.h"
#include "stream/decode.h"

#include <stdio.h>
#include <stdlib.h>

/* A kernel has about 3,000 events. Threads past the limit are forgotten, and learnt again. */
enum { EVENT_LIMIT = 1 << 14, THREAD_LIMIT = 1 << 16, LABEL_LIMIT = 128 };

struct text_event {
	struct record_format *format; /* NULL if the decoder does not read it */
	size_t label_size;
	char label[];
};

/* By whole words, since this is done for every line. */
static inline uint64_t key_of(struct slice label)
{
	uint64_t key = slice_size(label);

	if (key < sizeof(key))
		return map_key_of_bytes(label.start, (size_t)key);
	for (; slice_size(label) > sizeof(key); label.start += sizeof(key))
		key = (key ^ key >> 32 ^ load_u64(label.start)) * UINT64_C(0x9fb21c651e98df25);
	return key ^ load_u64(label.end - sizeof(key));
}

bool text_tables_task(struct text_tables *tables, struct slice text, struct text_task *task)
{
	size_t size = slice_size(text);

	if (!size || size > KNOWN_TASK_SIZE)
		return text_task_parse(text, task);

	struct known_task *known = &tables->tasks[map_place_of(key_of(text), KNOWN_TASK_COUNT)];

	if (known->size != size || memcmp(known->text, text.start, size) != 0) {
		memcpy(known->text, text.start, size);
		known->size = 0;
		if (!text_task_parse((struct slice){ known->text, known->text + size },
				     &known->task))
			return false;
		known->size = size;
	}
	*task = known->task;
	return true;
}

static struct record_format *create_format(struct slice label)
{
	char text[LABEL_LIMIT + 1];

	snprintf(text, sizeof(text), "%.*s", (int)slice_size(label), label.start);

	char *colon = strchr(text, ':');

	if (colon)
		*colon = '\0';

	struct record_format *format =
		record_format_for_text(colon ? text : "", colon ? colon + 1 : text);

	if (decoder_knows(format))
		return format;
	record_format_destroy(format);
	return NULL;
}

static struct text_event *add_event(struct text_tables *tables, struct slice label,
				    struct record_queue *queue)
{
	if (tables->events.count == EVENT_LIMIT)
		return NULL;

	struct text_event *event = allocate(1, sizeof(*event) + slice_size(label));

	event->format = create_format(label);
	event->label_size = slice_size(label);
	memcpy(event->label, label.start, event->label_size);
	map_put(&tables->events, key_of(label), event);
	if (event->format)
		record_queue_enabled(queue, event->format);
	return event;
}

static inline bool look_up(struct text_tables *tables, struct slice label,
			   const struct record_format **format, struct record_queue *queue)
{
	const struct text_event *event = map_get(&tables->events, key_of(label));

	if (!event)
		event = add_event(tables, label, queue);
	if (!event || event->label_size != slice_size(label) ||
	    memcmp(event->label, label.start, event->label_size) != 0)
		return false;
	*format = event->format;
	return true;
}

static struct slice slice_of(const char *text)
{
	return (struct slice){ text, text + strlen(text) };
}

/* Events that tracefs prints without their names: "sys_ioctl(fd: 3, ...)", "sys_ioctl -> 0x0". */
static bool take_system_call(struct text_tables *tables, struct slice *rest,
			     const struct record_format **format, struct record_queue *queue)
{
	*format = NULL;
	if (slice_take_word(rest, "sys_ioctl("))
		return look_up(tables, slice_of("syscalls:sys_enter_ioctl"), format, queue);
	if (slice_take_word(rest, "sys_ioctl -> "))
		return look_up(tables, slice_of("syscalls:sys_exit_ioctl"), format, queue);
	return true;
}

static inline bool is_system_call(struct slice word)
{
	return slice_take_word(&word, "sys_") &&
	       (word.end[-1] != ':' || memchr(word.start, '(', slice_size(word)));
}

static inline struct slice first_word(struct slice text)
{
	const char *end = memchr(text.start, ' ', slice_size(text));

	return (struct slice){ text.start, end ? end : text.end };
}

bool text_tables_take_event(struct text_tables *tables, struct slice *rest,
			    const struct record_format **format, struct record_queue *queue)
{
	struct slice label = first_word(*rest);

	if (is_system_call(label))
		return take_system_call(tables, rest, format, queue);
	if (slice_size(label) < 2 || label.end[-1] != ':') {
		/* Blanks may have become tabs. */
		label.end = memchr(label.start, '\t', slice_size(label));
		if (!label.end || slice_size(label) < 2 || label.end[-1] != ':')
			return false;
	}
	rest->start = label.end--;
	slice_skip_blanks(rest);
	return slice_size(label) <= LABEL_LIMIT && look_up(tables, label, format, queue);
}

static void forget_threads(struct text_tables *tables)
{
	for (size_t i = 0; i < tables->threads.capacity; i++)
		free(tables->threads.slots[i].value);
	map_finish(&tables->threads);
}

struct text_thread *text_tables_thread(struct text_tables *tables, int32_t tid)
{
	struct text_thread *thread = map_get(&tables->threads, (uint32_t)tid);

	if (thread)
		return thread;
	if (tables->threads.count == THREAD_LIMIT)
		forget_threads(tables);
	thread = allocate(1, sizeof(*thread));
	thread->pid = ID_UNKNOWN;
	map_put(&tables->threads, (uint32_t)tid, thread);
	return thread;
}

bool text_thread_rename(struct text_thread *thread, struct slice name)
{
	uint8_t size = (uint8_t)min_i64((int64_t)slice_size(name), sizeof(thread->name));

	if (size == thread->name_size && memcmp(thread->name, name.start, size) == 0)
		return false;
	thread->name_size = size;
	memcpy(thread->name, name.start, size);
	return true;
}

void text_tables_finish(struct text_tables *tables)
{
	for (size_t i = 0; i < tables->events.capacity; i++) {
		struct text_event *event = tables->events.slots[i].value;

		if (event)
			record_format_destroy(event->format);
		free(event);
	}
	map_finish(&tables->events);
	forget_threads(tables);
}
