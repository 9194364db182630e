#!/bin/bash
# Recording a game: `run -o`, `record -- COMMAND`, and the key and `ctl record` while playing.
. tests/support/harness.sh
. tests/support/kernel.sh
. tests/support/app.sh
. tests/support/x11.sh

readonly KEY_F9=75

report() {
	"$OVERLAY" report --json "$@" >"$WORK/report"
}

assert_whole() {
	assert_json "$WORK/report" '.notes | all(test("cut off") | not)'
}

test_a_game_without_privilege_is_recorded_as_it_was_summarised() {
	start_x
	share_with_nobody
	cp "$TOOLS/x11_game" "$WORK"
	local command figures='.headline.name, (.clients[0] | .frames, .frame_mean_ns)'
	for command in run record; do
		"${AS_NOBODY[@]}" "$OVERLAY" $command -o "$WORK/$command.data" --summary "$WORK/summary" -- \
			"$WORK/x11_game" --period 20 --frames 40 >/dev/null
		report "$WORK/$command.data"
		assert_json "$WORK/report" '.headline.name == "x11_game" and .clients[0].frames > 20'
		assert_equal "$(jq "$figures" "$WORK/report")" "$(jq "$figures" "$WORK/summary")"
		assert_whole
	done
}

test_every_event_of_the_game_is_recorded_and_its_status_passed_on() {
	add_probes
	local command
	for command in run record; do
		assert_status 7 "$OVERLAY" $command -o "$WORK/$command.data" -- \
			sh -c "'$CLIENT' --name racer --requests 50 --wait-us 200; exit 7"
		report "$WORK/$command.data"
		assert_json "$WORK/report" '.headline.name == "racer" and
			(.clients[0] | .requests == 50 and .waits == 50)'
	done
}

test_record_alone_needs_nothing_to_trace() {
	start_x
	start_game --period 10 --focus
	"$OVERLAY" record --tracefs "$WORK" --duration 1 -o "$WORK/data"
	report "$WORK/data"
	assert_json "$WORK/report" '.clients[0] | .name == "x11_game" and .frames > 0'
}

test_no_file_is_replaced_and_only_record_then_leaves_the_command_out() {
	echo earlier >"$WORK/a.perf.data"
	"$OVERLAY" run -o "$WORK/a.perf.data" -- true 2>"$WORK/err"
	assert_contains "$WORK/err" "recording to $WORK/a-2.perf.data"
	report "$WORK/a-2.perf.data"
	assert_status 7 "$OVERLAY" run -o "$WORK/missing/a" -- sh -c 'exit 7'
	assert_status 1 "$OVERLAY" record -o "$WORK/a.perf.data" -- touch "$WORK/ran"
	[ ! -e "$WORK/ran" ]
	assert_equal "$(<"$WORK/a.perf.data")" earlier
	"$OVERLAY" run --force -o "$WORK/a.perf.data" -- true
	report "$WORK/a.perf.data"
}

test_a_failed_write_fails_record_and_costs_the_game_nothing() {
	assert_status 1 "$OVERLAY" record -o /dev/full -- touch "$WORK/ran" 2>"$WORK/err"
	assert_contains "$WORK/err" "No space left"
	[ -e "$WORK/ran" ]
	"$OVERLAY" run -o /dev/full -- true
	assert_status 2 "$OVERLAY" run -o - -- true
	assert_status 2 "$OVERLAY" record -o "$WORK/data" true
}

# Without its flight recorder, and with intervals far longer than the test.
test_ctl_records_exactly_what_lies_between_two_calls() {
	add_probes
	launch /dev/null "$WORK/err" "$OVERLAY" --display none --interval 600000 --flight-seconds 0 \
		--output-dir "$WORK/saved"
	wait_until "$OVERLAY" ctl breakdown
	"$CLIENT" --name before --requests 5
	"$OVERLAY" ctl record 2>"$WORK/answer"
	assert_contains "$WORK/answer" "recording to $WORK/saved/"
	"$CLIENT" --name during --requests 300 --wait-us 50
	"$OVERLAY" ctl record 2>"$WORK/answer"
	"$CLIENT" --name after --requests 5
	assert_contains "$WORK/answer" "0 lost"
	report "$WORK"/saved/*.perf.data
	assert_json "$WORK/report" '[.clients[] | [.name, .requests, .waits]] == [["during", 300, 300]]'
	assert_whole
}

test_the_key_records_a_game_that_was_named_long_before() {
	start_x
	start_game --period 10 --focus
	start_overlay --display x11
	wait_until grep -q x11_game "$WORK/lines"
	press $KEY_SHIFT_R $KEY_F9
	wait_until has_said "recording to"
	await_intervals 5
	press $KEY_SHIFT_R $KEY_F9
	wait_until has_said recorded
	press $KEY_SHIFT_R $KEY_F9
	wait_until has_said "recording to" 2
	await_intervals 5
	stop_overlay
	local file count=0
	for file in "$WORK"/saved/*.perf.data; do
		report "$file"
		assert_json "$WORK/report" '.headline.name == "x11_game" and .clients[0].frames > 0'
		assert_whole
		count=$((count + 1))
	done
	assert_equal $count 2
}

test_the_panel_is_marked_while_it_records() {
	launch "$WORK/out" "$WORK/err" "$OVERLAY" --demo --display terminal --interval 100 \
		--output-dir "$WORK/saved"
	wait_until test -s "$WORK/out"
	assert_lacks "$WORK/out" REC
	"$OVERLAY" ctl record
	wait_until grep -q REC "$WORK/out"
	"$OVERLAY" ctl record
	local size
	size=$(stat -c %s "$WORK/out")
	wait_until has_lines "$WORK/out" $(($(wc -l <"$WORK/out") + 50))
	tail -c +"$size" "$WORK/out" >"$WORK/later"
	assert_lacks "$WORK/later" REC
}

test_ctl_says_why_it_cannot_record() {
	touch "$WORK/file"
	start_overlay --demo --output-dir "$WORK/file/saved"
	assert_status 1 "$OVERLAY" ctl record 2>"$WORK/answer"
	assert_contains "$WORK/answer" "Not a directory"
}

test_a_stuck_file_stops_no_panel_and_every_event_is_there_or_counted() {
	add_probes
	mkfifo "$WORK/pipe"
	start sh -c "exec <'$WORK/pipe'; until [ -e '$WORK/go' ]; do sleep 0.05; done; cat >'$WORK/data'"
	local reader=$STARTED
	launch "$WORK/lines" "$WORK/err" "$OVERLAY" run --display none --json --interval 100 \
		--summary "$WORK/summary" -o "$WORK/pipe" -- sh -c "
		'$CLIENT' --name racer --requests 100000 --rate 50000 >'$WORK/truth'
		until [ -e '$WORK/go' ]; do sleep 0.05; done"
	at_end touch "$WORK/go"
	wait_until test -s "$WORK/truth"
	await_intervals 5
	touch "$WORK/go"
	await_exit "$STARTED"
	await_exit "$reader"
	report "$WORK/data"
	assert_json "$WORK/report" '.lost_events > 0 and .clients[0].requests + .lost_events >= 100000'
	assert_whole
}

run_tests "$@"
