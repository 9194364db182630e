#include "nvidia.h"

#include "common/attribute.h"

#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

/* The driver samples 1 to 6 times a second, so more readings would only cost more. */
#define SHORTEST_PERIOD_NS (400 * NS_PER_MS)
#define RETRY_PERIOD_NS (10 * NS_PER_S)
#define STALE_NS (3 * NS_PER_S)

enum { EXIT_TIMEOUT_S = 1 };

enum order { ORDER_NONE, ORDER_READ, ORDER_RELEASE, ORDER_EXIT };

struct nvidia {
	struct card card; /* with a folder of its own, since the thread may outlive the sensors */
	pthread_t thread;

	/* The thread's own. */
	struct nvml_reader reader;
	struct nvidia_reading next;

	pthread_mutex_t lock;
	pthread_cond_t has_order;
	enum order order;
	uint32_t kinds;
	struct nvidia_reading finished;
	bool has_finished;

	/* The caller's own. */
	struct nvidia_reading latest;
	bool is_held;
	int64_t due_ns, taken_at_ns;
	int64_t shares_at_ns, period_ns; /* a period of 0: no shares in this refresh */
};

static enum order await_order(struct nvidia *nvidia, uint32_t *kinds)
{
	pthread_mutex_lock(&nvidia->lock);
	while (nvidia->order == ORDER_NONE)
		pthread_cond_wait(&nvidia->has_order, &nvidia->lock);

	enum order order = nvidia->order;

	nvidia->order = ORDER_NONE;
	*kinds = nvidia->kinds;
	pthread_mutex_unlock(&nvidia->lock);
	return order;
}

static void *serve(void *context)
{
	struct nvidia *nvidia = context;
	enum order order;
	uint32_t kinds;

	do {
		order = await_order(nvidia, &kinds);
		if (order == ORDER_READ)
			nvml_reader_read(&nvidia->reader, &nvidia->card, kinds, &nvidia->next);
		else
			nvml_reader_close(&nvidia->reader);
		pthread_mutex_lock(&nvidia->lock);
		nvidia->has_finished = order == ORDER_READ;
		nvidia->finished = nvidia->next;
		pthread_mutex_unlock(&nvidia->lock);
	} while (order != ORDER_EXIT);
	return NULL;
}

/* It replaces an order that the thread has not begun. */
static void give_order(struct nvidia *nvidia, enum order order, uint32_t kinds)
{
	pthread_mutex_lock(&nvidia->lock);
	nvidia->order = order;
	nvidia->kinds = kinds;
	pthread_cond_signal(&nvidia->has_order);
	pthread_mutex_unlock(&nvidia->lock);
}

static void free_nvidia(struct nvidia *nvidia)
{
	folder_close(nvidia->card.folder);
	free(nvidia);
}

struct nvidia *nvidia_create(const struct card *card)
{
	if (strcmp(card->driver, "nvidia") != 0)
		return NULL;

	struct nvidia *nvidia = allocate(1, sizeof(*nvidia));
	sigset_t all, before;

	nvidia->card = *card;
	nvidia->card.folder = folder_open(card->folder, ".");
	pthread_mutex_init(&nvidia->lock, NULL);
	pthread_cond_init(&nvidia->has_order, NULL);
	/* Signals are the main loop's. */
	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &before);

	int failure = pthread_create(&nvidia->thread, NULL, serve, nvidia);

	pthread_sigmask(SIG_SETMASK, &before, NULL);
	if (!failure)
		return nvidia;
	free_nvidia(nvidia);
	return NULL;
}

void nvidia_destroy(struct nvidia *nvidia)
{
	struct timespec deadline;

	if (!nvidia)
		return;
	give_order(nvidia, ORDER_EXIT, 0);
	clock_gettime(CLOCK_REALTIME, &deadline);
	deadline.tv_sec += EXIT_TIMEOUT_S;
	/* On a hung GPU a call may never return. The thread then keeps its memory. */
	if (pthread_timedjoin_np(nvidia->thread, NULL, &deadline) == 0)
		free_nvidia(nvidia);
	else
		pthread_detach(nvidia->thread);
}

static bool take_reading(struct nvidia *nvidia)
{
	pthread_mutex_lock(&nvidia->lock);

	bool is_new = nvidia->has_finished && nvidia->is_held;

	if (is_new)
		nvidia->latest = nvidia->finished;
	nvidia->has_finished = false;
	pthread_mutex_unlock(&nvidia->lock);
	return is_new;
}

const struct nvidia_reading *nvidia_poll(struct nvidia *nvidia, uint32_t kinds, int64_t time_ns)
{
	const struct nvidia_reading *reading = take_reading(nvidia) ? &nvidia->latest : NULL;

	nvidia->period_ns = 0;
	if (!nvidia->is_held)
		nvidia->shares_at_ns = time_ns;
	if (reading) {
		nvidia->taken_at_ns = time_ns;
		if (reading->failure.text[0] && !reading->gauges.count)
			nvidia->due_ns = time_ns + RETRY_PERIOD_NS;
		if (reading->has_shares) {
			nvidia->period_ns = time_ns - nvidia->shares_at_ns;
			nvidia->shares_at_ns = time_ns;
		}
	} else if (time_ns - nvidia->taken_at_ns > STALE_NS) {
		nvidia->latest.process_count = 0;
	}
	if (time_ns >= nvidia->due_ns) {
		give_order(nvidia, ORDER_READ, kinds);
		nvidia->is_held = true;
		nvidia->due_ns = time_ns + SHORTEST_PERIOD_NS;
	}
	return reading;
}

void nvidia_release(struct nvidia *nvidia)
{
	if (nvidia->is_held)
		give_order(nvidia, ORDER_RELEASE, 0);
	nvidia->is_held = false;
	nvidia->latest.process_count = 0;
}

size_t nvidia_process_count(const struct nvidia *nvidia)
{
	return nvidia ? nvidia->latest.process_count : 0;
}

int32_t nvidia_pid_at(const struct nvidia *nvidia, size_t index)
{
	return nvidia->latest.processes[index].pid;
}

bool nvidia_add_usage(const struct nvidia *nvidia, int32_t pid, struct process_usage *usage)
{
	for (size_t i = 0; i < nvidia_process_count(nvidia); i++) {
		const struct nvidia_process *process = &nvidia->latest.processes[i];

		if (process->pid != pid)
			continue;
		process_usage_add_memory(usage, process->memory_bytes);
		for (size_t e = 0; nvidia->period_ns > 0 && e < NVIDIA_ENGINE_COUNT; e++) {
			struct engine_usage part = { nvidia->period_ns * process->percent[e] / 100,
						     nvidia->period_ns };

			process_usage_add_engine(usage, nvidia->card.device, nvidia_engine_names[e],
						 1, &part);
		}
		return true;
	}
	return false;
}
