#include "option_table.h"

enum {
	LIVE = 1 << COMMAND_LIVE,
	RUN = 1 << COMMAND_RUN,
	REPLAY = 1 << COMMAND_REPLAY,
	REPORT = 1 << COMMAND_REPORT,
	RECORD = 1 << COMMAND_RECORD,
	EXPORT = 1 << COMMAND_EXPORT,
	COMPARE = 1 << COMMAND_COMPARE,
	CTL = 1 << COMMAND_CTL,
	DOCTOR = 1 << COMMAND_DOCTOR,

	PANEL = LIVE | RUN | REPLAY,
	MEASURING = LIVE | RUN | RECORD,
	EVERY = (1 << COMMAND_COUNT) - 1,
};

enum { YEAR_S = 366 * 24 * 3600, PID_LIMIT = 1 << 22 };

#define AT(member) .offset = offsetof(struct options, member)
#define FLAG_AND_KEY(name) .flag = (name), .key = (name)
#define FLAG_AND_FIXED_KEY(name) FLAG_AND_KEY(name), .is_fixed = true
#define SWITCH .kind = VALUE_SWITCH, .implied = "yes"
#define SECONDS .kind = VALUE_AMOUNT, .value_name = "SECONDS", .unit = NS_PER_S, .unit_name = "s"
#define MILLISECONDS .kind = VALUE_AMOUNT, .value_name = "MS", .unit = NS_PER_MS, .unit_name = "ms"
#define A_FILE .kind = VALUE_FILE, .value_name = "FILE"
#define A_FOLDER .kind = VALUE_FOLDER, .value_name = "DIR"
#define HOTKEY .kind = VALUE_HOTKEY, .value_name = "KEYS"

const struct group_spec group_specs[GROUP_COUNT] = {
	[GROUP_GENERAL] = { "general", "General" },
	[GROUP_WINDOW] = { "window", "Panel" },
	[GROUP_KEYS] = { "keys", "Keys" },
	[GROUP_SAMPLING] = { "sampling", "Measuring" },
	[GROUP_SAVING] = { "saving", "Screenshots and the flight recorder" },
	[GROUP_OUTPUT] = { "output", "Output" },
	[GROUP_X11] = { "x11", "X11" },
};

/* clang-format off */
static const char *const displays[] = {
	[DISPLAY_AUTO] = "auto", [DISPLAY_X11] = "x11", [DISPLAY_WAYLAND] = "wayland",
	[DISPLAY_TERMINAL] = "terminal", [DISPLAY_NONE] = "none", NULL,
};
static const char *const positions[] = {
	"top-left", "top-centre", "top-right", "middle-left", "middle-centre", "middle-right",
	"bottom-left", "bottom-centre", "bottom-right", NULL,
};
static const char *const layouts[] = {
	[LAYOUT_FULL] = "full", [LAYOUT_MINIMAL] = "minimal", [LAYOUT_BAR] = "bar", NULL,
};
/* In the order of the bits of enum panel_section. */
static const char *const sections[] = {
	"graph", "stall", "threads", "engines", "sensors", "oa", NULL,
};
static const char *const former_wait_methods[][2] = {
	{ "kprobes", "auto" }, { "raw-syscalls", "syscalls" }, { 0 },
};
static const char *const groupings[] = {
	[GROUP_BY_PROCESS] = "process", [GROUP_BY_NAME] = "name", [GROUP_BY_THREAD] = "thread", NULL,
};
static const char *const sort_keys[] = {
	[SORT_HEAVIEST] = "heaviest", [SORT_REQUESTS] = "requests", [SORT_WAITS] = "waits",
	[SORT_TOTAL] = "total", [SORT_BLOCKED] = "blocked", [SORT_MEAN] = "mean", [SORT_MIN] = "min",
	[SORT_MAX] = "max", [SORT_P50] = "p50", [SORT_P99] = "p99", [SORT_NAME] = "name",
	[SORT_PID] = "pid", NULL,
};
static const char *const export_formats[] = {
	[EXPORT_PERFETTO] = "perfetto", [EXPORT_SYSPROF] = "sysprof", [EXPORT_CSV] = "csv",
	[EXPORT_MANGOHUD] = "mangohud", NULL,
};

const struct option_spec option_specs[] = {
	{ .flag = "demo", SWITCH, AT(is_demo), .commands = LIVE | RECORD,
	  .help = "use a built-in scene in place of this machine's GPU" },
	{ .flag = "duration", SECONDS, .min = 0.001, .max = YEAR_S, AT(duration_ns),
	  .commands = PANEL | RECORD, .help = "stop after this long" },
	{ .flag = "speed", .kind = VALUE_REAL, .value_name = "N", .min = 0.001, .max = 1000000,
	  .initial = "1", AT(speed), .commands = LIVE | REPLAY | RECORD,
	  .help = "play a recording or the demo N times as fast" },
	{ FLAG_AND_FIXED_KEY("nice"), .kind = VALUE_INTEGER, .value_name = "N", .min = -20, .max = 19,
	  .sample = "10", AT(nice), .commands = PANEL | RECORD,
	  .help = "run the overlay at this niceness" },
	{ .flag = "renice", .letter = 'n', .kind = VALUE_INTEGER, .implied = "-20", .min = -20,
	  .max = 19, AT(nice), .commands = LIVE, .help = "the same as --nice -20" },
	{ .flag = "foreground", .letter = 'f', .kind = VALUE_IGNORED, .commands = LIVE,
	  .help = "accepted and ignored: the overlay never detaches" },
	{ .flag = "config", .letter = 'c', .kind = VALUE_CONFIG, .value_name = "FILE",
	  .commands = EVERY & ~CTL,
	  .help = "read this config file in place of the usual one; -c section.key=value sets one key" },
	{ .flag = "help", .letter = 'h', .kind = VALUE_HELP, .commands = EVERY,
	  .help = "print the usage and exit" },
	{ .flag = "version", .letter = 'V', .kind = VALUE_VERSION, .commands = EVERY,
	  .help = "print the version and exit" },

	{ .group = GROUP_WINDOW, FLAG_AND_FIXED_KEY("display"), .kind = VALUE_CHOICE, .value_name = "KIND",
	  .choices = displays, .initial = "auto", AT(display.kind), .commands = PANEL,
	  .help = "where the panel is shown" },
	{ .group = GROUP_WINDOW, FLAG_AND_KEY("layout"), .kind = VALUE_CHOICE, .value_name = "LAYOUT",
	  .choices = layouts, .initial = "full", AT(panel.layout), .commands = PANEL,
	  .help = "the whole panel, a corner piece or one line" },
	{ .group = GROUP_WINDOW, FLAG_AND_KEY("fields"), .kind = VALUE_FIELDS, .value_name = "LIST",
	  .choices = field_names, .choice_helps = field_helps, .sample = "fps,frame-time,gpu-temp",
	  AT(panel.fields), .commands = PANEL,
	  .help = "the figures to show, in order; without it, each layout has its own" },
	{ .group = GROUP_WINDOW, FLAG_AND_KEY("position"), .letter = 'P', .kind = VALUE_POSITION,
	  .value_name = "WHERE", .choices = positions, .initial = "top-right", AT(display),
	  .commands = PANEL, .help = "top, middle or bottom, then left, centre or right" },
	{ .group = GROUP_WINDOW, FLAG_AND_KEY("monitor"), .kind = VALUE_TEXT, .value_name = "NAME",
	  .sample = "DP-1", AT(display.monitor), .commands = PANEL,
	  .help = "a monitor's name, or its number from 0; without it, the focused window's" },
	{ .group = GROUP_WINDOW, FLAG_AND_KEY("scale"), .kind = VALUE_REAL, .value_name = "N",
	  .min = 0.25, .max = 8, .sample = "1.5", AT(display.scale), .commands = PANEL,
	  .help = "enlarge the panel N times; without it, the panel follows the desktop" },
	{ .group = GROUP_WINDOW, FLAG_AND_KEY("opacity"), .kind = VALUE_REAL, .value_name = "N",
	  .max = 1, .initial = "0.85", AT(display.opacity), .commands = PANEL,
	  .help = "how much the background hides of the game, from 0 to 1" },
	{ .group = GROUP_WINDOW, FLAG_AND_KEY("font"), .kind = VALUE_TEXT, .value_name = "FAMILY",
	  .sample = "Noto Sans", AT(panel.font), .commands = PANEL,
	  .help = "a font family, as fc-list names it; without it, DejaVu Sans" },
	{ .group = GROUP_WINDOW, FLAG_AND_KEY("colours"), .kind = VALUE_COLOURS, .value_name = "LIST",
	  .sample = "text=ffffff,background=000000", AT(panel.colours), .commands = PANEL,
	  .help = "colours to change, each as NAME=RRGGBB" },
	{ .group = GROUP_WINDOW, FLAG_AND_KEY("size"), .letter = 'S', .kind = VALUE_SIZE,
	  .value_name = "WxH|N%", .sample = "640x480", AT(display), .commands = PANEL,
	  .help = "keep the panel within this many pixels, or this share of the monitor" },
	{ .group = GROUP_WINDOW, FLAG_AND_KEY("geometry"), .letter = 'G', .kind = VALUE_GEOMETRY,
	  .value_name = "WxH+X+Y", .sample = "640x480+20+20", AT(display), .commands = PANEL,
	  .help = "a size limit and the place of the top left corner; either may be left out" },
	{ .group = GROUP_WINDOW, FLAG_AND_KEY("sections"), .kind = VALUE_LIST, .value_name = "LIST",
	  .choices = sections, .initial = "graph,stall,threads,oa", AT(sections), .commands = PANEL,
	  .help = "the panel's optional parts" },
	{ .group = GROUP_WINDOW, FLAG_AND_KEY("compact"), SWITCH, .initial = "no", AT(is_compact),
	  .commands = PANEL, .help = "start without the per-client breakdown" },
	{ .group = GROUP_WINDOW, FLAG_AND_KEY("hidden"), SWITCH, .initial = "no", AT(is_hidden),
	  .commands = PANEL, .help = "start with the panel hidden; measuring goes on" },

	{ .group = GROUP_KEYS, .flag = "layout-key", .key = "next-layout", HOTKEY,
	  .initial = "Shift_R+F5", AT(display.hotkeys[ACTION_LAYOUT]), .commands = PANEL,
	  .help = "goes on to the next layout" },
	{ .group = GROUP_KEYS, .flag = "toggle-key", .key = "toggle", HOTKEY,
	  .initial = "Shift_R+F6", AT(display.hotkeys[ACTION_TOGGLE]), .commands = PANEL,
	  .help = "shows or hides the panel; each of the keys may be none" },
	{ .group = GROUP_KEYS, .flag = "breakdown-key", .key = "breakdown", HOTKEY,
	  .initial = "Shift_R+F7", AT(display.hotkeys[ACTION_BREAKDOWN]), .commands = PANEL,
	  .help = "shows or hides the per-client breakdown" },
	{ .group = GROUP_KEYS, .flag = "screenshot-key", .key = "screenshot", HOTKEY,
	  .initial = "Shift_R+F8", AT(display.hotkeys[ACTION_SCREENSHOT]), .commands = PANEL,
	  .help = "saves a screenshot, the latest events and a bug report" },
	{ .group = GROUP_KEYS, .flag = "record-key", .key = "record", HOTKEY,
	  .initial = "Shift_R+F9", AT(display.hotkeys[ACTION_RECORD]), .commands = PANEL,
	  .help = "starts or stops a recording" },

	{ .group = GROUP_SAMPLING, FLAG_AND_KEY("interval"), MILLISECONDS, .min = 1, .max = 3600000,
	  .initial = "500", AT(interval_ns), .commands = PANEL | RECORD,
	  .help = "milliseconds between refreshes" },
	{ .group = GROUP_SAMPLING, .key = "period", .kind = VALUE_AMOUNT, .value_name = "US",
	  .unit = NS_PER_US, .unit_name = "us", .min = 1000, .max = 3600000000, .sample = "500000",
	  AT(interval_ns), .commands = PANEL | RECORD, .help = "the interval in microseconds" },
	{ .group = GROUP_SAMPLING, .key = "frequency", .kind = VALUE_HERTZ, .value_name = "HZ",
	  .unit_name = "Hz", .min = 0.001, .max = 1000, .sample = "2", AT(interval_ns),
	  .commands = PANEL | RECORD, .help = "the interval as refreshes a second" },
	{ .group = GROUP_SAMPLING, FLAG_AND_FIXED_KEY("stall-ms"), MILLISECONDS, .min = 0.001,
	  .max = 3600000, .initial = "8", AT(stall_ns), .commands = PANEL | REPORT | EXPORT | COMPARE,
	  .help = "the shortest stall, and the least by which a hitch exceeds a usual frame" },
	{ .group = GROUP_SAMPLING, .flag = "pid", .kind = VALUE_INTEGER, .value_name = "PID", .min = 1,
	  .max = PID_LIMIT, AT(pid), .commands = PANEL | RECORD,
	  .help = "follow this process, whichever window has the focus" },
	{ .group = GROUP_SAMPLING, .flag = "pid", .kind = VALUE_INTEGER, .value_name = "PID", .min = 1,
	  .max = PID_LIMIT, AT(pid), .commands = REPORT | EXPORT,
	  .help = "leave out the other processes" },
	{ .group = GROUP_SAMPLING, .flag = "from", SECONDS, .max = YEAR_S, AT(from_ns),
	  .commands = REPORT | EXPORT | COMPARE,
	  .help = "begin this long after the start of the recording" },
	{ .group = GROUP_SAMPLING, .flag = "to", SECONDS, .min = 0.000001, .max = YEAR_S, AT(to_ns),
	  .commands = REPORT | COMPARE, .help = "end this long after the start of the recording" },
	{ .group = GROUP_SAMPLING, FLAG_AND_FIXED_KEY("wait-method"), .kind = VALUE_CHOICE, .value_name = "METHOD",
	  .choices = wait_method_names, .former_choices = former_wait_methods,
	  .initial = "auto", AT(capture.wait_method),
	  .commands = MEASURING | DOCTOR, .help = "how waits on sync objects are caught" },
	{ .group = GROUP_SAMPLING, FLAG_AND_FIXED_KEY("gpu"), .kind = VALUE_TEXT, .value_name = "GPU",
	  .sample = "card1", AT(gpu), .commands = MEASURING,
	  .help = "the GPU that leads: a card, a PCI address, a driver or part of a name" },
	{ .group = GROUP_SAMPLING, FLAG_AND_FIXED_KEY("oa"), SWITCH, .initial = "no", AT(reads_oa),
	  .commands = MEASURING, .help = "read i915's OA counters" },
	{ .group = GROUP_SAMPLING, FLAG_AND_FIXED_KEY("ring-kib"), .kind = VALUE_INTEGER, .value_name = "KIB",
	  .unit_name = "KiB", .min = 4, .max = 65536, .sample = "4096", AT(capture.ring_kib),
	  .commands = MEASURING, .help = "the size of each CPU's ring; raise it if events are lost" },
	{ .group = GROUP_SAMPLING, FLAG_AND_FIXED_KEY("tracefs"), A_FOLDER, .sample = "/sys/kernel/tracing",
	  AT(capture.tracefs), .commands = MEASURING | DOCTOR,
	  .help = "where tracefs is mounted; only root may give it" },
	{ .group = GROUP_SAMPLING, FLAG_AND_FIXED_KEY("procfs"), A_FOLDER, .initial = "/proc", AT(procfs),
	  .commands = MEASURING | DOCTOR, .help = "where procfs is mounted" },
	{ .group = GROUP_SAMPLING, FLAG_AND_FIXED_KEY("sysfs"), A_FOLDER, .initial = "/sys", AT(sysfs),
	  .commands = MEASURING | DOCTOR, .help = "where sysfs is mounted" },

	{ .group = GROUP_SAVING, FLAG_AND_KEY("output-dir"), A_FOLDER, .sample = "~/Pictures/gpu",
	  AT(output_dir), .commands = PANEL,
	  .help = "where screenshots and recordings go; without it, the pictures folder" },
	{ .group = GROUP_SAVING, FLAG_AND_FIXED_KEY("flight-seconds"), SECONDS, .max = 86400,
	  .initial = "30", AT(flight_ns), .commands = PANEL,
	  .help = "how far back the flight recorder reaches; 0 turns it off" },
	{ .group = GROUP_SAVING, FLAG_AND_FIXED_KEY("flight-mib"), .kind = VALUE_AMOUNT, .value_name = "MIB",
	  .unit = 1 << 20, .unit_name = "MiB", .max = 2047, .initial = "32", AT(flight_bytes),
	  .commands = PANEL, .help = "the most memory that the flight recorder takes" },
	{ .group = GROUP_SAVING, FLAG_AND_KEY("capture-stalls"), MILLISECONDS, .max = 3600000,
	  .initial = "0", AT(capture_stalls_ns), .commands = PANEL,
	  .help = "save by itself after a hitch or a stall this long; 0 for never" },
	{ .group = GROUP_SAVING, FLAG_AND_KEY("capture-gap"), SECONDS, .max = 86400, .initial = "30",
	  AT(capture_gap_ns), .commands = PANEL, .help = "the least time between two such saves" },
	{ .group = GROUP_SAVING, FLAG_AND_KEY("capture-limit"), .kind = VALUE_COUNT, .value_name = "N",
	  .min = 1, .max = 1000000, .initial = "10", AT(capture_limit), .commands = PANEL,
	  .help = "the most such saves in one run" },

	{ .group = GROUP_OUTPUT, .flag = "to", .kind = VALUE_CHOICE, .value_name = "FORMAT",
	  .choices = export_formats, .is_required = true, AT(export_format), .commands = EXPORT,
	  .help = "the format to write" },
	{ .group = GROUP_OUTPUT, .flag = "to", SECONDS, .min = 0.000001, .max = YEAR_S, AT(to_ns),
	  .commands = EXPORT, .help = "given a number, end this long after the start of the recording" },
	{ .group = GROUP_OUTPUT, .flag = "output", .letter = 'o', A_FILE, .is_required = true,
	  AT(output_path), .commands = RECORD | EXPORT,
	  .help = "the file to write; - is standard output" },
	{ .group = GROUP_OUTPUT, .flag = "output", .letter = 'o', A_FILE, AT(output_path),
	  .commands = RUN, .help = "record the game to this file; if it exists, a number is added" },
	{ .group = GROUP_OUTPUT, .flag = "json", SWITCH, AT(writes_json), .commands = PANEL,
	  .help = "print one line of JSON for each interval" },
	{ .group = GROUP_OUTPUT, .flag = "json", SWITCH, AT(writes_json), .commands = REPORT | COMPARE,
	  .help = "print JSON in place of the tables" },
	{ .group = GROUP_OUTPUT, .flag = "csv", SWITCH, AT(writes_csv), .commands = REPORT,
	  .help = "print the table of clients as CSV" },
	{ .group = GROUP_OUTPUT, .flag = "png", A_FILE, AT(png_path), .commands = REPORT,
	  .help = "also draw the recording as a timeline" },
	{ .group = GROUP_OUTPUT, .flag = "markdown", SWITCH, AT(writes_markdown), .commands = COMPARE,
	  .help = "print Markdown in place of the table" },
	{ .group = GROUP_OUTPUT, .flag = "png", A_FILE, AT(png_path), .commands = COMPARE,
	  .help = "also draw the frame times and their percentiles" },
	{ .group = GROUP_OUTPUT, .flag = "summary", A_FILE, AT(summary_path),
	  .commands = PANEL | RECORD,
	  .help = "at exit, write the whole run's totals as JSON" },
	{ .group = GROUP_OUTPUT, .flag = "screenshot", A_FILE, AT(screenshot_path), .commands = PANEL,
	  .help = "at exit, write the last panel as a PNG" },
	{ .group = GROUP_OUTPUT, .flag = "by", .kind = VALUE_CHOICE, .value_name = "WHAT",
	  .choices = groupings, .initial = "process", AT(grouping), .commands = PANEL | REPORT,
	  .help = "what a row stands for" },
	{ .group = GROUP_OUTPUT, .flag = "sort", .kind = VALUE_CHOICE, .value_name = "KEY",
	  .choices = sort_keys, .initial = "heaviest", AT(sort), .commands = PANEL | REPORT,
	  .help = "the order of the clients in reports and JSON" },
	{ .group = GROUP_OUTPUT, .flag = "force", SWITCH, AT(may_overwrite),
	  .commands = PANEL | REPORT | RECORD | EXPORT | COMPARE, .help = "replace a file that exists" },

	/* intel-gpu-overlay's config files may hold it. Without help, it is listed nowhere. */
	{ .group = GROUP_X11, .key = "prefer-image", .kind = VALUE_IGNORED },
};
/* clang-format on */

const size_t option_spec_count = ARRAY_LENGTH(option_specs);

bool command_has_panel(enum command command)
{
	return PANEL >> command & 1;
}
