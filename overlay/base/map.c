/* Open addressing with linear probing, at most half full. */
#include "map.h"

#include "base.h"

#include <stdlib.h>

enum { FIRST_CAPACITY = 16 };

static size_t home_of(const struct map *map, uint64_t key)
{
	/* Keys are counters in either half, so both halves must reach the low bits. */
	uint64_t mixed = (key ^ key >> 29) * UINT64_C(0x9e3779b97f4a7c15);

	return (size_t)(mixed >> 32) & (map->capacity - 1);
}

static struct map_slot *slot_for(const struct map *map, uint64_t key)
{
	size_t index = home_of(map, key);

	while (map->slots[index].value && map->slots[index].key != key)
		index = (index + 1) & (map->capacity - 1);
	return &map->slots[index];
}

static void grow(struct map *map)
{
	struct map old = *map;

	map->capacity = old.capacity ? old.capacity * 2 : FIRST_CAPACITY;
	map->slots = allocate(map->capacity, sizeof(*map->slots));
	for (size_t i = 0; i < old.capacity; i++) {
		if (old.slots[i].value)
			*slot_for(map, old.slots[i].key) = old.slots[i];
	}
	free(old.slots);
}

void *map_get(const struct map *map, uint64_t key)
{
	return map->count ? slot_for(map, key)->value : NULL;
}

void map_put(struct map *map, uint64_t key, void *value)
{
	if (map->count * 2 >= map->capacity)
		grow(map);

	struct map_slot *slot = slot_for(map, key);

	if (!slot->value)
		map->count++;
	*slot = (struct map_slot){ key, value };
}

void *map_remove(struct map *map, uint64_t key)
{
	if (!map->count)
		return NULL;

	size_t mask = map->capacity - 1;
	size_t hole = (size_t)(slot_for(map, key) - map->slots);
	void *value = map->slots[hole].value;

	if (!value)
		return NULL;
	/* Close the hole, so that no later entry is cut off from its home. */
	for (size_t i = (hole + 1) & mask; map->slots[i].value; i = (i + 1) & mask) {
		if (((i - home_of(map, map->slots[i].key)) & mask) >= ((i - hole) & mask)) {
			map->slots[hole] = map->slots[i];
			hole = i;
		}
	}
	map->slots[hole].value = NULL;
	map->count--;
	return value;
}

void map_finish(struct map *map)
{
	free(map->slots);
	*map = (struct map){ 0 };
}

uint64_t map_key_of_bytes(const void *bytes, size_t size)
{
	uint64_t key = UINT64_C(0xcbf29ce484222325); /* FNV-1a */

	for (size_t i = 0; i < size; i++)
		key = (key ^ ((const uint8_t *)bytes)[i]) * UINT64_C(0x100000001b3);
	return key;
}
