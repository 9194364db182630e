#!/bin/bash
# `compare`, MangoHud's logs as people have them, and the exports with a row for each frame.
# shellcheck disable=SC2016
. tests/support/harness.sh

# write_log FILE FRAME_MS [UNITS_A_MS [SKIPPED]]: 2,000 frames, as MangoHud 0.6 logs them.
write_log() {
	awk -v ms="$2" -v unit="${3:-1}" -v skipped="${4:-0}" 'BEGIN {
		print "os,cpu,gpu,ram,kernel,driver,cpuscheduler"
		print "Debian,Some CPU,Some GPU,16000000,6.1.0,Mesa 22,performance"
		print "fps,frametime,cpu_load,gpu_load,cpu_temp,gpu_temp,gpu_core_clock,gpu_mem_clock," \
			"gpu_vram_used,gpu_power,ram_used,elapsed"
		for (i = 1; i <= 2000; i++) {
			frame = i % 500 == 250 ? 50 : ms + (i % 2 ? 0.25 : -0.25)
			elapsed += frame * 1e6
			if (i % (skipped + 1) == 0)
				printf "%g,%g,12.5,97,50,60,2000,0,1.5,150,4.25,%.0f\n", 1000 / frame, frame * unit, elapsed
		} }' >"$WORK/$1"
}

compare() {
	(cd "$WORK" && "$OVERLAY" compare "$@") >"$WORK/out" 2>"$WORK/err"
}

figures_of() {
	"$OVERLAY" report --json "$1" |
		jq -c '[.clients[] | .frames, .frame_mean_ns, .frame_max_ns, .hitches], .gpus[0].power_watts'
}

test_a_change_is_put_in_words_and_a_repeat_is_none() {
	write_log old.csv 10
	write_log new.csv 8
	write_log again.csv 10.1
	compare --png runs.png old.csv new.csv again.csv
	assert_contains "$WORK/out" "B against A: 25% faster"
	assert_contains "$WORK/out" "C against A: no difference"
	assert_png "$WORK/runs.png"
	compare --json old.csv new.csv
	assert_json "$WORK/out" '[.runs[] | .file, .frames, .hitches, .frame_max_ns, .power_watts] ==
		["old.csv", 2000, 4, 50e6, 150, "new.csv", 2000, 4, 50e6, 150] and
		.runs[0].changes == null and .runs[1].changes.frame_rate.differs'
}

# Cut off at the top, the second run's curve would cover the first's.
test_the_picture_shows_the_highest_percentiles_however_long() {
	local ms y colour first_run=0
	write_log usual.csv 10
	for ms in 400 800; do
		awk -F , -v OFS=, -v ms=$ms 'NR > 3 { if (NR % 50 == 0) { $2 = ms; $1 = 1000 / ms }
			elapsed += $2 * 1e6; $NF = sprintf("%.0f", elapsed) } 1' "$WORK/usual.csv" >"$WORK/$ms.csv"
	done
	compare --png runs.png 400.csv 800.csv
	for ((y = 700; y < 745; y++)); do
		colour=$("$TOOLS/pixels" at "$WORK/runs.png" 1300 $y)
		((16#${colour:0:2} < 2 * 16#${colour:4:2})) || first_run=1
	done
	assert_equal $first_run 1
}

test_a_log_gives_the_same_figures_however_it_was_saved() {
	local expected file
	write_log clean 10
	expected=$(figures_of "$WORK/clean")
	assert_equal "$expected" $'[2000,10080500,50000000,4]\n150'
	write_log microseconds.csv 10 1000
	sed 's/$/\r/' "$WORK/clean" >"$WORK/crlf.csv"
	tr ',.' ';,' <"$WORK/clean" >"$WORK/german.csv"
	tr ,a-z '\tA-Z' <"$WORK/clean" >"$WORK/tabs.csv"
	sed 's/[^,]*/"&"/g; 1i My benchmark\n' "$WORK/clean" >"$WORK/quoted.csv"
	sed 's/$/,,/; 9a ,,,,' "$WORK/clean" >"$WORK/padded.csv"
	iconv -t UTF-16 "$WORK/clean" >"$WORK/utf-16.csv"
	{ cat "$WORK/clean" && printf 99.5,10.0; } >"$WORK/killed.csv"
	for file in "$WORK"/*.csv; do assert_equal "$file $(figures_of "$file")" "$file $expected"; done
}

test_a_log_with_an_interval_has_no_lows() {
	write_log whole.csv 10
	write_log sampled.csv 10 1 9
	compare --json whole.csv sampled.csv
	assert_equal "$(grep log_interval=0 "$WORK/err" | cut -d : -f 2)" " sampled.csv"
	assert_json "$WORK/out" '.runs[1] | .sampled and .changes.low == null'
	compare sampled.csv sampled.csv
	assert_equal "$(grep log_interval=0 "$WORK/err" | cut -d : -f 2)" " every run"
}

test_what_cannot_be_compared_is_refused_with_the_cause() {
	write_log good.csv 10
	printf '%s\n' "0.1% Min FPS,1% Min FPS,97% Percentile FPS,Average FPS" 50,60,99,98 >"$WORK/summary.csv"
	assert_status 1 compare good.csv summary.csv
	assert_contains "$WORK/err" "whose name lacks _summary"
	sed '7s/^[^,]*,[^,]*/fast,slow/' "$WORK/good.csv" >"$WORK/bad.csv"
	assert_status 1 compare good.csv bad.csv
	assert_contains "$WORK/err" "line 7: 'slow'"
	"$TOOLS/make_recording" perf "$WORK/no-frames" >/dev/null
	assert_status 1 compare good.csv no-frames
	assert_contains "$WORK/err" "no-frames has no frames"
	assert_status 2 compare good.csv
	assert_status 2 compare --force --png good.csv bad.csv good.csv
}

test_a_files_name_stays_text() {
	local name=$'`@a|\e[2J<b>.csv'
	write_log "$name" 10
	write_log b.csv 10
	compare --markdown "$name" b.csv
	assert_contains "$WORK/out" $'| `\'@a/\xef\xbf\xbd[2J<b>.csv` |'
	compare "$name" b.csv
	assert_lacks "$WORK/out" $'\e'
}

test_the_exports_hold_every_frame() {
	"$OVERLAY" record --demo --duration 0.4 --speed 100 -o "$WORK/demo"
	"$OVERLAY" report --json "$WORK/demo" >"$WORK/report"
	"$OVERLAY" export --to csv -o "$WORK/frames.csv" "$WORK/demo"
	assert_json "$WORK/frames.csv" -Rn --slurpfile report "$WORK/report" '[inputs / ","] |
		.[0] == ["pid", "tid", "name", "time_ns", "frame_ns", "frame_source", "cause"] and
		length - 1 == ([$report[0].clients[].frames] | add) and
		([.[1:][] | select(.[6] != "") | [(.[4] | tonumber), .[6]]] | sort | reverse) ==
		[$report[0].hitches[] | [.duration_ns, .cause]] and ($report[0].hitches | length > 1)'
	"$OVERLAY" export --to mangohud -o "$WORK/log.csv" "$WORK/demo"
	compare --json demo log.csv
	assert_json "$WORK/out" '.runs | .[0].frames == .[1].frames and .[0].hitches == .[1].hitches and
		(.[1].changes.frame_rate.ratio - 1 | fabs) < 1e-5'
}

run_tests "$@"
