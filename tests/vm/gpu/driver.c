/*
 * A GPU with no silicon, as a module of the guest's kernel. Its rings run each job for the time
 * that was asked and signal from a timer. The scheduler, fences, sync objects, vblank events and
 * their tracepoints are the kernel's own. Like amdgpu, a ring holds two jobs and runs them in
 * order.
 *
 * It cannot be unloaded, and frees only its jobs.
 */
#include "test_gpu.h"

#include <drm/drm_crtc.h>
#include <drm/drm_drv.h>
#include <drm/drm_file.h>
#include <drm/drm_fourcc.h>
#include <drm/drm_ioctl.h>
#include <drm/drm_managed.h>
#include <drm/drm_print.h>
#include <drm/drm_syncobj.h>
#include <drm/drm_vblank.h>
#include <drm/gpu_scheduler.h>
#include <linux/dma-fence-chain.h>
#include <linux/hrtimer.h>
#include <linux/module.h>
#include <linux/platform_device.h>
#include <linux/uaccess.h>

struct ring {
	const char *name, *fdinfo_name;
	struct drm_gpu_scheduler scheduler;
	struct hrtimer timer;
	spinlock_t lock;       /* of the list, the log's times and the clients' busy times */
	struct list_head jobs; /* the first is running */
	spinlock_t fence_lock;
	u64 context, seqno;
};

struct client {
	struct drm_sched_entity entities[TEST_GPU_RING_COUNT];
	s64 busy_ns[TEST_GPU_RING_COUNT];
};

struct job {
	struct drm_sched_job base;
	struct list_head link;
	struct dma_fence *fence;
	struct client *client;
	struct test_gpu_job *log;
	s64 duration_ns;
};

static struct ring rings[TEST_GPU_RING_COUNT] = {
	[TEST_GPU_GRAPHICS] = { "gfx_0.0.0", "gfx" },
	[TEST_GPU_ENCODER] = { "vcn_enc_0.0", "enc" },
};

static DEFINE_MUTEX(submit_lock);
static struct test_gpu_job job_log[TEST_GPU_JOB_LIMIT];
static size_t job_count;

/* The rings */

static const char *driver_name_of(struct dma_fence *fence)
{
	return KBUILD_MODNAME;
}

static const char *timeline_name_of(struct dma_fence *fence)
{
	return container_of(fence->lock, struct ring, fence_lock)->name;
}

static const struct dma_fence_ops fence_ops = { .get_driver_name = driver_name_of,
						.get_timeline_name = timeline_name_of };

static struct job *running_job(struct ring *ring)
{
	return list_first_entry_or_null(&ring->jobs, struct job, link);
}

static void start_job(struct ring *ring, struct job *job, s64 now_ns)
{
	job->log->start_ns = now_ns;
	hrtimer_start(&ring->timer, now_ns + job->duration_ns, HRTIMER_MODE_ABS);
}

static void end_job(struct job *job, s64 now_ns)
{
	job->log->start_ns = job->log->start_ns ?: now_ns;
	job->log->end_ns = now_ns;
	job->client->busy_ns[job->log->ring] += now_ns - job->log->start_ns;
	list_del(&job->link);
	dma_fence_signal(job->fence);
}

static enum hrtimer_restart on_interrupt(struct hrtimer *timer)
{
	struct ring *ring = container_of(timer, struct ring, timer);
	s64 now_ns = ktime_get();

	guard(spinlock_irqsave)(&ring->lock);
	end_job(running_job(ring), now_ns);
	if (running_job(ring))
		start_job(ring, running_job(ring), now_ns);
	return HRTIMER_NORESTART;
}

static struct dma_fence *run_job(struct drm_sched_job *base)
{
	struct job *job = container_of(base, struct job, base);
	struct ring *ring = &rings[job->log->ring];

	job->fence = kzalloc(sizeof(*job->fence), GFP_KERNEL | __GFP_NOFAIL);
	guard(spinlock_irqsave)(&ring->lock);
	dma_fence_init(job->fence, &fence_ops, &ring->fence_lock, ring->context, ++ring->seqno);
	list_add_tail(&job->link, &ring->jobs);
	if (running_job(ring) == job)
		start_job(ring, job, ktime_get());
	return dma_fence_get(job->fence);
}

/* As in amdgpu's reset of a ring, the job behind the one that hung is lost too. */
static enum drm_gpu_sched_stat reset_ring(struct drm_sched_job *hung)
{
	struct ring *ring = container_of(hung->sched, struct ring, scheduler);

	drm_sched_stop(&ring->scheduler, hung);
	hrtimer_cancel(&ring->timer);
	spin_lock_irq(&ring->lock);
	while (running_job(ring))
		end_job(running_job(ring), ktime_get());
	spin_unlock_irq(&ring->lock);
	drm_sched_start(&ring->scheduler);
	return DRM_GPU_SCHED_STAT_NOMINAL;
}

static void free_job(struct drm_sched_job *base)
{
	struct job *job = container_of(base, struct job, base);

	drm_sched_job_cleanup(base);
	dma_fence_put(job->fence);
	kfree(job);
}

static int init_ring(struct ring *ring, struct device *device)
{
	static const struct drm_sched_backend_ops ops = { .run_job = run_job,
							  .timedout_job = reset_ring,
							  .free_job = free_job };

	spin_lock_init(&ring->lock);
	spin_lock_init(&ring->fence_lock);
	INIT_LIST_HEAD(&ring->jobs);
	hrtimer_init(&ring->timer, CLOCK_MONOTONIC, HRTIMER_MODE_ABS);
	ring->timer.function = on_interrupt;
	ring->context = dma_fence_context_alloc(1);
	return drm_sched_init(&ring->scheduler, &(struct drm_sched_init_args){
							.ops = &ops,
							.num_rqs = DRM_SCHED_PRIORITY_COUNT,
							.credit_limit = 2,
							.timeout = TEST_GPU_TIMEOUT_MS * HZ / 1000,
							.name = ring->name,
							.dev = device });
}

/* The clients */

static int init_job(struct job *job, const struct test_gpu_submit *submit, struct drm_file *file)
{
	int error = drm_sched_job_init(&job->base, &job->client->entities[submit->ring], 1, NULL,
				       file->client_id);

	if (error || !submit->after.handle)
		return error;
	error = drm_sched_job_add_syncobj_dependency(&job->base, file, submit->after.handle,
						     submit->after.point);
	if (error)
		drm_sched_job_cleanup(&job->base);
	return error;
}

static int submit_ioctl(struct drm_device *drm, void *data, struct drm_file *file)
{
	const struct test_gpu_submit *submit = data;

	guard(mutex)(&submit_lock);
	if (submit->ring >= TEST_GPU_RING_COUNT || job_count == TEST_GPU_JOB_LIMIT)
		return -EINVAL;

	struct drm_syncobj *timeline = drm_syncobj_find(file, submit->signal.handle);
	struct dma_fence_chain *chain = dma_fence_chain_alloc();
	struct job *job = kzalloc(sizeof(*job), GFP_KERNEL | __GFP_NOFAIL);

	job->client = file->driver_priv;
	job->duration_ns = submit->duration_ns;

	int error = timeline && chain ? init_job(job, submit, file) : -EINVAL;

	if (error) {
		dma_fence_chain_free(chain);
		kfree(job);
	} else {
		job->log = &job_log[job_count++];
		*job->log = (struct test_gpu_job){ current->tgid, (s32)submit->ring, ktime_get() };
		drm_sched_job_arm(&job->base);
		drm_syncobj_add_point(timeline, chain, &job->base.s_fence->finished,
				      submit->signal.point);
		drm_sched_entity_push_job(&job->base);
	}
	if (timeline)
		drm_syncobj_put(timeline);
	return error;
}

static int log_ioctl(struct drm_device *drm, void *data, struct drm_file *file)
{
	struct test_gpu_log *log = data;

	guard(mutex)(&submit_lock);
	log->count = job_count;
	if (copy_to_user(u64_to_user_ptr(log->jobs), job_log, job_count * sizeof(*job_log)))
		return -EFAULT;
	return 0;
}

/* It outlives its file, since a job on a ring does. */
static int open_client(struct drm_device *drm, struct drm_file *file)
{
	struct client *client = drmm_kzalloc(drm, sizeof(*client), GFP_KERNEL);
	int error = client ? 0 : -ENOMEM;

	for (int i = 0; !error && i < TEST_GPU_RING_COUNT; i++) {
		struct drm_gpu_scheduler *scheduler = &rings[i].scheduler;

		error = drm_sched_entity_init(&client->entities[i], DRM_SCHED_PRIORITY_NORMAL,
					      &scheduler, 1, NULL);
	}
	file->driver_priv = client;
	return error;
}

static void close_client(struct drm_device *drm, struct drm_file *file)
{
	struct client *client = file->driver_priv;

	for (int i = 0; i < TEST_GPU_RING_COUNT; i++)
		drm_sched_entity_destroy(&client->entities[i]);
}

static s64 busy_ns_of(const struct client *client, enum test_gpu_ring index)
{
	guard(spinlock_irqsave)(&rings[index].lock);

	const struct job *job = running_job(&rings[index]);

	return client->busy_ns[index] +
	       (job && job->client == client ? ktime_get() - job->log->start_ns : 0);
}

static void show_fdinfo(struct drm_printer *printer, struct drm_file *file)
{
	for (int i = 0; i < TEST_GPU_RING_COUNT; i++)
		drm_printf(printer, "drm-engine-%s:\t%lld ns\n", rings[i].fdinfo_name,
			   busy_ns_of(file->driver_priv, i));
}

/* The display, which has nothing but its vertical blank */

static struct drm_crtc crtc;
static struct drm_plane plane;
static struct hrtimer vblank_timer;

static enum hrtimer_restart on_vblank(struct hrtimer *timer)
{
	drm_crtc_handle_vblank(&crtc);
	hrtimer_forward_now(timer, NSEC_PER_SEC / TEST_GPU_HZ);
	return HRTIMER_RESTART;
}

static int enable_vblank(struct drm_crtc *unused)
{
	return 0;
}

static int init_display(struct drm_device *drm)
{
	static const struct drm_mode_config_funcs config_funcs;
	static const struct drm_plane_funcs plane_funcs = { .destroy = drm_plane_cleanup };
	static const struct drm_crtc_funcs crtc_funcs = { .destroy = drm_crtc_cleanup,
							  .enable_vblank = enable_vblank };
	static const u32 format = DRM_FORMAT_XRGB8888;
	int error = drmm_mode_config_init(drm);

	drm->mode_config.funcs = &config_funcs;
	error = error
			?: drm_universal_plane_init(drm, &plane, 1, &plane_funcs, &format, 1, NULL,
						    DRM_PLANE_TYPE_PRIMARY, NULL);
	error = error ?: drm_crtc_init_with_planes(drm, &crtc, &plane, NULL, &crtc_funcs, NULL);
	error = error ?: drm_vblank_init(drm, 1);
	if (error)
		return error;
	hrtimer_init(&vblank_timer, CLOCK_MONOTONIC, HRTIMER_MODE_REL);
	vblank_timer.function = on_vblank;
	hrtimer_start(&vblank_timer, 0, HRTIMER_MODE_REL);
	return 0;
}

/* The device */

static const struct drm_ioctl_desc ioctls[] = {
	DRM_IOCTL_DEF_DRV(TEST_GPU_SUBMIT, submit_ioctl, DRM_RENDER_ALLOW),
	DRM_IOCTL_DEF_DRV(TEST_GPU_LOG, log_ioctl, DRM_RENDER_ALLOW),
};

static const struct file_operations file_ops = {
	.owner = THIS_MODULE,
	.open = drm_open,
	.release = drm_release,
	.unlocked_ioctl = drm_ioctl,
	.poll = drm_poll,
	.read = drm_read,
	.show_fdinfo = drm_show_fdinfo,
	.fop_flags = FOP_UNSIGNED_OFFSET,
};

static const struct drm_driver driver = {
	.driver_features =
		DRIVER_RENDER | DRIVER_MODESET | DRIVER_SYNCOBJ | DRIVER_SYNCOBJ_TIMELINE,
	.open = open_client,
	.postclose = close_client,
	.show_fdinfo = show_fdinfo,
	.ioctls = ioctls,
	.num_ioctls = ARRAY_SIZE(ioctls),
	.fops = &file_ops,
	.name = KBUILD_MODNAME,
	.desc = "A GPU for tests",
};

static int probe(struct platform_device *platform)
{
	struct drm_device *drm = drm_dev_alloc(&driver, &platform->dev);
	int error = PTR_ERR_OR_ZERO(drm);

	for (int i = 0; !error && i < TEST_GPU_RING_COUNT; i++)
		error = init_ring(&rings[i], &platform->dev);
	error = error ?: init_display(drm);
	return error ?: drm_dev_register(drm, 0);
}

static int __init init_test_gpu(void)
{
	static struct platform_driver platform_driver = { .driver.name = KBUILD_MODNAME };

	return PTR_ERR_OR_ZERO(platform_create_bundle(&platform_driver, probe, NULL, 0, NULL, 0));
}

module_init(init_test_gpu);
MODULE_DESCRIPTION("A GPU for gpu-overlay's tests");
MODULE_LICENSE("Dual MIT/GPL");
