#!/bin/bash
# Each limit on input, from both sides, with the program's memory and CPU time capped.
. tests/support/harness.sh
. tests/support/recordings.sh

# cap MIB: from now on $OVERLAY has this much memory. Sanitizers map terabytes, and add their own.
cap() {
	local memory="--data=$(($1 << 20))"
	if grep -q __asan_init "$BUILD/gpu-overlay"; then
		memory=
		export ASAN_OPTIONS=quarantine_size_mb=8:hard_rss_limit_mb=$(($1 * 2 + 100))
	fi
	printf '#!/bin/sh\nexec prlimit --cpu=30 %s "%s" "$@"\n' "$memory" "$BUILD/gpu-overlay" \
		>"$WORK/capped"
	chmod +x "$WORK/capped"
	OVERLAY=$WORK/capped
}

# A trace whose second line has this many bytes.
text_with_line_of() {
	local line="game-1 [0] 1.000000: i915_request_add: dev=0, engine=0:0, ctx=1, seqno="
	printf '%s1\n%s%0*d\n' "$line" "$line" $(($1 - ${#line})) 2
}

test_a_text_line() {
	cap 16
	text_with_line_of 65536 | sed 's/$/\r/' | report -
	assert_report '.clients[0].requests == 2'
	assert_refused <(text_with_line_of 65537) "line 2 is longer than the limit of 64 KiB"
	assert_refused <(tr '\0' x </dev/zero) "line 1 is longer"
	assert_refused <(tr '\0' ' ' </dev/zero) "line 1 is longer"
	assert_refused <(text_with_line_of 100 && cat /dev/zero) "line 3 is longer"
}

test_a_format_file() {
	cap 16
	make_recording --padding $(((1 << 20) - 1000)) perf perf.data
	report "$WORK/perf.data"
	assert_true_totals
	make_recording --padding $((1 << 20)) perf perf.data
	assert_refused "$WORK/perf.data" "larger than the limit of 1 MiB"
}

# word BYTES VALUE: little-endian, as printf spells it.
word() {
	local byte
	for ((byte = 0; byte < $1; byte++)); do printf '\\x%02x' $(($2 >> 8 * byte & 255)); done
}

pipe_header() {
	printf '%b' "PERFILE2$(word 8 16)"
}

# tracing_data SIZE: a record of the pipe form, with no formats and much padding.
tracing_data() {
	printf '%b' "$(word 6 66)$(word 2 16)$(word 8 "$1")"
	{ printf '\027\010Dtracing' && cat /dev/zero; } | head -c "$1" || true
}

# events_alone COUNT: none is a tracepoint.
events_alone() {
	local attribute count
	attribute=$(word 6 64)$(word 2 72)$(word 64 0)
	pipe_header
	for ((count = 0; count < $1; count++)); do printf '%b' "$attribute"; done
}

test_all_formats_together() {
	local refusal="formats are larger than the limit of 64 MiB"
	cap 160
	assert_refused <(events_alone 1 && tracing_data $((64 << 20))) "it holds no tracepoints"
	assert_refused <(pipe_header && for _ in {1..5}; do tracing_data $((16 << 20)); done) "$refusal"
	cap 16
	assert_refused <(pipe_header && tracing_data $((65 << 20))) "$refusal"
	make_recording --padding $((64 << 20)) perf perf.data
	assert_refused "$WORK/perf.data" "$refusal"
}

test_kinds_of_event() {
	cap 32
	assert_refused <(events_alone 16384) "it holds no tracepoints"
	assert_refused <(events_alone 16385) "more events than the limit of 16384"
}

test_buffers_of_a_trace_dat() {
	cap 64
	make_recording --instance 255 trace.dat trace.dat
	report "$WORK/trace.dat"
	assert_true_totals
	make_recording --instance 256 trace.dat trace.dat
	assert_refused "$WORK/trace.dat" "more buffers than the limit of 256"
}

test_a_config_file() {
	local demo=(--demo --display none --duration 0.01 --config)
	cap 32
	head -c $((1 << 20)) <(yes '; a remark') >"$WORK/config"
	"$OVERLAY" "${demo[@]}" "$WORK/config"
	if "$OVERLAY" "${demo[@]}" <(yes '; a remark') 2>"$WORK/error"; then fail "it was read"; fi
	assert_contains "$WORK/error" "1 MiB"
}

test_clients() {
	cap 128
	make_recording --clients 4096 --requests 8192 perf perf.data
	report "$WORK/perf.data"
	assert_true_totals
	assert_report '(.clients | length) == 4096 and all(.clients[]; .folded | not)'
	make_recording --clients 100000 --requests 100000 perf perf.data
	report "$WORK/perf.data"
	assert_true_totals
	assert_report '.clients | length <= 4097'
	assert_note folded
}

assert_waits_and_discarded() {
	assert_report "[[.clients[].requests], [.clients[].waits], [.clients[].waits_discarded] | add] ==
		[$1 + $2, $1, $2]"
}

test_open_waits() {
	cap 128
	make_recording --open-waits 65536 --requests 70000 perf perf.data
	report "$WORK/perf.data"
	assert_true_totals
	make_recording --open-waits 100000 --requests 100000 perf perf.data
	report "$WORK/perf.data"
	assert_waits_and_discarded 65536 34464
	assert_note "34,464 open waits dropped"
	# So many that their threads are forgotten too.
	make_recording --open-waits 200000 --requests 200000 perf perf.data
	report "$WORK/perf.data"
	assert_waits_and_discarded 65536 134464
	assert_note "134,464 open waits dropped"
}

# jobs_in_flight COUNT: all are queued, and run, before the first of them ends.
jobs_in_flight() {
	awk -v count="$1" 'function put(event, seqno) {
			printf "game-1 [0] %d.000000: drm_sched_job_%s: dev=0, fence=7:%d, ring=gfx\n",
				++now, event, seqno
		}
		BEGIN {
			put("queue", 0); put("run", 0); put("done", 0)
			for (i = 1; i <= count; i++) { put("queue", i); put("run", i) }
			for (i = 1; i <= count; i++) put("done", i)
		}'
}

test_requests_in_flight() {
	cap 64
	jobs_in_flight 65536 | report -
	assert_report '.clients[0].requests == 65537 and all(.notes[]; contains("not followed") | not)'
	jobs_in_flight 200000 | report -
	assert_report '.clients[0].requests == 200001'
	assert_note "134,464 requests not followed"
}

test_a_recording_larger_than_the_memory() {
	cap 24
	make_recording --requests 200000 perf perf.data
	report "$WORK/perf.data"
	assert_true_totals
	make_recording --requests 200000 trace.dat trace.dat
	report "$WORK/trace.dat"
	assert_true_totals
	print_trace "$WORK/trace.dat" | report -
	assert_true_totals
}

test_text_with_ever_new_threads_and_events() {
	cap 160
	awk 'BEGIN { for (i = 1; i <= 600000; i++) {
		printf "task-%d [0] %d.000000: event_%d: x\n", i, i, i
		printf "task-%d [0] %d.000000: drm_vblank_event: crtc=0, seq=%d\n", i, i, i } }' | report -
	assert_report '.displays[0].vblanks == 600000'
}

run_tests "$@"
