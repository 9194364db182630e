#!/bin/bash
# `replay`, and files from earlier releases.
. tests/support/harness.sh
. tests/support/app.sh

readonly RELEASE=tests/data/release-0.1.0

test_the_figures_are_the_same_at_any_speed_and_from_a_pipe() {
	"$OVERLAY" --demo --json --speed 10 --duration 0.2 >"$WORK/demo"
	"$OVERLAY" record --demo --speed 10 --duration 0.2 -o - | tee "$WORK/perf.data" |
		"$OVERLAY" replay - --json --speed 1000 --screenshot "$WORK/fast.png" >"$WORK/fast"
	"$OVERLAY" replay "$WORK/perf.data" --json --speed 4 --screenshot "$WORK/slow.png" >"$WORK/slow"
	assert_json "$WORK/demo" -s 'length == 4'
	cmp "$WORK/demo" "$WORK/slow"
	cmp "$WORK/demo" "$WORK/fast"
	cmp "$WORK/slow.png" "$WORK/fast.png"
}

# Without --foreground, timeout follows its SIGTERM with a SIGCONT: see end_process.
test_it_runs_no_faster_than_asked() {
	"$OVERLAY" record --demo --speed 10 --duration 0.2 -o "$WORK/perf.data"
	assert_status 124 timeout --foreground 1 "$OVERLAY" replay "$WORK/perf.data" --display none
	assert_status 124 timeout --foreground 0.4 "$OVERLAY" replay "$WORK/perf.data" --display none \
		--speed 4
}

test_a_long_silence_passes_as_one_interval() {
	local time
	for time in 100 100000; do
		echo "game-7 [000] $time.000000: i915_request_add: dev=0, engine=0:0, ctx=1, seqno=$time"
	done >"$WORK/trace"
	"$OVERLAY" replay "$WORK/trace" --json --speed 10 >"$WORK/lines"
	assert_json "$WORK/lines" -s 'length <= 3 and ([.[].clients[].requests] | add) == 2'
}

test_what_is_no_recording_is_refused_and_leaves_no_files() {
	head -c 5000 "$OVERLAY" >"$WORK/program"
	local input
	for input in "$WORK/program" "$WORK/missing" "$WORK"; do
		assert_status 1 "$OVERLAY" replay "$input" --display none --summary "$WORK/summary"
		[ ! -e "$WORK/summary" ]
	done
}

# assert_draws TRACE REQUESTS NAME
assert_draws() {
	local trace=$PUBLIC_DATA/i915/$1
	"$OVERLAY" replay "$trace" --display terminal --speed 100 --summary "$WORK/summary" \
		--screenshot "$WORK/$1.png" >"$WORK/panel"
	"$OVERLAY" report --json "$trace" >"$WORK/report"
	assert_same_totals "$WORK/summary" "$WORK/report"
	assert_json "$WORK/summary" "[.clients[].requests] | add == $2"
	assert_contains "$WORK/panel" "$3"
	assert_png "$WORK/$1.png"
}

test_it_draws_real_i915_traces() {
	need_public_data
	assert_draws h264enc-waits.log 198 h264encode
	assert_draws h264encode-low-level.txt 1018 Xorg
	assert_draws ffmpeg-tiny.txt 4 ffmpeg
	assert_equal "$(cksum "$WORK"/*.png | sort -uk 1,1 | wc -l)" 3
}

test_a_recording_of_the_first_release_still_opens() {
	"$OVERLAY" report --json "$RELEASE/recording.perf.data" >"$WORK/report"
	assert_same_totals "$RELEASE/summary.json" "$WORK/report"
	assert_json "$WORK/report" --slurpfile old "$RELEASE/summary.json" '
		def kept: [.lost_events, (.gpus[0] | .name, .driver),
			(.stalls[0] | .duration_ns, .behind[0].name),
			(.clients[0] | .frames, .memory_bytes, .threads[0].name)];
		kept == ($old[0] | kept) and (kept | all(. != null))'
	"$OVERLAY" replay "$RELEASE/recording.perf.data" --speed 100 --display terminal >"$WORK/panel"
	assert_contains "$WORK/panel" Racer.exe
}

test_a_stored_recording_keeps_the_causes_of_its_hitches() {
	"$OVERLAY" report --json tests/data/recordings/memory-hitches.perf.data >"$WORK/report"
	assert_json "$WORK/report" '[.hitches[].cause] == ["memory", "memory", "cpu", "cpu"]'
}

test_a_config_file_of_the_first_release_still_opens() {
	"$OVERLAY" replay "$RELEASE/recording.perf.data" --config "$RELEASE/config" --speed 100 \
		--output-dir "$WORK" --json >"$WORK/lines" 2>"$WORK/err"
	assert_json "$WORK/lines" -s '.[0].duration_ns == 250000000'
	assert_equal "$(cat "$WORK/err")" ""
}

run_tests "$@"
