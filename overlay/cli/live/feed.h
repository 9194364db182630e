/* A feed puts ordered records into a sink as their time comes, and says when an interval ends. */
#ifndef APP_FEED_H
#define APP_FEED_H

#include "../options/options.h"

/* The most records that one call reads, so that keys and signals are answered under any load. */
enum { FEED_BATCH = 8192 };

enum feed_step {
	FEED_WAIT,     /* call again when a descriptor is readable or `wake_ns` has come */
	FEED_INTERVAL, /* an interval ended at `time_ns`; wait as above, then call again */
	FEED_END,      /* everything has been put, up to `time_ns` */
	FEED_FAILED,   /* as FEED_END, with the error set */
};

struct feed;

struct feed_ops {
	enum feed_step (*advance)(struct feed *feed, struct error *error);
	/* Asks for the end. Go on advancing until it comes. */
	void (*stop)(struct feed *feed);
	/* Optional: nobody is looking, so wake rarely. */
	void (*set_unwatched)(struct feed *feed, bool is_unwatched);
	/*
	 * Optional: sets `is_catching_up` until all that has happened by now has been put, and an
	 * interval that only set_unwatched() kept open has ended.
	 */
	void (*catch_up)(struct feed *feed);
	void (*destroy)(struct feed *feed);
};

/* The first member of every feed. */
struct feed {
	const struct feed_ops *ops;
	struct record_sink sink; /* the caller sets it before the first advance */
	int fd, windows_fd;      /* or -1 */
	int64_t wake_ns;         /* on monotonic_ns() */
	int64_t time_ns;         /* on the records' clock */
	bool is_catching_up;
	bool is_recorded; /* so every sensor is wanted; set_unwatched() must follow a change */
	bool can_pause;   /* nothing is lost while it is not advanced */
	bool is_saveable; /* its records are fit to be posted in public */
};

/*
 * This machine, from now until --duration is over, or the demo if asked for. NULL on failure.
 * `game_pid` is the parent of the command's processes, or 0.
 */
struct feed *live_feed_open(const struct options *options, struct capture *capture,
			    int32_t game_pid, struct error *error);

/* `source`, which it owns, at --speed until its end or that of --duration. */
struct feed *playback_feed_open(const struct options *options, struct source *source);

#endif
