/* What stands between this user and the kernel's events, and what removes it. */
#ifndef CAPTURE_ACCESS_H
#define CAPTURE_ACCESS_H

#include "input/live_capture.h"

#include <limits.h>

#define CAPTURE_GROUP "gpu-overlay"
/* Permitted only: the program makes each effective while it needs it. */
#define CAPTURE_CAPABILITIES "cap_bpf,cap_dac_read_search,cap_ipc_lock,cap_perfmon,cap_sys_admin=p"

enum sandbox { SANDBOX_NONE, SANDBOX_FLATPAK, SANDBOX_SNAP, SANDBOX_CONTAINER };

enum { PARANOID_UNKNOWN = INT_MIN };

/* As things were when the capture program was started, so before any privilege was dropped. */
struct capture_access {
	char program[PATH_MAX];
	int spawn_error; /* errno */
	bool is_root, is_in_pid_namespace;
	enum sandbox sandbox;
	bool has_no_new_privs, is_on_nosuid_mount; /* either voids file capabilities */
	char capabilities[128];                    /* of the program's file; "" for none */
	char group[64];                            /* likewise */
	bool is_open_to_all;
	bool is_listed_in_group; /* in the user database, which a running session may predate */
	int paranoid;
	char lockdown[32]; /* "" where the kernel does not say */
};

/* Fills in all but `program` and `spawn_error`. */
void capture_access_read(struct capture_access *access);

/* "Flatpak", "Snap", "a container", or NULL for none. */
const char *sandbox_name(enum sandbox sandbox);

struct capture_advice {
	char brief[96];
	char cause[224], remedy[160]; /* sentences, on one line */
	char command[120];            /* that `remedy` leads up to, or "" */
	bool needs_grant;             /* capture_grant_commands() would do instead of sudo */
};

/* For a reply whose outcome is not CAPTURE_STARTED. */
void capture_advise(struct capture_advice *advice, const struct capture_access *access,
		    const struct capture_reply *reply);

/* A sentence on why a BPF program failed with this errno, and on what would help. */
const char *capture_advise_on_bpf(const struct capture_access *access,
				  const struct capture_reply *reply, int error);

/* The same for presents and for the scheduler, whatever the outcome. NULL if they are seen. */
const char *capture_advise_on_presents(const struct capture_access *access,
				       const struct capture_reply *reply);
const char *capture_advise_on_scheduler(const struct capture_access *access,
					const struct capture_reply *reply);

/* The lines for a shell that let the user trace without sudo. */
void capture_grant_commands(char *commands, size_t size, const struct capture_access *access);

const struct capture_access *capture_access_of(const struct capture *capture);

/* After capture_start(). */
const struct capture_reply *capture_reply_of(const struct capture *capture);

#endif
