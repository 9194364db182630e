/* The overlay itself: one poll loop from a feed to the panel, the JSON lines and the saved files.
 */
#ifndef APP_LOOP_H
#define APP_LOOP_H

#include "feed.h"

/*
 * Runs until the feed or the user ends it, destroys the feed and returns the exit status.
 * The options change with the config file. `supervisor_fd` is -1, or the socket of game_end.h.
 */
int loop_run(struct options *options, struct feed *feed, int signal_fd, int supervisor_fd);

#endif
