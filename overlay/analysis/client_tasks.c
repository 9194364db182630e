/* Which client, and which of its thread rows, each thread adds to. */
#include "clients.h"

#include <stdio.h>
#include <string.h>

struct membership {
	struct client_ref client;
	uint32_t name_version; /* of the process, when `client` was chosen */
	struct thread_row *row;
};

static struct membership *membership_of(const struct clients *clients, struct thread *thread)
{
	return thread_state(thread, clients->slot);
}

static struct client_ref *client_of_process(const struct clients *clients, struct process *process)
{
	return process_state(process, clients->slot);
}

static struct client *own_client(struct client_ref ref)
{
	struct client *client = client_if_kept(ref);

	return client && !client->is_folded ? client : NULL;
}

static struct thread_row *row_if_kept(const struct clients *clients, struct thread *thread)
{
	const struct membership *member = membership_of(clients, thread);

	return member->row && client_if_kept(member->client) && member->row->thread_id == thread->id
		       ? member->row
		       : NULL;
}

/* The client that stands for this thread alone, or NULL. */
static struct client *client_of_thread_alone(const struct clients *clients, struct thread *thread)
{
	return clients->grouping == GROUP_BY_THREAD
		       ? own_client(membership_of(clients, thread)->client)
		       : NULL;
}

static void label_row(struct thread_row *row, const struct thread *thread)
{
	row->tid = thread->tid;
	row->is_helper = thread->is_helper;
	snprintf(row->name, sizeof(row->name), "%s", thread_name(thread));
}

static void on_thread_renamed(void *context, struct thread *thread)
{
	struct thread_row *row = row_if_kept(context, thread);
	struct client *client = client_of_thread_alone(context, thread);

	if (row)
		label_row(row, thread);
	if (client)
		snprintf(client->label.name, NAME_SIZE, "%s", thread_name(thread));
}

static void on_thread_ended(void *context, struct thread *thread)
{
	struct thread_row *row = row_if_kept(context, thread);
	struct client *client = client_of_thread_alone(context, thread);

	if (row)
		row->has_exited = true;
	if (client && !thread->has_exited)
		client_mark_exited(context, client);
}

static void on_process_renamed(void *context, struct process *process)
{
	struct client *client = own_client(*client_of_process(context, process));

	if (client) {
		memcpy(client->label.name, process->name, NAME_SIZE);
		client->flags = process->flags;
	}
}

static void on_process_ended(void *context, struct process *process)
{
	struct client *client = own_client(*client_of_process(context, process));

	if (client)
		client_mark_exited(context, client);
}

void clients_follow_tasks(struct clients *clients, struct tasks *tasks, enum grouping grouping,
			  int32_t only_pid)
{
	clients->grouping = grouping;
	clients->only_pid = only_pid;
	clients->slot = tasks_add_user(tasks, &(struct tasks_user){
						      .thread_size = sizeof(struct membership),
						      .process_size = sizeof(struct client_ref),
						      .context = clients,
						      .thread_renamed = on_thread_renamed,
						      .thread_ended = on_thread_ended,
						      .process_renamed = on_process_renamed,
						      .process_ended = on_process_ended,
					      });
}

static struct client *choose_client(struct clients *clients, const struct thread *thread)
{
	struct process *process = thread->process;
	struct client_ref *of_process = client_of_process(clients, process);
	bool is_shown = !clients->only_pid || clients->only_pid == process->pid;
	struct client *client;

	switch (clients->grouping) {
	case GROUP_BY_NAME:
		return clients_named(clients, process->pid, process->name, is_shown);
	case GROUP_BY_THREAD:
		client = clients_add(clients, process->pid, thread_name(thread), is_shown);
		client->tid = client->is_folded ? 0 : thread->tid;
		return client;
	case GROUP_BY_PROCESS:
		break;
	}
	client = client_if_kept(*of_process);
	if (!client) {
		client = clients_add(clients, process->pid, process->name, is_shown);
		*of_process = client_ref_of(client);
		if (!process->living_threads)
			client_mark_exited(clients, client);
	}
	return client;
}

struct client *thread_client(struct clients *clients, struct thread *thread)
{
	const struct process *process = thread->process;
	struct membership *member = membership_of(clients, thread);
	struct client *client = client_if_kept(member->client);

	if (client &&
	    (clients->grouping != GROUP_BY_NAME || member->name_version == process->name_version))
		return client;
	client = choose_client(clients, thread);
	if (client->label.id != member->client.id)
		member->row = NULL;
	member->client = client_ref_of(client);
	member->name_version = process->name_version;
	if (!client->is_folded)
		client->flags = process->flags;
	clients->has_guessed |= process->is_guess;
	return client;
}

struct thread_row *thread_row(struct clients *clients, struct thread *thread, struct client *client)
{
	struct membership *member = membership_of(clients, thread);

	if (member->row && (member->row->thread_id == thread->id || !member->row->thread_id))
		return member->row;
	member->row = client_add_thread(client, thread->id);
	if (member->row->thread_id)
		label_row(member->row, thread);
	return member->row;
}
