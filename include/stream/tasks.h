/*
 * The table of threads and processes: who they are, what they are called and when they end. It
 * sees through reused ids, and an exec begins a new process. A part that has state for each task
 * keeps it in a slot of this table.
 */
#ifndef TASKS_H
#define TASKS_H

#include "common/event.h"
#include "common/list.h"
#include "common/map.h"
#include "common/pool.h"

/* Where a process's name came from, least trusted first. */
enum name_origin {
	NAME_FROM_PID,
	NAME_FROM_HELPER, /* a thread of DXVK or vkd3d, or Wine's loader */
	NAME_FROM_THREAD,
	NAME_FROM_LEADER,
	NAME_FROM_CLIENT_NAME,
};

/* Names are clean. A forgotten task's memory stays valid, so a pointer can be checked by its id. */
struct process {
	uint64_t id; /* unique in the run; 0 once it is forgotten */
	int32_t pid;
	uint32_t flags; /* enum client_flag */
	bool is_guess;  /* the events gave no tgid, so it stands for one thread */
	enum name_origin name_origin;
	uint32_t name_version;
	char name[NAME_SIZE];
	size_t threads, living_threads;
};

struct thread {
	uint64_t id;
	int32_t tid;
	struct process *process;
	char name[NAME_SIZE]; /* "" where unknown */
	bool is_helper;       /* it waits on the game's behalf, so its waits block no frame */
	bool has_exited;
	int64_t exit_ns;
	struct list link; /* in `living` or `exited` */
};

/* What a part keeps for each task, which starts zeroed, and what it wants to hear of. */
struct tasks_user {
	size_t thread_size, process_size;
	void *context;
	void (*thread_renamed)(void *context, struct thread *thread);
	void (*thread_evicted)(void *context, struct thread *thread); /* alive, at the limit */
	void (*thread_ended)(void *context, struct thread *thread);   /* again when forgotten */
	void (*process_renamed)(void *context, struct process *process);
	void (*process_ended)(void *context, struct process *process);
};

struct task_slot {
	size_t thread_offset, process_offset;
};

enum { TASKS_USER_LIMIT = 8 };

struct tasks {
	const int64_t *now_ns;
	size_t thread_limit;
	struct pool thread_pool, process_pool;
	size_t thread_size, process_size;
	struct map threads, processes;
	struct list living; /* least recently seen first */
	struct list exited; /* oldest first */
	size_t exited_count;
	uint64_t last_id;
	struct tasks_user users[TASKS_USER_LIMIT];
	size_t user_count;
};

/* `now_ns` is the owner's time. Past `thread_limit`, those seen least recently are forgotten. */
void tasks_init(struct tasks *tasks, const int64_t *now_ns, size_t thread_limit);
void tasks_finish(struct tasks *tasks);

/* Only while the table is empty. */
struct task_slot tasks_add_user(struct tasks *tasks, const struct tasks_user *user);

/* Takes EVENT_THREAD_NAME, EVENT_FORK, EVENT_EXIT and EVENT_CLIENT_NAME, and ignores the rest. */
void tasks_put(struct tasks *tasks, const struct event *event);

/* Adds the thread if it is new. `pid` may be ID_UNKNOWN. */
struct thread *tasks_thread(struct tasks *tasks, int32_t pid, int32_t tid);
struct thread *tasks_find_thread(const struct tasks *tasks, int32_t pid, int32_t tid);

/* Every thread of a living process in turn: start with `*cursor` at 0. NULL after the last. */
struct thread *tasks_next_thread(const struct tasks *tasks, size_t *cursor);

static inline void *thread_state(struct thread *thread, struct task_slot slot)
{
	return (char *)thread + slot.thread_offset;
}

static inline void *process_state(struct process *process, struct task_slot slot)
{
	return (char *)process + slot.process_offset;
}

static inline const char *thread_name(const struct thread *thread)
{
	return thread->name[0] ? thread->name : thread->process->name;
}

#endif
