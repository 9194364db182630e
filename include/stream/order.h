/* Merges records by time. Those of equal time keep the order in which they came. */
#ifndef ORDER_H
#define ORDER_H

#include "common/record.h"

/* Room for two passes over the rings of a large machine: over a million records. */
enum { ORDER_MEMORY_LIMIT = 128 << 20 };

struct order;

struct order *order_create(void);
void order_destroy(struct order *order);

/* Copies the record. A RECORD_HORIZON is not kept: it releases everything up to its time. */
void order_push(struct order *order, const struct record *record);

/* Releases everything held, at the end of the input. */
void order_flush(struct order *order);

/*
 * The oldest released record, valid until the next call to any of these. Memory is bounded: past
 * the limit the oldest are released early. A straggler, older than one already popped, comes out
 * with its true time, and accounting counts it.
 */
bool order_pop(struct order *order, struct record *record);

#endif
