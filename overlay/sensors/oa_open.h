/* Opens a card's OA stream as a grant. Runs in the capture process too: only libc. */
#ifndef SENSORS_OA_OPEN_H
#define SENSORS_OA_OPEN_H

#include "card.h"
#include "sensor_grants.h"

bool card_has_oa(const struct card *card);

/* Its `fd` is negative exactly if it has an obstacle. */
struct sensor_grant oa_open_card(const struct card *card);

#endif
