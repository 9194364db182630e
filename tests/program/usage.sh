#!/bin/bash
# Usage errors, exit codes, and where the config file is found.
. tests/support/harness.sh

# assert_refused MESSAGE ARGUMENT...
assert_refused() {
	assert_status 2 "$OVERLAY" "${@:2}" >"$WORK/out" 2>"$WORK/err"
	assert_contains "$WORK/err" "gpu-overlay: $1"
	assert_contains "$WORK/err" "--help"
	assert_equal "$(<"$WORK/out")" ""
}

# The length of the demo's first interval, with these arguments.
first_interval_ns() {
	"$OVERLAY" --demo --display none --json --speed 100 --duration 0.02 "$@" |
		jq -s '.[0].duration_ns'
}

write_config() {
	mkdir -p "$(dirname "$1")"
	printf '%b' "$2" >"$1"
}

test_help_and_version_go_to_standard_output() {
	"$OVERLAY" --version >"$WORK/out"
	grep -qxE 'gpu-overlay [0-9]+\.[0-9]+\.[0-9]+' "$WORK/out"
	"$OVERLAY" -h >"$WORK/out"
	assert_contains "$WORK/out" "Commands:"
	assert_equal "$("$OVERLAY" help)" "$(<"$WORK/out")"
	assert_equal "$("$OVERLAY" -help)" "$(<"$WORK/out")"
	"$OVERLAY" export --help >"$WORK/out"
	assert_contains "$WORK/out" "Usage: gpu-overlay export"
	assert_lacks "$WORK/out" "--opacity"
	assert_equal "$("$OVERLAY" help export)" "$(<"$WORK/out")"
	assert_status 1 "$OVERLAY" --help >/dev/full
}

test_a_wrong_command_line_exits_with_2_and_names_the_fault() {
	assert_refused "unknown option --nope" --nope=1
	assert_refused "unknown option -x" -fx
	assert_refused "unknown option --dem" --dem
	assert_refused "unknown command 'reprot': expected run, replay, report," reprot file
	assert_refused "unknown option -compact: did you mean --compact?" -compact
	assert_refused "unknown option --Stall_MS: did you mean --stall-ms?" report --Stall_MS=2 f
	assert_refused "--to cannot be '0': expected a number from 0.000001 to" report --to 0 f
	assert_refused "--scale cannot be '9': expected a number from 0.25 to 8" --scale 9
	assert_refused "the command comes before the options" --json report file
	assert_refused "--png is an option of report" --png x
	assert_refused "--opacity is an option of the live overlay, run and replay" report --opacity 1 f
	assert_refused "--output is an option of run, record and export" --output x
	assert_refused "--interval needs a value" --interval
	assert_refused "--position needs a value" -P
	assert_refused "--help takes no value" --help=1
	assert_refused "--by cannot be 'pid': expected process, name or thread" report --by pid f
	assert_refused "--interval cannot be '0': expected a number from 1 to 3600000 ms" --interval 0
	assert_refused "report needs a recording" report
	assert_refused "unexpected argument 'b': 'a' is the recording to read" report --csv a b
	assert_refused "unexpected argument 'x'" doctor x
	assert_refused "run needs a command" run --
	assert_refused "record needs --output FILE" record
	assert_refused "export needs --to FORMAT" export -o out file
	assert_refused "ctl needs an action" ctl
	assert_refused "unknown action 'hide': expected layout, toggle, breakdown," ctl hide
	assert_refused "choose one of --json and --csv" report --json --csv file
	assert_refused "a picture and text cannot share" report --json --png - file
	assert_refused "--to must be later than --from" report --from 2 --to 1 file
	assert_refused "--speed needs --demo or replay" --speed 2
}

test_no_output_replaces_the_recording_or_another_output() {
	local same='are the same file'
	cd "$WORK" || return
	"$OVERLAY" record --demo --speed 100 --duration 0.01 -o data
	cp data copy
	ln -s data link
	assert_refused "the recording and --output $same" export --to perfetto --force -o data data
	assert_refused "the recording and --png $same" report --force --png link ./data
	assert_refused "the recording and --png $same" report --force --png link - <data
	assert_refused "the recording and --summary $same" replay --summary "$WORK/data" data
	cmp data copy
	assert_refused "--output and --summary $same" record --demo -o new --summary "$WORK/new"
	assert_refused "--screenshot and --summary $same" --demo --screenshot new --summary ./new
	assert_refused "a recording and text cannot share" record --demo -o - --summary -
	"$OVERLAY" record --demo --duration 0.01 -o /dev/null --summary /dev/null
	"$OVERLAY" record --demo --duration 0.01 -o new --summary new.json
}

test_messages_keep_hostile_text_harmless() {
	local hostile=$'a\e[2J\nb\xff' clean=$'a\xef\xbf\xbd[2J\xef\xbf\xbdb\xef\xbf\xbd'
	assert_refused "unknown command '$clean'" "$hostile"
	assert_status 1 "$OVERLAY" report "$WORK/$hostile" 2>"$WORK/err"
	assert_contains "$WORK/err" "$WORK/$clean"
	assert_equal "$(wc -l <"$WORK/err")" 1
}

test_the_config_file_is_found_and_flags_win() {
	write_config "$WORK/.config/gpu-overlay/config" '[sampling]\ninterval = 100\n'
	write_config "$WORK/xdg/gpu-overlay/config" '[sampling]\ninterval = 200\n'
	write_config "$WORK/a=b" '[sampling]\nperiod = 300000\n'
	unset SUDO_UID SUDO_GID SUDO_USER XDG_CONFIG_HOME
	export HOME=$WORK
	assert_equal "$(first_interval_ns)" 100000000
	export XDG_CONFIG_HOME=$WORK/xdg
	assert_equal "$(first_interval_ns)" 200000000
	assert_equal "$(first_interval_ns --config "$WORK/a=b")" 300000000
	assert_equal "$(first_interval_ns -c sampling.frequency=2.5)" 400000000
	assert_equal "$(first_interval_ns --interval 600 --config "$WORK/a=b")" 600000000
	XDG_CONFIG_HOME=$WORK/empty
	assert_equal "$(first_interval_ns)" 500000000
}

test_one_hotkey_for_two_actions_is_a_warning_that_names_the_winner() {
	write_config "$WORK/keys" '[keys]\nscreenshot = F9\nbreakdown = f9\n'
	first_interval_ns -c "$WORK/keys" >/dev/null 2>"$WORK/err"
	assert_contains "$WORK/err" "--breakdown-key (keys.breakdown) and --screenshot-key \
(keys.screenshot) share the hotkey f9, and breakdown wins"
	first_interval_ns --screenshot-key F9 -c "$WORK/keys" >/dev/null 2>"$WORK/err"
	assert_contains "$WORK/err" "screenshot wins: give breakdown another key"
	first_interval_ns --screenshot-key F10 -c "$WORK/keys" >/dev/null 2>"$WORK/err"
	assert_lacks "$WORK/err" hotkey
}

test_a_bad_config_file_exits_with_1() {
	write_config "$WORK/bad" '[window]\n\nscale = big\n'
	assert_status 1 "$OVERLAY" --demo -c "$WORK/bad" 2>"$WORK/err"
	assert_contains "$WORK/err" "$WORK/bad:3: scale cannot be 'big'"
	assert_status 1 "$OVERLAY" --demo -c "$WORK/missing" 2>"$WORK/err"
	assert_contains "$WORK/err" "$WORK/missing: No such file"
	assert_status 1 "$OVERLAY" --demo -c "$WORK" 2>"$WORK/err"
	assert_contains "$WORK/err" "Is a directory"
	assert_status 1 "$OVERLAY" --demo -c <(yes '#') 2>"$WORK/err"
	assert_contains "$WORK/err" "larger than 1 MiB"
}

run_tests "$@"
