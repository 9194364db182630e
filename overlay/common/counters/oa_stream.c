/* Opens a live stream. Runs in the capture process too: only libc. */
#include "oa_layout.h"

#include <errno.h>
#include <i915_drm.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum {
	PARAM_OA_TIMESTAMP_FREQUENCY = 57, /* older headers lack it */
	REVISION_WITH_SSEU = 4,
	REVISION_WITH_POLL_PERIOD = 5,
	/* A report every 2^18 ticks, 7 to 22 ms. Each switch of context adds one of its own. */
	PERIOD_EXPONENT = 17,
};

/* The driver's timer for noticing new reports, which would otherwise fire 200 times a second. */
#define POLL_PERIOD_NS (50 * NS_PER_MS)

struct properties {
	uint64_t pairs[DRM_I915_PERF_PROP_MAX][2];
	uint32_t count;
};

static void add_property(struct properties *properties, uint64_t key, uint64_t value)
{
	properties->pairs[properties->count][0] = key;
	properties->pairs[properties->count++][1] = value;
}

/* 0 if the driver does not know it. */
static uint32_t parameter(int node, int32_t name)
{
	int value = 0;
	struct drm_i915_getparam request = { .param = name, .value = &value };

	return ioctl(node, DRM_IOCTL_I915_GETPARAM, &request) == 0 ? (uint32_t)value : 0;
}

/* A new context has all of the EUs. */
static bool read_full_sseu(int node, struct drm_i915_gem_context_param_sseu *sseu)
{
	struct drm_i915_gem_context_param request = { .param = I915_CONTEXT_PARAM_SSEU,
						      .size = sizeof(*sseu),
						      .value = (uintptr_t)sseu };

	return ioctl(node, DRM_IOCTL_I915_GEM_CONTEXT_GETPARAM, &request) == 0;
}

int oa_stream_open(int node, uint64_t metric_set, struct oa_device *device)
{
	uint32_t revision = parameter(node, I915_PARAM_PERF_REVISION);
	struct drm_i915_gem_context_param_sseu sseu = { 0 };
	struct properties properties = { .count = 0 };

	device->eu_count = parameter(node, I915_PARAM_EU_TOTAL);
	device->timestamp_hz = parameter(node, PARAM_OA_TIMESTAMP_FREQUENCY);
	if (!device->timestamp_hz)
		device->timestamp_hz = parameter(node, I915_PARAM_CS_TIMESTAMP_FREQUENCY);

	add_property(&properties, DRM_I915_PERF_PROP_SAMPLE_OA, true);
	add_property(&properties, DRM_I915_PERF_PROP_OA_METRICS_SET, metric_set);
	add_property(&properties, DRM_I915_PERF_PROP_OA_FORMAT, device->format);
	add_property(&properties, DRM_I915_PERF_PROP_OA_EXPONENT, PERIOD_EXPONENT);
	if (revision >= REVISION_WITH_POLL_PERIOD)
		add_property(&properties, DRM_I915_PERF_PROP_POLL_OA_PERIOD, POLL_PERIOD_NS);
	if (oa_halves_eus(device->pci_id) && revision >= REVISION_WITH_SSEU &&
	    read_full_sseu(node, &sseu))
		add_property(&properties, DRM_I915_PERF_PROP_GLOBAL_SSEU, (uintptr_t)&sseu);

	struct drm_i915_perf_open_param request = {
		.flags = I915_PERF_FLAG_FD_CLOEXEC | I915_PERF_FLAG_FD_NONBLOCK,
		.num_properties = properties.count,
		.properties_ptr = (uintptr_t)properties.pairs,
	};
	int stream = (int)TEMP_FAILURE_RETRY(ioctl(node, DRM_IOCTL_I915_PERF_OPEN, &request));

	return stream < 0 ? -errno : stream;
}
