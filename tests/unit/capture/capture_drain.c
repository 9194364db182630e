#include "tests/support/unit.h"

#include "overlay/capture/perf/allowed_fields.h"
#include "overlay/stream/decode/driver.h"
#include "stream/decode.h"
#include "tests/support/fake_kernel.h"

#include <linux/bpf.h>
#include <string.h>

enum { THREAD_COUNT = 6, CALL_RING_SIZE = 4096 };

static const uint8_t zeroes[64];

static bool is_sample_of(const struct record *record, const char *name)
{
	return record->kind == RECORD_SAMPLE && strcmp(record->format->name, name) == 0;
}

static uint64_t field_of(const struct record *record, const char *name)
{
	const struct record_field *field = record_format_field(record->format, name);
	uint64_t value = 0;

	assert_non_null(field);
	memcpy(&value, (const char *)record->data + field->offset, field->size);
	return value;
}

static void set_field(uint8_t *payload, size_t index, const char *name, uint64_t value)
{
	const struct record_field *field = record_format_field(fake_format(index), name);

	memcpy(payload + field->offset, &value, field->size);
}

/* The first sample of the stream that has this name. */
static struct record drain_until(struct fake_kernel *kernel, const char *name)
{
	struct record record;

	fake_kernel_drain(kernel);
	do
		assert_true(fake_kernel_read(kernel, &record));
	while (!is_sample_of(&record, name));
	return record;
}

struct tally {
	int64_t fired, seen, lost, last_ns[FAKE_CPU_COUNT], horizon_ns, gap_from_ns, gap_until_ns;
};

static void fire_request(struct fake_kernel *kernel, int cpu, struct tally *tally)
{
	size_t index = catalog_index_of("i915_request_add");
	uint8_t payload[40] = { 0 };

	kernel->now_ns++;
	set_field(payload, index, "ctx", (uint64_t)kernel->now_ns);
	fake_kernel_fire(kernel, cpu, index, 7, payload, sizeof(payload));
	tally->fired++;
}

static void read_requests(struct fake_kernel *kernel, struct tally *tally)
{
	for (struct record record; fake_kernel_read(kernel, &record);) {
		if (is_sample_of(&record, "i915_request_add")) {
			assert_int_equal(field_of(&record, "ctx"), record.time_ns);
			assert_true(record.time_ns >
				    max_i64(tally->last_ns[record.cpu], tally->horizon_ns));
			tally->last_ns[record.cpu] = record.time_ns;
			tally->seen++;
		} else if (is_sample_of(&record, "gap")) {
			assert_true(record.time_ns > tally->horizon_ns);
			tally->gap_from_ns = record.time_ns;
			tally->gap_until_ns = (int64_t)field_of(&record, "until_ns");
		} else if (record.kind == RECORD_LOST) {
			assert_int_equal(record.time_ns, tally->gap_until_ns);
			tally->lost += record.lost;
		} else if (record.kind == RECORD_HORIZON) {
			tally->horizon_ns = record.time_ns;
		}
	}
}

TEST(every_event_arrives_in_order_or_is_counted)
{
	int64_t lost = 0;

	for (uint64_t round = 0; round < 30; round++) {
		uint64_t seed = round;
		/* Some rounds start where the 64-bit counters are about to wrap. */
		struct fake_kernel *kernel = fake_kernel_create(4096, round % 2 ? -round * 64 : 0);
		struct tally tally = { 0 };

		for (int pass = 0; pass < 60; pass++) {
			for (int64_t i = random_between(&seed, 0, 200); i > 0; i--)
				fire_request(kernel, (int)random_between(&seed, 0, 2), &tally);
			fake_kernel_drain(kernel);
			if (round % 3 && random_between(&seed, 0, 3) == 0)
				read_requests(kernel, &tally);
		}
		read_requests(kernel, &tally);
		/* A LOST record comes only with the next event. */
		for (int cpu = 0; cpu < FAKE_CPU_COUNT; cpu++)
			fire_request(kernel, cpu, &tally);
		fake_kernel_drain(kernel);
		read_requests(kernel, &tally);
		fake_kernel_drain(kernel);
		read_requests(kernel, &tally);
		assert_int_equal(tally.seen + tally.lost, tally.fired);
		lost += tally.lost;
		fake_kernel_destroy(kernel);
	}
	assert_true(lost > 0);
}

TEST(a_full_queue_drops_and_tells_where_and_how_many)
{
	struct fake_kernel *kernel = fake_kernel_create(1 << 20, 0);
	struct tally tally = { 0 };

	for (int i = 0; i < 10000; i++)
		fire_request(kernel, 0, &tally);
	fake_kernel_drain(kernel);
	read_requests(kernel, &tally);
	/* No horizon may pass a loss that has not been told. */
	assert_int_equal(tally.horizon_ns, 0);
	fake_kernel_drain(kernel);
	read_requests(kernel, &tally);
	assert_in_range(tally.lost, 1, 9999);
	assert_int_equal(tally.seen + tally.lost, 10000);
	assert_int_equal(tally.gap_from_ns, tally.last_ns[0] + 1);
	assert_int_equal(tally.gap_until_ns, kernel->now_ns);
	fake_kernel_destroy(kernel);
}

TEST(a_damaged_ring_is_a_loss_and_then_goes_on)
{
	struct fake_kernel *kernel = fake_kernel_create(4096, 0);
	struct tally tally = { 0 };

	fake_kernel_write(kernel, 0, zeroes, sizeof(zeroes));
	fake_kernel_drain(kernel);
	fire_request(kernel, 0, &tally);
	fake_kernel_drain(kernel);
	read_requests(kernel, &tally);
	assert_int_not_equal(tally.gap_until_ns, 0);
	assert_int_equal(tally.seen, 1);
	fake_kernel_destroy(kernel);
}

static unsigned long consumed, produced;
static uint32_t call_words[CALL_RING_SIZE / sizeof(uint32_t) * 2];
static struct call_ring call_ring = { .size = CALL_RING_SIZE,
				      .consumed = &consumed,
				      .produced = &produced,
				      .data = (const uint8_t *)call_words };

/* Returns its header. */
static uint32_t *write_call(struct fake_kernel *kernel, enum call_sample_kind kind, int32_t tid)
{
	uint32_t *header = &call_words[produced % CALL_RING_SIZE / sizeof(uint32_t)];
	struct call_sample sample = {
		++kernel->now_ns, kind, 0x5ec00 | WAIT_FLAG_AVAILABLE, tid, tid, (uint32_t)tid
	};

	*header = sizeof(sample);
	memcpy((char *)header + BPF_RINGBUF_HDR_SZ, &sample, sizeof(sample));
	produced += BPF_RINGBUF_HDR_SZ + sizeof(sample);
	return header;
}

/* Enters a wait, leaves one, or leaves a call that was none. Returns whether it entered. */
static bool step_thread(struct fake_kernel *kernel, uint64_t *seed, bool *is_inside, int32_t tid)
{
	*is_inside = !*is_inside && random_between(seed, 0, 1);
	write_call(kernel, *is_inside ? CALL_ENTER_SYNCOBJ_TIMELINE : CALL_RETURN, tid);
	return *is_inside;
}

TEST(only_waits_leave_and_with_no_other_argument)
{
	struct fake_kernel *kernel = fake_kernel_create(1 << 16, 0);
	bool is_inside[THREAD_COUNT] = { 0 }, is_waiting[THREAD_COUNT] = { 0 };
	int waits = 0, entries = 0;
	uint64_t seed = 1;

	for (int pass = 0; pass < 200; pass++) {
		for (int64_t i = random_between(&seed, 0, 60); i > 0; i--) {
			int32_t tid = (int32_t)random_between(&seed, 0, THREAD_COUNT - 1);

			waits += step_thread(kernel, &seed, &is_inside[tid], tid);
		}
		assert_true(drain_calls(&kernel->drain, &call_ring));
		fake_kernel_drain(kernel);
		for (struct record record; fake_kernel_read(kernel, &record);) {
			bool is_entry = is_sample_of(&record, "wait_enter");

			if (!is_entry && !is_sample_of(&record, "wait_return"))
				continue;
			assert_int_not_equal(is_waiting[record.tid], is_entry);
			is_waiting[record.tid] = is_entry;
			entries += is_entry;
			assert_int_equal(field_of(&record, is_entry ? "flags" : "ret"),
					 is_entry ? WAIT_FLAG_AVAILABLE : 0);
			assert_true(!is_entry ||
				    field_of(&record, "call") == WAIT_CALL_SYNCOBJ_TIMELINE);
		}
	}
	assert_int_equal(entries, waits);
	assert_true(waits > 1000);
	fake_kernel_destroy(kernel);
}

TEST(a_sample_that_is_still_being_written_holds_back_those_after_it)
{
	struct fake_kernel *kernel = fake_kernel_create(4096, 0);
	uint32_t *header = write_call(kernel, CALL_ENTER_SYNCOBJ, 1);

	*header |= BPF_RINGBUF_BUSY_BIT;
	write_call(kernel, CALL_ENTER_SYNCOBJ, 2);
	assert_false(drain_calls(&kernel->drain, &call_ring));
	*header &= ~BPF_RINGBUF_BUSY_BIT;
	assert_true(drain_calls(&kernel->drain, &call_ring));
	assert_int_equal(drain_until(kernel, "wait_enter").tid, 1);
	assert_int_equal(drain_until(kernel, "wait_enter").tid, 2);
	fake_kernel_destroy(kernel);
}

TEST(addresses_become_tokens_that_still_join_a_job)
{
	struct fake_kernel *kernel = fake_kernel_create(4096, 0);
	size_t queued = catalog_index_of("drm_sched_job");
	size_t done = catalog_index_of("drm_sched_process_job");
	uint8_t payload[64];

	/* The kernel leaves whatever was there between the fields and after a string. */
	memset(payload, 0xee, sizeof(payload));
	set_field(payload, queued, "entity", 0xffff888012345678);
	set_field(payload, queued, "fence", 0xffff888087654320);
	set_field(payload, queued, "id", 41);
	set_field(payload, queued, "job_count", 1);
	set_field(payload, queued, "hw_job_count", 2);
	set_field(payload, queued, "name", 8 << 16 | 48);
	memcpy(payload + 48, "gfx", 4);
	fake_kernel_fire(kernel, 0, queued, 7, payload, 60);

	struct record record = drain_until(kernel, "drm_sched_job");
	uint64_t token = field_of(&record, "fence");

	assert_in_range(token, 1, INT64_MAX);
	assert_in_range(field_of(&record, "entity"), 1, INT64_MAX);
	assert_int_not_equal(token, field_of(&record, "entity"));
	assert_int_equal(field_of(&record, "id"), 41);
	assert_memory_equal((const char *)record.data + 28, zeroes, 4);
	assert_memory_equal((const char *)record.data + 48, "gfx\0\0\0\0\0\0\0\0", 12);

	kernel->now_ns++;
	set_field(payload, done, "fence", 0xffff888087654320);
	fake_kernel_fire(kernel, 1, done, 0, payload, 16);
	record = drain_until(kernel, "drm_sched_process_job");
	assert_int_equal(field_of(&record, "fence"), token);
	fake_kernel_destroy(kernel);
}

TEST(no_event_of_the_catalog_lets_an_address_out)
{
	/* Of data, and of a module's code, which also reads as a negative 32-bit number. */
	static const uint64_t addresses[] = { 0xffff9d5ec2e5ec20, 0xffffffffc06d6654 };

	for (size_t round = 0; round < 2 * catalog_count(); round++) {
		struct fake_kernel *kernel = fake_kernel_create(4096, 0);
		size_t index = round / 2;
		const struct record_format *format = fake_format(index);
		uint64_t address = addresses[round % 2], payload[24] = { 0 };

		/* Wherever it has room for one. */
		for (size_t i = 0; format && i < format->field_count; i++) {
			if (format->fields[i].size >= sizeof(address))
				memcpy((char *)payload + format->fields[i].offset, &address, 8);
		}
		fake_kernel_fire(kernel, 0, index, 7, payload, sizeof(payload));
		fake_kernel_drain(kernel);
		for (struct record record; fake_kernel_read(kernel, &record);)
			assert_true(!record.size || !memmem(record.data, record.size, &address, 8));
		fake_kernel_destroy(kernel);
	}
}

static void copy_payload(void *copy, const struct record *record)
{
	memcpy(copy, record->data, record->size);
}

TEST(fields_that_a_new_kernel_adds_stay_zero)
{
	static const char text[] =
		"name: drm_vblank_event\nID: 9\nformat:\n"
		"\tfield:unsigned short common_type;\toffset:0;\tsize:2;\tsigned:0;\n"
		"\tfield:int common_pid;\toffset:4;\tsize:4;\tsigned:1;\n\n"
		"\tfield:int crtc;\toffset:8;\tsize:4;\tsigned:1;\n"
		"\tfield:int uid;\toffset:12;\tsize:4;\tsigned:1;\n"
		"\tfield:char serial[8];\toffset:16;\tsize:8;\tsigned:0;\n"
		"\tfield:__data_loc char[] name;\toffset:24;\tsize:4;\tsigned:0;\n\n"
		"print fmt: \"crtc=%d\", REC->crtc\n";
	struct error error;
	struct record_format *formats[CATALOG_LIMIT] = { record_format_parse(
		"drm", text, strlen(text), &error) };
	uint8_t payload[36], clean[sizeof(payload)];

	assert_non_null(formats[0]);
	assert_int_equal(formats[0]->field_count, 4);

	struct cleaner *cleaner = cleaner_create(formats, (uint32_t[]){ 1, 2, 3, 4 },
						 (struct record_sink){ copy_payload, clean });

	memset(payload, 'x', sizeof(payload));
	memcpy(payload + 24, &(uint32_t){ 8 << 16 | 28 }, 4);
	assert_true(cleaner_put(
		cleaner, &(struct hit){ .tid = 7, .payload = payload, .size = sizeof(payload) }));
	assert_memory_equal(clean + 8, "xxxx", 4);
	assert_memory_equal(clean + 12, zeroes, sizeof(clean) - 12);
	cleaner_destroy(cleaner);
	record_format_destroy(formats[0]);
}

static bool is_in_catalog(const char *system, const char *name)
{
	for (size_t i = 0; i < catalog_count(); i++) {
		if (strcmp(catalog_at(i)->system, system) == 0 &&
		    strcmp(catalog_at(i)->name, name) == 0)
			return true;
	}
	return false;
}

TEST(every_field_that_the_decoder_reads_may_leave)
{
	const struct driver *drivers[] = { &amdgpu_driver, &dma_fence_driver, &drm_driver,
					   &fence_driver,  &i915_driver,      &radeon_driver,
					   &xe_driver,     &scheduler_driver };
	size_t checked = 0;

	for (size_t i = 0; i < ARRAY_LENGTH(drivers); i++) {
		const char *system = drivers[i]->system;

		for (const struct tracepoint *row = drivers[i]->tracepoints; row->name; row++) {
			if (!is_in_catalog(system, row->name))
				continue;
			checked++;
			for (const struct field_spec *field = row->fields; field->name; field++) {
				if (!field_is_allowed(system, field->name) ||
				    (field->alias && !field_is_allowed(system, field->alias)))
					fail_msg("%s of %s would be zero", field->name, row->name);
			}
		}
	}
	assert_int_equal(checked, catalog_count());
}

/* The vector that the cipher's authors give for Speck64/128. */
TEST(tokens_are_speck)
{
	struct token_key key;

	token_key_init(&key, (uint32_t[]){ 0x03020100, 0x0b0a0908, 0x13121110, 0x1b1a1918 });
	assert_int_equal(token_of(&key, 0x3b7265747475432d), 0x8c6fa548454e028b & INT64_MAX);
	assert_int_equal(token_of(&key, 0), 0);
}

TEST(the_decoder_reads_every_tracepoint_of_the_catalog)
{
	for (size_t i = 0; i < catalog_count(); i++) {
		const struct catalog_entry *entry = catalog_at(i);

		struct record_format *format = record_format_for_text(entry->system, entry->name);

		if (!decoder_knows(format))
			fail_msg("%s is traced for nothing", entry->name);
		record_format_destroy(format);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_event_arrives_in_order_or_is_counted),
		cmocka_unit_test(a_full_queue_drops_and_tells_where_and_how_many),
		cmocka_unit_test(a_damaged_ring_is_a_loss_and_then_goes_on),
		cmocka_unit_test(only_waits_leave_and_with_no_other_argument),
		cmocka_unit_test(a_sample_that_is_still_being_written_holds_back_those_after_it),
		cmocka_unit_test(addresses_become_tokens_that_still_join_a_job),
		cmocka_unit_test(no_event_of_the_catalog_lets_an_address_out),
		cmocka_unit_test(fields_that_a_new_kernel_adds_stay_zero),
		cmocka_unit_test(every_field_that_the_decoder_reads_may_leave),
		cmocka_unit_test(tokens_are_speck),
		cmocka_unit_test(the_decoder_reads_every_tracepoint_of_the_catalog),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
