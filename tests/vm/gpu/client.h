/* What the test GPU's clients share. Each prints the truth about itself as JSON when it ends. */
#ifndef TEST_GPU_CLIENT_H
#define TEST_GPU_CLIENT_H

#include "common/base.h"
#include "test_gpu.h"

extern int gpu;

void require(bool is_good, const char *what);

/* Opens the GPU, and keeps the arguments for setting(). SIGTERM is left for rest(). */
void client_start(char **arguments, const char *node);

/* The argument NAME=N, or a seeded draw for NAME=LOW-HIGH. 0 where there is none. */
int64_t setting(const char *name);
int64_t draw_below(int64_t limit);

/* Whether that time passed without SIGTERM. */
bool rest(int64_t ns);

uint32_t timeline_create(void);

/* Signals the point after `last`, and makes it the last. */
void submit(enum test_gpu_ring ring, int64_t duration_ns, struct test_gpu_point after,
	    struct test_gpu_point *last);
void wait_for(struct test_gpu_point point, uint32_t flags);

/* All clients' jobs, from the driver. */
const struct test_gpu_job *read_log(size_t *count);

/* Leaves the object open for more members. */
void print_truth(void);

/* A game and the compositor speak just enough Wayland for a present to look like one. */
struct commit {
	uint32_t surface, attach, buffer;
	uint32_t acquire_point, is_vsynced; /* in place of x and y */
	uint32_t surface_again, commit;
};

/* A game's first message has no meaning, and brings its timelines. */
enum { ACQUIRE_TIMELINE, RELEASE_TIMELINE, TIMELINE_COUNT };

/* Listens or connects at $WAYLAND_DISPLAY, which is a whole path. */
int display_socket(bool is_server);
void send_timelines(int socket, const uint32_t handles[TIMELINE_COUNT]);
bool receive_timelines(int socket, uint32_t handles[TIMELINE_COUNT]);

#endif
