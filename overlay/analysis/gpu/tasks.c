/* Threads and processes: their names, their lives, and the row that each one adds to. */
#include "state.h"

#include "common/text.h"

#include <stdio.h>
#include <string.h>

enum { THREAD_LIMIT = 2 * 65536, EXITED_LIMIT = 1024, KTHREADD_PID = 2 };

/* A task closes its files, and may wait, after perf has reported its exit. */
#define EXIT_GRACE_NS NS_PER_S

enum name_trust { TRUST_NONE, TRUST_PLUMBING, TRUST_THREAD, TRUST_LEADER, TRUST_RESOLVED };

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
	return starts_with_any(name, (const char *const[]){ "dxvk-", "vkd3d_", "vkd3d-", NULL });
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

void tasks_init(struct tasks *tasks)
{
	list_init(&tasks->living);
	list_init(&tasks->exited);
}

void tasks_finish(struct tasks *tasks)
{
	pool_finish(&tasks->thread_pool);
	pool_finish(&tasks->process_pool);
	map_finish(&tasks->threads);
	map_finish(&tasks->processes);
}

static struct client *own_client(struct client_ref ref)
{
	struct client *client = client_if_kept(ref);

	return client && !client->is_folded ? client : NULL;
}

static void end_process(struct account *account, struct process *process)
{
	struct client *client = own_client(process->client);

	if (client)
		client_mark_exited(&account->clients, client);
}

static struct thread_row *row_if_kept(const struct thread *thread)
{
	return thread->row && client_if_kept(thread->client) && thread->row->thread_id == thread->id
		       ? thread->row
		       : NULL;
}

static void end_thread(struct account *account, struct thread *thread)
{
	waits_discard_open(account, thread);
	if (row_if_kept(thread))
		thread->row->has_exited = true;
	if (thread->has_exited)
		return;
	thread->has_exited = true;
	thread->exit_ns = account->clock.now;
	thread->process->living_threads--;
	account->tasks.exited_count++;
	list_move_to_end(&account->tasks.exited, &thread->link);
	if (account->options.grouping == GROUP_BY_THREAD && own_client(thread->client))
		client_mark_exited(&account->clients, thread->client.client);
}

static void forget_thread(struct account *account, struct thread *thread)
{
	struct tasks *tasks = &account->tasks;
	struct process *process = thread->process;

	end_thread(account, thread);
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

static struct thread *add_thread(struct account *account, int32_t tid, struct process *process)
{
	struct tasks *tasks = &account->tasks;
	struct thread *thread = pool_take(&tasks->thread_pool, sizeof(*thread));

	*thread = (struct thread){ .id = ++tasks->last_id, .tid = tid, .process = process };
	process->threads++;
	process->living_threads++;
	map_put(&tasks->threads, (uint32_t)tid, thread);
	list_append(&tasks->living, &thread->link);
	return thread;
}

/* Its leader is added too, so that the process outlives threads that come and go. */
static struct thread *add_process(struct account *account, int32_t pid, bool is_guess)
{
	struct tasks *tasks = &account->tasks;
	struct thread *stale_leader = map_get(&tasks->threads, (uint32_t)pid);
	struct process *stale = map_get(&tasks->processes, (uint32_t)pid);

	if (stale)
		end_process(account, stale);
	if (stale_leader)
		forget_thread(account, stale_leader);

	struct process *process = pool_take(&tasks->process_pool, sizeof(*process));

	*process = (struct process){ .id = ++tasks->last_id,
				     .pid = pid,
				     .is_guess = is_guess,
				     .flags = pid == 0 ? CLIENT_KERNEL_THREAD : 0,
				     .last_finished_key = REQUEST_KEY_NONE };
	snprintf(process->name, sizeof(process->name), "pid %d", pid);
	map_put(&tasks->processes, (uint32_t)pid, process);
	return add_thread(account, pid, process);
}

static bool is_long_gone(const struct account *account, const struct thread *thread)
{
	return thread->has_exited && account->clock.now - thread->exit_ns > EXIT_GRACE_NS &&
	       (thread->tid != thread->process->pid || !thread->process->living_threads);
}

struct thread *tasks_find_thread(const struct account *account, int32_t pid, int32_t tid)
{
	struct thread *thread = map_get(&account->tasks.threads, (uint32_t)tid);

	if (!thread || (pid >= 0 && thread->process->pid != pid) || is_long_gone(account, thread))
		return NULL;
	return thread;
}

/* Whoever had these ids before is gone. */
static struct thread *start_thread(struct account *account, int32_t pid, int32_t tid)
{
	struct tasks *tasks = &account->tasks;

	while (tasks->exited_count > EXITED_LIMIT)
		forget_thread(account, oldest_of(&tasks->exited));
	while (tasks->threads.count >= THREAD_LIMIT) {
		waits_forget_living(account, oldest_of(&tasks->living));
		forget_thread(account, oldest_of(&tasks->living));
	}
	if (pid < 0 || pid == tid)
		return add_process(account, tid, pid < 0);

	struct thread *stale = map_get(&tasks->threads, (uint32_t)tid);

	if (stale)
		forget_thread(account, stale);

	struct process *process = map_get(&tasks->processes, (uint32_t)pid);

	if (!process || (!process->living_threads && !tasks_find_thread(account, pid, pid)))
		process = add_process(account, pid, false)->process;
	process->is_guess = false;
	return add_thread(account, tid, process);
}

struct thread *tasks_thread(struct account *account, int32_t pid, int32_t tid)
{
	struct thread *thread = tasks_find_thread(account, pid, tid);

	if (!thread)
		return start_thread(account, pid, tid);
	if (!thread->has_exited)
		list_move_to_end(&account->tasks.living, &thread->link);
	return thread;
}

static const char *name_of_thread(const struct thread *thread)
{
	return thread->name[0] ? thread->name : thread->process->name;
}

static struct client *choose_client(struct account *account, const struct thread *thread)
{
	struct process *process = thread->process;
	struct clients *clients = &account->clients;
	bool is_shown = !account->options.only_pid || account->options.only_pid == process->pid;
	struct client *client;

	switch (account->options.grouping) {
	case GROUP_BY_NAME:
		return clients_named(clients, process->pid, process->name, is_shown);
	case GROUP_BY_THREAD:
		client = clients_add(clients, process->pid, name_of_thread(thread), is_shown);
		client->tid = client->is_folded ? 0 : thread->tid;
		return client;
	case GROUP_BY_PROCESS:
		break;
	}
	client = client_if_kept(process->client);
	if (!client) {
		client = clients_add(clients, process->pid, process->name, is_shown);
		process->client = client_ref_of(client);
		if (!process->living_threads)
			end_process(account, process);
	}
	return client;
}

struct client *thread_client(struct account *account, struct thread *thread)
{
	const struct process *process = thread->process;
	struct client *client = client_if_kept(thread->client);

	if (client && (account->options.grouping != GROUP_BY_NAME ||
		       thread->name_version == process->name_version))
		return client;
	client = choose_client(account, thread);
	if (client->label.id != thread->client.id)
		thread->row = NULL;
	thread->client = client_ref_of(client);
	thread->name_version = process->name_version;
	if (!client->is_folded)
		client->flags = process->flags;
	account->tasks.has_guessed_clients |= process->is_guess;
	return client;
}

static void label_row(const struct thread *thread)
{
	thread->row->tid = thread->tid;
	thread->row->is_helper = thread->is_helper;
	snprintf(thread->row->name, sizeof(thread->row->name), "%s", name_of_thread(thread));
}

struct thread_row *thread_row(struct thread *thread, struct client *client)
{
	if (thread->row && (thread->row->thread_id == thread->id || !thread->row->thread_id))
		return thread->row;
	thread->row = client_add_thread(client, thread->id);
	if (thread->row->thread_id)
		label_row(thread);
	return thread->row;
}

static void name_process(struct process *process, const char *name, enum name_trust trust)
{
	int known = process->name_trust;

	/* Among other threads' names the first stays, so that the row does not flicker. */
	if (!name[0] || (int)trust < known || ((int)trust == known && trust < TRUST_LEADER))
		return;
	process->name_trust = (int)trust;
	process->name_version++;
	snprintf(process->name, sizeof(process->name), "%s", name);
	if (trust == TRUST_LEADER && names_a_kernel_thread(name))
		process->flags |= CLIENT_KERNEL_THREAD;

	struct client *client = own_client(process->client);

	if (client) {
		memcpy(client->label.name, process->name, NAME_SIZE);
		client->flags = process->flags;
	}
}

static void name_thread(struct account *account, struct thread *thread, const char *hostile)
{
	struct process *process = thread->process;
	enum name_trust trust = thread->tid == process->pid ? TRUST_LEADER : TRUST_THREAD;

	text_clean(thread->name, sizeof(thread->name), hostile);
	thread->is_helper = names_a_helper(thread->name);
	if (!process->is_guess && (thread->is_helper || names_a_loader(thread->name)))
		trust = TRUST_PLUMBING;
	name_process(process, thread->name, trust);
	if (row_if_kept(thread))
		label_row(thread);
	if (account->options.grouping == GROUP_BY_THREAD && own_client(thread->client))
		snprintf(thread->client.client->label.name, NAME_SIZE, "%s",
			 name_of_thread(thread));
}

static void on_thread_name(struct account *account, const struct event *event)
{
	struct thread *thread = tasks_thread(account, event->pid, event->tid);

	if (event->thread_name.is_exec) {
		/* An exec by another thread ends the leader, and then takes over its id. */
		if (thread->has_exited) {
			thread->has_exited = false;
			thread->process->living_threads++;
			account->tasks.exited_count--;
			list_move_to_end(&account->tasks.living, &thread->link);
		}
		waits_discard_open(account, thread);
		thread->process->name_trust = TRUST_NONE;
	}
	name_thread(account, thread, event->thread_name.name);
}

static void on_fork(struct account *account, const struct event *event)
{
	const struct thread *parent =
		tasks_find_thread(account, event->parent.pid, event->parent.tid);
	char name[NAME_SIZE] = "";

	if (parent)
		memcpy(name, parent->name, sizeof(name));

	struct thread *thread = start_thread(account, event->pid, event->tid);

	if (event->parent.tid == KTHREADD_PID && strcmp(name, "kthreadd") == 0)
		thread->process->flags |= CLIENT_KERNEL_THREAD;
	name_thread(account, thread, name);
}

static void on_exit_of(struct account *account, const struct event *event)
{
	struct thread *thread = tasks_find_thread(account, event->pid, event->tid);

	if (!thread)
		return;
	end_thread(account, thread);
	if (!thread->process->living_threads)
		end_process(account, thread->process);
}

static void on_client_name(struct account *account, const struct event *event)
{
	struct process *process = tasks_thread(account, event->pid, event->pid)->process;
	char name[NAME_SIZE];

	text_clean(name, sizeof(name), event->client_name.name);
	process->flags = event->client_name.flags;
	name_process(process, name, TRUST_RESOLVED);
}

void tasks_put(struct account *account, const struct event *event)
{
	if (event->kind == EVENT_THREAD_NAME)
		on_thread_name(account, event);
	else if (event->kind == EVENT_FORK)
		on_fork(account, event);
	else if (event->kind == EVENT_EXIT)
		on_exit_of(account, event);
	else
		on_client_name(account, event);
}
