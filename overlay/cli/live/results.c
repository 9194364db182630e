#include "results.h"

#include "../commands.h"
#include "common/text.h"

#include <errno.h>
#include <jansson.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* A draft that stayed open for the whole run would be left behind by a crash. */
static bool try_file(struct whole_file *file, const char *path, bool may_replace,
		     struct error *error)
{
	if (!path)
		return true;
	if (!whole_file_open(file, path, may_replace, error))
		return false;
	if (file->draft_path)
		whole_file_abandon(file);
	return true;
}

static bool open_file(struct whole_file *file, const char *path, bool may_replace,
		      struct error *error)
{
	return file->stream || whole_file_open(file, path, may_replace, error);
}

/* One JSON object and nothing more, which begins exactly as every release has begun a summary. */
static bool holds_summary(FILE *file)
{
	int length = 0;

	if (fscanf(file,
		   "{\"version\":%*[0-9],\"demo\":%*[a-z],\"start_ns\":%*[0-9],\"duration_ns\":%n",
		   &length) == EOF ||
	    !length || fseek(file, 0, SEEK_SET) != 0)
		return false;

	json_t *summary = json_loadf(file, 0, NULL);
	bool has_clients = json_is_array(json_object_get(summary, "clients"));

	json_decref(summary);
	return has_clients;
}

/* A rerun replaces its last summary, but a slip of the shell's completion costs no other file. */
static bool may_replace_summary(const struct options *options)
{
	const char *path = options->summary_path;
	struct stat status;

	if (options->may_overwrite || !path || stat(path, &status) != 0 || !S_ISREG(status.st_mode))
		return options->may_overwrite;

	FILE *file = fopen(path, "re");

	if (!file)
		return false;

	bool is_ours = status.st_size == 0 || holds_summary(file);

	fclose(file);
	return is_ours;
}

bool results_open(struct results *results, const struct options *options, struct error *error)
{
	*results = (struct results){ .options = options };
	if (!try_file(&results->summary, options->summary_path, may_replace_summary(options),
		      error) ||
	    !try_file(&results->screenshot, options->screenshot_path, options->may_overwrite,
		      error))
		return false;
	if (options->writes_json)
		results->lines = async_writer_open(STDOUT_FILENO, true, error);
	return results->lines || !options->writes_json;
}

static bool send_json(struct results *results, const struct snapshot *snapshot)
{
	char *line = NULL;
	size_t size = 0;
	FILE *out = open_memstream(&line, &size);

	if (!out)
		return false;
	output_json(out, snapshot, results->options->sort);

	bool is_whole = !ferror(out);

	if (fclose(out) != 0 || !is_whole) {
		free(line);
		return false;
	}
	async_writer_send(results->lines, line, size);
	return true;
}

void results_put_interval(struct results *results, const struct snapshot *interval, bool must_keep)
{
	if (!results->lines)
		return;
	if ((!must_keep && async_writer_state(results->lines).is_full) ||
	    !send_json(results, interval))
		results->dropped_lines++;
}

static bool write_summary(struct results *results, const struct snapshot *total,
			  struct error *error)
{
	const struct options *options = results->options;

	/* It must come after the lines that are still waiting. */
	if (results->lines && results->summary.stream == stdout)
		return send_json(results, total) || error_set(error, "out of memory");
	if (!open_file(&results->summary, options->summary_path, may_replace_summary(options),
		       error))
		return false;
	output_json(results->summary.stream, total, options->sort);
	return whole_file_commit(&results->summary, error);
}

static bool write_screenshot(struct results *results, struct screen *screen, struct error *error)
{
	const struct options *options = results->options;
	bool is_panel_only;
	cairo_surface_t *picture = screen_picture(screen, &is_panel_only, error);

	if (!picture)
		return false;

	bool is_written = open_file(&results->screenshot, options->screenshot_path,
				    options->may_overwrite, error) &&
			  picture_commit(picture, &results->screenshot, error);

	cairo_surface_destroy(picture);
	return is_written;
}

bool results_write_summary(struct results *results, const struct snapshot *total)
{
	struct error error;

	if (!results->options->summary_path || write_summary(results, total, &error))
		return true;
	complain("%s", error.text);
	return false;
}

bool results_write_screenshot(struct results *results, struct screen *screen)
{
	struct error error;

	if (!results->options->screenshot_path || write_screenshot(results, screen, &error))
		return true;
	complain("%s", error.text);
	return false;
}

bool results_close(struct results *results, int signal_fd, int64_t timeout_ns)
{
	int failure =
		results->lines ? async_writer_close(results->lines, signal_fd, timeout_ns) : 0;

	whole_file_abandon(&results->summary);
	whole_file_abandon(&results->screenshot);
	if (results->dropped_lines)
		complain("%s JSON lines were left out, because standard output was read too slowly",
			 format_count(results->dropped_lines).text);
	if (failure == ETIMEDOUT)
		complain(
			"the last JSON lines were left out, because nothing reads standard output");
	/* A reader that has seen enough, such as `head`, is no fault. */
	if (failure == 0 || failure == EPIPE || failure == ETIMEDOUT)
		return true;
	complain("cannot write standard output: %s", strerror(failure));
	return false;
}
