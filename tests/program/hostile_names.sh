#!/bin/bash
# Every name in a recording stays text, in every output.
. tests/support/harness.sh
. tests/support/app.sh

# A newline, an escape, a quote, a direction override and a broken character, between = and `.
HOSTILE='=\n\x1b"\xe2\x80\xae\xff`'
CLEAN=$'=\xef\xbf\xbd\xef\xbf\xbd"\xef\xbf\xbd\xef\xbf\xbd`'

# The demo, with the first nine bytes of its game's, a thread's, an engine's and its GPU's names
# replaced. The rival that the game stalls behind gets a newline and an escape.
write_recording() {
	"$OVERLAY" record --demo --speed 100 --duration 0.02 -o - |
		LC_ALL=C sed -E "s/Racer\.exe|RenderThr|gfx_0\.0\.0|Simulated/$HOSTILE/g
			s/obs\x00/<\n\x1b\x00/g" >"$WORK/data"
}

# assert_only_text FILE
assert_only_text() {
	iconv -f UTF-8 -t UTF-8 "$1" >/dev/null
	assert_equal "$(LC_ALL=C grep -acP '[\x00-\x1f]|\xe2\x80\xae' "$1")" 0
}

# assert_named_in_text FILE: where a name begins, it is whole and on that line.
assert_named_in_text() {
	assert_only_text "$1"
	assert_contains "$1" "$CLEAN"
	assert_equal "$(grep -ac '[=<]$' "$1")" 0
}

# assert_named_in_json FILE FILTER: each text that FILTER gives begins with the name.
assert_named_in_json() {
	assert_only_text "$1"
	assert_json "$1" --slurp --arg name "$CLEAN" "([$2] | length > 0 and all(startswith(\$name)))
		and ([.. | strings | explode[]] | all(. >= 32 and . != 8238))"
}

test_in_reports() {
	write_recording
	"$OVERLAY" report "$WORK/data" >"$WORK/table"
	assert_named_in_text "$WORK/table"
	assert_contains "$WORK/table" $'behind <\xef\xbf\xbd\xef\xbf\xbd (est.'
	"$OVERLAY" report --json "$WORK/data" >"$WORK/json"
	assert_named_in_json "$WORK/json" '.[] | .clients[0].name, .clients[0].threads[0].name,
		.stalls[0].name, .stalls[0].engine, .gpus[0].name'
	"$OVERLAY" report --csv "$WORK/data" >"$WORK/csv"
	assert_only_text "$WORK/csv"
	assert_contains "$WORK/csv" ",,\"'${CLEAN/\"/\"\"}\","
}

test_in_the_perfetto_export() {
	write_recording
	"$OVERLAY" export --to perfetto -o "$WORK/json" "$WORK/data"
	assert_named_in_json "$WORK/json" \
		'.[].traceEvents[] | select(.ph == "M" and .pid == 4242 and .tid == 4260) | .args.name'
}

test_in_the_sysprof_export() {
	write_recording
	"$OVERLAY" export --to sysprof -o "$WORK/capture" "$WORK/data"
	"$TOOLS/dump_sysprof" "$WORK/capture" >"$WORK/json"
	assert_named_in_json "$WORK/json" '.[] | select(.group == "GPU wait" and .pid == 4242) | .name'
}

test_in_what_the_overlay_writes() {
	write_recording
	# From a file, it could end before it is asked to save. This pipe stays open.
	mkfifo "$WORK/pipe"
	launch "$WORK/terminal" "$WORK/err" "$OVERLAY" replay --display terminal \
		--summary "$WORK/summary" --output-dir "$WORK/saved" "$WORK/pipe"
	RUNNING=$STARTED
	exec 5>"$WORK/pipe"
	cat "$WORK/data" >&5
	wait_until grep -aqF "$CLEAN" "$WORK/terminal"
	save_bundle
	stop_overlay
	assert_named_in_text "$WORK/terminal"
	assert_named_in_text "$BUNDLE.md"
	assert_named_in_json "$WORK/summary" '.[].headline.name'
}

run_tests "$@"
