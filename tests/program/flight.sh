#!/bin/bash
# The flight recorder: what the screenshot key and --capture-stalls save.
. tests/support/harness.sh
. tests/support/kernel.sh
. tests/support/app.sh

report_bundle() {
	save_bundle
	"$OVERLAY" report --json "$BUNDLE.perf.data" >"$WORK/report"
}

test_a_bundle_is_a_picture_the_events_and_a_report_under_one_name() {
	start_overlay --demo --speed 10
	await_intervals 50
	report_bundle
	assert_equal "$(find "$WORK/saved" -type f | sort | xargs)" "$BUNDLE.md $BUNDLE.perf.data $BUNDLE.png"
	assert_png "$BUNDLE.png"
	assert_json "$WORK/report" '.demo and .stalls[0].behind[0].name == "obs"'
	local text
	for text in DEMO "Simulated GPU" amdgpu Racer.exe obs "$(basename "$BUNDLE").perf.data"; do
		assert_contains "$BUNDLE.md" "$text"
	done
	assert_lacks "$BUNDLE.md" "$WORK"
}

test_the_events_equal_the_live_run_under_load() {
	add_probes
	start_overlay
	load_kernel
	report_bundle
	stop_overlay
	assert_same_totals "$WORK/summary" "$WORK/report"
	assert_load_is_in "$WORK/report" "$BUNDLE.perf.data"
	assert_contains "$BUNDLE.md" "$(uname -r)"
}

test_a_window_has_exactly_its_events_and_names_from_before_it() {
	add_probes
	start_overlay --flight-seconds 1
	launch "$WORK/truth" "$WORK/err" "$CLIENT" --name elder --seconds 60 --rate 500 --wait-us 100
	await_intervals 20
	report_bundle
	stop_overlay
	assert_json "$WORK/report" '.clients[0].name == "elder" and .duration_ns == 1000000000'
	# The intervals that lie within the window, as the live run counted them and as perf does.
	perf script -i "$BUNDLE.perf.data" --ns -F time,event | grep i915_request_add |
		sed -E 's/:.*//; s/\.//' >"$WORK/times"
	assert_json "$WORK/lines" -s --slurpfile window "$WORK/report" --slurpfile times "$WORK/times" '
		def end_ns: .start_ns + .duration_ns;
		def by_perf: . as $line | $times | map(select(. > $line.start_ns and . <= ($line | end_ns)));
		$window[0] as $saved | ($times | length) == $saved.clients[0].requests and
		(map(select(.start_ns >= $saved.start_ns and end_ns <= ($saved | end_ns))) |
			length > 0 and all(.clients[0].requests == (by_perf | length)))'
}

test_the_window_is_30_seconds_or_what_the_budget_holds() {
	start_overlay --demo --speed 100 --interval 1000
	await_intervals 40
	report_bundle
	stop_overlay
	assert_json "$WORK/report" '.duration_ns == 30e9 and .clients[0].name == "Racer.exe" and
		.gpus[0].driver == "amdgpu" and .demo'
	assert_lacks "$BUNDLE.md" --flight-mib
	start_overlay --demo --speed 100 --interval 1000 --flight-mib 1
	await_intervals 40
	report_bundle
	assert_json "$WORK/report" '.duration_ns > 1e9 and .duration_ns < 15e9 and
		any(.notes[]; contains("--flight-mib"))'
	assert_contains "$BUNDLE.md" "covers only the last"
	(($(stat -c %s "$BUNDLE.perf.data") < 2 << 20))
}

test_turned_off_it_saves_the_picture_alone() {
	start_overlay --demo --flight-seconds 0
	save_bundle
	assert_equal "$(find "$WORK/saved" -type f)" "$BUNDLE.png"
}

test_saving_loses_no_events_and_replaces_no_file() {
	add_probes
	start_overlay
	launch "$WORK/truth" "$WORK/err" "$CLIENT" --seconds 100 --rate 10000 --retire
	for _ in 1 2 3; do save_bundle; done
	kill "$STARTED"
	await_exit "$STARTED"
	stop_overlay
	assert_json "$WORK/summary" --slurpfile truth "$WORK/truth" \
		'.lost_events == 0 and .clients[0].requests == $truth[0].requests'
	assert_equal "$(find "$WORK/saved" -type f | wc -l)" 9
}

# count_captures OPTION...: over a recording of the demo, whose game stalls every 3.2 seconds.
count_captures() {
	rm -rf "$WORK/saved"
	"$OVERLAY" replay "$WORK/demo.data" --display none --speed 20 --output-dir "$WORK/saved" "$@"
	find "$WORK/saved" -name '*.md' | wc -l
}

test_stalls_are_captured_within_the_caps() {
	"$OVERLAY" record --demo --speed 100 --duration 0.15 -o "$WORK/demo.data"
	assert_equal "$(count_captures --capture-stalls 500)" 0
	assert_equal "$(count_captures --capture-stalls 10 --capture-gap 0 --capture-limit 2)" 2
	assert_equal "$(count_captures --capture-stalls 10 --capture-gap 60)" 1
}

test_a_captured_stall_is_in_its_events() {
	add_probes
	start_overlay --capture-stalls 300
	"$CLIENT" --requests 100 --wait-us 1000 --last-wait-us 400000 >/dev/null
	wait_until has_said Saved
	"$OVERLAY" report --json "$WORK"/saved/*.perf.data >"$WORK/report"
	assert_json "$WORK/report" '.stalls[0].duration_ns >= 300e6'
}

test_a_hang_is_saved_while_it_lasts_and_kept_however_old() {
	add_probes
	start_overlay --flight-seconds 0.5 --capture-stalls 30 --capture-gap 0
	launch "$WORK/truth" "$WORK/err" "$CLIENT" --name hung --thread render --hang
	wait_until has_said Saved
	assert_contains "$WORK"/saved/*.md "Still waiting"
	await_intervals 15
	assert_equal "$(find "$WORK/saved" -name '*.md' | wc -l)" 1
	report_bundle
	stop_overlay
	assert_json "$WORK/report" --slurpfile live "$WORK/summary" '.duration_ns == 5e8 and
		.late_events == 0 and (.clients[0] | .name == "hung" and .blocked_ns == 5e8) and
		(.ongoing_waits | length == 1 and .[0].duration_ns > 2e9 and
			.[0].start_ns == $live[0].ongoing_waits[0].start_ns)'
	assert_lacks "$BUNDLE.md" "None was seen"
	grep -qE 'earlier .* s .* hung ' "$BUNDLE.md"
}

test_a_wait_that_began_before_the_window_has_its_true_length() {
	add_probes
	start_overlay --flight-seconds 2
	launch "$WORK/truth" "$WORK/err" "$CLIENT" --name slow --wait-us 3000000
	await_exit "$STARTED"
	report_bundle
	stop_overlay
	assert_json "$WORK/report" --slurpfile live "$WORK/summary" '.duration_ns == 2e9 and
		(.clients[0] | .waits == 1 and .waits_discarded == 0 and .blocked_ns <= 2e9 and
			.wait_max_ns == $live[0].clients[0].wait_max_ns)'
}

test_a_full_disk_gives_a_message_and_no_half_file() {
	small_disk "$WORK/saved" 400k
	start_overlay --demo --speed 10
	await_intervals 50
	kill -USR1 "$RUNNING"
	wait_until has_said "Events not saved.*No space left"
	assert_png "$WORK"/saved/*.png
	assert_equal "$(find "$WORK/saved" -type f ! -name '*.png' ! -name '*.md')" ""
	rm "$WORK"/saved/*
	head -c 396k /dev/zero >"$WORK/saved/filler"
	kill -USR1 "$RUNNING"
	wait_until has_said "Not saved.*No space left"
	assert_equal "$(ls -A "$WORK/saved")" filler
	stop_overlay
}

test_an_unwritable_folder_is_named_on_the_panel() {
	share_with_nobody
	mkdir -m 555 "$WORK/saved"
	launch "$WORK/panel" "$WORK/err" "${AS_NOBODY[@]}" "$OVERLAY" --demo --display terminal \
		--output-dir "$WORK/saved"
	wait_until grep -q Racer "$WORK/panel"
	assert_contains "$WORK/err" "screenshots will fail"
	kill -USR1 "$STARTED"
	wait_until grep -q "Not saved" "$WORK/panel"
	assert_equal "$(ls -A "$WORK/saved")" ""
}

# Leaves $BUNDLE, from an overlay with no --output-dir.
save_by_default() {
	: >"$WORK/lines"
	launch "$WORK/lines" "$WORK/err" env -C "$WORK" HOME="$WORK/home" XDG_CONFIG_HOME= \
		"$OVERLAY" --demo --json --interval 100
	RUNNING=$STARTED
	wait_until has_lines "$WORK/lines" 1
	save_bundle
	stop_overlay
}

test_the_default_folder_is_the_pictures_folder_else_the_current_one() {
	save_by_default
	assert_equal "$(dirname "$BUNDLE")" "$WORK"
	mkdir -p "$WORK/home/.config" "$WORK/home/Mes images"
	printf '# A comment\r\nXDG_PICTURES_DIR="$HOME/Mes images"\r\n' >"$WORK/home/.config/user-dirs.dirs"
	save_by_default
	assert_equal "$(dirname "$BUNDLE")" "$WORK/home/Mes images"
}

run_tests "$@"
