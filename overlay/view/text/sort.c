#include "sort.h"

#include <stdlib.h>
#include <strings.h>

struct ordering {
	const struct client_figures *clients;
	enum sort_key key;
};

static int64_t weight_of(const struct client_figures *client, enum sort_key key)
{
	switch (key) {
	case SORT_REQUESTS:
		return client->requests;
	case SORT_WAITS:
		return client->waits;
	case SORT_TOTAL:
		return client->wait_total_ns;
	case SORT_BLOCKED:
		return client->blocked_ns;
	case SORT_MEAN:
		return client->wait_mean_ns;
	case SORT_MIN:
		return client->wait_min_ns;
	case SORT_MAX:
		return client->wait_max_ns;
	case SORT_P50:
		return client->wait_p50_ns;
	case SORT_P99:
		return client->wait_p99_ns;
	case SORT_PID:
		return -(int64_t)client->label.pid;
	default:
		return 0;
	}
}

static int compare(const void *left, const void *right, void *context)
{
	const struct ordering *ordering = context;
	size_t first = *(const size_t *)left;
	size_t second = *(const size_t *)right;
	const struct client_figures *a = &ordering->clients[first];
	const struct client_figures *b = &ordering->clients[second];
	int64_t a_weight = weight_of(a, ordering->key);
	int64_t b_weight = weight_of(b, ordering->key);
	int order = ordering->key == SORT_NAME ? strcasecmp(a->label.name, b->label.name)
					       : (a_weight < b_weight) - (a_weight > b_weight);

	return order ? order : (first > second) - (first < second);
}

size_t *sort_clients(const struct snapshot *snapshot, enum sort_key key)
{
	struct ordering ordering = { snapshot->clients, key };
	size_t *indexes = allocate(snapshot->client_count, sizeof(*indexes));

	for (size_t i = 0; i < snapshot->client_count; i++)
		indexes[i] = i;
	qsort_r(indexes, snapshot->client_count, sizeof(*indexes), compare, &ordering);
	return indexes;
}
