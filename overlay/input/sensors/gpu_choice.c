#include "gpu.h"

#include "common/attribute.h"

#include <stdio.h>
#include <string.h>

static bool has_label(const struct card *card, const char *label)
{
	return label[0] &&
	       (strcasecmp(label, card->node) == 0 || strcasecmp(label, card->render_node) == 0 ||
		strcasecmp(label, card->device) == 0);
}

struct gpu *gpus_find(const struct gpus *gpus, const char *label)
{
	for (size_t i = 0; i < gpus->count; i++) {
		if (has_label(gpus->items[i].card, label))
			return &gpus->items[i];
	}
	return NULL;
}

/* Also as a path, a bare number, or an address as lspci prints it. */
static struct gpu *find_exactly(const struct gpus *gpus, const char *wish)
{
	static const char *const omitted[] = { "", "card", "0000:" };
	struct gpu *gpu = NULL;

	for (size_t i = 0; !gpu && i < ARRAY_LENGTH(omitted); i++)
		gpu = gpus_find(gpus, path_of("%s%s", omitted[i], basename(wish)).text);
	return gpu;
}

static bool refuse(const struct gpus *gpus, const char *wish, const char *fault,
		   struct error *error)
{
	struct attribute_path list = { "" };

	if (!gpus->count)
		return error_set(error, "--gpu %s: no GPU was found on this machine", wish);
	for (size_t i = 0; i < gpus->count; i++) {
		const struct gpu *gpu = &gpus->items[i];

		list = path_of("%s%s%s (%s, %s, %s)", list.text, i ? ", " : "", gpu->card->node,
			       gpu->card->device, gpu->name.driver, gpu->name.model);
	}
	return error_set(error, "--gpu %s matches %s: choose one of %s", wish, fault, list.text);
}

bool gpus_choose(const struct gpus *gpus, const char *wish, struct error *error)
{
	struct gpu *chosen = find_exactly(gpus, wish);
	/* One digit is a card's number, and never a piece of a model's. */
	bool may_be_name = !chosen && strlen(wish) > 1;

	for (size_t i = 0; may_be_name && i < gpus->count; i++) {
		struct gpu *gpu = &gpus->items[i];

		if (strcasecmp(wish, gpu->name.driver) != 0 && !strcasestr(gpu->name.model, wish))
			continue;
		if (chosen)
			return refuse(gpus, wish, "several GPUs", error);
		chosen = gpu;
	}
	if (!chosen)
		return refuse(gpus, wish, "no GPU", error);
	chosen->is_chosen = true;
	return true;
}
