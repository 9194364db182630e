/*
 * A game presents a frame by writing to its display server's socket. This looks at each write to a
 * Unix stream socket, and lets out only "this thread presented this window or surface".
 *
 * Most writes are not a client's to a server with an address, and cost two reads of the kernel's
 * memory. The others are walked from one message's header to the next, up to MESSAGE_LIMIT, and
 * the first header that makes no sense ends the walk.
 */
#include "call_sample.bpf.h"
#include "kernel.bpf.h"

struct sock;

struct socket {
	struct sock *sk;
} KERNEL_STRUCT;

struct unix_address {
	int len;
	struct sockaddr_un {
		unsigned short sun_family;
		char sun_path[108];
	} name[1];
} KERNEL_STRUCT;

struct unix_sock {
	struct unix_address *addr;
	struct sock *peer;
} KERNEL_STRUCT;

enum iter_type { ITER_IOVEC, ITER_UBUF };

struct iov_iter {
	uint8_t iter_type;
	size_t iov_offset;
	const struct kvec
		*kvec; /* in a union with `ubuf`, and with `iov`, whose name has changed */
	unsigned long nr_segs;
} KERNEL_STRUCT;

struct msghdr {
	struct iov_iter msg_iter;
} KERNEL_STRUCT;

enum { MESSAGE_LIMIT = 128, WORD = 4 };

/* Of the Present extension on the overlay's X server. 0 for none. */
const volatile uint8_t present_opcode = 0;

/*
 * A write's first two segments. libwayland has two where its buffer wraps. xcb has its queue, and
 * then the request that did not fit.
 */
struct walk {
	struct {
		uint64_t address, size;
	} segments[2];
	uint64_t socket;
	uint64_t offset;    /* of the next message */
	uint32_t presented; /* by the last message, or 0 */
};

/* 0 past the end, and where the page is not in memory. */
static __always_inline uint32_t word_at(const struct walk *walk, uint64_t offset_in_message)
{
	uint64_t offset = walk->offset + offset_in_message, first = walk->segments[0].size;
	uint32_t word = 0;

	if (offset + WORD <= first)
		bpf_probe_read_user(&word, WORD, (void *)(walk->segments[0].address + offset));
	else if (offset >= first && offset - first + WORD <= walk->segments[1].size)
		bpf_probe_read_user(&word, WORD,
				    (void *)(walk->segments[1].address + offset - first));
	return word;
}

static __always_inline bool holds(const struct walk *walk, uint64_t size)
{
	return walk->offset + size <= walk->segments[0].size + walk->segments[1].size;
}

enum {
	PRESENT_PIXMAP = 1,
	PRESENT_PIXMAP_SIZE = 72,
	PRESENT_PIXMAP_OPTIONS_OFFSET = 40,
	PRESENT_PIXMAP_SYNCED = 5,
	PRESENT_PIXMAP_SYNCED_SIZE = 88,
	PRESENT_PIXMAP_SYNCED_OPTIONS_OFFSET = 56,
};

/*
 * The two steps are not static, so that the verifier checks each once. Both return whether the walk
 * goes on. An X request starts with its major and minor opcode and its length in words.
 */
__noinline int step_x11(struct walk *walk)
{
	if (!walk)
		return false;

	uint32_t header = word_at(walk, 0), size = (header >> 16) * WORD;
	uint8_t major = header, minor = header >> 8;
	bool is_plain = minor == PRESENT_PIXMAP && size == PRESENT_PIXMAP_SIZE;
	bool is_synced = minor == PRESENT_PIXMAP_SYNCED && size == PRESENT_PIXMAP_SYNCED_SIZE;

	if (size == 0 || !holds(walk, size))
		return false;
	/* The rest of a large image starts in mid-request. The options tell a present from pixels.
	 */
	if (major == present_opcode && (is_plain || is_synced) &&
	    word_at(walk, is_plain ? PRESENT_PIXMAP_OPTIONS_OFFSET
				   : PRESENT_PIXMAP_SYNCED_OPTIONS_OFFSET) <= UINT8_MAX)
		walk->presented = word_at(walk, WORD);
	walk->offset += size;
	return holds(walk, WORD);
}

/* A Wayland message starts with its object's id, then its size in bytes above its opcode. */
enum {
	WL_HEADER_SIZE = 8,
	WL_SURFACE_ATTACH = 20 << 16 | 1,
	WL_SURFACE_COMMIT = 8 << 16 | 6,
	WL_OPCODE_LIMIT = 256,
	WL_CLIENT_ID_LIMIT = 0x00f00000, /* libwayland's */
};

struct surface {
	uint64_t socket, id;
};

/* The surfaces with a buffer attached and not yet committed: the two can be in different writes. */
struct {
	__uint(type, BPF_MAP_TYPE_LRU_HASH);
	__uint(max_entries, 8192);
	__type(key, struct surface);
	__type(value, bool);
} attached SEC(".maps");

/*
 * Which interface an object has is not known. But only a surface gets these two messages in turn,
 * and a commit that brings no buffer is no frame.
 */
__noinline int step_wayland(struct walk *walk)
{
	if (!walk)
		return false;

	uint32_t header = word_at(walk, WORD), size = header >> 16;

	if (size < WL_HEADER_SIZE || size % WORD || (uint16_t)header >= WL_OPCODE_LIMIT ||
	    !holds(walk, size))
		return false;
	if (header == WL_SURFACE_ATTACH || header == WL_SURFACE_COMMIT) {
		struct surface surface = { walk->socket, word_at(walk, 0) };
		bool yes = true;

		if (surface.id >= WL_CLIENT_ID_LIMIT)
			surface.id = 0;
		if (header == WL_SURFACE_ATTACH && word_at(walk, WL_HEADER_SIZE))
			bpf_map_update_elem(&attached, &surface, &yes, BPF_ANY);
		else if (bpf_map_delete_elem(&attached, &surface) == 0 &&
			 header == WL_SURFACE_COMMIT)
			walk->presented = surface.id;
	}
	walk->offset += size;
	return holds(walk, WL_HEADER_SIZE);
}

/* The address is the one that the server bound, wherever a container has mounted the socket. */
static __always_inline bool is_x_server(const struct unix_address *address)
{
	static const char folder[] = "/tmp/.X11-unix/X";
	char path[sizeof(folder)] = "";
	uint64_t words[2], wanted[2];

	bpf_probe_read_kernel(path, sizeof(path),
			      (const char *)address + bpf_core_field_offset(address->name) +
				      sizeof(unsigned short));
	/* An abstract address starts with a NUL. */
	if (path[0])
		__builtin_memcpy(words, path, sizeof(words));
	else
		__builtin_memcpy(words, path + 1, sizeof(words));
	__builtin_memcpy(wanted, folder, sizeof(wanted));
	return words[0] == wanted[0] && words[1] == wanted[1];
}

static __always_inline bool find_segments(struct walk *walk, const struct msghdr *message,
					  size_t size)
{
	const struct iov_iter *iterator = &message->msg_iter;
	const void *vector = BPF_CORE_READ(iterator, kvec);

	if (iterator->iov_offset)
		return false;
	if (bpf_core_enum_value_exists(enum iter_type, ITER_UBUF) &&
	    iterator->iter_type == bpf_core_enum_value(enum iter_type, ITER_UBUF)) {
		walk->segments[0].address = (uint64_t)vector;
		walk->segments[0].size = size;
		return true;
	}
	if (iterator->iter_type != bpf_core_enum_value(enum iter_type, ITER_IOVEC))
		return false;
	/* The kernel has already widened a 32-bit program's iovecs. */
	if (iterator->nr_segs > 1)
		return bpf_probe_read_kernel(walk->segments, sizeof(walk->segments), vector) == 0;
	return bpf_probe_read_kernel(walk->segments, sizeof(walk->segments[0]), vector) == 0;
}

/* Not static either: in the loop, it would take Linux 6.1's verifier past its limit. */
__noinline int put_present(int is_x11, uint32_t surface)
{
	const struct task_struct *task = CURRENT_TASK;

	return put_sample(is_x11 ? CALL_PRESENT_X11 : CALL_PRESENT_WAYLAND, surface, task_pid(task),
			  task_tid(task));
}

SEC("fentry/unix_stream_sendmsg")
int BPF_PROG(socket_write, const struct socket *socket, const struct msghdr *message, size_t size)
{
	if (size < WL_HEADER_SIZE || size % WORD)
		return 0;

	const struct unix_sock *ours = (const struct unix_sock *)socket->sk;
	const struct unix_sock *peer = (const struct unix_sock *)BPF_CORE_READ(ours, peer);
	const struct unix_address *server = BPF_CORE_READ(peer, addr);
	struct walk walk = { .socket = (uint64_t)peer };

	if (!server || !find_segments(&walk, message, size))
		return 0;

	bool is_x11 = is_x_server(server), goes_on = !is_x11 || present_opcode;

	for (int i = 0; goes_on && i < MESSAGE_LIMIT; i++) {
		walk.presented = 0;
		goes_on = is_x11 ? step_x11(&walk) : step_wayland(&walk);
		if (walk.presented)
			put_present(is_x11, walk.presented);
	}
	return 0;
}
