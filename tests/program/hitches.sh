#!/bin/bash
# Hitches of known causes, through the real scheduler. bench/hitches.sh is the long pass.
# shellcheck disable=SC2016
. tests/support/harness.sh
. tests/support/kernel.sh
. tests/support/app.sh
. tests/support/x11.sh
. tests/support/hitches.sh

# Other tests share the machine, and can truly hold the game up, so one in four may differ.
test_each_cause_is_found_live_and_again_in_the_recording() {
	need_kernel
	start_x 64x64
	play_hitches 52
	score_hitches >"$WORK/scores"
	assert_json "$WORK/scores" -s 'group_by(.cause) | length == 10 and
		all((map(select(.outcome == "right")) | length) >= length * 3 / 4)'
	assert_json "$WORK/scores" -s 'any(.chained and .hitch.parts[0].through == ["hitch_game", "JobWorker"])'
	assert_json "$WORK/scores" -s 'any(.cause == "cpu" and (.hitch.parts[0].detail | startswith("libm.")))'
	assert_json "$WORK/summary" 'all(.hitches[]; (.parts | map(.ns) | add) == .duration_ns)'
	assert_contains "$WORK/err" "Keep the shader cache on"

	"$OVERLAY" report --json --png "$WORK/timeline.png" "$WORK/game.data" >"$WORK/report"
	assert_png "$WORK/timeline.png"
	assert_equal "$(jq -c .hitches "$WORK/report")" "$(jq -c .hitches "$WORK/summary")"

	perf script -i "$WORK/game.data" -F event,trace >"$WORK/script"
	assert_contains "$WORK/script" "library=libm."
	assert_contains "$WORK/script" "state=4, library=" # sampled in the kernel's work on a read
	assert_lacks "$WORK/script" /lib
	assert_lacks "$WORK/script" hitch_game.
}

test_polling_for_another_thread_is_not_called_sleep() {
	need_kernel
	start_x 64x64
	play_hitches 8 polling
	score_hitches >"$WORK/scores"
	assert_json "$WORK/scores" -s 'all(.hitch.cause != "sleep") and
		any(.hitch.summary // "" | contains("unexplained: polling"))'
}

test_frames_that_name_no_thread_are_explained_too() {
	need_kernel
	start_x 64x64
	"$OVERLAY" run --display none --summary "$WORK/summary" -- "$TOOLS/x11_game" --damage \
		--period 10 --slow-every 20 --slow 150 --frames 130 >/dev/null
	assert_json "$WORK/summary" '.clients[0].frame_source == "x_damage" and
		([.hitches[] | select(.cause == "sleep" and .parts[0].thread == "x11_game")] | length >= 4)'
}

is_frozen_for() {
	head -n -1 "$WORK/lines" |
		jq -se "any(.[].hitches[]; .open and .cause == \"stopped\" and .duration_ns > $1)" >/dev/null
}

test_a_freeze_is_told_and_saved_while_it_lasts() {
	need_kernel
	start_x 64x64
	start_game --period 10 --focus
	start_overlay --pid "$GAME_PID" --capture-stalls 900
	await_intervals 10
	kill -STOP "$GAME_PID"
	wait_until is_frozen_for 1e9
	wait_until has_said Saved
	kill -CONT "$GAME_PID"
	await_intervals 5
	stop_overlay
	assert_json "$WORK/summary" '.hitches[0] | .cause == "stopped" and .duration_ns > 1e9 and (.open | not)'
	assert_contains "$WORK"/saved/*.md "freeze, with no frame since"
}

test_without_privilege_hitches_are_listed_with_no_cause() {
	start_x 64x64 -ac
	share_with_nobody
	cp "$TOOLS/x11_game" "$WORK"
	"${AS_NOBODY[@]}" "$OVERLAY" run --display none --summary "$WORK/summary" -- \
		"$WORK/x11_game" --period 10 --slow-every 20 --slow 150 --frames 130 >/dev/null 2>"$WORK/err"
	assert_json "$WORK/summary" '(.hitches | length >= 4) and all(.hitches[]; .cause == "unknown")'
	assert_contains "$WORK/err" "No causes, as the scheduler was not traced"
}

run_tests "$@"
