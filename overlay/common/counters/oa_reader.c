/*
 * A report is a snapshot of counters that wrap, so every figure is a sum of steps from one report
 * to the next. A step belongs to the context of its first report, and its share of busy clocks
 * counts for as long as it lasted, whatever the GPU's frequency was meanwhile.
 *
 * Timestamps have 32 bits and wrap within minutes. Taken modulo 2^32, one that lies less than half
 * a period ahead is new, and any other is old:
 *
 *	window's start   latest report           start + 2^31
 *	      |----old----|------------new------------|----------old----------|
 */
#include "oa_layout.h"

#include "common/own_events.h"

#include <i915_drm.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define NO_CONTEXT UINT32_MAX
/* The 32-bit clock counter of the fastest GPUs wraps in little more. */
#define LONGEST_SAFE_STEP_NS (1500 * NS_PER_MS)

enum { CONTEXT_LIMIT = 256, SLOWEST_HZ = 1000000, FASTEST_ENGINE_HZ = 25000000 };

enum doubt { DOUBT_OLD, DOUBT_LOST, DOUBT_GAP, DOUBT_SPARSE, DOUBT_COUNT };

/* How the next report relates to the latest. */
enum continuity {
	NO_REPORT_YET,
	CONTINUOUS,
	BUFFER_LOST, /* any time may have passed, so only one just behind the latest is old */
	CLOCK_RESET,
};

/* Its times are in timestamp ticks. */
struct window {
	int64_t reports, old_reports, gaps;
	uint64_t ticks, clocks;
	double busy, eu_active, eu_stalled;
	size_t context_count;
};

struct oa_reader {
	struct oa_layout layout;
	uint64_t hz;
	uint32_t eu_count;

	enum continuity continuity;
	char base[OA_REPORT_SIZE]; /* the latest report that was not old */
	uint32_t first_timestamp, window_start;
	uint64_t position_ticks, measured_ticks;

	struct window window;
	struct context {
		uint32_t id;
		double busy;
	} contexts[CONTEXT_LIMIT];
	int64_t doubts[DOUBT_COUNT], doubts_told[DOUBT_COUNT];
};

struct oa_reader *oa_reader_create(const struct oa_device *device, struct error *error)
{
	struct oa_layout layout;

	if (!oa_layout_of(device, &layout)) {
		error_set(error, "unknown OA report format %u; formats 5, 10 and 12 can be read",
			  device->format);
		return NULL;
	}
	if (device->timestamp_hz < SLOWEST_HZ || device->timestamp_hz > NS_PER_S) {
		error_set(error, "no GPU has an OA timestamp frequency of %llu Hz",
			  (unsigned long long)device->timestamp_hz);
		return NULL;
	}

	struct oa_reader *reader = allocate(1, sizeof(*reader));

	reader->layout = layout;
	reader->eu_count = device->eu_count;
	reader->hz = device->timestamp_hz;
	/* Older kernels and recorders give the engine's frequency where the OA unit's is higher. */
	if (reader->hz <= FASTEST_ENGINE_HZ)
		reader->hz *= layout.ticks_per_engine_tick;
	return reader;
}

void oa_reader_destroy(struct oa_reader *reader)
{
	free(reader);
}

enum oa_framing oa_record_parse(const char *bytes, size_t size, struct oa_record *record)
{
	struct drm_i915_perf_record_header header;

	if (size < sizeof(header))
		return OA_RECORD_CUT;
	memcpy(&header, bytes, sizeof(header));
	if (header.size < sizeof(header))
		return OA_RECORD_BROKEN;
	*record = (struct oa_record){ header.type, bytes + sizeof(header),
				      header.size - sizeof(header) };
	return header.size <= size ? OA_RECORD_WHOLE : OA_RECORD_CUT;
}

static uint32_t word(const char *report, size_t offset)
{
	uint32_t value;

	memcpy(&value, report + offset, sizeof(value));
	return value;
}

static uint64_t growth(struct oa_counter counter, const char *before, const char *after)
{
	uint64_t mask = (UINT64_C(1) << (counter.high_offset ? 40 : 32)) - 1, sum = 0;

	for (size_t i = 0; i < counter.count; i++) {
		size_t low = counter.offset + 4 * i, high = counter.high_offset + i;
		uint64_t from = (uint64_t)(uint8_t)before[high] << 32 | word(before, low);
		uint64_t to = (uint64_t)(uint8_t)after[high] << 32 | word(after, low);

		sum += (to - from) & mask;
	}
	return sum;
}

static int64_t ns_of(const struct oa_reader *reader, uint64_t ticks)
{
	uint64_t seconds = ticks / reader->hz;

	if (seconds >= RECORD_TIME_LIMIT / NS_PER_S)
		return RECORD_TIME_LIMIT;
	return (int64_t)(seconds * NS_PER_S + ticks % reader->hz * NS_PER_S / reader->hz);
}

static void charge_context(struct oa_reader *reader, double busy)
{
	uint32_t id = word(reader->base, OA_CONTEXT_OFFSET);
	uint32_t valid = reader->layout.context_valid_mask;
	size_t *count = &reader->window.context_count, index = 0;

	if (!reader->layout.has_contexts || id == NO_CONTEXT ||
	    (word(reader->base, 0) & valid) != valid)
		return;
	while (index < *count && reader->contexts[index].id != id)
		index++;
	if (index == CONTEXT_LIMIT)
		return;
	if (index == *count)
		reader->contexts[(*count)++] = (struct context){ id, 0 };
	reader->contexts[index].busy += busy;
}

static void count_gap(struct oa_reader *reader)
{
	reader->window.gaps++;
	reader->doubts[DOUBT_GAP]++;
}

static void add_step(struct oa_reader *reader, const char *report, uint32_t ticks)
{
	const struct oa_layout *layout = &reader->layout;
	struct window *window = &reader->window;
	uint64_t clocks = growth(layout->clocks, reader->base, report);
	uint64_t busy = growth(layout->busy, reader->base, report);

	/* Counters are not latched at one instant. Far past that margin, they were reset. */
	if (busy > clocks + clocks / 8 + UINT16_MAX) {
		count_gap(reader);
		return;
	}
	if (ns_of(reader, ticks) > LONGEST_SAFE_STEP_NS)
		reader->doubts[DOUBT_SPARSE]++;
	window->ticks += ticks;
	window->clocks += clocks;
	if (!clocks)
		return;

	double ticks_per_clock = (double)ticks / (double)clocks;
	double ticks_per_eu_clock = reader->eu_count ? ticks_per_clock / reader->eu_count : 0;
	double busy_ticks = fmin((double)busy * ticks_per_clock, ticks);

	window->busy += busy_ticks;
	window->eu_active +=
		fmin((double)growth(layout->eu_active, reader->base, report) * ticks_per_eu_clock,
		     ticks);
	window->eu_stalled +=
		fmin((double)growth(layout->eu_stalled, reader->base, report) * ticks_per_eu_clock,
		     ticks);
	if (busy)
		charge_context(reader, busy_ticks);
}

static bool is_before(uint32_t timestamp, uint32_t mark)
{
	return timestamp - mark >= INT32_MAX;
}

static bool is_old(const struct oa_reader *reader, uint32_t timestamp, uint32_t latest)
{
	if (reader->continuity == BUFFER_LOST)
		return is_before(timestamp, latest) && latest - timestamp < UINT32_MAX / 16;
	return reader->continuity == CONTINUOUS &&
	       (is_before(timestamp, reader->window_start) || is_before(timestamp, latest));
}

static void take_report(struct oa_reader *reader, const char *report)
{
	uint32_t timestamp = word(report, OA_TIMESTAMP_OFFSET);
	uint32_t latest = word(reader->base, OA_TIMESTAMP_OFFSET);

	if (is_old(reader, timestamp, latest)) {
		reader->window.old_reports++;
		reader->doubts[DOUBT_OLD]++;
		return;
	}
	if (reader->continuity == CONTINUOUS)
		add_step(reader, report, timestamp - latest);
	else
		reader->window_start = timestamp;
	if (reader->continuity == NO_REPORT_YET)
		reader->first_timestamp = timestamp;
	else
		reader->position_ticks += timestamp - latest;
	reader->window.reports++;
	reader->continuity = CONTINUOUS;
	memcpy(reader->base, report, OA_REPORT_SIZE);
}

static void restart(struct oa_reader *reader, enum continuity cause)
{
	count_gap(reader);
	if (reader->continuity != NO_REPORT_YET)
		reader->continuity = cause;
}

void oa_reader_restart(struct oa_reader *reader)
{
	restart(reader, CLOCK_RESET);
}

bool oa_reader_take(struct oa_reader *reader, const struct oa_record *record)
{
	if (record->type == DRM_I915_PERF_RECORD_SAMPLE) {
		if (record->payload_size != OA_REPORT_SIZE)
			return false;
		take_report(reader, record->payload);
	} else if (record->type == DRM_I915_PERF_RECORD_OA_BUFFER_LOST) {
		restart(reader, BUFFER_LOST);
	} else if (record->type == DRM_I915_PERF_RECORD_OA_REPORT_LOST) {
		/* The counters ran on, so the next step holds all that the lost reports would have.
		 */
		reader->doubts[DOUBT_LOST]++;
	}
	return true;
}

struct oa_progress oa_reader_progress(const struct oa_reader *reader)
{
	uint32_t latest = word(reader->base, OA_TIMESTAMP_OFFSET);

	return (struct oa_progress){ reader->window.reports, reader->window.old_reports,
				     ns_of(reader, latest - reader->window_start),
				     ns_of(reader, reader->position_ticks) };
}

int64_t oa_reader_ns_until(const struct oa_reader *reader, uint64_t ticks)
{
	uint32_t timestamp = (uint32_t)(ticks * reader->layout.ticks_per_engine_tick);

	return is_before(timestamp, reader->first_timestamp)
		       ? -ns_of(reader, reader->first_timestamp - timestamp)
		       : ns_of(reader, timestamp - reader->first_timestamp);
}

static void put_doubts(struct oa_reader *reader, int64_t time_ns, const struct record_sink *sink)
{
	static const struct {
		const char *topic, *text;
	} notes[DOUBT_COUNT] = {
		[DOUBT_OLD] = { "oa-old",
				"OA reports left out for being older than those before them" },
		[DOUBT_LOST] = { "oa-lost", "times that the GPU dropped OA reports, which leaves "
					    "the totals right but blurs the contexts' shares" },
		[DOUBT_GAP] = { "oa-gaps", "gaps in the OA reports, after a lost buffer or a "
					   "reset, whose time is left out" },
		[DOUBT_SPARSE] = { "oa-sparse",
				   "OA reports over 1.5 s after the one before, in which time "
				   "counters can wrap unseen and spoil the clock and the shares" },
	};

	for (size_t i = 0; i < DOUBT_COUNT; i++) {
		char text[OWN_STRING_LIMIT];

		if (reader->doubts[i] == reader->doubts_told[i])
			continue;
		reader->doubts_told[i] = reader->doubts[i];
		snprintf(text, sizeof(text), "%s: %lld", notes[i].text,
			 (long long)reader->doubts[i]);
		own_note_put(sink, time_ns, notes[i].topic, NULL, text);
	}
}

/* A part of the window, in proportion, so that none can exceed the whole by rounding. */
static int64_t part_ns(const struct window *window, int64_t duration_ns, double ticks)
{
	return window->ticks ? llround(fmin(ticks / (double)window->ticks, 1) * (double)duration_ns)
			     : 0;
}

static void put_window(struct oa_reader *reader, int64_t time_ns, const struct record_sink *sink)
{
	const struct oa_layout *layout = &reader->layout;
	const struct window *window = &reader->window;
	/* As a difference of totals, so that rounding does not add up over a long run. */
	int64_t duration_ns = ns_of(reader, reader->measured_ticks + window->ticks) -
			      ns_of(reader, reader->measured_ticks);

	reader->measured_ticks += window->ticks;
	own_event_put(sink, &(struct event){
		.kind = EVENT_OA,
		.time_ns = time_ns,
		.oa = { .reports = window->reports,
			.gaps = window->gaps,
			.duration_ns = duration_ns,
			.clocks = layout->clocks.count ? (int64_t)window->clocks : -1,
			.busy_ns = layout->busy.count ? part_ns(window, duration_ns, window->busy) : -1,
			.eu_active_ns = layout->eu_active.count ? part_ns(window, duration_ns, window->eu_active) : -1,
			.eu_stalled_ns = layout->eu_stalled.count ? part_ns(window, duration_ns, window->eu_stalled) : -1, },
	});
	for (size_t i = 0; i < window->context_count; i++) {
		const struct context *context = &reader->contexts[i];

		own_event_put(sink, &(struct event){ .kind = EVENT_OA_CONTEXT,
						     .time_ns = time_ns,
						     .oa_context = { context->id,
								     part_ns(window, duration_ns,
									     context->busy) } });
	}
}

void oa_reader_close_window(struct oa_reader *reader, int64_t time_ns,
			    const struct record_sink *sink)
{
	if (reader->window.reports || reader->window.gaps)
		put_window(reader, time_ns, sink);
	put_doubts(reader, time_ns, sink);
	reader->window = (struct window){ 0 };
	reader->window_start = word(reader->base, OA_TIMESTAMP_OFFSET);
}
