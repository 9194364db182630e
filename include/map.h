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

void *map_get(const struct map *map, uint64_t key);
void map_put(struct map *map, uint64_t key, void *value); /* replaces; `value` is never NULL */
void *map_remove(struct map *map, uint64_t key);          /* the value, or NULL */
void map_finish(struct map *map);                         /* leaves the values to their owner */

/* A key for a string. Strings can collide, so compare the value's own copy. */
uint64_t map_key_of_bytes(const void *bytes, size_t size);

#endif
