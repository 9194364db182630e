#include "simulation.h"

#include <stdlib.h>

enum { SCHEDULING_NS = 15000, WAKING_NS = 25000, POLL_NS = 2000, SWELL_PERIOD_MS = 9000 };

int64_t simulation_vary(struct simulation *simulation, int64_t value, int percent)
{
	simulation->seed = simulation->seed * UINT64_C(2862933555777941757) + 3037000493;

	int64_t thousandths = (int64_t)(simulation->seed >> 33) % 2001 - 1000;

	return value + value * percent * thousandths / 100000;
}

void simulation_init(struct simulation *simulation, const struct actor *actors, size_t actor_count,
		     uint64_t seed, int64_t start_ns, struct simulation_observer observer)
{
	*simulation = (struct simulation){
		.actors = actors, .actor_count = actor_count, .observer = observer, .seed = seed
	};
	for (size_t i = 0; i < actor_count; i++) {
		struct actor_state *state = &simulation->states[i];

		state->round_ns = start_ns + simulation_vary(simulation, 2 * NS_PER_MS, 90);
		state->next_ns = state->round_ns;
		state->burst_ns = start_ns + actors[i].burst_period_ms * NS_PER_MS * 2 / 5;
	}
}

static int64_t gpu_time_of(struct simulation *simulation, unsigned index)
{
	const struct actor *actor = &simulation->actors[index];
	struct actor_state *state = &simulation->states[index];
	int64_t ns = actor->steps[state->step].gpu_us * NS_PER_US;
	int64_t phase_ms = state->next_ns / NS_PER_MS % SWELL_PERIOD_MS;
	int64_t height = 4 * llabs(phase_ms - SWELL_PERIOD_MS / 2) - SWELL_PERIOD_MS;

	ns += ns * actor->swell_percent * height / SWELL_PERIOD_MS / 100;
	ns = simulation_vary(simulation, ns, actor->jitter_percent);
	if (actor->burst_us && state->step == 0 && state->next_ns >= state->burst_ns) {
		ns += simulation_vary(simulation, actor->burst_us * NS_PER_US, 33);
		state->burst_ns +=
			simulation_vary(simulation, actor->burst_period_ms * NS_PER_MS, 30);
	}
	return ns;
}

static struct simulated_job submit(struct simulation *simulation, unsigned index)
{
	struct actor_state *state = &simulation->states[index];
	unsigned engine = simulation->actors[index].steps[state->step].engine;
	int64_t *finishes_ns = simulation->finishes_ns[engine];
	struct simulated_job job = { .actor = index,
				     .engine = engine,
				     .seqno = ++state->seqnos[engine],
				     .submit_ns = state->next_ns };

	job.run_ns = max_i64(job.submit_ns, finishes_ns[0]) + SCHEDULING_NS;
	job.start_ns = max_i64(job.run_ns, finishes_ns[1]);
	job.finish_ns = job.start_ns + gpu_time_of(simulation, index);
	finishes_ns[0] = finishes_ns[1];
	finishes_ns[1] = job.finish_ns;
	simulation->observer.job(simulation->observer.context, &job);
	return job;
}

static void end_round(struct simulation *simulation, unsigned index,
		      const struct simulated_job *last)
{
	const struct actor *actor = &simulation->actors[index];
	struct actor_state *state = &simulation->states[index];
	const struct simulated_job *awaited =
		actor->awaits == AWAITS_LAST_ROUND ? &state->last_round : last;

	if (actor->awaits != AWAITS_NOTHING && awaited->seqno) {
		int64_t begin_ns = state->next_ns + SCHEDULING_NS;

		state->next_ns =
			awaited->finish_ns <= begin_ns
				? begin_ns + POLL_NS
				: awaited->finish_ns + simulation_vary(simulation, WAKING_NS, 60);
		simulation->observer.wait(simulation->observer.context, awaited, begin_ns,
					  state->next_ns);
	}
	state->last_round = *last;
	state->step = 0;
	state->round_ns = max_i64(state->round_ns + actor->period_us * NS_PER_US, state->next_ns);
	state->next_ns = state->round_ns;
	if (simulation->observer.delay)
		state->next_ns += simulation->observer.delay(simulation->observer.context, index,
							     state->next_ns);
}

static void take_step(struct simulation *simulation, unsigned index)
{
	const struct actor *actor = &simulation->actors[index];
	struct actor_state *state = &simulation->states[index];
	struct simulated_job job = submit(simulation, index);

	if (++state->step == STEP_LIMIT || !actor->steps[state->step].gpu_us)
		end_round(simulation, index, &job);
	state->next_ns += simulation_vary(simulation, actor->steps[state->step].cpu_us * NS_PER_US,
					  actor->jitter_percent);
}

void simulation_run_until(struct simulation *simulation, int64_t end_ns)
{
	for (;;) {
		unsigned first = 0;

		for (unsigned i = 1; i < simulation->actor_count; i++) {
			if (simulation->states[i].next_ns < simulation->states[first].next_ns)
				first = i;
		}
		if (simulation->states[first].next_ns >= end_ns)
			return;
		take_step(simulation, first);
	}
}
