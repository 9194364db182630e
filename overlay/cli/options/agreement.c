#include "agreement.h"

#include <libgen.h>
#include <limits.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* A file, however its path is spelt. One that does not exist yet is its folder and a name. */
struct place {
	struct stat status;
	const char *new_name;
};

static bool is_standard_stream(const char *path)
{
	return path && strcmp(path, "-") == 0;
}

/* False for a pipe or a device, which nothing replaces. `dash_fd` is what "-" stands for. */
static bool find_place(struct place *place, const char *path, int dash_fd)
{
	char copy[PATH_MAX];

	place->new_name = "";
	if (!path)
		return false;
	if (is_standard_stream(path))
		return fstat(dash_fd, &place->status) == 0 && S_ISREG(place->status.st_mode);
	if (stat(path, &place->status) == 0)
		return S_ISREG(place->status.st_mode);

	const char *slash = strrchr(path, '/');

	place->new_name = slash ? slash + 1 : path;
	snprintf(copy, sizeof(copy), "%s", path);
	return stat(dirname(copy), &place->status) == 0;
}

static bool is_same_place(const struct place *a, const struct place *b)
{
	return a->status.st_dev == b->status.st_dev && a->status.st_ino == b->status.st_ino &&
	       strcmp(a->new_name, b->new_name) == 0;
}

/* Not even --force lets an output replace the recording, or another output. */
static bool check_files_differ(const struct options *options, const char *input,
			       struct error *error)
{
	const struct {
		const char *role, *path;
	} files[] = {
		{ "the recording", input },
		{ "--output", options->output_path },
		{ "--png", options->png_path },
		{ "--screenshot", options->screenshot_path },
		{ "--summary", options->summary_path },
	};
	struct place places[ARRAY_LENGTH(files)];
	bool is_found[ARRAY_LENGTH(files)];

	for (size_t i = 0; i < ARRAY_LENGTH(files); i++) {
		is_found[i] =
			find_place(&places[i], files[i].path, i ? STDOUT_FILENO : STDIN_FILENO);
		for (size_t j = 0; is_found[i] && j < i; j++) {
			if (is_found[j] && is_same_place(&places[i], &places[j]))
				return error_set(error, "%s and %s are the same file, %s",
						 files[j].role, files[i].role, files[i].path);
		}
	}
	return true;
}

bool check_flags_agree(const struct options *options, struct error *error)
{
	bool prints_text = options->writes_json || options->writes_csv ||
			   options->writes_markdown || is_standard_stream(options->summary_path);

	if (options->writes_json && options->writes_csv)
		return error_set(error, "choose one of --json and --csv");
	if (options->writes_json && options->writes_markdown)
		return error_set(error, "choose one of --json and --markdown");
	if (prints_text &&
	    (is_standard_stream(options->png_path) || is_standard_stream(options->screenshot_path)))
		return error_set(error, "a picture and text cannot share standard output");
	if (prints_text && is_standard_stream(options->output_path))
		return error_set(error, "a recording and text cannot share standard output");
	if (options->run_command && is_standard_stream(options->output_path))
		return error_set(error, "standard output belongs to the command: give -o a file");
	if (options->run_command && options->is_demo)
		return error_set(error, "choose one of --demo and a command");
	if (options->to_ns && options->to_ns <= options->from_ns)
		return error_set(error, "--to must be later than --from");
	if (options->command != COMMAND_REPLAY && !options->is_demo && options->speed != 1)
		return error_set(error, "--speed needs --demo or replay");
	for (size_t i = 0; i < options->runs.count; i++) {
		if (!check_files_differ(options, options->runs.paths[i], error))
			return false;
	}
	return check_files_differ(options, options->input, error);
}
