#!/bin/bash
# `record`, through the real kernel where that matters and from the demo where it does not.
. tests/support/harness.sh
. tests/support/kernel.sh
. tests/support/app.sh

start_recording() {
	launch /dev/null "$WORK/err" "$OVERLAY" record -o "$WORK/perf.data" --interval 100 "$@"
	RUNNING=$STARTED
	wait_until test -s "$WORK/perf.data"
}

write_report() {
	"$OVERLAY" report --json "$WORK/perf.data" >"$WORK/report"
}

has_waits() {
	write_report && jq -e "[.clients[].waits] | add >= $1" "$WORK/report" >/dev/null
}

has_ended() {
	! grep -qE '^State:.[^Z]' "/proc/$1/status"
}

test_report_and_perf_script_agree_with_the_run_under_load() {
	add_probes
	launch "$WORK/early" "$WORK/err" "$CLIENT" --name early --requests 200 --gate "$WORK/gate" --linger
	wait_until grep -qx early "/proc/$STARTED/comm"
	start_recording --summary "$WORK/summary"
	touch "$WORK/gate"
	load_kernel
	wait_until test -s "$WORK/early"
	stop_overlay
	write_report
	assert_same_totals "$WORK/summary" "$WORK/report"
	assert_load_is_in "$WORK/report" "$WORK/perf.data"
	assert_equal "$(grep -cE '^ *early .*i915_request_add' "$WORK/script")" 200
	assert_json "$WORK/report" '.notes | all(test("cut off") | not)'
}

# There clock_gettime() is offset, and the kernel's events are not.
test_a_time_namespace_changes_no_figure() {
	local offset started
	add_probes
	unshare --time true || skip "this kernel has no time namespaces"
	for offset in 100000 -10; do
		rm -f "$WORK/perf.data"
		started=$SECONDS
		launch /dev/null "$WORK/err" unshare --time --fork --kill-child=INT --monotonic="$offset" \
			"$OVERLAY" record -o "$WORK/perf.data" --interval 100
		wait_until test -s "$WORK/perf.data"
		"$CLIENT" --requests 20 --wait-us 100 >/dev/null
		wait_until has_waits 20
		assert_json "$WORK/report" ".late_events == 0 and .duration_ns < ($SECONDS - $started + 1) * 1e9"
		pkill -INT -P "$STARTED"
		await_exit "$STARTED"
	done
}

test_a_killed_recording_gives_what_was_written() {
	add_probes
	start_recording
	"$CLIENT" --requests 500 --wait-us 20 >/dev/null
	wait_until has_waits 500
	local capture
	capture=$(pgrep -P "$RUNNING")
	kill -KILL "$RUNNING"
	await_exit "$RUNNING" 137
	write_report
	assert_json "$WORK/report" '.clients[0] | .requests == 500 and .waits == 500'
	assert_json "$WORK/report" '.notes | any(test("cut off"))'
	wait_until has_ended "$capture"
}

test_it_holds_no_command_line_environment_or_bystander() {
	add_probes
	cp /bin/true "$WORK/by-stander"
	start_recording
	"$WORK/by-stander"
	SECRET=in-environment launch "$WORK/truth" "$WORK/err" "$CLIENT" --name visible --wait-us 100 \
		--linger -- true in-arguments
	wait_until has_waits 1
	stop_overlay
	assert_contains "$WORK/perf.data" visible
	local secret
	for secret in by-stander in-arguments in-environment "$TOOLS"; do
		assert_lacks "$WORK/perf.data" "$secret"
	done
}

test_a_pipe_into_replay_shows_the_run_while_it_goes_on() {
	add_probes
	mkfifo "$WORK/pipe"
	launch "$WORK/pipe" "$WORK/err" "$OVERLAY" record -o - --interval 100 --summary "$WORK/recorded"
	local recorder=$STARTED
	: >"$WORK/lines"
	launch "$WORK/lines" "$WORK/err" sh -c "exec '$OVERLAY' replay - --json --interval 100 \
		--summary '$WORK/summary' <'$WORK/pipe'"
	wait_until has_lines "$WORK/lines" 1
	"$CLIENT" --name remote --requests 300 --wait-us 100 >/dev/null
	wait_until grep -q remote "$WORK/lines"
	kill "$recorder"
	await_exit "$recorder"
	await_exit "$STARTED"
	assert_json "$WORK/summary" '.clients[0].waits == 300'
	assert_same_totals "$WORK/recorded" "$WORK/summary"
}

test_it_ends_when_replay_does() {
	"$OVERLAY" record --demo -o - | "$OVERLAY" replay - --json --duration 1 >"$WORK/lines"
}

test_it_shows_progress_on_a_terminal_only() {
	local command="'$OVERLAY' record --demo --force -o '$WORK/perf.data' --interval 100 --duration 0.3"
	script -qec "$command" /dev/null >"$WORK/terminal"
	assert_contains "$WORK/terminal" "Recording 200 ms"
	sh -c "$command" 2>"$WORK/err"
	assert_lacks "$WORK/err" $'\r'
	assert_contains "$WORK/err" "recorded 300 ms"
	assert_status 2 script -qec "'$OVERLAY' record --demo -o -" /dev/null
}

test_an_old_recording_is_replaced_only_when_asked_and_measuring_works() {
	echo earlier >"$WORK/perf.data"
	assert_status 1 "$OVERLAY" record --demo -o "$WORK/perf.data" 2>"$WORK/err"
	assert_contains "$WORK/err" --force
	assert_status 1 "$OVERLAY" record --force --gpu card99 -o "$WORK/perf.data"
	assert_equal "$(cat "$WORK/perf.data")" earlier
}

test_a_full_disk_ends_it_with_a_file_that_can_be_read() {
	small_disk "$WORK/disk" 200k
	assert_status 1 "$OVERLAY" record --demo --speed 100 -o "$WORK/disk/perf.data" 2>"$WORK/err"
	assert_contains "$WORK/err" "No space left"
	"$OVERLAY" report --json "$WORK/disk/perf.data" >"$WORK/report"
	assert_json "$WORK/report" '.events > 0 and (.notes | any(test("cut off")))'
}

run_tests "$@"
