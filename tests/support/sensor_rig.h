/* The sensors and the accounting over a procfs and a sysfs of plain files, at times of our own. */
#ifndef TESTS_SENSOR_RIG_H
#define TESTS_SENSOR_RIG_H

#include "analysis/snapshot.h"
#include "input/sensors.h"

#define IGPU "0000:00:02.0"
#define DGPU "0000:03:00.0"
#define PMUS "sys/bus/event_source/devices"
#define PERCENT(n) ((int64_t)(n) * (SHARE_WHOLE / 100))

/* For cmocka. In between, the current folder is a new one that holds proc/ and sys/. */
int sensor_rig_begin(void **state);
int sensor_rig_end(void **state);

#define SENSOR_TEST(name) cmocka_unit_test_setup_teardown(name, sensor_rig_begin, sensor_rig_end)

/* Each makes the folders on the way. */
void tree_write(const char *text, const char *path_format, ...) PRINTF_LIKE(2);
void tree_link(const char *target, const char *path_format, ...) PRINTF_LIKE(2);
void tree_remove(const char *path);

/* sys/class/drm/cardN, whose render node has a number that no real machine's has. */
void tree_card(int card, const char *driver, const char *device);

/* Processes began in the order of these calls. */
void tree_process(int32_t pid, const char *name);

/* A descriptor of the card's render node, and its fdinfo. */
void tree_descriptor(int32_t pid, int fd, int card, const char *fdinfo_format, ...) PRINTF_LIKE(4);

/* `procfs` and `sysfs` are filled in. False, with the error, as sensors_open() fails. */
bool sensor_rig_open(struct sensors_options options, struct error *error);
struct sensors *sensor_rig_sensors(void);

/* One refresh, a second after the last. It opens the sensors if need be. Valid until the next. */
const struct snapshot *refresh(void);
const struct snapshot *refresh_total(void);

/* The share, of SHARE_WHOLE, or NOT_MEASURED. */
int64_t client_share(const struct snapshot *snapshot, int32_t pid, const char *device,
		     const char *engine);

/* What the interval read, or NOT_MEASURED. The device of the machine's own gauges is "". */
int64_t gauge_read(const struct snapshot *snapshot, const char *device, enum gauge_kind kind,
		   const char *engine);

bool some_note_says(const struct snapshot *snapshot, const char *words);

#endif
