#!/bin/bash
# perf.data as perf writes it, as we do, and as it arrives when something went wrong.
. tests/support/harness.sh
. tests/support/kernel.sh
. tests/support/recordings.sh

STOCK=tests/data/recordings/syncobj-waits-6.12.perf.data

# record_client [PERF_OPTION...] >FILE. Needs add_probes.
record_client() {
	perf record -q --no-buildid --no-buildid-cache --no-bpf-event -e 'i915:*' "$@" -- \
		sh -c "exec '$CLIENT' --requests 30 --wait-us 50 --threads 1 --name Game >'$WORK/client.json'"
}

# Each sample's time, thread and event, as `perf script` reads them and as we do.
assert_perf_script_agrees() {
	perf script -i "$1" --ns -F tid,time,event | awk '{ print $2, $1, $3 }' | sort >"$WORK/theirs"
	"$TOOLS/dump_records" "$1" |
		awk '$4 == "sample" { sub(".*/", "", $2); print $1 ":", $2, $5 ":" }' | sort |
		diff "$WORK/theirs" -
	[ -s "$WORK/theirs" ] || fail "no samples in $1"
}

assert_client_is_counted() {
	assert_report --slurpfile own "$WORK/client.json" "[.clients[] | {pid, requests, waits}] ==
		[\$own[0] | {pid, requests, waits}] and .clients[0].name == \"Game\" and
		.clients[0].wait_total_ns >= \$own[0].wait_inner_ns * 0.98 and
		.clients[0].wait_total_ns <= \$own[0].wait_outer_ns * 1.02 and
		all(.notes[]; test(\"cut off|damaged|perf\") | not)"
}

test_a_stock_kernels_waits_are_read_to_the_nanosecond() {
	report "$STOCK"
	assert_report '[.clients[] | {(.name): [.waits, .wait_total_ns]}] | add == {
		"so-wait": [10, 256832573], "so-wait-new": [10, 238843790],
		"so-timeline": [10, 257685120], "so-timeout": [10, 89121449],
		"so-query": [10, 1558942], "dmabuf-sync": [10, 248928156],
		"virtgpu-wait": [3, 4106120]}'
	assert_perf_script_agrees "$STOCK"
}

test_its_text_gives_the_same_waits() {
	local waits='[.clients[] | [.pid, .name, .waits, .wait_total_ns]]'
	report "$STOCK"
	assert_equal "$(perf script -i "$STOCK" --ns -F +pid | "$OVERLAY" report --json - |
		jq -c "$waits")" "$(jq -c "$waits" "$WORK/report.json")"
}

test_sample_layouts_of_perf_record() {
	local options
	add_probes 'i915_request_(add|wait)'
	for options in "" -a -z -g "--call-graph dwarf,256" "-d -P -W --sample-identifier" \
		"-s -I --running-time -k monotonic" "-e dummy"; do
		echo "with $options"
		# shellcheck disable=SC2086
		record_client $options -o "$WORK/perf.data"
		report "$WORK/perf.data"
		assert_client_is_counted
		assert_perf_script_agrees "$WORK/perf.data"
	done
}

test_the_pipe_form_of_perf_record() {
	local options
	add_probes 'i915_request_(add|wait)'
	for options in "" -z; do
		record_client $options -o - | report -
		assert_client_is_counted
	done
}

test_perfs_own_losses_are_counted() {
	add_probes i915_request_add
	# perf is stopped while the client runs, so its smallest ring must overflow.
	perf record -q -m 1 -e 'i915:*' -o "$WORK/perf.data" -- \
		sh -c "kill -STOP \$PPID; '$CLIENT' --requests 5000; kill -CONT \$PPID; sleep 0.2
			'$CLIENT' --requests 1" >/dev/null
	report "$WORK/perf.data"
	# What was lost may include the clients' task records.
	assert_report '.lost_events > 4000 and
		(([.clients[].requests] | add) + .lost_events | . >= 5001 and . < 5100)'
}

test_recordings_that_cannot_be_exact_say_why() {
	add_probes i915_request_add
	record_client -F 100 -o "$WORK/thin.data"
	report "$WORK/thin.data"
	assert_note "only some hits"
	perf record -q -e dummy -o "$WORK/other.data" true
	assert_refused "$WORK/other.data" "holds no tracepoints"
}

test_attributes_of_any_size() {
	local size
	for size in 64 112 136 512; do
		make_recording --attr-size $size --requests 3000 --cpus 5 --open-waits 7 perf perf.data
		report "$WORK/perf.data"
		assert_true_totals
	done
}

test_the_file_form_through_a_pipe() {
	make_recording --requests 3000 perf perf.data
	report <(cat "$WORK/perf.data")
	assert_true_totals
	TMPDIR=$WORK/absent assert_refused <(cat "$WORK/perf.data") TMPDIR
}

test_what_we_write_reads_back_the_same_here_and_in_perf() {
	"$TOOLS/dump_records" "$STOCK" "$WORK/own.data" >"$WORK/records"
	"$TOOLS/dump_records" "$WORK/own.data" | diff "$WORK/records" -
	assert_perf_script_agrees "$WORK/own.data"
}

test_a_loss_keeps_its_count_when_written_again() {
	make_recording --lose 12 perf perf.data
	"$TOOLS/dump_records" "$WORK/perf.data" "$WORK/own.data" >/dev/null
	report "$WORK/own.data"
	assert_report '.lost_events == 12'
}

outcomes_of_cuts() {
	"$TOOLS/cut_recording" "$@" | cut -d ' ' -f 2 | uniq | xargs
}

test_cuts_at_any_byte_give_an_error_or_a_note() {
	make_recording --requests 4 perf perf.data
	assert_equal "$(outcomes_of_cuts "$WORK/perf.data")" "error whole"
	"$TOOLS/dump_records" "$WORK/perf.data" "$WORK/own.data" >/dev/null
	assert_equal "$(outcomes_of_cuts "$WORK/own.data")" "error noted whole"
	assert_equal "$(outcomes_of_cuts tests/fuzz/seeds/perf_data/pipe-form-zstd)" \
		"error noted whole"
}

test_a_cut_recording_of_ours_gives_what_it_holds() {
	make_recording --requests 100 perf perf.data
	"$TOOLS/dump_records" "$WORK/perf.data" "$WORK/own.data" >/dev/null
	# The end mark, the last request's four samples, and one byte of the sample before.
	head -c -$((16 + 4 * 80 + 1)) "$WORK/own.data" | report -
	assert_report '[([.clients[].requests] | add), ([.clients[].waits] | add)] == [99, 99]'
	assert_note "cut off"
}

test_a_killed_perf_record_is_named_as_the_cause() {
	make_recording perf perf.data
	overwrite "$WORK/perf.data" 48 '\0\0\0\0\0\0\0\0'
	assert_refused "$WORK/perf.data" "still running or was killed"
}

test_damage_is_noted() {
	local samples_at
	make_recording perf perf.data
	samples_at=$(($(od -An -tu8 -j40 -N8 "$WORK/perf.data") + 2 * 64))
	overwrite "$WORK/perf.data" $((samples_at + 24)) '\xff'
	report "$WORK/perf.data"
	assert_note "1 of its records are left out"
	overwrite "$WORK/perf.data" $((samples_at + 800 + 6)) '\0\0'
	report "$WORK/perf.data"
	assert_note "damaged near byte $((samples_at + 800))"
}

test_a_damaged_format_costs_only_its_own_events() {
	make_recording perf perf.data
	cp "$WORK/perf.data" "$WORK/copy.data"
	overwrite "$WORK/perf.data" "$(offset_of "$WORK/perf.data" 'print fmt')" 'print fmt: "%d", 1/0,'
	report "$WORK/perf.data"
	assert_true_totals
	overwrite "$WORK/copy.data" "$(offset_of "$WORK/copy.data" 'u32 seqno')" '[[( "'
	report "$WORK/copy.data"
	assert_note 'no readable "seqno"'
	assert_report '([.clients[].waits] | add) == 20'
}

run_tests "$@"
