#include "rig.h"

#include "common/own_events.h"
#include "stream/decode.h"
#include "stream/order.h"
#include "unit.h"

#include <event-parse.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <trace-seq.h>

enum { RECORDED_LIMIT = 48, PAYLOAD_SIZE = 512, FIXED_SIZE = 128 };

struct recorded {
	const struct record_format *format;
	struct record_format *owned, *text_format;
	struct tep_handle *printer;
};

struct rig {
	enum rig_form form;
	const char *events;
	struct recorded recorded[RECORDED_LIMIT];
	size_t count;
	struct order *order;
	struct decoder *decoder;
	struct account *account;
	struct snapshot *snapshot;
};

void rig_visit_formats(const char *kernel, void (*visit)(void *, struct record_format *),
		       void *context)
{
	char path[128], *all = NULL;
	size_t capacity = 0;

	snprintf(path, sizeof(path), "tests/data/formats/linux-%s.txt", kernel);

	FILE *file = fopen(path, "r");

	assert_non_null(file);
	assert_true(getdelim(&all, &capacity, '\0', file) > 0);
	fclose(file);
	for (char *system = all, *next; system; system = next) {
		char *text = strchr(system, '\n');
		struct error error;

		*text++ = '\0';
		next = strstr(text, "\nsystem: ");
		if (next)
			*next++ = '\0';

		struct record_format *format = record_format_parse(system + strlen("system: "),
								   text, strlen(text), &error);

		assert_non_null(format);
		visit(context, format);
	}
	free(all);
}

static struct recorded *find_recorded(struct rig *rig, const char *name)
{
	for (size_t i = 0; i < rig->count; i++) {
		if (strcmp(rig->recorded[i].format->name, name) == 0)
			return &rig->recorded[i];
	}
	return NULL;
}

static struct recorded *add_recorded(struct rig *rig, const struct record_format *format)
{
	assert_true(rig->count < RECORDED_LIMIT);

	struct recorded *recorded = &rig->recorded[rig->count++];

	recorded->format = format;
	recorded->text_format = record_format_for_text("", format->name);
	recorded->printer = tep_alloc();
	tep_set_long_size(recorded->printer, sizeof(long));
	assert_int_equal(tep_parse_event(recorded->printer, format->text, strlen(format->text),
					 format->system),
			 0);
	return recorded;
}

static bool has_word(const char *words, const char *word)
{
	size_t length = strlen(word);

	for (const char *at = words; (at = strstr(at, word)); at++) {
		if ((at == words || at[-1] == ' ') && (at[length] == ' ' || !at[length]))
			return true;
	}
	return false;
}

static void record_if_listed(void *context, struct record_format *format)
{
	struct rig *rig = context;

	if (!has_word(rig->events, format->name) || find_recorded(rig, format->name)) {
		record_format_destroy(format);
		return;
	}
	add_recorded(rig, format)->owned = format;
	if (rig->form == RIG_BINARY)
		order_push(rig->order,
			   &(struct record){ .kind = RECORD_ENABLED, .format = format });
}

static void put_event(void *account, const struct event *event)
{
	account_put(account, event);
}

struct rig *rig_create(const char *kernel, const char *events, enum rig_form form,
		       const struct account_options *options)
{
	static const struct account_options usual = { .stall_ns = 8 * NS_PER_MS };
	struct rig *rig = allocate(1, sizeof(*rig));
	size_t listed = *events != '\0';

	rig->form = form;
	rig->events = events;
	rig->order = order_create();
	rig->account = account_create(options ? options : &usual);
	rig->decoder = decoder_create((struct event_sink){ put_event, rig->account });
	for (const char *at = events; (at = strchr(at, ' ')); at++)
		listed++;
	rig_visit_formats(kernel, record_if_listed, rig);
	if (rig->count < listed)
		rig_visit_formats("6.12", record_if_listed, rig);
	assert_int_equal(rig->count, listed);
	return rig;
}

void rig_destroy(struct rig *rig)
{
	snapshot_destroy(rig->snapshot);
	account_flush(rig->account);
	account_destroy(rig->account);
	decoder_destroy(rig->decoder);
	order_destroy(rig->order);
	for (size_t i = 0; i < rig->count; i++) {
		record_format_destroy(rig->recorded[i].owned);
		record_format_destroy(rig->recorded[i].text_format);
		tep_free(rig->recorded[i].printer);
	}
	free(rig);
}

static void put_sample(void *context, const struct record *record)
{
	struct rig *rig = context;

	if (rig->form == RIG_BINARY) {
		order_push(rig->order, record);
		return;
	}

	struct recorded *recorded = find_recorded(rig, record->format->name);
	struct tep_record hit = { .data = (void *)record->data, .size = (int)record->size };
	struct record printed = *record;
	struct trace_seq text;

	if (!recorded)
		recorded = add_recorded(rig, record->format);
	trace_seq_init(&text);
	tep_print_event(recorded->printer, &text, &hit, "%s", TEP_PRINT_INFO);
	assert_null(memmem(text.buffer, text.len, "FAILED", strlen("FAILED")));
	printed.format = recorded->text_format;
	printed.data = text.buffer;
	printed.size = text.len;
	order_push(rig->order, &printed);
	trace_seq_destroy(&text);
}

static void set_field(char *payload, uint32_t *size, const struct record_field *field, char *value)
{
	char *place = payload + field->offset;
	uint32_t length = (uint32_t)strlen(value) + 1;

	for (char *plus = value; (plus = strchr(plus, '+'));)
		*plus = ' ';
	if (field->shape == FIELD_DYNAMIC_STRING) {
		memcpy(place, &(uint32_t){ length << 16 | *size }, sizeof(uint32_t));
		memcpy(payload + *size, value, length);
		*size += length;
	} else if (field->shape == FIELD_ARRAY && field->element_size == 1) {
		snprintf(place, field->size, "%s", value);
	} else {
		uint32_t step = field->shape == FIELD_ARRAY ? field->element_size : field->size;

		do {
			uint64_t number = strtoull(value, &value, 0);

			place = mempcpy(place, &number, step);
		} while (*value++ == ',');
	}
}

void rig_fire(struct rig *rig, int64_t time_ns, struct rig_task task, const char *event,
	      const char *fields, ...)
{
	const struct recorded *recorded = find_recorded(rig, event);

	if (!recorded)
		return;

	const struct record_format *format = recorded->format;
	char text[PAYLOAD_SIZE - FIXED_SIZE], *rest = text;
	_Alignas(8) char payload[PAYLOAD_SIZE] = "";
	uint32_t size = FIXED_SIZE;
	va_list arguments;

	va_start(arguments, fields);
	vsnprintf(text, sizeof(text), fields, arguments);
	va_end(arguments);
	memcpy(payload, &(uint16_t){ (uint16_t)format->id }, sizeof(uint16_t));
	for (char *value; (value = strsep(&rest, " "));) {
		const struct record_field *field = record_format_field(format, strsep(&value, "="));

		if (field && value)
			set_field(payload, &size, field, value);
	}
	put_sample(rig, &(struct record){ .kind = RECORD_SAMPLE,
					  .time_ns = RIG_START_NS + time_ns,
					  .format = format,
					  .data = payload,
					  .size = size,
					  .pid = task.pid,
					  .tid = task.tid });
}

void rig_put_own(struct rig *rig, int64_t time_ns, struct event event)
{
	event.time_ns = RIG_START_NS + time_ns;
	own_event_put(&(struct record_sink){ put_sample, rig }, &event);
}

void rig_name(struct rig *rig, struct rig_task task, const char *name)
{
	order_push(rig->order, &(struct record){ .kind = RECORD_COMM,
						 .data = name,
						 .size = (uint32_t)strlen(name),
						 .pid = task.pid,
						 .tid = task.tid });
}

const struct snapshot *rig_total(struct rig *rig)
{
	struct record record;

	order_flush(rig->order);
	while (order_pop(rig->order, &record))
		decoder_put(rig->decoder, &record);
	snapshot_destroy(rig->snapshot);
	rig->snapshot = account_take_total(rig->account);
	return rig->snapshot;
}

const struct client_figures *client_with_pid(const struct snapshot *snapshot, int32_t pid)
{
	for (size_t i = 0; i < snapshot->client_count; i++) {
		if (snapshot->clients[i].label.pid == pid)
			return &snapshot->clients[i];
	}
	fail_msg("no client has pid %d", pid);
	abort();
}

const struct engine_figures *engine_called(const struct snapshot *snapshot, const char *device,
					   const char *name)
{
	for (size_t i = 0; i < snapshot->engine_count; i++) {
		const struct engine_figures *engine = &snapshot->engines[i];

		if (strcmp(engine->device, device) == 0 && strcmp(engine->name, name) == 0)
			return engine;
	}
	fail_msg("no engine \"%s\" on \"%s\"", name, device);
	abort();
}

void assert_no_warning(const struct snapshot *snapshot)
{
	for (size_t i = 0; i < snapshot->note_count; i++) {
		const struct note *note = &snapshot->notes[i];

		if (note->is_warning && strcmp(note->topic, "no-waits") != 0)
			fail_msg("%s", note->text);
	}
}
