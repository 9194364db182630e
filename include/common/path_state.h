/* What the critical path of a frame was doing. docs/hitches.md explains the path. */
#ifndef PATH_STATE_H
#define PATH_STATE_H

/* Stored in recordings: only ever add to the end. */
enum path_state {
	PATH_RUNNING,
	PATH_PREEMPTED, /* the step is the thread that held the CPU; its parent is the one that
			   waited */
	PATH_READY,     /* with no CPU, and no one thread is known to have held it */
	PATH_THROTTLED,
	PATH_IO_WAIT,
	PATH_WRITE_WAIT,
	PATH_MEMORY_WAIT,
	PATH_TIMER,
	PATH_FENCE,
	PATH_DISPLAY, /* asleep until a display server woke it */
	PATH_STOPPED,

	/* The rest are the reasons for not knowing. */
	PATH_INTERRUPT,
	PATH_KERNEL_WAIT, /* uninterruptible, until a timer */
	PATH_NOT_WOKEN,
	PATH_NOT_RECORDED,
	PATH_NO_THREAD,
	PATH_NOT_YOURS,
	PATH_TOO_COMPLEX,
	PATH_SKIPPED,
	PATH_NO_ANSWER,
	PATH_POLLING, /* one of three or more timed sleeps in a row, which no thread ended */
	PATH_STATE_COUNT,
};

enum { PATH_STEP_LIMIT = 256, PATH_SLICE_LIMIT = 256, PATH_NO_PARENT = -1 };

#endif
