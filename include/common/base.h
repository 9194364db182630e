/* Errors, memory and clocks: what every stage may use. */
#ifndef BASE_H
#define BASE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define GPU_OVERLAY_VERSION "0.1.0"

#define NS_PER_US INT64_C(1000)
#define NS_PER_MS INT64_C(1000000)
#define NS_PER_S INT64_C(1000000000)

#define ARRAY_LENGTH(array) (sizeof(array) / sizeof((array)[0]))
#define CONTAINER_OF(pointer, type, member) \
	((type *)(void *)((char *)(pointer)-offsetof(type, member)))
#define PRINTF_LIKE(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))
/* For the path of every event: what costs less than its call, and what would burden its caller. */
#define ALWAYS_INLINE static inline __attribute__((always_inline))
#define OUT_OF_LINE static __attribute__((noinline))

enum { EXIT_USAGE = 2 };

/* What failed and what the user can do about it, with no program name and no newline. */
struct error {
	char text[512];
};

/* Always returns false, so that a failing function can end in `return error_set(...)`. */
bool error_set(struct error *error, const char *format, ...) PRINTF_LIKE(2);

/* Prints "gpu-overlay: ", the cleaned message and a newline to standard error. */
void complain(const char *format, ...) PRINTF_LIKE(1);

/* These never return NULL: without memory they end the process with a message. */
void *allocate(size_t count, size_t size); /* zeroed */
void *reallocate(void *items, size_t count, size_t size);
char *duplicate_text(const char *text);

/* Returns `items`, moved if need be so that it holds `needed`. New items are zeroed. */
void *grow_array(void *items, size_t *capacity, size_t needed, size_t size);

/*
 * CLOCK_MONOTONIC as perf and BPF read it, without a time namespace's offset: the clock of every
 * live record. Give the kernel timeouts, not deadlines. No stage after the sources calls it.
 */
int64_t monotonic_ns(void);

static inline int64_t min_i64(int64_t a, int64_t b)
{
	return a < b ? a : b;
}

static inline int64_t max_i64(int64_t a, int64_t b)
{
	return a > b ? a : b;
}

/* For sums of non-negative figures that come from files, which may hold anything. */
static inline int64_t add_saturating(int64_t a, int64_t b)
{
	int64_t sum;

	return __builtin_add_overflow(a, b, &sum) ? INT64_MAX : sum;
}

size_t memory_page_size(void);

#endif
