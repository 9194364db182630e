#!/bin/bash
# Trace text as the tools print it, and as people save and paste it.
. tests/support/harness.sh
. tests/support/kernel.sh
. tests/support/recordings.sh

make_text() {
	make_recording "$@" trace.dat trace.dat
	print_trace "$WORK/trace.dat" >"$WORK/clean.txt"
}

test_perf_script_with_its_usual_fields() {
	local fields
	make_recording --open-waits 4 perf perf.data
	for fields in "" "--ns" "--header" "--show-task-events --show-round-events" "-F -cpu" \
		"-F comm,pid,tid,cpu,time,event,trace" "-F comm,tid,time,event,trace" "-F +pid,+misc" \
		"-F tid,time,event,trace"; do
		echo "with $fields"
		# shellcheck disable=SC2086
		perf script -i "$WORK/perf.data" $fields | report -
		assert_true_totals
	done
}

test_a_client_is_a_process_only_where_the_text_names_one() {
	make_recording --open-waits 4 perf perf.data
	perf script -i "$WORK/perf.data" -F +pid | report --sort pid -
	assert_report '[.clients[] | [.pid, .name, (.threads | length)]] ==
		[[1000, "client 0", 2], [1001, "client 1", 2]]'
	perf script -i "$WORK/perf.data" | report -
	assert_report '.clients | length == 4'
	assert_note "each thread is a client"
}

test_trace_cmd_report_with_its_usual_options() {
	local options
	make_text --instance 1
	for options in "" -t -l -R -N --ts-diff; do
		echo "with $options"
		print_trace "$WORK/trace.dat" $options | report -
		assert_true_totals
		assert_report 'all(.clients[].name; contains("gpu") | not)'
	done
}

test_tracefs_with_and_without_process_ids() {
	local instance=$TRACEFS/instances/gpu-overlay-test
	add_probes i915/
	mkdir -p "$instance"
	at_end rmdir "$instance"
	echo 1 >"$instance/options/record-tgid"
	echo 1 >"$instance/events/i915/enable"
	"$CLIENT" --requests 20 --wait-us 200 --threads 2 --name "my game-2" >"$WORK/client.json"
	echo 0 >"$instance/events/i915/enable"
	report "$instance/trace"
	assert_report --slurpfile own "$WORK/client.json" "[.clients[] | {pid, requests, waits}] ==
		[\$own[0] | {pid, requests, waits}] and .clients[0].name == \"my game-2\""
	echo 0 >"$instance/options/record-tgid"
	echo 0 >"$instance/options/irq-info"
	report "$instance/trace"
	assert_report '[.clients[].waits] == [20, 20, 20]'
}

# trace-cmd reads /proc/kallsyms twice and fails if the size differs, as it does whenever anything
# on the machine loads a BPF program. So it gets a copy.
hold_kallsyms_still() {
	cat /proc/kallsyms >"$WORK/kallsyms"
	mount --bind "$WORK/kallsyms" /proc/kallsyms
	at_end umount /proc/kallsyms
}

test_the_kernels_markers_reach_the_export_in_every_form() {
	local instance=$TRACEFS/instances/gpu-overlay-test file
	need_kernel
	hold_kallsyms_still
	rmdir "$instance" 2>/dev/null || true # left by a test that was killed
	mkdir "$instance"
	at_end rmdir "$instance"
	printf 'frame: buf=1, "x"\n' >"$instance/trace_marker"
	printf 'B|7|shadows \xff' >"$instance/trace_marker"
	cp "$instance/trace" "$WORK/tracefs.txt"
	trace-cmd extract -B "${instance##*/}" -o "$WORK/trace.dat" >/dev/null
	mkdir -p "$instance" # trace-cmd may have removed it
	print_trace "$WORK/trace.dat" >"$WORK/report.txt"
	for file in tracefs.txt trace.dat report.txt; do
		"$OVERLAY" export --to perfetto --force -o "$WORK/export.json" "$WORK/$file"
		assert_json "$WORK/export.json" '[.traceEvents[] | select(.cat == "marker") | .name] ==
			["frame: buf=1, \"x\"", "B|7|shadows \ufffd"]'
	done
}

test_saved_and_pasted_text_gives_the_same_report() {
	local change
	make_text
	"$OVERLAY" report --json "$WORK/clean.txt" >"$WORK/clean.json"
	# shellcheck disable=SC2016
	for change in 'sed s/$/\\r/' 'tr \\n \\r' 'sed 1s/^/\\xef\\xbb\\xbf/' 'sed G' 'sed 1d' \
		"sed 's/^ *//'" "sed 's/$/  /'" "sed 's/^/    /'" "sed 's/^/> /'" "tr -s ' '" \
		"sed -E 's/  +/\t/g'" "unexpand -a" "sed 's/  /\xc2\xa0 /g'" tac \
		"sed '1i\$ trace-cmd report\nIt stutters at 12:30:'" "sed -e '1i\`\`\`' -e '\$a\`\`\`'" \
		"sed '9{p;s/^/#/}'" "sed -e '1i<details>\n~~~' -e '\$a~~~\n</details>'" \
		"sed G | sed 's/^/>> /'" "sed 's/^ */> /'" "grep --color=always -E 'i915|[0-9]|$'" \
		"sed 's/.*/\x1b[32m&\x1b(B\x1b[m/'"; do
		echo "with $change"
		eval "$change" <"$WORK/clean.txt" | report -
		cmp "$WORK/clean.json" "$WORK/report.json"
	done
}

test_quoted_or_numbered_text_keeps_its_losses_and_short_names() {
	local change
	make_text
	for change in "sed 's/^/> /'" "cat -n" "sed G | cat -n" "sed G | nl" "grep -n ." \
		"grep -n --color=always ." "nl -w1 -s' '" "nl -w1 -v98 -s'. '" "sed 's/^ *//' | nl -w1 -s' '" \
		"sed 's/^ *//' | nl -w1 -s'|' | sed '1iMy trace:'"; do
		echo "with $change"
		print_trace "$WORK/trace.dat" -l |
			sed '1c# entries-in-buffer/entries-written: 80/89   #P:2' | eval "$change" | report -
		assert_report '.lost_events == 9 and ([.clients[].name] | sort) == ["client 0", "client 1"]'
		assert_lacks "$WORK/report.json" "could not be read"
	done
}

test_a_name_or_thread_that_begins_with_a_number_keeps_it() {
	make_text
	sed '1d; s/^ *client/0 A.D./' "$WORK/clean.txt" | report -
	assert_report '([.clients[].name] | sort) == ["0 A.D. 0", "0 A.D. 1"]'
	sed '1d; s/^ *client .-//' "$WORK/clean.txt" | report -
	assert_true_totals
}

test_a_trace_that_is_there_twice_is_refused() {
	make_text --requests 3000
	cat "$WORK/clean.txt" "$WORK/clean.txt" >"$WORK/twice"
	assert_refused "$WORK/twice" "line 12003 repeats line 2, so the trace or a part of it"
	sed -n '1,5000p' "$WORK/clean.txt" >"$WORK/overlap"
	sed -n '4990,$p' "$WORK/clean.txt" >>"$WORK/overlap"
	assert_refused "$WORK/overlap" "seems to be there twice"
}

# As PowerShell saves it. The odd size of the pieces cuts characters in two.
test_utf16_in_either_byte_order() {
	local order
	make_text --requests 2000
	sed -i '1s/^/\xef\xbb\xbf/; s/client/🎮é/; s/$/\r/' "$WORK/clean.txt"
	"$OVERLAY" report --json "$WORK/clean.txt" >"$WORK/clean.json"
	for order in LE BE; do
		iconv -f UTF-8 -t "UTF-16$order" "$WORK/clean.txt" | dd obs=4093 status=none | report -
		assert_report '.clients[0].name | startswith("🎮é")'
		cmp "$WORK/clean.json" "$WORK/report.json"
	done
}

test_shuffled_lines_are_sorted() {
	make_text --requests 5000
	shuf --random-source="$WORK/trace.dat" "$WORK/clean.txt" | report -
	assert_true_totals
}

# Far enough in that a thread reads ahead by then.
test_names_and_errors_late_in_a_long_text() {
	make_text --requests 30000
	sed -i '100000,$s/client 0/newcomer/' "$WORK/clean.txt"
	report --sort pid "$WORK/clean.txt"
	assert_true_totals
	assert_report '[.clients[].name] == ["newcomer", "client 1"]'
	printf '%070000d\n' 0 >>"$WORK/clean.txt"
	assert_refused "$WORK/clean.txt" "line 120002 is longer"
}

test_lines_too_far_out_of_order_are_counted() {
	make_text --requests 30000
	{ tail -n +6 "$WORK/clean.txt" && sed -n 2,5p "$WORK/clean.txt"; } | report -
	assert_report '.late_events == 4 and ([.clients[].requests] | add) == 30000'
	assert_note "out of order"
}

test_each_tools_lost_events_are_counted() {
	make_text --lose 7
	report "$WORK/clean.txt"
	assert_report '.lost_events == 7'
	sed 's/7 EVENTS DROPPED/LOST 8 EVENTS/' "$WORK/clean.txt" | report -
	assert_report '.lost_events == 8'
	sed 's/7 EVENTS DROPPED/EVENTS DROPPED/' "$WORK/clean.txt" | report -
	assert_note "an unknown number of events lost"
	sed '/DROPPED/d; 1c# entries-in-buffer/entries-written: 80/89   #P:2' "$WORK/clean.txt" |
		report -
	assert_report '.lost_events == 9'
	make_recording --lose 6 perf perf.data
	perf script -i "$WORK/perf.data" --show-lost-events 2>/dev/null | report -
	assert_report '.lost_events == 6'
}

test_rates_begin_where_tracefs_says_that_the_last_cpu_does() {
	make_text
	sed '42i##### CPU 1 buffer started ####' "$WORK/clean.txt" | report -
	assert_report '.duration_ns - .rate_duration_ns == 1000000'
	assert_note "CPUs start at different times"
}

test_a_range_before_the_last_cpu_starts_has_no_busy_time() {
	local job="dev=0, fence=7:1, ring=gfx"
	printf '%s\n' "game-1 [0] 1.000000: drm_vblank_event: crtc=0, seq=0" \
		"game-1 [0] 1.050000: drm_sched_job_queue: $job" \
		"game-1 [0] 1.100000: drm_sched_job_run: $job" \
		"game-1 [0] 1.200000: drm_sched_job_done: $job" '##### CPU 1 buffer started ####' \
		"game-1 [1] 3.000000: drm_vblank_event: crtc=0, seq=1" | report --to 1 -
	assert_report '.engines[0] | .busy_ns == null and .run_mean_ns == 100000000'
}

test_unreadable_lines_are_counted_and_placed() {
	make_text
	sed '7s/\[.*//; 30s/:/ /g' "$WORK/clean.txt" | report -
	assert_note "2 lines could not be read as trace text, from line 7"
}

# Text has no end mark, so only a cut at the end of a line passes for a shorter trace.
test_text_cut_at_any_byte_says_so() {
	local form name mark width
	make_text --requests 3
	iconv -t UTF-16 "$WORK/clean.txt" >"$WORK/wide.txt"
	for form in "clean.txt 0 1" "wide.txt 2 2"; do
		read -r name mark width <<<"$form"
		"$TOOLS/cut_recording" "$WORK/$name" | grep -vE ' (error|noted)$' >"$WORK/cuts"
		assert_equal "$(cut -d ' ' -f 1 "$WORK/cuts")" "$(awk -v size="$mark" -v width="$width" \
			'{ size += width * (length + 1) } NR > 1 { print size }' "$WORK/clean.txt")"
		assert_lacks "$WORK/cuts" invented
	done
}

test_other_files_are_refused_with_the_cause() {
	make_text
	assert_refused /dev/null "it is empty"
	assert_refused "$WORK/absent" "No such file"
	assert_refused "$WORK" "Is a directory"
	assert_refused "$OVERLAY" "it is not perf.data"
	assert_refused LICENSE "holds no trace lines"
	gzip <"$WORK/clean.txt" >"$WORK/packed"
	assert_refused "$WORK/packed" gunzip
	iconv -t UTF-16 "$WORK/clean.txt" >"$WORK/wide"
	overwrite "$WORK/wide" 100 '\xdc\xdc'
	assert_refused "$WORK/wide" "text is damaged at byte 100"
}

test_a_file_that_is_not_ours_to_read_gets_advice() {
	local as_user=()
	[ "$EUID" -ne 0 ] || as_user=(setpriv --bounding-set=-all --inh-caps=-all)
	make_text
	chmod 0 "$WORK/clean.txt"
	assert_status 1 "${as_user[@]}" "$OVERLAY" report "$WORK/clean.txt" 2>"$WORK/error"
	assert_contains "$WORK/error" "sudo chown"
}

run_tests "$@"
