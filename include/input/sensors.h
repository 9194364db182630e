/* Polled readings: the GPUs, their gauges, each client's use of them, and OA counters. */
#ifndef SENSORS_H
#define SENSORS_H

#include "common/record.h"
#include "common/sensor_grants.h"

struct sensors_options {
	const char *procfs, *sysfs; /* never NULL */
	const char *gpu;            /* --gpu, or NULL */
	bool reads_oa;
	/* From the capture process, or NULL. sensors_open() takes the descriptors and empties it.
	 */
	struct sensor_grants *grants;
};

struct sensors;

/* Fails only if `gpu` names none. A sensor that is missing costs its figure, and gives a note. */
struct sensors *sensors_open(const struct sensors_options *options, struct error *error);
void sensors_close(struct sensors *sensors);

/* A hint that this process uses a GPU, so that it need not wait for the next scan. */
void sensors_notice_client(struct sensors *sensors, int32_t pid);

/*
 * The gauges that are on display, one bit for each enum gauge_kind; at first none. Those whose
 * polling can make a game stutter, NVIDIA's clock and power, are read only while they are.
 */
void sensors_set_shown(struct sensors *sensors, uint32_t kinds);

/*
 * Reads everything once and puts it, stamped `time_ns`, as our own events. The first call
 * describes the GPUs; rates begin with the second.
 */
void sensors_collect(struct sensors *sensors, int64_t time_ns, const struct record_sink *sink);

#endif
