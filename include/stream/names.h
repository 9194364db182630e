/*
 * Names GPU clients as their users know them, and keeps every other task's name out of the
 * records. It sits directly behind the order stage of a live run, and is the last to read /proc.
 */
#ifndef NAMES_H
#define NAMES_H

#include "common/event.h"
#include "common/record.h"

struct names_options {
	const char *procfs;
	int32_t chosen_pid; /* it and its descendants are marked CLIENT_CHOSEN; 0 for none */
	void (*on_new_client)(void *context, int32_t pid); /* optional */
	void *context;
};

struct names;

struct names *names_create(const struct names_options *options, struct record_sink sink);
void names_destroy(struct names *names);

/*
 * Passes the record on. A task's first record as a client is preceded by its fork, its thread
 * name and its client name; until then its task records are only remembered.
 */
void names_put(struct names *names, const struct record *record);

/*
 * Reads now what /proc says of a process whose records are still to come. Without privilege there
 * are no task records, and by then it may have ended or become another program.
 */
void names_look_up(struct names *names, int32_t pid);

/* names_put() as a sink. */
struct record_sink names_sink(struct names *names);

/* Of any task, as of the latest record, and without telling the sink. "" where it is unknown. */
void names_get_comm(struct names *names, int32_t pid, int32_t tid, char comm[NAME_SIZE]);
void names_get_program(struct names *names, int32_t pid, char name[NAME_SIZE]);

#endif
