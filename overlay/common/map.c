/* Open addressing with linear probing, at most a quarter full, so that few probes miss. */
#include "common/map.h"

#include "common/base.h"

#include <stdlib.h>

enum { FIRST_CAPACITY = 16 };

static void grow(struct map *map)
{
	struct map old = *map;

	map->capacity = old.capacity ? old.capacity * 2 : FIRST_CAPACITY;
	map->slots = allocate(map->capacity, sizeof(*map->slots));
	for (size_t i = 0; i < old.capacity; i++) {
		if (old.slots[i].value)
			*map_slot_for(map, old.slots[i].key) = old.slots[i];
	}
	free(old.slots);
}

void map_put(struct map *map, uint64_t key, void *value)
{
	if (map->count * 4 >= map->capacity)
		grow(map);

	struct map_slot *slot = map_slot_for(map, key);

	if (!slot->value)
		map->count++;
	*slot = (struct map_slot){ key, value };
}

void *map_remove(struct map *map, uint64_t key)
{
	if (!map->count)
		return NULL;

	size_t mask = map->capacity - 1;
	size_t hole = (size_t)(map_slot_for(map, key) - map->slots);
	void *value = map->slots[hole].value;

	if (!value)
		return NULL;
	/* Close the hole, so that no later entry is cut off from its home. */
	for (size_t i = (hole + 1) & mask; map->slots[i].value; i = (i + 1) & mask) {
		if (((i - map_place_of(map->slots[i].key, map->capacity)) & mask) >=
		    ((i - hole) & mask)) {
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
