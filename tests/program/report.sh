#!/bin/bash
# What `report` does with its flags, and with names that mean harm.
. tests/support/harness.sh

# event NAME PID TID MILLISECONDS TRACEPOINT SEQNO: a line as tracefs prints it with tgids.
event() {
	printf '%16s-%-5d (%7d) [000] .... %d.%03d000: i915_request_%s: dev=0, engine=0:0, ctx=%d, seqno=%d\n' \
		"$1" "$3" "$2" $((100 + $4 / 1000)) $(($4 % 1000)) "$5" "$3" "$6"
}

# frame NAME PID TID MILLISECONDS LENGTH: a request, and a wait for it.
frame() {
	event "${@:1:4}" add "$4"
	event "${@:1:4}" wait_begin "$4"
	event "${@:1:3}" $(($4 + $5)) wait_end "$4"
}

# game (10) waits 2, 2 and 30 ms, and its thread 11 waits 4. A second game (20) waits 5 and loses
# the begin of another wait. obs (5) waits 1 ms five times.
write_trace() {
	local at
	{
		frame game 10 10 0 2
		frame loader 10 11 500 4
		frame game 10 10 1000 2
		frame game 20 20 1500 5
		event game 20 20 1600 wait_end 7
		frame game 10 10 2000 30
		for at in 2100 2200 2300 2400 2999; do frame obs 5 5 $at 1; done
	} >"$WORK/trace"
}

# rows_of JQ_FIELDS [FLAG...]
rows_of() {
	"$OVERLAY" report --json "${@:2}" "$WORK/trace" | jq -c "[.clients[] | $1]"
}

# Without its alignment.
table_of() {
	"$OVERLAY" report "$@" | tr -s ' ' >"$WORK/table"
}

test_the_table_has_clients_threads_and_lengths() {
	write_trace
	table_of "$WORK/trace"
	assert_contains "$WORK/table" " 10 game 4 1 4 38.0 ms 1% 2.00 ms 9.50 ms "
	assert_contains "$WORK/table" " 10 game 11 loader 1 1 4.00 ms <1% 4.00 ms"
	assert_contains "$WORK/table" " PID Client <2 ms <4 ms <8 ms <16 ms <32 ms"
	assert_contains "$WORK/table" " 10 game · 2 1 · 1"
	assert_contains "$WORK/table" "1 wait discarded"
}

test_a_stall_is_listed_at_the_time_that_from_takes() {
	local at
	for at in {0..90..10} 2000; do frame game 10 10 "$at" $((at < 2000 ? 1 : 30)); done >"$WORK/trace"
	table_of "$WORK/trace"
	assert_contains "$WORK/table" " 2.000 s 30.0 ms 10 game 10 game render"
	table_of --from 2 "$WORK/trace"
	assert_contains "$WORK/table" " 2.000 s 30.0 ms 10 game 10 game render"
	table_of --stall-ms 31 - <"$WORK/trace"
	assert_lacks "$WORK/table" "Worst stalls"
}

test_groupings_combine_only_good_waits() {
	local fields='[.name, .waits, .wait_total_ns / 1e6, .wait_min_ns / 1e6, .waits_discarded]'
	write_trace
	assert_equal "$(rows_of "$fields" --sort pid)" \
		'[["obs",5,5,1,0],["game",4,38,2,0],["game",1,5,5,1]]'
	assert_equal "$(rows_of "$fields" --by name)" '[["game",5,43,2,1],["obs",5,5,1,0]]'
	assert_equal "$(rows_of '[.tid, .wait_total_ns / 1e6]' --by thread | jq -c sort)" \
		'[[5,5],[10,34],[11,4],[20,5]]'
	table_of --by name "$WORK/trace"
	assert_contains "$WORK/table" " - game 5 2 5 43.0 ms"
	table_of --by thread "$WORK/trace"
	assert_contains "$WORK/table" " 10 11 loader 1 "
}

test_every_form_follows_the_sort_key() {
	local key order
	write_trace
	while read -r key order; do
		assert_equal "$(rows_of .pid --sort "$key" | jq -r 'join(" ")')" "$order"
		assert_equal "$("$OVERLAY" report --csv --sort "$key" "$WORK/trace" |
			sed '1d; s/,.*//' | xargs)" "$order"
		table_of --sort "$key" "$WORK/trace"
		assert_equal "$(awk '/^Clients$/, /^$/ { if ($1 + 0) print $1 }' "$WORK/table" | xargs)" "$order"
	done <<-END
		requests 5 10 20
		waits 5 10 20
		mean 10 20 5
		min 20 10 5
		p50 20 10 5
		p99 10 20 5
		max 10 20 5
		pid 5 10 20
	END
}

test_from_to_and_pid_select() {
	write_trace
	assert_equal "$(rows_of 'select(.waits > 0) | [.pid, .waits]' --from 0.9 --to 1.9 --sort pid)" \
		'[[10,1],[20,1]]'
	table_of --from 0.9 --to 1.9 "$WORK/trace"
	assert_contains "$WORK/table" "Length 1.00 s, from 0.900 s"
	assert_equal "$(rows_of '[.pid, .waits]' --pid 10)" '[[10,4]]'
	assert_equal "$(rows_of .pid --pid 99 2>"$WORK/err")" '[]'
	assert_contains "$WORK/err" "no GPU client has the pid 99"
	assert_status 1 "$OVERLAY" report --from 100.5 "$WORK/trace" 2>"$WORK/err"
	assert_contains "$WORK/err" "--from is past the end"
}

test_csv_has_the_figures_of_the_json() {
	write_trace
	"$OVERLAY" report --json "$WORK/trace" >"$WORK/json"
	"$OVERLAY" report --csv "$WORK/trace" >"$WORK/csv"
	jq -r --arg head "$(head -1 "$WORK/csv")" '$head, (. as $root | .clients[] |
		. + ($root | {duration_ns, lost_events}) | [.[$head | split(",")[]]] | @csv)' \
		"$WORK/json" | diff - "$WORK/csv"
	assert_equal "$(wc -l <"$WORK/csv")" 4
}

test_csv_sends_its_warnings_to_standard_error() {
	write_trace
	echo 'CPU:0 [LOST 7 EVENTS]' >>"$WORK/trace"
	frame obs 5 5 3100 1 >>"$WORK/trace"
	"$OVERLAY" report --csv "$WORK/trace" >"$WORK/csv" 2>"$WORK/err"
	assert_contains "$WORK/err" "7 events lost"
	assert_equal "$(wc -l <"$WORK/csv")" 4
}

test_png_is_written_whole_and_never_over_a_file_unasked() {
	write_trace
	mkdir "$WORK/out"
	table_of --png "$WORK/out/a.png" "$WORK/trace"
	assert_contains "$WORK/table" " 10 game 4 "
	assert_png "$WORK/out/a.png"
	"$OVERLAY" report --png - "$WORK/trace" | cmp - "$WORK/out/a.png"

	echo mine >"$WORK/out/a.png"
	assert_status 1 "$OVERLAY" report --png "$WORK/out/a.png" "$WORK/trace" 2>"$WORK/err"
	assert_contains "$WORK/err" --force
	assert_status 1 "$OVERLAY" report --force --png "$WORK/out/a.png" "$WORK/missing"
	assert_equal "$(<"$WORK/out/a.png")" mine
	table_of --force --png "$WORK/out/a.png" "$WORK/trace"
	assert_png "$WORK/out/a.png"
	assert_equal "$(ls -A "$WORK/out")" a.png
}

test_png_is_written_though_the_tables_reader_has_left() {
	"$TOOLS/make_recording" --clients 2000 --requests 2000 perf "$WORK/many" >/dev/null
	"$OVERLAY" report --json --png "$WORK/a.png" "$WORK/many" | head -c 1 >/dev/null || true
	assert_png "$WORK/a.png"
}

test_standard_output_by_its_path_is_appended_to() {
	write_trace
	echo earlier >"$WORK/log"
	"$OVERLAY" report --force --png /dev/stdout "$WORK/trace" >>"$WORK/log"
	assert_equal "$(head -n 1 "$WORK/log")" earlier
	assert_contains "$WORK/log" IEND
}

test_a_full_disk_is_a_failure() {
	write_trace
	assert_status 1 "$OVERLAY" report "$WORK/trace" >/dev/full 2>"$WORK/err"
	assert_contains "$WORK/err" "No space left"
}

# Enough to be counted, until the progress has been seen.
feed_until_progress() {
	local round
	for ((round = 0; round < 300; round++)); do
		if grep -qs Reading "$WORK/terminal"; then break; fi
		yes "$(event game 10 10 $round add 1)" | head -5000 || true
		sleep 0.1
	done
}

test_progress_shows_on_a_terminal_only() {
	mkfifo "$WORK/pipe"
	feed_until_progress | tee "$WORK/trace" >"$WORK/pipe" &
	script -qfec "'$OVERLAY' report '$WORK/pipe' >'$WORK/table'" "$WORK/terminal" >/dev/null
	wait $!
	assert_contains "$WORK/terminal" "Reading: "
	assert_lacks "$WORK/table" Reading
	{ head -5000 "$WORK/trace" && sleep 0.3 && tail -5000 "$WORK/trace"; } |
		"$OVERLAY" report - 2>"$WORK/err" | cat >/dev/null
	assert_equal "$(<"$WORK/err")" ""
}

test_hostile_names_stay_text_in_every_form() {
	local names=($'\ec\e]0;x\a' '<b>x</b>' 'a"b,c\d' '=1+1' $'cut\xe5\x8e' $'a\xe2\x80\xaeb' '%s%n')
	local i flag
	for i in "${!names[@]}"; do
		frame "${names[i]}" $((10 + i)) $((10 + i)) $((i * 100)) 1
		frame "${names[i]}" $((10 + i)) $((10 + i)) $((i * 100 + 10)) 20
	done >"$WORK/trace"
	for flag in --json --csv --by=thread --by=process; do
		"$OVERLAY" report $flag --sort pid "$WORK/trace" >"$WORK/out$flag"
		iconv -f UTF-8 -t UTF-8 "$WORK/out$flag" >/dev/null
		assert_equal "$(LC_ALL=C grep -cP '[\x00-\x1f]|\xe2\x80\xae' "$WORK/out$flag")" 0
		assert_contains "$WORK/out$flag" '%s%n'
	done
	assert_json "$WORK/out--json" '[.clients[].name] == ["\ufffdc\ufffd]0;x\ufffd", "<b>x</b>",
		"a\"b,c\\d", "=1+1", "cut\ufffd\ufffd", "a\ufffdb", "%s%n"]'
	assert_contains "$WORK/out--csv" '12,,"a""b,c\d",2,'
	assert_contains "$WORK/out--csv" "13,,\"'=1+1\",2,"
}

test_a_german_locale_changes_nothing() {
	local flag german=(env LOCPATH="$WORK" LC_ALL=de_DE.UTF-8)
	localedef -i de_DE -f UTF-8 "$WORK/de_DE.UTF-8" || skip "the locale sources are not installed"
	assert_equal "$("${german[@]}" printf %.1f 1)" 1,0
	"${german[@]}" "$OVERLAY" record --demo --speed 100 --duration 0.03 -o "$WORK/data"
	for flag in --json --csv --by=process; do
		"${german[@]}" "$OVERLAY" report $flag --from 0.5 -c stall-ms=2.5 "$WORK/data" |
			cmp - <(LC_ALL=C "$OVERLAY" report $flag --from 0.5 --stall-ms 2.5 "$WORK/data")
	done
}

# For each ring, from the definitions: its requests, the sum of in to out (they do not overlap in
# this trace), and the means of add to submit and of submit to in.
engine_figures_from_definitions() {
	awk '{
		split($3, time, /[.:]/)
		at[$4, $7 $8 $9] = (time[1] * 1e6 + time[2]) * 1000
		if ($4 == "i915_request_add:") ring[$7 $8 $9] = substr($7, 6, 1)
	} END {
		for (id in ring) {
			count[ring[id]]++
			busy[ring[id]] += at["i915_request_out:", id] - at["i915_request_in:", id]
			submit[ring[id]] += at["i915_request_submit:", id] - at["i915_request_add:", id]
			execute[ring[id]] += at["i915_request_in:", id] - at["i915_request_submit:", id]
		}
		for (r in count)
			print "ring" r, count[r], busy[r], busy[r] / count[r], submit[r] / count[r],
				execute[r] / count[r]
	}' "$1" | sort
}

test_engine_figures_of_real_traces() {
	need_public_data
	"$OVERLAY" report --json "$PUBLIC_DATA/i915/ffmpeg-tiny.txt" | jq -r '.engines[] | [.name,
		.requests, .busy_ns, .run_mean_ns, .submit_delay_mean_ns, .execute_delay_mean_ns] |
		join(" ")' | sort >"$WORK/engines"
	assert_equal "$(wc -l <"$WORK/engines")" 2
	engine_figures_from_definitions "$PUBLIC_DATA/i915/ffmpeg-tiny.txt" | diff - "$WORK/engines"
	table_of "$PUBLIC_DATA/i915/ffmpeg-tiny.txt"
	assert_contains "$WORK/table" " ring0 2 568 µs 6% 94% 5.50 µs 284 µs 2.00 µs 3.50 µs n/a"
	assert_contains "$WORK/table" " whole GPU 4 985 µs 11% 89%"

	"$OVERLAY" report --json "$PUBLIC_DATA/i915/h264encode-low-level.txt" >"$WORK/json"
	assert_json "$WORK/json" '[.engines[].busy_fraction, .gpus[0].busy_ns / .rate_duration_ns] |
		length >= 3 and all(. > 0 and . <= 1)'
}

run_tests "$@"
