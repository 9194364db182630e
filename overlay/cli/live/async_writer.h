/*
 * Output that never blocks its caller. A thread does the writing, because O_NONBLOCK does nothing
 * for a file, and on standard output would change it for every program that shares it.
 */
#ifndef LIVE_ASYNC_WRITER_H
#define LIVE_ASYNC_WRITER_H

#include "common/base.h"

struct async_writer;

/*
 * Call it after signals_open(). `fd` stays the caller's. With `keeps_pieces_whole`, a piece enters
 * a pipe only when all of it fits, so that giving up on a stuck reader cannot cut one.
 */
struct async_writer *async_writer_open(int fd, bool keeps_pieces_whole, struct error *error);

/* Queues the piece, which must come from malloc, and frees it later. */
void async_writer_send(struct async_writer *writer, char *bytes, size_t size);

struct async_writer_state {
	bool is_full; /* the caller should send no more for now */
	int failure;  /* the errno of the write that failed, after which nothing is written */
};

struct async_writer_state async_writer_state(struct async_writer *writer);

/* Readable when the state may have changed. */
int async_writer_fd(const struct async_writer *writer);

/*
 * Writes the rest, giving up when the reader has taken nothing for `timeout_ns` (0 for never) or
 * the user quits through `signal_fd`. Returns 0, the errno of a failed write, or ETIMEDOUT.
 */
int async_writer_close(struct async_writer *writer, int signal_fd, int64_t timeout_ns);

#endif
