/* What a bug report must say of the machine and of a game's drivers, as EVENT_SETUP records. */
#ifndef SETUP_H
#define SETUP_H

#include "common/record.h"

struct setup;

/* `procfs` must outlive it. */
struct setup *setup_open(const char *procfs);
void setup_close(struct setup *setup);

/* The process has begun to draw, so its drivers are loaded. */
void setup_notice_client(struct setup *setup, int32_t pid);

/* Puts the machine's lines the first time, and those of the clients that are due. */
void setup_collect(struct setup *setup, int64_t time_ns, const struct record_sink *sink);

#endif
