/* The step from opening the kernel's events to reading them, which cannot be taken back. */
#ifndef CAPTURE_SEAL_H
#define CAPTURE_SEAL_H

/*
 * Gives up root and every capability, and leaves only the system calls that work on memory and on
 * descriptors that are open already. Any other fails with EPERM. Returns 0 or an errno; after an
 * error the process must not go on.
 */
int seal_process(void);

#endif
