/*
 * Switches threads as a game under Proton does: in each frame its main thread hands jobs to a pool
 * of workers, and waits for each on a futex. It plays until it is ended.
 *
 *   busy_game FPS SWITCHES_A_SECOND HITCH_EVERY_FRAMES HITCH_MS
 *
 * A hitch is more of the same work, so its path is as long as a path can be.
 */
#include "tests/support/game_window.h"

#include <pthread.h>
#include <semaphore.h>
#include <stdlib.h>

enum { WORKERS = 8 };

static sem_t asked[WORKERS], done;

static void *serve(void *semaphore)
{
	while (sem_wait(semaphore) == 0)
		sem_post(&done);
	return NULL;
}

/* The threads share one CPU, so that each job is exactly two switches. */
static void start_workers(void)
{
	cpu_set_t cpus = { 0 };
	pthread_t thread;

	CPU_SET((size_t)sched_getcpu(), &cpus);
	sched_setaffinity(0, sizeof(cpus), &cpus);
	sched_setscheduler(0, SCHED_BATCH, &(struct sched_param){ 0 });
	sem_init(&done, false, 0);
	for (size_t i = 0; i < WORKERS; i++) {
		sem_init(&asked[i], false, 0);
		pthread_create(&thread, NULL, serve, &asked[i]);
	}
}

static void run_jobs(int64_t count)
{
	for (int64_t i = 0; i < count; i++) {
		sem_post(&asked[i % WORKERS]);
		sem_wait(&done);
	}
}

int main(int argc, char **argv)
{
	if (argc != 5)
		return EXIT_USAGE;

	int64_t fps = strtol(argv[1], NULL, 10), switches = strtol(argv[2], NULL, 10);
	int64_t every = strtol(argv[3], NULL, 10), hitch_ns = strtol(argv[4], NULL, 10) * NS_PER_MS;
	struct game_window window;

	game_window_init(&window);
	start_workers();
	for (int64_t frame = 1; !xcb_connection_has_error(window.x11.xcb); frame++) {
		int64_t length_ns = every && frame % every == 0 ? hitch_ns : NS_PER_S / fps;

		run_jobs(switches * length_ns / NS_PER_S / 2);
		game_window_present(&window, length_ns);
	}
	return EXIT_FAILURE;
}
