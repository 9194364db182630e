#include "client.h"

#include <drm.h>
#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <time.h>
#include <unistd.h>

#define AS_MESA_WAITS (DRM_SYNCOBJ_WAIT_FLAGS_WAIT_ALL | DRM_SYNCOBJ_WAIT_FLAGS_WAIT_FOR_SUBMIT)

int gpu;

static char **settings;
static sigset_t ending;
static _Atomic int64_t requests, waits, wait_total_ns, display_waits;

void require(bool is_good, const char *what)
{
	if (!is_good) {
		perror(what);
		exit(EXIT_FAILURE);
	}
}

void client_start(char **arguments, const char *node)
{
	settings = arguments;
	srand48(setting("seed"));
	sigemptyset(&ending);
	sigaddset(&ending, SIGTERM);
	sigprocmask(SIG_BLOCK, &ending, NULL);
	gpu = open(node, O_RDWR);
	require(gpu >= 0, node);
}

int64_t draw_below(int64_t limit)
{
	return lrand48() % limit;
}

int64_t setting(const char *name)
{
	size_t length = strlen(name);

	for (char **argument = settings; *argument; argument++) {
		if (strncmp(*argument, name, length) != 0 || (*argument)[length] != '=')
			continue;

		char *end;
		int64_t low = strtoll(*argument + length + 1, &end, 10);

		return *end == '-' ? low + draw_below(strtoll(end + 1, NULL, 10) - low + 1) : low;
	}
	return 0;
}

bool rest(int64_t ns)
{
	return sigtimedwait(&ending, NULL, &(struct timespec){ ns / NS_PER_S, ns % NS_PER_S }) < 0;
}

uint32_t timeline_create(void)
{
	struct drm_syncobj_create create = { 0 };

	require(ioctl(gpu, DRM_IOCTL_SYNCOBJ_CREATE, &create) == 0, "SYNCOBJ_CREATE");
	return create.handle;
}

void submit(enum test_gpu_ring ring, int64_t duration_ns, struct test_gpu_point after,
	    struct test_gpu_point *last)
{
	last->point++;
	require(ioctl(gpu, DRM_IOCTL_TEST_GPU_SUBMIT,
		      &(struct test_gpu_submit){ duration_ns, ring, after, *last }) == 0,
		"TEST_GPU_SUBMIT");
	requests++;
}

void wait_for(struct test_gpu_point point, uint32_t flags)
{
	uint64_t value = point.point;
	struct drm_syncobj_timeline_wait wait = { .handles = (uintptr_t)&point.handle,
						  .points = (uintptr_t)&value,
						  .timeout_nsec = INT64_MAX,
						  .count_handles = 1,
						  .flags = flags ? flags : AS_MESA_WAITS };
	int64_t start_ns = monotonic_ns();

	require(ioctl(gpu, DRM_IOCTL_SYNCOBJ_TIMELINE_WAIT, &wait) == 0, "SYNCOBJ_TIMELINE_WAIT");
	if (flags & DRM_SYNCOBJ_WAIT_FLAGS_WAIT_AVAILABLE) {
		display_waits++;
	} else {
		wait_total_ns += monotonic_ns() - start_ns;
		waits++;
	}
}

const struct test_gpu_job *read_log(size_t *count)
{
	static struct test_gpu_job jobs[TEST_GPU_JOB_LIMIT];
	struct test_gpu_log log = { .jobs = (uintptr_t)jobs };

	require(ioctl(gpu, DRM_IOCTL_TEST_GPU_LOG, &log) == 0, "TEST_GPU_LOG");
	*count = log.count;
	return jobs;
}

void print_truth(void)
{
	size_t count;
	const struct test_gpu_job *jobs = read_log(&count);
	int64_t running_ns = 0, queued_ns = 0;
	pid_t pid = getpid();

	for (const struct test_gpu_job *job = jobs; job < jobs + count; job++) {
		if (job->pid == pid) {
			running_ns += job->end_ns - job->start_ns;
			queued_ns += job->start_ns - job->submit_ns;
		}
	}
	printf("{\"pid\": %d, \"name\": \"%s\", \"requests\": %" PRId64 ", \"running_ns\": %" PRId64
	       ", \"queued_ns\": %" PRId64 ", \"waits\": %" PRId64 ", \"wait_total_ns\": %" PRId64
	       ", \"display_waits\": %" PRId64,
	       pid, basename(settings[0]), requests, running_ns, queued_ns, waits, wait_total_ns,
	       display_waits);
}

int display_socket(bool is_server)
{
	struct sockaddr_un address = { .sun_family = AF_UNIX };
	const char *path = getenv("WAYLAND_DISPLAY");
	int fd = socket(AF_UNIX, SOCK_STREAM, 0);

	require(path, "WAYLAND_DISPLAY");
	snprintf(address.sun_path, sizeof(address.sun_path), "%s", path);
	require(is_server ? bind(fd, (void *)&address, sizeof(address)) == 0 && listen(fd, 8) == 0
			  : connect(fd, (void *)&address, sizeof(address)) == 0,
		path);
	return fd;
}

struct timelines_message {
	struct msghdr header;
	struct iovec segment;
	char byte;
	_Alignas(struct cmsghdr) char control[CMSG_SPACE(TIMELINE_COUNT * sizeof(int))];
};

static int *descriptors_of(struct timelines_message *message)
{
	struct cmsghdr *control = (struct cmsghdr *)message->control;

	message->segment = (struct iovec){ &message->byte, 1 };
	message->header = (struct msghdr){ .msg_iov = &message->segment,
					   .msg_iovlen = 1,
					   .msg_control = control,
					   .msg_controllen = sizeof(message->control) };
	*control = (struct cmsghdr){ .cmsg_len = CMSG_LEN(TIMELINE_COUNT * sizeof(int)),
				     .cmsg_level = SOL_SOCKET,
				     .cmsg_type = SCM_RIGHTS };
	return (int *)CMSG_DATA(control);
}

void send_timelines(int socket, const uint32_t handles[TIMELINE_COUNT])
{
	struct timelines_message message = { 0 };
	int *fds = descriptors_of(&message);

	for (size_t i = 0; i < TIMELINE_COUNT; i++) {
		struct drm_syncobj_handle export = { .handle = handles[i] };

		require(ioctl(gpu, DRM_IOCTL_SYNCOBJ_HANDLE_TO_FD, &export) == 0, "HANDLE_TO_FD");
		fds[i] = export.fd;
	}
	require(sendmsg(socket, &message.header, 0) == 1, "sending timelines");
}

bool receive_timelines(int socket, uint32_t handles[TIMELINE_COUNT])
{
	struct timelines_message message = { 0 };
	const int *fds = descriptors_of(&message);

	if (recvmsg(socket, &message.header, 0) != 1 || !message.header.msg_controllen)
		return false;
	for (size_t i = 0; i < TIMELINE_COUNT; i++) {
		struct drm_syncobj_handle import = { .fd = fds[i] };

		require(ioctl(gpu, DRM_IOCTL_SYNCOBJ_FD_TO_HANDLE, &import) == 0, "FD_TO_HANDLE");
		handles[i] = import.handle;
	}
	return true;
}
