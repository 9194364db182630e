/*
 * The control socket. Each overlay has a datagram socket in a folder that only its user can
 * enter, and each datagram is one word: toggle, breakdown, screenshot or quit.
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

/* Takes one datagram, and gives `1 << action`, or 0 if there is none or it means nothing. */
uint32_t control_take(int fd);

/* Sends the action to every overlay of this user. False if none took it. */
bool control_send(enum action action, struct error *error);

#endif
