/*
 * Every fork, rename and exit on the machine passes here, and is remembered for a while. That is
 * how a client that has already ended, and is gone from /proc, still gets its name.
 */
#include "stream/names.h"

#include "common/own_events.h"
#include "common/procfs.h"
#include "stream/decode.h"
#include "stream/tasks.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { THREAD_LIMIT = 32768, ANCESTOR_LIMIT = 64, KTHREADD_PID = 2 };

/* How often a client is looked up again while task records cannot be relied on. */
#define RECHECK_NS NS_PER_S

/* What is kept for each thread. That of a main thread stands for its process. */
struct task {
	int32_t pid, tid, parent_pid, parent_tid;
	bool has_fork, has_comm, has_exec, has_exited;
	bool is_told; /* the sink knows this thread, and so gets its task records */
	bool is_chosen, is_chosen_known;
	char comm[NAME_SIZE]; /* as the kernel has it: not cleaned */

	/* Of a process that the sink knows. */
	char name[NAME_SIZE];
	uint64_t start_ticks, start_stack; /* 0 where unknown */
	int64_t exec_seen_ns;              /* when /proc first showed another program; else 0 */
	int64_t checked_ns;
	uint64_t losses; /* how many there had been by then */
};

struct names {
	struct names_options options;
	struct record_sink sink;
	struct tasks tasks;
	struct task_slot slot;
	int64_t now_ns;
	struct map is_of_client; /* by format: a pointer to a bool */
	bool has_task_records;
	uint64_t losses;
	/* Samples come in runs: this thread needs no looking up until a task record or a loss. */
	int32_t settled_pid, settled_tid;
};

struct names *names_create(const struct names_options *options, struct record_sink sink)
{
	struct names *names = allocate(1, sizeof(*names));

	names->options = *options;
	if (!options->procfs)
		names->options.procfs = "/proc";
	names->sink = sink;
	tasks_init(&names->tasks, &names->now_ns, THREAD_LIMIT);
	names->slot = tasks_add_user(&names->tasks,
				     &(struct tasks_user){ .thread_size = sizeof(struct task) });
	return names;
}

void names_destroy(struct names *names)
{
	if (!names)
		return;
	tasks_finish(&names->tasks);
	map_finish(&names->is_of_client);
	free(names);
}

static struct task *task_of(struct names *names, int32_t pid, int32_t tid)
{
	struct task *task = thread_state(tasks_thread(&names->tasks, pid, tid), names->slot);

	task->pid = pid;
	task->tid = tid;
	return task;
}

/* NULL if it is unknown. */
static struct task *find_task(struct names *names, int32_t tid)
{
	struct thread *thread = tasks_find_thread(&names->tasks, ID_UNKNOWN, tid);

	return thread ? thread_state(thread, names->slot) : NULL;
}

/* Whoever had these ids before is forgotten. */
static struct task *start_task(struct names *names, int32_t pid, int32_t tid, int32_t parent_pid,
			       int32_t parent_tid)
{
	tasks_put(&names->tasks, &(struct event){ .kind = EVENT_FORK,
						  .pid = pid,
						  .tid = tid,
						  .parent = { parent_pid, parent_tid } });

	struct task *task = task_of(names, pid, tid);

	task->has_fork = true;
	task->parent_pid = parent_pid;
	task->parent_tid = parent_tid;
	return task;
}

/* A fork settles it for good. Older processes are traced back through /proc. */
static bool is_chosen(struct names *names, int32_t pid)
{
	struct process_status status = { .parent_pid = pid };

	if (!names->options.chosen_pid || pid <= 0)
		return false;

	struct task *process = task_of(names, pid, pid);

	for (int depth = 0; !process->is_chosen_known && depth < ANCESTOR_LIMIT; depth++) {
		const struct task *ancestor = find_task(names, status.parent_pid);

		process->is_chosen = status.parent_pid == names->options.chosen_pid ||
				     (ancestor && ancestor->is_chosen);
		if (process->is_chosen || status.parent_pid <= 1 ||
		    !procfs_read_status(names->options.procfs, status.parent_pid, &status))
			break;
	}
	process->is_chosen_known = true;
	return process->is_chosen;
}

static bool read_comm(struct names *names, struct task *task)
{
	if (!task->has_comm && !task->has_exited)
		task->has_comm =
			procfs_read_comm(names->options.procfs, task->pid, task->tid, task->comm);
	return task->has_comm;
}

static void inherit_comm(struct task *task, const struct task *parent)
{
	memmove(task->comm, parent->comm, NAME_SIZE);
	task->has_comm = parent->has_comm;
}

static void find_comm(struct names *names, struct task *task)
{
	if (read_comm(names, task) || !task->has_fork || task->parent_pid <= 0)
		return;

	struct task *parent = task_of(names, task->parent_pid, task->parent_tid);

	read_comm(names, parent);
	inherit_comm(task, parent);
}

static void tell(struct names *names, const struct task *task, enum record_kind kind,
		 int64_t time_ns)
{
	struct record record = {
		.kind = kind, .time_ns = time_ns, .pid = task->pid, .tid = task->tid
	};

	if (kind == RECORD_FORK) {
		record.parent.pid = task->parent_pid;
		record.parent.tid = task->parent_tid;
	} else {
		record.data = task->comm;
		record.size = (uint32_t)strlen(task->comm);
	}
	names->sink.put(names->sink.context, &record);
}

static void tell_thread(struct names *names, struct task *task, int64_t time_ns)
{
	find_comm(names, task);
	if (task->has_fork)
		tell(names, task, RECORD_FORK, time_ns);
	if (task->has_comm)
		tell(names, task, task->has_exec && !task->has_fork ? RECORD_EXEC : RECORD_COMM,
		     time_ns);
	task->is_told = true;
}

/* Records are behind /proc, which is believed only while it shows the program that they do. */
static bool read_status_if_same(struct names *names, int32_t pid, const char *comm,
				struct process_status *status)
{
	return procfs_read_status(names->options.procfs, pid, status) &&
	       (status->is_kernel_thread || strcmp(status->comm, comm) == 0);
}

/* Returns whether it is a kernel thread. */
static bool find_name(struct names *names, struct task *process, char name[NAME_SIZE])
{
	const char *procfs = names->options.procfs;
	struct process_status status = { .is_kernel_thread = process->parent_pid == KTHREADD_PID };
	struct process_status found;

	memcpy(name, process->comm, NAME_SIZE);
	if (read_status_if_same(names, process->pid, process->comm, &found)) {
		status = found;
		process->start_ticks = found.start_ticks;
		process->start_stack = found.start_stack;
		procfs_read_name(procfs, process->pid, process->comm, name);
	} else if (process->has_fork && !process->has_exec &&
		   read_status_if_same(names, process->parent_pid, process->comm, &found)) {
		procfs_read_name(procfs, process->parent_pid, process->comm, name);
	}
	return status.is_kernel_thread;
}

static void tell_name(struct names *names, struct task *process, int64_t time_ns)
{
	char name[NAME_SIZE];
	bool is_kernel_thread = find_name(names, process, name);

	if (strcmp(name, process->name) == 0)
		return;
	memcpy(process->name, name, NAME_SIZE);

	uint32_t flags = (is_kernel_thread ? CLIENT_KERNEL_THREAD : 0) |
			 (is_chosen(names, process->pid) ? CLIENT_CHOSEN : 0);

	own_event_put(&names->sink, &(struct event){ .kind = EVENT_CLIENT_NAME,
						     .time_ns = time_ns,
						     .pid = process->pid,
						     .client_name = { flags, name } });
}

/* With no privilege there are no task records, and after a loss some may be missing. */
static bool may_be_stale(const struct names *names, const struct task *process)
{
	return !names->has_task_records || process->losses != names->losses;
}

/* The sink hears that the last program ended, and of this one only if it becomes a client. */
static struct task *start_program(struct names *names, struct task *process, int64_t time_ns)
{
	struct task last = *process;

	if (last.is_told && !last.has_exited)
		tell(names, &last, RECORD_EXIT, time_ns);
	process = start_task(names, last.pid, last.pid, last.parent_pid, last.parent_tid);
	process->has_fork = last.has_fork;
	process->has_exec = true;
	process->is_chosen = last.is_chosen;
	process->is_chosen_known = last.is_chosen_known;
	return process;
}

/* Records are behind /proc, so those up to this moment still count for the last program. */
static bool has_execed(struct task *process, const struct process_status *status)
{
	if (!process->exec_seen_ns && process->start_stack && status->start_stack &&
	    process->start_stack != status->start_stack)
		process->exec_seen_ns = monotonic_ns();
	return process->exec_seen_ns != 0;
}

static void check_process(struct names *names, struct task *process, int64_t time_ns)
{
	struct process_status status;

	process->checked_ns = time_ns;
	process->losses = names->losses;
	if (!procfs_read_status(names->options.procfs, process->pid, &status))
		return;
	if (process->start_ticks && status.start_ticks != process->start_ticks) {
		start_task(names, process->pid, process->pid, status.parent_pid, status.parent_pid);
	} else if (!has_execed(process, &status) && !status.is_kernel_thread &&
		   strcmp(status.comm, process->comm) != 0) {
		memcpy(process->comm, status.comm, NAME_SIZE);
		process->has_comm = true;
		tell(names, process, RECORD_COMM, time_ns);
		tell_name(names, process, time_ns);
	}
}

/* Returns whether the process is new as a client. */
static bool introduce(struct names *names, const struct record *record)
{
	struct task *process = task_of(names, record->pid, record->pid);

	if (process->is_told && may_be_stale(names, process) &&
	    record->time_ns - process->checked_ns >= RECHECK_NS) {
		check_process(names, process, record->time_ns);
		process = task_of(names, record->pid, record->pid);
	}
	if (process->exec_seen_ns && record->time_ns >= process->exec_seen_ns)
		process = start_program(names, process, record->time_ns);

	bool is_new = !process->is_told;

	if (is_new) {
		tell_thread(names, process, record->time_ns);
		tell_name(names, process, record->time_ns);
		process->checked_ns = record->time_ns;
		process->losses = names->losses;
	}
	if (record->tid > 0 && record->tid != record->pid) {
		struct task *thread = task_of(names, record->pid, record->tid);

		if (!thread->is_told)
			tell_thread(names, thread, record->time_ns);
	}
	names->settled_pid =
		may_be_stale(names, process) || process->exec_seen_ns ? 0 : record->pid;
	names->settled_tid = record->tid;
	return is_new;
}

static bool is_of_client(struct names *names, const struct record_format *format)
{
	static bool answers[] = { false, true };
	bool *answer = map_get(&names->is_of_client, (uintptr_t)format);

	if (!answer) {
		answer = &answers[decoder_task_is_client(format)];
		map_put(&names->is_of_client, (uintptr_t)format, answer);
	}
	return *answer;
}

static void put_sample(struct names *names, const struct record *record)
{
	bool is_settled = record->pid == names->settled_pid && record->tid == names->settled_tid;
	bool is_new = record->pid > 0 && !is_settled && is_of_client(names, record->format) &&
		      introduce(names, record);

	names->sink.put(names->sink.context, record);
	if (is_new && names->options.on_new_client)
		names->options.on_new_client(names->options.context, record->pid);
}

static void put_fork(struct names *names, const struct record *record)
{
	struct task *task =
		start_task(names, record->pid, record->tid, record->parent.pid, record->parent.tid);

	/* Through task_of(), so that a storm of its children does not push the parent out. */
	if (find_task(names, record->parent.tid))
		inherit_comm(task, task_of(names, record->parent.pid, record->parent.tid));
	if (task->pid == task->tid) {
		task->is_chosen = task->pid == names->options.chosen_pid ||
				  is_chosen(names, task->parent_pid);
		task->is_chosen_known = true;
	}
}

static void put_task_record(struct names *names, const struct record *record)
{
	names->has_task_records = true;
	if (record->kind == RECORD_FORK) {
		put_fork(names, record);
		return;
	}

	struct task *task = task_of(names, record->pid, record->tid);

	if (record->kind == RECORD_EXEC)
		task = start_program(names, task_of(names, record->pid, record->pid),
				     record->time_ns);
	if (record->kind == RECORD_EXIT) {
		task->has_exited = true;
		tasks_put(&names->tasks, &(struct event){ .kind = EVENT_EXIT,
							  .pid = record->pid,
							  .tid = record->tid });
	}
	if (task->is_told)
		names->sink.put(names->sink.context, record);
	if (task->has_exited)
		return;
	snprintf(task->comm, NAME_SIZE, "%.*s", (int)record->size, (const char *)record->data);
	task->has_comm = true;
	if (task->is_told && task->pid == task->tid)
		tell_name(names, task, record->time_ns);
}

void names_look_up(struct names *names, int32_t pid)
{
	struct process_status status;

	if (names->has_task_records || !procfs_read_status(names->options.procfs, pid, &status))
		return;

	struct task *process = task_of(names, pid, pid);

	if (!process->start_stack)
		process->start_stack = status.start_stack;
	if (!has_execed(process, &status))
		read_comm(names, process);
	is_chosen(names, pid);
}

void names_put(struct names *names, const struct record *record)
{
	names->now_ns = max_i64(names->now_ns, record->time_ns);
	if (record->kind != RECORD_SAMPLE)
		names->settled_pid = 0;
	switch (record->kind) {
	case RECORD_SAMPLE:
		put_sample(names, record);
		break;
	case RECORD_COMM:
	case RECORD_EXEC:
	case RECORD_FORK:
	case RECORD_EXIT:
		if (record->pid > 0 && record->tid > 0)
			put_task_record(names, record);
		break;
	default:
		names->losses += record->kind == RECORD_LOST;
		names->sink.put(names->sink.context, record);
	}
}

static void put_from_sink(void *context, const struct record *record)
{
	names_put(context, record);
}

struct record_sink names_sink(struct names *names)
{
	return (struct record_sink){ put_from_sink, names };
}

void names_get_comm(struct names *names, int32_t pid, int32_t tid, char comm[NAME_SIZE])
{
	comm[0] = '\0';
	if (pid <= 0 || tid <= 0)
		return;

	struct task *task = task_of(names, pid, tid);

	find_comm(names, task);
	memcpy(comm, task->comm, NAME_SIZE);
}

void names_get_program(struct names *names, int32_t pid, char name[NAME_SIZE])
{
	struct task *process = task_of(names, pid, pid);

	if (process->name[0]) {
		memcpy(name, process->name, NAME_SIZE);
	} else {
		find_comm(names, process);
		find_name(names, process, name);
	}
}
