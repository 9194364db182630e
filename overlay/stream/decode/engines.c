#include "engines.h"

#include "common/text.h"

#include <stdio.h>
#include <string.h>

enum { SPELLING_LIMIT = 16 * ENGINE_LIMIT };

/* The first prefix that fits counts. A scheduler that is not listed feeds one ring, in order. */
static const struct scheduler_kind {
	const char *prefix;
	const char *family; /* as the driver's fdinfo calls it */
	/* One scheduler for each queue or slot, of which firmware or hardware runs any at will. */
	bool is_per_queue;
} scheduler_kinds[] = {
	/* amdgpu */
	{ "gfx", "gfx", false },
	{ "comp_", "compute", false },
	{ "sdma", "dma", false },
	{ "page", "dma", false },
	{ "uvd_enc", "enc_1", false },
	{ "uvd", "dec", false },
	{ "vce", "enc", false },
	{ "vcn_dec", "dec", false },
	{ "vcn_", "enc", false },
	{ "jpeg", "jpeg", false },
	/* msm, v3d */
	{ "ring", "gpu", false },
	{ "v3d_bin", "bin", false },
	{ "v3d_render", "render", false },
	{ "v3d_tfu", "tfu", false },
	{ "v3d_csd", "csd", false },
	{ "v3d_cache_clean", "cache_clean", false },
	{ "v3d_cpu", "cpu", false },
	/* panfrost, since its three job slots have had names of their own */
	{ "fragment", "fragment", false },
	{ "vertex-tiler", "vertex-tiler", false },
	{ "compute-only", "compute-only", false },
	/* nouveau, panthor, older panfrost, powervr, asahi */
	{ "nouveau_sched", "nouveau", true },
	{ "panthor-queue", "panthor", true },
	{ "panthor-vm-bind", "vm-bind", true },
	{ "pan_js", "panfrost", true },
	{ "pvr-queue", "powervr", true },
	{ "asahi_sched", "asahi", true },
	/* amdxdna, the neural processor beside some AMD GPUs */
	{ "hwctx.", "npu", true },
	{ "amdxdna", "npu", true },
};

void known_engines_finish(struct known_engines *engines)
{
	map_finish(&engines->by_spelling);
}

static struct known_engine *find_or_append(struct known_engines *engines,
					   struct known_engine wanted)
{
	for (uint32_t i = 0; i < engines->count; i++) {
		const struct engine_identity *known = &engines->items[i].identity;

		if (strcmp(known->name, wanted.identity.name) == 0 &&
		    strcmp(known->device, wanted.identity.device) == 0)
			return &engines->items[i];
	}
	if (engines->count == ENGINE_LIMIT)
		return &engines->items[ENGINE_LIMIT - 1];
	if (engines->count == ENGINE_LIMIT - 1)
		wanted =
			(struct known_engine){ .identity = { .name = "other", .family = "other" } };
	wanted.identity.index = engines->count;
	engines->items[engines->count] = wanted;
	return &engines->items[engines->count++];
}

struct known_engine *engine_add(struct known_engines *engines, uint64_t spelling,
				const struct engine_identity *hostile, bool is_in_order)
{
	struct known_engine wanted = { .identity.is_balanced = hostile->is_balanced,
				       .identity.tells_finish_late = hostile->tells_finish_late,
				       .is_in_order = is_in_order };

	text_clean(wanted.identity.device, LABEL_SIZE, hostile->device);
	text_clean(wanted.identity.name, LABEL_SIZE, hostile->name);
	text_clean(wanted.identity.family, LABEL_SIZE, hostile->family);

	struct known_engine *engine = find_or_append(engines, wanted);

	if (engines->by_spelling.count == SPELLING_LIMIT)
		map_finish(&engines->by_spelling);
	map_put(&engines->by_spelling, spelling, engine);
	return engine;
}

/* xe names a queue by its engine class and a number that the firmware chose: "rcs5". */
static size_t xe_class_size(struct span name)
{
	static const char *const classes[] = { "rcs", "bcs", "vcs", "vecs", "ccs", "gsccs" };
	size_t size = name.size;

	while (size && name.start[size - 1] >= '0' && name.start[size - 1] <= '9')
		size--;
	if (!size || name.start[size - 1] != 's')
		return 0;
	for (size_t i = 0; i < ARRAY_LENGTH(classes); i++) {
		if (strlen(classes[i]) == size && memcmp(classes[i], name.start, size) == 0)
			return size;
	}
	return 0;
}

bool scheduler_is_xe(struct span name)
{
	return xe_class_size(name) != 0;
}

static const struct scheduler_kind *scheduler_kind_of(const char *name)
{
	for (size_t i = 0; i < ARRAY_LENGTH(scheduler_kinds); i++) {
		const char *prefix = scheduler_kinds[i].prefix;

		if (strncmp(name, prefix, strlen(prefix)) == 0)
			return &scheduler_kinds[i];
	}
	return NULL;
}

struct known_engine *engine_of_scheduler(struct known_engines *engines, struct span device,
					 struct span name)
{
	size_t class_size = xe_class_size(name);

	if (class_size)
		name.size = class_size;

	uint64_t spelling = map_key_of_bytes(name.start, name.size) * 3 +
			    map_key_of_bytes(device.start, device.size);
	struct known_engine *engine = engine_by_spelling(engines, spelling);

	if (engine)
		return engine;

	struct engine_identity identity = { 0 };

	span_copy(identity.device, LABEL_SIZE, device);
	span_copy(identity.name, LABEL_SIZE, name);

	const struct scheduler_kind *kind = scheduler_kind_of(identity.name);
	bool is_per_queue = kind && kind->is_per_queue;

	snprintf(identity.family, LABEL_SIZE, "%s", kind ? kind->family : identity.name);
	if (is_per_queue)
		memcpy(identity.name, identity.family, LABEL_SIZE);
	return engine_add(engines, spelling, &identity, !class_size && !is_per_queue);
}

struct known_engine *engine_add_twin(struct known_engines *engines,
				     const struct known_engine *first, unsigned number)
{
	struct known_engine twin = { .identity = first->identity, .is_in_order = true };
	size_t length = strnlen(twin.identity.name, LABEL_SIZE - sizeof("#2"));

	memcpy(twin.identity.name + length, (char[]){ '#', (char)('0' + number), '\0' },
	       sizeof("#2"));
	return find_or_append(engines, twin);
}
