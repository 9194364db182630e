/*
 * A compositor for one game, which ends when that does. At each vertical blank it shows a frame
 * that the GPU has finished, gives back the one before, and draws. That job is queued until the
 * game's newest frame is finished, so the compositor nearly always has work on the GPU, and is
 * never to blame.
 */
#include "client.h"

#include <drm.h>
#include <poll.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <unistd.h>

enum { QUEUE_SIZE = 1024, DRAW_NS = 200 * NS_PER_US };

static int game;
static uint32_t timelines[TIMELINE_COUNT];
static struct commit commits[QUEUE_SIZE]; /* by frame */
static uint64_t committed, shown;
static struct test_gpu_point drawn;

static void ask_for_vblank(void)
{
	union drm_wait_vblank wait = {
		.request = { .type = _DRM_VBLANK_RELATIVE | _DRM_VBLANK_EVENT, .sequence = 1 }
	};

	require(ioctl(gpu, DRM_IOCTL_WAIT_VBLANK, &wait) == 0, "WAIT_VBLANK");
}

static uint64_t signalled_point(uint32_t handle)
{
	uint64_t point = 0;
	struct drm_syncobj_timeline_array query = { (uintptr_t)&handle, (uintptr_t)&point, 1, 0 };

	require(ioctl(gpu, DRM_IOCTL_SYNCOBJ_QUERY, &query) == 0, "SYNCOBJ_QUERY");
	return point;
}

static void show_next_frame(void)
{
	uint64_t finished = signalled_point(timelines[ACQUIRE_TIMELINE]);

	while (shown < committed && commits[shown % QUEUE_SIZE].acquire_point <= finished) {
		if (!commits[shown++ % QUEUE_SIZE].is_vsynced)
			continue;

		struct drm_syncobj_timeline_array release = {
			(uintptr_t)&timelines[RELEASE_TIMELINE], (uintptr_t)&shown, 1, 0
		};

		/* A game heeds one of the two: the release point or the frame callback. */
		require(ioctl(gpu, DRM_IOCTL_SYNCOBJ_TIMELINE_SIGNAL, &release) == 0, "a release");
		send(game, "", 1, MSG_DONTWAIT | MSG_NOSIGNAL);
		break;
	}
}

static void on_vblank(void)
{
	struct drm_event_vblank event;

	require(read(gpu, &event, sizeof(event)) == sizeof(event), "reading a vblank");
	ask_for_vblank();
	show_next_frame();
	if (committed && signalled_point(drawn.handle) == drawn.point)
		submit(TEST_GPU_GRAPHICS, DRAW_NS,
		       (struct test_gpu_point){
			       timelines[ACQUIRE_TIMELINE],
			       commits[(committed - 1) % QUEUE_SIZE].acquire_point },
		       &drawn);
}

int main(int argc, char **argv)
{
	(void)argc;
	client_start(argv, "/dev/dri/card0");
	drawn.handle = timeline_create();

	/* The overlay connects too: silently, to learn of a crash, and to ask for the outputs. */
	for (int server = display_socket(true);;) {
		game = accept(server, NULL, NULL);
		if (poll(&(struct pollfd){ game, POLLIN, 0 }, 1, 100) != 1)
			continue;
		if (receive_timelines(game, timelines))
			break;
		close(game);
	}
	ask_for_vblank();
	for (;;) {
		struct pollfd sources[] = { { gpu, POLLIN, 0 }, { game, POLLIN, 0 } };

		poll(sources, ARRAY_LENGTH(sources), -1);
		if (sources[1].revents &&
		    read(game, &commits[committed++ % QUEUE_SIZE], sizeof(*commits)) <= 0)
			break;
		if (sources[0].revents)
			on_vblank();
	}
	wait_for(drawn, 0);
	print_truth();
	puts("}");
	return 0;
}
