#include "common/pool.h"

#include <stdlib.h>

void *pool_take(struct pool *pool, size_t size)
{
	if (pool->spare_count)
		return pool->spare[--pool->spare_count];
	if (pool->count == pool->capacity) {
		pool->all = grow_array(pool->all, &pool->capacity, pool->count + 1, sizeof(void *));
		pool->spare = reallocate(pool->spare, pool->capacity, sizeof(void *));
	}
	pool->all[pool->count] = allocate(1, size);
	return pool->all[pool->count++];
}

void pool_give(struct pool *pool, void *object)
{
	pool->spare[pool->spare_count++] = object;
}

void pool_finish(struct pool *pool)
{
	for (size_t i = 0; i < pool->count; i++)
		free(pool->all[i]);
	free(pool->all);
	free(pool->spare);
	*pool = (struct pool){ 0 };
}
