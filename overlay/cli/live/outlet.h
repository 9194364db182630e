/*
 * Output that never blocks its caller. A thread does the writing, because O_NONBLOCK does nothing
 * for a file, and on standard output would change it for every program that shares it.
 */
#ifndef APP_OUTLET_H
#define APP_OUTLET_H

#include "common/base.h"

struct outlet;

/*
 * Call it after signals_open(). `fd` stays the caller's. With `keeps_pieces_whole`, a piece enters
 * a pipe only when all of it fits, so that giving up on a stuck reader cannot cut one.
 */
struct outlet *outlet_open(int fd, bool keeps_pieces_whole, struct error *error);

/* Queues the piece, which must come from malloc, and frees it later. */
void outlet_send(struct outlet *outlet, char *bytes, size_t size);

struct outlet_state {
	bool is_full; /* the caller should send no more for now */
	int failure;  /* the errno of the write that failed, after which nothing is written */
};

struct outlet_state outlet_state(struct outlet *outlet);

/* Readable when the state may have changed. */
int outlet_fd(const struct outlet *outlet);

/*
 * Writes the rest, giving up when the reader has taken nothing for `timeout_ns` (0 for never) or
 * the user quits through `signal_fd`. Returns 0, the errno of a failed write, or ETIMEDOUT.
 */
int outlet_close(struct outlet *outlet, int signal_fd, int64_t timeout_ns);

#endif
