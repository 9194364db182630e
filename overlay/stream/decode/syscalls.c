/* Waits on sync objects and user fences, which only their ioctl's entry and exit give away. */
#include "driver.h"

#include <string.h>

enum { VALUE, CALL_NUMBER }; /* the value is the ioctl's command on entry, its result on exit */

/*
 * The events do not say which ABI a number is of: ioctl is 16 on x86-64, 54 on 32-bit x86 and Arm,
 * and 29 on arm64 and RISC-V. What those numbers are elsewhere takes no such second argument.
 */
static bool may_be_ioctl(const struct values *values)
{
	if (!values_has(values, CALL_NUMBER))
		return true;

	uint64_t number = values->numbers[CALL_NUMBER];

	return number == 16 || number == 54 || number == 29;
}

static void decode_call(struct decoder *decoder, const struct sample *sample)
{
	const struct values *values = &sample->values;
	struct event event;

	if (!may_be_ioctl(values))
		return;
	wait_event_init(&event, sample, WAIT_LAYER_CALL, REQUEST_KEY_NONE);
	if (event.kind == EVENT_WAIT_BEGIN) {
		int call = wait_call_of((uint32_t)values->numbers[VALUE]);

		if (call < 0)
			return;
		event.wait.call = (uint32_t)call;
	} else {
		event.wait.result = (int32_t)values->numbers[VALUE];
		event.wait.is_any_call = true;
	}
	emit(decoder, &event);
}

static struct span after(struct span text, const char *word)
{
	const char *found = memmem(text.start, text.size, word, strlen(word));
	size_t skipped = found ? (size_t)(found - text.start) + strlen(word) : 0;

	return (struct span){ text.start + skipped, text.size - skipped };
}

static bool take(struct values *values, unsigned field, struct span *text, enum value_type type)
{
	uint64_t number;
	bool is_number = span_take_number(text, type, &number);

	if (is_number)
		values_set(values, field, number);
	return is_number;
}

/* "0xffffffffffffffc2", or from tracefs "sys_ioctl -> 0x0" */
static void read_exit_text(struct values *values, struct span text)
{
	text = after(text, "->");
	take(values, VALUE, &text, VALUE_HEX);
}

/* "NR 54 (5, c02064c3, ffd1c2a0, 0, 0, 0)" */
static void read_raw_enter_text(struct values *values, struct span text)
{
	uint64_t descriptor;

	text = after(text, "NR");
	if (take(values, CALL_NUMBER, &text, VALUE_NUMBER) &&
	    span_take_number(&text, VALUE_HEX, &descriptor))
		take(values, VALUE, &text, VALUE_HEX);
}

/* "NR 54 = -62" */
static void read_raw_exit_text(struct values *values, struct span text)
{
	text = after(text, "NR");
	if (take(values, CALL_NUMBER, &text, VALUE_NUMBER))
		take(values, VALUE, &text, VALUE_NUMBER);
}

static const struct field_spec enter_fields[] = { [VALUE] = { .name = "cmd" }, { 0 } };
static const struct field_spec exit_fields[] = { [VALUE] = { .name = "ret" }, { 0 } };

static const struct field_spec raw_enter_fields[] = {
	[VALUE] = { .name = "args", .element = 1 },
	[CALL_NUMBER] = { .name = "id" },
	{ 0 },
};

static const struct field_spec raw_exit_fields[] = {
	[VALUE] = { .name = "ret" },
	[CALL_NUMBER] = { .name = "id" },
	{ 0 },
};

static const struct tracepoint tracepoints[] = {
	{ "sys_enter_ioctl", decode_call, enter_fields, EVENT_WAIT_BEGIN, ROLE_CALL_BEGIN, NULL },
	{ "sys_exit_ioctl", decode_call, exit_fields, EVENT_WAIT_END, ROLE_CALL_END,
	  read_exit_text },
	{ 0 },
};

static const struct tracepoint raw_tracepoints[] = {
	{ "sys_enter", decode_call, raw_enter_fields, EVENT_WAIT_BEGIN, ROLE_CALL_BEGIN,
	  read_raw_enter_text },
	{ "sys_exit", decode_call, raw_exit_fields, EVENT_WAIT_END, ROLE_CALL_END,
	  read_raw_exit_text },
	{ 0 },
};

const struct driver syscalls_driver = { "syscalls", tracepoints };
const struct driver raw_syscalls_driver = { "raw_syscalls", raw_tracepoints };
