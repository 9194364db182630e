/*
 * The DRM devices as sysfs describes them. Nothing here wakes one, which rules out libdrm's own
 * list: it is fixed to /sys, and may read PCI configuration space. Needs only libc.
 */
#ifndef CARD_H
#define CARD_H

#include "common/event.h"

enum { CARD_LIMIT = 32 };

struct card {
	int32_t number;
	int folder;                   /* class/drm/cardN */
	char node[LABEL_SIZE];        /* "card0" */
	char render_node[LABEL_SIZE]; /* "renderD128", or "" */
	char device[LABEL_SIZE];      /* a PCI address, else the platform device's name */
	char driver[LABEL_SIZE];
	uint16_t vendor_id, product_id; /* 0 off the PCI bus */
};

struct cards {
	struct card items[CARD_LIMIT];
	size_t count;
};

void cards_find(struct cards *cards, int sysfs);
void cards_finish(struct cards *cards);

#define CARD_POWER_STATUS "device/power/runtime_status"

bool power_status_is_asleep(const char *status);
bool card_is_asleep(const struct card *card);

/* Whether it would suspend if left alone: that is allowed, and it drives no display. */
bool card_may_sleep(const struct card *card);

/* Intel's is always at one address. */
bool card_is_integrated_intel(const struct card *card);

/*
 * Opens the render node, unless the card is asleep; a negative errno on failure. Never the primary
 * node, whose first opener becomes the display's master.
 */
int card_open_node(const struct card *card);

#endif
