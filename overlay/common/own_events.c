#include "common/own_events.h"

#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { FIRST_ID = 65000, COMMON_SIZE = 8, COMMON_PID_OFFSET = 4 };

#define AT(member) offsetof(struct event, member)

/* Ids follow this order within one build only: readers go by name. */
static const struct own_event table[] = {
	{ "session",
	  { .kind = EVENT_SESSION },
	  { { "demo", OWN_U32, AT(session.is_demo) },
	    { "chosen", OWN_U32, AT(session.has_chosen) },
	    { "version", OWN_STRING, AT(session.version) },
	    { "kernel", OWN_STRING, AT(session.kernel) } } },
	{ "tick", { .kind = EVENT_TICK }, { { 0 } } },
	{ "gap", { .kind = EVENT_GAP }, { { "until_ns", OWN_S64, AT(gap_until_ns) } } },
	{ "all_cpus", { .kind = EVENT_ALL_CPUS }, { { 0 } } },
	{ "note",
	  { .kind = EVENT_NOTE },
	  { { "warning", OWN_U32, AT(note.is_warning) },
	    { "topic", OWN_STRING, AT(note.topic) },
	    { "brief", OWN_STRING, AT(note.brief) },
	    { "text", OWN_STRING, AT(note.text) } } },
	{ "wait_enter",
	  { .kind = EVENT_WAIT_BEGIN,
	    .wait = { .key = REQUEST_KEY_NONE, .layer = WAIT_LAYER_CALL } },
	  { { "call", OWN_U32, AT(wait.call) }, { "flags", OWN_U32, AT(wait.flags) } } },
	{ "wait_return",
	  { .kind = EVENT_WAIT_END, .wait = { .key = REQUEST_KEY_NONE, .layer = WAIT_LAYER_CALL } },
	  { { "ret", OWN_S32, AT(wait.result) } } },
	{ "client_name",
	  { .kind = EVENT_CLIENT_NAME },
	  { { "pid", OWN_S32, AT(pid) },
	    { "flags", OWN_U32, AT(client_name.flags) },
	    { "name", OWN_STRING, AT(client_name.name) } } },
	{ "focus", { .kind = EVENT_FOCUS }, { { "pid", OWN_S32, AT(pid) } } },
	{ "frame",
	  { .kind = EVENT_FRAME },
	  { { "pid", OWN_S32, AT(pid) },
	    { "frame_ns", OWN_S64, AT(frame.duration_ns) },
	    { "source", OWN_U32, AT(frame.source) },
	    { "rounding_ns", OWN_S64, AT(frame.rounding_ns) } } },
	{ "present",
	  { .kind = EVENT_PRESENT },
	  { { "protocol", OWN_U32, AT(present.protocol) },
	    { "surface", OWN_U32, AT(present.surface) } } },
	{ "gpu",
	  { .kind = EVENT_GPU },
	  { { "card", OWN_S32, AT(gpu.card) },
	    { "chosen", OWN_U32, AT(gpu.is_chosen) },
	    { "device", OWN_STRING, AT(gpu.device) },
	    { "driver", OWN_STRING, AT(gpu.driver) },
	    { "name", OWN_STRING, AT(gpu.name) } } },
	{ "output",
	  { .kind = EVENT_OUTPUT },
	  { { "index", OWN_U32, AT(output.index) },
	    { "count", OWN_U32, AT(output.count) },
	    { "width", OWN_U32, AT(output.width) },
	    { "height", OWN_U32, AT(output.height) },
	    { "refresh_mhz", OWN_U32, AT(output.refresh_mhz) },
	    { "focus", OWN_U32, AT(output.has_focus) },
	    { "name", OWN_STRING, AT(output.name) } } },
	{ "gauge",
	  { .kind = EVENT_GAUGE },
	  { { "kind", OWN_U32, AT(gauge.kind) },
	    { "value", OWN_S64, AT(gauge.value) },
	    { "device", OWN_STRING, AT(gauge.device) },
	    { "engine", OWN_STRING, AT(gauge.engine) } } },
	{ "usage",
	  { .kind = EVENT_USAGE },
	  { { "pid", OWN_S32, AT(pid) },
	    { "capacity", OWN_U32, AT(usage.capacity) },
	    { "busy_ns", OWN_S64, AT(usage.busy_ns) },
	    { "period_ns", OWN_S64, AT(usage.period_ns) },
	    { "device", OWN_STRING, AT(usage.device) },
	    { "engine", OWN_STRING, AT(usage.engine) } } },
	{ "memory",
	  { .kind = EVENT_MEMORY },
	  { { "pid", OWN_S32, AT(pid) }, { "bytes", OWN_S64, AT(memory_bytes) } } },
	{ "oa",
	  { .kind = EVENT_OA },
	  { { "reports", OWN_S64, AT(oa.reports) },
	    { "gaps", OWN_S64, AT(oa.gaps) },
	    { "duration_ns", OWN_S64, AT(oa.duration_ns) },
	    { "clocks", OWN_S64, AT(oa.clocks) },
	    { "busy_ns", OWN_S64, AT(oa.busy_ns) },
	    { "eu_active_ns", OWN_S64, AT(oa.eu_active_ns) },
	    { "eu_stalled_ns", OWN_S64, AT(oa.eu_stalled_ns) } } },
	{ "oa_context",
	  { .kind = EVENT_OA_CONTEXT },
	  { { "id", OWN_U32, AT(oa_context.id) },
	    { "busy_ns", OWN_S64, AT(oa_context.busy_ns) } } },
	{ "setup",
	  { .kind = EVENT_SETUP },
	  { { "pid", OWN_S32, AT(pid) },
	    { "topic", OWN_STRING, AT(setup.topic) },
	    { "text", OWN_STRING, AT(setup.text) } } },
	{ "ongoing_wait",
	  { .kind = EVENT_ONGOING_WAIT },
	  { { "pid", OWN_S32, AT(pid) },
	    { "layer", OWN_U32, AT(ongoing_wait.layer) },
	    { "since_ns", OWN_S64, AT(ongoing_wait.since_ns) },
	    { "key", OWN_S64, AT(ongoing_wait.key) } } },
	{ "freeze",
	  { .kind = EVENT_FREEZE },
	  { { "pid", OWN_S32, AT(pid) }, { "frame_ns", OWN_S64, AT(frame.duration_ns) } } },
	{ "path_step",
	  { .kind = EVENT_PATH_STEP },
	  { { "pid", OWN_S32, AT(pid) },
	    { "step", OWN_U32, AT(path_step.index) },
	    { "parent", OWN_S32, AT(path_step.parent) },
	    { "step_pid", OWN_S32, AT(path_step.pid) },
	    { "step_tid", OWN_S32, AT(path_step.tid) },
	    { "process", OWN_STRING, AT(path_step.process) },
	    { "thread", OWN_STRING, AT(path_step.thread) } } },
	{ "path_slice",
	  { .kind = EVENT_PATH_SLICE },
	  { { "pid", OWN_S32, AT(pid) },
	    { "step", OWN_U32, AT(path_slice.step) },
	    { "state", OWN_U32, AT(path_slice.state) },
	    { "start_ns", OWN_S64, AT(path_slice.start_ns) },
	    { "duration_ns", OWN_S64, AT(path_slice.duration_ns) } } },
	{ "path_samples",
	  { .kind = EVENT_PATH_SAMPLES },
	  { { "pid", OWN_S32, AT(pid) },
	    { "step", OWN_U32, AT(path_samples.step) },
	    { "count", OWN_U32, AT(path_samples.count) },
	    { "reclaim", OWN_U32, AT(path_samples.is_reclaim) },
	    { "io_state", OWN_U32, AT(path_samples.io_state) },
	    { "library", OWN_STRING, AT(path_samples.library) } } },
	{ "enabled", { .kind = EVENT_ENABLED }, { { "flags", OWN_U32, AT(enabled) } } },
};

static const struct {
	const char *declaration, *conversion;
	uint32_t size;
	bool is_signed;
} types[] = {
	[OWN_U32] = { "u32", "%u", 4, false },
	[OWN_S32] = { "s32", "%d", 4, true },
	[OWN_S64] = { "s64", "%lld", 8, true },
	[OWN_STRING] = { "__data_loc char[]", "%s", 4, false },
};

size_t own_event_count(void)
{
	return ARRAY_LENGTH(table);
}

const struct own_event *own_event_at(size_t index)
{
	return &table[index];
}

const struct own_event *own_event_of_kind(enum event_kind kind)
{
	for (size_t i = 0; i < ARRAY_LENGTH(table); i++) {
		if (table[i].blank.kind == kind)
			return &table[i];
	}
	return NULL;
}

static void write_format_text(FILE *out, size_t index)
{
	const struct own_field *fields = table[index].fields;
	uint32_t offset = COMMON_SIZE;

	fprintf(out,
		"name: %s\nID: %zu\nformat:\n"
		"\tfield:unsigned short common_type;\toffset:0;\tsize:2;\tsigned:0;\n"
		"\tfield:unsigned char common_flags;\toffset:2;\tsize:1;\tsigned:0;\n"
		"\tfield:unsigned char common_preempt_count;\toffset:3;\tsize:1;\tsigned:0;\n"
		"\tfield:int common_pid;\toffset:4;\tsize:4;\tsigned:1;\n\n",
		table[index].name, FIRST_ID + index);
	for (const struct own_field *field = fields; field->name; field++) {
		uint32_t size = types[field->type].size;

		offset = (offset + size - 1) / size * size;
		fprintf(out, "\tfield:%s %s;\toffset:%u;\tsize:%u;\tsigned:%d;\n",
			types[field->type].declaration, field->name, offset, size,
			types[field->type].is_signed);
		offset += size;
	}
	fputs("\nprint fmt: \"", out);
	for (const struct own_field *field = fields; field->name; field++)
		fprintf(out, "%s%s=%s", field == fields ? "" : ", ", field->name,
			types[field->type].conversion);
	fputc('"', out);
	for (const struct own_field *field = fields; field->name; field++)
		fprintf(out, field->type == OWN_STRING ? ", __get_str(%s)" : ", REC->%s",
			field->name);
	fputc('\n', out);
}

const struct record_format *own_event_format(size_t index)
{
	static struct record_format *formats[ARRAY_LENGTH(table)];

	if (!formats[index]) {
		char text[2048] = "";
		struct error error = { "out of memory" };
		FILE *out = fmemopen(text, sizeof(text) - 1, "w");

		if (out) {
			write_format_text(out, index);
			fclose(out);
			formats[index] =
				record_format_parse(OWN_EVENT_SYSTEM, text, strlen(text), &error);
		}
		if (!formats[index]) {
			fprintf(stderr, "gpu-overlay: %s\n", error.text);
			exit(EXIT_FAILURE);
		}
	}
	return formats[index];
}

bool own_event_is_tick(const struct record_format *format)
{
	return strcmp(format->system, OWN_EVENT_SYSTEM) == 0 && strcmp(format->name, "tick") == 0;
}

/* Appends the string to the payload, and returns the __data_loc word that points to it. */
static uint32_t append_string(uint8_t *payload, uint32_t *size, const char *string)
{
	uint32_t length = string ? (uint32_t)strnlen(string, OWN_STRING_LIMIT - 1) : 0;
	uint32_t location = (length + 1) << 16 | *size;

	if (length)
		memcpy(payload + *size, string, length);
	payload[*size + length] = '\0';
	*size += length + 1;
	return location;
}

void own_event_put(const struct record_sink *sink, const struct event *event)
{
	enum { FIXED_LIMIT = COMMON_SIZE + OWN_FIELD_LIMIT * 8 };
	const struct own_event *own = own_event_of_kind(event->kind);

	assert(own);

	const struct record_format *format = own_event_format((size_t)(own - table));
	uint8_t payload[FIXED_LIMIT + OWN_FIELD_LIMIT * OWN_STRING_LIMIT];
	uint16_t id = (uint16_t)format->id;
	uint32_t size = COMMON_SIZE;
	int32_t tid = event->tid ? event->tid : event->pid;

	if (format->field_count) {
		const struct record_field *last = &format->fields[format->field_count - 1];

		size = last->offset + last->size;
	}
	memset(payload, 0, FIXED_LIMIT);
	memcpy(payload, &id, sizeof(id));
	memcpy(payload + COMMON_PID_OFFSET, &tid, sizeof(tid));
	for (size_t i = 0; i < format->field_count; i++) {
		const struct own_field *field = &own->fields[i];
		const void *value = (const char *)event + field->event_offset;
		uint32_t location;

		if (field->type == OWN_STRING) {
			location = append_string(payload, &size, *(const char *const *)value);
			value = &location;
		}
		memcpy(payload + format->fields[i].offset, value, format->fields[i].size);
	}
	sink->put(sink->context, &(struct record){ .kind = RECORD_SAMPLE,
						   .time_ns = event->time_ns,
						   .format = format,
						   .data = payload,
						   .size = size,
						   .pid = event->pid,
						   .tid = tid });
}

void own_note_put(const struct record_sink *sink, int64_t time_ns, const char *topic,
		  const char *brief, const char *text)
{
	own_event_put(sink, &(struct event){ .kind = EVENT_NOTE,
					     .time_ns = time_ns,
					     .note = { brief != NULL, topic, brief, text } });
}
