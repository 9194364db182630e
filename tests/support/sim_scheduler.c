#include "sim_scheduler.h"

#include "random.h"

static uint32_t pick(struct sim *sim, uint32_t count)
{
	return (uint32_t)random_between(&sim->seed, 0, count - 1);
}

static struct sched_task ids_of(const struct sim_thread *thread)
{
	return thread ? thread->ids : (struct sched_task){ 0 };
}

static void write_record(struct sim *sim, uint32_t cpu, struct sched_record record)
{
	if (sim->tick == sim->lost_tick && record.kind != SCHED_MIGRATE)
		return;
	record.time_ns = sim_time(sim->tick);
	record.current = ids_of(sim->holders[cpu]);
	record.flags |= record.kind == SCHED_WAKE ? 0 : SCHED_CALLERS;
	sim->records[(size_t)cpu * sim->rings.size + sim->cpus[cpu].head++ % sim->rings.size] =
		record;
}

static struct sim_thread *add_thread(struct sim *sim, enum activity activity)
{
	int32_t index = (int32_t)sim->thread_count++, tid = SIM_GAME_PID + index;
	struct sim_thread *thread = &sim->threads[index];

	thread->ids = (struct sched_task){ index % 2 ? tid : SIM_GAME_PID, tid };
	thread->activity = activity;
	thread->cpu = pick(sim, sim->cpu_count);
	return thread;
}

struct sim *sim_create(uint64_t seed, uint32_t ring_size)
{
	struct sim *sim = allocate(1, sizeof(*sim));

	sim->seed = seed;
	sim->lost_tick = -1;
	sim->cpu_count = 1 + pick(sim, SIM_CPU_LIMIT);
	sim->rings = (struct sched_rings){ sim->records, sim->cpus, sim->cpu_count, ring_size,
					   sim_time(0) };
	for (uint32_t count = 2 + pick(sim, 10); count--;)
		add_thread(sim, ACTIVITY_READY);
	return sim;
}

/* NULL if there is none. SIM_CPU_LIMIT stands for any CPU. */
static struct sim_thread *find_thread(struct sim *sim, enum activity activity, uint32_t cpu)
{
	uint32_t first = pick(sim, sim->thread_count);

	for (uint32_t i = 0; i < sim->thread_count; i++) {
		struct sim_thread *thread = &sim->threads[(first + i) % sim->thread_count];

		if (thread->activity == activity && (cpu == SIM_CPU_LIMIT || thread->cpu == cpu))
			return thread;
	}
	return NULL;
}

/* A start within a tick, or ten on an idle CPU, only lengthens the sleep. */
static void start_thread(struct sim *sim, uint32_t cpu, struct sim_thread *thread)
{
	if (thread->woken.label && sim->switched_at[cpu] <= thread->woken.tick &&
	    sim->tick - thread->woken.tick <= (sim->holders[cpu] ? 1 : 10)) {
		for (int64_t tick = thread->woken.tick; tick < sim->tick; tick++) {
			thread->path[tick] = sim_wrap(thread->woken.label, thread->ids.tid);
			thread->started_by[tick] = thread->woken.waker;
		}
	}
	thread->woken.label = 0;
	thread->activity = ACTIVITY_RUNNING;
}

static void switch_to_next(struct sim *sim, uint32_t cpu, enum activity then, uint16_t flags)
{
	struct sim_thread *previous = sim->holders[cpu],
			  *next = find_thread(sim, ACTIVITY_READY, cpu);

	if (!next && (!previous || then == ACTIVITY_READY))
		return;
	write_record(sim, cpu,
		     (struct sched_record){ .kind = SCHED_SWITCH,
					    .other = ids_of(next),
					    .flags = previous ? flags : 0 });
	if (previous) {
		previous->activity = then;
		previous->flags = flags;
		previous->asleep_since = sim->tick;
	}
	if (next)
		start_thread(sim, cpu, next);
	sim->switched_at[cpu] = sim->tick;
	sim->holders[cpu] = next;
}

static const struct {
	uint16_t flags;
	enum path_state state;
} sleeps[] = {
	{ SCHED_ASLEEP | SCHED_UNINTERRUPTIBLE | SCHED_IO_WAIT, PATH_IO_WAIT },
	{ SCHED_ASLEEP | SCHED_UNINTERRUPTIBLE | SCHED_IO_WAIT | SCHED_MEMORY, PATH_MEMORY_WAIT },
	{ SCHED_ASLEEP | SCHED_STOPPED, PATH_STOPPED },
}, interrupts[] = {
	{ SCHED_BY_INTERRUPT, PATH_INTERRUPT },
	{ SCHED_BY_INTERRUPT | SCHED_BY_TIMER, PATH_TIMER },
	{ SCHED_BY_INTERRUPT | SCHED_BY_FENCE, PATH_FENCE },
};

/* Returns when the wait began that this sleep is the last of. */
static int64_t count_timeout(const struct sim *sim, struct sim_thread *thread,
			     enum path_state state)
{
	int64_t length = sim->tick - thread->asleep_since;
	int64_t count = thread->ticks_run <= 2 ? thread->timeouts.count : 0;
	bool was_retried = state == PATH_RUNNING && count >= 2 &&
			   4 * length <= 5 * thread->timeouts.last_length;

	if (!count)
		thread->timeouts.since = thread->asleep_since;
	thread->timeouts.count = state == PATH_TIMER ? count + 1 : 0;
	thread->timeouts.last_length = length;
	thread->ticks_run = 0;
	return was_retried ? thread->timeouts.since : thread->asleep_since;
}

/* To the thread that woke it and now waits for it, the time that its CPU took is its own. */
static uint64_t label_for(const struct sim_thread *waiter, const struct sim_thread *thread,
			  int64_t tick)
{
	return thread->started_by[tick] == waiter->ids.tid ? sim_wrap(PATH_RUNNING, thread->ids.tid)
							   : thread->path[tick];
}

/* `state` is PATH_RUNNING for a wake-up by the CPU's holder. */
static void wake(struct sim *sim, uint32_t cpu, struct sim_thread *thread, uint16_t flags,
		 enum path_state state)
{
	struct sim_thread *waker = sim->holders[cpu];

	if (state == PATH_RUNNING && waker->ids.pid == SIM_DISPLAY_PID)
		state = PATH_DISPLAY;
	for (size_t i = 0; i < ARRAY_LENGTH(sleeps); i++)
		state = thread->flags == sleeps[i].flags ? sleeps[i].state : state;

	/* A server only passes on what the game's thread did, whatever else woke it before. */
	bool is_relayed = state == PATH_RUNNING && waker->ids.pid == SIM_GAME_PID &&
			  thread->ids.pid != SIM_GAME_PID;

	int64_t since = count_timeout(sim, thread, state);

	thread->woken.tick = sim->tick;
	thread->woken.label = state == PATH_RUNNING ? sim_wrap(state, waker->ids.tid) : state;
	thread->woken.waker = 0;
	if (waker && !(flags & (SCHED_BY_INTERRUPT | SCHED_BY_FENCE))) {
		waker->timeouts.count = 0;
		thread->woken.waker = waker->ids.tid;
	}
	for (int64_t tick = is_relayed ? 0 : since; tick < sim->tick; tick++) {
		thread->path[tick] =
			sim_wrap(state == PATH_RUNNING ? label_for(thread, waker, tick) : state,
				 thread->ids.tid);
		thread->started_by[tick] = 0;
	}
	write_record(sim, cpu,
		     (struct sched_record){ .kind = SCHED_WAKE,
					    .other = thread->ids,
					    .flags = (uint16_t)(thread->flags | flags) });
	thread->activity = ACTIVITY_READY;
	thread->cpu = pick(sim, sim->cpu_count);
}

static void wake_one(struct sim *sim, uint32_t cpu)
{
	struct sim_thread *thread = find_thread(sim, ACTIVITY_ASLEEP, SIM_CPU_LIMIT);
	uint32_t kind = pick(sim, sim->holders[cpu] ? 12 : ARRAY_LENGTH(interrupts));

	if (!thread)
		return;
	if (kind >= ARRAY_LENGTH(interrupts))
		wake(sim, cpu, thread,
		     sim->holders[cpu]->ids.pid == SIM_DISPLAY_PID && kind % 2 ? SCHED_BY_FENCE : 0,
		     PATH_RUNNING);
	else if (thread->flags == SCHED_ASLEEP || interrupts[kind].state != PATH_FENCE)
		wake(sim, cpu, thread, interrupts[kind].flags, interrupts[kind].state);
}

static void migrate_one(struct sim *sim, uint32_t cpu)
{
	struct sim_thread *thread = find_thread(sim, ACTIVITY_READY, SIM_CPU_LIMIT);

	if (!thread || thread->cpu == cpu)
		return;
	write_record(sim, cpu,
		     (struct sched_record){ .kind = SCHED_MIGRATE,
					    .other = thread->ids,
					    .from_cpu = thread->cpu });
	thread->cpu = cpu;
	thread->woken.label = 0;
}

static void fork_or_exit(struct sim *sim, uint32_t cpu)
{
	if (!sim->holders[cpu])
		return;
	if (pick(sim, 2) && sim->holders[cpu] != sim->threads) {
		switch_to_next(sim, cpu, ACTIVITY_UNKNOWN, SCHED_ASLEEP);
	} else if (sim->thread_count < SIM_THREAD_LIMIT) {
		struct sim_thread *child = add_thread(sim, ACTIVITY_ASLEEP);

		wake(sim, cpu, child, SCHED_ASLEEP | SCHED_NEW, PATH_RUNNING);
	}
}

static void act(struct sim *sim)
{
	uint32_t cpu = pick(sim, sim->cpu_count), roll = pick(sim, 100), kind = pick(sim, 12);

	if (roll < 25)
		switch_to_next(sim, cpu, ACTIVITY_ASLEEP,
			       kind < ARRAY_LENGTH(sleeps) ? sleeps[kind].flags : SCHED_ASLEEP);
	else if (roll < 45)
		switch_to_next(sim, cpu, ACTIVITY_READY, 0);
	else if (roll < 70)
		wake_one(sim, cpu);
	else if (roll < 78)
		migrate_one(sim, cpu);
	else if (roll < 80)
		fork_or_exit(sim, cpu);
	else if (sim->holders[cpu])
		write_record(sim, cpu, (struct sched_record){ .kind = SCHED_SAMPLE });
}

static void label_tick(struct sim *sim)
{
	for (uint32_t i = 0; i < sim->thread_count; i++) {
		struct sim_thread *thread = &sim->threads[i];
		const struct sim_thread *holder = sim->holders[thread->cpu];
		uint64_t label = holder ? sim_wrap(PATH_PREEMPTED, holder->ids.tid) : PATH_READY;

		thread->ticks_run += holder == thread;
		thread->path[sim->tick] =
			sim_wrap(holder == thread ? PATH_RUNNING : label, thread->ids.tid);
	}
}

void sim_run_until(struct sim *sim, int64_t tick)
{
	for (; sim->tick < tick; sim->tick++) {
		act(sim);
		label_tick(sim);
	}
}

bool sim_run_until_present(struct sim *sim)
{
	while (sim->tick < SIM_TICKS && sim->threads[0].activity != ACTIVITY_RUNNING)
		sim_run_until(sim, sim->tick + 1);
	return sim->threads[0].activity == ACTIVITY_RUNNING;
}
