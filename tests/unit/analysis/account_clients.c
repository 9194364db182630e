/* Who gets a row, how rows combine, and the limits on their number. */
#include "tests/support/story.h"
#include "tests/support/unit.h"

#include "common/record.h"

static const struct task game = { 10, 10 };
static const struct task worker = { 10, 11 };
static const struct task other = { 20, 20 };

static void fork_process(struct account *account, int64_t at_us, int32_t pid)
{
	story_put(account, at_us, (struct task){ pid, pid },
		  (struct event){ .kind = EVENT_FORK, .parent = { 1, 1 } });
}

TEST(a_reused_pid_is_a_new_client)
{
	struct account *account = story_begin((struct account_options){ 0 });

	story_name(account, 0, game, "first");
	story_wait(account, 0, game, 2000);
	story_put(account, 3000, game, (struct event){ .kind = EVENT_EXIT });
	fork_process(account, 4000, game.pid);
	story_name(account, 4000, game, "second");
	story_wait(account, 5000, game, 1000);

	const struct snapshot *total = story_total(account);

	assert_int_equal(total->client_count, 2);
	assert_string_equal(total->clients[0].label.name, "first");
	assert_true(total->clients[0].has_exited);
	assert_string_equal(total->clients[1].label.name, "second");
	assert_int_equal(total->clients[1].wait_total_ns, MS(1));
	story_end(account);
}

TEST(combining_by_name_takes_only_good_waits)
{
	struct account *account =
		story_begin((struct account_options){ .grouping = GROUP_BY_NAME });

	story_name(account, 0, game, "racer");
	story_name(account, 0, other, "racer");
	story_wait_end(account, 100, other, WAIT_LAYER_DRIVER, 1);
	story_wait(account, 1000, game, 3000);
	story_wait(account, 5000, game, 5000);

	const struct snapshot *total = story_total(account);

	assert_int_equal(total->client_count, 1);
	assert_int_equal(total->clients->label.pid, 0);
	assert_int_equal(total->clients->waits_discarded, 1);
	assert_int_equal(total->clients->wait_min_ns, MS(3));
	assert_int_equal(total->clients->wait_mean_ns, MS(4));
	story_end(account);
}

TEST(each_thread_can_have_its_own_row)
{
	struct account *account = story_begin(
		(struct account_options){ .grouping = GROUP_BY_THREAD, .only_pid = 10 });

	story_name(account, 0, worker, "loader");
	story_wait(account, 0, game, 1000);
	story_wait(account, 2000, worker, 3000);
	story_wait(account, 6000, other, 9000);

	const struct snapshot *total = story_total(account);

	assert_int_equal(total->client_count, 2);
	assert_int_equal(total->clients[0].tid, worker.tid);
	assert_string_equal(total->clients[0].label.name, "loader");
	assert_int_equal(total->clients[1].wait_total_ns, MS(1));
	story_end(account);
}

TEST(without_process_ids_the_notes_say_so)
{
	struct account *account = story_begin((struct account_options){ 0 });

	story_wait(account, 0, (struct task){ ID_UNKNOWN, 10 }, 1000);
	story_wait(account, 2000, (struct task){ ID_UNKNOWN, 11 }, 1000);
	assert_int_equal(story_total(account)->client_count, 2);
	assert_non_null(story_note(story_total(account), "no-tgid"));
	story_end(account);
}

TEST(the_headline_is_focused_or_most_blocked_and_never_a_kernel_thread)
{
	const struct task kernel = { 30, 30 };
	struct account *account = story_begin((struct account_options){ .keeps_intervals = true });

	story_name(account, 0, kernel, "kworker/u8:1");
	story_wait(account, 0, kernel, 90000);
	story_wait(account, 100000, other, 20000);
	story_wait(account, 200000, game, 1000);
	assert_int_equal(story_interval(account, 500000)->headline->label.pid, other.pid);
	story_put(account, 600000, game, (struct event){ .kind = EVENT_FOCUS });
	assert_int_equal(story_interval(account, 1000000)->headline->label.pid, game.pid);
	story_end(account);
}

TEST(rows_of_nearly_equal_weight_do_not_swap)
{
	struct account *account = story_begin((struct account_options){ .keeps_intervals = true });

	for (int64_t i = 0; i < 40; i++) {
		story_wait(account, i * 500000, game, i % 2 ? 90000 : 110000);
		story_wait(account, i * 500000 + 200000, other, i % 2 ? 110000 : 90000);

		const struct snapshot *interval = story_interval(account, (i + 1) * 500000);

		assert_int_equal(interval->clients[0].label.pid, i % 2 ? other.pid : game.pid);
		assert_int_equal(story_client(interval, game.pid)->steady_rank, 0);
		assert_int_not_equal(interval->clients[0].label.colour,
				     interval->clients[1].label.colour);
	}
	story_end(account);
}

TEST(folding_old_clients_keeps_the_totals)
{
	enum { CLIENTS = 20000 };
	struct account *account = story_begin((struct account_options){ .keeps_intervals = true });
	int64_t requests = 0;
	int64_t wait_total_ns = 0;

	story_wait(account, 0, game, 90);
	for (int32_t i = 1; i <= CLIENTS; i++) {
		struct task task = { 100 + i % 5000, 100 + i % 5000 };
		int64_t at_us = (int64_t)i * 100;

		fork_process(account, at_us, task.pid);
		story_request(account, at_us, task, EVENT_SUBMIT, (uint64_t)i);
		story_wait(account, at_us, task, 50);
		story_put(account, at_us + 60, task, (struct event){ .kind = EVENT_EXIT });
	}

	const struct snapshot *total = story_total(account);

	for (size_t i = 0; i < total->client_count; i++) {
		requests += total->clients[i].requests;
		wait_total_ns += total->clients[i].wait_total_ns;
	}
	assert_in_range(total->client_count, 4000, 4097);
	assert_int_equal(requests, CLIENTS);
	assert_int_equal(wait_total_ns, US(CLIENTS * 50 + 90));
	assert_int_equal(story_client(total, game.pid)->wait_total_ns, US(90));
	assert_non_null(story_note(total, "folded"));
	story_end(account);
}

TEST(open_waits_past_the_limit_are_dropped_and_counted)
{
	struct account *account = story_begin((struct account_options){ 0 });

	for (int32_t i = 0; i < 70000; i++)
		story_wait_begin(account, i, (struct task){ 10, 100 + i }, WAIT_LAYER_DRIVER, 1);

	const struct snapshot *total = story_total(account);

	assert_int_equal(total->clients->waits_open, 65536);
	assert_int_equal(total->clients->waits_discarded, 70000 - 65536);
	assert_string_equal(story_note(total, "open-waits")->brief, "4,464 open waits dropped");
	story_end(account);
}

TEST(a_dropped_wait_is_discarded_once_whatever_it_encloses)
{
	struct account *account = story_begin((struct account_options){ 0 });
	struct task oldest = { 10, 100 };
	int64_t now = 0;

	for (int32_t i = 0; i <= 65536; i++)
		story_wait_begin(account, now++, (struct task){ 10, 100 + i }, WAIT_LAYER_FENCE, 1);
	story_wait_begin(account, now++, oldest, WAIT_LAYER_DRIVER, 1);
	story_wait_end(account, now++, oldest, WAIT_LAYER_DRIVER, 1);
	story_wait_end(account, now++, oldest, WAIT_LAYER_FENCE, 1);

	const struct snapshot *total = story_total(account);

	assert_int_equal(total->clients->waits, 0);
	assert_int_equal(total->clients->waits_open, 65536);
	assert_int_equal(total->clients->waits_discarded, 1);

	/* A further end has no begin. */
	story_wait_end(account, now, oldest, WAIT_LAYER_FENCE, 1);
	assert_int_equal(story_total(account)->clients->waits_discarded, 2);
	story_end(account);
}

TEST(requests_in_flight_past_the_limit_are_still_counted)
{
	struct account *account = story_begin((struct account_options){ 0 });

	story_request(account, 0, game, EVENT_SUBMIT, request_key(1, 1));
	story_request(account, 1, game, EVENT_FINISH, request_key(1, 1));
	for (int64_t i = 0; i < 70000; i++)
		story_request(account, 2 + i, game, EVENT_SUBMIT, request_key(2, (uint64_t)i));

	const struct snapshot *total = story_total(account);

	assert_int_equal(total->clients->requests, 70001);
	assert_string_equal(story_note(total, "in-flight")->brief, "4,464 requests not followed");
	story_end(account);
}

TEST(threads_past_the_row_limit_are_summed)
{
	struct account *account = story_begin((struct account_options){ 0 });
	int64_t waits = 0;

	for (int32_t i = 0; i < 500; i++)
		story_wait(account, (int64_t)i * 100, (struct task){ 10, 100 + i }, 50);

	const struct client_figures *client = story_total(account)->clients;

	for (size_t i = 0; i < client->thread_count; i++)
		waits += client->threads[i].waits;
	assert_int_equal(client->thread_count, 65);
	assert_int_equal(waits, 500);
	story_end(account);
}

TEST(memory_is_shown_only_while_it_is_being_read)
{
	struct account *account = story_begin((struct account_options){ .keeps_intervals = true });

	story_put(account, 1000, game,
		  (struct event){ .kind = EVENT_MEMORY, .memory_bytes = 4096 });
	story_put(account, 1000, other,
		  (struct event){ .kind = EVENT_MEMORY, .memory_bytes = NOT_MEASURED });
	assert_int_equal(story_client(story_interval(account, 500000), game.pid)->memory_bytes,
			 4096);
	assert_int_equal(story_client(story_interval(account, 9000000), game.pid)->memory_bytes,
			 NOT_MEASURED);
	assert_int_equal(story_client(story_total(account), game.pid)->memory_bytes, 4096);
	assert_int_equal(story_client(story_total(account), other.pid)->memory_bytes, NOT_MEASURED);
	story_end(account);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_reused_pid_is_a_new_client),
		cmocka_unit_test(combining_by_name_takes_only_good_waits),
		cmocka_unit_test(each_thread_can_have_its_own_row),
		cmocka_unit_test(without_process_ids_the_notes_say_so),
		cmocka_unit_test(the_headline_is_focused_or_most_blocked_and_never_a_kernel_thread),
		cmocka_unit_test(rows_of_nearly_equal_weight_do_not_swap),
		cmocka_unit_test(folding_old_clients_keeps_the_totals),
		cmocka_unit_test(open_waits_past_the_limit_are_dropped_and_counted),
		cmocka_unit_test(a_dropped_wait_is_discarded_once_whatever_it_encloses),
		cmocka_unit_test(requests_in_flight_past_the_limit_are_still_counted),
		cmocka_unit_test(threads_past_the_row_limit_are_summed),
		cmocka_unit_test(memory_is_shown_only_while_it_is_being_read),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
