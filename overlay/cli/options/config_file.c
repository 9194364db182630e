/* Finds and reads the config file. */
#include "config.h"
#include "hotkeys.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { CONFIG_SIZE_LIMIT = 1 << 20 };

static bool read_stream(struct settings *settings, FILE *file, const char *path,
			struct error *error)
{
	char *text = allocate(CONFIG_SIZE_LIMIT + 2, 1);
	size_t size = fread(text, 1, CONFIG_SIZE_LIMIT + 1, file);
	bool is_read = false;
	struct error cause;
	int line;

	if (ferror(file))
		error_set(error, "cannot read the config file %s: %s", path, strerror(errno));
	else if (size > CONFIG_SIZE_LIMIT)
		error_set(error, "%s is larger than 1 MiB, the limit for a config file", path);
	else if (strlen(text) < size)
		error_set(error, "%s is UTF-16, or not text: save the config file as UTF-8", path);
	else if (!config_parse(settings, text, &line, &cause))
		error_set(error, "%s:%d: %s", path, line, cause.text);
	else
		is_read = true;
	free(text);
	return is_read;
}

static bool read_file(struct settings *settings, const char *path, bool may_be_absent,
		      struct error *error)
{
	FILE *file = fopen(path, "re");

	if (!file) {

		error_set(error, "cannot read the config file %s: %s", path, strerror(errno));
		/* After `su` or `setpriv`, the environment may name a folder of someone else's. */
		return may_be_absent && access(path, F_OK) != 0;
	}

	bool is_read = read_stream(settings, file, path, error);

	fclose(file);
	return is_read;
}

static bool read_usual_file(struct settings *settings, struct error *error)
{
	const char *folder = getenv("XDG_CONFIG_HOME"), *home = getenv("HOME");
	char path[PATH_MAX];

	/* The XDG specification has a relative path ignored. */
	if (folder && folder[0] == '/')
		snprintf(path, sizeof(path), "%s/gpu-overlay/config", folder);
	else if (home)
		snprintf(path, sizeof(path), "%s/.config/gpu-overlay/config", home);
	else
		return true;
	return read_file(settings, path, true, error);
}

bool options_read_config(struct options *options, struct error *error)
{
	/* A mistake in the file must not keep anyone from stopping the overlay. */
	bool needs_usual_file = options->command != COMMAND_CTL;

	for (size_t i = 0; i < options->from_flags.count; i++) {
		const struct setting *setting = &options->from_flags.items[i];

		if (setting->spec->kind != VALUE_CONFIG)
			continue;
		if (!read_file(&options->from_files, setting->text, false, error))
			return false;
		needs_usual_file = false;
	}
	if (needs_usual_file && !read_usual_file(&options->from_files, error))
		return false;
	settings_apply(&options->from_files, options);
	settings_apply(&options->from_flags, options);
	hotkeys_settle(options);
	return true;
}
