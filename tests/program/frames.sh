#!/bin/bash
# Frame times and focus from a stand-in game's Present events.
. tests/support/harness.sh
. tests/support/app.sh
. tests/support/x11.sh

# latest_line FILTER
latest_line() {
	[ "$(tail -n 2 "$WORK/lines" | head -n 1 | jq "$1")" = true ]
}

only_frames_are_of() {
	latest_line "[.clients[] | select(.frames > 0).pid] == [$1]"
}

# play_and_compare FRAMES: the mean must be within 2% of the game's own for the same frames.
play_and_compare() {
	wait_until only_frames_are_of "$GAME_PID"
	wait_until awk -v count="$1" 'END { exit NR < count }' "$GAME_LOG"
	kill -STOP "$GAME_PID"
	wait_until latest_line '[.clients[] | select(.frames > 0)] == []'
	stop_overlay
	local frames mean
	frames=$(jq ".clients[] | select(.pid == $GAME_PID).frames" "$WORK/summary")
	mean=$(grep '^frame' "$GAME_LOG" | tail -n "$frames" | awk '{ s += $2 } END { print s / NR }')
	assert_json "$WORK/summary" --argjson mean "$mean" "
		[.clients[] | select(.frames > 0)] | length == 1 and (.[0] |
			.pid == $GAME_PID and .name == \"x11_game\" and .frames > $1 / 2 and
			(.frame_mean_ns / \$mean - 1 | fabs) < 0.02)"
}

test_mean_and_slow_frames_read_back_under_the_games_pid() {
	start_x
	start_overlay
	start_game --period 11 --slow-every 50 --slow 40
	play_and_compare 400
	assert_json "$WORK/summary" '.clients[0] |
		(.frame_mean_ns / 11580000 - 1 | fabs) < 0.02 and
		.frame_p99_ns > 38000000 and .frame_low_ns > 38000000'
	assert_json "$WORK/summary" '.late_events == 0'
}

test_frames_faster_than_the_socket_holds_are_all_counted() {
	start_x
	start_game --period 1
	start_overlay --interval 1000
	play_and_compare 3000
	assert_json "$WORK/lines" -s 'any(.[].clients[]; .frames > 900 and .frames < 1100)'
}

test_follows_focus_child_windows_and_recreated_windows() {
	start_x
	start_openbox
	start_game --period 10 --geometry 300x300+0+0
	local first=$GAME_PID first_window=$GAME_WINDOW
	start_overlay
	wait_until only_frames_are_of "$first"

	start_game --period 10 --geometry 300x300+400+0 --child
	wait_until only_frames_are_of "$GAME_PID"
	latest_line ".headline.pid == $GAME_PID"

	xdotool windowactivate "$first_window"
	wait_until only_frames_are_of "$first"

	kill -USR1 "$GAME_PID"
	wait_until only_frames_are_of "$GAME_PID"
}

test_chosen_process_and_its_children_are_watched_without_the_focus() {
	start_x
	start_openbox
	mkfifo "$WORK/go"
	# shellcheck disable=SC2016
	start bash -c 'read -r <"$1"; "$0" --period 10 --child >"$2" & echo $! >"$2.pid"; wait' \
		"$TOOLS/x11_game" "$WORK/go" "$WORK/chosen"
	start_overlay --pid "$STARTED"
	echo >"$WORK/go"
	wait_until grep -qs ready "$WORK/chosen"
	local chosen
	chosen=$(<"$WORK/chosen.pid")
	at_end kill "$chosen"
	start_game --geometry 100x100+0+0 --unmanaged --focus
	await_intervals 4
	wait_until only_frames_are_of "$chosen"
}

# The game draws on for a moment after it is minimised, and its child window hears of neither.
test_time_spent_minimised_is_not_a_frame() {
	start_x
	start_game --period 10 --child
	start_overlay --pid "$GAME_PID"
	wait_until only_frames_are_of "$GAME_PID"
	xdotool windowunmap --sync "$GAME_WINDOW"
	await_intervals 2
	kill -STOP "$GAME_PID"
	await_intervals 30
	xdotool windowmap --sync "$GAME_WINDOW"
	kill -CONT "$GAME_PID"
	wait_until only_frames_are_of "$GAME_PID"
	stop_overlay
	assert_json "$WORK/summary" '
		.duration_ns - (.clients[0] | .frames * .frame_mean_ns) > 2500000000'
}

test_game_that_presents_nothing_has_no_frames_and_a_note() {
	start_x
	start_game --focus
	start_overlay
	wait_until latest_line 'any(.notes[]; contains("drawing"))'
	latest_line 'all(.clients[]; .frames == null)'
	start_game --focus --period 10
	wait_until only_frames_are_of "$GAME_PID"
	latest_line 'any(.notes[]; contains("drawing")) | not'
}

test_server_without_the_extensions_is_noted() {
	start_x 640x480 -extension X-Resource
	start_overlay
	wait_until latest_line 'any(.notes[]; contains("lacks the X-Resource"))'
}

test_server_that_goes_away_is_noted_and_measuring_goes_on() {
	start_x
	start_game --period 10
	start_overlay
	wait_until only_frames_are_of "$GAME_PID"
	end_process "$X_PID"
	wait_until latest_line 'any(.notes[]; contains("X server went away"))'
	stop_overlay
	assert_json "$WORK/summary" '.clients[0].frames > 0'
}

run_tests "$@"
