#!/bin/bash
# `ctl`, and who can reach its socket.
. tests/support/harness.sh
. tests/support/app.sh

test_it_saves_and_quits() {
	start_overlay --demo
	"$OVERLAY" ctl screenshot 2>"$WORK/answer"
	assert_contains "$WORK/answer" "$(echo "$WORK"/saved/*.png)"
	assert_png "$WORK"/saved/*.png
	"$OVERLAY" ctl quit
	await_exit "$RUNNING"
	assert_json "$WORK/summary" '.events > 0'
	assert_equal "$(find "$XDG_RUNTIME_DIR" -type s)" ""
}

test_a_screenshot_fails_if_any_overlay_could_not_save() {
	touch "$WORK/file"
	start_overlay --demo --output-dir "$WORK/file/saved"
	assert_status 1 "$OVERLAY" ctl screenshot 2>"$WORK/answer"
	assert_contains "$WORK/answer" "Not a directory"
	start_overlay --demo
	assert_status 1 "$OVERLAY" ctl screenshot
	assert_png "$WORK"/saved/*.png
}

test_each_of_many_screenshots_at_once_is_answered() {
	start_overlay --demo
	local askers=() asker
	for _ in 1 2 3 4 5; do
		start "$OVERLAY" ctl screenshot
		askers+=("$STARTED")
	done
	for asker in "${askers[@]}"; do await_exit "$asker"; done
}

test_it_says_when_no_overlay_runs() {
	start_overlay --demo
	kill -KILL "$RUNNING"
	await_exit "$RUNNING" 137
	assert_status 1 "$OVERLAY" ctl toggle 2>"$WORK/err"
	assert_contains "$WORK/err" "no overlay is running"
}

test_only_its_user_can_reach_the_socket() {
	share_with_nobody
	umask 0
	start_overlay --demo
	local socket
	socket=$(find "$XDG_RUNTIME_DIR" -type s)
	[ -S "$socket" ]
	assert_status 1 "${AS_NOBODY[@]}" test -e "$socket"
	assert_status 1 "${AS_NOBODY[@]}" "$OVERLAY" ctl quit
	await_intervals 2
	"$OVERLAY" ctl quit
	await_exit "$RUNNING"
}

test_a_folder_made_by_another_user_is_not_used() {
	share_with_nobody
	"${AS_NOBODY[@]}" mkdir -m 700 "$XDG_RUNTIME_DIR/gpu-overlay-0"
	start_overlay --demo
	assert_contains "$WORK/err" "is not a private folder"
	assert_equal "$(find "$XDG_RUNTIME_DIR" -type s)" ""
	stop_overlay
}

run_tests "$@"
