/* The built-in scene: a racing game that stutters for several reasons, one of them an encoder. */
#include "common/own_events.h"
#include "game_frames.h"
#include "input/source.h"
#include "simulation.h"
#include "stream/order.h"
#include "tracepoints.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define START_NS (1000 * NS_PER_S)
#define MIB (INT64_C(1) << 20)

enum { SLICE_NS = 25000000, READING_NS = 250000000, VBLANK_NS = 6944444 };
enum { GFX, DMA, ENCODE, ENGINE_COUNT };
enum { GAME, STREAMER, ENCODER, COMPOSITOR, STORE, CHAT, ACTOR_COUNT };

static const struct {
	const char *ring, *family;
} engines[ENGINE_COUNT] = {
	[GFX] = { "gfx_0.0.0", "gfx" },
	[DMA] = { "sdma0", "dma" },
	[ENCODE] = { "vcn_enc_0.0", "enc" },
};

static const struct actor actors[ACTOR_COUNT] = {
	[GAME] = { "Racer.exe", "RenderThread", 4242, 4260,
		   .steps = { { 1300, 1500, GFX },
			      { 1100, 3100, GFX },
			      { 1000, 2600, GFX },
			      { 800, 1900, GFX } },
		   .awaits = AWAITS_LAST_ROUND, .jitter_percent = 5, .swell_percent = 9 },
	[STREAMER] = { "Racer.exe", "AssetStreamer", 4242, 4263, .period_us = 50000,
		       .steps = { { 3000, 700, DMA } }, .awaits = AWAITS_THIS_ROUND,
		       .jitter_percent = 50 },
	[ENCODER] = { "obs", "obs-graphics", 3107, 3121, .period_us = 16667,
		      .steps = { { 400, 520, GFX }, { 900, 1600, ENCODE } },
		      .awaits = AWAITS_THIS_ROUND, .jitter_percent = 20, .swell_percent = 15,
		      .burst_us = 12000, .burst_period_ms = 3200 },
	[COMPOSITOR] = { "kwin_wayland", "kwin_wayland", 1380, 1380, .period_us = 6944,
			 .steps = { { 300, 190, GFX } }, .jitter_percent = 25 },
	[STORE] = { "steamwebhelper", "VizCompositor", 2915, 2940, .period_us = 125000,
		    .steps = { { 900, 160, GFX } }, .jitter_percent = 40 },
	[CHAT] = { "Discord", "Discord", 2671, 2671, .period_us = 250000,
		   .steps = { { 700, 120, GFX } }, .jitter_percent = 40 },
};

/* Given once for each process. */
static const int64_t memory_mib[ACTOR_COUNT] = {
	[GAME] = 5830, [ENCODER] = 412, [COMPOSITOR] = 186, [STORE] = 148, [CHAT] = 74,
};

struct demo {
	struct source source;
	struct simulation simulation;
	struct order *order; /* the simulation settles a job's whole life at once */
	struct record_sink sink;
	struct record_format *formats[DEMO_TRACEPOINT_COUNT];
	struct game_frames frames;
	int64_t now_ns;
	bool owes_horizon;
	uint64_t vblanks;
	int64_t unreported_busy_ns[ACTOR_COUNT][ENGINE_COUNT];
};

static void push_record(void *context, const struct record *record)
{
	order_push(context, record);
}

static void put_own(struct demo *demo, int64_t time_ns, struct event event)
{
	event.time_ns = time_ns;
	own_event_put(&demo->sink, &event);
}

/* With no actor, it happens in an interrupt of an idle CPU. */
static void put_sample(struct demo *demo, enum demo_tracepoint tracepoint, int64_t time_ns,
		       const struct actor *actor, struct demo_payload *payload)
{
	payload->common_type = (uint16_t)demo->formats[tracepoint]->id;
	payload->common_pid = actor ? actor->tid : 0;
	order_push(demo->order, &(struct record){ .kind = RECORD_SAMPLE,
						  .time_ns = time_ns,
						  .format = demo->formats[tracepoint],
						  .data = payload,
						  .size = sizeof(*payload),
						  .pid = actor ? actor->pid : 0,
						  .tid = payload->common_pid });
}

static void on_job(void *context, const struct simulated_job *job)
{
	struct demo *demo = context;
	struct demo_payload payload = { .context =
						101 + 2 * (job->actor * ENGINE_COUNT + job->engine),
					.seqno = job->seqno,
					.device = DEMO_DEVICE };

	snprintf(payload.ring, sizeof(payload.ring), "%s", engines[job->engine].ring);
	put_sample(demo, DEMO_QUEUE, job->submit_ns, &actors[job->actor], &payload);
	put_sample(demo, DEMO_RUN, job->run_ns, NULL, &payload);
	put_sample(demo, DEMO_DONE, job->finish_ns, NULL, &payload);
	demo->unreported_busy_ns[job->actor == STREAMER ? GAME : job->actor][job->engine] +=
		job->finish_ns - job->start_ns;
}

static void on_wait(void *context, const struct simulated_job *awaited, int64_t begin_ns,
		    int64_t end_ns)
{
	struct demo *demo = context;
	const struct actor *actor = &actors[awaited->actor];

	put_own(demo, begin_ns,
		(struct event){ .kind = EVENT_WAIT_BEGIN,
				.pid = actor->pid,
				.tid = actor->tid,
				.wait.call = WAIT_CALL_SYNCOBJ_TIMELINE });
	put_own(demo, end_ns,
		(struct event){ .kind = EVENT_WAIT_END, .pid = actor->pid, .tid = actor->tid });
	if (awaited->actor == GAME)
		game_frames_end(&demo->frames, begin_ns, end_ns);
}

static int64_t on_round(void *context, unsigned actor, int64_t now_ns)
{
	struct demo *demo = context;

	return actor == GAME ? game_frames_delay(&demo->frames, now_ns) : 0;
}

static void put_gauge(struct demo *demo, enum gauge_kind kind, int64_t value, int jitter_percent)
{
	value = simulation_vary(&demo->simulation, value, jitter_percent);
	put_own(demo, demo->now_ns,
		(struct event){
			.kind = EVENT_GAUGE,
			.gauge = { kind, value, kind >= GAUGE_CPU_LOAD ? "" : DEMO_DEVICE, "" } });
}

/* Returns the engine's busy time. What does not fit in this period is left for the next. */
static int64_t put_usage(struct demo *demo, unsigned engine)
{
	int64_t total_ns = 0;

	for (unsigned i = ACTOR_COUNT; i-- > 0;) {
		int64_t busy_ns =
			min_i64(demo->unreported_busy_ns[i][engine], READING_NS - total_ns);

		demo->unreported_busy_ns[i][engine] -= busy_ns;
		total_ns += busy_ns;
		if (busy_ns)
			put_own(demo, demo->now_ns,
				(struct event){ .kind = EVENT_USAGE,
						.pid = actors[i].pid,
						.usage = { busy_ns, READING_NS, 1, DEMO_DEVICE,
							   engines[engine].family } });
	}
	return total_ns;
}

static void put_readings(struct demo *demo)
{
	int64_t used_bytes = 0;

	put_gauge(demo, GAUGE_BUSY, put_usage(demo, GFX) * SHARE_WHOLE / READING_NS, 0);
	put_usage(demo, DMA);
	put_usage(demo, ENCODE);
	for (unsigned i = 0; i < ACTOR_COUNT; i++) {
		used_bytes += memory_mib[i] * MIB;
		if (memory_mib[i])
			put_own(demo, demo->now_ns,
				(struct event){ .kind = EVENT_MEMORY,
						.pid = actors[i].pid,
						.memory_bytes = memory_mib[i] * MIB });
	}
	put_gauge(demo, GAUGE_FREQUENCY, 2450, 1);
	put_gauge(demo, GAUGE_POWER, 172000000, 4);
	put_gauge(demo, GAUGE_TEMPERATURE, 68000, 1);
	put_gauge(demo, GAUGE_VRAM_USED, used_bytes, 0);
	put_gauge(demo, GAUGE_VRAM_TOTAL, 12288 * MIB, 0);
	put_gauge(demo, GAUGE_CPU_LOAD, SHARE_WHOLE * 31 / 100, 8);
	put_gauge(demo, GAUGE_BUSIEST_CORE, SHARE_WHOLE * 46 / 100, 0);
	put_gauge(demo, GAUGE_CPU_FREQUENCY, 4650, 0);
	put_gauge(demo, GAUGE_CPU_TEMPERATURE, 61000, 0);
	put_gauge(demo, GAUGE_RAM_USED, 11700 * MIB, 0);
	put_gauge(demo, GAUGE_RAM_TOTAL, 32768 * MIB, 0);
}

static void put_thread_name(struct demo *demo, int32_t pid, int32_t tid, const char *name)
{
	order_push(demo->order, &(struct record){ .kind = RECORD_COMM,
						  .time_ns = START_NS,
						  .data = name,
						  .size = (uint32_t)strlen(name),
						  .pid = pid,
						  .tid = tid });
}

static void put_opening(struct demo *demo)
{
	for (int i = 0; i < DEMO_TRACEPOINT_COUNT; i++)
		order_push(demo->order,
			   &(struct record){ .kind = RECORD_ENABLED, .format = demo->formats[i] });
	put_own(demo, START_NS,
		(struct event){ .kind = EVENT_SESSION,
				.session = { .is_demo = true,
					     .version = GPU_OVERLAY_VERSION,
					     .kernel = "" } });
	put_own(demo, START_NS,
		(struct event){ .kind = EVENT_ENABLED, .enabled = ENABLED_CALL_WAITS });
	put_own(demo, START_NS,
		(struct event){ .kind = EVENT_GPU,
				.gpu = { 0, false, DEMO_DEVICE, "amdgpu", "Simulated GPU" } });
	for (const struct actor *actor = actors; actor < actors + ACTOR_COUNT; actor++) {
		put_thread_name(demo, actor->pid, actor->pid, actor->process_name);
		put_thread_name(demo, actor->pid, actor->tid, actor->thread_name);
		put_own(demo, START_NS,
			(struct event){ .kind = EVENT_CLIENT_NAME,
					.pid = actor->pid,
					.client_name.name = actor->process_name });
	}
	put_own(demo, START_NS, (struct event){ .kind = EVENT_FOCUS, .pid = actors[GAME].pid });
}

static void play_slice(struct demo *demo)
{
	demo->now_ns += SLICE_NS;
	simulation_run_until(&demo->simulation, demo->now_ns + 1);
	for (; START_NS + (int64_t)demo->vblanks * VBLANK_NS <= demo->now_ns; demo->vblanks++)
		put_sample(demo, DEMO_VBLANK, START_NS + (int64_t)demo->vblanks * VBLANK_NS, NULL,
			   &(struct demo_payload){ .seqno = demo->vblanks });
	if (demo->now_ns % READING_NS == 0)
		put_readings(demo);
	put_own(demo, demo->now_ns, (struct event){ .kind = EVENT_TICK });
	order_push(demo->order,
		   &(struct record){ .kind = RECORD_HORIZON, .time_ns = demo->now_ns });
}

static enum source_step demo_next(struct source *source, struct record *record, struct error *error)
{
	struct demo *demo = CONTAINER_OF(source, struct demo, source);

	(void)error;
	while (!order_pop(demo->order, record)) {
		demo->owes_horizon = !demo->owes_horizon;
		if (!demo->owes_horizon) {
			*record =
				(struct record){ .kind = RECORD_HORIZON, .time_ns = demo->now_ns };
			break;
		}
		play_slice(demo);
	}
	return SOURCE_RECORD;
}

static void demo_destroy(struct source *source)
{
	struct demo *demo = CONTAINER_OF(source, struct demo, source);

	order_destroy(demo->order);
	for (int i = 0; i < DEMO_TRACEPOINT_COUNT; i++)
		record_format_destroy(demo->formats[i]);
	free(demo);
}

struct source *source_open_demo(void)
{
	static const struct source_ops ops = { demo_next, demo_destroy };
	struct demo *demo = allocate(1, sizeof(*demo));

	demo->source = (struct source){ .ops = &ops, .fd = -1 };
	demo->order = order_create();
	demo->sink = (struct record_sink){ push_record, demo->order };
	demo->now_ns = START_NS;
	demo->frames = (struct game_frames){ &actors[GAME], &demo->sink, .start_ns = START_NS };
	for (int i = 0; i < DEMO_TRACEPOINT_COUNT; i++)
		demo->formats[i] = demo_format_create((enum demo_tracepoint)i);
	simulation_init(&demo->simulation, actors, ACTOR_COUNT, 1, START_NS,
			(struct simulation_observer){ demo, on_job, on_wait, on_round });
	put_opening(demo);
	return &demo->source;
}
