/*
 * Writes a recording of stock i915 events whose figures are known, as perf.data's file form or as
 * trace.dat 6, and prints those figures as JSON. It shares no code with the product's writer, and
 * `perf script` and `trace-cmd report` read its files.
 *
 * At each step one thread submits a request and begins to wait for it, and the oldest open wait
 * ends, on another CPU.
 */
#include "common/perf_data.h"

#include "common/base.h"

#include <getopt.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char usage[] =
	"usage: make_recording [OPTION...] perf|trace.dat FILE\n"
	"  --requests N    each makes four events (default 20)\n"
	"  --clients N     processes, called \"client 0\" and so on (2)\n"
	"  --open-waits N  waits open at once, a thread for each (1)\n"
	"  --cpus N        CPUs in use (2); trace.dat has an idle one before them\n"
	"  --lose N        say that N events were lost half way\n"
	"  --late-cpu N    leave out the last CPU's first N steps\n"
	"  --attr-size N   of perf's attributes (128)\n"
	"  --padding N     make one format file N bytes longer\n"
	"  --instance N    give trace.dat N named buffers, with its events in the last\n"
	"  --tsc 1         say that trace.dat's clock counts the CPU's cycles\n";

enum { ADD, WAIT_BEGIN, WAIT_END, RETIRE, EVENT_COUNT };
enum { FIRST_ID = 1500, FIRST_TID = 1000, PAGE = 4096, STEPS_A_ROUND = 1024 };
enum { STEP_NS = 100000, PHASE_NS = 20000 };

static struct {
	int64_t requests, clients, open_waits, cpus, lose, late_cpu, attr_size, padding, instance,
		tsc;
} settings = { .requests = 20, .clients = 2, .open_waits = 1, .cpus = 2, .attr_size = 128 };

static FILE *out;

struct hit {
	int64_t time_ns, lost_before;
	int32_t pid;
	struct payload {
		uint16_t id, common_flags;
		int32_t tid;
		uint32_t dev, unused, ctx[2];
		uint16_t class, instance;
		uint32_t seqno, tail;
	} payload;
};

static void put(const void *bytes, size_t size)
{
	fwrite_unlocked(bytes, 1, size, out);
}

#define PUT(type, ...) put((type[]){ __VA_ARGS__ }, sizeof((type[]){ __VA_ARGS__ }))
#define PUT_WITH_NUL(text) put(text, sizeof(text))

static uint64_t here(void)
{
	return (uint64_t)ftello(out);
}

static void patch(uint64_t offset, uint64_t value)
{
	off_t end = ftello(out);

	fseeko(out, (off_t)offset, SEEK_SET);
	PUT(uint64_t, value);
	fseeko(out, end, SEEK_SET);
}

static void put_zeros(uint64_t count)
{
	while (count--)
		PUT(char, 0);
}

static uint64_t begin_sized(void)
{
	PUT(uint64_t, 0);
	return here();
}

static void end_sized(uint64_t start)
{
	patch(start - sizeof(uint64_t), here() - start);
}

static int64_t thread_count(void)
{
	return max_i64(settings.clients, settings.open_waits);
}

static int64_t step_count(void)
{
	return settings.requests + settings.open_waits - 1;
}

/* False where that CPU sees no such event in this step. */
static bool find_hit(int64_t step, int event, int64_t cpu, struct hit *hit)
{
	int64_t request = event < WAIT_END ? step : step - settings.open_waits + 1;
	int64_t thread = request % thread_count();

	if (request < 0 || request >= settings.requests ||
	    (request + (event >= WAIT_END)) % settings.cpus != cpu ||
	    (cpu == settings.cpus - 1 && step < settings.late_cpu))
		return false;
	*hit = (struct hit){
		.time_ns = 100 * NS_PER_S + step * STEP_NS + (int64_t)event * PHASE_NS,
		.lost_before = event == ADD && step == settings.requests / 2 ? settings.lose : 0,
		.pid = (int32_t)(FIRST_TID + thread % settings.clients),
		.payload = { .id = (uint16_t)(FIRST_ID + event),
			     .tid = (int32_t)(FIRST_TID + thread),
			     .ctx = { (uint32_t)thread + 1 },
			     .seqno = (uint32_t)(request / thread_count() + 1),
			     .tail = 128 },
	};
	return true;
}

static void put_format(int event)
{
	static const char *const names[] = { "add", "wait_begin", "wait_end", "retire" };
	uint64_t start = begin_sized();

	fprintf(out,
		"name: i915_request_%s\nID: %d\nformat:\n"
		"\tfield:unsigned short common_type;\toffset:0;\tsize:2;\tsigned:0;\n"
		"\tfield:int common_pid;\toffset:4;\tsize:4;\tsigned:1;\n\n"
		"\tfield:u32 dev;\toffset:8;\tsize:4;\tsigned:0;\n"
		"\tfield:u64 ctx;\toffset:16;\tsize:8;\tsigned:0;\n"
		"\tfield:u16 class;\toffset:24;\tsize:2;\tsigned:0;\n"
		"\tfield:u16 instance;\toffset:26;\tsize:2;\tsigned:0;\n"
		"\tfield:u32 seqno;\toffset:28;\tsize:4;\tsigned:0;\n"
		"\tfield:u32 tail;\toffset:32;\tsize:4;\tsigned:0;\n\n"
		"print fmt: \"dev=%%u, engine=%%u:%%u, ctx=%%llu, seqno=%%u, tail=%%u\", REC->dev, "
		"REC->class, REC->instance, REC->ctx, REC->seqno, REC->tail%*s\n",
		names[event], FIRST_ID + event, event == RETIRE ? (int)settings.padding : 0, "");
	end_sized(start);
}

/* What trace.dat begins with, and perf.data holds in a section. */
static void put_tracing_data(const char *version)
{
	fprintf(out, "%s%s%c", TRACING_DATA_MAGIC, version, '\0');
	PUT(uint8_t, 0, sizeof(uint64_t));
	PUT(uint32_t, PAGE);
	PUT_WITH_NUL("header_page");

	uint64_t start = begin_sized();

	fputs("\tfield: u64 timestamp;\toffset:0;\tsize:8;\tsigned:0;\n"
	      "\tfield: local_t commit;\toffset:8;\tsize:8;\tsigned:1;\n"
	      "\tfield: int overwrite;\toffset:8;\tsize:1;\tsigned:1;\n"
	      "\tfield: char data;\toffset:16;\tsize:4080;\tsigned:0;\n",
	      out);
	end_sized(start);
	PUT_WITH_NUL("header_event");
	start = begin_sized();
	fputs("# compressed entry header\n", out);
	end_sized(start);
	PUT(uint32_t, 0, 1); /* ftrace's formats, and systems */
	PUT_WITH_NUL("i915");
	PUT(uint32_t, EVENT_COUNT);
	for (int event = 0; event < EVENT_COUNT; event++)
		put_format(event);
	PUT(uint32_t, 0, 0); /* kernel symbols and printk formats */
	start = begin_sized();
	for (int64_t thread = 0; thread < thread_count(); thread++)
		fprintf(out, "%" PRId64 " client %" PRId64 "\n", FIRST_TID + thread,
			thread % settings.clients);
	end_sized(start);
}

/* Every record has these after its header or, but for a sample, at its end. */
static void put_perf_ids(const struct hit *hit, int64_t cpu)
{
	PUT(int32_t, hit->pid, hit->payload.tid);
	PUT(int64_t, hit->time_ns, hit->payload.id, cpu);
}

static void put_perf_header(uint32_t type, uint16_t size)
{
	PUT(struct perf_event_header, { type, PERF_RECORD_MISC_KERNEL, size });
}

static void put_perf_round(int64_t first_step)
{
	int64_t end_step = min_i64(first_step + STEPS_A_ROUND, step_count());
	struct hit hit;

	for (int64_t cpu = 0; cpu < settings.cpus; cpu++) {
		for (int64_t i = first_step * EVENT_COUNT; i < end_step * EVENT_COUNT; i++) {
			if (!find_hit(i / EVENT_COUNT, (int)(i % EVENT_COUNT), cpu, &hit))
				continue;
			if (hit.lost_before) {
				put_perf_header(PERF_RECORD_LOST, 56);
				PUT(int64_t, FIRST_ID, hit.lost_before);
				put_perf_ids(&hit, cpu);
			}
			put_perf_header(PERF_RECORD_SAMPLE, 80);
			put_perf_ids(&hit, cpu);
			PUT(uint32_t, sizeof(hit.payload));
			put(&hit.payload, sizeof(hit.payload));
		}
	}
	put_perf_header(PERF_DATA_FINISHED_ROUND, 8);
}

static void put_perf_names(void)
{
	for (int64_t thread = 0; thread < thread_count(); thread++) {
		struct hit task = { .pid = (int32_t)(FIRST_TID + thread % settings.clients),
				    .payload = { FIRST_ID, .tid = (int32_t)(FIRST_TID + thread) } };
		char name[16] = "";

		snprintf(name, sizeof(name), "client %d", (task.pid - FIRST_TID) % 10000000);
		put_perf_header(PERF_RECORD_COMM, 64);
		PUT(int32_t, task.pid, task.payload.tid);
		put(name, sizeof(name));
		put_perf_ids(&task, 0);
	}
}

static void put_perf_data(void)
{
	enum { HEADER_SIZE = 104, DATA_SIZE_AT = 48, ATTRS_AT = HEADER_SIZE + EVENT_COUNT * 8 };
	int64_t entry_size = settings.attr_size + 16, data_at = ATTRS_AT + EVENT_COUNT * entry_size;

	fputs(PERF_DATA_MAGIC, out);
	PUT(int64_t, HEADER_SIZE, entry_size, ATTRS_AT, EVENT_COUNT * entry_size, data_at, 0, 0, 0);
	PUT(uint64_t, 1 << 1, 0, 0, 0); /* features: only the tracing data */
	PUT(uint64_t, FIRST_ID, FIRST_ID + 1, FIRST_ID + 2, FIRST_ID + 3);
	for (int64_t event = 0; event < EVENT_COUNT; event++) {
		struct perf_event_attr attr = {
			.type = PERF_TYPE_TRACEPOINT,
			.size = (uint32_t)settings.attr_size,
			.config = (uint64_t)(FIRST_ID + event),
			.sample_period = 1,
			.sample_type = PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ID |
				       PERF_SAMPLE_CPU | PERF_SAMPLE_RAW,
			.sample_id_all = 1,
		};

		put(&attr, PERF_ATTR_SIZE_VER0);
		put_zeros((uint64_t)settings.attr_size - PERF_ATTR_SIZE_VER0);
		PUT(int64_t, HEADER_SIZE + event * 8, 8);
	}
	put_perf_names();
	for (int64_t step = 0; step < step_count(); step += STEPS_A_ROUND)
		put_perf_round(step);
	patch(DATA_SIZE_AT, here() - (uint64_t)data_at);
	PUT(uint64_t, here() + 16);

	uint64_t start = begin_sized();

	put_tracing_data("0.6");
	end_sized(start);
}

struct page {
	int64_t time_ns;
	uint64_t commit;
	char data[PAGE - 16];
};

/* A page that follows a loss says so in its top bits, and holds the count after its events. */
static void put_page(struct page *page, int64_t lost)
{
	if (!page->commit)
		return;
	if (lost) {
		memcpy(page->data + page->commit, &lost, sizeof(lost));
		page->commit |= UINT64_C(3) << 30;
	}
	put(page, sizeof(*page));
	*page = (struct page){ 0 };
}

static void put_pages(int64_t cpu)
{
	struct page page = { 0 };
	struct hit hit;
	int64_t last_ns = 0, lost = 0;

	for (int64_t i = 0; i < step_count() * EVENT_COUNT; i++) {
		if (!find_hit(i / EVENT_COUNT, (int)(i % EVENT_COUNT), cpu, &hit))
			continue;
		if (hit.lost_before || page.commit + 64 > sizeof(page.data)) {
			put_page(&page, lost);
			lost = hit.lost_before;
		}
		if (!page.commit)
			page.time_ns = last_ns = hit.time_ns;

		uint32_t header = (uint32_t)(hit.time_ns - last_ns) << 5 | sizeof(hit.payload) / 4;

		memcpy(page.data + page.commit, &header, sizeof(header));
		memcpy(page.data + page.commit + sizeof(header), &hit.payload, sizeof(hit.payload));
		page.commit += sizeof(header) + sizeof(hit.payload);
		last_ns = hit.time_ns;
	}
	put_page(&page, lost);
}

static const char *clock_name(void)
{
	return settings.tsc ? "[x86-tsc]" : "[local]";
}

static void put_buffer(bool has_events)
{
	PUT_WITH_NUL("flyrecord");

	uint64_t table = here();

	put_zeros((uint64_t)(settings.cpus + 1) * 16);
	PUT(uint64_t, strlen(clock_name()));
	fputs(clock_name(), out);
	put_zeros(-here() % PAGE);
	for (int64_t cpu = -1; cpu < settings.cpus; cpu++, table += 16) {
		uint64_t start = here();

		if (has_events)
			put_pages(cpu);
		patch(table, start);
		patch(table + 8, here() - start);
	}
}

static void put_trace_dat(void)
{
	enum { OPTION_BUFFER = 3, OPTION_CLOCK = 4 };
	enum { OPTION_HEADER_SIZE = 6, BUFFER_OPTION_SIZE = sizeof(uint64_t) + sizeof("gpu0000") };

	put_tracing_data("6");
	PUT(uint32_t, (uint32_t)settings.cpus + 1);
	PUT_WITH_NUL("options  ");
	PUT(uint16_t, OPTION_CLOCK, (uint16_t)(strlen(clock_name()) + 1), 0);
	put(clock_name(), strlen(clock_name()) + 1);

	uint64_t option_at = here();

	for (int64_t i = 0; i < settings.instance; i++) {
		PUT(uint16_t, OPTION_BUFFER, BUFFER_OPTION_SIZE, 0);
		PUT(uint64_t, 0);
		fprintf(out, "gpu%04d%c", (int)(i % 10000), '\0');
	}
	PUT(uint16_t, 0);
	for (int64_t i = 0; i < settings.instance; i++) {
		put_buffer(false);
		patch(option_at + OPTION_HEADER_SIZE, here());
		option_at += OPTION_HEADER_SIZE + BUFFER_OPTION_SIZE;
	}
	put_buffer(true);
}

int main(int argc, char **argv)
{
	static const struct option options[] = {
		{ "requests", 1, NULL, 0 },
		{ "clients", 1, NULL, 0 },
		{ "open-waits", 1, NULL, 0 },
		{ "cpus", 1, NULL, 0 },
		{ "lose", 1, NULL, 0 },
		{ "late-cpu", 1, NULL, 0 },
		{ "attr-size", 1, NULL, 0 },
		{ "padding", 1, NULL, 0 },
		{ "instance", 1, NULL, 0 },
		{ "tsc", 1, NULL, 0 },
		{ 0 },
	};
	int64_t *values[] = { &settings.requests,  &settings.clients, &settings.open_waits,
			      &settings.cpus,      &settings.lose,    &settings.late_cpu,
			      &settings.attr_size, &settings.padding, &settings.instance,
			      &settings.tsc };
	int found, index;

	while ((found = getopt_long(argc, argv, "", options, &index)) == 0)
		*values[index] = strtoll(optarg, NULL, 10);
	out = found == -1 && argc - optind == 2 ? fopen(argv[optind + 1], "w") : NULL;
	if (!out) {
		fputs(usage, stderr);
		return EXIT_USAGE;
	}
	if (strcmp(argv[optind], "perf") == 0)
		put_perf_data();
	else
		put_trace_dat();
	printf("{\"requests\": %" PRId64 ", \"waits\": %" PRId64 ", \"wait_total_ns\": %" PRId64
	       "}\n",
	       settings.requests, settings.requests,
	       settings.requests * ((settings.open_waits - 1) * STEP_NS + PHASE_NS));
	return fclose(out) == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
