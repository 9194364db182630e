/* Finds the hitches among the frames, explains each from its path, and keeps the longest. */
#ifndef ANALYSIS_HITCHES_H
#define ANALYSIS_HITCHES_H

#include "../clients.h"
#include "parts.h"

struct longest_hitches {
	struct hitch *items;
	size_t count, capacity;
};

struct hitches {
	const struct clock *clock;
	const struct account_observer *observer;
	struct gpu_oracle gpu;
	int64_t stall_ns;
	struct task_slot slot; /* of a process: its rule, once it has shown a frame */
	struct pool rules;

	struct path *path;   /* the latest; NULL until there has been one */
	struct parts *parts; /* scratch */
	struct longest_hitches longest[WINDOW_COUNT];
};

void hitches_init(struct hitches *hitches, struct tasks *tasks, const struct clock *clock,
		  const struct account_options *options, struct gpu_oracle gpu);
void hitches_finish(struct hitches *hitches);

/* Takes the events of a path. */
void hitches_put_path(struct hitches *hitches, const struct event *event);

/* Takes EVENT_FRAME and EVENT_FREEZE. */
void hitches_put_frame(struct hitches *hitches, struct process *process, struct client *client,
		       const struct event *event);

void hitches_clear_window(struct hitches *hitches, size_t window);

/* The row must have its count of frames. */
void hitches_fill_client(const struct hitches *hitches, const struct client *client, size_t window,
			 struct client_figures *row);

/* The snapshot must have its headline. `listed` are its clients, in any order. */
void hitches_fill(const struct hitches *hitches, struct client *const *listed, size_t window,
		  struct snapshot *snapshot);

#endif
