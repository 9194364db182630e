/* `report`: the totals of a recording as tables, JSON or CSV, and its timeline as a picture. */
#include "commands.h"

#include "options/settings.h"
#include "totals/png_file.h"
#include "totals/totals.h"
#include "view/render.h"

#include <stdlib.h>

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
	if (options->writes_csv)
		totals_warn(total);
	return true;
}

static bool draw_timeline(struct timeline *timeline, const struct snapshot *total,
			  const struct options *options, struct whole_file *png,
			  struct error *error)
{
	return png_file_write(png, timeline_draw(timeline, total, title_of(options->input), error),
			      options, error);
}

static bool report(const struct options *options, struct timeline *timeline, struct whole_file *png,
		   struct error *error)
{
	struct snapshot *total = totals_of_selection(
		options->input, options,
		timeline ? timeline_observer(timeline) : (struct account_observer){ 0 }, error);
	bool prints_totals = png->stream != stdout;
	/* The picture comes first, since a reader such as `head` may end us with SIGPIPE. */
	bool is_done = total &&
		       (!timeline || draw_timeline(timeline, total, options, png, error)) &&
		       (!prints_totals || print_totals(options, total, error));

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
	bool is_done = (!timeline || png_file_try(&png, options, &error)) &&
		       report(options, timeline, &png, &error);

	if (!is_done)
		complain("%s", error.text);
	whole_file_abandon(&png);
	if (timeline)
		timeline_destroy(timeline);
	return is_done ? EXIT_SUCCESS : EXIT_FAILURE;
}
