/* A hash table from 64-bit keys to pointers. It allocates only when it grows. */
#ifndef MAP_H
#define MAP_H

#include <stddef.h>
#include <stdint.h>

struct map_slot {
	uint64_t key;
	void *value; /* NULL in a free slot */
};

/* A zeroed map is empty and ready. To visit every value, walk `capacity` slots. */
struct map {
	struct map_slot *slots;
	size_t capacity, count;
};

/* A place below `count`. The product's top bits spread a counter in either half most evenly. */
static inline size_t map_place_of(uint64_t key, size_t count)
{
	return (size_t)(((key ^ key >> 29) * UINT64_C(0x9e3779b97f4a7c15) >> 32) * count >> 32);
}

/* The key's slot, or the free one that it would take. The map must have some capacity. */
static inline struct map_slot *map_slot_for(const struct map *map, uint64_t key)
{
	size_t index = map_place_of(key, map->capacity);

	while (map->slots[index].key != key && map->slots[index].value)
		index = (index + 1) & (map->capacity - 1);
	return &map->slots[index];
}

/* Inline, since every event takes several of these. */
static inline void *map_get(const struct map *map, uint64_t key)
{
	return map->count ? map_slot_for(map, key)->value : NULL;
}

/* The map must have some capacity. */
static inline void map_prefetch(const struct map *map, uint64_t key)
{
	__builtin_prefetch(&map->slots[map_place_of(key, map->capacity)]);
}

void map_put(struct map *map, uint64_t key, void *value); /* replaces; `value` is never NULL */
void *map_remove(struct map *map, uint64_t key);          /* the value, or NULL */
void map_finish(struct map *map);                         /* leaves the values to their owner */

/* A key for a string. Strings can collide, so compare the value's own copy. */
uint64_t map_key_of_bytes(const void *bytes, size_t size);

#endif
