#include "common/card.h"

#include "common/attribute.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>

struct search {
	struct cards *cards;
	int sysfs;
};

static void read_uevent(struct card *card)
{
	char text[1024], *rest;

	attribute_text(card->folder, "device/uevent", text, sizeof(text));
	for (char *key = strtok_r(text, "\n", &rest); key; key = strtok_r(NULL, "\n", &rest)) {
		char *value = strchr(key, '=');

		if (!value)
			continue;
		*value++ = '\0';
		if (strcmp(key, "DRIVER") == 0)
			copy_text(card->driver, sizeof(card->driver), value);
		else if (strcmp(key, "PCI_SLOT_NAME") == 0)
			copy_text(card->device, sizeof(card->device), value);
	}
}

static uint16_t read_pci_id(const struct card *card, const char *path)
{
	int64_t id;

	return attribute_number(card->folder, path, &id) ? (uint16_t)id : 0;
}

static void describe(struct card *card, const char *node)
{
	copy_text(card->node, sizeof(card->node), node);
	if (!attribute_link(card->folder, "device", card->device, sizeof(card->device)))
		copy_text(card->device, sizeof(card->device), node);
	attribute_link(card->folder, "device/driver", card->driver, sizeof(card->driver));
	read_uevent(card);
	folder_first(card->folder, "device/drm", "renderD", card->render_node,
		     sizeof(card->render_node));
	card->vendor_id = read_pci_id(card, "device/vendor");
	card->product_id = read_pci_id(card, "device/device");
}

/* Firmware framebuffers, USB docks and virtual outputs are DRM devices that draw nothing. */
static bool is_gpu(const struct card *card)
{
	static const char *const others[] = { "", "simple-framebuffer", "evdi", "udl",
					      "faux_driver" };

	for (size_t i = 0; i < ARRAY_LENGTH(others); i++) {
		if (strcmp(card->driver, others[i]) == 0)
			return false;
	}
	return true;
}

static void add_card(void *context, const char *name)
{
	struct search *search = context;
	struct card card = { .number = number_in_name(name, "card") };

	if (card.number < 0 || search->cards->count == CARD_LIMIT)
		return;
	card.folder = folder_open(search->sysfs, path_of("class/drm/%s", name).text);
	describe(&card, name);
	if (is_gpu(&card))
		search->cards->items[search->cards->count++] = card;
	else
		folder_close(card.folder);
}

void cards_find(struct cards *cards, int sysfs)
{
	cards->count = 0;
	folder_visit(sysfs, "class/drm", "card", add_card, &(struct search){ cards, sysfs });
}

void cards_finish(struct cards *cards)
{
	for (size_t i = 0; i < cards->count; i++)
		folder_close(cards->items[i].folder);
	cards->count = 0;
}

bool power_status_is_asleep(const char *status)
{
	return has_prefix(status, "suspend"); /* "suspended" or "suspending" */
}

bool card_is_asleep(const struct card *card)
{
	char status[32];

	attribute_text(card->folder, CARD_POWER_STATUS, status, sizeof(status));
	return power_status_is_asleep(status);
}

struct connector_search {
	const struct card *card;
	bool found_enabled;
};

static void check_connector(void *context, const char *name)
{
	struct connector_search *search = context;

	if (attribute_equals(search->card->folder, path_of("%s/enabled", name).text, "enabled"))
		search->found_enabled = true;
}

bool card_may_sleep(const struct card *card)
{
	struct connector_search search = { .card = card };

	if (!attribute_equals(card->folder, "device/power/control", "auto") ||
	    attribute_equals(card->folder, CARD_POWER_STATUS, "unsupported"))
		return false;
	folder_visit(card->folder, ".", card->node, check_connector, &search);
	return !search.found_enabled;
}

bool card_is_integrated_intel(const struct card *card)
{
	return strcmp(card->device, "0000:00:02.0") == 0 &&
	       (strcmp(card->driver, "i915") == 0 || strcmp(card->driver, "xe") == 0);
}

int card_open_node(const struct card *card)
{
	if (!card->render_node[0])
		return -ENOENT;
	if (card_is_asleep(card))
		return -EAGAIN;

	int fd = open(path_of("/dev/dri/%s", card->render_node).text, O_RDWR | O_CLOEXEC);

	return fd < 0 ? -errno : fd;
}
