/* `report`: the totals of a recording as tables, JSON or CSV, and its timeline as a picture. */
#include "commands.h"

#include "options/settings.h"
#include "totals/totals.h"
#include "view/render.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static bool print_totals(const struct options *options, const struct snapshot *total,
			 struct error *error)
{
	struct whole_file out;

	if (!whole_file_open(&out, "-", true, error))
		return false;
	if (options->writes_json)
		output_json(out.stream, total, options->sort);
	else if (options->writes_csv)
		output_csv(out.stream, total, options->sort);
	else
		output_table(out.stream, total, options->sort);
	if (!whole_file_commit(&out, error))
		return false;
	/* CSV has no place for them, and its figures must not pass for exact. */
	for (size_t i = 0; options->writes_csv && i < total->note_count; i++) {
		if (total->notes[i].is_warning)
			complain("%s", total->notes[i].text);
	}
	return true;
}

static bool draw_timeline(struct timeline *timeline, const struct snapshot *total, const char *path,
			  struct whole_file *png, struct error *error)
{
	const char *title = strcmp(path, "-") == 0 ? "standard input" : basename(path);
	cairo_surface_t *picture = timeline_draw(timeline, total, title, error);
	bool is_written = picture && picture_commit(picture, png, error);

	cairo_surface_destroy(picture);
	return is_written;
}

/* A draft that stayed open while a long file is read would be left behind by Ctrl+C. */
static bool try_png(struct whole_file *png, const struct options *options, struct error *error)
{
	if (!whole_file_open(png, options->png_path, options->may_overwrite, error))
		return false;
	if (isatty(fileno(png->stream)))
		return error_set(error, "a picture is not text: give --png a file or a pipe");
	if (png->draft_path)
		whole_file_abandon(png);
	return true;
}

static bool report(const struct options *options, struct timeline *timeline, struct whole_file *png,
		   struct error *error)
{
	struct account_options account_options = {
		.grouping = options->grouping,
		.stall_ns = options->stall_ns,
		.only_pid = options->pid,
		.from_ns = options->from_ns,
		.to_ns = options->to_ns,
		.observer = timeline ? timeline_observer(timeline) : (struct account_observer){ 0 },
	};
	struct snapshot *total = totals_of_recording(options->input, &account_options, error);

	if (!total)
		return false;

	bool is_done = totals_check_selection(&account_options, total, error);
	bool prints_totals = png->stream != stdout;

	/* The picture comes first, since a reader such as `head` may end us with SIGPIPE. */
	if (is_done && timeline)
		is_done = (png->stream || whole_file_open(png, options->png_path,
							  options->may_overwrite, error)) &&
			  draw_timeline(timeline, total, options->input, png, error);
	is_done = is_done && (!prints_totals || print_totals(options, total, error));
	snapshot_destroy(total);
	return is_done;
}

/* `--from 0` is one too. */
static bool has_range(const struct options *options)
{
	for (size_t i = 0; i < options->from_flags.count; i++) {
		if (options->from_flags.items[i].spec->offset == offsetof(struct options, from_ns))
			return true;
	}
	return options->to_ns != 0;
}

int command_report(const struct options *options)
{
	struct timeline *timeline = options->png_path ? timeline_create(!has_range(options)) : NULL;
	struct whole_file png = { 0 };
	struct error error;
	bool is_done = (!timeline || try_png(&png, options, &error)) &&
		       report(options, timeline, &png, &error);

	if (!is_done)
		complain("%s", error.text);
	whole_file_abandon(&png);
	if (timeline)
		timeline_destroy(timeline);
	return is_done ? EXIT_SUCCESS : EXIT_FAILURE;
}
