#include "gpu_name.h"

#include "common/attribute.h"

#include <amdgpu.h>
#include <err.h>
#include <pci/pci.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <xf86drm.h>

/* It tells apart the models that share a PCI id, by their revision. */
static void ask_amdgpu(int node, struct gpu_name *name)
{
	amdgpu_device_handle device;
	uint32_t major, minor;

	if (amdgpu_device_initialize(node, &major, &minor, &device) != 0)
		return;

	const char *model = amdgpu_get_marketing_name(device);

	if (model)
		copy_text(name->model, sizeof(name->model), model);
	amdgpu_device_deinitialize(device);
}

/* The DRM driver is not always the one bound to the device: virtio_gpu sits on virtio-pci. */
static void ask_driver(const struct card *card, struct gpu_name *name)
{
	int node = card_open_node(card);

	if (node < 0)
		return;

	drmVersion *version = drmGetVersion(node);

	if (version && version->name)
		copy_text(name->driver, sizeof(name->driver), version->name);
	drmFreeVersion(version);
	if (strcmp(name->driver, "amdgpu") == 0)
		ask_amdgpu(node, name);
	close(node);
}

static void ignore_message(char *format, ...)
{
	(void)format;
}

/* libpci cannot go on after an error, which is a damaged pci.ids or a lack of memory. */
__attribute__((noreturn)) PRINTF_LIKE(1) static void give_up(char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	verrx(EXIT_FAILURE, format, arguments);
}

static const char *brand_of(uint16_t vendor_id)
{
	switch (vendor_id) {
	case 0x1002:
		return "AMD ";
	case 0x10de:
		return "NVIDIA ";
	case 0x8086:
		return "Intel ";
	default:
		return "";
	}
}

static void ask_pci_ids(const struct card *card, struct gpu_name *name)
{
	struct pci_access *pci = pci_alloc();
	char buffer[256];

	/* In place of pci_init(), which would also look for a way to reach the bus. */
	pci->error = give_up;
	pci->warning = pci->debug = ignore_message;

	const char *model = pci_lookup_name(pci, buffer, sizeof(buffer),
					    PCI_LOOKUP_DEVICE | PCI_LOOKUP_NO_NUMBERS,
					    card->vendor_id, card->product_id);

	if (model) {
		/* In "DG2 [Arc A770]", the brackets hold the name that it was sold under. */
		const char *bracket = strchr(model, '[');

		model = bracket ? bracket + 1 : model;

		const char *brand = brand_of(card->vendor_id);

		snprintf(name->model, sizeof(name->model), "%s%.*s",
			 strncasecmp(model, brand, strlen(brand)) == 0 ? "" : brand,
			 (int)strcspn(model, "]"), model);
	}
	pci_cleanup(pci);
}

struct gpu_name gpu_name_of(const struct card *card)
{
	struct gpu_name name = { 0 };

	copy_text(name.driver, sizeof(name.driver), card->driver);
	/* Opening NVIDIA's node starts its GPU, which can take a second. NVML gives the name later.
	 */
	if (strcmp(card->driver, "nvidia") != 0)
		ask_driver(card, &name);
	if (!name.model[0] && card->vendor_id)
		ask_pci_ids(card, &name);
	if (!name.model[0])
		copy_text(name.model, sizeof(name.model), name.driver);
	return name;
}
