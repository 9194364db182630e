#include "causes.h"

#include "common/text.h"

#include <fnmatch.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

static const struct {
	const char *name, *label, *activity;
} causes[CAUSE_COUNT] = {
	[CAUSE_CPU] = { "cpu", "CPU", "on the CPU" },
	[CAUSE_SHADER] = { "shader", "shaders", "compiling shaders" },
	[CAUSE_GPU] = { "gpu", "GPU", "on the GPU" },
	[CAUSE_DISPLAY] = { "display", "display", "waiting for the display" },
	[CAUSE_DISK] = { "disk", "disk", "reading from disk" },
	[CAUSE_MEMORY] = { "memory", "memory", "short of memory" },
	[CAUSE_PREEMPTED] = { "preempted", "no CPU", "with no CPU" },
	[CAUSE_OTHER_PROCESS] = { "other_process", "other program", "waiting for" },
	[CAUSE_SLEEP] = { "sleep", "sleep", "asleep on a timer" },
	[CAUSE_STOPPED] = { "stopped", "stopped", "stopped by a signal or a freezer" },
	[CAUSE_UNKNOWN] = { "unknown", "unknown", "unexplained" },
};

static const struct {
	enum cause cause;
	const char *detail;
} states[PATH_STATE_COUNT] = {
	[PATH_RUNNING] = { CAUSE_CPU, "" },
	[PATH_PREEMPTED] = { CAUSE_PREEMPTED, "" },
	[PATH_READY] = { CAUSE_PREEMPTED, "" },
	[PATH_THROTTLED] = { CAUSE_PREEMPTED, "throttled by its cgroup" },
	[PATH_IO_WAIT] = { CAUSE_DISK, "" },
	[PATH_WRITE_WAIT] = { CAUSE_DISK, "writing" },
	[PATH_MEMORY_WAIT] = { CAUSE_MEMORY, "" },
	[PATH_TIMER] = { CAUSE_SLEEP, "" },
	[PATH_FENCE] = { CAUSE_GPU, "" },
	[PATH_DISPLAY] = { CAUSE_DISPLAY, "" },
	[PATH_STOPPED] = { CAUSE_STOPPED, "" },
	[PATH_INTERRUPT] = { CAUSE_UNKNOWN, "asleep until a device or the network woke it" },
	[PATH_KERNEL_WAIT] = { CAUSE_UNKNOWN, "held in the kernel until a timer" },
	[PATH_NOT_WOKEN] = { CAUSE_UNKNOWN, "asleep, and nothing has woken it yet" },
	[PATH_NOT_RECORDED] = { CAUSE_UNKNOWN, "the scheduler's records are missing" },
	[PATH_NO_THREAD] = { CAUSE_UNKNOWN, "the presenting thread was not found" },
	[PATH_NOT_YOURS] = { CAUSE_UNKNOWN, "the game is another user's" },
	[PATH_TOO_COMPLEX] = { CAUSE_UNKNOWN, "too many threads took part" },
	[PATH_SKIPPED] = { CAUSE_UNKNOWN, "too many hitches to explain each" },
	[PATH_NO_ANSWER] = { CAUSE_UNKNOWN, "gpu-overlay-capture did not answer in time" },
	[PATH_POLLING] = { CAUSE_UNKNOWN, "polling between sleeps, for something unseen" },
};

const char *cause_name(enum cause cause)
{
	return causes[cause].name;
}

const char *cause_label(enum cause cause)
{
	return causes[cause].label;
}

enum cause cause_of_state(enum path_state state)
{
	return states[state].cause;
}

const char *detail_of_state(enum path_state state)
{
	return states[state].detail;
}

static bool matches_any(const char *name, const char *const *patterns)
{
	for (; *patterns; patterns++) {
		if (fnmatch(*patterns, name, FNM_CASEFOLD) == 0)
			return true;
	}
	return false;
}

/* Mesa calls a queue's threads "PROGRAM:QUEUEn", and cuts the program's name to fit. */
bool is_compiler_thread(const char *name)
{
	return matches_any(name,
			   (const char *const[]){ "dxvk-shader*", "dxvk-pcompiler", "*:sh[0-9]",
						  "*:sh[0-9][0-9]", "*:shlo[0-9]*",
						  "*:sh_opt[0-9]*", "*:ir3q[0-9]*", NULL });
}

bool is_compiler_library(const char *name)
{
	return matches_any(name, (const char *const[]){ "libLLVM*", "libnvidia-gpucomp.*",
							"libnvidia-glvkspirv.*", "libvkd3d-shader*",
							"d3dcompiler_*.dll", "dxcompiler.dll",
							"libdxcompiler.*", "libshaderc*",
							"libglslang.*", "libSPIRV*", NULL });
}

static struct short_text format_length(int64_t ns)
{
	struct short_text length;

	if (ns < 10 * NS_PER_MS || ns >= NS_PER_S)
		return format_duration(ns);
	snprintf(length.text, sizeof(length.text), "%" PRId64 " ms",
		 (ns + NS_PER_MS / 2) / NS_PER_MS);
	return length;
}

static void append(struct hitch *hitch, const char *before, const char *text, const char *after)
{
	size_t length = strlen(hitch->summary);

	if (text[0])
		snprintf(hitch->summary + length, sizeof(hitch->summary) - length, "%s%s%s", before,
			 text, after);
}

void hitch_summarise(struct hitch *hitch)
{
	const struct hitch_part *part = &hitch->parts[0];
	bool is_own = part->pid == hitch->client.pid || !hitch->client.pid;
	bool is_write = part->cause == CAUSE_DISK && part->detail[0];

	snprintf(hitch->summary, sizeof(hitch->summary), "%s %s", format_length(part->ns).text,
		 is_write ? "writing to disk" : causes[part->cause].activity);
	switch (part->cause) {
	case CAUSE_CPU:
		append(hitch, ", in ", part->thread, "");
		append(hitch, " (", part->detail, ")");
		break;
	case CAUSE_SHADER:
		append(hitch, " (",
		       part->detail[0] && !is_compiler_thread(part->thread) ? part->detail
									    : part->thread,
		       ")");
		break;
	case CAUSE_GPU:
		append(hitch, ", behind ", part->detail, "");
		break;
	case CAUSE_DISK:
	case CAUSE_MEMORY:
	case CAUSE_SLEEP:
		append(hitch, ", in ", is_own ? part->thread : part->process, "");
		break;
	case CAUSE_PREEMPTED:
		append(hitch, is_own ? ", behind its own " : ", behind ",
		       is_own ? part->thread : part->process, "");
		append(hitch, ", ", part->detail, "");
		break;
	case CAUSE_OTHER_PROCESS:
		append(hitch, " ", part->process[0] ? part->process : "another program", "");
		break;
	case CAUSE_UNKNOWN:
		append(hitch, ": ", part->detail, "");
		break;
	default:
		break;
	}
}
