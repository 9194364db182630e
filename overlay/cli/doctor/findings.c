#include "findings.h"

#include "common/frame_source.h"
#include "common/text.h"

#include <errno.h>
#include <stdarg.h>
#include <string.h>

enum { LABEL_WIDTH = 22, LINE_WIDTH = 100 };

/* Breaks at spaces, and goes on at `indent`, where the line already stands. */
static void print_wrapped(FILE *out, int indent, const char *hostile)
{
	char clean[2048], *rest = clean;
	size_t column = (size_t)indent;

	text_clean(clean, sizeof(clean), hostile);
	for (const char *word; (word = strsep(&rest, " "));) {
		if (column > (size_t)indent && column + 1 + text_width(word) > LINE_WIDTH)
			column = (size_t)fprintf(out, "\n%*s", indent, "") - 1;
		if (column > (size_t)indent)
			column += (size_t)fprintf(out, " ");
		fputs(word, out);
		column += text_width(word);
	}
	fputc('\n', out);
}

static void PRINTF_LIKE(3) print_row(FILE *out, const char *label, const char *format, ...)
{
	char value[2048];
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(value, sizeof(value), format, arguments);
	va_end(arguments);
	fprintf(out, "  %-*s ", LABEL_WIDTH - 3, label);
	print_wrapped(out, LABEL_WIDTH, value);
}

/* Commands are never wrapped, so that they can be pasted. */
static void print_fix(FILE *out, const char *text, const char *commands)
{
	fputs("  - ", out);
	print_wrapped(out, 4, text);
	while (*commands) {
		size_t length = strcspn(commands, "\n");
		char line[1024], clean[1024];

		snprintf(line, sizeof(line), "%.*s", (int)length, commands);
		commands += length + (commands[length] != '\0');
		text_clean(clean, sizeof(clean), line);
		fprintf(out, "        %s\n", clean);
	}
}

static bool is_tracing(const struct findings *findings)
{
	return findings->reply.outcome == CAPTURE_STARTED;
}

/* Whether an event of this group, with this in its name, is being traced. */
static bool traces(const struct findings *findings, const char *system, const char *part)
{
	for (size_t i = 0; i < catalog_count(); i++) {
		const struct catalog_entry *entry = catalog_at(i);

		if (findings->reply.enabled >> i & 1 && strstr(entry->name, part) &&
		    strcmp(entry->system, system) == 0)
			return true;
	}
	return false;
}

/* Kernels with DRM built in have its vblank event and its sync objects, GPU or not. */
static bool sees_gpu(const struct findings *findings)
{
	bool has_gpu = false;

	for (size_t i = 0; i < findings->gpu_count; i++)
		has_gpu |= findings->gpus[i].can_render;
	for (size_t i = 0; i < catalog_count(); i++)
		has_gpu |= findings->reply.enabled >> i & 1 && catalog_at(i)->role == ROLE_GPU &&
			   strcmp(catalog_at(i)->system, "drm") != 0;
	return has_gpu;
}

bool findings_are_good(const struct findings *findings)
{
	return is_tracing(findings) && (sees_gpu(findings) || !findings->reply.scheduler_error);
}

static const char *what_is_seen_on(const struct findings *findings, const char *driver)
{
	static const char *const schedulers[] = { "nouveau", "msm",     "panfrost", "panthor",
						  "v3d",     "etnaviv", "lima",     "powervr" };
	bool is_scheduled = traces(findings, "gpu_scheduler", "");

	if (strcmp(driver, "nvidia") == 0)
		return "NVIDIA's own driver has no tracepoints: its requests and waits are unseen";
	if (!is_tracing(findings))
		return NULL;
	if (strcmp(driver, "i915") == 0 && traces(findings, "i915", "request_in"))
		return "requests, waits, and who held the engine";
	if ((strcmp(driver, "i915") == 0 && traces(findings, "i915", "")) ||
	    (strcmp(driver, "xe") == 0 && is_scheduled))
		return "requests, waits, and who else had work queued; not who held the engine";
	if (strcmp(driver, "radeon") == 0 && traces(findings, "radeon", ""))
		return "requests and waits";
	if (strcmp(driver, "amdgpu") == 0 && is_scheduled)
		return "requests, waits, and an estimate of who held the engine";
	for (size_t i = 0; is_scheduled && i < ARRAY_LENGTH(schedulers); i++) {
		if (strcmp(driver, schedulers[i]) == 0)
			return "requests through the DRM scheduler, and waits";
	}
	return "waits; requests only if this driver uses the DRM scheduler";
}

static void print_machine(FILE *out, const struct findings *findings)
{
	fputs("Machine\n", out);
	print_row(out, "gpu-overlay", GPU_OVERLAY_VERSION);
	print_row(out, "kernel", "%s", findings->kernel);
	if (findings->gpu_count == 0)
		print_row(out, "GPU", "none found");
	for (size_t i = 0; i < findings->gpu_count; i++) {
		const struct found_gpu *gpu = &findings->gpus[i];
		const char *seen = what_is_seen_on(findings, gpu->driver);

		print_row(out, "GPU", "%s, %s", gpu->driver, gpu->place);
		if (seen)
			print_row(out, "", "%s", seen);
	}
	print_row(out, "display", "%s", findings->display);
}

static const char *tracefs_text(const struct capture_reply *reply)
{
	static const char *const places[] = {
		[TRACEFS_NOWHERE] = "not mounted",
		[TRACEFS_USUAL] = "/sys/kernel/tracing",
		[TRACEFS_IN_DEBUGFS] = "/sys/kernel/debug/tracing",
		[TRACEFS_GIVEN] = "as given by --tracefs",
		[TRACEFS_PRIVATE] = "not mounted, so gpu-overlay-capture mounts it for itself",
	};

	if (reply->tracefs_place == TRACEFS_NOWHERE && reply->outcome != CAPTURE_TRACEFS_FAILED)
		return "not looked at";
	return reply->tracefs_place < ARRAY_LENGTH(places) ? places[reply->tracefs_place] : "?";
}

static void print_access(FILE *out, const struct findings *findings)
{
	const struct capture_access *access = &findings->access;
	const struct capture_reply *reply = &findings->reply;
	const char *sandbox = sandbox_name(access->sandbox);

	fputs("\nAccess\n", out);
	print_row(out, "started as", "%s",
		  findings->is_under_sudo ? "root, through sudo"
		  : access->is_root       ? "root"
					  : "an ordinary user");
	print_row(out, "capture program", "%s", access->program);
	if (access->group[0]) {
		print_row(out, "  capabilities", "%s%s",
			  access->capabilities[0] ? access->capabilities : "none",
			  access->is_on_nosuid_mount ? " (on a nosuid mount)" : "");
		print_row(out, "  may be run by", "%s%s",
			  access->is_open_to_all ? "everyone" : "group ",
			  access->is_open_to_all ? "" : access->group);
	}
	print_row(out, "sandbox", "%s%s", sandbox ? sandbox : "none found",
		  access->has_no_new_privs ? ", with no_new_privs" : "");
	if (access->paranoid == PARANOID_UNKNOWN)
		print_row(out, "perf_event_paranoid", "cannot be read");
	else
		print_row(out, "perf_event_paranoid", "%d", access->paranoid);
	print_row(out, "lockdown", "%s", access->lockdown[0] ? access->lockdown : "not reported");
	print_row(out, "tracefs", "%s%s", tracefs_text(reply),
		  reply->outcome == CAPTURE_TRACEFS_FAILED && reply->tracefs_place ? " (unusable)"
										   : "");
	if (is_tracing(findings))
		print_row(out, "rings", "%s for %u CPUs",
			  format_bytes((int64_t)reply->ring_bytes).text, reply->cpu_count);
}

static void append(char *list, size_t size, const char *name, const char *remark)
{
	size_t used = strlen(list);

	snprintf(list + used, size - used, "%s%s%s", used ? ", " : "", name, remark);
}

static void print_events(FILE *out, const struct findings *findings)
{
	const struct capture_reply *reply = &findings->reply;
	char list[1024] = "";

	fputs("\nEvents\n", out);
	if (!is_tracing(findings) && reply->outcome != CAPTURE_NO_GPU_EVENTS && !reply->found) {
		print_row(out, "all", "unknown, since tracefs was not read");
		return;
	}
	for (size_t i = 0; i < catalog_count(); i++) {
		const struct catalog_entry *entry = catalog_at(i);
		bool is_refused = is_tracing(findings) && capture_has_gpu_events(reply) &&
				  !(reply->enabled >> i & 1);

		if (reply->found >> i & 1)
			append(list, sizeof(list), entry->name, is_refused ? " (refused)" : "");
		if (i + 1 < catalog_count() &&
		    strcmp(catalog_at(i + 1)->system, entry->system) == 0)
			continue;
		/* "fence" is only what "dma_fence" used to be called. */
		if (list[0] || strcmp(entry->system, "fence") != 0)
			print_row(out, entry->system, "%s", list[0] ? list : "none");
		list[0] = '\0';
	}
}

static const char *seen_if(bool is_seen)
{
	return is_seen ? "seen" : "not seen";
}

static void print_bpf_error(FILE *out, const struct findings *findings, const char *label,
			    int error)
{
	if (error)
		print_row(out, label, "unavailable (%s). %s", strerror(error),
			  capture_advise_on_bpf(&findings->access, &findings->reply, error));
}

static void print_waits(FILE *out, const struct findings *findings)
{
	enum wait_method method =
		is_tracing(findings) ? findings->reply.wait_method : WAIT_METHOD_OFF;

	fputs("\nWaits\n", out);
	print_row(out, "method", "%s", wait_method_names[method]);
	print_bpf_error(out, findings, "fentry", findings->reply.fentry_error);
	print_bpf_error(out, findings, "syscalls", findings->reply.syscalls_error);
	print_row(out, "sync objects", "%s", seen_if(method != WAIT_METHOD_OFF));
	print_row(out, "xe user fences", "%s",
		  seen_if(method == WAIT_METHOD_SYSCALLS ||
			  (method == WAIT_METHOD_FENTRY && traces(findings, "xe", ""))));
	print_row(out, "i915 requests", "%s",
		  seen_if(traces(findings, "i915", "wait_begin") &&
			  traces(findings, "i915", "wait_end")));
	print_row(out, "dma-fences", "%s",
		  seen_if(traces(findings, "dma_fence", "wait_end") ||
			  traces(findings, "fence", "wait_end")));
	print_row(out, "poll() and futexes", "seen only on a frame's critical path");
}

static void print_frames(FILE *out, const struct findings *findings)
{
	const struct frame_outlook *frames = &findings->frames;
	const char *call_obstacle =
		is_tracing(findings) ? frames->call_obstacle.text : "They take tracing: see below.";
	char sources[128] = "";

	for (uint32_t source = 0; source < FRAME_SOURCE_COUNT; source++) {
		size_t length = strlen(sources);

		if (frames->is_available[source])
			snprintf(sources + length, sizeof(sources) - length, "%s%s",
				 length ? ", " : "", frame_source_of(source)->name);
	}
	fputs("\nFrames\n", out);
	print_row(out, "sources", "%s", sources[0] ? sources : "none");
	if (frames->x_obstacle.text[0])
		print_row(out, "X11 games", "not seen: %s", frames->x_obstacle.text);
	else
		print_row(out, "X11 games", "%s",
			  frames->is_available[FRAME_SOURCE_X_DAMAGE] ? "seen"
			  : sources[0] ? "seen only if their driver uses Present"
				       : "not seen: the X server has neither Present nor Damage");
	if (frames->is_available[FRAME_SOURCE_WAYLAND_CALL])
		print_row(out, "Wayland games", "seen, also under gamescope");
	else
		print_row(out, "Wayland games", "not seen, unless they run on Xwayland. %s",
			  call_obstacle);
	if (is_tracing(findings) && !findings->reply.scheduler_error)
		print_row(out, "causes of hitches", "seen");
	else
		print_row(out, "causes of hitches", "not seen. %s",
			  is_tracing(findings)
				  ? capture_advise_on_scheduler(&findings->access, &findings->reply)
				  : "They take tracing: see below.");
}

static void print_counters(FILE *out, const struct sensor_grants *grants)
{
	uint32_t open_count = 0;
	int error = 0;

	if (grants && grants->count)
		fputs("\nCounters\n", out);
	for (uint32_t i = 0; grants && i < grants->count; i++) {
		const struct sensor_grant *grant = &grants->items[i];

		open_count += grant->fd >= 0;
		error = grant->fd < 0 ? -grant->fd : error;
		if (i + 1 < grants->count && strcmp(grant[1].source, grant->source) == 0)
			continue;
		print_row(out, grant->source, "%u opened%s%s", open_count,
			  error ? "; others failed: " : "", error ? strerror(error) : "");
		open_count = 0;
		error = 0;
	}
}

static void print_grant(FILE *out, const struct findings *findings, const char *lead)
{
	char text[1024], commands[1536];

	snprintf(text, sizeof(text),
		 "%s, run these and log in again. The group's members can then see which programs "
		 "every user starts, and when those use the GPU (see security.md).",
		 lead);
	capture_grant_commands(commands, sizeof(commands), &findings->access);
	print_fix(out, text, commands);
}

static void print_obstacle(FILE *out, const struct findings *findings)
{
	struct capture_advice advice;
	char text[512];

	capture_advise(&advice, &findings->access, &findings->reply);
	snprintf(text, sizeof(text), "%s %s", advice.cause,
		 advice.needs_grant ? "This works at once:" : advice.remedy);
	print_fix(out, text, advice.needs_grant ? "sudo gpu-overlay" : advice.command);
	if (advice.needs_grant)
		print_grant(out, findings, "To do without sudo, as Steam must");
}

static void print_want_of_fentry(FILE *out, const struct findings *findings)
{
	const struct capture_reply *reply = &findings->reply;
	char text[512];

	snprintf(text, sizeof(text), "%s %s", wait_method_description(reply->wait_method),
		 capture_advise_on_bpf(&findings->access, reply, reply->fentry_error));
	print_fix(out, text, "");
}

static void print_improvements(FILE *out, const struct findings *findings)
{
	const struct capture_access *access = &findings->access;
	enum wait_method method = findings->reply.wait_method;
	bool is_too_open = access->capabilities[0] && access->is_open_to_all;
	bool lacks_grant = !access->capabilities[0] && findings->is_under_sudo;
	bool has_refusals = capture_has_refused_events(&findings->reply);

	if (method != WAIT_METHOD_FENTRY && findings->wanted_method != WAIT_METHOD_AUTO)
		print_fix(out, wait_method_description(method), "gpu-overlay --wait-method auto");
	else if (method != WAIT_METHOD_FENTRY)
		print_want_of_fentry(out, findings);
	else if (!is_too_open && !lacks_grant && !has_refusals && !access->is_in_pid_namespace &&
		 !findings->reply.scheduler_error)
		fputs("  Nothing: all that this kernel offers is measured.\n", out);
	if (findings->reply.scheduler_error)
		print_fix(out, capture_advise_on_scheduler(access, &findings->reply), "");
	if (has_refusals)
		print_fix(out,
			  "The events marked \"refused\" would not open, so their figures are "
			  "missing. A security policy may forbid them; look in the kernel's log:",
			  "sudo dmesg");
	if (access->is_in_pid_namespace)
		print_fix(out,
			  "Processes outside this pid namespace cannot be told apart. Run "
			  "gpu-overlay on the host, or give the container --pid=host.",
			  "");
	if (is_too_open)
		print_grant(out, findings,
			    "Every user of this machine can run the capture program with its "
			    "capabilities. To keep it to one group");
	if (lacks_grant)
		print_grant(out, findings, "To do without sudo, as Steam must");
}

void findings_print(FILE *out, const struct findings *findings)
{
	print_machine(out, findings);
	print_access(out, findings);
	print_events(out, findings);
	print_waits(out, findings);
	print_frames(out, findings);
	print_counters(out, findings->grants);
	fputs("\nTo do\n", out);
	if (is_tracing(findings) && sees_gpu(findings))
		print_improvements(out, findings);
	else if (is_tracing(findings))
		print_fix(out,
			  "The kernel can be traced, but no GPU has a driver that shows its work. "
			  "Unless yours is NVIDIA's own, load the one that \"lspci -k\" names, or "
			  "try the demo:",
			  "gpu-overlay --demo");
	else
		print_obstacle(out, findings);
}
