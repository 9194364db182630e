#!/bin/bash
# The panel and the timeline, as the built program saves them.
. tests/support/harness.sh

RECORDING=tests/data/release-0.1.0/recording.perf.data

png_width() {
	"$TOOLS/pixels" size "$1" | cut -d ' ' -f 1
}

# assert_colour FILE RRGGBB LEAST: that many pixels have it.
assert_colour() {
	assert_equal "$(($("$TOOLS/pixels" count "$1" "$2") >= $3))" 1
}

draw_demo() {
	"$OVERLAY" --demo --config /dev/null --display none --speed 100 --duration 0.1 "$@"
}

without_fonts() {
	echo '<fontconfig/>' >"$WORK/fonts.conf"
	FONTCONFIG_FILE=$WORK/fonts.conf "$@" 2>"$WORK/errors"
}

test_the_panel_of_the_demo_is_reproducible_and_follows_scale() {
	draw_demo --scale 2 --screenshot "$WORK/a.png"
	draw_demo --scale 2 --screenshot "$WORK/b.png"
	cmp "$WORK/a.png" "$WORK/b.png"
	assert_equal "$(png_width "$WORK/a.png")" 1040
	assert_png "$WORK/a.png"
	assert_colour "$WORK/a.png" 56b4e9 300
}

test_a_recording_becomes_a_timeline() {
	"$OVERLAY" report --png "$WORK/all.png" "$RECORDING" >/dev/null
	"$OVERLAY" report --png "$WORK/part.png" --to 0.05 "$RECORDING" >/dev/null
	assert_equal "$(png_width "$WORK/all.png")" 1920
	assert_png "$WORK/all.png"
	assert_colour "$WORK/all.png" f0a818 1000
	assert_status 1 cmp -s "$WORK/all.png" "$WORK/part.png"
}

test_a_machine_without_fonts_is_told_what_to_install() {
	assert_status 1 without_fonts draw_demo --screenshot "$WORK/a.png"
	assert_contains "$WORK/errors" fonts-dejavu-core
	assert_status 1 without_fonts "$OVERLAY" report --png "$WORK/b.png" "$RECORDING"
	assert_contains "$WORK/errors" fonts-dejavu-core
	[ ! -e "$WORK/a.png" ] && [ ! -e "$WORK/b.png" ]
}

test_the_terminal_needs_no_font() {
	without_fonts draw_demo --display terminal >"$WORK/text"
	assert_contains "$WORK/text" "blocked on GPU"
}

run_tests "$@"
