/* Serves one caller, from its first request until it asks to stop or goes away. */
#ifndef CAPTURE_SERVICE_H
#define CAPTURE_SERVICE_H

#include "common/base.h"

/* The descriptors are those of capture_protocol.h. False if nothing could be traced. */
bool service_run(int control_fd, int stream_fd);

#endif
