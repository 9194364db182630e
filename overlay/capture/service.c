#include "service.h"

#include "bpf/scheduler.h"
#include "common/own_events.h"
#include "counters/counters.h"
#include "perf/hotplug.h"
#include "perf/tracer.h"
#include "rights.h"
#include "sched/path_finder.h"
#include "seal.h"

#include <errno.h>
#include <malloc.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/epoll.h>
#include <sys/random.h>
#include <sys/socket.h>
#include <unistd.h>

/* An event is given its time before it is written, and can be interrupted in between. */
#define HORIZON_LAG_NS (5 * NS_PER_MS)

enum { QUEUE_CAPACITY = 64 << 20, PATH_RECORD_LIMIT = 1 << 18 };

enum wake_reason {
	WAKE_REQUEST = 1 << 0,
	WAKE_STREAM = 1 << 1,
	WAKE_UEVENT = 1 << 2,
	WAKE_WATERMARK = 1 << 3,
	WAKE_INTERRUPTED = 1 << 4,
	WAKE_BROKEN = 1 << 5,
};

enum turn { TURN_GO_ON, TURN_STOP, TURN_ABANDON };

struct service {
	int control_fd, stream_fd, epoll_fd;
	struct tracer tracer;
	struct drain drain;
	struct hotplug hotplug;
	struct scheduler_tracer scheduler;
	struct path_finder paths; /* has no rings where the scheduler is not traced */
	bool has_untraced_cpu;
	bool is_horizon_held; /* by a thread that was preempted as it wrote a call sample */
	int64_t tick_ns, next_tick_ns;
};

static bool receive_request(int fd, struct capture_request *request)
{
	char message[sizeof(*request) + 1];
	ssize_t size = TEMP_FAILURE_RETRY(recv(fd, message, sizeof(message), 0));

	return size > 0 && capture_request_read(request, message, (size_t)size);
}

static bool fail(struct capture_reply *reply, enum capture_outcome outcome, int error)
{
	reply->outcome = outcome;
	reply->error = error;
	return false;
}

static bool build_drain(struct service *service, struct capture_reply *reply)
{
	struct tracer *tracer = &service->tracer;
	const struct record_format *formats[CATALOG_LIMIT];
	uint32_t secret[TOKEN_KEY_WORDS];

	for (size_t i = 0; i < tracer->source_count; i++)
		formats[i] = tracer->formats[tracer->sources[i].index];
	service->drain.now_ns = monotonic_ns;
	service->drain.queue = send_queue_create(service->stream_fd, QUEUE_CAPACITY, formats,
						 tracer->source_count);
	if (!service->drain.queue || getrandom(secret, sizeof(secret), 0) != sizeof(secret))
		return fail(reply, CAPTURE_RING_FAILED, errno);
	service->drain.cleaner =
		cleaner_create(tracer->formats, secret, send_queue_sink(service->drain.queue));
	return true;
}

static bool watch(const struct service *service, int fd, uint32_t events, enum wake_reason reason)
{
	struct epoll_event event = { .events = events, .data.u32 = reason };

	return epoll_ctl(service->epoll_fd, EPOLL_CTL_ADD, fd, &event) == 0;
}

static bool watch_all(const struct service *service)
{
	/* Every turn ends by writing what it can, so only a full pipe's emptying is news. */
	bool is_watching = watch(service, service->control_fd, EPOLLIN, WAKE_REQUEST) &&
			   watch(service, service->stream_fd, EPOLLOUT | EPOLLET, WAKE_STREAM) &&
			   (service->hotplug.fd < 0 ||
			    watch(service, service->hotplug.fd, EPOLLIN, WAKE_UEVENT));

	if (is_watching && service->tracer.calls.ring.data)
		is_watching = watch(service, service->tracer.calls.ring.fd, EPOLLIN | EPOLLET,
				    WAKE_WATERMARK);
	for (size_t i = 0; is_watching && i < service->tracer.ring_count; i++)
		is_watching = watch(service, service->tracer.rings[i]->fd, EPOLLIN, WAKE_WATERMARK);
	return is_watching;
}

static void announce(const struct service *service, const struct capture_reply *reply)
{
	struct record_sink sink = send_queue_sink(service->drain.queue);

	calls_announce(&sink, reply);
	/* An empty note removes that of the process which this one replaces. */
	if (capture_has_gpu_events(reply))
		own_note_put(&sink, reply->start_ns, "gpu-events", NULL, NULL);
	else
		own_note_put(&sink, reply->start_ns, "gpu-events",
			     "No waits: the kernel has no GPU events",
			     "Waits cannot be seen, because this kernel has no GPU tracepoints: no "
			     "DRM driver, such as i915, xe or amdgpu, is loaded.");
	if (capture_has_refused_events(reply))
		own_note_put(
			&sink, reply->start_ns, "refused-events",
			"some events were refused: see doctor",
			"The kernel has GPU events that it would not open, so some figures are "
			"missing. To see which, run: gpu-overlay doctor");
}

static void trace_scheduler(struct service *service, struct capture_reply *reply)
{
	reply->scheduler_error = scheduler_tracer_init(&service->scheduler, getuid());
	if (reply->scheduler_error)
		scheduler_tracer_finish(&service->scheduler);
	else
		path_finder_init(&service->paths, &service->scheduler.rings, PATH_RECORD_LIMIT);
}

/* All that takes privilege. */
static bool open_all(struct service *service, const struct capture_request *request,
		     struct capture_reply *reply)
{
	reply->rights = (rights_include(CAP_PERFMON) ? RIGHT_PERFMON : 0) |
			(rights_include(CAP_SYS_ADMIN) ? RIGHT_SYS_ADMIN : 0);
	counters_send(service->control_fd, request->reads_oa);
	/* Before the rings, so that no CPU can come online between the two unnoticed. */
	hotplug_init(&service->hotplug);
	trace_scheduler(service, reply);
	if (!tracer_init(&service->tracer, request, reply) || !build_drain(service, reply))
		return false;
	if (!watch_all(service))
		return fail(reply, CAPTURE_PERF_FAILED, errno);
	/* libbpf has freed its 12 MB copy of the kernel's types, but the heap would keep them. */
	malloc_trim(0);
	tracer_enable(&service->tracer);
	reply->start_ns = service->drain.start_ns = monotonic_ns();
	return true;
}

static bool seal(struct capture_reply *reply)
{
	int error = seal_process();

	return !error || fail(reply, CAPTURE_SEAL_FAILED, error);
}

static bool start(struct service *service)
{
	struct capture_request request;
	struct capture_reply reply = { .version = CAPTURE_PROTOCOL_VERSION };

	if (!receive_request(service->control_fd, &request) || request.verb != CAPTURE_VERB_START)
		return false;

	bool has_started = open_all(service, &request, &reply) && seal(&reply);

	if (has_started) {
		service->tick_ns = request.tick_ns;
		service->next_tick_ns = reply.start_ns + request.tick_ns;
		if (request.gap_from_ns)
			send_queue_lose(service->drain.queue, request.gap_from_ns, reply.start_ns,
					0);
		announce(service, &reply);
		send_queue_flush(service->drain.queue);
	}
	return send(service->control_fd, &reply, sizeof(reply), MSG_NOSIGNAL | MSG_DONTWAIT) > 0 &&
	       has_started;
}

static void answer(struct service *service, const struct path_query *query)
{
	struct path_reply reply;

	if (service->paths.rings)
		path_finder_answer(&service->paths, query, monotonic_ns(), &reply);
	else
		path_reply_refuse(&reply, query, PATH_NOT_RECORDED);
	send(service->control_fd, &reply, sizeof(reply), MSG_NOSIGNAL | MSG_DONTWAIT);
}

static enum turn obey(struct service *service)
{
	struct capture_request request;

	if (!receive_request(service->control_fd, &request) || request.verb == CAPTURE_VERB_START)
		return TURN_ABANDON;
	if (request.verb == CAPTURE_VERB_STOP)
		return TURN_STOP;
	if (request.verb == CAPTURE_VERB_FIND_PATH) {
		answer(service, &request.query);
		return TURN_GO_ON;
	}
	service->next_tick_ns += request.tick_ns - service->tick_ns;
	service->tick_ns = request.tick_ns;
	return TURN_GO_ON;
}

/* Returns a set of enum wake_reason, which is empty when it is time for a tick. */
static uint32_t wait_for_work(const struct service *service)
{
	struct epoll_event events[64];
	int64_t wait_ns = max_i64(service->next_tick_ns + HORIZON_LAG_NS - monotonic_ns(),
				  service->is_horizon_held ? NS_PER_MS : 0);
	int count = epoll_wait(service->epoll_fd, events, ARRAY_LENGTH(events),
			       (int)((wait_ns + NS_PER_MS - 1) / NS_PER_MS));
	uint32_t reasons = 0;

	if (count < 0)
		return errno == EINTR ? WAKE_INTERRUPTED : WAKE_BROKEN;
	for (int i = 0; i < count; i++) {
		reasons |= events[i].data.u32;
		if (events[i].data.u32 == WAKE_STREAM && events[i].events & EPOLLERR)
			reasons |= WAKE_BROKEN;
	}
	return reasons;
}

/* Whether a ring cannot wait for the next tick. */
static bool is_any_filling(const struct tracer *tracer)
{
	for (size_t i = 0; i < tracer->ring_count; i++) {
		if (ring_is_filling(tracer->rings[i]))
			return true;
	}
	return call_ring_is_filling(&tracer->calls.ring);
}

/*
 * Only a fresh process can trace a CPU that came online, or a GPU whose driver has just been
 * loaded. Until then, all is a gap.
 */
static void watch_cpus(struct service *service, uint32_t reasons)
{
	struct record_sink sink = send_queue_sink(service->drain.queue);

	/*
	 * A suspend that is called off has taken the CPUs down without any time asleep. Its only
	 * trace is that freezing us interrupts epoll_wait(), which unlike poll() is not restarted.
	 */
	if (hotplug_has_news(&service->hotplug, reasons & WAKE_UEVENT) ||
	    reasons & WAKE_INTERRUPTED)
		service->has_untraced_cpu |= tracer_count_live_rings(&service->tracer) <
					     hotplug_count_online(&service->hotplug);
	if (!service->has_untraced_cpu && !service->hotplug.has_new_gpu)
		return;
	send_queue_lose(service->drain.queue, 0, monotonic_ns(), 0);
	own_note_put(&sink, monotonic_ns(), CAPTURE_UNTRACED_CPU, NULL, NULL);
}

static enum turn take_turn(struct service *service)
{
	struct tracer *tracer = &service->tracer;
	uint32_t reasons = wait_for_work(service);

	if (reasons & WAKE_BROKEN)
		return TURN_ABANDON;
	watch_cpus(service, reasons);

	int64_t horizon_ns = monotonic_ns() - HORIZON_LAG_NS;
	int64_t overdue_ns = horizon_ns - service->next_tick_ns;

	if (overdue_ns >= 0 || (reasons & WAKE_WATERMARK && is_any_filling(tracer))) {
		drain_rings(&service->drain, tracer->rings, tracer->ring_count);
		service->is_horizon_held = !drain_calls(&service->drain, &tracer->calls.ring);
		calls_tell_misses(&tracer->calls, service->drain.queue);
		if (!service->is_horizon_held)
			send_queue_put_horizon(service->drain.queue, horizon_ns);
	}
	if (overdue_ns >= 0 && !service->is_horizon_held)
		service->next_tick_ns += (overdue_ns / service->tick_ns + 1) * service->tick_ns;
	if (!send_queue_flush(service->drain.queue))
		return TURN_ABANDON;
	return reasons & WAKE_REQUEST ? obey(service) : TURN_GO_ON;
}

/* With the events off there is nothing left to lose, so now the reader can be waited for. */
static void hand_over_the_rest(struct service *service)
{
	struct send_queue *queue = service->drain.queue;
	struct pollfd polled[] = { { .fd = service->control_fd, .events = POLLIN },
				   { .fd = service->stream_fd, .events = POLLOUT } };

	tracer_disable(&service->tracer);
	drain_rings(&service->drain, service->tracer.rings, service->tracer.ring_count);
	drain_calls(&service->drain, &service->tracer.calls.ring);
	calls_tell_misses(&service->tracer.calls, queue);
	send_queue_put_end(queue, monotonic_ns());
	while (send_queue_flush(queue) && !send_queue_is_empty(queue) &&
	       poll(polled, ARRAY_LENGTH(polled), -1) > 0) {
		if (polled[0].revents && obey(service) == TURN_ABANDON)
			break;
	}
}

bool service_run(int control_fd, int stream_fd)
{
	struct service service = { .control_fd = control_fd,
				   .stream_fd = stream_fd,
				   .epoll_fd = epoll_create1(EPOLL_CLOEXEC),
				   .hotplug = { .fd = -1, .online_fd = -1 } };
	bool has_started = start(&service);
	enum turn turn = has_started ? TURN_GO_ON : TURN_ABANDON;

	while (turn == TURN_GO_ON)
		turn = take_turn(&service);
	if (turn == TURN_STOP)
		hand_over_the_rest(&service);
	tracer_disable(&service.tracer);
	if (!has_started)
		rights_give_up();
	/* Closing events takes the kernel a while, which no reader need wait for. */
	close(stream_fd);
	close(STDERR_FILENO);
	/* The last frames are yet to be explained. */
	while (turn != TURN_ABANDON)
		turn = obey(&service);
	path_finder_finish(&service.paths);
	scheduler_tracer_finish(&service.scheduler);
	close(service.epoll_fd);
	cleaner_destroy(service.drain.cleaner);
	send_queue_destroy(service.drain.queue);
	hotplug_finish(&service.hotplug);
	tracer_finish(&service.tracer);
	return has_started;
}
