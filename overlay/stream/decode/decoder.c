/* Finds each format's tracepoint in the drivers' tables, once, and hands its samples to it. */
#include "stream/decode.h"

#include "common/own_events.h"
#include "own.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const struct driver *const drivers[] = {
	&i915_driver,         &scheduler_driver, &amdgpu_driver, &xe_driver,    &radeon_driver,
	&drm_driver,          &dma_fence_driver, &fence_driver,  &sched_driver, &syscalls_driver,
	&raw_syscalls_driver, &task_driver,      &ftrace_driver,
};

/* What the decoder knows of one format. */
struct binding {
	const struct tracepoint *tracepoint; /* NULL for one that is skipped */
	struct own_tracepoint *own;
	bool has_warned;
	struct layout layout;
};

static bool may_be_of(const struct record_format *format, const char *system)
{
	return !format->system[0] || strcmp(format->system, system) == 0;
}

static const struct tracepoint *find_tracepoint(const struct record_format *format)
{
	for (size_t i = 0; i < ARRAY_LENGTH(drivers); i++) {
		if (!may_be_of(format, drivers[i]->system))
			continue;
		for (const struct tracepoint *each = drivers[i]->tracepoints; each->name; each++) {
			if (strcmp(each->name, format->name) == 0)
				return each;
		}
	}
	return NULL;
}

static int find_own_event(const struct record_format *format)
{
	return may_be_of(format, OWN_EVENT_SYSTEM) ? own_event_find(format->name) : -1;
}

bool decoder_knows(const struct record_format *format)
{
	return find_tracepoint(format) || find_own_event(format) >= 0;
}

bool decoder_task_is_client(const struct record_format *format)
{
	const struct tracepoint *tracepoint = find_tracepoint(format);
	int own_index = find_own_event(format);

	/* Every ioctl on the machine has an exit, so that alone makes no client. */
	if (tracepoint)
		return (tracepoint->roles & ~(uint32_t)ROLE_CALL_END) != 0;
	return own_index >= 0 && own_event_is_of_client(own_index);
}

struct decoder *decoder_create(struct event_sink sink)
{
	struct decoder *decoder = allocate(1, sizeof(*decoder));

	decoder->sink = sink;
	jobs_init(&decoder->jobs);
	return decoder;
}

void decoder_destroy(struct decoder *decoder)
{
	if (!decoder)
		return;
	for (size_t i = 0; i < decoder->bindings.capacity; i++) {
		struct binding *binding = decoder->bindings.slots[i].value;

		if (binding)
			free(binding->own);
		free(binding);
	}
	map_finish(&decoder->bindings);
	jobs_finish(&decoder->jobs);
	known_engines_finish(&decoder->engines);
	free(decoder);
}

OUT_OF_LINE struct binding *add_binding(struct decoder *decoder, const struct record_format *format)
{
	int own_index = find_own_event(format);
	struct binding *binding = allocate(1, sizeof(*binding));

	binding->tracepoint = find_tracepoint(format);
	if (own_index >= 0) {
		binding->own = allocate(1, sizeof(*binding->own));
		own_tracepoint_init(binding->own, own_index);
		binding->tracepoint = &binding->own->tracepoint;
	}
	if (binding->tracepoint)
		layout_init(&binding->layout, binding->tracepoint->fields, format);
	map_put(&decoder->bindings, (uintptr_t)format, binding);
	return binding;
}

static inline struct binding *binding_of(struct decoder *decoder,
					 const struct record_format *format)
{
	struct binding *binding = map_get(&decoder->bindings, (uintptr_t)format);

	return binding ? binding : add_binding(decoder, format);
}

static void add_roles(struct decoder *decoder, const struct record *record, uint32_t roles)
{
	static const struct {
		uint32_t roles;
		enum enabled_flag flag;
	} needs[] = {
		{ ROLE_SUBMIT, ENABLED_REQUESTS },
		{ ROLE_DRIVER_WAIT_BEGIN | ROLE_DRIVER_WAIT_END, ENABLED_DRIVER_WAITS },
		{ ROLE_FENCE_WAIT_BEGIN | ROLE_FENCE_WAIT_END, ENABLED_FENCE_WAITS },
		{ ROLE_CALL_BEGIN | ROLE_CALL_END, ENABLED_CALL_WAITS },
	};
	struct event event = { .enabled = 0 };

	decoder->roles |= roles;
	for (size_t i = 0; i < ARRAY_LENGTH(needs); i++) {
		if ((decoder->roles & needs[i].roles) == needs[i].roles)
			event.enabled |= needs[i].flag;
	}
	if (event.enabled == decoder->enabled)
		return;
	decoder->enabled = event.enabled;
	event_init(&event, record, EVENT_ENABLED);
	emit(decoder, &event);
}

static void warn_of_missing(struct decoder *decoder, struct binding *binding,
			    const struct record *record, uint32_t missing)
{
	const char *name = binding->tracepoint->name;
	char brief[96], text[256];
	struct event event = { .note = { true, name, brief, text } };

	if (binding->has_warned)
		return;
	binding->has_warned = true;
	snprintf(brief, sizeof(brief), "Cannot read %s events", name);
	snprintf(text, sizeof(text),
		 "Some %s events have no readable \"%s\" field and were left out, so figures that "
		 "need them are too low. Unless the input is damaged, please report this with the "
		 "kernel's version.",
		 name, binding->layout.specs[__builtin_ctz(missing)].name);
	event_init(&event, record, EVENT_NOTE);
	emit(decoder, &event);
}

static void put_sample(struct decoder *decoder, const struct record *record)
{
	struct binding *binding = binding_of(decoder, record->format);
	const struct tracepoint *tracepoint = binding->tracepoint;
	const struct layout *layout = &binding->layout;
	struct span payload = { record->size ? record->data : "", record->size };
	struct sample sample;

	if (!tracepoint)
		return;
	if (!record->format->is_text) {
		values_read_binary(&sample.values, layout, payload);
	} else {
		values_read_text(&sample.values, layout, payload);
		if (tracepoint->read_text && (layout->required & ~sample.values.present))
			tracepoint->read_text(&sample.values, payload);
	}

	uint32_t missing = layout->required & ~sample.values.present;

	if (missing) {
		warn_of_missing(decoder, binding, record, missing);
		return;
	}
	if (tracepoint->roles & ~decoder->roles)
		add_roles(decoder, record, tracepoint->roles);
	sample.record = record;
	sample.variant = tracepoint->variant;
	tracepoint->decode(decoder, &sample);
}

/* Our own formats are in every header, used or not: an `enabled` event speaks for them. */
static void put_enabled(struct decoder *decoder, const struct record *record)
{
	struct binding *binding = binding_of(decoder, record->format);
	uint32_t missing = binding->layout.required & ~binding->layout.found;

	if (!binding->tracepoint || binding->own)
		return;
	if (missing)
		warn_of_missing(decoder, binding, record, missing);
	else
		add_roles(decoder, record, binding->tracepoint->roles);
}

OUT_OF_LINE void put_other(struct decoder *decoder, const struct record *record)
{
	char name[NAME_SIZE];
	struct event event = { 0 };

	switch (record->kind) {
	case RECORD_COMM:
	case RECORD_EXEC:
		span_copy(name, sizeof(name), (struct span){ record->data, record->size });
		event_init(&event, record, EVENT_THREAD_NAME);
		event.thread_name.name = name;
		event.thread_name.is_exec = record->kind == RECORD_EXEC;
		break;
	case RECORD_FORK:
		decoder->roles |= ROLE_TASK_RECORDS;
		event_init(&event, record, EVENT_FORK);
		event.parent.pid = record->parent.pid;
		event.parent.tid = record->parent.tid;
		break;
	case RECORD_EXIT:
		decoder->roles |= ROLE_TASK_RECORDS;
		event_init(&event, record, EVENT_EXIT);
		break;
	case RECORD_LOST:
		event_init(&event, record, EVENT_LOSS);
		event.lost = record->lost;
		break;
	default:
		return;
	}
	emit(decoder, &event);
}

void decoder_put(struct decoder *decoder, const struct record *record)
{
	if (record->kind == RECORD_SAMPLE)
		put_sample(decoder, record);
	else if (record->kind == RECORD_ENABLED)
		put_enabled(decoder, record);
	else
		put_other(decoder, record);
}
