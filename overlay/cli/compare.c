/* `compare`: runs of a game side by side. */
#include "commands.h"

#include "common/text.h"
#include "totals/png_file.h"
#include "totals/totals.h"
#include "view/frame_output.h"

#include <stdlib.h>
#include <string.h>

struct loaded_run {
	struct frame_log *log;
	struct snapshot *total;
};

/* The file's name, or where another run has the same, the end of its path. */
static const char *title_among(const struct options *options, size_t index)
{
	const char *path = options->runs.paths[index];

	for (size_t i = 0; i < options->runs.count; i++) {
		if (i != index && strcmp(title_of(options->runs.paths[i]), title_of(path)) == 0)
			return path + max_i64((int64_t)strlen(path) - (NAME_SIZE - 1), 0);
	}
	return title_of(path);
}

static bool load(const struct options *options, struct loaded_run *loaded,
		 struct comparison *comparison, struct error *error)
{
	for (size_t i = 0; i < options->runs.count; i++) {
		struct compared_run *compared = &comparison->runs[comparison->count++];

		loaded[i].log = frame_log_create();
		loaded[i].total = totals_of_selection(options->runs.paths[i], options,
						      frame_log_observer(loaded[i].log), error);
		if (!loaded[i].total ||
		    !frame_log_find_game(loaded[i].log, loaded[i].total, options->runs.paths[i],
					 &compared->run, error))
			return false;
		text_clean(compared->title, sizeof(compared->title), title_among(options, i));
	}
	return true;
}

static bool has_note(const struct snapshot *total, const struct note *note)
{
	for (size_t i = 0; i < total->note_count; i++) {
		if (strcmp(total->notes[i].text, note->text) == 0)
			return true;
	}
	return false;
}

/* Runs from one machine share most of their warnings, which are then told once. */
static void warn(const struct comparison *comparison, size_t index)
{
	const struct snapshot *total = comparison->runs[index].run.total;

	for (size_t at = 0; at < total->note_count; at++) {
		const struct note *note = &total->notes[at];
		size_t sharing = 0;

		for (size_t i = 0; i < comparison->count; i++)
			sharing += has_note(comparison->runs[i].run.total, note);
		if (note->is_warning && sharing < comparison->count)
			complain("%s: %s", comparison->runs[index].title, note->text);
		else if (note->is_warning && index == 0)
			complain("every run: %s", note->text);
	}
}

static bool print(const struct options *options, const struct comparison *comparison,
		  struct error *error)
{
	struct whole_file out;

	if (!whole_file_open(&out, "-", true, error))
		return false;
	if (options->writes_json)
		comparison_write_json(out.stream, comparison);
	else if (options->writes_markdown)
		comparison_write_markdown(out.stream, comparison);
	else
		comparison_write_table(out.stream, comparison);
	return whole_file_commit(&out, error);
}

int command_compare(const struct options *options)
{
	struct comparison *comparison = allocate(1, sizeof(*comparison));
	struct loaded_run loaded[RUN_LIMIT] = { 0 };
	struct whole_file png = { 0 };
	struct error error;
	bool is_done = (!options->png_path || png_file_try(&png, options, &error)) &&
		       load(options, loaded, comparison, &error);
	bool prints_text = png.stream != stdout;

	for (size_t i = 0; is_done && i < comparison->count; i++)
		warn(comparison, i);
	if (is_done)
		comparison_judge(comparison);
	if (is_done && options->png_path)
		is_done =
			png_file_write(&png, comparison_draw(comparison, &error), options, &error);
	is_done = is_done && (!prints_text || print(options, comparison, &error));
	if (!is_done)
		complain("%s", error.text);
	whole_file_abandon(&png);
	for (size_t i = 0; i < RUN_LIMIT; i++) {
		snapshot_destroy(loaded[i].total);
		frame_log_destroy(loaded[i].log);
	}
	free(comparison);
	return is_done ? EXIT_SUCCESS : EXIT_FAILURE;
}
