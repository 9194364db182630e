/*
 * Stands in for the i915 driver's OA interface, for a command and all that it starts.
 *
 *	i915_driver PCI_ID METRIC_SET_ID QUIRK COMMAND...
 *
 * A seccomp filter hands their DRM ioctls, and their opening of /dev/dri/renderD190, to this
 * program, so they run unchanged. The checks and their order are those of the kernel's i915_perf.c:
 * the properties, then privilege, then that a GPU has one stream, then the metric set.
 *
 * QUIRK is "none", "permissive" (perf_stream_paranoid is 0), "old" (a kernel before 5.8), or what
 * befalls the stream after its first reports: "overflow", "reset" (of the GPU's clock), "garbage".
 */
#include "tests/support/oa_gpu.h"

#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <i915_drm.h>
#include <linux/capability.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <poll.h>
#include <pthread.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <unistd.h>

#define NODE "/dev/dri/renderD190"

enum { FRAMES_A_READ = 16, FULL_SUBSLICE_MASK = 0xff, PARAM_OA_TIMESTAMP_FREQUENCY = 57 };

static struct {
	struct oa_gpu gpu;
	uint64_t metric_set;
	const char *quirk;
	char **command;
	int listener, status, progress[2];
	struct seccomp_notif call; /* the one being answered */

	int stream; /* our end; -1 while none is open */
	uint64_t period_ticks, opened_ticks;
	int64_t opened_ns, poll_period_ns, next_poll_ns, polls;
	bool has_overflowed, needs_first_report;
} driver = { .quirk = "none", .stream = -1 };

static bool has_quirk(const char *name)
{
	return strcmp(driver.quirk, name) == 0;
}

static bool copy(bool to_caller, uint64_t address, void *bytes, size_t size)
{
	/* NOLINTNEXTLINE(performance-no-int-to-ptr): it points into another process. */
	struct iovec ours = { bytes, size }, theirs = { (void *)(uintptr_t)address, size };

	return (to_caller ? process_vm_writev : process_vm_readv)((pid_t)driver.call.pid, &ours, 1,
								  &theirs, 1, 0) == (ssize_t)size;
}

/* Moves `fd` to the caller, and returns its number there. */
static int give(int fd, bool closes_on_exec)
{
	struct seccomp_notif_addfd gift = { .id = driver.call.id,
					    .srcfd = (uint32_t)fd,
					    .newfd_flags = closes_on_exec ? O_CLOEXEC : 0 };
	int number = ioctl(driver.listener, SECCOMP_IOCTL_NOTIF_ADDFD, &gift);

	close(fd);
	return number < 0 ? -EMFILE : number;
}

static bool caller_has_privilege(void)
{
	struct __user_cap_header_struct header = { _LINUX_CAPABILITY_VERSION_3,
						   (int)driver.call.pid };
	struct __user_cap_data_struct sets[2] = { 0 };

	syscall(SYS_capget, &header, sets);
	return sets[CAP_TO_INDEX(CAP_PERFMON)].effective & CAP_TO_MASK(CAP_PERFMON) ||
	       sets[CAP_TO_INDEX(CAP_SYS_ADMIN)].effective & CAP_TO_MASK(CAP_SYS_ADMIN);
}

static int get_parameter(uint64_t argument)
{
	struct drm_i915_getparam request;
	uint32_t value;

	if (!copy(false, argument, &request, sizeof(request)))
		return -EFAULT;
	if (request.param == I915_PARAM_EU_TOTAL)
		value = OA_GPU_EUS;
	else if (request.param == I915_PARAM_PERF_REVISION)
		value = has_quirk("old") ? 3 : 7;
	else if (request.param == I915_PARAM_CS_TIMESTAMP_FREQUENCY)
		value = driver.gpu.hz / (driver.gpu.format == 12 ? 2 : 1);
	else if (request.param == PARAM_OA_TIMESTAMP_FREQUENCY && !has_quirk("old"))
		value = driver.gpu.hz;
	else
		return -EINVAL;
	return copy(true, (uintptr_t)request.value, &value, sizeof(value)) ? 0 : -EFAULT;
}

static int get_context_parameter(uint64_t argument)
{
	struct drm_i915_gem_context_param request;
	struct drm_i915_gem_context_param_sseu sseu = { .slice_mask = 1,
							.subslice_mask = FULL_SUBSLICE_MASK };

	if (!copy(false, argument, &request, sizeof(request)))
		return -EFAULT;
	if (request.param != I915_CONTEXT_PARAM_SSEU || request.size < sizeof(sseu))
		return -EINVAL;
	return copy(true, request.value, &sseu, sizeof(sseu)) ? 0 : -EFAULT;
}

static int read_properties(const struct drm_i915_perf_open_param *request, uint64_t *values)
{
	uint64_t pairs[DRM_I915_PERF_PROP_MAX][2];
	uint64_t limit = has_quirk("old") ? DRM_I915_PERF_PROP_GLOBAL_SSEU : DRM_I915_PERF_PROP_MAX;

	if (request->flags & ~7U || !request->num_properties || request->num_properties >= limit)
		return -EINVAL;
	if (!copy(false, request->properties_ptr, pairs,
		  request->num_properties * sizeof(pairs[0])))
		return -EFAULT;
	for (uint32_t i = 0; i < request->num_properties; i++) {
		if (!pairs[i][0] || pairs[i][0] >= limit)
			return -EINVAL;
		values[pairs[i][0]] = pairs[i][1];
	}
	if (values[DRM_I915_PERF_PROP_GLOBAL_SSEU] && driver.gpu.format == 12)
		return -ENODEV;
	if (values[DRM_I915_PERF_PROP_OA_FORMAT] != driver.gpu.format ||
	    values[DRM_I915_PERF_PROP_OA_EXPONENT] > 31 ||
	    values[DRM_I915_PERF_PROP_POLL_OA_PERIOD] < 100000)
		return -EINVAL;
	return 0;
}

static void start_stream(int stream, const uint64_t *values)
{
	struct drm_i915_gem_context_param_sseu sseu = { 0 };

	copy(false, values[DRM_I915_PERF_PROP_GLOBAL_SSEU], &sseu, sizeof(sseu));
	if (driver.gpu.generation == 11 && sseu.subslice_mask != FULL_SUBSLICE_MASK)
		driver.gpu.working_eus = OA_GPU_EUS / 2;
	driver.stream = stream;
	driver.period_ticks = UINT64_C(2) << values[DRM_I915_PERF_PROP_OA_EXPONENT];
	driver.poll_period_ns = (int64_t)values[DRM_I915_PERF_PROP_POLL_OA_PERIOD];
	driver.opened_ns = driver.next_poll_ns = monotonic_ns();
	/* It wraps within the first tenth of a second. */
	driver.opened_ticks = driver.gpu.ticks = UINT32_MAX - driver.gpu.hz / 10;
	driver.needs_first_report = true;
}

static int open_stream(uint64_t argument)
{
	uint64_t values[DRM_I915_PERF_PROP_MAX] = { [DRM_I915_PERF_PROP_POLL_OA_PERIOD] =
							    5 * NS_PER_MS };
	struct drm_i915_perf_open_param request;
	int failure = copy(false, argument, &request, sizeof(request))
			      ? read_properties(&request, values)
			      : -EFAULT;
	int ends[2];

	if (failure)
		return failure;
	if (!has_quirk("permissive") && !caller_has_privilege())
		return -EACCES;
	if (!values[DRM_I915_PERF_PROP_SAMPLE_OA])
		return -EINVAL;
	if (driver.stream >= 0)
		return -EBUSY;
	if (values[DRM_I915_PERF_PROP_OA_METRICS_SET] != driver.metric_set)
		return -EINVAL;
	/* Like the stream's, its reads give whole records. */
	if (socketpair(AF_UNIX,
		       SOCK_SEQPACKET |
			       (request.flags & I915_PERF_FLAG_FD_NONBLOCK ? SOCK_NONBLOCK : 0),
		       0, ends) != 0)
		return -errno;
	start_stream(ends[0], values);
	return give(ends[1], request.flags & I915_PERF_FLAG_FD_CLOEXEC);
}

static int run_ioctl(uint32_t request, uint64_t argument)
{
	if (request == DRM_IOCTL_I915_GETPARAM)
		return get_parameter(argument);
	if (request == DRM_IOCTL_I915_GEM_CONTEXT_GETPARAM)
		return get_context_parameter(argument);
	return request == DRM_IOCTL_I915_PERF_OPEN ? open_stream(argument) : -EINVAL;
}

static void answer_call(void)
{
	const struct seccomp_data *call = &driver.call.data;
	char path[sizeof(NODE)];
	int result = 0;

	driver.call = (struct seccomp_notif){ 0 };
	if (ioctl(driver.listener, SECCOMP_IOCTL_NOTIF_RECV, &driver.call) != 0)
		return;

	struct seccomp_notif_resp answer = { .id = driver.call.id };

	if (call->nr == SYS_ioctl && _IOC_TYPE(call->args[1]) == DRM_IOCTL_BASE)
		result = run_ioctl((uint32_t)call->args[1], call->args[2]);
	else if (call->nr == SYS_openat && copy(false, call->args[1], path, sizeof(path)) &&
		 memcmp(path, NODE, sizeof(path)) == 0)
		result = give(open("/dev/null", O_RDWR), true);
	else
		answer.flags = SECCOMP_USER_NOTIF_FLAG_CONTINUE;
	if (result < 0)
		answer.error = result;
	else
		answer.val = result;
	ioctl(driver.listener, SECCOMP_IOCTL_NOTIF_SEND, &answer);
}

static void send_records(const char *records, size_t size)
{
	if (send(driver.stream, records, size, MSG_DONTWAIT | MSG_NOSIGNAL) >= 0)
		return;
	driver.has_overflowed = errno == EAGAIN;
	if (!driver.has_overflowed) {
		close(driver.stream);
		driver.stream = -1;
	}
}

static void befall(void)
{
	static const struct drm_i915_perf_record_header short_report = {
		DRM_I915_PERF_RECORD_SAMPLE, 0, 8
	};

	if (has_quirk("garbage"))
		send_records((const char *)&short_report, sizeof(short_report));
	if (has_quirk("overflow")) {
		driver.has_overflowed = true;
		driver.gpu.busy += UINT64_C(1) << 28;
	}
	if (has_quirk("reset")) {
		driver.gpu.ticks -= UINT64_C(30) * driver.gpu.hz;
		driver.opened_ticks -= UINT64_C(30) * driver.gpu.hz;
	}
}

/* Reports become readable only when the driver's timer has looked at the buffer. */
static void poll_buffer(int64_t now_ns)
{
	uint64_t due_ticks =
		driver.opened_ticks +
		(uint64_t)((now_ns - driver.opened_ns) / NS_PER_MS) * (driver.gpu.hz / 1000);
	char records[(FRAMES_A_READ + 1) * OA_FRAME_SIZE];
	size_t size = 0;

	if (driver.has_overflowed)
		size += oa_gpu_status(DRM_I915_PERF_RECORD_OA_BUFFER_LOST, records);
	if (driver.has_overflowed || driver.needs_first_report)
		size += oa_gpu_report(&driver.gpu, records + size);
	driver.has_overflowed = driver.needs_first_report = false;
	for (int i = 0; i < FRAMES_A_READ && driver.gpu.ticks + driver.period_ticks <= due_ticks;
	     i++)
		size += oa_gpu_frame(&driver.gpu, driver.period_ticks, records + size);
	if (size)
		send_records(records, size);
	if (++driver.polls == 2)
		befall();
	driver.next_poll_ns = now_ns + driver.poll_period_ns;
}

/* In a thread of its own, since a filter binds only the thread that sets it, and its children. */
static void *run_command(void *unused)
{
	struct sock_filter steps[] = {
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_ioctl, 2, 0),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_openat, 1, 0),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_USER_NOTIF),
	};
	pid_t child;

	if (geteuid() != 0)
		prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
	driver.listener =
		(int)syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_NEW_LISTENER,
			     &(struct sock_fprog){ ARRAY_LENGTH(steps), steps });
	if (driver.listener < 0 || write(driver.progress[1], "", 1) != 1)
		err(EXIT_FAILURE, "seccomp");
	if (posix_spawnp(&child, driver.command[0], NULL, NULL, driver.command, environ) != 0)
		errx(EXIT_FAILURE, "cannot run %s", driver.command[0]);
	waitpid(child, &driver.status, 0);
	close(driver.progress[1]);
	return unused;
}

int main(int argc, char **argv)
{
	pthread_t thread;
	char byte;

	if (argc < 5)
		return EXIT_USAGE;
	driver.gpu = oa_gpu_make((uint32_t)strtoul(argv[1], NULL, 0));
	driver.metric_set = strtoull(argv[2], NULL, 0);
	driver.quirk = argv[3];
	driver.command = argv + 4;
	if (pipe2(driver.progress, O_CLOEXEC) != 0 ||
	    pthread_create(&thread, NULL, run_command, NULL) != 0 ||
	    read(driver.progress[0], &byte, 1) != 1)
		err(EXIT_FAILURE, "cannot start");

	struct pollfd fds[] = { { driver.listener, POLLIN, 0 }, { driver.progress[0], POLLIN, 0 } };

	while (poll(fds, ARRAY_LENGTH(fds), 5) >= 0 && !fds[1].revents) {
		if (fds[0].revents & POLLIN)
			answer_call();
		if (driver.stream >= 0 && monotonic_ns() >= driver.next_poll_ns)
			poll_buffer(monotonic_ns());
	}
	pthread_join(thread, NULL);
	return WIFEXITED(driver.status) ? WEXITSTATUS(driver.status) : EXIT_FAILURE;
}
