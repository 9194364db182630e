/* The ioctls of the test GPU, for its driver and its clients. Times are CLOCK_MONOTONIC. */
#ifndef TEST_GPU_H
#define TEST_GPU_H

#include <linux/ioctl.h>
#include <linux/types.h>

enum test_gpu_ring { TEST_GPU_GRAPHICS, TEST_GPU_ENCODER, TEST_GPU_RING_COUNT };

/* A job that is longer than the timeout hangs its ring, which is then reset. */
enum { TEST_GPU_TIMEOUT_MS = 3000, TEST_GPU_HZ = 60, TEST_GPU_JOB_LIMIT = 1 << 16 };

/* A point of a timeline sync object. The handle 0 is none. */
struct test_gpu_point {
	__u32 handle, point;
};

struct test_gpu_submit {
	__s64 duration_ns;
	__u64 ring;
	struct test_gpu_point after, signal;
};

/* What really happened to a job. A time that has not come is 0. */
struct test_gpu_job {
	__s32 pid, ring;
	__s64 submit_ns, start_ns, end_ns;
};

/* Every job so far, in the order of submission. */
struct test_gpu_log {
	__u64 jobs; /* the address of TEST_GPU_JOB_LIMIT of them */
	__u64 count;
};

#define DRM_IOCTL_TEST_GPU_SUBMIT _IOW('d', 0x40, struct test_gpu_submit)
#define DRM_IOCTL_TEST_GPU_LOG _IOWR('d', 0x41, struct test_gpu_log)

#endif
