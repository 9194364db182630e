/*
 * The control socket. Each overlay has a datagram socket in a folder that only its user can
 * enter, and each datagram is one of the words that `ctl` takes. A sender that wants
 * the outcome passes a socket along with the word.
 */
#ifndef APP_CONTROL_H
#define APP_CONTROL_H

#include "display/display.h"

#include <sys/un.h>

struct control {
	int fd; /* -1 while closed */
	struct sockaddr_un address;
};

bool control_open(struct control *control, struct error *error);
void control_close(struct control *control);

/* Small enough to cross a pipe in one piece. */
struct control_outcome {
	bool is_done;
	struct error message;
};

/*
 * Takes one datagram, and gives `1 << action`, or 0 if there is none or it means nothing.
 * `answer_fd` is -1 unless the sender waits for the outcome; then the caller must close it.
 */
uint32_t control_take(int fd, int *answer_fd);

/* Sends the outcome without waiting, and closes the descriptor. */
void control_answer(int answer_fd, const struct control_outcome *outcome);

/* Sends the action to every overlay of this user. False if none took it. */
bool control_send(enum action action, struct error *error);

/* The same, and gives `tell` each outcome or failure. Returns whether every overlay did it. */
bool control_ask(enum action action, int64_t timeout_ns,
		 void (*tell)(const struct control_outcome *outcome));

#endif
