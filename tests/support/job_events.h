/*
 * The tracepoints that fire at each stage of a job, in the kernel's order. Every driver's are
 * fired, and the rig's list of recorded events picks the driver.
 */
#ifndef TESTS_JOB_EVENTS_H
#define TESTS_JOB_EVENTS_H

#include "common/text.h"
#include "rig.h"

/* What a live capture records on each stock kernel. */
#define FENCE_EVENTS "dma_fence_signaled dma_fence_wait_start dma_fence_wait_end"
#define I915_EVENTS \
	"i915_request_add i915_request_retire i915_request_wait_begin i915_request_wait_end"
#define I915_LOW_LEVEL_EVENTS "i915_request_submit i915_request_in i915_request_out"
#define OLD_SCHEDULER_EVENTS \
	"drm_sched_job drm_run_job drm_sched_process_job drm_sched_job_wait_dep"
#define SCHEDULER_EVENTS \
	"drm_sched_job_queue drm_sched_job_run drm_sched_job_done drm_sched_job_unschedulable"
#define AMDGPU_EVENTS "amdgpu_cs_ioctl amdgpu_sched_run_job"
#define XE_EVENTS "xe_sched_job_exec"

/* It owns nothing, but happens to be running at every interrupt and in every worker. */
#define BYSTANDER ((struct rig_task){ 77, 77 })

struct test_job {
	struct rig_task submitter;
	uint32_t context, seqno; /* of the finished fence; the context is odd */
	const char *ring;        /* the scheduler's name */
	uint64_t id;             /* on that scheduler */
	unsigned card, class, instance;
};

/* The PCI address of a card. */
struct short_text device_of_card(unsigned card);

void job_submit(struct rig *rig, int64_t time_ns, const struct test_job *job);

/* Before 6.17 the scheduler names each dependency, and since then only those that block. */
void job_depend(struct rig *rig, int64_t time_ns, const struct test_job *job,
		const struct test_job *needed, bool blocks);

/* The scheduler hands it to the ring, or to the firmware. */
void job_run(struct rig *rig, int64_t time_ns, const struct test_job *job);

void job_signal(struct rig *rig, int64_t time_ns, const struct test_job *job);
void job_retire(struct rig *rig, int64_t time_ns, const struct test_job *job);

/* `stage` is what follows "i915_request_", in either spelling. */
void job_fire_i915(struct rig *rig, int64_t time_ns, struct rig_task task, const char *stage,
		   const struct test_job *job, bool is_completed);

/* A sync object wait, as the capture process reports it. */
void syncobj_wait(struct rig *rig, struct rig_task task, int64_t begin_ns, int64_t end_ns);

#endif
