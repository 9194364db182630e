#include "tests/support/unit.h"

#include "overlay/cli/live/async_writer.h"
#include "overlay/cli/live/waiting.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

static int ends[2], signal_fd;

static struct async_writer *open_on_pipe(int flags, bool keeps_pieces_whole)
{
	struct error error;

	assert_int_equal(pipe2(ends, flags), 0);

	struct async_writer *writer = async_writer_open(ends[1], keeps_pieces_whole, &error);

	assert_non_null(writer);
	return writer;
}

static void send_filled(struct async_writer *writer, int byte, size_t size)
{
	async_writer_send(writer, memset(allocate(size, 1), byte, size), size);
}

static void assert_reads_filled(int byte, size_t size)
{
	while (size > 0) {
		unsigned char bytes[4096];

		assert_true(wait_until(&(struct pollfd){ ends[0], POLLIN, 0 }, 1,
				       deadline_after(60 * NS_PER_S)));

		ssize_t count = read(ends[0], bytes, size < sizeof(bytes) ? size : sizeof(bytes));

		assert_true(count > 0);
		for (ssize_t i = 0; i < count; i++)
			assert_int_equal(bytes[i], byte);
		size -= (size_t)count;
	}
}

TEST(pieces_arrive_whole_and_in_order)
{
	for (int variant = 0; variant < 4; variant++) {
		struct async_writer *writer =
			open_on_pipe(variant & 1 ? O_NONBLOCK : 0, variant & 2);
		uint64_t seed = variant;
		size_t sizes[40];

		for (size_t i = 0; i < ARRAY_LENGTH(sizes); i++) {
			sizes[i] = (size_t)random_between(&seed, 1, i % 8 ? 9000 : 200000);
			send_filled(writer, (int)i, sizes[i]);
		}
		for (size_t i = 0; i < ARRAY_LENGTH(sizes); i++)
			assert_reads_filled((int)i, sizes[i]);
		assert_int_equal(async_writer_close(writer, signal_fd, 0), 0);
		close(ends[0]);
		close(ends[1]);
	}
}

TEST(a_slow_reader_fills_it_and_then_frees_it)
{
	struct async_writer *writer = open_on_pipe(0, false);
	size_t sent = 0;

	for (; !async_writer_state(writer).is_full; sent += 100000)
		send_filled(writer, 'a', 100000);
	assert_in_range(sent, 1 << 20, 8 << 20);
	assert_reads_filled('a', sent);
	assert_true(wait_until(&(struct pollfd){ async_writer_fd(writer), POLLIN, 0 }, 1, 0));
	assert_false(async_writer_state(writer).is_full);
	assert_int_equal(async_writer_close(writer, signal_fd, 0), 0);
}

TEST(a_closed_pipe_is_an_error_and_no_signal)
{
	struct async_writer *writer = open_on_pipe(0, true);

	close(ends[0]);
	send_filled(writer, 'a', 10);
	wait_until(&(struct pollfd){ async_writer_fd(writer), POLLIN, 0 }, 1, NEVER);
	assert_int_equal(async_writer_state(writer).failure, EPIPE);
	assert_int_equal(async_writer_close(writer, signal_fd, 0), EPIPE);
}

TEST(giving_up_on_a_stuck_reader_cuts_no_piece)
{
	enum { PIECE = 7001 };
	struct async_writer *writer = open_on_pipe(O_NONBLOCK, true);
	static char bytes[100 * PIECE];

	for (int i = 0; i < 100; i++)
		send_filled(writer, i, PIECE);
	wait_until(&(struct pollfd){ ends[0], POLLIN, 0 }, 1, NEVER);
	assert_int_equal(async_writer_close(writer, signal_fd, 50 * NS_PER_MS), ETIMEDOUT);
	assert_int_equal(read(ends[0], bytes, sizeof(bytes)) % PIECE, 0);
}

TEST(the_user_can_end_an_endless_wait)
{
	struct async_writer *writer = open_on_pipe(0, false);

	send_filled(writer, 'a', 2 << 20);
	kill(getpid(), SIGTERM);
	assert_int_equal(async_writer_close(writer, signal_fd, 0), ETIMEDOUT);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(pieces_arrive_whole_and_in_order),
		cmocka_unit_test(a_slow_reader_fills_it_and_then_frees_it),
		cmocka_unit_test(a_closed_pipe_is_an_error_and_no_signal),
		cmocka_unit_test(giving_up_on_a_stuck_reader_cuts_no_piece),
		cmocka_unit_test(the_user_can_end_an_endless_wait),
	};
	struct error error;

	signal_fd = signals_open(&error);
	return cmocka_run_group_tests(tests, NULL, NULL);
}
