/*
 * Ordering and pairing against a model that is too simple to be wrong. Threads wait on random
 * CPUs, the rings lose stretches of events and are drained in random order, and the model paints
 * each wait that kept both ends onto a plain timeline.
 */
#include "tests/support/story.h"
#include "tests/support/unit.h"

#include "stream/order.h"

#include <stdlib.h>
#include <string.h>

enum {
	SEEDS = 150,
	CPUS = 4,
	PROCESSES = 3,
	THREADS = 9,
	STEPS = 4000,
	STEP_US = 20,
	FIRST_PID = 100,
	FIRST_TID = 200,
};

struct hit {
	int64_t step, lost;
	int thread;
	bool is_begin;
	uint64_t key;
};

struct ring {
	struct hit hits[STEPS * 2];
	size_t written, drained;
	int64_t full_until, lost;
};

struct model_thread {
	bool is_waiting, begin_was_kept;
	int64_t since;
	uint64_t key;
};

struct model_process {
	int64_t waits, kept_halves;
	int64_t lengths_ns[STEPS];
	bool is_blocked[STEPS];
};

struct model {
	uint64_t seed;
	struct ring rings[CPUS];
	struct model_thread threads[THREADS];
	struct model_process processes[PROCESSES];
	int64_t lost;
};

static void report_loss(struct model *model, struct ring *ring, int64_t step)
{
	if (ring->lost)
		ring->hits[ring->written++] = (struct hit){ .step = step, .lost = ring->lost };
	model->lost += ring->lost;
	ring->lost = 0;
}

static bool write_hit(struct model *model, struct hit hit, bool may_lose)
{
	struct ring *ring = &model->rings[random_between(&model->seed, 0, CPUS - 1)];

	if (may_lose && random_between(&model->seed, 0, 150) == 0)
		ring->full_until = hit.step + random_between(&model->seed, 1, 60);
	if (hit.step < ring->full_until) {
		ring->lost++;
		return false;
	}
	report_loss(model, ring, hit.step);
	ring->hits[ring->written++] = hit;
	return true;
}

static void step_thread(struct model *model, int index, int64_t step, bool may_lose)
{
	struct model_thread *thread = &model->threads[index];
	struct model_process *process = &model->processes[index % PROCESSES];

	thread->is_waiting = !thread->is_waiting;
	if (thread->is_waiting) {
		thread->since = step;
		thread->key = request_key(1, thread->key + 1);
	}

	bool is_kept = write_hit(
		model, (struct hit){ step, 0, index, thread->is_waiting, thread->key }, may_lose);

	process->kept_halves += is_kept;
	if (thread->is_waiting) {
		thread->begin_was_kept = is_kept;
	} else if (is_kept && thread->begin_was_kept) {
		process->lengths_ns[process->waits++] = US((step - thread->since) * STEP_US);
		for (int64_t at = thread->since; at < step; at++)
			process->is_blocked[at] = true;
	}
}

static void simulate(struct model *model, bool may_lose)
{
	for (int i = 0; i < THREADS; i++)
		model->threads[i].key = UINT32_MAX - 20;
	for (int64_t step = 1; step < STEPS - THREADS; step++) {
		/* The later threads are picked more rarely, so their waits enclose many others. */
		int64_t range = random_between(&model->seed, 0, THREADS - 1);

		step_thread(model, (int)random_between(&model->seed, 0, range), step, may_lose);
	}
	for (int i = 0; i < THREADS; i++) {
		if (model->threads[i].is_waiting)
			step_thread(model, i, STEPS - THREADS + i, may_lose);
	}
	for (int cpu = 0; cpu < CPUS; cpu++)
		report_loss(model, &model->rings[cpu], STEPS);
}

static void account_released(struct order *order, struct account *account)
{
	struct record record;
	struct hit hit;

	while (order_pop(order, &record)) {
		if (record.kind == RECORD_HORIZON)
			continue;
		memcpy(&hit, record.data, sizeof(hit));

		struct task task = { FIRST_PID + hit.thread % PROCESSES, FIRST_TID + hit.thread };
		int64_t at_us = hit.step * STEP_US;

		if (hit.lost)
			story_put(account, at_us, task,
				  (struct event){ .kind = EVENT_LOSS, .lost = hit.lost });
		else if (hit.is_begin)
			story_wait_begin(account, at_us, task, WAIT_LAYER_DRIVER, hit.key);
		else
			story_wait_end(account, at_us, task, WAIT_LAYER_DRIVER, hit.key);
	}
}

/* A ring that is read later holds later events, some of them past the horizon. */
static void drain_rings(struct model *model, struct order *order, int64_t horizon)
{
	int64_t first = random_between(&model->seed, 0, CPUS - 1);
	int64_t stride = random_between(&model->seed, 0, 1) ? 1 : CPUS - 1;
	int64_t until = horizon;

	for (int64_t i = 0; i < CPUS; i++) {
		int32_t cpu = (int32_t)((first + i * stride) % CPUS);
		struct ring *ring = &model->rings[cpu];

		until += random_between(&model->seed, 0, 30);
		for (; ring->drained < ring->written && ring->hits[ring->drained].step <= until;
		     ring->drained++)
			order_push(order,
				   &(struct record){ .time_ns = ring->hits[ring->drained].step,
						     .data = &ring->hits[ring->drained],
						     .size = sizeof(struct hit),
						     .cpu = cpu });
	}
	order_push(order, &(struct record){ .kind = RECORD_HORIZON, .time_ns = horizon });
}

static int ascending(const void *left, const void *right)
{
	int64_t a = *(const int64_t *)left;
	int64_t b = *(const int64_t *)right;

	return (a > b) - (a < b);
}

static void assert_percentile(int64_t figure, const struct model_process *process, int64_t percent)
{
	int64_t truth = process->lengths_ns[(process->waits * percent + 99) / 100 - 1];

	assert_in_range(figure, truth - truth / 100, truth + truth / 100);
}

static void compare(struct model_process *process, const struct client_figures *client)
{
	int64_t total_ns = 0;
	int64_t blocked_ns = 0;

	qsort(process->lengths_ns, (size_t)process->waits, sizeof(int64_t), ascending);
	for (int64_t i = 0; i < STEPS; i++) {
		total_ns += process->lengths_ns[i];
		blocked_ns += process->is_blocked[i] ? US(STEP_US) : 0;
	}
	assert_int_equal(client->waits, process->waits);
	assert_int_equal(client->wait_total_ns, total_ns);
	assert_int_equal(client->blocked_ns, blocked_ns);
	assert_int_equal(client->wait_min_ns, process->lengths_ns[0]);
	assert_int_equal(client->wait_max_ns, process->lengths_ns[process->waits - 1]);
	assert_int_equal(client->waits_discarded + client->waits_open,
			 process->kept_halves - 2 * process->waits);
	assert_percentile(client->wait_p50_ns, process, 50);
	assert_percentile(client->wait_p99_ns, process, 99);
}

static void check_seed(uint64_t seed, bool may_lose)
{
	struct model *model = allocate(1, sizeof(*model));
	struct account *account = story_begin((struct account_options){ .keeps_intervals = true });
	struct order *order = order_create();
	int64_t summed_waits = 0;
	int64_t summed_blocked_ns = 0;

	model->seed = seed;
	simulate(model, may_lose);
	for (int64_t horizon = 0; horizon < STEPS;) {
		horizon += random_between(&model->seed, 1, 400);
		drain_rings(model, order, horizon);
		account_released(order, account);

		const struct snapshot *interval = story_interval(account, horizon * STEP_US);
		const struct client_figures *client = story_client(interval, FIRST_PID);

		summed_waits += client ? client->waits : 0;
		summed_blocked_ns += client ? client->blocked_ns : 0;
		assert_true(!client || client->blocked_ns <= interval->duration_ns);
	}

	const struct snapshot *total = story_total(account);

	assert_int_equal(total->late_events, 0);
	assert_int_equal(total->lost_events, model->lost);
	assert_int_equal(model->lost > 0, may_lose);
	for (int i = 0; i < PROCESSES; i++)
		compare(&model->processes[i], story_client(total, FIRST_PID + i));
	assert_int_equal(summed_waits, model->processes[0].waits);
	if (!may_lose)
		assert_int_equal(summed_blocked_ns, story_client(total, FIRST_PID)->blocked_ns);
	order_destroy(order);
	story_end(account);
	free(model);
}

TEST(any_drain_order_gives_the_models_figures)
{
	for (uint64_t seed = 1; seed <= SEEDS; seed++)
		check_seed(seed, false);
}

TEST(lost_events_cost_only_the_waits_that_they_touch)
{
	for (uint64_t seed = 1; seed <= SEEDS; seed++)
		check_seed(seed, true);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(any_drain_order_gives_the_models_figures),
		cmocka_unit_test(lost_events_cost_only_the_waits_that_they_touch),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
