/*
 * Chrome's trace JSON, which Perfetto opens. Each engine is a made-up process:
 *
 *     game, thread     [ wait ---------------)
 *                       \_________________
 *     engine, thread      [ obs )[ game ---v)     who held it; arrows end here
 *     engine, async    [ game --------------)     each request, from submission to finish
 *
 * Slices on a thread must nest, and only they can take arrows, hence the two kinds of track. For
 * the same reason, a game's frames and the threads on its hitches' paths are made-up threads.
 */
#include "view/exporter.h"

#include "common/map.h"

#include <inttypes.h>
#include <jansson.h>
#include <stdlib.h>
#include <string.h>

/* Far above any real pid. */
enum { MACHINE_PID = 1 << 30, FIRST_ENGINE_PID = MACHINE_PID + 1, NAMED_LIMIT = 1 << 17 };

enum { FRAMES_TID_BASE = 1 << 29, PATH_TID_BASE = 1 << 28, REAL_TID_MASK = (1 << 22) - 1 };

#define NS_PER_DAY (86400 * NS_PER_S)

struct track {
	int32_t pid, tid;
};

struct chrome {
	struct exporter base;
	FILE *out;
	const char *separator;
	struct map named; /* a set, of hashes of a track and its name */
	uint64_t arrows;
	int64_t origin_ns; /* NOT_MEASURED until the first event with a time */
	int64_t held_until_ns[ENGINE_LIMIT];
};

static struct chrome *chrome_of(struct exporter *exporter)
{
	return CONTAINER_OF(exporter, struct chrome, base);
}

/*
 * Viewers read times as doubles, which after weeks of uptime are too coarse to tell touching slices
 * from overlapping ones. So whole days are taken off, all but one.
 */
static int64_t since_origin(struct chrome *chrome, int64_t time_ns)
{
	if (chrome->origin_ns == NOT_MEASURED && time_ns > 0)
		chrome->origin_ns = max_i64(time_ns / NS_PER_DAY - 1, 0) * NS_PER_DAY;
	return time_ns > 0 ? max_i64(time_ns - chrome->origin_ns, 0) : 0;
}

static void put_microseconds(FILE *out, const char *key, int64_t ns)
{
	fprintf(out, "\"%s\":%" PRId64 ".%03" PRId64 ",", key, ns / NS_PER_US, ns % NS_PER_US);
}

/* Takes `members`, which are all but those named here. */
static void put_event(struct chrome *chrome, char phase, struct track track, int64_t time_ns,
		      int64_t duration_ns, json_t *members)
{
	FILE *out = chrome->out;

	fprintf(out, "%s{\"ph\":\"%c\",\"pid\":%d,\"tid\":%d,", chrome->separator, phase, track.pid,
		track.tid);
	if (phase != 'M')
		put_microseconds(out, "ts", since_origin(chrome, time_ns));
	if (phase == 'X')
		put_microseconds(out, "dur", duration_ns);
	json_dumpf(members, out, JSON_COMPACT | JSON_EMBED | JSON_REAL_PRECISION(15));
	fputc('}', out);
	json_decref(members);
	chrome->separator = ",\n";
}

static void name_once(struct chrome *chrome, struct track track, bool is_thread, const char *name)
{
	const uint64_t parts[] = { (uint32_t)track.pid,
				   is_thread ? (uint32_t)track.tid : UINT64_MAX,
				   map_key_of_bytes(name, strlen(name)) };
	uint64_t key = map_key_of_bytes(parts, sizeof(parts));

	if (map_get(&chrome->named, key))
		return;
	if (chrome->named.count == NAMED_LIMIT)
		map_finish(&chrome->named);
	map_put(&chrome->named, key, chrome);
	put_event(chrome, 'M', track, 0, 0,
		  json_pack("{ss s{ss}}", "name", is_thread ? "thread_name" : "process_name",
			    "args", "name", name));
}

static struct track engine_track(struct chrome *chrome, const struct request_span *request)
{
	int32_t pid = FIRST_ENGINE_PID +
		      (int32_t)(request->engine[0] ? request->engine_index : ENGINE_LIMIT);
	struct track track = { pid, pid };
	char name[3 * LABEL_SIZE];

	snprintf(name, sizeof(name), "GPU %s%s%s", request->device, request->device[0] ? " " : "",
		 request->engine[0] ? request->engine : "(unknown engine)");
	name_once(chrome, track, false, name);
	name_once(chrome, track, true, "engine");
	return track;
}

static json_t *describe_request(const struct request_span *request)
{
	json_t *arguments = json_pack("{si si}", "pid", request->client.pid, "tid", request->tid);

	if (request->key != REQUEST_KEY_NONE) {
		json_object_set_new(arguments, "context",
				    json_integer(request_key_context(request->key)));
		json_object_set_new(arguments, "seqno", json_integer((uint32_t)request->key));
	}
	return arguments;
}

/* It ends on a slice of one nanosecond, which nests in whatever else the engine's thread has. */
static void put_arrow(struct chrome *chrome, struct track waiter, const struct wait_span *wait)
{
	const struct request_span *request = wait->awaited;
	struct track engine = engine_track(chrome, request);
	int64_t end_ns = wait->start_ns + wait->duration_ns;
	int64_t finish_ns = request->finish_ns == NOT_MEASURED ? end_ns : request->finish_ns;
	int64_t tip_ns = max_i64(min_i64(finish_ns, end_ns) - 1, wait->start_ns);
	json_int_t id = (json_int_t)++chrome->arrows;

	put_event(chrome, 's', waiter, wait->start_ns, 0,
		  json_pack("{ss ss sI}", "cat", "arrow", "name", "awaits", "id", id));
	put_event(chrome, 'X', engine, tip_ns, 1,
		  json_pack("{ss ss so}", "cat", "awaited", "name", "awaited request", "args",
			    describe_request(request)));
	put_event(
		chrome, 'f', engine, tip_ns, 0,
		json_pack("{ss ss sI ss}", "cat", "arrow", "name", "awaits", "id", id, "bp", "e"));
}

static void chrome_wait(struct exporter *exporter, const struct wait_span *wait)
{
	struct chrome *chrome = chrome_of(exporter);
	struct track track = { wait->client.pid, wait->tid };

	name_once(chrome, track, false, wait->client.name);
	name_once(chrome, track, true, wait->thread_name);
	if (wait->is_for_display) {
		put_event(chrome, 'X', track, wait->start_ns, wait->duration_ns,
			  json_pack("{ss ss}", "cat", "display_wait", "name", "Display wait"));
		return;
	}
	if (wait->is_open) {
		put_event(chrome, 'B', track, wait->start_ns, 0,
			  json_pack("{ss ss}", "cat", "open_wait", "name", "GPU wait (open)"));
		return;
	}

	json_t *behind = json_array();

	for (size_t i = 0; i < wait->behind.count; i++) {
		const struct blame *blame = &wait->behind.items[i];

		json_array_append_new(behind,
				      json_pack("{si ss so?}", "pid", blame->client.pid, "name",
						blame->client.name, "estimated_ns",
						blame->ns < 0 ? NULL : json_integer(blame->ns)));
	}
	put_event(chrome, 'X', track, wait->start_ns, wait->duration_ns,
		  json_pack("{ss ss s{sb sb so}}", "cat", "wait", "name",
			    wait->is_stall ? "GPU wait (stall)" : "GPU wait", "args", "stall",
			    wait->is_stall, "helper", wait->is_helper, "behind", behind));
	if (wait->awaited)
		put_arrow(chrome, track, wait);
}

/* Requests come in order of their finish, so one that was preempted shows its last stretch. */
static void put_hold(struct chrome *chrome, struct track track, const struct request_span *request)
{
	int64_t *held_until_ns = &chrome->held_until_ns[request->engine_index];
	int64_t start_ns = max_i64(request->start_ns, *held_until_ns);

	if (request->start_ns == NOT_MEASURED || request->end_ns <= start_ns)
		return;
	*held_until_ns = request->end_ns;
	put_event(chrome, 'X', track, start_ns, request->end_ns - start_ns,
		  json_pack("{ss ss so}", "cat", "running", "name", request->client.name, "args",
			    describe_request(request)));
}

static void chrome_request(struct exporter *exporter, const struct request_span *request)
{
	struct chrome *chrome = chrome_of(exporter);
	struct track track = engine_track(chrome, request);
	const char *name = request->client.name;
	json_t *arguments = describe_request(request);

	json_object_set_new(arguments, "finish_seen",
			    json_boolean(request->finish_ns != NOT_MEASURED));
	put_event(chrome, 'b', track, request->submit_ns, 0,
		  json_pack("{ss ss sI so}", "cat", "request", "name", name, "id",
			    (json_int_t)request->id, "args", arguments));
	put_event(chrome, 'e', track, max_i64(request->end_ns, request->submit_ns), 0,
		  json_pack("{ss ss sI}", "cat", "request", "name", name, "id",
			    (json_int_t)request->id));
	put_hold(chrome, track, request);
}

static void put_path(struct chrome *chrome, const struct frame_span *frame)
{
	for (size_t i = 0; i < frame->path_count; i++) {
		const struct path_span *span = &frame->path[i];
		struct track track = { frame->client.pid,
				       PATH_TID_BASE + (span->tid & REAL_TID_MASK) };
		char name[2 * NAME_SIZE];

		snprintf(name, sizeof(name), "path: %s",
			 span->thread[0] ? span->thread : "not named");
		name_once(chrome, track, true, name);
		put_event(chrome, 'X', track, span->start_ns, span->duration_ns,
			  json_pack("{ss ss s{si si ss}}", "cat", "path", "name",
				    cause_label(span->cause), "args", "pid", span->pid, "tid",
				    span->tid, "process", span->process));
	}
}

static void chrome_frame(struct exporter *exporter, const struct frame_span *frame)
{
	struct chrome *chrome = chrome_of(exporter);
	struct track track = { frame->client.pid,
			       FRAMES_TID_BASE + (frame->client.pid & REAL_TID_MASK) };
	const struct hitch *hitch = frame->hitch;

	name_once(chrome, track, false, frame->client.name);
	name_once(chrome, track, true, "frames");
	put_event(chrome, 'X', track, frame->start_ns, frame->duration_ns,
		  hitch ? json_pack("{ss ss+ s{ss ss}}", "cat", "frame", "name",
				    "hitch: ", cause_label(hitch->cause), "args", "cause",
				    cause_name(hitch->cause), "summary", hitch->summary)
			: json_pack("{ss ss}", "cat", "frame", "name", "frame"));
	put_path(chrome, frame);
}

static struct track machine_track(struct chrome *chrome)
{
	struct track track = { MACHINE_PID, MACHINE_PID };

	name_once(chrome, track, false, "Displays and sensors");
	return track;
}

static void chrome_vblank(struct exporter *exporter, const struct event *vblank)
{
	struct chrome *chrome = chrome_of(exporter);

	put_event(chrome, 'I', machine_track(chrome), vblank->time_ns, 0,
		  json_pack("{ss ss ss s{sI sI}}", "cat", "vblank", "name", "vblank", "s", "t",
			    "args", "crtc", (json_int_t)vblank->vblank.crtc, "sequence",
			    (json_int_t)vblank->vblank.sequence));
}

static void chrome_loss(struct exporter *exporter, const struct event *loss)
{
	struct chrome *chrome = chrome_of(exporter);

	put_event(chrome, 'I', machine_track(chrome), loss->time_ns, 0,
		  json_pack("{ss ss ss s{so?}}", "cat", "loss", "name", "events lost", "s", "g",
			    "args", "count", loss->lost > 0 ? json_integer(loss->lost) : NULL));
}

static void chrome_marker(struct exporter *exporter, const struct marker *marker)
{
	struct chrome *chrome = chrome_of(exporter);
	struct track track = { marker->pid, marker->tid };

	name_once(chrome, track, false, marker->process_name);
	name_once(chrome, track, true, marker->thread_name);
	put_event(chrome, 'I', track, marker->time_ns, 0,
		  json_pack("{ss ss ss}", "cat", "marker", "name", marker->text, "s", "t"));
}

static void chrome_counter(struct exporter *exporter, const struct counter *counter)
{
	struct chrome *chrome = chrome_of(exporter);
	struct track track = counter->pid > 0 ? (struct track){ counter->pid, counter->pid }
					      : machine_track(chrome);

	put_event(chrome, 'C', track, counter->time_ns, 0,
		  json_pack("{ss ss++ s{sf}}", "cat", "reading", "name", counter->where,
			    counter->where[0] ? " " : "", counter->quantity, "args", "value",
			    counter->value));
}

static bool chrome_finish(struct exporter *exporter, const struct snapshot *total)
{
	struct chrome *chrome = chrome_of(exporter);
	json_t *notes = json_array();

	/* Those that never waited have only counters, and so no name yet. */
	for (size_t i = 0; i < total->client_count; i++) {
		const struct client_label *label = &total->clients[i].label;

		if (label->pid > 0)
			name_once(chrome, (struct track){ label->pid, label->pid }, false,
				  label->name);
	}
	if (total->is_demo)
		put_event(chrome, 'I', machine_track(chrome), total->start_ns, 0,
			  json_pack("{ss ss ss}", "cat", "note", "name", "DEMO", "s", "g"));
	for (size_t i = 0; i < total->note_count; i++)
		json_array_append_new(notes, json_string(total->notes[i].text));

	json_t *about = json_pack("{ss sI sI so}", "version", "gpu-overlay " GPU_OVERLAY_VERSION,
				  "time_origin_ns", (json_int_t)max_i64(chrome->origin_ns, 0),
				  "lost_events", (json_int_t)total->lost_events, "notes", notes);

	fputs("\n],\"otherData\":", chrome->out);
	json_dumpf(about, chrome->out, JSON_COMPACT);
	fputs("}\n", chrome->out);
	json_decref(about);
	return true;
}

static void chrome_destroy(struct exporter *exporter)
{
	struct chrome *chrome = chrome_of(exporter);

	map_finish(&chrome->named);
	free(chrome);
}

struct exporter *exporter_open_chrome(FILE *out)
{
	static const struct exporter_ops ops = {
		.wait = chrome_wait,
		.request = chrome_request,
		.frame = chrome_frame,
		.vblank = chrome_vblank,
		.loss = chrome_loss,
		.marker = chrome_marker,
		.counter = chrome_counter,
		.finish = chrome_finish,
		.destroy = chrome_destroy,
	};
	struct chrome *chrome = allocate(1, sizeof(*chrome));

	chrome->base.ops = &ops;
	chrome->out = out;
	chrome->separator = "";
	chrome->origin_ns = NOT_MEASURED;
	fputs("{\"traceEvents\":[\n", out);
	return &chrome->base;
}
