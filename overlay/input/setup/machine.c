#include "machine.h"

#include "common/attribute.h"
#include "common/text.h"

#include <ini.h>
#include <stdlib.h>
#include <string.h>

/* cpuinfo, meminfo and os-release all have a key, a colon or an equals sign, and a value. */
struct lookup {
	const char *key;
	struct line value; /* the first */
	int count;
};

static int take_line(void *context, const char *section, const char *key, const char *value)
{
	struct lookup *lookup = context;

	(void)section;
	if (value && strcmp(key, lookup->key) == 0 && !lookup->count++)
		line_add(&lookup->value, "", "%s", value);
	return 1;
}

static struct lookup look_up(const char *folder, const char *file, const char *key)
{
	struct lookup lookup = { .key = key };

	ini_parse(path_of("%s/%s", folder, file).text, take_line, &lookup);
	return lookup;
}

struct line machine_cpu(const char *procfs)
{
	struct line line = look_up(procfs, "cpuinfo", "model name").value;
	int threads = look_up(procfs, "cpuinfo", "processor").count;

	if (threads)
		line_add(&line, ", ", "%d thread%s", threads, threads == 1 ? "" : "s");
	return line;
}

static int64_t meminfo_bytes(const char *procfs, const char *key)
{
	int64_t kib = strtoll(look_up(procfs, "meminfo", key).value.text, NULL, 10);

	return kib > 0 && kib < INT64_MAX / 1024 ? kib * 1024 : 0;
}

struct line machine_memory(const char *procfs)
{
	int64_t total = meminfo_bytes(procfs, "MemTotal"),
		swap = meminfo_bytes(procfs, "SwapTotal");
	struct line line = { "" };

	if (total)
		line_add(&line, "", "%s, %s swap", format_bytes(total).text,
			 swap ? format_bytes(swap).text : "no");
	return line;
}

struct line machine_distribution(void)
{
	/* Flatpak and Steam's runtime show the host's file in the first. */
	static const char *const folders[] = { "/run/host", "/etc", "/usr/lib" };
	struct line line = { "" };

	for (size_t i = 0; i < ARRAY_LENGTH(folders) && !line.text[0]; i++) {
		struct line quoted = look_up(folders[i], "os-release", "PRETTY_NAME").value;
		const char *quote = quoted.text[0] == '"'    ? "\""
				    : quoted.text[0] == '\'' ? "'"
							     : "";
		const char *name = quoted.text + strlen(quote);

		line_add(&line, "", "%.*s", (int)strcspn(name, quote), name);
	}
	return line;
}

static const char *variable(const char *name)
{
	const char *value = getenv(name);

	return value && *value ? value : NULL;
}

/* XDG_SESSION_TYPE says "tty" of a desktop that was started from a console, so it comes last. */
static const char *session_type(void)
{
	if (variable("GAMESCOPE_WAYLAND_DISPLAY"))
		return "within gamescope";
	if (variable("WAYLAND_DISPLAY"))
		return "Wayland";
	return variable("DISPLAY") ? "X11" : variable("XDG_SESSION_TYPE");
}

struct line machine_desktop(void)
{
	const char *parts[] = { variable("XDG_CURRENT_DESKTOP"), session_type() };
	struct line line = { "" };

	for (size_t i = 0; i < ARRAY_LENGTH(parts); i++) {
		if (parts[i])
			line_add(&line, ", ", "%s", parts[i]);
	}
	return line;
}
