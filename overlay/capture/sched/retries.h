/*
 * Engines often wait in a loop, with a timeout:
 *
 *     game      run|sleep..timer|sleep..timer|sleep..woken|run
 *     Loader       |in I/O wait......................|run|
 *
 * The timers held nobody up: with shorter ones the game would only have slept again. So all three
 * sleeps are one wait, for the thread that ended the last.
 *
 * If Loader finishes while the game is awake, or only sets a flag, it wakes nobody. The game is
 * then seen to poll, and what for is unknown.
 */
#ifndef CAPTURE_RETRIES_H
#define CAPTURE_RETRIES_H

#include "timelines.h"

/*
 * When the wait began that ends at `wake_moment`, given that its last sleep began at `from_ns`. It
 * is never before `limit_ns`.
 */
int64_t retries_first_sleep(const struct timelines *timelines, uint32_t wake_moment,
			    int64_t from_ns, int64_t limit_ns);

/*
 * Whether the timed sleep that ends at `wake_moment` is one of three or more in a row. Ask of the
 * latest first, and keep `*next_poll` between calls. It starts as NO_ENTRY.
 */
bool retries_is_polling(const struct timelines *timelines, uint32_t wake_moment,
			uint32_t *next_poll);

#endif
