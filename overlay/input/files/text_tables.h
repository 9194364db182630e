/* What the reader of trace text remembers from line to line: tasks, events and threads. */
#ifndef TEXT_TABLES_H
#define TEXT_TABLES_H

#include "common/event.h"
#include "common/map.h"
#include "record_queue.h"
#include "text_line.h"

struct text_thread {
	int32_t pid;
	uint8_t name_size;
	char name[NAME_SIZE];
};

enum { KNOWN_TASK_COUNT = 512, KNOWN_TASK_SIZE = 64 };

/* What stood before the time in a recent line, as most lines repeat another's. */
struct known_task {
	struct text_task task;
	size_t size;
	char text[KNOWN_TASK_SIZE];
};

/* Zeroed, they are empty and ready. */
struct text_tables {
	struct map events, threads;
	struct known_task tasks[KNOWN_TASK_COUNT];
};

/* As text_task_parse(). The name is valid until the next call. */
bool text_tables_task(struct text_tables *tables, struct slice text, struct text_task *task);

/*
 * Takes "name:" or "system:name:" off the front of `rest`, and the blanks after it. `format` is
 * NULL for an event that the decoder does not read. A new one is announced in the queue.
 */
bool text_tables_take_event(struct text_tables *tables, struct slice *rest,
			    const struct record_format **format, struct record_queue *queue);

/* Valid until the next call. */
struct text_thread *text_tables_thread(struct text_tables *tables, int32_t tid);

/* Whether that changed its name. */
bool text_thread_rename(struct text_thread *thread, struct slice name);

void text_tables_finish(struct text_tables *tables);

#endif
