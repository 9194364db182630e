#include "tests/support/unit.h"

#include "common/own_events.h"
#include "stream/decode.h"
#include "stream/flight_recorder.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#define AMPLE_BYTES (INT64_C(1) << 30)

static void put_in_recorder(void *context, const struct record *record)
{
	flight_recorder_put(context, record);
}

static void put_event(struct flight_recorder *recorder, int64_t seconds, struct event event)
{
	event.time_ns = seconds * NS_PER_S;
	own_event_put(&(struct record_sink){ put_in_recorder, recorder }, &event);
}

static void put_task(struct flight_recorder *recorder, int64_t seconds, enum record_kind kind,
		     int32_t tid, const char *name)
{
	flight_recorder_put(recorder, &(struct record){ .kind = kind,
							.time_ns = seconds * NS_PER_S,
							.pid = tid,
							.tid = tid,
							.data = name,
							.size = (uint32_t)strlen(name) });
}

static void write_event(void *out, const struct event *event)
{
	fprintf(out, "%" PRId64 " ", event->time_ns / NS_PER_S);
	if (event->kind == EVENT_SESSION)
		fprintf(out, "session %s; ", event->session.kernel);
	else if (event->kind == EVENT_THREAD_NAME)
		fprintf(out, "thread %d %s; ", event->tid, event->thread_name.name);
	else if (event->kind == EVENT_CLIENT_NAME)
		fprintf(out, "client %d %s; ", event->pid, event->client_name.name);
	else if (event->kind == EVENT_NOTE)
		fprintf(out, "note %s; ", event->note.text);
	else if (event->kind == EVENT_SETUP)
		fprintf(out, "setup %d %s; ", event->pid, event->setup.text);
	else if (event->kind == EVENT_ONGOING_WAIT)
		fprintf(out, "%d waits since %" PRId64 "; ", event->tid,
			event->ongoing_wait.since_ns / NS_PER_S);
	else if (event->kind == EVENT_ENABLED)
		fputs("enabled; ", out);
	else if (event->kind == EVENT_GAP)
		fputs("gap; ", out);
	else
		fputs(event->kind == EVENT_TICK ? "tick; " : "other; ", out);
}

static void put_in_decoder(void *context, const struct record *record)
{
	decoder_put(context, record);
}

static void assert_plays(struct flight_recorder *recorder, const char *expected)
{
	char text[512] = "";
	FILE *out = fmemopen(text, sizeof(text) - 1, "w");
	struct decoder *decoder = decoder_create((struct event_sink){ write_event, out });

	flight_recorder_play(recorder, &(struct record_sink){ put_in_decoder, decoder });
	decoder_destroy(decoder);
	fclose(out);
	assert_string_equal(text, expected);
}

TEST(what_still_holds_outlives_the_window)
{
	struct flight_recorder *recorder = flight_recorder_create(30 * NS_PER_S, AMPLE_BYTES);
	const struct record_sink sink = { put_in_recorder, recorder };

	put_event(recorder, 1, (struct event){ .kind = EVENT_SESSION, .session.kernel = "6.12" });
	put_event(recorder, 1,
		  (struct event){ .kind = EVENT_ENABLED, .enabled = ENABLED_CALL_WAITS });
	put_task(recorder, 2, RECORD_COMM, 7, "launcher");
	put_task(recorder, 2, RECORD_COMM, 8, "brief");
	put_event(
		recorder, 2,
		(struct event){ .kind = EVENT_CLIENT_NAME, .pid = 8, .client_name.name = "brief" });
	put_task(recorder, 3, RECORD_EXEC, 7, "wine64");
	put_event(recorder, 3,
		  (struct event){
			  .kind = EVENT_CLIENT_NAME, .pid = 7, .client_name.name = "Racer.exe" });
	put_task(recorder, 4, RECORD_EXIT, 8, "");
	own_note_put(&sink, 5 * NS_PER_S, "topic", NULL, "old");
	own_note_put(&sink, 6 * NS_PER_S, "topic", NULL, "new");
	put_event(recorder, 69, (struct event){ .kind = EVENT_TICK });
	put_event(recorder, 70, (struct event){ .kind = EVENT_TICK });
	put_event(recorder, 100, (struct event){ .kind = EVENT_TICK });
	assert_plays(recorder, "70 session 6.12; 70 thread 7 wine64; 70 client 7 Racer.exe; "
			       "70 enabled; 70 note new; 70 tick; 100 tick; ");
	flight_recorder_destroy(recorder);
}

TEST(a_gap_is_kept_only_while_it_reaches_into_the_window)
{
	struct flight_recorder *recorder = flight_recorder_create(10 * NS_PER_S, AMPLE_BYTES);

	put_event(recorder, 1, (struct event){ .kind = EVENT_GAP, .gap_until_ns = 15 * NS_PER_S });
	put_event(recorder, 20, (struct event){ .kind = EVENT_TICK });
	assert_plays(recorder, "10 gap; 20 tick; ");
	put_event(recorder, 26, (struct event){ .kind = EVENT_TICK });
	assert_plays(recorder, "20 tick; 26 tick; ");
	flight_recorder_destroy(recorder);
}

TEST(the_latest_setup_of_each_process_and_topic_outlives_the_window)
{
	struct flight_recorder *recorder = flight_recorder_create(10 * NS_PER_S, AMPLE_BYTES);
	static const struct event lines[] = {
		{ .kind = EVENT_SETUP, .setup = { "monitors", "60 Hz" } },
		{ .kind = EVENT_SETUP, .pid = 7, .setup = { "graphics", "RADV" } },
		{ .kind = EVENT_SETUP, .pid = 8, .setup = { "graphics", "ANV" } },
		{ .kind = EVENT_SETUP, .setup = { "monitors", "144 Hz" } },
	};

	for (size_t i = 0; i < ARRAY_LENGTH(lines); i++)
		put_event(recorder, 1, lines[i]);
	put_event(recorder, 20, (struct event){ .kind = EVENT_TICK });
	assert_plays(recorder, "10 setup 7 RADV; 10 setup 8 ANV; 10 setup 0 144 Hz; 20 tick; ");
	flight_recorder_destroy(recorder);
}

TEST(a_wait_is_kept_however_old_while_it_spans_the_start_of_the_window)
{
	struct flight_recorder *recorder = flight_recorder_create(10 * NS_PER_S, AMPLE_BYTES);
	static const struct {
		int64_t from, to;
	} waits[] = { { 1, 1000 }, { 2, 989 }, { 3, 995 }, { 992, 1000 } };

	put_event(recorder, 1, (struct event){ .kind = EVENT_TICK });
	for (int64_t now = 2; now <= 1000; now++) {
		for (size_t i = 0; i < ARRAY_LENGTH(waits); i++) {
			const struct event ongoing = { .kind = EVENT_ONGOING_WAIT,
						       .time_ns = now * NS_PER_S,
						       .tid = (int32_t)i + 10,
						       .ongoing_wait.since_ns =
							       waits[i].from * NS_PER_S };

			if (now > waits[i].from && now <= waits[i].to)
				flight_recorder_keep_wait(recorder, &ongoing);
		}
	}
	put_event(recorder, 1000, (struct event){ .kind = EVENT_TICK });
	assert_plays(recorder, "990 10 waits since 1; 990 12 waits since 3; 1000 tick; ");
	flight_recorder_destroy(recorder);
}

/* Record `n` is made from `n` alone, so that it can be checked when it comes back. */
static struct record numbered(int64_t number, const struct record_format *format, uint8_t *payload)
{
	uint64_t seed = (uint64_t)number;
	int64_t size = random_between(&seed, 0, number % 500 ? 90 : RECORD_SIZE_LIMIT);

	memset(payload, (int)number, (size_t)size);
	return (struct record){ .kind = RECORD_SAMPLE,
				.time_ns = number * NS_PER_MS,
				.format = format,
				.data = payload,
				.size = (uint32_t)size,
				.pid = (int32_t)random_between(&seed, ID_UNKNOWN, INT32_MAX),
				.tid = (int32_t)random_between(&seed, ID_UNKNOWN, INT32_MAX),
				.cpu = (int32_t)random_between(&seed, ID_UNKNOWN, 8191) };
}

struct played {
	const struct record_format *format;
	int64_t enabled, notes, first, last, bytes;
};

static void check_numbered(void *context, const struct record *record)
{
	static uint8_t payload[RECORD_SIZE_LIMIT];
	struct played *played = context;

	if (strcmp(record->format->name, "note") == 0) {
		played->notes++;
		return;
	}
	assert_ptr_equal(record->format, played->format);
	if (record->kind == RECORD_ENABLED) {
		assert_int_equal(played->first, 0);
		played->enabled++;
		return;
	}
	played->last = played->first ? played->last + 1 : record->time_ns / NS_PER_MS;
	if (!played->first)
		played->first = played->last;

	struct record expected = numbered(played->last, played->format, payload);

	assert_int_equal(record->time_ns, expected.time_ns);
	assert_int_equal(record->pid, expected.pid);
	assert_int_equal(record->tid, expected.tid);
	assert_int_equal(record->cpu, expected.cpu);
	assert_int_equal(record->size, expected.size);
	assert_memory_equal(record->data, payload, record->size);
	played->bytes += record->size;
}

TEST(it_holds_an_unbroken_run_of_the_newest_within_both_limits)
{
	static uint8_t payload[RECORD_SIZE_LIMIT];
	struct record_format *format = record_format_for_text("i915", "i915_request_add");

	for (uint64_t round = 0; round < 40; round++) {
		uint64_t seed = round;
		int64_t count = random_between(&seed, 1, 20000);
		int64_t window = random_between(&seed, 1, 20000);
		int64_t budget = round % 2 ? AMPLE_BYTES : random_between(&seed, 200000, 900000);
		struct flight_recorder *recorder =
			flight_recorder_create(window * NS_PER_MS, budget);
		struct played played = { .format = format };

		flight_recorder_put(recorder,
				    &(struct record){ .kind = RECORD_ENABLED, .format = format });
		for (int64_t number = 1; number <= count; number++) {
			struct record record = numbered(number, format, payload);

			flight_recorder_put(recorder, &record);
		}
		flight_recorder_play(recorder, &(struct record_sink){ check_numbered, &played });
		assert_int_equal(played.enabled, 1);
		assert_int_equal(played.last, count);
		assert_true(played.bytes <= budget);
		assert_true(played.first >= count - window);
		assert_true(played.first == max_i64(count - window, 1) ||
			    played.bytes > budget / 8);
		assert_int_equal(played.notes, played.first > max_i64(count - window + 1, 1));
		assert_false(flight_recorder_is_writable(recorder));
		flight_recorder_destroy(recorder);
	}
	record_format_destroy(format);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(what_still_holds_outlives_the_window),
		cmocka_unit_test(a_gap_is_kept_only_while_it_reaches_into_the_window),
		cmocka_unit_test(the_latest_setup_of_each_process_and_topic_outlives_the_window),
		cmocka_unit_test(a_wait_is_kept_however_old_while_it_spans_the_start_of_the_window),
		cmocka_unit_test(it_holds_an_unbroken_run_of_the_newest_within_both_limits),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
