/* Opens a card's OA stream as a grant. Runs in the capture process too: only libc. */
#ifndef SENSORS_OA_OPEN_H
#define SENSORS_OA_OPEN_H

#include "common/card.h"
#include "common/sensor_grants.h"

bool card_has_oa(const struct card *card);

/* Its `fd` is negative exactly if it has an obstacle. */
struct sensor_grant oa_open_card(const struct card *card);

#endif
