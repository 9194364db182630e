#include "tracer.h"

#include "common/event.h"
#include "tracefs.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

/* A ring must outlast the time for which a busy machine can keep us off its CPUs. */
enum { RING_BUDGET = 8 << 20, SMALLEST_DEFAULT_RING = 1 << 19, LARGEST_DEFAULT_RING = 4 << 20 };

enum { CALL_RING_SIZE = 2 << 20, CPU_COUNT_LIMIT = 1 << 16 };

/* The last number in a one-line file of the kernel's, such as "6" or "0-15". -1 if none. */
static long read_last_number(const char *path)
{
	char line[256] = "";
	FILE *file = fopen(path, "re");

	if (file && !fgets(line, sizeof(line), file))
		line[0] = '\0';
	if (file)
		fclose(file);

	const char *number = line + strcspn(line, "\n");

	while (number > line && number[-1] >= '0' && number[-1] <= '9')
		number--;
	return *number >= '0' && *number <= '9' ? strtol(number, NULL, 10) : -1;
}

static bool fail(struct capture_reply *reply, enum capture_outcome outcome, int error)
{
	reply->outcome = outcome;
	reply->error = error;
	return false;
}

static uint64_t default_ring_size(void)
{
	int64_t share = RING_BUDGET / max_i64(sysconf(_SC_NPROCESSORS_ONLN), 1);

	return (uint64_t)min_i64(max_i64(share, SMALLEST_DEFAULT_RING), LARGEST_DEFAULT_RING);
}

static bool open_rings(struct tracer *tracer, uint32_t ring_kib, struct capture_reply *reply)
{
	int64_t possible = read_last_number("/sys/devices/system/cpu/possible") + 1;

	possible = max_i64(possible, sysconf(_SC_NPROCESSORS_CONF));
	tracer->cpu_limit = (int32_t)min_i64(max_i64(possible, 1), CPU_COUNT_LIMIT);
	tracer->rings = allocate((size_t)tracer->cpu_limit, sizeof(struct ring *));
	tracer->ring_size = ring_kib ? (uint64_t)ring_kib << 10 : default_ring_size();
	for (int32_t cpu = 0; cpu < tracer->cpu_limit; cpu++) {
		enum capture_outcome failure;
		struct ring *ring = ring_open(cpu, tracer->ring_size, &failure);

		if (!ring && errno != ENODEV)
			return fail(reply, failure, errno);
		if (ring) {
			tracer->rings[tracer->ring_count++] = ring;
			reply->ring_bytes += ring->reader.size;
		}
	}
	reply->cpu_count = (uint32_t)tracer->ring_count;
	return tracer->ring_count > 0 || fail(reply, CAPTURE_PERF_FAILED, ENODEV);
}

/* Opens it on every CPU, or on none. Returns 0 or an errno. */
static int add_source(struct tracer *tracer, struct ring_source source)
{
	int error = 0;

	for (size_t ring = 0; !error && ring < tracer->ring_count; ring++) {
		error = ring_add(tracer->rings[ring], &source);
		/* That CPU has just gone offline, and its return starts a new process. */
		if (error == ENODEV)
			error = 0;
	}
	for (size_t ring = 0; error && ring < tracer->ring_count; ring++)
		ring_keep_events(tracer->rings[ring], tracer->source_count);
	if (!error)
		tracer->sources[tracer->source_count++] = source;
	tracer->lacks_descriptors |= error == EMFILE;
	return error;
}

/* Opens the tracepoints of this role that were found. Returns the last errno, or 0. */
static int add_tracepoints(struct tracer *tracer, enum catalog_role role,
			   struct capture_reply *reply)
{
	int refusal = 0;

	for (size_t i = 0; i < catalog_count(); i++) {
		if (catalog_at(i)->role != role || !(reply->found >> i & 1))
			continue;

		int error = !tracer->formats[i]
				    ? ENOENT
				    : add_source(tracer,
						 (struct ring_source){ i, tracer->formats[i]->id });

		if (error)
			refusal = error;
		else
			reply->enabled |= UINT64_C(1) << i;
	}
	return refusal;
}

static void add_calls(struct tracer *tracer, const struct capture_request *request,
		      struct capture_reply *reply)
{
	/* Its samples are small, and one that is a quarter full is drained at once. */
	calls_init(&tracer->calls, request,
		   request->ring_kib ? tracer->rings[0]->reader.size : CALL_RING_SIZE, reply);
}

static bool ran_out_of_descriptors(const struct tracer *tracer, const struct capture_reply *reply)
{
	return tracer->lacks_descriptors || reply->fentry_error == EMFILE ||
	       reply->syscalls_error == EMFILE || reply->presents_error == EMFILE ||
	       reply->scheduler_error == EMFILE;
}

static bool read_formats(struct tracer *tracer, const char *path, struct capture_reply *reply)
{
	enum tracefs_place place;
	int error = tracefs_read_formats(path, tracer->formats, &reply->found, &place);

	reply->tracefs_place = place;
	for (size_t i = 0; i < catalog_count(); i++) {
		if (tracer->formats[i] && !(catalog_at(i)->is_stand_in && tracer->formats[i - 1]))
			reply->found |= UINT64_C(1) << i;
	}
	return !error || fail(reply, CAPTURE_TRACEFS_FAILED, error);
}

bool tracer_init(struct tracer *tracer, const struct capture_request *request,
		 struct capture_reply *reply)
{
	*tracer = (struct tracer){ 0 };
	reply->wait_method = WAIT_METHOD_OFF;
	if (request->tracefs[0] && getuid() != 0)
		return fail(reply, CAPTURE_TRACEFS_NOT_YOURS, EPERM);
	if (!open_rings(tracer, request->ring_kib, reply) ||
	    !read_formats(tracer, request->tracefs, reply))
		return false;

	int refusal = add_tracepoints(tracer, ROLE_GPU, reply);

	if (capture_has_gpu_events(reply))
		add_tracepoints(tracer, ROLE_FENCE, reply);
	else if (refusal)
		return fail(reply, CAPTURE_PERF_FAILED, refusal);
	add_calls(tracer, request, reply);
	/* Otherwise the caller's limit would choose which events are missing. */
	if (ran_out_of_descriptors(tracer, reply))
		return fail(reply, CAPTURE_PERF_FAILED, EMFILE);
	if (!capture_has_gpu_events(reply) && reply->presents_error && reply->scheduler_error)
		return fail(reply, CAPTURE_NO_GPU_EVENTS, 0);
	reply->outcome = CAPTURE_STARTED;
	return true;
}

void tracer_finish(struct tracer *tracer)
{
	calls_finish(&tracer->calls);
	for (size_t i = 0; i < tracer->ring_count; i++)
		ring_close(tracer->rings[i]);
	for (size_t i = 0; i < CATALOG_LIMIT; i++)
		record_format_destroy(tracer->formats[i]);
	free(tracer->rings);
	*tracer = (struct tracer){ 0 };
}

static void switch_source(const struct tracer *tracer, size_t source, unsigned long command)
{
	for (size_t i = 0; i < tracer->ring_count; i++)
		ring_switch(tracer->rings[i], tracer->sources[source].index, command);
}

/* One by one, since prctl()'s switch for all would also reach the sensors that we handed over. */
void tracer_enable(const struct tracer *tracer)
{
	for (size_t i = 0; i < tracer->source_count; i++)
		switch_source(tracer, i, PERF_EVENT_IOC_ENABLE);
}

void tracer_disable(const struct tracer *tracer)
{
	for (size_t i = tracer->source_count; i-- > 0;)
		switch_source(tracer, i, PERF_EVENT_IOC_DISABLE);
}

size_t tracer_count_live_rings(const struct tracer *tracer)
{
	size_t count = 0;

	for (size_t i = 0; i < tracer->ring_count; i++)
		count += ring_is_alive(tracer->rings[i]);
	return count;
}
