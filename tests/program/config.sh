#!/bin/bash
# The config file of an overlay that is running.
. tests/support/harness.sh
. tests/support/app.sh
. tests/support/x11.sh

# edit TEXT: as editors save, by renaming, and until the overlay has said what it made of it.
edit() {
	local before
	before=$(grep -ac 'read again\|old settings' "$WORK/err" || true)
	mkdir -p "$XDG_CONFIG_HOME/gpu-overlay"
	printf %b "$1" >"$WORK/draft"
	mv "$WORK/draft" "$XDG_CONFIG_HOME/gpu-overlay/config"
	wait_until has_said 'read again\|old settings' $((before + 1))
}

interval_is() {
	[ "$(tail -n 1 "$WORK/lines" | jq .duration_ns)" = "${1}000000" ]
}

start_demo() {
	launch "$WORK/lines" "$WORK/err" "$OVERLAY" --demo --display none --json "$@"
	wait_until test -s "$WORK/lines"
}

test_an_edit_moves_and_changes_the_panel_and_a_wrong_one_changes_nothing() {
	start_x
	start_game
	start_panel
	wait_until panel_is "PANEL_X > 640 && PANEL_WIDTH > 300"
	edit 'position = bottom-left\nlayout = minimal\ntoggle = ctrl+a\ncolours = background=0000ff\nopacity = 1\n'
	wait_until panel_is "PANEL_X < 100 && PANEL_Y > 360 && PANEL_WIDTH <= 260"
	(($("$TOOLS/pixels" count "$WORK/screen.png" 0000ff) > 1000))

	edit 'position = top-left\nlayout = tiny\n'
	assert_contains "$WORK/err" "config:2: layout cannot be 'tiny'"
	edit 'position = top-left\nmonitor = DP-9\n'
	has_said "The old settings stay" 2
	await_intervals 2
	panel_is "PANEL_X < 100 && PANEL_Y > 360 && PANEL_WIDTH <= 260"
	press $KEY_CTRL_L $KEY_A
	wait_until panel_is_gone

	# What a key has done stays, and what the file no longer says is as by default.
	edit 'scale = 1\n'
	await_intervals 2
	panel_is_gone
	press $KEY_SHIFT_R $KEY_F6
	wait_until panel_is "PANEL_X > 640 && PANEL_WIDTH > 300"
}

test_a_games_section_holds_while_the_panel_shows_that_game() {
	start_x
	start_game --period 10 --focus
	printf '[game x11_game]\nposition = top-left\n[game other]\nhidden = yes\n' >"$WORK/own"
	start_overlay --display x11 --tracefs "$WORK" --config "$WORK/own"
	wait_until panel_is "PANEL_X < 100"
	cp "$TOOLS/x11_game" "$WORK/third"
	start "$WORK/third" --period 10 --focus >/dev/null
	wait_until panel_is "PANEL_X > 640"
}

test_it_follows_a_link_and_a_removal_and_says_what_needs_a_restart() {
	leave_desktop
	mkdir -p "$XDG_CONFIG_HOME/gpu-overlay"
	echo 'interval = 50' >"$WORK/target"
	ln -s "$WORK/target" "$XDG_CONFIG_HOME/gpu-overlay/config"
	start_demo
	printf 'interval = 70\nring-kib = 64\n' >"$WORK/target"
	wait_until interval_is 70
	assert_contains "$WORK/err" "ring-kib needs a restart"
	rm "$WORK/target"
	wait_until interval_is 500
}

test_run_goes_on_with_the_right_keys_and_names_the_wrong_one() {
	start_x
	printf 'opacity = 80\nposition = top-left\n' >"$WORK/own"
	launch /dev/null "$WORK/err" "$OVERLAY" run --config "$WORK/own" -- "$TOOLS/x11_game" --period 10
	wait_until panel_is "PANEL_X < 100 && PANEL_WIDTH < 1000"
	assert_contains "$WORK/err" "own:1: opacity cannot be '80'"
}

test_a_pipe_is_read_once() {
	mkfifo "$WORK/pipe"
	start sh -c "echo 'interval = 100' >'$WORK/pipe'"
	start_demo --config "$WORK/pipe"
	await_intervals 10
	wait_until interval_is 100
	assert_lacks "$WORK/err" "read again"
}

test_a_mistake_in_a_panel_setting_stops_neither_report_nor_doctor() {
	printf '[window]\nopacity = 80\n' >"$WORK/own"
	"$OVERLAY" record -c "$WORK/own" --demo --speed 100 --duration 0.01 -o "$WORK/data"
	"$OVERLAY" report -c "$WORK/own" "$WORK/data" >"$WORK/out" 2>"$WORK/err"
	assert_contains "$WORK/out" Clients
	assert_contains "$WORK/err" "own:2: opacity cannot be '80'"
	"$OVERLAY" doctor -c "$WORK/own" >"$WORK/out" || true
	assert_contains "$WORK/out" "$(uname -r)"
	assert_status 1 "$OVERLAY" --demo --display none --duration 1 -c "$WORK/own"
}

run_tests "$@"
