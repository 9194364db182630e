/* The overlay itself: one poll loop from a feed to the panel, the JSON lines and the saved files.
 */
#ifndef APP_LOOP_H
#define APP_LOOP_H

#include "feed.h"

/*
 * Runs until the feed or the user ends it, destroys the feed and returns the exit status.
 * `lifeline_fd` is -1, or ends the overlay by becoming readable.
 */
int loop_run(const struct options *options, struct feed *feed, int signal_fd, int lifeline_fd);

#endif
