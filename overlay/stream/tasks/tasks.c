#include "stream/tasks.h"

#include "common/text.h"

#include <assert.h>
#include <stdalign.h>
#include <stdio.h>
#include <string.h>

enum { EXITED_LIMIT = 1024, KTHREADD_PID = 2 };

/* A task closes its files, and may wait, after perf has reported its exit. */
#define EXIT_GRACE_NS NS_PER_S

/* Calls `hook` of each user that has one. */
#define TELL_USERS(tasks, hook, task) \
	for (const struct tasks_user *user = (tasks)->users; \
	     user < (tasks)->users + (tasks)->user_count; user++) \
	user->hook ? user->hook(user->context, task) : (void)0

static bool starts_with_any(const char *name, const char *const *prefixes)
{
	for (; *prefixes; prefixes++) {
		if (strncmp(name, *prefixes, strlen(*prefixes)) == 0)
			return true;
	}
	return false;
}

static bool names_a_helper(const char *name)
{
	return starts_with_any(
		name, (const char *const[]){ "dxvk-", "vkd3d_", "vkd3d-", "WSI swapchain", NULL });
}

static bool names_a_loader(const char *name)
{
	return starts_with_any(name,
			       (const char *const[]){ "wine-preloade", "wine64-preload", NULL });
}

/* For recordings, which do not mark kernel threads. */
static bool names_a_kernel_thread(const char *name)
{
	return starts_with_any(name, (const char *const[]){ "kworker/", "ksoftirqd/", "irq/",
							    "kswapd", "kthreadd", NULL });
}

void tasks_init(struct tasks *tasks, const int64_t *now_ns, size_t thread_limit)
{
	*tasks = (struct tasks){ .now_ns = now_ns,
				 .thread_limit = thread_limit,
				 .thread_size = sizeof(struct thread),
				 .process_size = sizeof(struct process) };
	list_init(&tasks->living);
	list_init(&tasks->exited);
}

static size_t aligned(size_t size)
{
	return (size + alignof(int64_t) - 1) / alignof(int64_t) * alignof(int64_t);
}

struct task_slot tasks_add_user(struct tasks *tasks, const struct tasks_user *user)
{
	struct task_slot slot = { tasks->thread_size, tasks->process_size };

	assert(tasks->user_count < TASKS_USER_LIMIT && !tasks->last_id);
	tasks->users[tasks->user_count++] = *user;
	tasks->thread_size += aligned(user->thread_size);
	tasks->process_size += aligned(user->process_size);
	return slot;
}

void tasks_finish(struct tasks *tasks)
{
	pool_finish(&tasks->thread_pool);
	pool_finish(&tasks->process_pool);
	map_finish(&tasks->threads);
	map_finish(&tasks->processes);
}

static void end_thread(struct tasks *tasks, struct thread *thread)
{
	TELL_USERS(tasks, thread_ended, thread);
	if (thread->has_exited)
		return;
	thread->has_exited = true;
	thread->exit_ns = *tasks->now_ns;
	thread->process->living_threads--;
	tasks->exited_count++;
	list_move_to_end(&tasks->exited, &thread->link);
}

static void forget_thread(struct tasks *tasks, struct thread *thread)
{
	struct process *process = thread->process;

	end_thread(tasks, thread);
	tasks->exited_count--;
	list_remove(&thread->link);
	map_remove(&tasks->threads, (uint32_t)thread->tid);
	pool_give(&tasks->thread_pool, thread);
	if (--process->threads)
		return;
	if (map_get(&tasks->processes, (uint32_t)process->pid) == process)
		map_remove(&tasks->processes, (uint32_t)process->pid);
	process->id = 0;
	pool_give(&tasks->process_pool, process);
}

static struct thread *oldest_of(const struct list *threads)
{
	return CONTAINER_OF(threads->next, struct thread, link);
}

static struct thread *add_thread(struct tasks *tasks, int32_t tid, struct process *process)
{
	struct thread *thread = pool_take(&tasks->thread_pool, tasks->thread_size);

	memset(thread, 0, tasks->thread_size);
	*thread = (struct thread){ .id = ++tasks->last_id, .tid = tid, .process = process };
	process->threads++;
	process->living_threads++;
	map_put(&tasks->threads, (uint32_t)tid, thread);
	list_append(&tasks->living, &thread->link);
	return thread;
}

/* Its leader is added too, so that the process outlives threads that come and go. */
static struct thread *add_process(struct tasks *tasks, int32_t pid, bool is_guess)
{
	struct thread *stale_leader = map_get(&tasks->threads, (uint32_t)pid);
	struct process *stale = map_get(&tasks->processes, (uint32_t)pid);

	if (stale)
		TELL_USERS(tasks, process_ended, stale);
	if (stale_leader)
		forget_thread(tasks, stale_leader);

	struct process *process = pool_take(&tasks->process_pool, tasks->process_size);

	memset(process, 0, tasks->process_size);
	*process = (struct process){ .id = ++tasks->last_id,
				     .pid = pid,
				     .is_guess = is_guess,
				     .flags = pid == 0 ? CLIENT_KERNEL_THREAD : 0 };
	snprintf(process->name, sizeof(process->name), "pid %d", pid);
	map_put(&tasks->processes, (uint32_t)pid, process);
	return add_thread(tasks, pid, process);
}

static bool is_long_gone(const struct tasks *tasks, const struct thread *thread)
{
	return thread->has_exited && *tasks->now_ns - thread->exit_ns > EXIT_GRACE_NS &&
	       (thread->tid != thread->process->pid || !thread->process->living_threads);
}

struct thread *tasks_find_thread(const struct tasks *tasks, int32_t pid, int32_t tid)
{
	struct thread *thread = map_get(&tasks->threads, (uint32_t)tid);

	if (!thread || (pid >= 0 && thread->process->pid != pid) || is_long_gone(tasks, thread))
		return NULL;
	return thread;
}

/* Whoever had these ids before is gone. */
static struct thread *start_thread(struct tasks *tasks, int32_t pid, int32_t tid)
{
	while (tasks->exited_count > EXITED_LIMIT)
		forget_thread(tasks, oldest_of(&tasks->exited));
	while (tasks->threads.count >= tasks->thread_limit) {
		TELL_USERS(tasks, thread_evicted, oldest_of(&tasks->living));
		forget_thread(tasks, oldest_of(&tasks->living));
	}
	if (pid < 0 || pid == tid)
		return add_process(tasks, tid, pid < 0);

	struct thread *stale = map_get(&tasks->threads, (uint32_t)tid);

	if (stale)
		forget_thread(tasks, stale);

	struct process *process = map_get(&tasks->processes, (uint32_t)pid);

	if (!process || (!process->living_threads && !tasks_find_thread(tasks, pid, pid)))
		process = add_process(tasks, pid, false)->process;
	process->is_guess = false;
	return add_thread(tasks, tid, process);
}

struct thread *tasks_thread(struct tasks *tasks, int32_t pid, int32_t tid)
{
	struct thread *thread = tasks_find_thread(tasks, pid, tid);

	if (!thread)
		return start_thread(tasks, pid, tid);
	if (!thread->has_exited)
		list_move_to_end(&tasks->living, &thread->link);
	return thread;
}

static void name_process(struct tasks *tasks, struct process *process, const char *name,
			 enum name_origin origin)
{
	enum name_origin known = process->name_origin;

	/* Among other threads' names the first stays, so that the row does not flicker. */
	if (!name[0] || origin < known || (origin == known && origin < NAME_FROM_LEADER))
		return;
	process->name_origin = origin;
	process->name_version++;
	snprintf(process->name, sizeof(process->name), "%s", name);
	if (origin == NAME_FROM_LEADER && names_a_kernel_thread(name))
		process->flags |= CLIENT_KERNEL_THREAD;
	TELL_USERS(tasks, process_renamed, process);
}

static void name_thread(struct tasks *tasks, struct thread *thread, const char *hostile)
{
	struct process *process = thread->process;
	enum name_origin origin = thread->tid == process->pid ? NAME_FROM_LEADER : NAME_FROM_THREAD;

	text_clean(thread->name, sizeof(thread->name), hostile);
	thread->is_helper = names_a_helper(thread->name);
	if (!process->is_guess && (thread->is_helper || names_a_loader(thread->name)))
		origin = NAME_FROM_HELPER;
	name_process(tasks, process, thread->name, origin);
	TELL_USERS(tasks, thread_renamed, thread);
}

static void on_thread_name(struct tasks *tasks, const struct event *event)
{
	struct thread *thread = tasks_thread(tasks, event->pid, event->tid);

	/* Another program is another process, which shares only the pid with the last. */
	if (event->thread_name.is_exec)
		thread = add_process(tasks, thread->process->pid, thread->process->is_guess);
	name_thread(tasks, thread, event->thread_name.name);
}

static void on_fork(struct tasks *tasks, const struct event *event)
{
	const struct thread *parent =
		tasks_find_thread(tasks, event->parent.pid, event->parent.tid);
	char name[NAME_SIZE] = "";

	if (parent)
		memcpy(name, parent->name, sizeof(name));

	struct thread *thread = start_thread(tasks, event->pid, event->tid);

	if (event->parent.tid == KTHREADD_PID && strcmp(name, "kthreadd") == 0)
		thread->process->flags |= CLIENT_KERNEL_THREAD;
	name_thread(tasks, thread, name);
}

static void on_exit_of(struct tasks *tasks, const struct event *event)
{
	struct thread *thread = tasks_find_thread(tasks, event->pid, event->tid);

	if (!thread)
		return;
	end_thread(tasks, thread);
	if (!thread->process->living_threads)
		TELL_USERS(tasks, process_ended, thread->process);
}

static void on_client_name(struct tasks *tasks, const struct event *event)
{
	struct process *process = tasks_thread(tasks, event->pid, event->pid)->process;
	char name[NAME_SIZE];

	text_clean(name, sizeof(name), event->client_name.name);
	process->flags = event->client_name.flags;
	name_process(tasks, process, name, NAME_FROM_CLIENT_NAME);
}

void tasks_put(struct tasks *tasks, const struct event *event)
{
	if (event->kind == EVENT_THREAD_NAME)
		on_thread_name(tasks, event);
	else if (event->kind == EVENT_FORK)
		on_fork(tasks, event);
	else if (event->kind == EVENT_EXIT)
		on_exit_of(tasks, event);
	else if (event->kind == EVENT_CLIENT_NAME)
		on_client_name(tasks, event);
}

struct thread *tasks_next_thread(const struct tasks *tasks, size_t *cursor)
{
	while (*cursor < tasks->threads.capacity) {
		struct thread *thread = tasks->threads.slots[(*cursor)++].value;

		if (thread && thread->process->living_threads &&
		    (!thread->has_exited || thread->tid == thread->process->pid))
			return thread;
	}
	return NULL;
}
