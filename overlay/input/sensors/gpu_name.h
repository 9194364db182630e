/* What to call a GPU. */
#ifndef SENSORS_GPU_NAME_H
#define SENSORS_GPU_NAME_H

#include "common/card.h"

struct gpu_name {
	char model[NAME_SIZE]; /* "Radeon RX 6800 XT"; the driver's name where nothing is known */
	char driver[LABEL_SIZE];
};

/* Asks the driver only if the card is awake. */
struct gpu_name gpu_name_of(const struct card *card);

#endif
