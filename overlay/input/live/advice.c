/* Turns a failed start into its cause and its fix. It reads nothing but its arguments. */
#include "input/capture_access.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

#define SET(member, ...) snprintf(advice->member, sizeof(advice->member), __VA_ARGS__)
/* The capture program lifts its soft limit by itself, so only the hard one can be in the way. */
#define RAISE_FILE_LIMIT "sudo prlimit --pid $$ --nofile=65536"

struct shell_word {
	char text[400];
};

static struct shell_word quoted(const char *text)
{
	static const char plain[] =
		"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+,-./_";
	const char *quote = text[strspn(text, plain)] ? "'" : "";
	struct shell_word word = { "" };
	char *end = stpcpy(word.text, quote);

	for (; *text && end < word.text + sizeof(word.text) - sizeof("'\\'''"); text++)
		end = stpcpy(end, *text == '\'' ? "'\\''" : (char[]){ *text, '\0' });
	stpcpy(end, quote);
	return word;
}

/* The capabilities come last, because chown takes them away and only the group may have them. */
void capture_grant_commands(char *commands, size_t size, const struct capture_access *access)
{
	struct shell_word program = quoted(access->program);

	snprintf(commands, size,
		 "sudo groupadd --force --system " CAPTURE_GROUP "\n"
		 "sudo usermod --append --groups " CAPTURE_GROUP " \"$USER\"\n"
		 "sudo chown root:" CAPTURE_GROUP " %s\n"
		 "sudo chmod 750 %s\n"
		 "sudo setcap " CAPTURE_CAPABILITIES " %s\n",
		 program.text, program.text, program.text);
}

static void advise_joining(struct capture_advice *advice, const struct capture_access *access)
{
	SET(cause,
	    "Only members of the group %s may run gpu-overlay-capture, which sees the waits.",
	    access->group);
	if (access->is_listed_in_group) {
		SET(brief, "No waits: log in again to join group %.40s", access->group);
		SET(remedy, "You joined it after this session began: log out and in again.");
		return;
	}
	SET(brief, "No waits: you are not in group %.40s", access->group);
	SET(remedy, "Join it with this, then log in again:");
	SET(command, "sudo usermod --append --groups %.70s \"$USER\"", quoted(access->group).text);
}

static void advise_on_program(struct capture_advice *advice, const struct capture_access *access,
			      int error)
{
	if (error == EACCES && access->group[0] && !access->is_open_to_all && !access->is_root &&
	    strcmp(access->group, "root") != 0) {
		advise_joining(advice, access);
		return;
	}
	SET(brief, "No waits: gpu-overlay-capture does not start");
	if (error)
		SET(cause, "Waits cannot be seen, because %.130s cannot be run (%s).",
		    access->program, strerror(error));
	else
		SET(cause, "Waits cannot be seen, because %.130s ended without an answer.",
		    access->program);
	SET(remedy, "Install gpu-overlay and gpu-overlay-capture from one build, in one folder.");
}

static void advise_on_sandbox(struct capture_advice *advice, const struct capture_access *access)
{
	const char *name = sandbox_name(access->sandbox);

	SET(brief, "No waits inside %s: start it outside", name ? name : "this sandbox");
	SET(cause, "Waits cannot be seen from inside %s, where a program cannot gain capabilities.",
	    name ? name : "a sandbox that sets no_new_privs");
	SET(remedy, "Start gpu-overlay by itself in an ordinary terminal: from there it sees the "
		    "games in every sandbox.");
}

static void name_missing_privilege(struct capture_advice *advice,
				   const struct capture_access *access,
				   const struct capture_reply *reply)
{
	if (reply->outcome == CAPTURE_TRACEFS_FAILED)
		SET(cause, "Waits cannot be seen, because reading tracefs takes root or "
			   "CAP_DAC_READ_SEARCH.");
	else if (access->paranoid == PARANOID_UNKNOWN)
		SET(cause, "Waits cannot be seen, because tracing takes root or CAP_PERFMON.");
	else
		SET(cause,
		    "Waits cannot be seen, because kernel.perf_event_paranoid is %d, where tracing "
		    "takes root or %s.",
		    access->paranoid,
		    access->paranoid <= 2           ? "CAP_PERFMON"
		    : reply->rights & RIGHT_PERFMON ? "CAP_SYS_ADMIN; CAP_PERFMON is not enough"
						    : "CAP_SYS_ADMIN");
}

static void advise_on_refusal(struct capture_advice *advice, const struct capture_access *access,
			      const struct capture_reply *reply)
{
	bool has_rights = reply->outcome == CAPTURE_PERF_FAILED && reply->rights & RIGHT_SYS_ADMIN;

	if (access->is_root || has_rights) {
		SET(brief, "No waits: the kernel refuses to trace");
		SET(cause,
		    "The kernel refuses to trace even for %s (%s), as it does in a container "
		    "or under a security policy.",
		    access->is_root ? "root" : "CAP_SYS_ADMIN", strerror(reply->error));
		SET(remedy, "Run gpu-overlay on the host, or give the container --privileged "
			    "--pid=host.");
	} else if (access->has_no_new_privs) {
		advise_on_sandbox(advice, access);
	} else if (access->is_on_nosuid_mount && access->capabilities[0]) {
		SET(brief, "No waits: installed on a nosuid mount");
		SET(cause, "Waits cannot be seen, because gpu-overlay-capture lies on a nosuid "
			   "mount, where its capabilities do not count.");
		SET(remedy, "Use sudo, or install it elsewhere and grant them there:");
		SET(command, "sudo make install");
	} else {
		SET(brief, "No waits: use sudo, or see gpu-overlay doctor");
		name_missing_privilege(advice, access, reply);
		SET(remedy, "Run \"sudo gpu-overlay\", or give your user the right once, as "
			    "\"gpu-overlay doctor\" shows.");
		advice->needs_grant = true;
	}
}

static void advise_on_lockdown(struct capture_advice *advice)
{
	SET(brief, "No waits: the kernel is locked down");
	SET(cause, "Waits cannot be seen, because kernel lockdown is \"confidentiality\", which "
		   "keeps tracepoints and BPF even from root.");
	SET(remedy, "Boot with lockdown=integrity on the kernel's command line.");
}

static void advise_on_tracefs(struct capture_advice *advice, const struct capture_reply *reply)
{
	if (reply->tracefs_place == TRACEFS_GIVEN) {
		SET(brief, "No waits: --tracefs is wrong");
		SET(cause, "The folder given as --tracefs cannot be used (%s).",
		    reply->error == EMEDIUMTYPE ? "it is not tracefs" : strerror(reply->error));
		SET(remedy, "Name the folder where tracefs is mounted, or leave the option out.");
		return;
	}
	if (reply->tracefs_place != TRACEFS_NOWHERE) {
		SET(brief, "No waits: tracefs cannot be read");
		SET(cause, "Waits cannot be seen, because tracefs cannot be read (%s).",
		    strerror(reply->error));
		SET(remedy, "Try again, and look for the reason in the kernel's log:");
		SET(command, "sudo dmesg");
		return;
	}
	SET(brief, "No waits: tracefs is not mounted");
	SET(cause, "Waits cannot be seen, because tracefs is not mounted and could not be.");
	SET(remedy, "Mount it:");
	SET(command, "sudo mount -t tracefs tracefs /sys/kernel/tracing");
}

static void advise_on_perf(struct capture_advice *advice, int error)
{
	SET(brief, "No waits: perf events cannot be opened");
	SET(cause, "Waits cannot be seen, because perf_event_open failed (%s).", strerror(error));
	if (error == EMFILE) {
		SET(remedy, "Each event takes a descriptor on each CPU. Raise the hard limit on "
			    "open files in this shell:");
		SET(command, RAISE_FILE_LIMIT);
	} else {
		SET(remedy, "It needs a kernel built with CONFIG_PERF_EVENTS and "
			    "CONFIG_EVENT_TRACING, and no seccomp filter in the way.");
	}
}

void capture_advise(struct capture_advice *advice, const struct capture_access *access,
		    const struct capture_reply *reply)
{
	bool is_refusal = reply->error == EACCES || reply->error == EPERM;

	*advice = (struct capture_advice){ .brief = "" };
	if (strcmp(access->lockdown, "confidentiality") == 0) {
		advise_on_lockdown(advice);
	} else if (access->sandbox == SANDBOX_FLATPAK || access->sandbox == SANDBOX_SNAP) {
		advise_on_sandbox(advice, access);
	} else if (reply->outcome == CAPTURE_NOT_RUNNING) {
		advise_on_program(advice, access, reply->error);
	} else if (reply->outcome == CAPTURE_TRACEFS_NOT_YOURS) {
		SET(brief, "No waits: only root may give --tracefs");
		SET(cause, "Only root may say where tracefs is.");
		SET(remedy, "Leave --tracefs out, or use sudo.");
	} else if (reply->outcome == CAPTURE_NO_GPU_EVENTS) {
		SET(brief, "No waits: the kernel has no GPU events");
		SET(cause, "Waits cannot be seen, because this kernel has no GPU tracepoints: no "
			   "DRM driver, such as i915, xe or amdgpu, is loaded.");
		SET(remedy, "Load the one that \"lspci -k\" names for your GPU, or try the demo:");
		SET(command, "gpu-overlay --demo");
	} else if (reply->outcome == CAPTURE_RING_FAILED) {
		SET(brief, "No waits: no memory for the rings");
		SET(cause,
		    "Waits cannot be seen, because the kernel's rings cannot be mapped (%s).",
		    strerror(reply->error));
		SET(remedy, "Allow more locked memory:");
		SET(command, "sudo sysctl kernel.perf_event_mlock_kb=8192");
	} else if (reply->outcome == CAPTURE_SEAL_FAILED) {
		SET(brief, "No waits: privilege cannot be given up");
		SET(cause,
		    "Waits cannot be seen, because gpu-overlay-capture could not give up its "
		    "privilege (%s), and does not run with it.",
		    strerror(reply->error));
		SET(remedy, "It needs a kernel with seccomp filters and, as root, CAP_SETUID and "
			    "CAP_SETGID.");
	} else if (is_refusal) {
		advise_on_refusal(advice, access, reply);
	} else if (reply->outcome == CAPTURE_TRACEFS_FAILED && reply->error != EMFILE) {
		advise_on_tracefs(advice, reply);
	} else {
		advise_on_perf(advice, reply->error);
	}
}

const char *capture_advise_on_bpf(const struct capture_access *access,
				  const struct capture_reply *reply, int error)
{
	if (strcmp(access->lockdown, "confidentiality") == 0)
		return "Kernel lockdown forbids BPF to read the kernel: boot with "
		       "lockdown=integrity.";
	switch (error) {
	case ENODEV:
		return "No DRM driver is loaded, so nothing can wait on a sync object.";
	case EMFILE:
		return "Too many files are open to load the BPF program: run \"" RAISE_FILE_LIMIT
		       "\".";
	case ENOSYS:
		return "This kernel has no BTF: use one built with CONFIG_DEBUG_INFO_BTF.";
	case ESRCH:
		return "This kernel's BTF lacks the function: use one built with "
		       "CONFIG_DEBUG_INFO_BTF_MODULES.";
	case EPERM:
		return reply->rights & RIGHT_SYS_ADMIN
			       ? "The kernel refuses the BPF program even to root, as it does in a "
				 "container or under a security policy."
			       : "BPF takes root, or the whole grant: " CAPTURE_CAPABILITIES ".";
	default:
		return "This kernel cannot run the BPF program: use a current one built with "
		       "CONFIG_BPF_JIT and CONFIG_FUNCTION_TRACER.";
	}
}

static const char *advise_on_bpf_program(const struct capture_access *access,
					 const struct capture_reply *reply, int error)
{
	if (error)
		return capture_advise_on_bpf(access, reply, error);
	return reply->outcome == CAPTURE_STARTED ? NULL
						 : "That takes tracing, which did not start: "
						   "\"gpu-overlay doctor\" says why.";
}

const char *capture_advise_on_presents(const struct capture_access *access,
				       const struct capture_reply *reply)
{
	return advise_on_bpf_program(access, reply, reply->presents_error);
}

const char *capture_advise_on_scheduler(const struct capture_access *access,
					const struct capture_reply *reply)
{
	if (reply->scheduler_error == EOPNOTSUPP || reply->scheduler_error == EINVAL)
		return "This kernel's scheduler cannot be read: that takes Linux 5.18 or later, on "
		       "x86-64 or arm64.";
	return advise_on_bpf_program(access, reply, reply->scheduler_error);
}
