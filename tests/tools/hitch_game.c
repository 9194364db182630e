/*
 * A game that stutters for reasons that it knows, and prints each as a line of JSON: the frame's
 * span, the cause and the culprit. Every other round of causes goes through a chain of threads.
 *
 *   hitch_game HITCHES PERIOD_MS FILE [CAUSE...]
 *
 * With no HITCHES it plays steadily until it is ended. A period of 0 leaves it uncapped. FILE is
 * for it to write and read, on a real disk. It needs root, to outrank the machine's other work.
 */
#include "tests/support/game_window.h"
#include "tests/support/random.h"

#include <arpa/inet.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <math.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <unistd.h>

enum { FRAMES_BETWEEN = 6, FRAMES_BEFORE = 100 };
enum { BLOCK = 8 << 20, FILE_BLOCKS = 4, PIECE = 4096 };
enum { PAGED_SIZE = 4 << 20 };

#define WORK_NS (3 * NS_PER_MS)
#define TIMEOUT_NS (7 * NS_PER_MS)

/* A thread or process that does a job for whoever asks, who sleeps meanwhile. */
struct worker {
	const char *name;
	void (*job)(int64_t until_ns);
	int64_t until_ns;
	sem_t asked, done;
};

enum { JOB_WORKER, LOADER, COMPILER, THREAD_COUNT, SERVER = THREAD_COUNT, HOG, WORKER_COUNT };

static struct worker *workers; /* in shared memory */
static struct game_window window;
static int64_t period_ns;
static int file_fd, socket_fd;
static pid_t game_pid;
static void *paged;
static void (*loader_job)(int64_t until_ns);

static void check(bool is_well, const char *what)
{
	if (!is_well) {
		perror(what);
		exit(EXIT_FAILURE);
	}
}

static void begin(int index, void (*job)(int64_t until_ns), int64_t until_ns)
{
	workers[index].job = job;
	workers[index].until_ns = until_ns;
	sem_post(&workers[index].asked);
}

static void await(int index)
{
	TEMP_FAILURE_RETRY(sem_wait(&workers[index].done));
}

static void call(int index, void (*job)(int64_t until_ns), int64_t until_ns)
{
	begin(index, job, until_ns);
	await(index);
}

static void *serve(void *context)
{
	struct worker *worker = context;

	prctl(PR_SET_NAME, worker->name);
	while (TEMP_FAILURE_RETRY(sem_wait(&worker->asked)) == 0) {
		worker->job(worker->until_ns);
		sem_post(&worker->done);
	}
	return NULL;
}

static void compile(int64_t until_ns)
{
	call(COMPILER, game_compute_until, until_ns);
}

/* As an engine waits that has a watchdog to feed. */
static void compile_with_timeouts(int64_t until_ns)
{
	struct timespec deadline;

	begin(COMPILER, game_compute_until, until_ns);
	do {
		int64_t deadline_ns = monotonic_ns() + TIMEOUT_NS;

		deadline = (struct timespec){ deadline_ns / NS_PER_S, deadline_ns % NS_PER_S };
	} while (sem_clockwait(&workers[COMPILER].done, CLOCK_MONOTONIC, &deadline) != 0);
}

static void compile_and_poll(int64_t until_ns)
{
	begin(COMPILER, game_compute_until, until_ns);
	while (sem_trywait(&workers[COMPILER].done) != 0)
		game_sleep_until(monotonic_ns() + NS_PER_MS);
}

static void ask_server(int64_t until_ns)
{
	call(SERVER, game_compute_until, until_ns);
}

static void answer_at_once(int64_t until_ns)
{
	(void)until_ns;
	game_compute_until(monotonic_ns() + 10 * NS_PER_US);
}

/* As under Wine. Much of the time goes to the wake-ups themselves. */
static void ask_server_often(int64_t until_ns)
{
	while (monotonic_ns() < until_ns)
		call(SERVER, answer_at_once, until_ns);
}

static void round_trip(void)
{
	free(xcb_get_input_focus_reply(window.x11.xcb, xcb_get_input_focus(window.x11.xcb), NULL));
}

static void grab_display(int64_t until_ns)
{
	xcb_grab_server(window.x11.xcb);
	round_trip();
	sem_post(&workers[SERVER].done);
	game_sleep_until(until_ns);
	xcb_ungrab_server(window.x11.xcb);
	xcb_flush(window.x11.xcb);
}

static void wait_for_display(int64_t until_ns)
{
	call(SERVER, grab_display, until_ns);
	round_trip();
	await(SERVER);
}

static void read_by(ssize_t size, int64_t until_ns)
{
	static _Alignas(4096) char block[BLOCK];

	for (off_t i = 0; monotonic_ns() < until_ns; i++)
		check(pread(file_fd, block, (size_t)size, i % FILE_BLOCKS * BLOCK) == size, "read");
}

static void read_disk(int64_t until_ns)
{
	read_by(BLOCK, until_ns);
}

/* A fast disk answers these in less time than the kernel takes to ask it. */
static void read_disk_in_pieces(int64_t until_ns)
{
	read_by(PIECE, until_ns);
}

/* With no swap these pages stay, and reclaim can work on them again and again. */
static void reclaim(int64_t until_ns)
{
	while (monotonic_ns() < until_ns)
		check(madvise(paged, PAGED_SIZE, MADV_POPULATE_WRITE) == 0 &&
			      madvise(paged, PAGED_SIZE, MADV_PAGEOUT) == 0,
		      "madvise");
}

static void pin_to_first_of(const cpu_set_t *cpus)
{
	cpu_set_t one = { 0 };
	size_t cpu = 0;

	while (!CPU_ISSET(cpu, cpus))
		cpu++;
	CPU_SET(cpu, &one);
	sched_setaffinity(0, sizeof(one), &one);
}

static void lose_cpu(int64_t until_ns)
{
	cpu_set_t cpus;

	sched_getaffinity(0, sizeof(cpus), &cpus);
	pin_to_first_of(&cpus);
	begin(HOG, game_compute_until, until_ns);
	while (sem_trywait(&workers[HOG].done) != 0)
		sched_yield();
	sched_setaffinity(0, sizeof(cpus), &cpus);
}

static void stop_game(int64_t until_ns)
{
	kill(game_pid, SIGSTOP);
	game_sleep_until(until_ns);
	kill(game_pid, SIGCONT);
}

static void be_stopped(int64_t until_ns)
{
	call(SERVER, stop_game, until_ns);
}

static void send_packet(int64_t until_ns)
{
	game_sleep_until(until_ns);
	check(send(socket_fd, "", 1, 0) == 1, "send");
}

/* A packet arrives in a soft interrupt, which hides who sent it. */
static void wait_for_network(int64_t until_ns)
{
	char byte;

	begin(SERVER, send_packet, until_ns);
	check(recv(socket_fd, &byte, 1, 0) == 1, "recv");
	await(SERVER);
}

/* A NULL culprit is the thread that does the job. */
static const struct scene {
	const char *cause, *culprit;
	void (*job)(int64_t until_ns);
} scenes[] = {
	{ "cpu", NULL, game_compute_until },
	{ "shader", "dxvk-shader-h", compile },
	{ "shader", "dxvk-shader-h", compile_with_timeouts },
	{ "display", "", wait_for_display },
	{ "disk", NULL, read_disk },
	{ "disk", NULL, read_disk_in_pieces },
	{ "memory", NULL, reclaim },
	{ "preempted", "hog", lose_cpu },
	{ "other_process", "game-server", ask_server },
	{ "other_process", "game-server", ask_server_often },
	{ "sleep", NULL, game_sleep_until },
	{ "stopped", "", be_stopped },
	{ "unknown", "", wait_for_network },
};

/* Its cause cannot be seen, so it is played only when asked for, as `polling`. */
static const struct scene polling = { "shader", "dxvk-shader-h", compile_and_poll };

static void pass_to_loader(int64_t until_ns)
{
	call(LOADER, loader_job, until_ns);
}

static void take_priority(int priority)
{
	check(sched_setscheduler(0, SCHED_FIFO, &(struct sched_param){ priority }) == 0,
	      "SCHED_FIFO");
}

static void start_process(int index)
{
	struct error error;
	cpu_set_t cpus;

	if (fork() != 0)
		return;
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	if (index == SERVER) {
		check(x11_connect(&window.x11, NULL, &error), error.text);
	} else {
		sched_getaffinity(0, sizeof(cpus), &cpus);
		pin_to_first_of(&cpus);
		take_priority(2);
	}
	serve(&workers[index]);
	_exit(EXIT_FAILURE);
}

static void start_workers(void)
{
	static const char *const names[] = { "JobWorker", "Loader", "dxvk-shader-h", "game-server",
					     "hog" };
	pthread_t thread;

	workers = mmap(NULL, WORKER_COUNT * sizeof(*workers), PROT_READ | PROT_WRITE,
		       MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	check(workers != MAP_FAILED, "mmap");
	for (int i = WORKER_COUNT; i--;) {
		workers[i].name = names[i];
		sem_init(&workers[i].asked, true, 0);
		sem_init(&workers[i].done, true, 0);
		if (i < THREAD_COUNT)
			pthread_create(&thread, NULL, serve, &workers[i]);
		else
			start_process(i);
	}
}

static void open_files(const char *path)
{
	static _Alignas(4096) char block[BLOCK];
	struct sockaddr_in address = { .sin_family = AF_INET,
				       .sin_addr = { htonl(INADDR_LOOPBACK) } };
	socklen_t size = sizeof(address);

	file_fd = open(path, O_RDWR | O_CREAT | O_DIRECT, 0600);
	memset(block, 1, BLOCK);
	for (int i = 0; i < FILE_BLOCKS; i++)
		check(write(file_fd, block, BLOCK) == BLOCK, path);
	socket_fd = socket(AF_INET, SOCK_DGRAM, 0);
	check(bind(socket_fd, (struct sockaddr *)&address, size) == 0 &&
		      getsockname(socket_fd, (struct sockaddr *)&address, &size) == 0 &&
		      connect(socket_fd, (struct sockaddr *)&address, size) == 0,
	      "socket");
	paged = mmap(NULL, PAGED_SIZE, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	/* Reclaim searches each earlier mapping, and so takes far longer than the faults after it.
	 */
	for (int i = 0; i < 32; i++)
		paged = mremap(paged, 0, PAGED_SIZE, MREMAP_MAYMOVE);
}

static void play_frames(int count)
{
	for (int i = 0; i < count; i++) {
		game_compute_until(monotonic_ns() + WORK_NS);
		game_window_present(&window, period_ns);
	}
}

static void play_hitch(const struct scene *scene, bool is_chained, int64_t length_ns)
{
	int64_t start_ns = window.presented_ns, until_ns = start_ns + length_ns - WORK_NS;

	loader_job = scene->job;
	if (is_chained)
		call(JOB_WORKER, pass_to_loader, until_ns);
	else
		scene->job(until_ns);
	play_frames(1);
	printf("{\"start_ns\": %" PRId64 ", \"end_ns\": %" PRId64
	       ", \"cause\": \"%s\", \"culprit\": \"%s\", \"chained\": %s}\n",
	       start_ns, window.presented_ns, scene->cause,
	       scene->culprit ? scene->culprit
	       : is_chained   ? "Loader"
			      : "hitch_game",
	       is_chained ? "true" : "false");
}

static const struct scene *scene_named(const char *cause)
{
	if (strcmp(cause, "polling") == 0)
		return &polling;
	for (size_t i = 0; i < ARRAY_LENGTH(scenes); i++) {
		if (strcmp(scenes[i].cause, cause) == 0)
			return &scenes[i];
	}
	exit(EXIT_USAGE);
}

int main(int argc, char **argv)
{
	if (argc < 4)
		return EXIT_USAGE;

	long hitches = strtol(argv[1], NULL, 10);
	long cause_count = argc > 4 ? argc - 4 : (long)ARRAY_LENGTH(scenes);
	uint64_t seed = 1;

	period_ns = strtol(argv[2], NULL, 10) * NS_PER_MS;
	game_pid = getpid();
	/* Uncapped, the kernel would stop a real-time task for 50 ms in each second. */
	if (period_ns)
		take_priority(1);
	open_files(argv[3]);
	start_workers();
	game_window_init(&window);
	play_frames(hitches ? FRAMES_BEFORE : INT32_MAX);
	for (long i = 0; i < hitches; i++) {
		/* From 20 to 200 ms, evenly on a logarithmic scale. */
		int64_t length_ns =
			(int64_t)(20e6 * pow(10, (double)random_between(&seed, 0, 1000) / 1000));

		play_hitch(argc > 4 ? scene_named(argv[4 + i % cause_count])
				    : &scenes[i % cause_count],
			   i / cause_count % 2, length_ns);
		play_frames(FRAMES_BETWEEN);
	}
	round_trip();
	return EXIT_SUCCESS;
}
