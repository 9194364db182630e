/* A message of fixed size on a Unix socket, with open descriptors beside it. */
#ifndef DESCRIPTORS_H
#define DESCRIPTORS_H

#include "common/base.h"

enum { DESCRIPTOR_LIMIT = 253 }; /* the kernel's SCM_MAX_FD */

bool descriptors_send(int socket, const void *body, size_t size, const int *fds, size_t count);

/* Returns how many came. -1, and none is left open, for another size or more than `capacity`. */
int descriptors_receive(int socket, void *body, size_t size, int *fds, size_t capacity);

#endif
