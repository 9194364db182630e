/*
 * Cheap answers to what has changed in a procfs. Listing it takes microseconds for each process,
 * and reading a descriptor's link as long again. The short cuts hold only for the real procfs of
 * our own pid namespace: with any other, everything may always have changed.
 */
#ifndef SENSORS_PROCESS_LIST_H
#define SENSORS_PROCESS_LIST_H

#include "common/base.h"

struct process_list {
	int procfs;
	bool is_ours;
	int32_t last_pid; /* the kernel had given it out last, before the last listing */
	int64_t whole_due_ns;
};

void process_list_init(struct process_list *list, int procfs);

/* Visits at least every process that is new since the last call. True if it visited all. */
bool process_list_visit(struct process_list *list, int64_t time_ns,
			void (*visit)(void *context, int32_t pid), void *context);

/* Each is 0 where it cannot be told. */
int64_t process_cpu_ns(const struct process_list *list, int32_t pid);
int64_t process_descriptor_count(const struct process_list *list, int32_t pid);

#endif
