/* What the command line and the config file ask for. */
#ifndef OPTIONS_H
#define OPTIONS_H

#include "analysis/comparison.h"
#include "display/display.h"
#include "input/live_capture.h"
#include "view/output.h"

enum command {
	COMMAND_LIVE, /* and --demo */
	COMMAND_RUN,
	COMMAND_REPLAY,
	COMMAND_REPORT,
	COMMAND_RECORD,
	COMMAND_EXPORT,
	COMMAND_COMPARE,
	COMMAND_CTL,
	COMMAND_DOCTOR,
	COMMAND_COUNT,
};

enum export_format { EXPORT_PERFETTO, EXPORT_SYSPROF, EXPORT_CSV, EXPORT_MANGOHUD };

/* What `ctl` calls each enum action. It ends in NULL. */
extern const char *const action_words[ACTION_COUNT + 1];

/* Options with their values as they were typed, in the order in which they apply. */
struct settings {
	struct setting *items;
	size_t count, capacity;
};

struct run_list {
	const char *paths[RUN_LIMIT];
	size_t count;
};

/* Texts are NULL where not given. */
struct options {
	enum command command;
	const char *input;    /* replay, report, export */
	struct run_list runs; /* compare */
	char **run_command;   /* NULL-terminated */
	enum action ctl_action;

	bool is_demo, is_compact, is_hidden;
	int64_t interval_ns, duration_ns, stall_ns; /* a duration of 0 is for ever */
	int32_t pid;
	double speed;
	int nice;
	struct display_options display;
	uint32_t sections;
	struct panel_settings panel;

	struct capture_options capture;
	const char *procfs, *sysfs; /* never NULL */
	const char *gpu;
	bool reads_oa;

	bool writes_json, writes_csv, writes_markdown, may_overwrite;
	const char *summary_path, *screenshot_path, *output_dir, *output_path, *png_path;
	enum grouping grouping;
	enum sort_key sort;
	int64_t from_ns, to_ns;
	enum export_format export_format;

	int64_t flight_ns, flight_bytes;       /* either 0 turns the flight recorder off */
	int64_t capture_stalls_ns;             /* 0 for never */
	int64_t capture_gap_ns, capture_limit; /* how often and how many at most */

	struct settings from_flags, from_files; /* these own the texts above */
	struct error config_mistake; /* one that `run` went on after, for the panel; or "" */
	uint64_t files_stamp;        /* from just before the files were read */
};

/*
 * Reads the command line, and opens no file. False when the program should end with `*status`:
 * after --help and --version, or after a usage error that it has printed.
 */
bool options_parse(struct options *options, int argc, char **argv, int *status);

/* Fills in from the config file what no flag gave. Call it after privilege_drop(). */
bool options_read_config(struct options *options, struct error *error);

void options_finish(struct options *options);

#endif
