/*
 * A scheduler that acts at random, one thing in each tick, and writes the records that the kernel
 * would. It works out each thread's critical path forwards, as the ticks pass, so it shares no
 * method with the walk that it checks.
 */
#ifndef TESTS_SIM_SCHEDULER_H
#define TESTS_SIM_SCHEDULER_H

#include "common/path_state.h"
#include "overlay/capture/sched/timelines.h"

enum { SIM_TICKS = 3000, SIM_THREAD_LIMIT = 64, SIM_CPU_LIMIT = 4, SIM_RING_SIZE = 4096 };

/* Thread 0 presents, and never exits. Even threads are the game's. */
enum { SIM_GAME_PID = 100, SIM_DISPLAY_PID = 103 };

#define SIM_TICK_NS (100 * NS_PER_US)

struct sim_thread {
	struct sched_task ids;
	enum activity activity; /* ACTIVITY_UNKNOWN before its birth and after its exit */
	uint32_t cpu, flags;
	int64_t asleep_since, ticks_run; /* the second, since its last sleep */
	/* Its latest sleeps, if they timed out one after another. */
	struct {
		int64_t count, since, last_length;
	} timeouts;
	/* Its wake-up, until it runs or moves; `label` is 0 otherwise. */
	struct {
		int64_t tick;
		uint64_t label;
		int32_t waker;
	} woken;
	uint64_t path[SIM_TICKS];      /* a label for each tick */
	int32_t started_by[SIM_TICKS]; /* its waker, for each tick of a prompt start */
};

struct sim {
	uint64_t seed;
	int64_t tick;
	uint32_t thread_count, cpu_count;
	struct sim_thread threads[SIM_THREAD_LIMIT];
	struct sim_thread *holders[SIM_CPU_LIMIT]; /* NULL while idle */
	int64_t switched_at[SIM_CPU_LIMIT];
	int64_t lost_tick; /* a switch or wake-up of this tick is not written */
	struct sched_record records[SIM_CPU_LIMIT * SIM_RING_SIZE];
	struct sched_cpu cpus[SIM_CPU_LIMIT];
	struct sched_rings rings;
};

/* `ring_size` is a power of two, up to SIM_RING_SIZE. The caller frees it. */
struct sim *sim_create(uint64_t seed, uint32_t ring_size);
void sim_run_until(struct sim *sim, int64_t tick);

/* Runs on until thread 0 has a CPU, as it must to present. False if the ticks ran out. */
bool sim_run_until_present(struct sim *sim);

static inline int64_t sim_time(int64_t tick)
{
	return NS_PER_S + tick * SIM_TICK_NS;
}

/* A label is that of a state, wrapped in each thread of the chain, from the last to the first. */
static inline uint64_t sim_wrap(uint64_t label, int32_t tid)
{
	return (label + 1) * UINT64_C(0x9e3779b97f4a7c15) + (uint32_t)tid;
}

#endif
