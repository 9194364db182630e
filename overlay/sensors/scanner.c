#include "scanner.h"

#include "attribute.h"
#include "map.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define LIST_PERIOD_NS (2 * NS_PER_S)
#define FIRST_PAUSE_NS NS_PER_S
#define HOLDER_PAUSE_NS (16 * NS_PER_S)
#define LONGEST_PAUSE_NS (128 * NS_PER_S)
/* Wine holds thousands of descriptors: the more a process has, the longer it is left alone. */
#define PAUSE_PER_DESCRIPTOR_NS (5 * NS_PER_MS)

/* Work is counted in descriptors looked at. A step stops once it has done this much. */
enum { STEP_WORK = 200, WORK_PER_PROCESS = 5 };

struct process {
	int32_t pid;
	bool is_listed, is_holder, was_noticed;
	int64_t due_ns, pause_ns;
};

struct scanner {
	int procfs;
	void (*found)(void *context, const struct scan_result *result);
	void *context;
	bool has_started, was_denied;
	int64_t list_due_ns;

	struct map by_pid;
	struct process **processes; /* in the order in which they appeared */
	size_t count, capacity;

	struct drm_descriptor *descriptors; /* of the process being looked at */
	size_t descriptor_count, descriptor_capacity;
};

struct scanner *scanner_create(int procfs,
			       void (*found)(void *context, const struct scan_result *result),
			       void *context)
{
	struct scanner *scanner = allocate(1, sizeof(*scanner));

	*scanner = (struct scanner){ .procfs = procfs, .found = found, .context = context };
	return scanner;
}

void scanner_destroy(struct scanner *scanner)
{
	if (!scanner)
		return;
	for (size_t i = 0; i < scanner->count; i++)
		free(scanner->processes[i]);
	free(scanner->processes);
	free(scanner->descriptors);
	map_finish(&scanner->by_pid);
	free(scanner);
}

bool scanner_was_denied(const struct scanner *scanner)
{
	return scanner->was_denied;
}

static struct process *process_of(struct scanner *scanner, int32_t pid)
{
	struct process *process = map_get(&scanner->by_pid, (uint64_t)pid);

	if (process)
		return process;
	process = allocate(1, sizeof(*process));
	process->pid = pid;
	map_put(&scanner->by_pid, (uint64_t)pid, process);
	scanner->processes = grow_array(scanner->processes, &scanner->capacity, scanner->count + 1,
					sizeof(struct process *));
	scanner->processes[scanner->count++] = process;
	return process;
}

void scanner_look_again(struct scanner *scanner, int32_t pid)
{
	struct process *process = process_of(scanner, pid);

	process->due_ns = 0;
	process->pause_ns = 0;
}

void scanner_notice(struct scanner *scanner, int32_t pid)
{
	struct process *process = pid > 0 ? process_of(scanner, pid) : NULL;

	if (process && !process->was_noticed) {
		process->was_noticed = true;
		scanner_look_again(scanner, pid);
	}
}

static void forget_unlisted(struct scanner *scanner)
{
	size_t kept = 0;

	for (size_t i = 0; i < scanner->count; i++) {
		struct process *process = scanner->processes[i];

		if (process->is_listed) {
			process->is_listed = false;
			scanner->processes[kept++] = process;
			continue;
		}
		if (process->is_holder)
			scanner->found(scanner->context,
				       &(struct scan_result){ .pid = process->pid });
		free(map_remove(&scanner->by_pid, (uint64_t)process->pid));
	}
	scanner->count = kept;
}

static void list_processes(struct scanner *scanner)
{
	DIR *list = folder_list(scanner->procfs, ".");

	for (struct dirent *entry; list && (entry = readdir(list));) {
		int32_t pid = number_in_name(entry->d_name, "");

		if (pid > 0)
			process_of(scanner, pid)->is_listed = true;
	}
	if (list)
		closedir(list);
	forget_unlisted(scanner);
}

/* Reads the link and never follows it, which could hang on a network file system. */
static void check_descriptor(struct scanner *scanner, int folder, const char *name)
{
	static const char nodes[] = "/dev/dri/";
	int32_t number = number_in_name(name, "");
	char target[sizeof(nodes) + LABEL_SIZE] = "";

	if (number < 0)
		return;
	if (readlinkat(folder, name, target, sizeof(target) - 1) < 0 && errno == EACCES)
		scanner->was_denied = true;
	if (!has_prefix(target, nodes))
		return;
	scanner->descriptors =
		grow_array(scanner->descriptors, &scanner->descriptor_capacity,
			   scanner->descriptor_count + 1, sizeof(*scanner->descriptors));

	struct drm_descriptor *descriptor = &scanner->descriptors[scanner->descriptor_count++];

	descriptor->number = number;
	copy_text(descriptor->node, sizeof(descriptor->node), target + strlen(nodes));
}

/* Returns the work done. */
static int64_t look_at(struct scanner *scanner, struct process *process)
{
	DIR *list = folder_list(scanner->procfs, path_of("%d/fd", process->pid).text);
	int64_t work = WORK_PER_PROCESS;

	scanner->descriptor_count = 0;
	if (list) {
		for (struct dirent *entry; (entry = readdir(list)); work++)
			check_descriptor(scanner, dirfd(list), entry->d_name);
		closedir(list);
	} else if (errno == EACCES) {
		scanner->was_denied = true;
	}
	if (scanner->descriptor_count || process->is_holder)
		scanner->found(scanner->context,
			       &(struct scan_result){ process->pid, process->was_noticed,
						      scanner->descriptors,
						      scanner->descriptor_count });
	process->is_holder = scanner->descriptor_count > 0;
	return work;
}

static int64_t longest_pause(const struct process *process)
{
	return process->is_holder || process->was_noticed ? HOLDER_PAUSE_NS : LONGEST_PAUSE_NS;
}

static void look_at_all(struct scanner *scanner, int64_t time_ns)
{
	for (size_t i = 0; i < scanner->count; i++) {
		struct process *process = scanner->processes[i];
		/* The newest few may be starting up, as the game of `run` is. */
		bool is_recent = process->was_noticed || scanner->count - i <= 16;

		look_at(scanner, process);
		process->pause_ns = is_recent ? FIRST_PAUSE_NS : longest_pause(process);
		/* Spread them over their pause, so that they do not all fall due together. */
		process->due_ns = time_ns + process->pause_ns / (int64_t)scanner->count *
						    (int64_t)(scanner->count - i);
	}
}

/* The newest first. Returns the work that may still be done. */
static int64_t look_at_due(struct scanner *scanner, int64_t time_ns, bool only_likely,
			   int64_t allowance)
{
	for (size_t i = scanner->count; i-- > 0 && allowance > 0;) {
		struct process *process = scanner->processes[i];

		if (process->due_ns > time_ns ||
		    (only_likely && !process->is_holder && !process->was_noticed))
			continue;

		int64_t work = look_at(scanner, process);

		process->pause_ns = min_i64(max_i64(process->pause_ns * 2, FIRST_PAUSE_NS),
					    longest_pause(process));
		process->due_ns =
			time_ns + max_i64(process->pause_ns, work * PAUSE_PER_DESCRIPTOR_NS);
		allowance -= work;
	}
	return allowance;
}

void scanner_step(struct scanner *scanner, int64_t time_ns)
{
	if (time_ns >= scanner->list_due_ns) {
		list_processes(scanner);
		scanner->list_due_ns = time_ns + LIST_PERIOD_NS;
	}
	if (scanner->has_started)
		look_at_due(scanner, time_ns, false,
			    look_at_due(scanner, time_ns, true, STEP_WORK));
	else
		look_at_all(scanner, time_ns);
	scanner->has_started = true;
}
