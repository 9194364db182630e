/* Finds and reads the config file. */
#include "config.h"

#include "common/map.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { CONFIG_SIZE_LIMIT = 1 << 20 };

static bool read_text(struct settings *settings, const char *text, const char *path,
		      enum command command, struct error *error)
{
	struct config_mistake mistake = config_parse(settings, text, command);

	if (mistake.is_fatal)
		return error_set(error, "%s:%d: %s", path, mistake.line, mistake.error.text);
	if (mistake.line)
		complain("going on without %s:%d: %s", path, mistake.line, mistake.error.text);
	return true;
}

static bool read_stream(struct settings *settings, FILE *file, const char *path,
			enum command command, struct error *error)
{
	char *text = allocate(CONFIG_SIZE_LIMIT + 2, 1);
	size_t size = fread(text, 1, CONFIG_SIZE_LIMIT + 1, file);
	bool is_read = false;

	if (ferror(file))
		error_set(error, "cannot read the config file %s: %s", path, strerror(errno));
	else if (size > CONFIG_SIZE_LIMIT)
		error_set(error, "%s is larger than 1 MiB, the limit for a config file", path);
	else if (strlen(text) < size)
		error_set(error, "%s is UTF-16, or not text: save the config file as UTF-8", path);
	else
		is_read = read_text(settings, text, path, command, error);
	free(text);
	return is_read;
}

/* Those that --config names, or else the usual one. */
struct config_paths {
	const struct options *options;
	size_t next_flag;
	bool has_given_one, is_usual;
	char usual[PATH_MAX];
};

/* NULL after the last. */
static const char *next_path(struct config_paths *paths)
{
	const struct settings *flags = &paths->options->from_flags;
	const char *folder = getenv("XDG_CONFIG_HOME"), *home = getenv("HOME");

	while (paths->next_flag < flags->count) {
		const struct setting *flag = &flags->items[paths->next_flag++];

		if (flag->spec->kind == VALUE_CONFIG) {
			paths->has_given_one = true;
			return flag->text;
		}
	}
	/* A mistake in the file must not keep anyone from stopping the overlay. */
	if (paths->has_given_one || paths->options->command == COMMAND_CTL)
		return NULL;
	paths->has_given_one = paths->is_usual = true;
	/* The XDG specification has a relative path ignored. */
	if (folder && folder[0] == '/')
		snprintf(paths->usual, sizeof(paths->usual), "%s/gpu-overlay/config", folder);
	else if (home)
		snprintf(paths->usual, sizeof(paths->usual), "%s/.config/gpu-overlay/config", home);
	else
		return NULL;
	return paths->usual;
}

bool settings_read_files(struct settings *settings, const struct options *options,
			 struct error *error)
{
	struct config_paths paths = { .options = options };
	bool is_read = true;

	for (const char *path; is_read && (path = next_path(&paths));) {
		FILE *file = fopen(path, "re");

		if (!file) {
			error_set(error, "cannot read the config file %s: %s", path,
				  strerror(errno));
			/* After `su`, the environment may name a folder of someone else's. */
			return paths.is_usual && access(path, F_OK) != 0;
		}
		is_read = read_stream(settings, file, path, options->command, error);
		fclose(file);
	}
	return is_read;
}

uint64_t settings_stamp_of_files(const struct options *options)
{
	struct config_paths paths = { .options = options };
	uint64_t stamp = 1;

	for (const char *path; (path = next_path(&paths));) {
		struct stat status = { 0 };

		if (stat(path, &status) == 0 && !S_ISREG(status.st_mode))
			return 0;

		const uint64_t parts[] = { stamp, status.st_ino, (uint64_t)status.st_size,
					   (uint64_t)status.st_ctim.tv_sec,
					   (uint64_t)status.st_ctim.tv_nsec };

		stamp = map_key_of_bytes(parts, sizeof(parts)) | 1;
	}
	return stamp;
}

bool options_read_config(struct options *options, struct error *error)
{
	options->files_stamp = settings_stamp_of_files(options);

	bool is_read = settings_read_files(&options->from_files, options, error);

	/* The game starts anyway, and under Steam only the panel can tell of the mistake. */
	if (!is_read && options->command != COMMAND_RUN)
		return false;
	options_settle(options, &options->from_files, NULL);
	if (!is_read)
		error_set(&options->config_mistake, "Left out: %s", error->text);
	return true;
}
