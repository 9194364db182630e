#!/bin/bash
# trace.dat in both versions, whole and damaged.
. tests/support/harness.sh
. tests/support/recordings.sh

# make_versions [OPTION...]: 6.dat, 7.dat and 7-zstd.dat.
make_versions() {
	make_recording "$@" trace.dat 6.dat
	convert_trace "$WORK/6.dat" "$WORK/7.dat" none
	convert_trace "$WORK/6.dat" "$WORK/7-zstd.dat" zstd
}

test_every_version_gives_the_report_of_trace_cmds_text() {
	local instance file
	for instance in 0 1; do
		make_versions --requests 20000 --cpus 3 --open-waits 2 --lose 5 --instance $instance
		print_trace "$WORK/6.dat" | "$OVERLAY" report --json - >"$WORK/text.json"
		for file in "$WORK"/*.dat; do
			report "$file"
			assert_true_totals
			assert_report '.lost_events == 5 and .clients[0].name == "client 0"'
			cmp "$WORK/text.json" "$WORK/report.json"
		done
	done
}

test_a_clock_of_cycles_is_warned_of() {
	local file
	make_versions --tsc 1
	for file in "$WORK"/*.dat; do
		report "$file"
		assert_note '"x86-tsc" does not count nanoseconds'
	done
}

test_it_can_come_through_a_pipe() {
	make_recording --requests 3000 trace.dat 6.dat
	report <(cat "$WORK/6.dat")
	assert_true_totals
}

test_replay_plays_it() {
	make_recording --requests 3000 trace.dat 6.dat
	"$OVERLAY" replay --display none --speed 100 --summary "$WORK/report.json" "$WORK/6.dat"
	assert_true_totals
}

test_a_cpu_that_starts_late_sets_the_window_of_rates() {
	make_recording --requests 20000 --late-cpu 15000 trace.dat 6.dat
	report "$WORK/6.dat"
	assert_note "CPUs start at different times, up to 1.50 s apart"
	assert_report '.duration_ns - .rate_duration_ns == 1500040000 and
		([.clients[].requests] | add) == 12500'
	report --to 1 "$WORK/6.dat"
	assert_report '.duration_ns == 1000000000 and .rate_duration_ns == 0'
}

test_a_thread_that_moves_to_an_idle_cpu_is_no_late_start() {
	make_recording --requests 20000 --cpus 1 trace.dat 6.dat
	print_trace "$WORK/6.dat" | sed '60000,$s/\[001\]/[000]/' | report -
	assert_true_totals
	assert_report '.duration_ns == .rate_duration_ns'
}

# Each cut starts a process, so this takes a stride that meets every part of the file.
test_cuts_give_an_error_a_note_or_the_true_totals() {
	local file
	make_versions --requests 4 --instance 1
	for file in "$WORK"/*.dat; do
		"$TOOLS/cut_recording" "$file" 47 >"$WORK/cuts"
		assert_contains "$WORK/cuts" error
		assert_lacks "$WORK/cuts" silent
		assert_lacks "$WORK/cuts" invented
	done
	# Within the list of the CPUs' data, which the library reads without checking.
	head -c $(($(grep -abo flyrecord "$WORK/6.dat" | sed -n '$s/:.*//p') + 20)) "$WORK/6.dat" \
		>"$WORK/cut"
	assert_refused "$WORK/cut" "it is trace.dat, but"
}

test_a_damaged_page_or_chunk_is_noted() {
	make_versions --requests 20000
	overwrite "$WORK/6.dat" $((20 * 4096 + 8)) '\xff\xff\xff\x00'
	report "$WORK/6.dat"
	assert_note damaged
	overwrite "$WORK/7-zstd.dat" \
		"$(LC_ALL=C grep -aboP '\x28\xb5\x2f\xfd' "$WORK/7-zstd.dat" | cut -d : -f 1 | sed -n 20p)" gone
	report "$WORK/7-zstd.dat"
	assert_note damaged
}

test_a_crash_of_the_library_is_an_error() {
	make_recording trace.dat 6.dat
	overwrite "$WORK/6.dat" "$(offset_of "$WORK/6.dat" 'print fmt')" 'print fmt: "%d", REC->a[1/0],'
	if report "$WORK/6.dat" 2>"$WORK/error"; then
		assert_true_totals # a later library may cope
	else
		assert_refused "$WORK/6.dat" damaged
	fi
}

test_an_impossible_count_of_cpus_is_refused() {
	make_recording trace.dat 6.dat
	overwrite "$WORK/6.dat" $(($(offset_of "$WORK/6.dat" 'options  ') - 4)) '\xff\xff\xff\x7f'
	assert_refused "$WORK/6.dat" "impossible CPU count"
}

run_tests "$@"
