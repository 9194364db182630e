/*
 * Writes X11 and Wayland messages to servers of its own, and prints the presents among them as
 * print_presents should. Whatever is no present has the id NO_FRAME.
 */
#include "common/base.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/uio.h>
#include <sys/un.h>
#include <unistd.h>

static const char usage[] = "usage: present_client cases | cost\n";

enum { OPCODE = 148, NO_FRAME = 666, WORD = 4, MESSAGE_LIMIT = 128, COST_WRITES = 100 };

struct connection {
	int client, server;
};

static uint32_t words[4096];
static size_t word_count;

static void require(bool is_good, const char *what)
{
	if (!is_good) {
		perror(what);
		exit(EXIT_FAILURE);
	}
}

/* A path that starts with '@' is abstract. NULL gives a pair with no address. */
static struct connection connect_to_new_server(const char *path)
{
	struct sockaddr_un address = { .sun_family = AF_UNIX };
	int ends[2];

	if (!path) {
		require(socketpair(AF_UNIX, SOCK_STREAM, 0, ends) == 0, "socketpair");
		return (struct connection){ ends[0], ends[1] };
	}

	int listener = socket(AF_UNIX, SOCK_STREAM, 0), client = socket(AF_UNIX, SOCK_STREAM, 0);
	socklen_t size = (socklen_t)(offsetof(struct sockaddr_un, sun_path) + strlen(path));

	memcpy(address.sun_path, path, strlen(path));
	if (path[0] == '@')
		address.sun_path[0] = '\0';
	require(bind(listener, (void *)&address, size) == 0 && listen(listener, 1) == 0 &&
			connect(client, (void *)&address, size) == 0,
		path);

	struct connection connection = { client, accept(listener, NULL, NULL) };

	close(listener);
	if (path[0] != '@')
		unlink(path);
	return connection;
}

static void add(uint32_t first, uint32_t second, uint32_t third, size_t size)
{
	memset(words + word_count, 0, size + 3 * sizeof(*words));
	memcpy(words + word_count, (uint32_t[]){ first, second, third }, 3 * sizeof(*words));
	word_count += size / WORD;
}

static void add_x11(uint32_t major, uint32_t minor, uint32_t size, uint32_t window)
{
	add(major | minor << 8 | size / WORD << 16, window, 1, size);
}

static void add_wayland(uint32_t object, uint32_t opcode, uint32_t size, uint32_t argument)
{
	add(object, size << 16 | opcode, argument, size);
}

static void add_attach(uint32_t surface, uint32_t buffer)
{
	add_wayland(surface, 1, 20, buffer);
}

static void add_commit(uint32_t surface)
{
	add_wayland(surface, 6, 8, 0);
}

/* As Mesa writes it: attach, damage_buffer, frame and commit. */
static void add_wayland_frame(uint32_t surface)
{
	add_attach(surface, 9);
	add_wayland(surface, 9, 24, 0);
	add_wayland(surface, 3, 12, 10);
	add_commit(surface);
}

/* Sends what was added: with write() for a `split` of -1, else in two segments that meet there. */
static void flush(struct connection connection, ssize_t split)
{
	static uint32_t elsewhere[ARRAY_LENGTH(words)];
	ssize_t size = (ssize_t)(word_count * WORD), sent;

	if (split < 0) {
		sent = write(connection.client, words, (size_t)size);
	} else {
		struct iovec segments[] = { { words, (size_t)split },
					    { elsewhere, (size_t)(size - split) } };

		memcpy(elsewhere, (char *)words + split, segments[1].iov_len);
		memset((char *)words + split, 0, segments[1].iov_len);
		sent = sendmsg(
			connection.client,
			&(struct msghdr){ .msg_iov = segments, .msg_iovlen = split < size ? 2 : 1 },
			0);
	}
	require(sent == size && read(connection.server, elsewhere, sizeof(elsewhere)) == size,
		"a write");
	word_count = 0;
}

static void expect(const char *protocol, uint32_t surface)
{
	printf("%d %d %s %u\n", getpid(), gettid(), protocol, surface);
}

static void write_x11_cases(const char *path)
{
	struct connection x = connect_to_new_server(path);

	for (ssize_t split = -WORD; split <= 20 + 72 + 4; split += WORD) {
		add_x11(138, 11, 20, NO_FRAME);
		add_x11(OPCODE, 1, 72, 0x400000 + (uint32_t)split);
		add_x11(43, 0, 4, 0);
		flush(x, split);
		expect("x11", 0x400000 + (uint32_t)split);
	}
	for (int i = 1; i < MESSAGE_LIMIT; i++)
		add_x11(127, 0, 8, NO_FRAME);
	add_x11(OPCODE, 5, 88, 5);
	flush(x, -1);
	expect("x11", 5);

	add_x11(OPCODE, 2, 40, NO_FRAME); /* NotifyMSC */
	add_x11(OPCODE + 1, 1, 72, NO_FRAME);
	add_x11(72, 2, 24 + 72, NO_FRAME); /* an image whose pixels look like a present */
	memcpy(words + word_count - 18, (uint32_t[]){ OPCODE | 1 << 8 | 18 << 16, NO_FRAME }, 8);
	flush(x, -1);

	/* The rest of an image of the one colour that reads as a present's header. */
	while (word_count < 180)
		words[word_count++] = OPCODE | 1 << 8 | 18 << 16;
	flush(x, -1);

	add_x11(OPCODE, 1, 72, NO_FRAME);
	flush((struct connection){ x.server, x.client }, -1);
}

static void write_wayland_cases(void)
{
	struct connection wayland = connect_to_new_server("/tmp/any-name");
	struct connection other = connect_to_new_server("/tmp/gamescope-0");

	for (ssize_t split = -WORD; split <= 64; split += WORD) {
		add_wayland_frame(100 + (uint32_t)split);
		flush(wayland, split);
		expect("wayland", 100 + (uint32_t)split);
	}

	/* The commit comes in a later write, and another connection has the same id. */
	add_attach(3, 9);
	flush(wayland, -1);
	add_commit(3);
	flush(other, -1);
	add_attach(4, 9);
	add_commit(4);
	add_commit(3);
	add_commit(3);
	flush(wayland, -1);
	expect("wayland", 4);
	expect("wayland", 3);

	add_commit(NO_FRAME);
	add_attach(NO_FRAME, 9);
	add_attach(NO_FRAME, 0);
	add_commit(NO_FRAME);
	add_x11(OPCODE, 1, 72, NO_FRAME);
	flush(wayland, -1);
	add_wayland_frame(NO_FRAME);
	flush(connect_to_new_server(NULL), -1);
}

/* Prints the time of one write of what was added, and of its read. */
static void time_writes(const char *path)
{
	struct connection connection = connect_to_new_server(path);
	size_t count = word_count;
	int64_t least_ns = INT64_MAX;

	for (int i = 0; i < COST_WRITES; i++) {
		int64_t start_ns = monotonic_ns();

		word_count = count;
		flush(connection, -1);
		least_ns = i ? min_i64(least_ns, monotonic_ns() - start_ns) : least_ns;
	}
	printf("%" PRId64 " ", least_ns);
}

static void add_text(void)
{
	word_count = 64;
	memset(words, 'a', word_count * WORD);
}

static void time_each_kind_of_write(void)
{
	add_text();
	time_writes(NULL);
	add_text();
	time_writes("/tmp/bus");
	add_x11(138, 11, 20, 1);
	add_x11(OPCODE, 1, 72, 1);
	time_writes("/tmp/.X11-unix/X77");
	add_wayland_frame(3);
	time_writes("/tmp/wayland-77");
	for (int i = 0; i < 4 * MESSAGE_LIMIT; i++)
		add_wayland(3, 0, 8, 0);
	time_writes("/tmp/wayland-77");
	putchar('\n');
}

int main(int argc, char **argv)
{
	if (argc == 2 && strcmp(argv[1], "cost") == 0) {
		time_each_kind_of_write();
	} else if (argc == 2 && strcmp(argv[1], "cases") == 0) {
		write_x11_cases("/tmp/.X11-unix/X77");
		write_x11_cases("@/tmp/.X11-unix/X77");
		write_wayland_cases();
	} else {
		fputs(usage, stderr);
		return EXIT_USAGE;
	}
	return EXIT_SUCCESS;
}
