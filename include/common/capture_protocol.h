/*
 * What the overlay and gpu-overlay-capture say to each other. The capture program's standard input
 * is a SOCK_SEQPACKET socket that carries these messages, and its standard output is a pipe that
 * carries perf.data's pipe form. It answers the first request with the sensor grants and a reply,
 * and ends when the socket closes. Both programs come from one build, so nothing here is stable.
 *
 * Started by root with CAPTURE_PARENT_ARGUMENT, it is only a parent: for each message of one byte
 * that carries such a socket and pipe, it forks a capture process.
 */
#ifndef CAPTURE_PROTOCOL_H
#define CAPTURE_PROTOCOL_H

#include "common/capture_path.h"
#include "common/record.h"

#define CAPTURE_PARENT_ARGUMENT "--parent"

/* The topic of the note by which a capture process asks to be replaced. */
#define CAPTURE_UNTRACED_CPU "untraced-cpu"

/* How sync object and user-fence waits are caught. */
enum wait_method {
	WAIT_METHOD_AUTO, /* fentry, else syscalls */
	WAIT_METHOD_FENTRY,
	WAIT_METHOD_SYSCALLS,
	WAIT_METHOD_OFF,
};

/* Changes with any change to the messages or to the order of the catalog. */
enum { CAPTURE_PROTOCOL_VERSION = 4 };

enum { CAPTURE_RING_KIB_MIN = 4, CAPTURE_RING_KIB_MAX = 65536 };
#define CAPTURE_TICK_MIN_NS NS_PER_MS
#define CAPTURE_TICK_MAX_NS (3600 * NS_PER_S)

enum capture_verb {
	CAPTURE_VERB_START,
	CAPTURE_VERB_SET_TICK,
	CAPTURE_VERB_FIND_PATH, /* answered with a path_reply, even after CAPTURE_VERB_STOP */
	CAPTURE_VERB_STOP,
};

struct capture_request {
	uint32_t version, verb;
	int64_t tick_ns;
	int64_t gap_from_ns; /* where the process that this one replaces left off, or 0 */
	uint32_t wait_method, ring_kib, reads_oa;
	uint32_t present_opcode; /* of X's Present extension; 0 for none */
	char tracefs[256];       /* "" to find it */
	struct path_query query;
};

/* Copies a message from a hostile caller. False unless every member is within its range. */
bool capture_request_read(struct capture_request *request, const void *message, size_t size);

enum capture_outcome {
	CAPTURE_STARTED,
	CAPTURE_PERF_FAILED, /* perf_event_open did */
	CAPTURE_RING_FAILED, /* mmap did */
	CAPTURE_TRACEFS_FAILED,
	CAPTURE_TRACEFS_NOT_YOURS, /* a path from someone who is not root */
	CAPTURE_NO_GPU_EVENTS,
	CAPTURE_SEAL_FAILED, /* it could not give up root, or load its filter */
	CAPTURE_NOT_RUNNING, /* never sent: the overlay's word for a program that did not answer */
};

enum tracefs_place {
	TRACEFS_NOWHERE,
	TRACEFS_USUAL,
	TRACEFS_IN_DEBUGFS,
	TRACEFS_GIVEN,
	TRACEFS_PRIVATE, /* not mounted, so the capture program made a mount that only it sees */
};

enum capture_right { RIGHT_PERFMON = 1 << 0, RIGHT_SYS_ADMIN = 1 << 1 };

struct capture_reply {
	uint32_t version, outcome;
	int32_t error;          /* errno, where there is one */
	uint32_t rights;        /* enum capture_right: what it was started with */
	uint32_t tracefs_place; /* enum tracefs_place */
	uint32_t wait_method;   /* in use, so never WAIT_METHOD_AUTO */
	/* An errno for each BPF program that was wanted and is not attached. */
	int32_t fentry_error, syscalls_error, presents_error, scheduler_error;
	uint32_t cpu_count;
	uint64_t ring_bytes;     /* of all CPUs */
	uint64_t found, enabled; /* a bit for each entry of the catalog that is wanted */
	int64_t start_ns;
};

/* The catalog: every tracepoint that the capture program can be made to open. */

enum catalog_role {
	ROLE_GPU,   /* a tracepoint that exists only beside a GPU driver */
	ROLE_FENCE, /* a tracepoint that kernels have with or without one */
};

struct catalog_entry {
	const char *system, *name;
	enum catalog_role role;
	bool is_stand_in; /* wanted only where the entry before it is missing */
};

enum { CATALOG_LIMIT = 64 };

size_t catalog_count(void);
const struct catalog_entry *catalog_at(size_t index);

/* Whether a GPU or fence event exists, and could not be opened. */
bool capture_has_refused_events(const struct capture_reply *reply);

/* Whether a GPU driver's event is open. Tracing can start without, for the frames' sake. */
bool capture_has_gpu_events(const struct capture_reply *reply);

/* As --wait-method spells them, and then NULL. */
extern const char *const wait_method_names[];

/* A sentence on what this method sees, what it misses and what it costs. */
const char *wait_method_description(enum wait_method method);

#endif
