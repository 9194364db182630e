/*
 * A game on the test GPU. Each frame it works on the CPU, submits three jobs, presents, and waits
 * until only that frame is unfinished.
 *
 *     game SHAPE seconds=N cpu_us=N gpu_us=N [cap_us=N] [hang_at=FRAME] [seed=N]
 *                [trouble_every=FRAMES trouble_us=N]
 *
 * Trouble is a long job, a long sleep or long work on the CPU: hitches that are nobody else's
 * fault.
 */
#include "client.h"

#include <drm.h>
#include <inttypes.h>
#include <poll.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <unistd.h>

enum { JOBS_PER_FRAME = 3, FRAME_LIMIT = TEST_GPU_JOB_LIMIT / JOBS_PER_FRAME, SURFACE = 3 };

static struct frame {
	int64_t gpu_ns, present_ns;
	int64_t blocked_from_ns, blocked_to_ns; /* before its work on the CPU */
} frames[FRAME_LIMIT];

static int display;
static uint32_t timelines[TIMELINE_COUNT];
static struct test_gpu_point submitted;

struct shape {
	const char *name;
	bool is_vsynced;
	void (*draw)(uint32_t frame);
	void (*await)(uint32_t frame);
};

static const struct shape *shape;

static struct test_gpu_point end_of(uint32_t frame)
{
	return (struct test_gpu_point){ submitted.handle, (frame + 1) * JOBS_PER_FRAME };
}

static void draw(uint32_t frame)
{
	for (int i = 0; i < JOBS_PER_FRAME; i++)
		submit(TEST_GPU_GRAPHICS, frames[frame].gpu_ns / JOBS_PER_FRAME,
		       (struct test_gpu_point){ 0 }, &submitted);

	struct commit commit = { SURFACE,           20 << 16 | 1, 9,          submitted.point,
				 shape->is_vsynced, SURFACE,      8 << 16 | 6 };

	frames[frame].present_ns = monotonic_ns();
	require(write(display, &commit, sizeof(commit)) == sizeof(commit), "a present");
}

static void await_sync_object(uint32_t frame)
{
	wait_for(end_of(frame), 0);
}

static void await_sync_file(uint32_t frame)
{
	static uint32_t binary;

	binary = binary ? binary : timeline_create();

	struct drm_syncobj_transfer transfer = { .src_handle = submitted.handle,
						 .dst_handle = binary,
						 .src_point = end_of(frame).point };
	struct drm_syncobj_handle export = {
		.handle = binary, .flags = DRM_SYNCOBJ_HANDLE_TO_FD_FLAGS_EXPORT_SYNC_FILE
	};

	require(ioctl(gpu, DRM_IOCTL_SYNCOBJ_TRANSFER, &transfer) == 0 &&
			ioctl(gpu, DRM_IOCTL_SYNCOBJ_HANDLE_TO_FD, &export) == 0 &&
			poll(&(struct pollfd){ export.fd, POLLIN, 0 }, 1, -1) == 1,
		"polling a sync file");
	close(export.fd);
}

/* As Mesa waits for a free buffer under explicit sync. */
static void await_release(uint32_t frame)
{
	wait_for((struct test_gpu_point){ timelines[RELEASE_TIMELINE], frame + 1 },
		 DRM_SYNCOBJ_WAIT_FLAGS_WAIT_AVAILABLE);
}

static void await_frame_callback(uint32_t frame)
{
	char callback;

	(void)frame;
	require(poll(&(struct pollfd){ display, POLLIN, 0 }, 1, -1) == 1 &&
			read(display, &callback, 1) == 1,
		"a frame callback");
}

/* DXVK: one thread submits and presents, one waits for each job, and the game's sleeps on a futex.
 */

static sem_t recorded, in_flight, finished;

static void *run_submit_thread(void *unused)
{
	prctl(PR_SET_NAME, "dxvk-submit");
	for (uint32_t frame = 0; sem_wait(&recorded) == 0; frame++) {
		draw(frame);
		sem_post(&in_flight);
	}
	return unused;
}

static void *run_queue_thread(void *unused)
{
	struct test_gpu_point next = { timelines[ACQUIRE_TIMELINE], 1 };

	prctl(PR_SET_NAME, "dxvk-queue");
	while (sem_wait(&in_flight) == 0) {
		for (int i = 0; i < JOBS_PER_FRAME; i++, next.point++)
			wait_for(next, 0);
		sem_post(&finished);
	}
	return unused;
}

static void hand_to_submit_thread(uint32_t frame)
{
	pthread_t thread;

	if (frame == 0)
		require(!sem_init(&recorded, 0, 0) && !sem_init(&in_flight, 0, 0) &&
				!sem_init(&finished, 0, 0) &&
				!pthread_create(&thread, NULL, run_submit_thread, NULL) &&
				!pthread_create(&thread, NULL, run_queue_thread, NULL),
			"starting threads");
	sem_post(&recorded);
}

static void await_queue_thread(uint32_t frame)
{
	(void)frame;
	sem_wait(&finished);
}

static const struct shape shapes[] = {
	{ "direct", false, draw, await_sync_object },
	{ "dxvk", false, hand_to_submit_thread, await_queue_thread },
	{ "poll", false, draw, await_sync_file },
	{ "vsync", true, draw, await_release },
	{ "callback", true, draw, await_frame_callback },
};

/* The guest's clock counts instructions, and QEMU gets through these ones fastest. */
static void work(int64_t ns)
{
	for (int64_t done = 0; done < ns; done += 256)
		__asm__ volatile(".rept 253; nop; .endr");
}

static void make_trouble(struct frame *frame)
{
	int64_t ns = setting("trouble_us") * NS_PER_US, kind = draw_below(3);

	if (kind == 0)
		frame->gpu_ns += ns;
	else if (kind == 1)
		rest(ns);
	else
		work(ns);
}

static uint32_t play(void)
{
	int64_t due_ns = monotonic_ns(), end_ns = due_ns + setting("seconds") * NS_PER_S;
	int64_t trouble_every = setting("trouble_every"), cap_ns = setting("cap_us") * NS_PER_US;
	uint32_t count = 0;

	for (; monotonic_ns() < end_ns && count < FRAME_LIMIT; count++) {
		struct frame *frame = &frames[count];

		frame->blocked_from_ns = monotonic_ns();
		if (count >= 2)
			shape->await(count - 2);
		frame->blocked_to_ns = monotonic_ns();
		frame->gpu_ns = setting("gpu_us") * NS_PER_US;
		if (count && count == setting("hang_at"))
			frame->gpu_ns = 2 * NS_PER_MS * TEST_GPU_TIMEOUT_MS * JOBS_PER_FRAME;
		if (trouble_every && draw_below(trouble_every) == 0)
			make_trouble(frame);
		work(setting("cpu_us") * NS_PER_US);
		due_ns = max_i64(due_ns + cap_ns, monotonic_ns());
		if (cap_ns)
			rest(max_i64(due_ns - monotonic_ns(), 0));
		shape->draw(count);
	}
	shape->await(count - 2);
	shape->await(count - 1);
	return count;
}

/* Lists each job of another client that held the ring while the game was blocked with work to run.
 */
static void print_holders(const struct frame *frame, const struct test_gpu_job *jobs, size_t count)
{
	int64_t from_ns = frame->blocked_to_ns, to_ns = frame->blocked_from_ns;
	const char *separator = "";
	pid_t pid = getpid();

	for (const struct test_gpu_job *job = jobs; job < jobs + count; job++) {
		if (job->pid == pid && job->submit_ns < frame->blocked_to_ns) {
			from_ns = frame->blocked_from_ns;
			to_ns = min_i64(job->end_ns, frame->blocked_to_ns);
		}
	}
	for (const struct test_gpu_job *job = jobs; job < jobs + count; job++) {
		int64_t ns = min_i64(job->end_ns, to_ns) - max_i64(job->start_ns, from_ns);

		if (job->pid != pid && job->ring == TEST_GPU_GRAPHICS && ns > 0) {
			printf("%s{\"pid\": %d, \"ns\": %" PRId64 "}", separator, job->pid, ns);
			separator = ", ";
		}
	}
}

static int compare_times(const void *a, const void *b)
{
	return (*(const int64_t *)a > *(const int64_t *)b) -
	       (*(const int64_t *)a < *(const int64_t *)b);
}

static void print_frames(uint32_t count)
{
	static int64_t lengths_ns[FRAME_LIMIT];
	const char *separator = "";
	size_t job_count;
	const struct test_gpu_job *jobs = read_log(&job_count);

	for (uint32_t i = 1; i < count; i++)
		lengths_ns[i - 1] = frames[i].present_ns - frames[i - 1].present_ns;
	qsort(lengths_ns, count - 1, sizeof(*lengths_ns), compare_times);

	int64_t usual_ns = lengths_ns[count / 2];

	printf(", \"frames\": %u, \"start_ns\": %" PRId64 ", \"end_ns\": %" PRId64
	       ", \"usual_ns\": %" PRId64 ", \"long_frames\": [",
	       count - 1, frames[0].present_ns, frames[count - 1].present_ns, usual_ns);
	for (uint32_t i = 1; i < count; i++) {
		int64_t ns = frames[i].present_ns - frames[i - 1].present_ns;

		if (ns < usual_ns * 5 / 4)
			continue;
		printf("%s{\"number\": %u, \"start_ns\": %" PRId64 ", \"duration_ns\": %" PRId64
		       ", \"holders\": [",
		       separator, i, frames[i - 1].present_ns, ns);
		print_holders(&frames[i], jobs, job_count);
		fputs("]}", stdout);
		separator = ", ";
	}
	puts("]}");
}

int main(int argc, char **argv)
{
	for (size_t i = 0; argc > 1 && i < ARRAY_LENGTH(shapes); i++) {
		if (strcmp(argv[1], shapes[i].name) == 0)
			shape = &shapes[i];
	}
	require(shape, "no such shape");
	client_start(argv, "/dev/dri/renderD128");
	display = display_socket(false);
	submitted.handle = timelines[ACQUIRE_TIMELINE] = timeline_create();
	timelines[RELEASE_TIMELINE] = timeline_create();
	send_timelines(display, timelines);

	uint32_t count = play();

	print_truth();
	print_frames(count);
	return 0;
}
