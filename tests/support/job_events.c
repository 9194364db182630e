#include "job_events.h"

#include <inttypes.h>
#include <stdio.h>

struct short_text device_of_card(unsigned card)
{
	struct short_text address;

	snprintf(address.text, sizeof(address.text), "0000:%02u:00.0", 3 + card);
	return address;
}

/* The kernel soon hands a freed fence's address out again. */
static uint64_t address_of(const struct test_job *job)
{
	return UINT64_C(0xffff888100000000) + (uint64_t)job->context * 0x10000 +
	       (uint64_t)(job->seqno % 16) * 0x100;
}

void job_fire_i915(struct rig *rig, int64_t time_ns, struct rig_task task, const char *stage,
		   const struct test_job *job, bool is_completed)
{
	for (int is_old = 0; is_old < 2; is_old++) {
		char event[64];

		snprintf(event, sizeof(event), "i915_%srequest_%s", is_old ? "gem_" : "", stage);
		rig_fire(rig, time_ns, task, event,
			 "dev=%u ring=%u class=%u instance=%u ctx=%u seqno=%u hw_id=9 global=90 "
			 "completed=%d",
			 job->card, job->class, job->class, job->instance, job->context, job->seqno,
			 is_completed);
	}
}

static void fire_scheduler(struct rig *rig, int64_t time_ns, struct rig_task task,
			   const char *old_event, const char *event, const struct test_job *job)
{
	rig_fire(rig, time_ns, task, old_event, "entity=%u fence=%" PRIu64 " name=%s id=%" PRIu64,
		 job->context << 12, address_of(job), job->ring, job->id);
	rig_fire(rig, time_ns, task, event, "name=%s dev=%s fence_context=%u fence_seqno=%u",
		 job->ring, device_of_card(job->card).text, job->context, job->seqno);
}

static void fire_amdgpu(struct rig *rig, int64_t time_ns, struct rig_task task, const char *event,
			const struct test_job *job)
{
	rig_fire(rig, time_ns, task, event,
		 "sched_job_id=%" PRIu64 " timeline=%s ring=%s context=%u seqno=%u", job->id,
		 job->ring, job->ring, job->context, job->seqno);
}

/* xe speaks of the hardware's fence, whose seqnos start just below zero. */
static void fire_xe(struct rig *rig, int64_t time_ns, struct rig_task task, const char *event,
		    const struct test_job *job)
{
	rig_fire(rig, time_ns, task, event, "dev=%s guc_id=%u seqno=%u fence=%" PRIu64,
		 device_of_card(job->card).text, job->context, job->seqno - 128,
		 address_of(job) + 0x80);
}

static void fire_signal(struct rig *rig, int64_t time_ns, uint32_t context, uint32_t seqno)
{
	for (int is_old = 0; is_old < 2; is_old++)
		rig_fire(rig, time_ns, BYSTANDER, is_old ? "fence_signaled" : "dma_fence_signaled",
			 "driver=drm_sched timeline=signaled context=%u seqno=%u", context, seqno);
}

void job_submit(struct rig *rig, int64_t time_ns, const struct test_job *job)
{
	job_fire_i915(rig, time_ns, job->submitter, "queue", job, false);
	job_fire_i915(rig, time_ns, job->submitter, "add", job, false);
	rig_fire(rig, time_ns, job->submitter, "radeon_fence_emit", "dev=%u ring=%u seqno=%u",
		 job->card, job->class, job->seqno);
	fire_amdgpu(rig, time_ns, job->submitter, "amdgpu_cs_ioctl", job);
	fire_xe(rig, time_ns, job->submitter, "xe_sched_job_exec", job);
	fire_scheduler(rig, time_ns, job->submitter, "drm_sched_job", "drm_sched_job_queue", job);
}

void job_depend(struct rig *rig, int64_t time_ns, const struct test_job *job,
		const struct test_job *needed, bool blocks)
{
	rig_fire(rig, time_ns, BYSTANDER, "drm_sched_job_wait_dep",
		 "name=%s id=%" PRIu64 " fence=%" PRIu64 " ctx=%u seqno=%u", job->ring, job->id,
		 address_of(needed), needed->context, needed->seqno);
	if (blocks)
		rig_fire(rig, time_ns, BYSTANDER, "drm_sched_job_unschedulable",
			 "fence_context=%u fence_seqno=%u ctx=%u seqno=%u", job->context,
			 job->seqno, needed->context, needed->seqno);
}

void job_run(struct rig *rig, int64_t time_ns, const struct test_job *job)
{
	fire_scheduler(rig, time_ns, BYSTANDER, "drm_run_job", "drm_sched_job_run", job);
	fire_amdgpu(rig, time_ns, BYSTANDER, "amdgpu_sched_run_job", job);
	fire_xe(rig, time_ns, BYSTANDER, "xe_sched_job_run", job);
	fire_signal(rig, time_ns, job->context - 1, job->seqno);
}

void job_signal(struct rig *rig, int64_t time_ns, const struct test_job *job)
{
	enum { HARDWARE_CONTEXT = 5000 };

	fire_xe(rig, time_ns, BYSTANDER, "xe_hw_fence_signal", job);
	fire_signal(rig, time_ns, HARDWARE_CONTEXT, (uint32_t)job->id);
	fire_scheduler(rig, time_ns, BYSTANDER, "drm_sched_process_job", "drm_sched_job_done", job);
	fire_signal(rig, time_ns, job->context, job->seqno);
}

void job_retire(struct rig *rig, int64_t time_ns, const struct test_job *job)
{
	job_fire_i915(rig, time_ns, BYSTANDER, "retire", job, true);
	fire_xe(rig, time_ns, BYSTANDER, "xe_sched_job_free", job);
}

void syncobj_wait(struct rig *rig, struct rig_task task, int64_t begin_ns, int64_t end_ns)
{
	rig_put_own(rig, begin_ns,
		    (struct event){ .kind = EVENT_WAIT_BEGIN, .pid = task.pid, .tid = task.tid });
	rig_put_own(rig, end_ns,
		    (struct event){ .kind = EVENT_WAIT_END, .pid = task.pid, .tid = task.tid });
}
