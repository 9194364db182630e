#include "service.h"

#include "hotplug.h"
#include "own_events.h"
#include "rights.h"
#include "sensor_grants.h"
#include "tracer.h"

#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/random.h>
#include <sys/socket.h>
#include <unistd.h>

/* An event is given its time before it is written, and can be interrupted in between. */
#define HORIZON_LAG_NS (5 * NS_PER_MS)

enum { QUEUE_CAPACITY = 64 << 20 };

enum { POLL_CONTROL, POLL_STREAM, POLL_HOTPLUG, POLL_FIRST_LANE };

enum turn { TURN_GO_ON, TURN_STOP, TURN_ABANDON };

struct service {
	int control_fd, stream_fd;
	struct tracer tracer;
	struct drain drain;
	struct hotplug hotplug;
	struct pollfd *polled;
	int64_t tick_ns, next_tick_ns;
};

static bool receive_request(int fd, struct capture_request *request)
{
	char message[sizeof(*request) + 1];
	ssize_t size = TEMP_FAILURE_RETRY(recv(fd, message, sizeof(message), 0));

	return size > 0 && capture_request_read(request, message, (size_t)size);
}

static bool build_drain(struct service *service, struct capture_reply *reply)
{
	struct tracer *tracer = &service->tracer;
	const struct record_format *formats[CATALOG_LIMIT];
	uint32_t secret[TOKEN_KEY_WORDS];
	size_t count = 0;

	for (size_t i = 0; i < tracer->source_count; i++) {
		if (tracer->formats[tracer->sources[i].index])
			formats[count++] = tracer->formats[tracer->sources[i].index];
	}
	service->drain.now_ns = monotonic_ns;
	service->drain.spool = spool_create(service->stream_fd, QUEUE_CAPACITY, formats, count);
	if (!service->drain.spool || getrandom(secret, sizeof(secret), 0) != sizeof(secret)) {
		reply->outcome = CAPTURE_RING_FAILED;
		reply->error = errno;
		return false;
	}
	service->drain.cleaner =
		cleaner_create(tracer->formats, secret, tracer_pending_limit(tracer),
			       spool_sink(service->drain.spool));
	service->polled =
		allocate(POLL_FIRST_LANE + (size_t)tracer->cpu_limit, sizeof(*service->polled));
	return true;
}

static bool has_refused_events(const struct capture_reply *reply)
{
	for (size_t i = 0; i < catalog_count(); i++) {
		if (catalog_at(i)->role <= ROLE_FENCE && (reply->found & ~reply->enabled) >> i & 1)
			return true;
	}
	return false;
}

static void announce(const struct service *service, const struct capture_request *request,
		     const struct capture_reply *reply)
{
	struct record_sink sink = spool_sink(service->drain.spool);
	bool is_denied =
		reply->wait_method == WAIT_METHOD_OFF && request->wait_method != WAIT_METHOD_OFF;

	if (reply->wait_method == WAIT_METHOD_KPROBES)
		own_event_put(&sink, &(struct event){ .kind = EVENT_ENABLED,
						      .time_ns = reply->start_ns,
						      .enabled = ENABLED_CALL_WAITS });
	own_note_put(&sink, reply->start_ns, "wait-method",
		     is_denied ? "sync object waits unseen: see doctor" : NULL,
		     is_denied
			     ? "This kernel does not allow the chosen way of catching sync object "
			       "waits, so most waits of Vulkan and current OpenGL games cannot be "
			       "seen. Try another --wait-method, or run: gpu-overlay doctor"
			     : wait_method_description(reply->wait_method));
	if (has_refused_events(reply))
		own_note_put(
			&sink, reply->start_ns, "refused-events",
			"some events were refused: see doctor",
			"The kernel has GPU events that it would not open, so some figures are "
			"missing. To see which, run: gpu-overlay doctor");
}

static void grant_sensors(int fd, bool reads_oa)
{
	rights_raise(CAP_SYS_ADMIN);
	sensor_grants_send(fd, reads_oa);
	rights_lower(CAP_SYS_ADMIN);
}

static bool start(struct service *service)
{
	struct capture_request request;
	struct capture_reply reply = { .version = CAPTURE_PROTOCOL_VERSION };

	reply.rights = (rights_include(CAP_PERFMON) ? RIGHT_PERFMON : 0) |
		       (rights_include(CAP_SYS_ADMIN) ? RIGHT_SYS_ADMIN : 0);
	if (!receive_request(service->control_fd, &request) || request.verb != CAPTURE_VERB_START)
		return false;
	grant_sensors(service->control_fd, request.reads_oa);
	/* Before the lanes, so that no CPU can come online between the two unnoticed. */
	hotplug_init(&service->hotplug);

	bool has_started =
		tracer_init(&service->tracer, &request, &reply) && build_drain(service, &reply);

	rights_settle();
	if (has_started) {
		tracer_enable(&service->tracer);
		reply.start_ns = monotonic_ns();
		service->tick_ns = request.tick_ns;
		service->next_tick_ns = reply.start_ns + request.tick_ns;
		announce(service, &request, &reply);
		spool_flush(service->drain.spool);
	}
	return send(service->control_fd, &reply, sizeof(reply), MSG_NOSIGNAL | MSG_DONTWAIT) > 0 &&
	       has_started;
}

static enum turn obey(struct service *service)
{
	struct capture_request request;

	if (!receive_request(service->control_fd, &request) || request.verb == CAPTURE_VERB_START)
		return TURN_ABANDON;
	if (request.verb == CAPTURE_VERB_STOP)
		return TURN_STOP;
	service->next_tick_ns += request.tick_ns - service->tick_ns;
	service->tick_ns = request.tick_ns;
	return TURN_GO_ON;
}

/* Returns whether a ring cannot wait for the next tick. */
static bool wait_for_work(struct service *service)
{
	const struct tracer *tracer = &service->tracer;
	struct pollfd *polled = service->polled;
	int64_t wait_ns = max_i64(service->next_tick_ns + HORIZON_LAG_NS - monotonic_ns(), 0);
	struct timespec timeout = { (time_t)(wait_ns / NS_PER_S), (long)(wait_ns % NS_PER_S) };
	short stream_events = spool_is_empty(service->drain.spool) ? 0 : POLLOUT;
	bool is_filling = false;

	polled[POLL_CONTROL] = (struct pollfd){ .fd = service->control_fd, .events = POLLIN };
	polled[POLL_STREAM] = (struct pollfd){ .fd = service->stream_fd, .events = stream_events };
	polled[POLL_HOTPLUG] = (struct pollfd){ .fd = service->hotplug.fd, .events = POLLIN };
	for (size_t i = 0; i < tracer->lane_count; i++)
		polled[POLL_FIRST_LANE + i] =
			(struct pollfd){ .fd = tracer->lanes[i]->fd, .events = POLLIN };
	ppoll(polled, POLL_FIRST_LANE + tracer->lane_count, &timeout, NULL);
	for (size_t i = 0; i < tracer->lane_count; i++)
		is_filling |= polled[POLL_FIRST_LANE + i].revents && lane_is_filling(tracer->lanes[i]);
	return is_filling;
}

static enum turn take_turn(struct service *service)
{
	struct tracer *tracer = &service->tracer;
	bool is_filling = wait_for_work(service);

	if (service->polled[POLL_STREAM].revents & POLLERR)
		return TURN_ABANDON;
	if (hotplug_has_news(&service->hotplug, service->polled[POLL_HOTPLUG].revents != 0))
		tracer_follow_cpus(tracer, &service->drain);

	int64_t now_ns = monotonic_ns(), horizon_ns = now_ns - HORIZON_LAG_NS;
	int64_t overdue_ns = horizon_ns - service->next_tick_ns;

	if (is_filling || overdue_ns >= 0) {
		drain_lanes(&service->drain, tracer->lanes, tracer->lane_count, now_ns);
		spool_put_horizon(service->drain.spool, horizon_ns);
	}
	if (overdue_ns >= 0)
		service->next_tick_ns += (overdue_ns / service->tick_ns + 1) * service->tick_ns;
	if (!spool_flush(service->drain.spool))
		return TURN_ABANDON;
	return service->polled[POLL_CONTROL].revents ? obey(service) : TURN_GO_ON;
}

/* With the events off there is nothing left to lose, so now the reader can be waited for. */
static void hand_over_the_rest(struct service *service)
{
	struct spool *spool = service->drain.spool;
	struct pollfd polled[] = { { .fd = service->control_fd },
				   { .fd = service->stream_fd, .events = POLLOUT } };

	tracer_disable(&service->tracer);
	rights_give_up();
	drain_lanes(&service->drain, service->tracer.lanes, service->tracer.lane_count, INT64_MAX);
	spool_put_end(spool, monotonic_ns());
	while (spool_flush(spool) && !spool_is_empty(spool) && !polled[0].revents)
		poll(polled, ARRAY_LENGTH(polled), -1);
}

bool service_run(int control_fd, int stream_fd)
{
	struct service service = { .control_fd = control_fd,
				   .stream_fd = stream_fd,
				   .hotplug.fd = -1 };
	bool has_started = start(&service);
	enum turn turn = has_started ? TURN_GO_ON : TURN_ABANDON;

	while (turn == TURN_GO_ON)
		turn = take_turn(&service);
	if (turn == TURN_STOP)
		hand_over_the_rest(&service);
	tracer_disable(&service.tracer);
	rights_give_up();
	/* Closing events takes the kernel a while, which no reader need wait for. */
	close(stream_fd);
	close(STDERR_FILENO);
	free(service.polled);
	cleaner_destroy(service.drain.cleaner);
	spool_destroy(service.drain.spool);
	hotplug_finish(&service.hotplug);
	tracer_finish(&service.tracer);
	return has_started;
}
