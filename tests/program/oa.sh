#!/bin/bash
# OA counters through the whole program: generated recordings, and a stand-in for the driver.
. tests/support/harness.sh
. tests/support/kernel.sh
. tests/support/app.sh
. tests/support/sensor_tree.sh

HASWELL=0x0412 BROADWELL=0x1616 SKYLAKE=0x1912 ICE_LAKE=0x8a52 TIGER_LAKE=0x9a49 DG2=0x56a5
MODELS=("$HASWELL" "$BROADWELL" "$SKYLAKE" "$ICE_LAKE" "$TIGER_LAKE" "$DG2")
# Where the generator puts the fields that tests damage.
VERSION_AT=8 FREQUENCY_AT=24 FORMAT_AT=56 FIRST_REPORT_AT=416

record() {
	"$TOOLS/oa_recording" "$@" >"$WORK/oa"
}

report() {
	"$OVERLAY" report --json "$WORK/oa" >"$WORK/report" 2>"$WORK/err"
}

# overwrite OFFSET BYTES
overwrite() {
	printf '%b' "$2" | dd of="$WORK/oa" bs=1 seek="$1" conv=notrunc status=none
}

test_two_wraps_of_the_timestamp_and_one_of_a_counter_cost_nothing() {
	record $SKYLAKE RenderBasic 8000 wrap
	report
	assert_json "$WORK/report" '.start_ns == 1000e9 and .duration_ns == 400e9 and .oa == {
		reports: 24001, duration_ns: 400e9, gaps: 0, busy_fraction: 0.6, frequency_mhz: 1200,
		eu_active_fraction: 0.3, eu_stalled_fraction: 0.15, contexts: [
			{id: 160, busy_ns: 160e9, busy_fraction: 0.4}, {id: 176, busy_ns: 80e9, busy_fraction: 0.2}]}'
	"$TOOLS/oa_recording" $SKYLAKE RenderBasic 8000 wrap | "$OVERLAY" report --json - | cmp - "$WORK/report"
}

# It gives each stretch of one context, and these add up to what we give.
totals_by_igt() {
	local eu=Eu
	[ "$1" != $DG2 ] || eu=Xve
	i915-perf-reader --counters GpuTime,GpuCoreClocks,GpuBusy,${eu}Active,${eu}Stall "$WORK/oa" |
		LC_ALL=C awk -F '[:= ]+' '
		$1 == "Reports" { reports = $2 }
		$1 == "hw_id" { context = $2 }
		$2 == "GpuTime" { ns = $3; duration += ns }
		$2 == "GpuCoreClocks" { clocks += $3 }
		$2 == "GpuBusy" { busy += ns * $3 / 100; if (context == "0xa0") game += ns * $3 / 100 }
		$2 ~ /^(Eu|Xve)Active$/ { active += ns * $3 / 100 }
		$2 ~ /^(Eu|Xve)Stall$/ { stalled += ns * $3 / 100 }
		END { printf "[%d, %.0f, %f, %f, %f, %f, %.0f]", reports, duration, busy / duration,
			clocks * 1000 / duration, active / duration, stalled / duration, game }'
}

test_i915_perf_reader_agrees_on_every_generation() {
	local model
	for model in "${MODELS[@]}"; do
		# It takes a Haswell recording as one step, in which no 32-bit counter may wrap.
		record "$model" RenderBasic "$([ "$model" = $HASWELL ] && echo 4 || echo 200)"
		report
		assert_json "$WORK/report" --argjson igt "$(totals_by_igt "$model")" "$NEAR"'.oa |
			[.reports, .duration_ns, .busy_fraction, .frequency_mhz, .eu_active_fraction,
				.eu_stalled_fraction, .contexts[0].busy_ns // 0] as $ours |
			$ours[:2] == $igt[:2] and all(range(2; 7); . as $i | $ours[$i] | near($igt[$i]))'
	done
}

test_a_report_of_part_of_a_recording_and_its_table() {
	record $TIGER_LAKE TestOa 200
	"$OVERLAY" report --json --from 2 --to 5 "$WORK/oa" >"$WORK/report"
	assert_json "$WORK/report" '.oa | (.duration_ns - 3e9 | fabs) <= 50e6 and .eu_active_fraction == null'
	"$OVERLAY" report "$WORK/oa" >"$WORK/table"
	grep -qE '60% +1200 MHz +n/a +n/a' "$WORK/table"
}

test_a_recording_cut_anywhere_gives_a_note_or_an_error() {
	local size
	"$TOOLS/oa_recording" $SKYLAKE RenderBasic 2 >"$WORK/whole"
	for size in 9 16 100; do
		head -c $size "$WORK/whole" >"$WORK/oa"
		assert_status 1 report
		assert_contains "$WORK/err" "cut off"
	done
	for size in 370 $((FIRST_REPORT_AT + 3)) 1000 1500; do
		head -c $size "$WORK/whole" >"$WORK/oa"
		report
		assert_contains "$WORK/report" "cut off"
	done
	assert_json "$WORK/report" '.oa | .reports == 4 and .duration_ns == 50e6 and .busy_fraction == 0.6'
	head -c $FIRST_REPORT_AT "$WORK/whole" >"$WORK/oa"
	report
	assert_json "$WORK/report" '.oa == null and any(.notes[]; contains("holds no reports"))'
}

# refused_for OFFSET BYTES WORDS
refused_for() {
	record $SKYLAKE RenderBasic 2
	overwrite "$1" "$2"
	assert_status 1 report
	assert_contains "$WORK/err" "$3"
}

test_each_kind_of_damage_is_named() {
	refused_for $VERSION_AT '\2' "version 2"
	refused_for $FREQUENCY_AT '\0\0\0\0' "frequency of 0 Hz"
	refused_for $FORMAT_AT '\7' "unknown OA report format 7"
	refused_for $((FIRST_REPORT_AT + 6)) '\0\0' "byte $FIRST_REPORT_AT has no size"
	refused_for $((FIRST_REPORT_AT + 6)) '\x48\0' "has 64 bytes"
	record $SKYLAKE RenderBasic 2
	"$TOOLS/oa_recording" $DG2 RenderBasic 2 >>"$WORK/oa"
	assert_status 1 report
	assert_contains "$WORK/err" "a second OA recording"
}

# intel_gpu PCI_ID: with two metric sets loaded. The basic one has id 5.
intel_gpu() {
	MODEL=$1
	tree_card 0 i915 0000:00:02.0 0x8086 "$1"
	tree_write sys/class/drm/card0/gt_act_freq_mhz 900
	tree_write sys/class/drm/card0/metrics/00000000-1111-2222-3333-444444444444/id 2
	tree_write sys/class/drm/card0/metrics/07b25942-d9fd-4fce-bd58-e29abd66b7de/id 5
}

# stream QUIRK [COMMAND...]
stream() {
	measure_tree "$TOOLS/i915_driver" "$MODEL" "${SET:-5}" "$@" -- --oa --duration "${FOR:-1}"
}

assert_scene() {
	assert_json "$WORK/summary" "$NEAR"'.oa | .gaps == '"${1:-0}"' and .duration_ns > 0.2e9 and
		(.busy_fraction | near(0.6)) and (.frequency_mhz | near(1200)) and (.eu_active_fraction | near(0.3))'
}

assert_runs_on_without_oa() {
	assert_json "$WORK/summary" --arg words "$1" '.oa == null and .gpus[0].frequency_mhz == 900 and
		([.notes[] | select(test("OA"))] | length == 1 and (.[0] | contains($words)))'
}

# Ice Lake's stand-in halves its EUs, as the driver does, unless the stream asks for all.
test_a_live_stream_on_every_generation() {
	local model
	for model in "${MODELS[@]}"; do
		intel_gpu "$model"
		stream permissive
		assert_scene
	done
	assert_json "$WORK/summary" "$NEAR"'.oa.contexts | map(.id) == [160, 176] and (.[0].busy_fraction | near(0.4))'
}

test_a_kernel_without_the_newer_properties() {
	[ "$EUID" = 0 ] || skip "an OA stream needs root"
	intel_gpu $SKYLAKE
	stream old
	assert_scene
}

test_under_sudo_a_relay_reads_the_stream() {
	intel_gpu $SKYLAKE
	share_with_nobody
	lend_to_capture class
	stream none env SUDO_UID=65534 SUDO_GID=65534
	assert_equal "$(stat -c %u "$WORK/summary")" 65534
	assert_scene
	assert_json "$WORK/summary" "$NEAR"'.oa.contexts | map(.id) == [160, 176] and (.[0].busy_fraction | near(0.4))'
	stream garbage env SUDO_UID=65534 SUDO_GID=65534
	assert_contains "$WORK/summary" "its reports are in an unknown format"
}

test_a_lost_buffer_and_a_reset_clock_are_each_one_gap() {
	[ "$EUID" = 0 ] || skip "an OA stream needs root"
	intel_gpu $SKYLAKE
	stream overflow
	assert_scene 1
	FOR=4 stream reset
	assert_json "$WORK/summary" '.oa | .gaps == 1 and .duration_ns > 0.5e9 and .duration_ns < 2.5e9'
}

test_a_set_that_we_do_not_know_gives_busy_and_clock() {
	intel_gpu $SKYLAKE
	rm -r "$WORK"/sys/class/drm/card0/metrics/07b*
	SET=2 stream permissive
	assert_json "$WORK/summary" "$NEAR"'.oa | (.busy_fraction | near(0.6)) and .eu_active_fraction == null'
	assert_contains "$WORK/summary" "EU figures are n/a"
}

# Runs the command while another overlay has the stream.
behind_another_overlay() {
	"$OVERLAY" --display none --json --interval 100 --oa --sysfs "$WORK/sys" >"$WORK/lines" &
	local first=$!
	trap 'kill $first; wait' RETURN
	(wait_until grep -q '"oa":{' "$WORK/lines") && "$@"
}

test_a_busy_stream() {
	intel_gpu $SKYLAKE
	export -f behind_another_overlay wait_until fail
	WORK=$WORK stream permissive bash -c 'behind_another_overlay "$@"' bash
	assert_runs_on_without_oa "the stream is busy"
}

test_missing_privilege() {
	intel_gpu $SKYLAKE
	share_with_nobody
	stream none "${AS_NOBODY[@]}"
	assert_runs_on_without_oa "dev.i915.perf_stream_paranoid=0"
	stream permissive "${AS_NOBODY[@]}"
	assert_scene
}

test_the_other_obstacles_each_have_their_message() {
	local FOR=0.3
	intel_gpu $SKYLAKE
	SET=9 stream permissive
	assert_runs_on_without_oa "the driver refused the stream: Invalid argument"
	measure_tree -- --oa
	assert_runs_on_without_oa "cannot open /dev/dri/renderD190"
	tree_write sys/class/drm/card0/device/power/runtime_status suspended
	stream permissive
	assert_json "$WORK/summary" '.oa == null and any(.notes[]; contains("a stream would wake it"))'
	intel_gpu $SKYLAKE
	rm -r "$WORK"/sys/class/drm/card0/metrics/*
	stream permissive
	assert_runs_on_without_oa "no metric set is loaded"
	tree_write sys/class/drm/card0/device/device 0x0166
	stream permissive
	assert_runs_on_without_oa "the report format of device 0x0166 is unknown"
	tree_card 0 xe 0000:00:02.0
	stream permissive
	assert_runs_on_without_oa "a GPU with the i915 driver"
}

test_reports_of_another_size_end_the_stream_alone() {
	[ "$EUID" = 0 ] || skip "an OA stream needs root"
	intel_gpu $SKYLAKE
	stream garbage
	assert_contains "$WORK/summary" "its reports are in an unknown format"
	assert_json "$WORK/summary" '.gpus[0].frequency_mhz == 900'
}

run_tests "$@"
