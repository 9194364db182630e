#include "scanner.h"

#include "common/attribute.h"
#include "common/map.h"
#include "process_list.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define ROUND_PERIOD_NS (2 * NS_PER_S)
#define FIRST_PAUSE_NS NS_PER_S
#define HOLDER_PAUSE_NS (16 * NS_PER_S)
#define LONGEST_PAUSE_NS (128 * NS_PER_S)
/* Wine holds thousands of descriptors: the more a process has, the longer it is left alone. */
#define PAUSE_PER_DESCRIPTOR_NS (20 * NS_PER_MS)
/* Opening one descriptor and closing another leaves their count alone, but not unseen for ever. */
#define TRUST_IN_COUNT_NS (256 * NS_PER_S)

/*
 * Work is counted in descriptors looked at, of a few microseconds each. Each sort of process has
 * an allowance that builds up round by round, so that none can starve the others.
 */
enum sort { SORT_YOUNG, SORT_HOLDER, SORT_OTHER, SORT_COUNT };
enum { WORK_PER_PROCESS = 4, WORK_PER_ROUND = 40, ALLOWANCE_LIMIT = 500, DEBT_LIMIT = 200 };

struct process {
	int32_t pid;
	bool is_listed, has_gone, is_holder, was_noticed, is_urgent;
	int64_t due_ns, pause_ns;
	int64_t looked_at_ns, cpu_ns, descriptor_count; /* as of the last look */
};

struct scanner {
	struct process_list list;
	void (*found)(void *context, const struct scan_result *result);
	void *context;
	bool has_started, was_denied, has_urgent;
	int64_t round_due_ns, allowances[SORT_COUNT];
	size_t turns[SORT_COUNT]; /* where in `processes` the last round stopped */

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

	*scanner = (struct scanner){ .found = found, .context = context };
	process_list_init(&scanner->list, procfs);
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

	scanner->has_urgent = process->is_urgent = true;
	process->pause_ns = 0;
}

bool scanner_notice(struct scanner *scanner, int32_t pid)
{
	struct process *process = pid > 0 ? process_of(scanner, pid) : NULL;

	if (!process || process->was_noticed)
		return false;
	process->was_noticed = true;
	scanner_look_again(scanner, pid);
	return true;
}

static void forget_gone(struct scanner *scanner)
{
	size_t kept = 0;

	for (size_t i = 0; i < scanner->count; i++) {
		struct process *process = scanner->processes[i];

		if (!process->has_gone) {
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

static void mark_listed(void *scanner, int32_t pid)
{
	process_of(scanner, pid)->is_listed = true;
}

static void list_processes(struct scanner *scanner, int64_t time_ns)
{
	bool is_whole = process_list_visit(&scanner->list, time_ns, mark_listed, scanner);

	for (size_t i = 0; i < scanner->count; i++) {
		struct process *process = scanner->processes[i];

		process->has_gone = !process->is_listed && (is_whole || process->has_gone);
		process->is_listed = false;
	}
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
static int64_t look_at(struct scanner *scanner, struct process *process, int64_t time_ns)
{
	process->cpu_ns = process_cpu_ns(&scanner->list, process->pid);
	process->looked_at_ns = time_ns;
	process->descriptor_count = 0;
	process->is_urgent = false;
	scanner->descriptor_count = 0;

	DIR *list = folder_list(scanner->list.procfs, path_of("%d/fd", process->pid).text);

	if (list) {
		for (struct dirent *entry; (entry = readdir(list));) {
			process->descriptor_count += entry->d_name[0] != '.';
			check_descriptor(scanner, dirfd(list), entry->d_name);
		}
		closedir(list);
	} else {
		scanner->was_denied |= errno == EACCES;
		process->has_gone = errno == ENOENT;
	}
	if (scanner->descriptor_count || process->is_holder)
		scanner->found(scanner->context,
			       &(struct scan_result){ process->pid, process->was_noticed,
						      scanner->descriptors,
						      scanner->descriptor_count });
	process->is_holder = scanner->descriptor_count > 0;
	return WORK_PER_PROCESS + process->descriptor_count;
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

		look_at(scanner, process, time_ns);
		process->pause_ns = is_recent ? FIRST_PAUSE_NS : longest_pause(process);
		/* Spread them over their pause, so that they do not all fall due together. */
		process->due_ns = time_ns + process->pause_ns / (int64_t)scanner->count *
						    (int64_t)(scanner->count - i);
	}
}

static bool may_have_changed(const struct scanner *scanner, const struct process *process,
			     int64_t time_ns)
{
	if (process->is_urgent || !process->cpu_ns)
		return true;
	if (process_cpu_ns(&scanner->list, process->pid) == process->cpu_ns)
		return false;
	return time_ns - process->looked_at_ns >= TRUST_IN_COUNT_NS || !process->descriptor_count ||
	       process_descriptor_count(&scanner->list, process->pid) != process->descriptor_count;
}

/* Returns the work done. */
static int64_t check(struct scanner *scanner, struct process *process, int64_t time_ns)
{
	int64_t work = may_have_changed(scanner, process, time_ns)
			       ? look_at(scanner, process, time_ns)
			       : 0;

	process->pause_ns =
		min_i64(max_i64(process->pause_ns * 2, FIRST_PAUSE_NS), longest_pause(process));
	process->due_ns = time_ns + max_i64(process->pause_ns, work * PAUSE_PER_DESCRIPTOR_NS);
	return work;
}

static enum sort sort_of(const struct process *process)
{
	if (process->pause_ns < HOLDER_PAUSE_NS)
		return SORT_YOUNG;
	return process->is_holder || process->was_noticed ? SORT_HOLDER : SORT_OTHER;
}

/* Among the young, the newest come first. The others take turns. */
static void check_due(struct scanner *scanner, int64_t time_ns, enum sort sort)
{
	int64_t allowance = min_i64(scanner->allowances[sort] + WORK_PER_ROUND, ALLOWANCE_LIMIT);
	size_t index = sort == SORT_YOUNG ? 0 : scanner->turns[sort];

	for (size_t left = scanner->count; left > 0 && allowance > 0; left--) {
		index = (index + scanner->count - 1) % scanner->count;

		struct process *process = scanner->processes[index];

		if (process->due_ns <= time_ns && sort_of(process) == sort)
			allowance -= check(scanner, process, time_ns);
	}
	scanner->turns[sort] = index;
	scanner->allowances[sort] = max_i64(allowance, -DEBT_LIMIT);
}

static void check_urgent(struct scanner *scanner, int64_t time_ns)
{
	scanner->has_urgent = false;
	for (size_t i = 0; i < scanner->count; i++) {
		if (scanner->processes[i]->is_urgent)
			check(scanner, scanner->processes[i], time_ns);
	}
}

void scanner_step(struct scanner *scanner, int64_t time_ns)
{
	if (scanner->has_urgent && scanner->has_started)
		check_urgent(scanner, time_ns);
	if (time_ns < scanner->round_due_ns)
		return;
	scanner->round_due_ns = time_ns + ROUND_PERIOD_NS;
	list_processes(scanner, time_ns);
	if (!scanner->has_started) {
		look_at_all(scanner, time_ns);
		scanner->allowances[SORT_YOUNG] = ALLOWANCE_LIMIT;
		scanner->has_started = true;
	}
	for (enum sort sort = 0; sort < SORT_COUNT; sort++)
		check_due(scanner, time_ns, sort);
	forget_gone(scanner);
}
