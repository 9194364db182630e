/*
 * A game shares an engine with a compositor and two programs that now and then hog it. The
 * simulation knows who held the engine during each wait, and emits only what a stock driver would.
 */
#include "tests/support/job_events.h"
#include "tests/support/unit.h"

#include <stdlib.h>

#define US NS_PER_US
#define MS NS_PER_MS
#define TICK_NS (20 * US)
#define RUN_NS (25 * NS_PER_S)

enum { GAME, COMPOSITOR, ENCODER, BROWSER, CLIENT_COUNT, NOBODY = -1 };
enum { JOB_RING = 256, FRAME_JOBS = 3, RING_DEPTH = 2, WAIT_LIMIT = 8192 };

static const struct habit {
	int64_t pause_ns, job_ns, burst_period_ns;
} habits[CLIENT_COUNT] = {
	[GAME] = { 400 * US, 1200 * US, 900 * MS },
	[COMPOSITOR] = { 7 * MS, 200 * US, 0 },
	[ENCODER] = { 16 * MS, 500 * US, 150 * MS },
	[BROWSER] = { 50 * MS, 300 * US, 250 * MS },
};

struct driver {
	const char *kernel, *events, *ring;
	bool is_time_sliced;   /* else a ring takes two jobs at a time, and runs them in order */
	bool takes_turns;      /* the scheduler goes round the clients, and not by age */
	bool signals_if_asked; /* else it is noticed only at the next submission, or in a second */
};

struct job {
	struct test_job names;
	int64_t submit_ns, left_ns;
};

/* Its jobs pass these marks in order. */
struct client {
	struct job jobs[JOB_RING];
	uint32_t submitted, dispatched, finished, retired;
	int64_t next_ns, burst_ns;
};

struct simulation {
	const struct driver *driver;
	struct rig *rig;
	uint64_t seed, job_ids;
	int64_t now, slice_end_ns;
	int client_count, holder, last_dispatched;
	int ring[RING_DEPTH], ring_count;
	struct client clients[CLIENT_COUNT];

	bool is_waiting;
	struct true_wait {
		int64_t begin_ns, held_ns[CLIENT_COUNT];
	} waits[WAIT_LIMIT];
	size_t wait_count, judged;

	int stalls, held_up_stalls, named_first, listed, close_estimates, estimates, blames;
};

static int32_t pid_of(int client)
{
	return 1000 * (client + 1);
}

static struct job *job_at(struct client *client, uint32_t number)
{
	return &client->jobs[number % JOB_RING];
}

static int64_t around(struct simulation *simulation, int64_t ns)
{
	return random_between(&simulation->seed, ns / 2, ns * 3 / 2);
}

static void retire(struct simulation *simulation, struct client *client)
{
	for (; client->retired < client->finished; client->retired++) {
		const struct test_job *job = &job_at(client, client->retired)->names;

		if (simulation->driver->signals_if_asked)
			job_signal(simulation->rig, simulation->now, job);
		job_retire(simulation->rig, simulation->now, job);
	}
}

static void submit(struct simulation *simulation, int index)
{
	struct client *client = &simulation->clients[index];
	const struct habit *habit = &habits[index];
	struct job *job = job_at(client, client->submitted);

	retire(simulation, client);
	assert_true(client->submitted - client->retired < JOB_RING);
	*job = (struct job){ { { pid_of(index), pid_of(index) + 1 },
			       11 + 2 * (uint32_t)index,
			       client->submitted++ - 100,
			       simulation->driver->ring,
			       .id = ++simulation->job_ids },
			     simulation->now,
			     around(simulation, habit->job_ns) };
	if (habit->burst_period_ns && simulation->now >= client->burst_ns) {
		job->left_ns = around(simulation, 18 * MS);
		client->burst_ns = simulation->now + around(simulation, habit->burst_period_ns);
	}
	job_submit(simulation->rig, simulation->now, &job->names);
	client->next_ns = simulation->now + around(simulation, habit->pause_ns);
	if (index == GAME && client->submitted % FRAME_JOBS == 0) {
		assert_true(simulation->wait_count < WAIT_LIMIT);
		simulation->is_waiting = true;
		simulation->waits[simulation->wait_count].begin_ns = simulation->now + US;
	}
}

/* Like real jobs, it depends on the one before it, and on a stranger's that is long done. */
static void dispatch(struct simulation *simulation, int index)
{
	struct client *client = &simulation->clients[index];
	struct client *compositor = &simulation->clients[COMPOSITOR];
	const struct test_job *job = &job_at(client, client->dispatched)->names;

	if (compositor->finished > 20)
		job_depend(simulation->rig, simulation->now, job,
			   &job_at(compositor, compositor->finished - 20)->names, false);
	if (client->dispatched)
		job_depend(simulation->rig, simulation->now, job,
			   &job_at(client, client->dispatched - 1)->names, false);
	job_run(simulation->rig, simulation->now + 2 * US, job);
	client->dispatched++;
}

static int next_for_ring(struct simulation *simulation)
{
	int64_t oldest_ns = simulation->now;
	int next = NOBODY;

	for (int i = 1; i <= simulation->client_count; i++) {
		int index = (simulation->last_dispatched + i) % simulation->client_count;
		struct client *client = &simulation->clients[index];
		int64_t submit_ns = job_at(client, client->dispatched)->submit_ns;

		if (client->dispatched == client->submitted || submit_ns >= oldest_ns)
			continue;
		if (simulation->driver->takes_turns)
			return index;
		oldest_ns = submit_ns;
		next = index;
	}
	return next;
}

static void schedule_ring(struct simulation *simulation)
{
	int next = simulation->ring_count < RING_DEPTH ? next_for_ring(simulation) : NOBODY;

	if (next != NOBODY) {
		dispatch(simulation, next);
		simulation->ring[simulation->ring_count++] = simulation->last_dispatched = next;
	}
	simulation->holder = simulation->ring_count ? simulation->ring[0] : NOBODY;
}

static bool has_work(const struct simulation *simulation, int index)
{
	return index != NOBODY &&
	       simulation->clients[index].finished < simulation->clients[index].dispatched;
}

/* A slice can be long, since a job gives way only at certain points. */
static void schedule_slices(struct simulation *simulation)
{
	int last = simulation->holder;

	for (int i = 0; i < simulation->client_count; i++) {
		if (simulation->clients[i].dispatched < simulation->clients[i].submitted)
			dispatch(simulation, i);
	}
	if (has_work(simulation, last) && simulation->now < simulation->slice_end_ns)
		return;
	simulation->holder = NOBODY;
	for (int i = simulation->client_count; i > 0; i--) {
		if (has_work(simulation, (last + i) % simulation->client_count))
			simulation->holder = (last + i) % simulation->client_count;
	}
	if (simulation->holder != NOBODY)
		simulation->slice_end_ns = simulation->now + around(simulation, 8 * MS);
}

/* Every other wait names its fence, as GEM_WAIT and WAIT_CS do. */
static void end_wait(struct simulation *simulation, const struct test_job *job, int64_t signal_ns)
{
	int64_t begin_ns = simulation->waits[simulation->wait_count++].begin_ns;
	int64_t end_ns = signal_ns + random_between(&simulation->seed, 20 * US, 400 * US);

	if (simulation->wait_count % 2) {
		syncobj_wait(simulation->rig, job->submitter, begin_ns, end_ns);
	} else {
		rig_fire(simulation->rig, begin_ns, job->submitter, "dma_fence_wait_start",
			 "context=%u seqno=%u", job->context, job->seqno);
		job_fire_i915(simulation->rig, begin_ns, job->submitter, "wait_begin", job, false);
		job_fire_i915(simulation->rig, end_ns, job->submitter, "wait_end", job, false);
		rig_fire(simulation->rig, end_ns, job->submitter, "dma_fence_wait_end",
			 "context=%u seqno=%u", job->context, job->seqno);
	}
	simulation->is_waiting = false;
	simulation->clients[GAME].next_ns = end_ns + around(simulation, habits[GAME].pause_ns);
}

static void work(struct simulation *simulation, int index)
{
	struct client *client = &simulation->clients[index];
	struct job *job = job_at(client, client->finished);

	if (simulation->is_waiting)
		simulation->waits[simulation->wait_count].held_ns[index] += TICK_NS;
	job->left_ns -= TICK_NS;
	if (job->left_ns > 0)
		return;

	int64_t signal_ns =
		simulation->now + random_between(&simulation->seed, 5 * US, TICK_NS - 1);
	bool is_awaited =
		++client->finished == client->submitted && index == GAME && simulation->is_waiting;

	if (is_awaited || !simulation->driver->signals_if_asked)
		job_signal(simulation->rig, signal_ns, &job->names);
	if (is_awaited)
		end_wait(simulation, &job->names, signal_ns);
	if (simulation->ring_count) {
		simulation->ring[0] = simulation->ring[1];
		simulation->ring_count--;
	}
}

static void tick(struct simulation *simulation)
{
	for (int i = 0; i < simulation->client_count; i++) {
		if (simulation->now % NS_PER_S == 0)
			retire(simulation, &simulation->clients[i]);
		if (simulation->now >= simulation->clients[i].next_ns &&
		    !(i == GAME && simulation->is_waiting))
			submit(simulation, i);
	}
	if (simulation->driver->is_time_sliced)
		schedule_slices(simulation);
	else
		schedule_ring(simulation);
	if (simulation->holder != NOBODY)
		work(simulation, simulation->holder);
}

static void judge(void *context, const struct wait_span *wait)
{
	struct simulation *simulation = context;
	const struct true_wait *truth = &simulation->waits[simulation->judged++];
	const struct blame *blames = wait->behind.items;
	int holder = COMPOSITOR;

	assert_int_equal(wait->start_ns, RIG_START_NS + truth->begin_ns);
	simulation->blames += (int)wait->behind.count;
	if (!wait->is_stall)
		return;
	simulation->stalls++;
	for (int i = holder; i < CLIENT_COUNT; i++) {
		if (truth->held_ns[i] > truth->held_ns[holder])
			holder = i;
	}
	if (truth->held_ns[holder] <= wait->duration_ns / 4) {
		simulation->named_first += wait->behind.count == 0;
		return;
	}
	simulation->held_up_stalls++;
	for (size_t i = 0; i < wait->behind.count; i++) {
		assert_int_not_equal(blames[i].client.pid, pid_of(GAME));
		simulation->estimates += blames[i].ns != NOT_MEASURED;
		if (blames[i].client.pid != pid_of(holder))
			continue;
		simulation->listed++;
		simulation->named_first += i == 0;
		simulation->close_estimates +=
			llabs(blames[i].ns - truth->held_ns[holder]) < 200 * US;
	}
}

/* The caller frees it. */
static struct simulation *simulate(const struct driver *driver, int client_count, uint64_t seed)
{
	struct simulation *simulation = allocate(1, sizeof(*simulation));
	struct account_options options = { .stall_ns = 8 * MS,
					   .observer = { .context = simulation, .wait = judge } };

	simulation->driver = driver;
	simulation->rig = rig_create(driver->kernel, driver->events, RIG_BINARY, &options);
	simulation->seed = seed;
	simulation->client_count = client_count;
	for (; simulation->now < RUN_NS; simulation->now += TICK_NS)
		tick(simulation);

	const struct snapshot *total = rig_total(simulation->rig);

	assert_no_warning(total);
	assert_int_equal(simulation->judged, simulation->wait_count);
	for (int i = 0; i < client_count; i++)
		assert_int_equal(client_with_pid(total, pid_of(i))->requests,
				 simulation->clients[i].submitted);
	rig_destroy(simulation->rig);
	return simulation;
}

static void the_holder_is_named(void **state)
{
	const struct driver *driver = *state;
	struct simulation *shared = simulate(driver, CLIENT_COUNT, 1);
	struct simulation *alone = simulate(driver, 1, 2);

	print_message("# %d stalls, %d held up: right first %d, listed %d\n", shared->stalls,
		      shared->held_up_stalls, shared->named_first, shared->listed);
	assert_true(shared->held_up_stalls >= 150);
	assert_true(shared->stalls - shared->held_up_stalls >= 10);
	if (driver->is_time_sliced) {
		assert_int_equal(shared->listed, shared->held_up_stalls);
		assert_true(shared->named_first * 2 > shared->stalls);
		assert_int_equal(shared->estimates, 0);
	} else {
		assert_true(shared->named_first * 100 >= shared->stalls * 99);
		assert_true(shared->close_estimates * 100 >= shared->held_up_stalls * 99);
	}
	assert_true(alone->stalls >= 10);
	assert_int_equal(alone->blames, 0);
	free(shared);
	free(alone);
}

#define ON(name, ...) \
	{ \
		name, the_holder_is_named, .initial_state = &(struct driver) \
		{ \
			__VA_ARGS__ \
		} \
	}

int main(void)
{
	const struct CMUnitTest tests[] = {
		ON("amdgpu on 6.1", "6.1", AMDGPU_EVENTS " " OLD_SCHEDULER_EVENTS " " FENCE_EVENTS,
		   "gfx", .takes_turns = true),
		ON("amdgpu on 6.12", "6.12",
		   AMDGPU_EVENTS " " OLD_SCHEDULER_EVENTS " " FENCE_EVENTS, .ring = "gfx_0.0.0"),
		ON("amdgpu on 6.17", "6.17", AMDGPU_EVENTS " " SCHEDULER_EVENTS " " FENCE_EVENTS,
		   .ring = "gfx_0.0.0"),
		ON("i915 on 6.12", "6.12", I915_EVENTS " " FENCE_EVENTS, "", .is_time_sliced = true,
		   .signals_if_asked = true),
		ON("xe on 6.12", "6.12", XE_EVENTS " " OLD_SCHEDULER_EVENTS " " FENCE_EVENTS,
		   "rcs3", .is_time_sliced = true),
		ON("xe on 6.17", "6.17", XE_EVENTS " " SCHEDULER_EVENTS " " FENCE_EVENTS, "rcs3",
		   .is_time_sliced = true),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
