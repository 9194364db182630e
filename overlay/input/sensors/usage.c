#include "usage.h"

#include "common/own_events.h"

#include <math.h>
#include <string.h>

/* A counter may dip for a while, and the kernel's rule is to stay with the highest value. */
static int64_t raise_to(int64_t *highest, int64_t value)
{
	int64_t growth = max_i64(max_i64(value, 0) - max_i64(*highest, 0), 0);

	*highest = max_i64(*highest, value);
	return growth;
}

static struct engine_usage advance_engine(struct fdinfo_engine *known,
					  const struct fdinfo_engine *now, int64_t period_ns)
{
	int64_t busy_ns = raise_to(&known->busy_ns, now->busy_ns);
	int64_t cycles = raise_to(&known->cycles, now->cycles);
	int64_t total_before = known->total_cycles;

	/* This one is the GPU's timestamp. Before Xe2 it has 36 bits, and wraps within an hour. */
	known->total_cycles = now->total_cycles;
	known->capacity = now->capacity;
	if (now->busy_ns >= 0)
		return (struct engine_usage){ busy_ns, period_ns };
	if (total_before < 0 || now->total_cycles <= total_before)
		return (struct engine_usage){ 0 };

	int64_t total_cycles = now->total_cycles - total_before;
	double share = fmin((double)cycles / (double)total_cycles, now->capacity);

	return (struct engine_usage){ llround(share * (double)period_ns), period_ns };
}

/* FDINFO_ENGINE_LIMIT if there is no room. amdgpu lists an engine only once it has been used. */
static size_t engine_index(struct fdinfo *known, const struct fdinfo_engine *engine)
{
	size_t index = 0;

	while (index < known->engine_count && strcmp(known->engines[index].name, engine->name) != 0)
		index++;
	if (index == known->engine_count && index < FDINFO_ENGINE_LIMIT) {
		known->engines[index] = (struct fdinfo_engine){ .total_cycles = -1 };
		memcpy(known->engines[index].name, engine->name, sizeof(engine->name));
		known->engine_count++;
	}
	return index;
}

void client_usage_advance(struct client_usage *usage, const struct fdinfo *info, int64_t time_ns)
{
	if (!usage->is_known)
		*usage = (struct client_usage){ *info, time_ns, true, { { 0 } } };
	if (time_ns <= usage->read_at_ns)
		return;
	memset(usage->engines, 0, sizeof(usage->engines));
	for (size_t i = 0; i < info->engine_count; i++) {
		size_t index = engine_index(&usage->info, &info->engines[i]);

		if (index < FDINFO_ENGINE_LIMIT)
			usage->engines[index] =
				advance_engine(&usage->info.engines[index], &info->engines[i],
					       time_ns - usage->read_at_ns);
	}
	usage->info.memory_bytes = info->memory_bytes;
	usage->info.vram_bytes = info->vram_bytes;
	usage->read_at_ns = time_ns;
}

void process_usage_clear(struct process_usage *process)
{
	process->engine_count = 0;
	process->memory_bytes = -1;
	process->is_unreadable = false;
}

void process_usage_add_engine(struct process_usage *process, const char *device, const char *engine,
			      uint32_t capacity, const struct engine_usage *usage)
{
	struct event *event = process->engines, *end = event + process->engine_count;

	while (event < end && (strcmp(event->usage.device, device) != 0 ||
			       strcmp(event->usage.engine, engine) != 0))
		event++;
	if (event == end) {
		if (process->engine_count == ARRAY_LENGTH(process->engines))
			return;
		process->engine_count++;
		*event = (struct event){ .kind = EVENT_USAGE,
					 .usage = { 0, 0, capacity, device, engine } };
	}
	event->usage.busy_ns = add_saturating(event->usage.busy_ns, usage->busy_ns);
	event->usage.period_ns = max_i64(event->usage.period_ns, usage->period_ns);
}

void process_usage_add_memory(struct process_usage *process, int64_t bytes)
{
	if (bytes >= 0)
		process->memory_bytes = add_saturating(max_i64(process->memory_bytes, 0), bytes);
}

void process_usage_add(struct process_usage *process, const struct client_usage *usage,
		       const char *device, bool is_fresh)
{
	for (size_t i = 0; is_fresh && i < usage->info.engine_count; i++) {
		if (usage->engines[i].period_ns > 0)
			process_usage_add_engine(process, device, usage->info.engines[i].name,
						 usage->info.engines[i].capacity,
						 &usage->engines[i]);
	}
	if (usage->is_known)
		process_usage_add_memory(process, usage->info.memory_bytes);
}

void process_usage_put(struct process_usage *process, int32_t pid, int64_t time_ns,
		       const struct record_sink *sink)
{
	for (size_t i = 0; i < process->engine_count; i++) {
		process->engines[i].time_ns = time_ns;
		process->engines[i].pid = pid;
		own_event_put(sink, &process->engines[i]);
	}
	if (process->memory_bytes >= 0 || process->is_unreadable)
		own_event_put(sink, &(struct event){ .kind = EVENT_MEMORY,
						     .time_ns = time_ns,
						     .pid = pid,
						     .memory_bytes = process->memory_bytes });
}
