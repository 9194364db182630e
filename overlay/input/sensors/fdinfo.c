#include "fdinfo.h"

#include "common/attribute.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#define BLANKS " \t\r"

enum { REGION_LIMIT = 16 };

/* The memory keys stand in order of preference: a driver may give several for one region. */
enum key { CAPACITY, BUSY, TOTAL_CYCLES, CYCLES, RESIDENT, OLD_RESIDENT, ALLOCATED, KEY_COUNT };

/* Each is followed by a name. Longer ones come before those that they begin with. */
static const char *const prefixes[KEY_COUNT] = {
	[CAPACITY] = "engine-capacity-",  [BUSY] = "engine-",
	[TOTAL_CYCLES] = "total-cycles-", [CYCLES] = "cycles-",
	[RESIDENT] = "resident-",         [OLD_RESIDENT] = "memory-",
	[ALLOCATED] = "total-",
};

struct regions {
	struct region {
		const char *name;
		enum key key;
		int64_t bytes;
	} items[REGION_LIMIT];
	size_t count;
};

/* A number and perhaps a unit; -1 for anything else. */
static int64_t parse_value(const char *text)
{
	static const struct {
		const char *name;
		int64_t factor;
	} units[] = { { "", 1 },         { "ns", 1 },        { "KiB", 1 << 10 },
		      { "kB", 1 << 10 }, { "MiB", 1 << 20 }, { "GiB", 1 << 30 } };
	char *unit;

	errno = 0;

	int64_t value = strtoll(text, &unit, 10);

	if (errno || unit == text || value < 0)
		return -1;
	unit += strspn(unit, BLANKS);
	for (size_t i = 0; i < ARRAY_LENGTH(units); i++) {
		if (strcmp(unit, units[i].name) == 0)
			return __builtin_mul_overflow(value, units[i].factor, &value) ? -1 : value;
	}
	return -1;
}

static struct fdinfo_engine *engine_named(struct fdinfo *info, const char *name)
{
	for (size_t i = 0; i < info->engine_count; i++) {
		if (strncmp(info->engines[i].name, name, LABEL_SIZE - 1) == 0)
			return &info->engines[i];
	}
	if (info->engine_count == FDINFO_ENGINE_LIMIT)
		return NULL;

	struct fdinfo_engine *engine = &info->engines[info->engine_count++];

	*engine = (struct fdinfo_engine){
		.capacity = 1, .busy_ns = -1, .cycles = -1, .total_cycles = -1
	};
	copy_text(engine->name, sizeof(engine->name), name);
	return engine;
}

static void set_engine(struct fdinfo *info, enum key key, const char *name, int64_t value)
{
	struct fdinfo_engine *engine = engine_named(info, name);

	if (!engine)
		return;
	if (key == BUSY)
		engine->busy_ns = value;
	else if (key == CYCLES)
		engine->cycles = value;
	else if (key == TOTAL_CYCLES)
		engine->total_cycles = value;
	else if (value > 0 && value <= UINT16_MAX)
		engine->capacity = (uint32_t)value;
}

static void set_region(struct regions *regions, enum key key, const char *name, int64_t bytes)
{
	size_t index = 0;

	while (index < regions->count && strcmp(regions->items[index].name, name) != 0)
		index++;
	if (index == REGION_LIMIT || (index < regions->count && regions->items[index].key < key))
		return;
	regions->items[index] = (struct region){ name, key, bytes };
	if (index == regions->count)
		regions->count++;
}

static void set_figure(struct fdinfo *info, struct regions *regions, const char *name,
		       const char *text)
{
	enum key key = 0;

	while (key < KEY_COUNT && !has_prefix(name, prefixes[key]))
		key++;
	if (key == KEY_COUNT)
		return;

	int64_t value = parse_value(text);

	name += strlen(prefixes[key]);
	if (value < 0 || !name[0])
		return;
	if (key < RESIDENT)
		set_engine(info, key, name, value);
	else
		set_region(regions, key, name, value);
}

static void parse_line(struct fdinfo *info, struct regions *regions, char *line)
{
	static const char ours[] = "drm-";
	char *colon = has_prefix(line, ours) ? strchr(line, ':') : NULL;

	if (!colon)
		return;

	char *key = line + strlen(ours), *value = colon + 1 + strspn(colon + 1, BLANKS);

	*colon = '\0';
	for (char *end = strchr(value, '\0'); end > value && strchr(BLANKS, end[-1]);)
		*--end = '\0';
	if (strcmp(key, "driver") == 0)
		copy_text(info->driver, sizeof(info->driver), value);
	else if (strcmp(key, "pdev") == 0)
		copy_text(info->device, sizeof(info->device), value);
	else if (strcmp(key, "client-id") == 0)
		info->client_id = parse_value(value);
	else
		set_figure(info, regions, key, value);
}

static void drop_engines_without_load(struct fdinfo *info)
{
	size_t kept = 0;

	for (size_t i = 0; i < info->engine_count; i++) {
		const struct fdinfo_engine *engine = &info->engines[i];

		if (engine->busy_ns >= 0 || (engine->cycles >= 0 && engine->total_cycles >= 0))
			info->engines[kept++] = *engine;
	}
	info->engine_count = kept;
}

static void add_up_regions(struct fdinfo *info, const struct regions *regions)
{
	for (size_t i = 0; i < regions->count; i++) {
		const struct region *region = &regions->items[i];

		info->memory_bytes = add_saturating(max_i64(info->memory_bytes, 0), region->bytes);
		if (has_prefix(region->name, "vram") || has_prefix(region->name, "local"))
			info->vram_bytes =
				add_saturating(max_i64(info->vram_bytes, 0), region->bytes);
	}
}

bool fdinfo_parse(char *text, struct fdinfo *info)
{
	struct regions regions = { .count = 0 };
	char *rest;

	*info = (struct fdinfo){ .client_id = -1, .memory_bytes = -1, .vram_bytes = -1 };
	for (char *line = strtok_r(text, "\n", &rest); line; line = strtok_r(NULL, "\n", &rest))
		parse_line(info, &regions, line);
	drop_engines_without_load(info);
	add_up_regions(info, &regions);
	/* Neural accelerators speak the same format. */
	return info->driver[0] && info->client_id >= 0 && !strstr(info->driver, "accel");
}
