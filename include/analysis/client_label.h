/* A client as another figure refers to it. */
#ifndef CLIENT_LABEL_H
#define CLIENT_LABEL_H

#include "common/event.h"

enum { COLOUR_COUNT = 7 };

struct client_label {
	uint64_t id;    /* unique in the run; 0 for nobody */
	int32_t pid;    /* 0 for a row of several processes */
	uint8_t colour; /* below COLOUR_COUNT, and kept for life */
	char name[NAME_SIZE];
};

#endif
