/* The overlay's end of the capture process, which is the only code that has privilege. */
#ifndef LIVE_CAPTURE_H
#define LIVE_CAPTURE_H

#include "common/capture_protocol.h"
#include "common/sensor_grants.h"
#include "input/source.h"

struct capture_options {
	enum wait_method wait_method;
	const char *tracefs; /* NULL to find it; only real root may give one */
	uint32_t ring_kib;   /* for each CPU; 0 for the default */
	int64_t tick_ns;
	uint8_t present_opcode; /* of X's Present extension; 0 for none */
	bool reads_oa;          /* the grants then include OA streams */
};

/* Why there are no events: `brief` fits the panel, and `text` names the cause and the fix. */
struct capture_obstacle {
	char brief[96], text[512];
};

/*
 * Starting takes two steps, because under sudo the process must be started before the overlay
 * gives up root, and the config file that says what to capture may be read only after.
 */
struct capture;

struct capture *capture_spawn(void);

/* Whether we are root by way of sudo, doas or pkexec. */
bool privilege_is_borrowed(void);

/* Becomes the user who ran sudo, for good, with their home. Changes nothing for anyone else. */
bool privilege_drop(struct error *error);

/* Returns once the events are enabled, or false if nothing can be traced. */
bool capture_start(struct capture *capture, const struct capture_options *options,
		   struct capture_obstacle *obstacle);

/* After capture_start(): NULL if games' own presents are seen, or else a sentence on why not. */
const char *capture_presents_obstacle(const struct capture *capture);

/* After capture_start(), whatever it returned. Owned by the capture; NULL if none were offered. */
struct sensor_grants *capture_grants(struct capture *capture);

/*
 * Owned by the capture. It blocks only while a fresh process starts, after CPU hotplug. It yields
 * RECORD_ENABLED for each event and notes on what is in use or missing, then records, with a tick
 * and a RECORD_HORIZON every `tick_ns` (more often under load). Horizons trail the clock by some
 * milliseconds.
 */
struct source *capture_source(struct capture *capture);

void capture_set_tick(struct capture *capture, int64_t tick_ns);

/* After capture_start(): NULL if the scheduler is traced, or else a sentence on why not. */
const char *capture_scheduler_obstacle(const struct capture *capture);

/* Waits for the answer, but not for long. False if none came. */
bool capture_find_path(struct capture *capture, const struct path_query *query,
		       struct path_reply *reply);

/* Disables the events. The source then yields what is left, a last tick, and SOURCE_END. */
void capture_stop(struct capture *capture);

/* After the last capture_find_path(): lets the process begin to close its events. */
void capture_release(struct capture *capture);

/* Ends the process, and waits for it for a second at most. */
void capture_destroy(struct capture *capture);

#endif
