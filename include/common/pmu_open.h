/* Opens the counting events that the gauges use. Runs in the capture process too: only libc. */
#ifndef SENSORS_PMU_OPEN_H
#define SENSORS_PMU_OPEN_H

#include "common/card.h"
#include "common/sensor_grants.h"

#define PMU_FOLDER "bus/event_source/devices"
#define RAPL_PMU "power"

/* False if the card has no PMU. */
bool pmu_of_card(int sysfs, const struct card *card, char name[SENSOR_GRANT_NAME_SIZE]);

/*
 * Each adds one group to `grants`, or one failed grant that says why not. Events have i915's
 * names; xe's engines, which have none, are "rcs0-active-ticks" and "rcs0-total-ticks".
 */
void pmu_open_card(int sysfs, const struct card *card, struct sensor_grants *grants);
void pmu_open_rapl(int sysfs, struct sensor_grants *grants);

#endif
