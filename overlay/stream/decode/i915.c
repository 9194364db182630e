/* i915, from Linux 3.x on. Which fields are present tells the eras apart. */
#include "driver.h"

#include <stdio.h>
#include <string.h>

enum { SEQNO, CARD, CONTEXT, CLASS, INSTANCE, RING, COMPLETED, TAIL };
enum { PORT = RING + 1 };
enum { CLASS_INTERNAL = 0xffff, INSTANCE_BALANCED = 0xfffe };

/* `ctx` is there from 4.12. Up to 4.18, `ring` stands in place of the class and the instance. */
/* clang-format off */
#define REQUEST_FIELDS \
	[SEQNO] = { .name = "seqno" }, \
	[CARD] = { .name = "dev" }, \
	[CONTEXT] = { .name = "ctx", .is_optional = true }, \
	[CLASS] = { .name = "class", .printed = "engine", .is_pair = true, .is_optional = true }, \
	[INSTANCE] = { .name = "instance", .is_optional = true }, \
	[RING] = { .name = "ring", .is_optional = true }
/* clang-format on */

static const struct field_spec request_fields[] = {
	REQUEST_FIELDS,
	[COMPLETED] = { .name = "completed", .printed = "completed?", .is_optional = true },
	[TAIL] = { .name = "tail", .is_optional = true },
	{ 0 },
};

static const struct field_spec entry_fields[] = {
	REQUEST_FIELDS,
	[PORT] = { .name = "port", .is_optional = true },
	{ 0 },
};

static void name_by_class(struct engine_identity *identity, uint16_t class, uint16_t instance)
{
	static const char *const classes[] = { "render", "copy", "video", "video-enhance",
					       "compute" };
	bool is_known = class < ARRAY_LENGTH(classes);
	char family[16];

	if (is_known || class == CLASS_INTERNAL)
		snprintf(family, sizeof(family), "%s", is_known ? classes[class] : "internal");
	else
		snprintf(family, sizeof(family), "class%u", class);
	snprintf(identity->family, LABEL_SIZE, "%s", family);
	identity->is_balanced = instance == INSTANCE_BALANCED;
	if (identity->is_balanced || instance == 0)
		snprintf(identity->name, LABEL_SIZE, "%s%s", family, instance ? "-balanced" : "");
	else
		snprintf(identity->name, LABEL_SIZE, "%s%s%u", family, is_known ? "" : ".",
			 instance);
}

OUT_OF_LINE struct known_engine *add_engine(struct decoder *decoder, uint64_t spelling,
					    bool has_class, uint16_t card, uint16_t number,
					    uint16_t instance)
{
	struct engine_identity identity = { .tells_finish_late = true };

	snprintf(identity.device, LABEL_SIZE, "card%u", card);
	if (has_class) {
		name_by_class(&identity, number, instance);
	} else {
		/* These numbers were the driver's own, and changed between releases. */
		snprintf(identity.name, LABEL_SIZE, "ring%u", number);
		memcpy(identity.family, identity.name, LABEL_SIZE);
	}
	return engine_add(&decoder->engines, spelling, &identity, true);
}

static inline struct known_engine *engine_of(struct decoder *decoder, const struct values *values)
{
	bool has_class = values_has(values, CLASS);
	uint16_t card = (uint16_t)values->numbers[CARD];
	uint16_t number = (uint16_t)values->numbers[has_class ? CLASS : RING];
	uint16_t instance = (uint16_t)values->numbers[INSTANCE];
	uint64_t spelling = (has_class ? UINT64_C(1) << 48 : 0) | (uint64_t)card << 32 |
			    (uint64_t)number << 16 | instance;

	if (!has_class && !values_has(values, RING))
		return NULL;

	struct known_engine *engine = engine_by_spelling(&decoder->engines, spelling);

	return engine ? engine : add_engine(decoder, spelling, has_class, card, number, instance);
}

/* The engine stays out of a fence's key: a balanced request moves to a real one. */
static uint64_t key_of(const struct values *values)
{
	const uint64_t *numbers = values->numbers;

	if (values_has(values, CONTEXT))
		return request_key(numbers[CONTEXT], numbers[SEQNO]);
	return made_up_key(numbers[CARD] << 32 | numbers[RING], numbers[SEQNO]);
}

static void decode_submit(struct decoder *decoder, const struct sample *sample)
{
	decoder->has_descending_ports |= values_has(&sample->values, TAIL);
	emit_request(decoder, sample, EVENT_SUBMIT, key_of(&sample->values),
		     engine_of(decoder, &sample->values), (enum submit_source)sample->variant);
}

static void release_second_port(struct decoder *decoder, const struct sample *sample,
				struct known_engine *engine)
{
	if (engine->ports.is_second_held)
		emit_request(decoder, sample, EVENT_START, engine->ports.second_key, engine, 0);
	engine->ports.is_second_held = false;
}

static void decode_progress(struct decoder *decoder, const struct sample *sample)
{
	const struct values *values = &sample->values;
	struct known_engine *engine = engine_of(decoder, values);
	enum event_kind kind = (enum event_kind)sample->variant;

	if (kind == EVENT_LEAVE && engine) {
		/* In descending order, port 0's entry would have come first. */
		decoder->has_descending_ports &= !engine->ports.is_second_held;
		release_second_port(decoder, sample, engine);
		engine->ports.last = -1;
	}
	decoder->has_descending_ports |= values_has(values, TAIL);
	if (kind == EVENT_LEAVE && values_has(values, COMPLETED) && !values->numbers[COMPLETED])
		kind = EVENT_PREEMPT;
	emit_request(decoder, sample, kind, key_of(values), engine, 0);
}

/*
 * The driver fills both ports in one pass, and port 0's request runs first. Up to Linux 5.11 it
 * traces port 0 first, and since then port 1, whose entry must then be held back. The `tail` field
 * proves the new order, but came three releases later. Without it, the times tell: passes are at
 * least a round trip to the GPU apart, so port 1's entry belongs with the nearer of port 0's.
 */
static void decode_entry(struct decoder *decoder, const struct sample *sample)
{
	enum { LONGEST_PASS_NS = 100000 };
	struct known_engine *engine = engine_of(decoder, &sample->values);
	uint64_t key = key_of(&sample->values);

	if (!engine) {
		emit_request(decoder, sample, EVENT_START, key, NULL, 0);
		return;
	}

	struct execlist_ports *ports = &engine->ports;
	int port = sample->values.numbers[PORT] != 0;
	int64_t pause_ns = min_i64(sample->record->time_ns - ports->last_ns, LONGEST_PASS_NS);

	if (port == 1) {
		release_second_port(decoder, sample, engine);
		ports->second_key = key;
		ports->is_second_held = decoder->has_descending_ports;
		ports->pause_ns = ports->last == 0 ? pause_ns : LONGEST_PASS_NS;
	} else if (ports->last == 1 && !ports->is_second_held && pause_ns < ports->pause_ns) {
		/* Port 1's request was let in too early: take it out, to enter again behind. */
		emit_request(decoder, sample, EVENT_PREEMPT, ports->second_key, engine, 0);
		ports->is_second_held = decoder->has_descending_ports = true;
	}
	if (port == 0 || !ports->is_second_held)
		emit_request(decoder, sample, EVENT_START, key, engine, 0);
	if (port == 0)
		release_second_port(decoder, sample, engine);
	ports->last = port;
	ports->last_ns = sample->record->time_ns;
}

static void decode_wait(struct decoder *decoder, const struct sample *sample)
{
	struct event event;

	wait_event_init(&event, sample, WAIT_LAYER_DRIVER, key_of(&sample->values));
	emit(decoder, &event);
}

static const struct field_spec frequency_fields[] = {
	{ .name = "freq", .printed = "new_freq" },
	{ 0 },
};

/* The event names no card, and comes from times when a machine had only one. */
static void decode_frequency(struct decoder *decoder, const struct sample *sample)
{
	struct event event = { .gauge = { GAUGE_REQUESTED_FREQUENCY,
					  (uint32_t)sample->values.numbers[0], "card0", "" } };

	event_init(&event, sample->record, EVENT_GAUGE);
	emit(decoder, &event);
}

/* The events lost "gem_" in 4.17. */
/* clang-format off */
#define REQUEST_EVENT(stage, decode, variant, roles) \
	{ "i915_request_" stage, decode, request_fields, variant, roles, NULL }, \
	{ "i915_gem_request_" stage, decode, request_fields, variant, roles, NULL }
/* clang-format on */

static const struct tracepoint tracepoints[] = {
	REQUEST_EVENT("queue", decode_submit, SUBMIT_FROM_DRIVER_QUEUE, ROLE_SUBMIT),
	REQUEST_EVENT("add", decode_submit, SUBMIT_FROM_DRIVER, ROLE_SUBMIT),
	REQUEST_EVENT("submit", decode_progress, EVENT_READY, 0),
	{ "i915_request_in", decode_entry, entry_fields, 0, 0, NULL },
	{ "i915_gem_request_in", decode_entry, entry_fields, 0, 0, NULL },
	REQUEST_EVENT("out", decode_progress, EVENT_LEAVE, 0),
	REQUEST_EVENT("retire", decode_progress, EVENT_RETIRE, 0),
	REQUEST_EVENT("wait_begin", decode_wait, EVENT_WAIT_BEGIN, ROLE_DRIVER_WAIT_BEGIN),
	REQUEST_EVENT("wait_end", decode_wait, EVENT_WAIT_END, ROLE_DRIVER_WAIT_END),
	{ "i915_gem_request_complete", decode_progress, request_fields, EVENT_FINISH, 0, NULL },
	{ "intel_gpu_freq_change", decode_frequency, frequency_fields, 0, 0, NULL },
	{ 0 },
};

const struct driver i915_driver = { "i915", tracepoints };
