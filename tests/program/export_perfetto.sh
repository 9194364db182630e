#!/bin/bash
# `export --to perfetto`, checked against the report of the same recording.
. tests/support/harness.sh

export_and_report() {
	"$OVERLAY" export --to perfetto -o "$WORK/trace.json" "$@"
	"$OVERLAY" report --json "$@" >"$WORK/report.json"
}

assert_trace() {
	assert_json "$WORK/trace.json" --slurpfile report "$WORK/report.json" '
		def ns: . * 1000 | round;
		def of(phase; category): [.traceEvents[] | select(.ph == phase and .cat == category)];
		def sum(figure): [$report[0].clients[] | figure // 0] | add;
		'"$1"
}

assert_trace_is_sound() {
	assert_trace 'of("X"; "wait") | length == sum(.waits) and
		(map(.dur | ns) | add // 0) == sum(.wait_total_ns)'
	assert_trace '(of("b"; "request") | map(.id) | unique) as $ids |
		($ids | length) == sum(.requests) and $ids == (of("e"; "request") | map(.id) | sort)'
	# On each thread, a slice ends no later than the one that it starts in.
	assert_trace '[.traceEvents[] | select(.ph == "X") |
			{pid, tid, from: (.ts | ns), to: ((.ts | ns) + (.dur | ns))}] |
		group_by([.pid, .tid]) | all(sort_by([.from, -.to]) |
			reduce .[] as $slice ({ends: [], nests: true};
				.ends |= map(select(. > $slice.from)) |
				.nests = (.nests and (.ends | all(. >= $slice.to))) |
				.ends += [$slice.to]) | .nests)'
	assert_trace '[of("s"; "arrow"), of("f"; "arrow")] | transpose |
		all(.[0].id == .[1].id and .[0].ts <= .[1].ts)'
}

test_the_demo_has_every_kind_of_event() {
	"$OVERLAY" record --demo --duration 4 -o "$WORK/demo.perf.data"
	export_and_report "$WORK/demo.perf.data"
	assert_trace_is_sound
	assert_trace '[of("X"; "wait", "running"), of("s"; "arrow"), of("I"; "vblank"),
		of("C"; "reading")] | all(length > 10)'
	assert_trace '[.traceEvents[] | select(.name == "process_name") | .args.name] |
		contains([$report[0].clients[].name])'
	assert_trace '.otherData.notes == $report[0].notes'
	assert_trace '(of("X"; "frame") | length) == sum(.frames) and
		(of("X"; "path") | map(.dur | ns) | add) == ($report[0].hitches | map(.duration_ns) | add)'
}

test_a_pid_narrows_it_as_it_does_the_report() {
	"$OVERLAY" record --demo --duration 2 -o "$WORK/demo.perf.data"
	pid=$("$OVERLAY" report --json "$WORK/demo.perf.data" | jq '.clients[0].pid')
	export_and_report --pid "$pid" "$WORK/demo.perf.data"
	assert_trace_is_sound
	assert_trace 'of("X"; "wait") | map(.pid) | unique == [$report[0].clients[].pid]'
	"$OVERLAY" export --to perfetto --pid 99 -o /dev/null "$WORK/demo.perf.data" 2>"$WORK/errors"
	assert_contains "$WORK/errors" "no GPU client has the pid 99"
}

test_a_range_narrows_it_as_it_does_the_report() {
	"$OVERLAY" record --demo --duration 2 -o "$WORK/demo.perf.data"
	export_and_report --from 0.5 --to 1 "$WORK/demo.perf.data"
	assert_trace '(of("X"; "wait") | length) == sum(.waits) and sum(.waits) > 10'
	assert_trace '$report[0] as $total | .otherData.time_origin_ns as $origin |
		[of("e"; "request"), of("I"; "vblank"), of("C"; "reading") | .[].ts |
			ns + $origin - $total.start_ns] | min >= 0 and max <= 5e8'
	assert_status 1 "$OVERLAY" export --to perfetto --from 9 -o "$WORK/late.json" \
		"$WORK/demo.perf.data" 2>"$WORK/errors"
	assert_contains "$WORK/errors" "past the end"
	[ ! -e "$WORK/late.json" ]
}

test_real_traces_with_preemption_nest() {
	need_public_data
	for trace in i915/{ffmpeg-tiny.txt,h264encode-low-level.txt,h264enc-waits.log} \
		amdgpu/perf-script.txt; do
		export_and_report "$PUBLIC_DATA/$trace"
		assert_trace_is_sound
		rm "$WORK/trace.json"
	done
}

test_losses_are_marked_and_names_stay_text() {
	local task=$'"}\\\e[2J\xff-77' request='dev=0, engine=0:0, ctx=5, seqno=9'
	cat >"$WORK/trace.txt" <<-END
		$task [000] 9.000000: i915_request_wait_begin: $request, flags=0x5
		$task [000] 9.002000: i915_request_wait_end: $request
		CPU:0 [LOST 41 EVENTS]
		$task [000] 9.003000: i915_request_add: $request
	END
	export_and_report "$WORK/trace.txt" 2>"$WORK/errors"
	assert_trace_is_sound
	assert_trace 'of("I"; "loss") | map(.args.count) == [41]'
	assert_trace '.traceEvents | any(.args.name == "\"}\\\ufffd[2J\ufffd")'
	assert_contains "$WORK/errors" "41 events lost"
}

test_a_hang_at_the_end_is_a_slice_with_no_end() {
	local request='dev=0, engine=0:0, ctx=5, seqno'
	cat >"$WORK/trace.txt" <<-END
		racer-77 [000] 864009.000000: i915_request_wait_begin: $request=8, flags=0x5
		racer-77 [000] 864009.002000: i915_request_wait_end: $request=8
		racer-77 [000] 864009.500000: i915_request_wait_begin: $request=9, flags=0x5
		other-78 [000] 864012.000000: i915_request_add: $request=10
	END
	export_and_report "$WORK/trace.txt"
	assert_trace_is_sound
	assert_trace '.otherData.time_origin_ns as $origin | $origin > 0 and
		(of("B"; "open_wait") | map([.tid, (.ts | ns) + $origin])) == [[77, 864009500000000]]'
}

test_a_failure_leaves_no_file_and_overwrites_none() {
	mkdir "$WORK/out"
	echo "no trace" >"$WORK/prose.txt"
	assert_status 1 "$OVERLAY" export --to perfetto -o "$WORK/out/new.json" "$WORK/prose.txt"
	assert_equal "$(ls -A "$WORK/out")" ""
	"$OVERLAY" record --demo --duration 0.2 -o "$WORK/demo.perf.data"
	assert_status 1 "$OVERLAY" export --to perfetto -o "$WORK/prose.txt" "$WORK/demo.perf.data"
	assert_equal "$(cat "$WORK/prose.txt")" "no trace"
	assert_status 1 "$OVERLAY" export --to perfetto -o /dev/full "$WORK/demo.perf.data"
	assert_status 153 prlimit --fsize=100 --core=0 "$OVERLAY" export --to perfetto \
		-o "$WORK/out/new.json" "$WORK/demo.perf.data"
	assert_equal "$(ls -A "$WORK/out")" ""
}

has_draft() {
	[ -n "$(ls -A "$WORK/out")" ]
}

test_an_interrupted_export_leaves_no_file() {
	mkdir "$WORK/out"
	mkfifo "$WORK/input"
	start "$OVERLAY" export --to perfetto -o "$WORK/out/new.json" "$WORK/input"
	exec 3<>"$WORK/input"
	wait_until has_draft
	kill "$STARTED"
	assert_status 143 wait "$STARTED"
	assert_equal "$(ls -A "$WORK/out")" ""
}

run_tests "$@"
