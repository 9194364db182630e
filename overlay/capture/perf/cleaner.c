#include "cleaner.h"

#include "common/map.h"
#include "common/own_events.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>

enum {
	COMMON_SIZE = 8,
	COMMON_PID_OFFSET = 4,
	LARGEST_ERRNO = 4095,
	OPEN_CALL_LIMIT = 65536,
	COMPAT_IOCTL = 54, /* ioctl's number in 32-bit x86 and Arm programs */
};

/* Spelled out, because the sizes in them follow the caller's headers and not ours. */
static const uint32_t wait_commands[] = {
	0xc02064c3, 0xc02864c3, /* SYNCOBJ_WAIT, without and with a deadline */
	0xc02864ca, 0xc03064ca, /* SYNCOBJ_TIMELINE_WAIT, likewise */
	0xc048644a,             /* XE_WAIT_USER_FENCE */
};

enum treatment { KEEP, KEEP_UNLESS_ADDRESS, MAKE_TOKEN, KEEP_STRING, KEEP_DYNAMIC_STRING };

/* A part of a payload that may leave. */
struct part {
	uint32_t offset, size;
	enum treatment treatment;
};

struct plan {
	const struct catalog_entry *entry;
	const struct record_format *format;
	struct part *parts;
	size_t part_count;
	struct part command, result; /* of a system call */
	uint64_t fixed_size;         /* where the last field ends */
};

struct cleaner {
	struct plan plans[CATALOG_LIMIT];
	struct token_key key;
	struct map open_calls; /* the threads that are inside a wait call */
	uint32_t pending_limit;
	bool has_met_outsider;
	struct record_sink sink;
	uint8_t payload[UINT16_MAX];
};

static bool is_named(const struct record_field *field, const char *name)
{
	return strcmp(field->name, name) == 0;
}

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

static void plan_call_field(struct plan *plan, const struct record_field *field)
{
	uint32_t argument_size = field->size / 6;

	if (is_named(field, "id") || is_named(field, "__syscall_nr"))
		plan_part(plan, field, KEEP);
	else if (is_named(field, "ret"))
		plan->result = (struct part){ field->offset, field->size, KEEP };
	else if (is_named(field, "cmd"))
		plan->command = (struct part){ field->offset, field->size, KEEP };
	else if (is_named(field, "args"))
		plan->command = (struct part){ field->offset + argument_size, argument_size, KEEP };
}

static void plan_driver_field(struct plan *plan, const struct record_field *field)
{
	if (field->shape == FIELD_DYNAMIC_STRING)
		plan_part(plan, field, KEEP_DYNAMIC_STRING);
	else if (field->shape == FIELD_ARRAY && field->element_size == 1)
		plan_part(plan, field, KEEP_STRING);
	else if (field->shape == FIELD_NUMBER && field->is_pointer)
		plan_part(plan, field, MAKE_TOKEN);
	else if (field->shape == FIELD_NUMBER && !strstr(field->name, "addr"))
		plan_part(plan, field, field->size == 8 ? KEEP_UNLESS_ADDRESS : KEEP);
}

static bool is_call(const struct catalog_entry *entry)
{
	return entry->role == ROLE_CALL_ENTRY || entry->role == ROLE_CALL_EXIT;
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
		if (is_call(plan->entry))
			plan_call_field(plan, field);
		else
			plan_driver_field(plan, field);
	}
}

struct cleaner *cleaner_create(struct record_format *const formats[CATALOG_LIMIT],
			       const uint32_t secret[TOKEN_KEY_WORDS], uint32_t pending_limit,
			       struct record_sink sink)
{
	struct cleaner *cleaner = allocate(1, sizeof(*cleaner));

	token_key_init(&cleaner->key, secret);
	cleaner->pending_limit = pending_limit;
	cleaner->sink = sink;
	for (size_t i = 0; i < catalog_count(); i++) {
		cleaner->plans[i].entry = catalog_at(i);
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

/* Wait calls return 0 or an error. Anything else is another call's, after a lost exit. */
static int32_t clean_result(int32_t result)
{
	return result < 0 && result >= -LARGEST_ERRNO ? result : 0;
}

static void put_tracepoint(struct cleaner *cleaner, const struct plan *plan, const struct hit *hit)
{
	memset(cleaner->payload, 0, hit->size);
	for (size_t i = 0; i < plan->part_count; i++)
		copy_part(cleaner, plan, &plan->parts[i], hit);
	if (is_call(plan->entry)) {
		int64_t result = clean_result((int32_t)read_word(hit->payload, &plan->result));

		write_word(cleaner->payload, &plan->result, (uint64_t)result);
		write_word(cleaner->payload, &plan->command,
			   (uint32_t)read_word(hit->payload, &plan->command));
	}
	cleaner->sink.put(cleaner->sink.context, &(struct record){ .kind = RECORD_SAMPLE,
								   .time_ns = hit->time_ns,
								   .format = plan->format,
								   .data = cleaner->payload,
								   .size = hit->size,
								   .pid = hit->pid,
								   .tid = hit->tid,
								   .cpu = hit->cpu });
}

/* A kprobe's payload is a kernel address, so none of it is used. */
static void put_kprobe(struct cleaner *cleaner, const struct plan *plan, const struct hit *hit)
{
	own_event_put(&cleaner->sink,
		      &(struct event){ .kind = plan->entry->role == ROLE_CALL_ENTRY
						       ? EVENT_WAIT_BEGIN
						       : EVENT_WAIT_END,
				       .time_ns = hit->time_ns,
				       .pid = hit->pid,
				       .tid = hit->tid,
				       .wait = { .call = plan->entry->call,
						 .pending_limit = cleaner->pending_limit,
						 .result = clean_result(hit->result) } });
}

static bool enters_wait(const struct plan *plan, const struct hit *hit)
{
	uint32_t command = (uint32_t)read_word(hit->payload, &plan->command);

	for (size_t i = 0; i < ARRAY_LENGTH(wait_commands); i++) {
		if (command == wait_commands[i])
			return true;
	}
	return plan->entry->method == WAIT_METHOD_KPROBES;
}

/* Unlike `tid`, which is 0 for all of them, it tells apart threads outside our pid namespace. */
static uint32_t thread_of(const struct hit *hit)
{
	uint32_t thread;

	memcpy(&thread, hit->payload + COMMON_PID_OFFSET, sizeof(thread));
	return thread;
}

static void warn_of_outsider(struct cleaner *cleaner, const struct hit *hit)
{
	if (!cleaner->has_met_outsider)
		own_note_put(
			&cleaner->sink, hit->time_ns, "pid-namespace",
			"processes outside this container are mixed up",
			"Processes outside this pid namespace cannot be told apart, so their "
			"figures are wrong. Run gpu-overlay on the host, or give the container "
			"--pid=host.");
	cleaner->has_met_outsider = true;
}

/* Whether this is a wait's entry, or the exit that belongs to one. */
static bool follow_call(struct cleaner *cleaner, const struct plan *plan, const struct hit *hit)
{
	uint32_t thread = thread_of(hit);

	if (plan->entry->role == ROLE_CALL_EXIT)
		return map_remove(&cleaner->open_calls, thread) != NULL;
	if (!enters_wait(plan, hit)) {
		map_remove(&cleaner->open_calls, thread);
		return false;
	}
	map_put(&cleaner->open_calls, thread, cleaner);
	return true;
}

bool cleaner_put(struct cleaner *cleaner, const struct hit *hit)
{
	const struct plan *plan = &cleaner->plans[hit->index];

	if (hit->size < plan->fixed_size || hit->size > sizeof(cleaner->payload))
		return false;
	if (cleaner->open_calls.count >= OPEN_CALL_LIMIT) {
		/* Missed exits have piled up. */
		map_finish(&cleaner->open_calls);
		cleaner->open_calls = (struct map){ 0 };
		return false;
	}
	if (is_call(plan->entry) && !follow_call(cleaner, plan, hit))
		return true;
	if (hit->tid == 0 && thread_of(hit) != 0)
		warn_of_outsider(cleaner, hit);
	if (plan->format)
		put_tracepoint(cleaner, plan, hit);
	else if (!plan->entry->system)
		put_kprobe(cleaner, plan, hit);
	return true;
}

void cleaner_filter(const struct catalog_entry *entry, char *filter, size_t size)
{
	size_t used = 0;

	filter[0] = '\0';
	/* Filters cannot index `args`, and an exit does not say which ioctl it ends. */
	if (entry->method == WAIT_METHOD_RAW_SYSCALLS)
		snprintf(filter, size, "id == %d || id == %d", SYS_ioctl, COMPAT_IOCTL);
	if (entry->method != WAIT_METHOD_SYSCALLS || entry->role != ROLE_CALL_ENTRY)
		return;
	for (size_t i = 0; i < ARRAY_LENGTH(wait_commands) && used < size; i++) {
		/* The field is the whole register, which a caller may have sign-extended. */
		used += (size_t)snprintf(filter + used, size - used,
					 "%scmd == %#" PRIx32 " || cmd == 0xffffffff%" PRIx32,
					 i ? " || " : "", wait_commands[i], wait_commands[i]);
	}
}
