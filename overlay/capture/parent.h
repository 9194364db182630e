/*
 * Under sudo the overlay gives up root at once, and could then start no capture process that has
 * any privilege. This parent stays behind to do that for it, and does nothing else.
 */
#ifndef CAPTURE_PARENT_H
#define CAPTURE_PARENT_H

/*
 * Forks for each pair of descriptors that comes on standard input, and exits when that closes.
 * Returns only in a child, which has the pair as its standard input and output.
 */
void parent_serve(void);

#endif
