#include "option_table.h"

const char *const action_words[ACTION_COUNT + 1] = {
	[ACTION_LAYOUT] = "layout",       [ACTION_TOGGLE] = "toggle",
	[ACTION_BREAKDOWN] = "breakdown", [ACTION_SCREENSHOT] = "screenshot",
	[ACTION_RECORD] = "record",       [ACTION_QUIT] = "quit",
};

/* clang-format off */
const struct command_spec command_specs[COMMAND_COUNT] = {
	[COMMAND_LIVE] = {
		.name = "",
		.synopsis = "[OPTION...]",
		.summary = "show a game's frames, why each long one was long, and who waits on the GPU",
		.description = "Shows a panel above the game: its frames, why each long one was "
			"long, and who waits on the GPU and behind whom. It reads the kernel, and "
			"injects nothing.",
		.examples = "sudo gpu-overlay\n"
			"gpu-overlay --demo\n"
			"gpu-overlay --display none --json --duration 10",
	},
	[COMMAND_RUN] = {
		.name = "run",
		.synopsis = "[OPTION...] -- COMMAND [ARGUMENT...]",
		.summary = "show the overlay for as long as a game runs",
		.description = "Starts COMMAND and shows the overlay, focused on it and its children, "
			"until it ends. Then it prints a summary and passes on the exit status. If the "
			"overlay fails, the game goes on.",
		.examples = "gpu-overlay run -- vkcube\n"
			"gpu-overlay run --compact -- %command%",
		.operand = OPERAND_PROGRAM,
	},
	[COMMAND_REPLAY] = {
		.name = "replay",
		.synopsis = "[OPTION...] FILE",
		.summary = "play a recording on the panel",
		.description = "Plays a recording on the panel. FILE is perf.data, trace.dat or trace "
			"text, and - is standard input.",
		.examples = "gpu-overlay replay --speed 0.25 game.perf.data\n"
			"ssh deck gpu-overlay record -o - | gpu-overlay replay -",
		.operand = OPERAND_FILE,
	},
	[COMMAND_REPORT] = {
		.name = "report",
		.synopsis = "[OPTION...] FILE",
		.summary = "print the totals of a recording",
		.description = "Prints the totals of a recording: hitches, clients, threads, wait lengths, "
			"stalls, engines and gauges. FILE is perf.data, trace.dat, trace text or an "
			"i915-perf-recorder file, and - is standard input.",
		.examples = "gpu-overlay report game.perf.data\n"
			"gpu-overlay report --by thread --sort max game.perf.data\n"
			"gpu-overlay report --from 12 --to 12.5 --png stall.png game.perf.data",
		.operand = OPERAND_FILE,
	},
	[COMMAND_RECORD] = {
		.name = "record",
		.synopsis = "[OPTION...] -o FILE [-- COMMAND [ARGUMENT...]]",
		.summary = "save frames, GPU events and sensor readings as perf.data",
		.description = "Saves whatever can be measured as standard perf.data, until it is "
			"interrupted or --duration has passed. With COMMAND, it starts that game as run "
			"does, but without a panel, and records it to its end.",
		.examples = "gpu-overlay record --duration 30 -o game.perf.data\n"
			"gpu-overlay record -o gears.perf.data -- glxgears",
		.operand = OPERAND_PROGRAM,
		.is_operand_optional = true,
	},
	[COMMAND_EXPORT] = {
		.name = "export",
		.synopsis = "[OPTION...] --to FORMAT -o FILE RECORDING",
		.summary = "convert a recording to a timeline or a log of frames",
		.description = "Writes a recording as a timeline that Perfetto or Sysprof opens, as "
			"CSV with a row for each frame, or as MangoHud's log.",
		.examples = "gpu-overlay export --to perfetto -o game.json game.perf.data\n"
			"gpu-overlay export --to csv -o frames.csv game.perf.data",
		.operand = OPERAND_FILE,
	},
	[COMMAND_COMPARE] = {
		.name = "compare",
		.synopsis = "[OPTION...] FILE FILE...",
		.summary = "set runs of a game side by side",
		.description = "Sets recordings or MangoHud logs side by side, and says what changed "
			"from the first by more than the runs' own variation.",
		.examples = "gpu-overlay compare before.perf.data after.perf.data\n"
			"gpu-overlay compare --markdown --png runs.png old.csv new.csv",
		.operand = OPERAND_FILE,
	},
	[COMMAND_CTL] = {
		.name = "ctl",
		.synopsis = "layout|toggle|breakdown|screenshot|record|quit",
		.summary = "control a running overlay",
		.description = "Tells every overlay of this user to go on to the next layout, to "
			"show or hide its panel or the breakdown, to save a screenshot, to start or stop "
			"a recording, or to end. "
			"Bind it to keys where the overlay cannot read them, as on Wayland.",
		.examples = "gpu-overlay ctl toggle",
		.operand = OPERAND_ACTION,
	},
	[COMMAND_DOCTOR] = {
		.name = "doctor",
		.synopsis = "[OPTION...]",
		.summary = "say what can be measured here, and how to measure the rest",
		.description = "Says what this machine can measure, what stands in the way, and the "
			"command that fixes it. The output is fit to paste into a bug report.",
		.examples = "gpu-overlay doctor",
	},
};
/* clang-format on */
