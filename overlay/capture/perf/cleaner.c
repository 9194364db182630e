#include "cleaner.h"

#include "allowed_fields.h"
#include "common/map.h"
#include "common/own_events.h"

#include <stdlib.h>
#include <string.h>

enum {
	COMMON_SIZE = 8,
	COMMON_PID_OFFSET = 4,
	LARGEST_ERRNO = 4095,
	OPEN_CALL_LIMIT = 65536,
	WAIT_FLAGS =
		WAIT_FLAG_ALL | WAIT_FLAG_FOR_SUBMIT | WAIT_FLAG_AVAILABLE | WAIT_FLAG_DEADLINE,
};

enum treatment { KEEP, KEEP_UNLESS_ADDRESS, MAKE_TOKEN, KEEP_STRING, KEEP_DYNAMIC_STRING };

/* A part of a payload that may leave. */
struct part {
	uint32_t offset, size;
	enum treatment treatment;
};

struct plan {
	const struct record_format *format;
	struct part *parts;
	size_t part_count;
	uint64_t fixed_size; /* where the last field ends */
};

struct cleaner {
	struct plan plans[CATALOG_LIMIT];
	struct token_key key;
	struct map open_calls; /* the threads that are inside a wait call */
	bool has_met_outsider;
	struct record_sink sink;
	uint8_t payload[UINT16_MAX];
};

static void plan_part(struct plan *plan, const struct record_field *field, enum treatment treatment)
{
	struct part *last = &plan->parts[plan->part_count - 1];

	if (treatment == KEEP && last->treatment == KEEP &&
	    (uint64_t)last->offset + last->size == field->offset &&
	    field->size <= UINT32_MAX - last->size)
		last->size += field->size;
	else
		plan->parts[plan->part_count++] =
			(struct part){ field->offset, field->size, treatment };
}

static void plan_driver_field(struct plan *plan, const struct record_field *field)
{
	if (field->shape == FIELD_DYNAMIC_STRING)
		plan_part(plan, field, KEEP_DYNAMIC_STRING);
	else if (field->shape == FIELD_ARRAY && field->element_size == 1)
		plan_part(plan, field, KEEP_STRING);
	else if (field->shape == FIELD_NUMBER && field->is_pointer)
		plan_part(plan, field, MAKE_TOKEN);
	else if (field->shape == FIELD_NUMBER)
		plan_part(plan, field, field->size == 8 ? KEEP_UNLESS_ADDRESS : KEEP);
}

static void plan_format(struct plan *plan, const struct record_format *format)
{
	plan->format = format;
	plan->parts = allocate(format->field_count + 1, sizeof(*plan->parts));
	plan->parts[plan->part_count++] = (struct part){ 0, COMMON_SIZE, KEEP };
	for (size_t i = 0; i < format->field_count; i++) {
		const struct record_field *field = &format->fields[i];
		uint64_t end = (uint64_t)field->offset + field->size;

		if (end > plan->fixed_size)
			plan->fixed_size = end;
		if (field_is_allowed(format->system, field->name))
			plan_driver_field(plan, field);
	}
}

struct cleaner *cleaner_create(struct record_format *const formats[CATALOG_LIMIT],
			       const uint32_t secret[TOKEN_KEY_WORDS], struct record_sink sink)
{
	struct cleaner *cleaner = allocate(1, sizeof(*cleaner));

	token_key_init(&cleaner->key, secret);
	cleaner->sink = sink;
	for (size_t i = 0; i < catalog_count(); i++) {
		cleaner->plans[i].fixed_size = COMMON_SIZE;
		if (formats[i])
			plan_format(&cleaner->plans[i], formats[i]);
	}
	return cleaner;
}

void cleaner_destroy(struct cleaner *cleaner)
{
	if (!cleaner)
		return;
	for (size_t i = 0; i < CATALOG_LIMIT; i++)
		free(cleaner->plans[i].parts);
	map_finish(&cleaner->open_calls);
	free(cleaner);
}

/* A part that is not the size of a word reads as 0, and is not written. */
static uint64_t read_word(const uint8_t *payload, const struct part *part)
{
	uint64_t wide = 0;
	uint32_t narrow = 0;

	if (part->size == sizeof(wide))
		memcpy(&wide, payload + part->offset, sizeof(wide));
	else if (part->size == sizeof(narrow))
		memcpy(&narrow, payload + part->offset, sizeof(narrow));
	return wide | narrow;
}

static void write_word(uint8_t *payload, const struct part *part, uint64_t wide)
{
	uint32_t narrow = (uint32_t)wide;

	if (part->size == sizeof(wide))
		memcpy(payload + part->offset, &wide, sizeof(wide));
	else if (part->size == sizeof(narrow))
		memcpy(payload + part->offset, &narrow, sizeof(narrow));
}

/* For a driver that keeps a pointer in a plain u64. Small negative numbers are no addresses. */
static bool looks_like_address(uint64_t value)
{
	return value >> 56 == 0xff && value < (uint64_t)INT16_MIN;
}

static void copy_string(uint8_t *clean, const struct hit *hit, uint32_t offset, uint32_t size)
{
	memcpy(clean + offset, hit->payload + offset,
	       strnlen((const char *)hit->payload + offset, size));
}

static void copy_part(struct cleaner *cleaner, const struct plan *plan, const struct part *part,
		      const struct hit *hit)
{
	uint64_t word = read_word(hit->payload, part);
	uint32_t string_offset = word & UINT16_MAX, string_size = (uint32_t)word >> 16;

	switch (part->treatment) {
	case KEEP:
		memcpy(cleaner->payload + part->offset, hit->payload + part->offset, part->size);
		break;
	case KEEP_UNLESS_ADDRESS:
		write_word(cleaner->payload, part,
			   looks_like_address(word) ? token_of(&cleaner->key, word) : word);
		break;
	case MAKE_TOKEN:
		write_word(cleaner->payload, part, token_of(&cleaner->key, word));
		break;
	case KEEP_STRING:
		copy_string(cleaner->payload, hit, part->offset, part->size);
		break;
	case KEEP_DYNAMIC_STRING:
		if (string_offset >= plan->fixed_size && string_offset + string_size <= hit->size) {
			write_word(cleaner->payload, part, word);
			copy_string(cleaner->payload, hit, string_offset, string_size);
		}
		break;
	}
}

static void put_tracepoint(struct cleaner *cleaner, const struct plan *plan, const struct hit *hit)
{
	memset(cleaner->payload, 0, hit->size);
	for (size_t i = 0; i < plan->part_count; i++)
		copy_part(cleaner, plan, &plan->parts[i], hit);
	cleaner->sink.put(cleaner->sink.context, &(struct record){ .kind = RECORD_SAMPLE,
								   .time_ns = hit->time_ns,
								   .format = plan->format,
								   .data = cleaner->payload,
								   .size = hit->size,
								   .pid = hit->pid,
								   .tid = hit->tid,
								   .cpu = hit->cpu });
}

/* Unlike `tid`, which is 0 for all of them, it tells apart threads outside our pid namespace. */
static uint32_t thread_of(const struct hit *hit)
{
	uint32_t thread;

	memcpy(&thread, hit->payload + COMMON_PID_OFFSET, sizeof(thread));
	return thread;
}

static void warn_of_outsider(struct cleaner *cleaner, int64_t time_ns)
{
	if (!cleaner->has_met_outsider)
		own_note_put(
			&cleaner->sink, time_ns, "pid-namespace",
			"processes outside this container are mixed up",
			"Processes outside this pid namespace cannot be told apart, so their "
			"figures are wrong. Run gpu-overlay on the host, or give the container "
			"--pid=host.");
	cleaner->has_met_outsider = true;
}

/* Wait calls return 0 or an error. Anything else is another call's, after a lost return. */
static int32_t clean_result(int32_t result)
{
	return result < 0 && result >= -LARGEST_ERRNO ? result : 0;
}

static void put_call(struct cleaner *cleaner, const struct call_sample *sample)
{
	struct event event = { .time_ns = sample->time_ns, .pid = sample->pid, .tid = sample->tid };

	switch (sample->kind) {
	case CALL_ENTER_SYNCOBJ:
	case CALL_ENTER_SYNCOBJ_TIMELINE:
	case CALL_ENTER_USER_FENCE:
		map_put(&cleaner->open_calls, sample->thread, cleaner);
		event.kind = EVENT_WAIT_BEGIN;
		event.wait.call = (enum wait_call)sample->kind;
		event.wait.flags = sample->value & WAIT_FLAGS;
		break;
	case CALL_RETURN:
		if (!map_remove(&cleaner->open_calls, sample->thread))
			return;
		event.kind = EVENT_WAIT_END;
		event.wait.result = clean_result((int32_t)sample->value);
		break;
	case CALL_PRESENT_X11:
	case CALL_PRESENT_WAYLAND:
		event.kind = EVENT_PRESENT;
		event.present.protocol = sample->kind == CALL_PRESENT_X11
						 ? PRESENT_PROTOCOL_X11
						 : PRESENT_PROTOCOL_WAYLAND;
		event.present.surface = sample->value;
		break;
	default:
		return;
	}
	own_event_put(&cleaner->sink, &event);
}

bool cleaner_put_call(struct cleaner *cleaner, const struct call_sample *sample)
{
	if (cleaner->open_calls.count >= OPEN_CALL_LIMIT) {
		/* Lost returns have piled up. */
		map_finish(&cleaner->open_calls);
		cleaner->open_calls = (struct map){ 0 };
		return false;
	}
	if (sample->tid == 0)
		warn_of_outsider(cleaner, sample->time_ns);
	put_call(cleaner, sample);
	return true;
}

bool cleaner_put(struct cleaner *cleaner, const struct hit *hit)
{
	const struct plan *plan = &cleaner->plans[hit->index];

	if (hit->size < plan->fixed_size || hit->size > sizeof(cleaner->payload))
		return false;
	if (hit->tid == 0 && thread_of(hit) != 0)
		warn_of_outsider(cleaner, hit->time_ns);
	if (plan->format)
		put_tracepoint(cleaner, plan, hit);
	return true;
}
