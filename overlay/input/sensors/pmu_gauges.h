/* Turns one PMU's counts into gauges. */
#ifndef SENSORS_PMU_GAUGES_H
#define SENSORS_PMU_GAUGES_H

#include "common/sensor_grants.h"
#include "gauge_set.h"

struct pmu_gauges;

/* Takes the open grants of `pmu`. Without any: NULL, and `*cause` is an errno. */
struct pmu_gauges *pmu_gauges_take(int sysfs, const char *pmu, struct sensor_grants *grants,
				   int *cause);
void pmu_gauges_destroy(struct pmu_gauges *gauges);

/* One bit for each enum gauge_kind that it gives. */
uint32_t pmu_gauges_kinds(const struct pmu_gauges *gauges);

/* Adds the rates since the last call. Does nothing with NULL. */
void pmu_gauges_read(struct pmu_gauges *gauges, struct gauge_set *readings);

#endif
