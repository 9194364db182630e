/*
 * Makes real waits in the guest's kernel, on virtio-gpu's sync objects and vgem's fences, and
 * prints its own timings as one line of JSON.
 */
#include "common/base.h"

#include <drm.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <linux/dma-buf.h>
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>

static const char usage[] =
	"usage: syncobj_client every ROUNDS     each kind of wait, and calls that are no waits\n"
	"       syncobj_client crowd THREADS    that many wait at once, and then one alone\n"
	"       syncobj_client fail CALLS       waits that fail, even with no sync objects\n"
	"       syncobj_client cost CALLS       times waits that return at once\n";

#define WAIT_NS (25 * NS_PER_MS)

/* In every address and argument that must not leave the capture program. */
enum { SECRET = 0x5ec2e000, THREAD_LIMIT = 256 };

/* Newer headers add a deadline to both structs, which changes the ioctls' numbers. */
struct wait_arguments {
	uint64_t handles;
	int64_t timeout_ns;
	uint32_t count, flags, first_signaled, pad;
	uint64_t deadline_ns;
};

struct timeline_arguments {
	uint64_t handles, points;
	int64_t timeout_ns;
	uint32_t count, flags, first_signaled, pad;
	uint64_t deadline_ns;
};

struct vgem_attach {
	uint32_t handle, flags, fence, pad;
};

struct vgem_signal {
	uint32_t fence, flags;
};

#define DRM_CALL(number, size) _IOC(_IOC_READ | _IOC_WRITE, DRM_IOCTL_BASE, number, size)
#define VGEM_FENCE_ATTACH DRM_IOWR(DRM_COMMAND_BASE + 1, struct vgem_attach)
#define VGEM_FENCE_SIGNAL DRM_IOW(DRM_COMMAND_BASE + 2, struct vgem_signal)

static int gpu, vgem, waiter_cpu;
static int64_t wait_count, wait_total_ns, poll_count;
/* Not atomics: on 32 bits those are cmpxchg8b, whose flags QEMU gets wrong before 8.0. */
static pthread_mutex_t counts_lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_barrier_t barrier;

static void require(bool is_good, const char *what)
{
	if (!is_good) {
		perror(what);
		exit(EXIT_FAILURE);
	}
}

static int open_card(const char *driver)
{
	for (int number = 0;; number++) {
		char path[32], name[32] = "";
		struct drm_version version = { .name = name, .name_len = sizeof(name) - 1 };

		snprintf(path, sizeof(path), "/dev/dri/card%d", number);

		int fd = open(path, O_RDWR);

		require(fd >= 0 && ioctl(fd, DRM_IOCTL_VERSION, &version) == 0, path);
		if (strcmp(name, driver) == 0)
			return fd;
		close(fd);
	}
}

static uint32_t create_syncobj(uint32_t flags)
{
	struct drm_syncobj_create create = { .flags = flags };

	require(ioctl(gpu, DRM_IOCTL_SYNCOBJ_CREATE, &create) == 0, "SYNCOBJ_CREATE");
	return create.handle;
}

static void add_to(int64_t *count, int64_t amount)
{
	pthread_mutex_lock(&counts_lock);
	*count += amount;
	pthread_mutex_unlock(&counts_lock);
}

static void timed_ioctl(int fd, unsigned long command, void *argument, int expected_error)
{
	int64_t start_ns = monotonic_ns();
	int error = ioctl(fd, command, argument) == 0 ? 0 : errno;

	add_to(&wait_total_ns, monotonic_ns() - start_ns);
	add_to(&wait_count, 1);
	require(error == expected_error, "a wait");
}

static struct wait_arguments waiting_for(const uint32_t *handle, int64_t for_ns)
{
	return (struct wait_arguments){ .handles = (uintptr_t)handle,
					.timeout_ns = monotonic_ns() + for_ns,
					.count = 1,
					.flags = DRM_SYNCOBJ_WAIT_FLAGS_WAIT_FOR_SUBMIT };
}

static void wait_for_timeouts(void *secret_page)
{
	uint32_t handle = create_syncobj(0);
	uint64_t point = 1;

	for (size_t cut = 0; cut <= sizeof(uint64_t); cut += sizeof(uint64_t)) {
		struct wait_arguments *plain = secret_page;
		struct timeline_arguments *timeline = secret_page;

		*plain = waiting_for(&handle, WAIT_NS);
		timed_ioctl(gpu, DRM_CALL(0xc3, sizeof(*plain) - cut), plain, ETIME);
		*timeline = (struct timeline_arguments){
			.handles = (uintptr_t)&handle,
			.points = (uintptr_t)&point,
			.timeout_ns = monotonic_ns() + WAIT_NS,
			.count = 1,
			.flags = DRM_SYNCOBJ_WAIT_FLAGS_WAIT_FOR_SUBMIT,
		};
		timed_ioctl(gpu, DRM_CALL(0xca, sizeof(*timeline) - cut), timeline, ETIME);
	}
}

/* Moves the waiter to another CPU if it may have one, so that its ends lie in different rings. */
static void *signal_later(void *signal)
{
	cpu_set_t allowed, others;

	usleep(WAIT_NS / NS_PER_US);
	sched_getaffinity(0, sizeof(allowed), &allowed);
	others = allowed;
	CPU_CLR(waiter_cpu, &others);
	sched_setaffinity(getpid(), sizeof(others), &others);
	require(ioctl(vgem, VGEM_FENCE_SIGNAL, signal) == 0, "VGEM_FENCE_SIGNAL");
	sched_setaffinity(getpid(), sizeof(allowed), &allowed);
	return NULL;
}

/* Through a sync object, as Vulkan does, or through the buffer, which fires dma-fence events. */
static void wait_for_fence(bool is_through_syncobj)
{
	struct drm_mode_create_dumb buffer = { .width = 1, .height = 1, .bpp = 32 };

	require(ioctl(vgem, DRM_IOCTL_MODE_CREATE_DUMB, &buffer) == 0, "CREATE_DUMB");

	struct drm_prime_handle prime = { .handle = buffer.handle };
	struct vgem_attach attach = { .handle = buffer.handle, .flags = 1 };
	struct dma_buf_export_sync_file file = { .flags = DMA_BUF_SYNC_RW };

	require(ioctl(vgem, DRM_IOCTL_PRIME_HANDLE_TO_FD, &prime) == 0 &&
			ioctl(vgem, VGEM_FENCE_ATTACH, &attach) == 0 &&
			ioctl(prime.fd, DMA_BUF_IOCTL_EXPORT_SYNC_FILE, &file) == 0,
		"making a fence");

	struct drm_syncobj_handle import = {
		.handle = create_syncobj(0),
		.flags = DRM_SYNCOBJ_FD_TO_HANDLE_FLAGS_IMPORT_SYNC_FILE,
		.fd = file.fd,
	};
	struct wait_arguments wait = waiting_for(&import.handle, 5 * NS_PER_S);
	struct vgem_signal signal = { .fence = attach.fence };
	pthread_t signaller;

	waiter_cpu = sched_getcpu();
	require(ioctl(gpu, DRM_IOCTL_SYNCOBJ_FD_TO_HANDLE, &import) == 0, "importing a fence");
	require(pthread_create(&signaller, NULL, signal_later, &signal) == 0, "starting a thread");
	if (is_through_syncobj)
		timed_ioctl(gpu, DRM_CALL(0xc3, sizeof(wait)), &wait, 0);
	else
		timed_ioctl(prime.fd, DMA_BUF_IOCTL_SYNC, &(struct dma_buf_sync){ DMA_BUF_SYNC_RW },
			    0);
	pthread_join(signaller, NULL);
	close(file.fd);
	close(prime.fd);
}

static void poll_signalled(uint32_t handle)
{
	struct wait_arguments wait = { .handles = (uintptr_t)&handle, .count = 1 };

	require(ioctl(gpu, DRM_CALL(0xc3, sizeof(wait)), &wait) == 0, "a poll");
	add_to(&poll_count, 1);
}

static void make_other_calls(void)
{
	uint32_t no_handle = 9999;
	struct wait_arguments wait = waiting_for(&no_handle, WAIT_NS);

	require(ioctl(gpu, DRM_CALL(0xc3, sizeof(wait)), &wait) != 0 && errno == ENOENT,
		"a wait that fails");
	ioctl(SECRET, SECRET + 1, SECRET + 2);
	/* On x86-64 this has the number that ioctl has in 32-bit programs. */
	setsockopt(SECRET, SECRET + 1, SECRET + 2, NULL, 0);
}

static void run_every(long rounds)
{
	void *page = mmap((void *)SECRET, 4096, PROT_READ | PROT_WRITE, /* NOLINT(*-int-to-ptr) */
			  MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0);

	require(page != MAP_FAILED, "mmap");
	vgem = open_card("vgem");
	for (long round = 0; round < rounds; round++) {
		wait_for_timeouts(page);
		wait_for_fence(true);
		wait_for_fence(false);
		poll_signalled(create_syncobj(DRM_SYNCOBJ_CREATE_SIGNALED));
		make_other_calls();
	}
}

static void *wait_in_crowd(void *is_alone)
{
	uint32_t handle = create_syncobj(0);

	if (!is_alone)
		pthread_barrier_wait(&barrier);

	struct wait_arguments wait = waiting_for(&handle, 8 * WAIT_NS);

	timed_ioctl(gpu, DRM_CALL(0xc3, sizeof(wait)), &wait, ETIME);
	return NULL;
}

static void run_crowd(long count)
{
	pthread_t threads[THREAD_LIMIT];

	require(count <= THREAD_LIMIT, "too many threads");
	pthread_barrier_init(&barrier, NULL, (unsigned)count);
	for (long i = 0; i < count; i++)
		require(pthread_create(&threads[i], NULL, wait_in_crowd, NULL) == 0, "a thread");
	for (long i = 0; i < count; i++)
		pthread_join(threads[i], NULL);
	wait_in_crowd(&count);
}

static void run_cost(long calls)
{
	uint32_t handle = create_syncobj(DRM_SYNCOBJ_CREATE_SIGNALED);
	int64_t start_ns = monotonic_ns();

	for (long i = 0; i < calls; i++)
		poll_signalled(handle);
	wait_total_ns = monotonic_ns() - start_ns;
}

static void run_failures(long calls)
{
	uint32_t handle = 0;
	struct drm_syncobj_wait wait = { .handles = (uintptr_t)&handle,
					 .count_handles = 1,
					 .flags = DRM_SYNCOBJ_WAIT_FLAGS_WAIT_FOR_SUBMIT };

	for (long i = 0; i < calls; i++)
		require(ioctl(gpu, DRM_IOCTL_SYNCOBJ_WAIT, &wait) != 0, "a failure");
}

int main(int argc, char **argv)
{
	long count = argc == 3 ? strtol(argv[2], NULL, 10) : 0;

	if (count <= 0) {
		fputs(usage, stderr);
		return EXIT_USAGE;
	}
	gpu = open_card("virtio_gpu");
	if (strcmp(argv[1], "crowd") == 0)
		run_crowd(count);
	else if (strcmp(argv[1], "cost") == 0)
		run_cost(count);
	else if (strcmp(argv[1], "fail") == 0)
		run_failures(count);
	else
		run_every(count);
	printf("{\"pid\": %d, \"waits\": %" PRId64 ", \"wait_total_ns\": %" PRId64
	       ", \"polls\": %" PRId64 "}\n",
	       getpid(), wait_count, wait_total_ns, poll_count);
	return EXIT_SUCCESS;
}
