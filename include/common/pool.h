/*
 * Recycles objects of one size. Their memory stays valid until the pool is finished, so an old
 * pointer can be checked against the object's id.
 */
#ifndef POOL_H
#define POOL_H

#include "common/base.h"

/* Zeroed is empty. */
struct pool {
	void **all, **spare;
	size_t count, spare_count, capacity;
};

void *pool_take(struct pool *pool, size_t size); /* holds what it held when it was given back */
void pool_give(struct pool *pool, void *object);
void pool_finish(struct pool *pool);

static inline size_t pool_in_use(const struct pool *pool)
{
	return pool->count - pool->spare_count;
}

#endif
