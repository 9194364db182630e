/*
 * Finds the processes that hold a DRM node open. Looking at every descriptor of every process
 * costs many times what a refresh may, so that happens once. After it, a process is looked at
 * when it appears or is noticed, and then ever more rarely: programs open a GPU early or never.
 * One that has not run since, or has as many descriptors as before, is passed over.
 */
#ifndef SENSORS_SCANNER_H
#define SENSORS_SCANNER_H

#include "common/event.h"

struct drm_descriptor {
	int32_t number;
	char node[LABEL_SIZE]; /* "card0", "renderD128" */
};

/* A process and all of its DRM descriptors: none, if it has closed the last or ended. */
struct scan_result {
	int32_t pid;
	bool was_noticed;
	const struct drm_descriptor *descriptors;
	size_t count;
};

struct scanner;

struct scanner *scanner_create(int procfs,
			       void (*found)(void *context, const struct scan_result *result),
			       void *context);
void scanner_destroy(struct scanner *scanner);

/* The process is said to use a GPU. Cheap however often it is said, and true the first time. */
bool scanner_notice(struct scanner *scanner, int32_t pid);

/* Its descriptors have changed. */
void scanner_look_again(struct scanner *scanner, int32_t pid);

/* Does one refresh's share of the work. */
void scanner_step(struct scanner *scanner, int64_t time_ns);

/* Whether any process has kept its descriptors from us. */
bool scanner_was_denied(const struct scanner *scanner);

#endif
