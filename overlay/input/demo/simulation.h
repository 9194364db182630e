/*
 * Threads that share a GPU's engines. Each engine takes jobs in the order of their submission, two
 * at a time, and runs them one by one, as an amdgpu ring does. The same seed gives the same run.
 */
#ifndef DEMO_SIMULATION_H
#define DEMO_SIMULATION_H

#include "common/base.h"

enum { ACTOR_LIMIT = 8, STEP_LIMIT = 5, SIMULATED_ENGINE_LIMIT = 4 };

enum awaited_job {
	AWAITS_NOTHING,
	AWAITS_THIS_ROUND,
	AWAITS_LAST_ROUND, /* as a game does that keeps one frame in flight */
};

/* A thread that goes round its steps, then waits for the last job of a round. */
struct actor {
	const char *process_name, *thread_name;
	int32_t pid, tid;
	int64_t period_us; /* 0 to go as fast as it can */
	struct actor_step {
		int64_t cpu_us, gpu_us; /* no GPU time after the last */
		unsigned engine;
	} steps[STEP_LIMIT];
	enum awaited_job awaits;
	int jitter_percent; /* of each time */
	int swell_percent;  /* of its GPU times, over some seconds */
	/* Now and then its first job takes this much longer, give or take a third. */
	int64_t burst_us, burst_period_ms;
};

/* All of its times are settled when it is submitted. */
struct simulated_job {
	unsigned actor, engine;
	uint32_t seqno; /* counts this actor's jobs on this engine */
	int64_t submit_ns, run_ns, start_ns, finish_ns; /* run: when the engine took it in */
};

struct simulation_observer {
	void *context;
	void (*job)(void *context, const struct simulated_job *job);
	/* `awaited` may have finished already. */
	void (*wait)(void *context, const struct simulated_job *awaited, int64_t begin_ns,
		     int64_t end_ns);
	/* Optional: how much longer the first step of the round that begins now takes. */
	int64_t (*delay)(void *context, unsigned actor, int64_t now_ns);
};

struct simulation {
	const struct actor *actors;
	size_t actor_count;
	struct simulation_observer observer;
	uint64_t seed;
	struct actor_state {
		int64_t next_ns, round_ns, burst_ns;
		unsigned step;
		uint32_t seqnos[SIMULATED_ENGINE_LIMIT];
		struct simulated_job last_round;
	} states[ACTOR_LIMIT];
	int64_t finishes_ns[SIMULATED_ENGINE_LIMIT][2]; /* of each engine's last two jobs */
};

void simulation_init(struct simulation *simulation, const struct actor *actors, size_t actor_count,
		     uint64_t seed, int64_t start_ns, struct simulation_observer observer);

/* Afterwards the observer has heard of everything before `end_ns`, and of some later things. */
void simulation_run_until(struct simulation *simulation, int64_t end_ns);

/* `value`, give or take up to `percent`. */
int64_t simulation_vary(struct simulation *simulation, int64_t value, int percent);

#endif
