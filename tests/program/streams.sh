#!/bin/bash
# --json, --summary, --screenshot and --duration, and readers and disks that let them down.
. tests/support/harness.sh
. tests/support/kernel.sh
. tests/support/app.sh

test_intervals_tile_the_run_and_add_up_to_the_summary() {
	"$OVERLAY" --demo --json --speed 20 --duration 0.5 --summary "$WORK/summary" >"$WORK/lines"
	assert_whole_lines "$WORK/lines"
	assert_json "$WORK/lines" -s --slurpfile total "$WORK/summary" '
		def sums: [.[].clients[] | [.requests, .waits, .wait_total_ns, .blocked_ns]] |
			transpose | map(add);
		length == 20 and all(.demo and .duration_ns == 500000000) and
		[.[].start_ns] == [$total[0].start_ns + range(20) * 500000000] and
		sums == ($total | sums)'
}

test_a_signal_leaves_whole_lines_a_summary_and_a_picture() {
	local signal
	for signal in TERM INT HUP; do
		rm -f "$WORK"/{pipe,lines,summary,panel.png}
		mkfifo "$WORK/pipe"
		touch "$WORK/lines"
		launch "$WORK/lines" "$WORK/err" cat "$WORK/pipe"
		local reader=$STARTED
		launch "$WORK/pipe" "$WORK/err" env --default-signal "$OVERLAY" --demo --json \
			--speed 200 --summary "$WORK/summary" --screenshot "$WORK/panel.png"
		wait_until has_lines "$WORK/lines" 20
		kill -"$signal" "$STARTED"
		await_exit "$STARTED"
		await_exit "$reader"
		assert_whole_lines "$WORK/lines"
		assert_json "$WORK/summary" '.clients[0].name == "Racer.exe"'
		assert_png "$WORK/panel.png"
	done
}

test_a_closed_pipe_ends_it_quietly_with_the_summary() {
	"$OVERLAY" --demo --json --interval 50 --summary "$WORK/summary" 2>"$WORK/err" |
		head -n 1 >"$WORK/lines"
	assert_whole_lines "$WORK/lines"
	assert_json "$WORK/summary" '.events > 0'
	assert_equal "$(cat "$WORK/err")" ""
}

test_a_stalled_reader_holds_up_nothing_and_gets_no_half_line() {
	mkfifo "$WORK/pipe"
	launch "$WORK/pipe" "$WORK/err" "$OVERLAY" --demo --json --speed 100 --interval 20 \
		--summary "$WORK/summary" --output-dir "$WORK/saved"
	RUNNING=$STARTED
	exec 3<"$WORK/pipe"
	wait_until read -rt 0 -u 3
	sleep 1
	save_bundle
	stop_overlay
	cat <&3 >"$WORK/lines"
	assert_whole_lines "$WORK/lines"
	assert_contains "$WORK/err" "nothing reads standard output"
	assert_json "$WORK/summary" '.events > 0'
}

test_a_slow_reader_of_a_replay_loses_nothing() {
	"$OVERLAY" record --demo -o "$WORK/demo.data" --speed 100 --duration 0.1
	"$OVERLAY" replay "$WORK/demo.data" --json --speed 1000 --interval 10 |
		(sleep 1.5 && cat) >"$WORK/lines"
	assert_equal "$(wc -l <"$WORK/lines")" 1000
}

test_a_full_disk_is_an_error_and_leaves_no_half_file() {
	assert_status 1 "$OVERLAY" --demo --json --interval 50 >/dev/full 2>"$WORK/err"
	assert_contains "$WORK/err" "No space left"
	small_disk "$WORK/disk" 8k
	echo '{"earlier":1}' >"$WORK/disk/summary"
	assert_status 1 "$OVERLAY" --demo --display none --speed 20 --duration 0.1 \
		--summary "$WORK/disk/summary" --screenshot "$WORK/disk/panel.png" --force 2>"$WORK/err"
	assert_equal "$(grep -c "No space left" "$WORK/err")" 2
	assert_equal "$(ls -A "$WORK/disk")" summary
	assert_json "$WORK/disk/summary" '.earlier == 1'
}

test_a_file_that_cannot_be_written_is_refused_before_the_run() {
	assert_status 1 "$OVERLAY" --demo --summary "$WORK/missing/summary" 2>"$WORK/err"
	assert_contains "$WORK/err" "$WORK/missing/summary"
	echo earlier >"$WORK/panel.png"
	assert_status 1 "$OVERLAY" --demo --screenshot "$WORK/panel.png" 2>"$WORK/err"
	assert_contains "$WORK/err" "exists already"
	assert_equal "$(cat "$WORK/panel.png")" earlier
}

test_closed_standard_streams_harm_no_file() {
	"$OVERLAY" --demo --display none --duration 0.1 --summary "$WORK/summary" <&- >&- 2>&-
	assert_json "$WORK/summary" '.demo'
}

run_tests "$@"
