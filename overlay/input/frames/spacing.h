/*
 * Finds frame times under rounded stamps. An even 300 fps, stamped in milliseconds, reads as 3, 3
 * and 4 ms, which is a 1% low of 250 that never happened. Each frame's end is known to lie in a
 * gate, so a string is pulled taut through the gates:
 *
 *     time ^                  | ,-|-      The string is straight wherever the stamps allow it, and
 *          |                 ,|'          bends only where they prove that a frame was long. No
 *          |                /             other frames that fit the stamps are more even, so the
 *          |        |__--|-'              lows that follow are not worse than the true ones.
 *          |   |_--'|
 *          +--------------------> frame
 */
#ifndef FRAMES_SPACING_H
#define FRAMES_SPACING_H

#include "present.h"

/*
 * Fills `ends_ns`, rising strictly from `start_ns`. Where the last stamps leave a choice, frames
 * are as near to `usual_ns` as they can be; 0 for unknown.
 */
void spacing_even_out(int64_t start_ns, const struct stamp *stamps, size_t count, int64_t usual_ns,
		      int64_t *ends_ns);

#endif
