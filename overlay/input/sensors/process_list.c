#include "process_list.h"

#include "common/attribute.h"

#include <linux/magic.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/statfs.h>
#include <time.h>
#include <unistd.h>

/* Only a whole listing shows who has gone. */
#define WHOLE_PERIOD_NS (64 * NS_PER_S)

/* The kernel lists processes in order, each at this plus its pid: TGID_OFFSET in fs/proc/base.c. */
enum { POSITION_OF_PID_0 = 258 };

void process_list_init(struct process_list *list, int procfs)
{
	struct statfs system;
	char self[16] = "";

	attribute_link(procfs, "self", self, sizeof(self));
	*list = (struct process_list){
		.procfs = procfs,
		.is_ours = fstatfs(procfs, &system) == 0 && system.f_type == PROC_SUPER_MAGIC &&
			   number_in_name(self, "") == getpid(),
	};
}

/* -1 if unknown. */
static int32_t read_last_pid(const struct process_list *list)
{
	char text[128];

	if (!list->is_ours || !attribute_text(list->procfs, "loadavg", text, sizeof(text)))
		return -1;

	const char *blank = strrchr(text, ' ');

	return blank ? number_in_name(blank, " ") : -1;
}

bool process_list_visit(struct process_list *list, int64_t time_ns,
			void (*visit)(void *context, int32_t pid), void *context)
{
	/* A process has its pid a moment before it is listed, so the last few are tried again. */
	enum { OVERLAP = 8 };
	int32_t last_pid = read_last_pid(list);
	bool is_whole = last_pid < 0 || last_pid < list->last_pid || time_ns >= list->whole_due_ns;
	DIR *folder = folder_list(list->procfs, ".");

	if (!folder)
		return true;
	if (is_whole)
		list->whole_due_ns = time_ns + WHOLE_PERIOD_NS;
	else
		seekdir(folder, POSITION_OF_PID_0 + (long)max_i64(list->last_pid - OVERLAP, 0));
	list->last_pid = last_pid;
	for (const struct dirent *entry; (entry = readdir(folder));) {
		int32_t pid = number_in_name(entry->d_name, "");

		if (pid > 0)
			visit(context, pid);
	}
	closedir(folder);
	return is_whole;
}

int64_t process_cpu_ns(const struct process_list *list, int32_t pid)
{
	clockid_t clock;
	struct timespec time;

	if (!list->is_ours || clock_getcpuclockid(pid, &clock) != 0 ||
	    clock_gettime(clock, &time) != 0)
		return 0;
	return time.tv_sec * NS_PER_S + time.tv_nsec;
}

/* Since Linux 6.2 it is the folder's size. */
int64_t process_descriptor_count(const struct process_list *list, int32_t pid)
{
	struct stat status;

	if (!list->is_ours || fstatat(list->procfs, path_of("%d/fd", pid).text, &status, 0) != 0)
		return 0;
	return status.st_size;
}
