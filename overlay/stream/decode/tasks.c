/*
 * Forks, exits and renames in recordings that lack perf's task records. These events name threads
 * only, so a thread's process is known only when it is the one running.
 */
#include "driver.h"

enum { THREAD, NAME, PARENT };

static const struct field_spec fork_fields[] = {
	[THREAD] = { .name = "child_pid" },
	[NAME] = { .name = "child_comm", .until = " child_pid=", .type = VALUE_STRING },
	[PARENT] = { .name = "parent_pid", .printed = "pid" },
	{ 0 },
};

static const struct field_spec exit_fields[] = { [THREAD] = { .name = "pid" }, { 0 } };

static const struct field_spec rename_fields[] = {
	[THREAD] = { .name = "pid", .is_optional = true }, /* some kernels leave it out */
	[NAME] = { .name = "newcomm", .until = " oom_score_adj=", .type = VALUE_STRING },
	{ .name = "oldcomm", .until = " newcomm=", .type = VALUE_STRING },
	{ 0 },
};

static void task_event_init(struct event *event, const struct sample *sample, enum event_kind kind)
{
	int32_t tid = (int32_t)sample->values.numbers[THREAD];

	event_init(event, sample->record, kind);
	if (values_has(&sample->values, THREAD) && tid != event->tid) {
		event->pid = ID_UNKNOWN;
		event->tid = tid;
	}
}

static void decode_rename(struct decoder *decoder, const struct sample *sample)
{
	char name[NAME_SIZE];
	struct event event = { .thread_name = { name, false } };

	if (decoder->roles & ROLE_TASK_RECORDS)
		return;
	span_copy(name, sizeof(name), sample->values.strings[NAME]);
	task_event_init(&event, sample, EVENT_THREAD_NAME);
	emit(decoder, &event);
}

static void decode_fork(struct decoder *decoder, const struct sample *sample)
{
	struct event event = { .parent = { sample->record->pid,
					   (int32_t)sample->values.numbers[PARENT] } };

	if (decoder->roles & ROLE_TASK_RECORDS)
		return;
	task_event_init(&event, sample, EVENT_FORK);
	emit(decoder, &event);
	decode_rename(decoder, sample);
}

static void decode_exit(struct decoder *decoder, const struct sample *sample)
{
	struct event event = { 0 };

	if (decoder->roles & ROLE_TASK_RECORDS)
		return;
	task_event_init(&event, sample, EVENT_EXIT);
	emit(decoder, &event);
}

static const struct tracepoint sched_tracepoints[] = {
	{ "sched_process_fork", decode_fork, fork_fields, 0, 0, NULL },
	{ "sched_process_exit", decode_exit, exit_fields, 0, 0, NULL },
	{ 0 },
};

static const struct tracepoint task_tracepoints[] = {
	{ "task_rename", decode_rename, rename_fields, 0, 0, NULL },
	{ 0 },
};

const struct driver sched_driver = { "sched", sched_tracepoints };
const struct driver task_driver = { "task", task_tracepoints };
