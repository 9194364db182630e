#!/bin/bash
# `export --to sysprof`, read back by Sysprof's own library.
. tests/support/harness.sh

export_and_read_back() {
	"$OVERLAY" export --to sysprof -o "$WORK/capture.syscap" "$1"
	"$TOOLS/dump_sysprof" "$WORK/capture.syscap" >"$WORK/frames.json"
	"$OVERLAY" report --json "$1" >"$WORK/report.json"
}

assert_capture() {
	assert_json "$WORK/frames.json" --slurp --slurpfile report "$WORK/report.json" '
		def marks(group): map(select(.group == group));
		$report[0] as $total | '"$1"
}

test_the_marks_and_the_range_are_the_reports() {
	"$OVERLAY" record --demo --duration 2 -o "$WORK/demo.perf.data"
	export_and_read_back "$WORK/demo.perf.data"
	assert_capture '.[0] == {start: $total.start_ns, "end": ($total.start_ns + $total.duration_ns)}'
	assert_capture '(marks("GPU request") | length) == ([$total.clients[].requests] | add)'
	assert_capture 'marks("GPU wait") | length > 10 and
		(map(.duration) | add) == ([$total.clients[].wait_total_ns] | add)'
	assert_capture '(marks("vblank") | length) == ([$total.displays[].vblanks] | add)'
	assert_capture 'any(.counter == "frame_ms") and map(.log // empty) == $total.notes'
}

test_a_request_names_its_context_engine_and_seqno() {
	local request='dev=0, engine=2:1, ctx=5, seqno=9'
	cat >"$WORK/trace.txt" <<-END
		racer-77 [000] 9.000000: i915_request_add: $request
		racer-77 [000] 9.001000: i915_request_wait_begin: $request, flags=0x5
		racer-77 [000] 9.002000: tracing_mark_write: shadows: pass=2
		racer-77 [001] 9.004000: i915_request_wait_end: $request
	END
	export_and_read_back "$WORK/trace.txt"
	assert_capture 'marks("GPU request") | length == 1 and .[0].pid == 77 and
		(.[0].message | endswith("context=5 engine=video1 seqno=9"))'
	assert_capture 'marks("GPU wait") | map([.name, .time, .duration]) ==
		[["racer", 9001000000, 3000000]]'
	assert_capture 'marks("marker") | map([.name, .time, .message]) ==
		[["racer", 9002000000, "shadows: pass=2"]]'
	assert_status 1 bash -o pipefail -c '"$0" export --to sysprof -o - "$1" | cat' \
		"$OVERLAY" "$WORK/trace.txt" 2>"$WORK/errors"
	assert_contains "$WORK/errors" "cannot be streamed"
}

run_tests "$@"
