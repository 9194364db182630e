#include "common/oa_open.h"

#include "common/attribute.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

struct set_choice {
	const struct card *card;
	int64_t id; /* 0 for none */
	bool is_basic;
};

bool card_has_oa(const struct card *card)
{
	return strcmp(card->driver, "i915") == 0;
}

/* Any set gives the busy share and the clock, but only one that we know gives more. */
static void consider_set(void *context, const char *uuid)
{
	struct set_choice *choice = context;
	bool is_basic = oa_is_basic_set(uuid);
	int64_t id;

	if ((!choice->id || is_basic) &&
	    attribute_number(choice->card->folder, path_of("metrics/%s/id", uuid).text, &id) &&
	    id > 0) {
		choice->id = id;
		choice->is_basic = is_basic;
	}
}

static enum oa_obstacle obstacle_of(int cause)
{
	switch (cause) {
	case EBUSY:
		return OA_BUSY;
	case EACCES:
	case EPERM:
		return OA_NO_PRIVILEGE;
	default:
		return OA_REFUSED;
	}
}

static enum oa_obstacle open_stream(const struct card *card, struct sensor_grant *grant)
{
	struct oa_device *device = &grant->oa_device;
	struct set_choice choice = { .card = card };

	device->pci_id = card->product_id;
	device->format = oa_format_of(card->product_id);
	if (!device->format)
		return OA_UNKNOWN_FORMAT;
	folder_visit(card->folder, "metrics", "", consider_set, &choice);
	if (!choice.id)
		return OA_NO_METRIC_SET;
	if (choice.is_basic)
		copy_text(device->set_name, sizeof(device->set_name), OA_BASIC_SET);

	int node = card_open_node(card);

	if (node < 0) {
		grant->fd = node;
		return node == -EAGAIN ? OA_ASLEEP : OA_NO_NODE;
	}
	grant->fd = oa_stream_open(node, (uint64_t)choice.id, device);
	close(node);
	return grant->fd < 0 ? obstacle_of(-grant->fd) : OA_NO_OBSTACLE;
}

struct sensor_grant oa_open_card(const struct card *card)
{
	struct sensor_grant grant = { .fd = -ENOENT };

	copy_text(grant.source, sizeof(grant.source), card->node);
	grant.oa_obstacle = open_stream(card, &grant);
	return grant;
}
