/*
 * A client is an open DRM file. Many descriptors may stand for it: duplicates, those that children
 * inherited, and the copies that logind and pid 1 keep of a compositor's. Each is a handle here.
 * A handle is read once to learn its client; after that only the client's owning handle is.
 */
#include "drm_clients.h"

#include "common/attribute.h"
#include "common/list.h"
#include "common/map.h"
#include "common/own_events.h"
#include "common/procfs.h"
#include "kept_file.h"
#include "scanner.h"
#include "usage.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

/* With more clients than this, no fdinfo stays open, so that descriptors do not run out. */
enum { KEPT_FDINFO_LIMIT = 128 };

/* Who gets a shared client: the lowest of these, and among equals the process that began first. */
enum standing { STANDING_NOTICED, STANDING_PLAIN, STANDING_BROKER };

struct client {
	uint64_t key;
	char device[LABEL_SIZE];
	size_t handle_count;
	const struct handle *owner; /* during a refresh */
	bool is_fresh;              /* it was read in this refresh */
	struct client_usage usage;
};

struct handle {
	const struct holder *holder;
	int32_t number;
	struct gpu *gpu;       /* NULL if sysfs does not list it */
	struct client *client; /* NULL if not known, or if it is none */
	struct kept_file fdinfo;
	bool is_unreadable;
	bool is_checked; /* `client` has been looked up since the last scan */
};

struct holder {
	struct list link;
	int32_t pid;
	enum standing standing;
	uint64_t start_time;
	struct handle *handles;
	size_t handle_count;
};

struct drm_clients {
	int procfs;
	char *procfs_path;
	const struct gpus *gpus;
	struct scanner *scanner;
	struct list holders;
	struct map holders_by_pid, by_key;
	struct attribute_path failure; /* the first fdinfo that could not be read, and why */
	bool has_explained_failure, has_explained_others;
};

static void assign(struct drm_clients *clients, struct handle *handle, struct client *client)
{
	struct client *old = handle->client;

	handle->client = client;
	if (client)
		client->handle_count++;
	if (!old)
		return;
	if (old != client && old->owner == handle)
		old->owner = NULL;
	if (--old->handle_count == 0)
		free(map_remove(&clients->by_key, old->key));
}

static void free_handles(struct drm_clients *clients, struct holder *holder)
{
	for (size_t i = 0; i < holder->handle_count; i++) {
		assign(clients, &holder->handles[i], NULL);
		kept_file_close(&holder->handles[i].fdinfo);
	}
	free(holder->handles);
}

static void remove_holder(struct drm_clients *clients, struct holder *holder)
{
	free_handles(clients, holder);
	list_remove(&holder->link);
	free(map_remove(&clients->holders_by_pid, (uint64_t)holder->pid));
}

static bool is_broker(int32_t pid, const char *comm)
{
	return pid == 1 || strcmp(comm, "systemd-logind") == 0 || has_prefix(comm, "elogind") ||
	       strcmp(comm, "seatd") == 0;
}

static void rank(struct holder *holder, const char *procfs, bool was_noticed)
{
	struct process_status status;

	procfs_read_status(procfs, holder->pid, &status);
	holder->start_time = status.start_ticks;
	if (is_broker(holder->pid, status.comm))
		holder->standing = STANDING_BROKER;
	else
		holder->standing = was_noticed ? STANDING_NOTICED : STANDING_PLAIN;
}

/* Both lists are in the kernel's order, so this takes one pass unless the numbers changed. */
static const struct handle *find_handle(const struct holder *holder, int32_t number, size_t likely)
{
	for (size_t i = 0; i < holder->handle_count; i++) {
		const struct handle *handle = &holder->handles[(likely + i) % holder->handle_count];

		if (handle->number == number)
			return handle;
	}
	return NULL;
}

static void replace_handles(struct drm_clients *clients, struct holder *holder,
			    const struct scan_result *result)
{
	struct handle *handles = allocate(result->count, sizeof(*handles));

	for (size_t i = 0; i < result->count; i++) {
		const struct drm_descriptor *descriptor = &result->descriptors[i];
		const struct handle *old = find_handle(holder, descriptor->number, i);
		struct gpu *gpu = gpus_find(clients->gpus, descriptor->node);

		handles[i] = (struct handle){ .holder = holder,
					      .number = descriptor->number,
					      .gpu = gpu };
		if (old) {
			handles[i].gpu = gpu ? gpu : old->gpu;
			assign(clients, &handles[i], old->client);
		} else if (gpu) {
			gpu_end_rest(gpu);
		}
	}
	free_handles(clients, holder);
	holder->handles = handles;
	holder->handle_count = result->count;
}

static void take_scan(void *context, const struct scan_result *result)
{
	struct drm_clients *clients = context;
	struct holder *holder = map_get(&clients->holders_by_pid, (uint64_t)result->pid);

	if (!result->count) {
		if (holder)
			remove_holder(clients, holder);
		return;
	}
	if (!holder) {
		holder = allocate(1, sizeof(*holder));
		holder->pid = result->pid;
		list_append(&clients->holders, &holder->link);
		map_put(&clients->holders_by_pid, (uint64_t)holder->pid, holder);
	}
	rank(holder, clients->procfs_path, result->was_noticed);
	replace_handles(clients, holder, result);
}

struct drm_clients *drm_clients_create(int procfs, const char *procfs_path, const struct gpus *gpus)
{
	struct drm_clients *clients = allocate(1, sizeof(*clients));

	clients->procfs = procfs;
	clients->procfs_path = duplicate_text(procfs_path);
	clients->gpus = gpus;
	clients->scanner = scanner_create(procfs, take_scan, clients);
	list_init(&clients->holders);
	return clients;
}

void drm_clients_destroy(struct drm_clients *clients)
{
	if (!clients)
		return;
	for (struct list *link = clients->holders.next, *next; link != &clients->holders;
	     link = next) {
		next = link->next;
		remove_holder(clients, CONTAINER_OF(link, struct holder, link));
	}
	map_finish(&clients->holders_by_pid);
	map_finish(&clients->by_key);
	scanner_destroy(clients->scanner);
	free(clients->procfs_path);
	free(clients);
}

bool drm_clients_notice(struct drm_clients *clients, int32_t pid)
{
	return scanner_notice(clients->scanner, pid);
}

/* Ids are unique only on their device. */
static struct client *client_for(struct drm_clients *clients, struct handle *handle,
				 const struct fdinfo *info)
{
	struct gpu *named = gpus_find(clients->gpus, info->device);
	const char *device = info->device;

	if (device[0])
		handle->gpu = named;
	else
		device = handle->gpu ? handle->gpu->card->device : info->driver;

	uint64_t key = map_key_of_bytes(device, strlen(device)) + (uint64_t)info->client_id;
	struct client *client = map_get(&clients->by_key, key);

	if (!client) {
		client = allocate(1, sizeof(*client));
		client->key = key;
		copy_text(client->device, sizeof(client->device), device);
		map_put(&clients->by_key, key, client);
	}
	return client;
}

static void read_handle(struct drm_clients *clients, struct handle *handle, int64_t time_ns)
{
	struct attribute_path path = path_of("%d/fdinfo/%d", handle->holder->pid, handle->number);
	char text[FDINFO_TEXT_LIMIT];
	struct client *client = NULL;
	struct fdinfo info;

	/* Reading the fdinfo of xe wakes the GPU. */
	if (handle->gpu && handle->gpu->state != GPU_AWAKE)
		return;
	handle->is_unreadable = false;
	if (!kept_file_text(&handle->fdinfo, clients->procfs, path.text, text, sizeof(text))) {
		handle->is_unreadable = errno != ENOENT && errno != ESRCH;
		if (handle->is_unreadable && !clients->failure.text[0])
			clients->failure = path_of("%s: %s", path.text, strerror(errno));
	} else if (!text[0]) {
		return;
	} else {
		if (fdinfo_parse(text, &info)) {
			client = client_for(clients, handle, &info);
			client_usage_advance(&client->usage, &info, time_ns);
			client->is_fresh = true;
		}
		if (handle->gpu && !handle->gpu->nvidia)
			gpu_saw_fdinfo(handle->gpu, info.engine_count > 0);
	}
	if (handle->client && handle->client != client)
		scanner_look_again(clients->scanner, handle->holder->pid);
	assign(clients, handle, client);
	handle->is_checked = true;
}

static bool outranks(const struct holder *a, const struct holder *b)
{
	if (a->standing != b->standing)
		return a->standing < b->standing;
	return a->start_time != b->start_time ? a->start_time < b->start_time : a->pid < b->pid;
}

typedef void handle_step(struct drm_clients *clients, struct handle *handle, int64_t time_ns);

static void each_handle(struct drm_clients *clients, handle_step *step, int64_t time_ns)
{
	for (struct list *link = clients->holders.next; link != &clients->holders;
	     link = link->next) {
		struct holder *holder = CONTAINER_OF(link, struct holder, link);

		for (size_t i = 0; i < holder->handle_count; i++)
			step(clients, &holder->handles[i], time_ns);
	}
}

static void identify(struct drm_clients *clients, struct handle *handle, int64_t time_ns)
{
	if (handle->is_checked)
		return;
	read_handle(clients, handle, time_ns);
	kept_file_close(&handle->fdinfo);
}

static void claim(struct drm_clients *clients, struct handle *handle, int64_t time_ns)
{
	struct client *client = handle->client;

	(void)clients;
	(void)time_ns;
	if (client && (!client->owner || outranks(handle->holder, client->owner->holder)))
		client->owner = handle;
}

static void read_if_owner(struct drm_clients *clients, struct handle *handle, int64_t time_ns)
{
	bool is_owner = handle->client && handle->client->owner == handle;

	if (is_owner && !handle->client->is_fresh)
		read_handle(clients, handle, time_ns);
	if (!is_owner || clients->by_key.count > KEPT_FDINFO_LIMIT)
		kept_file_close(&handle->fdinfo);
}

static void add_to_gpu(struct gpu *gpu, const struct client_usage *usage)
{
	for (size_t i = 0; i < usage->info.engine_count; i++) {
		const struct engine_usage *engine = &usage->engines[i];

		if (engine->period_ns > 0)
			gpu_add_client_part(gpu, GAUGE_BUSY, usage->info.engines[i].name,
					    (double)engine->busy_ns * SHARE_WHOLE /
						    (double)engine->period_ns /
						    usage->info.engines[i].capacity);
	}
	if (usage->info.vram_bytes >= 0)
		gpu_add_client_part(gpu, GAUGE_VRAM_USED, "", (double)usage->info.vram_bytes);
}

static void put_holder(const struct gpus *gpus, const struct holder *holder, int64_t time_ns,
		       const struct record_sink *sink)
{
	struct process_usage process;

	process_usage_clear(&process);
	for (size_t i = 0; i < holder->handle_count; i++) {
		const struct handle *handle = &holder->handles[i];
		struct client *client = handle->client;

		process.is_unreadable |= handle->is_unreadable;
		if (!client || client->owner != handle)
			continue;
		process_usage_add(&process, &client->usage, client->device, client->is_fresh);
		if (handle->gpu && client->is_fresh)
			add_to_gpu(handle->gpu, &client->usage);
		client->owner = NULL;
		client->is_fresh = false;
	}
	for (size_t i = 0; i < gpus->count; i++)
		nvidia_add_usage(gpus->items[i].nvidia, holder->pid, &process);
	process_usage_put(&process, holder->pid, time_ns, sink);
}

/* NVIDIA's driver needs no DRM node. A process on several GPUs is put with the first of them. */
static void put_nvidia_process(const struct drm_clients *clients, size_t first_gpu, int32_t pid,
			       int64_t time_ns, const struct record_sink *sink)
{
	struct process_usage process;

	if (map_get(&clients->holders_by_pid, (uint64_t)pid))
		return;
	process_usage_clear(&process);
	for (size_t i = 0; i < clients->gpus->count; i++) {
		if (nvidia_add_usage(clients->gpus->items[i].nvidia, pid, &process) &&
		    i < first_gpu)
			return;
	}
	process_usage_put(&process, pid, time_ns, sink);
}

static void explain_denials(struct drm_clients *clients, int64_t time_ns,
			    const struct record_sink *sink)
{
	if (clients->failure.text[0] && !clients->has_explained_failure) {
		own_note_put(sink, time_ns, "fdinfo", NULL,
			     path_of("busy time and memory are n/a where fdinfo cannot be read, as "
				     "with %s",
				     clients->failure.text)
				     .text);
		clients->has_explained_failure = true;
	}
	if (clients->gpus->count && scanner_was_denied(clients->scanner) &&
	    !clients->has_explained_others) {
		own_note_put(sink, time_ns, "fdinfo-others", NULL,
			     "busy time and memory are n/a for other users' processes, whose "
			     "fdinfo cannot be read");
		clients->has_explained_others = true;
	}
}

void drm_clients_collect(struct drm_clients *clients, int64_t time_ns,
			 const struct record_sink *sink)
{
	scanner_step(clients->scanner, time_ns);
	each_handle(clients, identify, time_ns);
	each_handle(clients, claim, time_ns);
	each_handle(clients, read_if_owner, time_ns);
	/* Where the owner has just let go, the next in rank takes over. */
	each_handle(clients, claim, time_ns);
	each_handle(clients, read_if_owner, time_ns);
	each_handle(clients, claim, time_ns);
	for (struct list *link = clients->holders.next; link != &clients->holders;
	     link = link->next)
		put_holder(clients->gpus, CONTAINER_OF(link, struct holder, link), time_ns, sink);
	for (size_t i = 0; i < clients->gpus->count; i++) {
		const struct nvidia *nvidia = clients->gpus->items[i].nvidia;

		for (size_t j = 0; j < nvidia_process_count(nvidia); j++)
			put_nvidia_process(clients, i, nvidia_pid_at(nvidia, j), time_ns, sink);
	}
	explain_denials(clients, time_ns, sink);
}
