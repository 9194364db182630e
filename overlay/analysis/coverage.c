#include "coverage.h"

#include <stdlib.h>

/* The covered time from `start` on, and in `kept` how many spans lie wholly before it. */
static int64_t covered_since(const struct coverage *coverage, int64_t start, size_t *kept)
{
	int64_t covered = 0;

	for (*kept = coverage->count; *kept && coverage->spans[*kept - 1].end > start; --*kept) {
		const struct coverage_span *span = &coverage->spans[*kept - 1];

		/* A start can fall only inside a span without holes. */
		covered += min_i64(span->covered, span->end - start);
	}
	return covered;
}

int64_t coverage_total_with(const struct coverage *coverage, int64_t start, int64_t end)
{
	size_t kept;

	return add_saturating(coverage->total, end - start - covered_since(coverage, start, &kept));
}

void coverage_add(struct coverage *coverage, int64_t start, int64_t end, bool others_open)
{
	size_t kept;

	coverage->total = add_saturating(coverage->total,
					 end - start - covered_since(coverage, start, &kept));
	if (!others_open) {
		coverage->count = 0;
		return;
	}
	if (kept < coverage->count && coverage->spans[kept].start < start) {
		struct coverage_span *cut = &coverage->spans[kept++];

		cut->covered -= cut->end - start;
		cut->end = start;
	}
	coverage->spans = grow_array(coverage->spans, &coverage->capacity, kept + 1,
				     sizeof(*coverage->spans));
	coverage->spans[kept] = (struct coverage_span){ start, end, end - start };
	coverage->count = kept + 1;
}

void coverage_compact(struct coverage *coverage, const int64_t *open_starts, size_t open_count)
{
	size_t kept = 0;
	size_t next_open = 0;

	for (size_t i = 0; i < coverage->count; i++) {
		struct coverage_span span = coverage->spans[i];

		if (kept) {
			struct coverage_span *last = &coverage->spans[kept - 1];

			while (next_open < open_count && open_starts[next_open] <= last->start)
				next_open++;
			if (next_open == open_count || open_starts[next_open] >= span.end) {
				last->end = span.end;
				last->covered += span.covered;
				continue;
			}
		}
		coverage->spans[kept++] = span;
	}
	coverage->count = kept;
}

void coverage_clear(struct coverage *coverage)
{
	coverage->total = 0;
	coverage->count = 0;
}

void coverage_finish(struct coverage *coverage)
{
	free(coverage->spans);
	*coverage = (struct coverage){ 0 };
}
