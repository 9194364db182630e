#!/bin/bash
# The sensors through the whole program. tests/unit/input/sensor_*.c check their arithmetic.
# shellcheck disable=SC2016
. tests/support/harness.sh
. tests/support/kernel.sh
. tests/support/app.sh
. tests/support/capture.sh
. tests/support/sensor_tree.sh

IGPU=0000:00:02.0 DGPU=0000:03:00.0 CARD1=sys/class/drm/card1

game_has_run_ms() {
	tree_client 4000 racer 1 'drm-driver: amdgpu' "drm-pdev: $DGPU" 'drm-client-id: 7' \
		'drm-memory-vram: 2048 KiB' "drm-engine-gfx: ${1}000000 ns"
}

laptop() {
	tree_card 0 i915 $IGPU 0x8086 0x9a49
	tree_card 1 amdgpu $DGPU 0x1002 0x73df
	tree_write $CARD1/device/gpu_busy_percent 97
	tree_write $CARD1/device/hwmon/hwmon2/freq1_input 2400000000
	game_has_run_ms 1000
}

test_an_ordinary_user_gets_clients_and_gauges_and_one_line_on_waits() {
	laptop
	share_with_nobody
	: >"$WORK/lines"
	launch "$WORK/lines" "$WORK/err" "${AS_NOBODY[@]}" "$OVERLAY" --display none --json \
		--interval 100 --summary "$WORK/summary" --procfs "$WORK/proc" --sysfs "$WORK/sys"
	RUNNING=$STARTED
	await_intervals 1
	game_has_run_ms 1040
	await_intervals 3
	stop_overlay
	assert_json "$WORK/summary" '[.clients[] | [.name, .memory_bytes, .waits, (.engines[] | .name, .busy_ns)]] ==
		[["racer", 2097152, null, "gfx", 40000000]]'
	assert_json "$WORK/summary" '[.gpus[] | [.driver, .busy_fraction, .frequency_mhz]] ==
		[["amdgpu", 0.97, 2400], ["i915", null, null]]'
	assert_json "$WORK/summary" '.gpus[1].name | test("^Intel .*Xe")'
	assert_contains "$WORK/summary" "card0 (i915): frequency, power, temperature n/a"
	assert_equal "$(wc -l <"$WORK/err")" 1
	assert_contains "$WORK/err" sudo
}

test_what_a_user_may_not_read_is_null_with_the_reason() {
	laptop
	tree_pmu i915 rcs0-busy
	tree_pmu power energy-pkg
	chmod 600 "$WORK/proc/4000/fdinfo/5"
	share_with_nobody
	measure_tree "${AS_NOBODY[@]}" -- --json >"$WORK/lines"
	assert_json "$WORK/lines" -s '[last.clients[] | [.name, .memory_bytes, .engines]] == [["racer", null, []]]'
	assert_contains "$WORK/summary" "4000/fdinfo/5: Permission denied"
	if (($(</proc/sys/kernel/perf_event_paranoid) > 0)); then
		assert_contains "$WORK/summary" "engine counters are n/a without privilege"
		assert_json "$WORK/summary" '.machine.package_power_watts == null'
	fi
}

test_a_suspended_gpu_has_neither_its_node_nor_its_sensors_opened() {
	local traced=(env ASAN_OPTIONS=detect_leaks=0 strace -o "$WORK/opened" -e 'trace=open,openat') name
	laptop
	measure_tree "${traced[@]}" --
	for name in dri/renderD191 gpu_busy_percent freq1_input fdinfo/5; do
		assert_contains "$WORK/opened" $name
	done
	tree_write $CARD1/device/power/runtime_status suspended
	measure_tree "${traced[@]}" --
	for name in dri/renderD191 dri/card gpu_busy_percent freq1_input fdinfo/5; do
		assert_lacks "$WORK/opened" $name
	done
	assert_json "$WORK/summary" '.gpus[] | select(.driver == "amdgpu") | .asleep and .busy_fraction == null'
}

test_gpu_chooses_the_leader_or_lists_the_choices() {
	laptop
	measure_tree -- --gpu intel
	assert_json "$WORK/summary" '.gpus[0].driver == "i915"'
	assert_status 1 measure_tree -- --gpu nvidia
	assert_contains "$WORK/err" "card1 ($DGPU, amdgpu"
}

test_a_recording_holds_the_sensors() {
	laptop
	start_overlay --procfs "$WORK/proc" --sysfs "$WORK/sys"
	game_has_run_ms 1040
	await_intervals 3
	save_bundle
	"$OVERLAY" report --json "$BUNDLE"*.data >"$WORK/report"
	assert_json "$WORK/report" '.gpus[0].frequency_mhz == 2400 and
		(.clients[] | select(.name == "racer") | .engines[0].busy_ns) == 40000000'
	assert_contains "$BUNDLE.md" "2400 MHz"
}

need_counters() {
	[ "$EUID" = 0 ] || skip "counting on a whole CPU needs root"
}

# The scales turn nanoseconds into figures that tell the events apart.
i915_with_real_counters() {
	need_counters
	tree_card 1 i915 $DGPU
	tree_pmu i915_0000_03_00.0 rcs0-busy:0.75 rcs0-sema:0.125 vcs1-busy:0.5 rc6-residency:0.25 \
		actual-frequency:1.1e-6 interrupts:3e-6 software-gt-awake-time
}

assert_real_counters() {
	assert_json "$WORK/summary" "$NEAR"'.gpus[0] | (.busy_fraction | near(0.75)) and
		(.rc6_fraction | near(0.25)) and (.frequency_mhz | near(1100)) and
		(.interrupts_per_s | near(3000)) and
		(.gauges[] | select(.name == "semaphore_fraction" and .engine == "render") | .mean | near(0.125)) and
		(.gauges[] | select(.engine == "video1") | .mean | near(0.5))'
}

test_the_pmu_of_a_lone_card1_is_found_and_counts() {
	i915_with_real_counters
	measure_tree --
	assert_real_counters
}

test_under_sudo_the_capture_process_opens_the_pmu() {
	i915_with_real_counters
	share_with_nobody
	lend_to_capture class bus/event_source/devices
	measure_tree env SUDO_UID=65534 SUDO_GID=65534 --
	assert_equal "$(stat -c %u "$WORK/summary")" 65534
	assert_real_counters
}

# The stand-in counts a nanosecond as 2^-32 J would be, so each step of the rounding is 34 ms.
test_rapl_stays_in_a_sealed_relay_that_gives_coarse_readings() {
	need_counters
	tree_card 0 i915 $IGPU 0x8086 0x9a49
	tree_pmu power energy-pkg:2e-8 energy-gpu:5e-9
	share_with_nobody
	lend_to_capture class bus/event_source/devices
	SUDO_UID=65534 SUDO_GID=65534 start_overlay --interval 20
	find_relay
	assert_sealed "$RELAY"
	assert_equal "$(descriptors_of "$RELAY")" "anon_inode:[perf_event] anon_inode:[perf_event] socket"
	descriptors_of "$RUNNING" >"$WORK/held"
	assert_lacks "$WORK/held" perf_event
	await_intervals 75
	stop_overlay
	assert_json "$WORK/summary" '(.machine.package_power_watts | . > 17 and . < 23) and
		(.gpus[0].power_watts | . > 4.25 and . < 5.75)'
	# Once it has begun, every refresh has a figure, which changes at most four times a second.
	jq -r '.machine.package_power_watts' "$WORK/lines" | uniq >"$WORK/figures"
	assert_equal "$(tail -n +2 "$WORK/figures" | head -n -1 | grep -c null)" 0
	assert_json "$WORK/summary" --argjson count "$(grep -vc null "$WORK/figures")" \
		'$count <= 1 + .duration_ns / 250e6'
	wait_until has_ended "$RELAY"
}

test_xe_engines_are_those_that_its_pmu_accepts() {
	local pmu=sys/bus/event_source/devices/xe_0000_00_02.0
	need_counters
	tree_card 0 xe $IGPU
	tree_pmu xe_0000_00_02.0 engine-active-ticks engine-total-ticks gt-c6-residency:2.5e-7
	tree_write $pmu/format/engine_instance config:12-19
	tree_write $pmu/format/engine_class config:20-27
	tree_write $pmu/format/gt config:60-63
	measure_tree --
	assert_json "$WORK/summary" "$NEAR"'.gpus[0] | (.rc6_fraction | near(0.25)) and
		(.busy_fraction | near(1)) and [.gauges[].engine | values] == ["rcs"]'
}

test_a_hardware_pmu_reads_as_perf_stat_reads_it() {
	local real=/sys/bus/event_source/devices/msr pmu=sys/bus/event_source/devices/i915 rate
	need_counters
	[ -e $real/events/tsc ] || skip "optional: this processor has no msr PMU"
	tree_card 0 i915 $IGPU
	tree_write $pmu/type "$(<$real/type)"
	tree_write $pmu/format/event "$(<$real/format/event)"
	tree_write $pmu/events/interrupts "$(<$real/events/tsc)"
	measure_tree --
	rate=$(LC_ALL=C perf stat -x, -C 0 -e msr/tsc/ sleep 0.3 2>&1 | awk -F, '{ printf "%.0f", $1 / $4 * 1e9 }')
	assert_json "$WORK/summary" "$NEAR .gpus[0].interrupts_per_s | near($rate)"
}

test_a_decimal_comma_changes_no_figure() {
	local locale german=(env "LOCPATH=$WORK" LC_ALL=de_DE.UTF-8)
	need_counters
	localedef -i de_DE -f UTF-8 "$WORK/de_DE.UTF-8"
	assert_equal "$("${german[@]}" locale decimal_point)" ,
	tree_card 0 i915 $IGPU
	tree_pmu power energy-pkg:2.3283064365386962890625e-10 energy-gpu:2.3283064365386962890625e-10
	for locale in C de_DE.UTF-8; do
		measure_tree "${german[@]}" LC_ALL=$locale --
		assert_json "$WORK/summary" "$NEAR"'[.gpus[0].power_watts, .machine.package_power_watts] |
			all(near(1e9 / 4294967296))'
	done
}

# read_as FILE MEMORY_KIB ENGINE...: once as it is, and then with every counter a little higher.
read_as() {
	local file=$PUBLIC_DATA/fdinfo/$1.txt
	((++PID))
	# Each is the only client of its id, whatever the others have.
	sed -E "s/^(drm-client-id:\s*).*/\1$PID/" "$file" >"$WORK/$PID.before"
	awk '/^drm-(engine|cycles|total-cycles)-/ && !/capacity/ { $2 = sprintf("%.0f", $2 + 1000) } 1' \
		"$WORK/$PID.before" >"$WORK/$PID.after"
	tree_client "$PID" client 9 "$(<"$WORK/$PID.before")"
	[ "$2" = none ] || jq -nc --argjson kib "$2" '[$ARGS.named.pid, ($kib | if . then . * 1024 else . end),
		($ARGS.positional | sort)]' --argjson pid "$PID" --args "${@:3}" >>"$WORK/expected"
}

test_every_public_fdinfo_reads_as_its_readme_says() {
	need_public_data
	local PID=100 pid
	read_as amdgpu-2024-list $((44564 + 2392)) compute
	read_as amdgpu-no-engines $((76 + 44 + 6200))
	read_as amdgpu-old-amdgpu_top-87 $((2068 + 8192)) gfx
	read_as amdxdna-npu none
	read_as i915-dg2-lact $((272 + 19848)) render copy video video-enhance compute
	read_as i915-kernel-doc null render copy video video-enhance
	read_as msm-list null gpu
	read_as not-a-client-dmabuf none
	read_as panfrost-kernel-doc 36496 fragment vertex-tiler
	read_as v3d-list 15168 bin render tfu csd cache_clean cpu
	read_as v3d-pi5-6.18 72832 bin render
	read_as xe-igpu-notes 377400 rcs vcs vecs bcs ccs
	read_as xe-kernel-doc $((192 + 23992)) rcs bcs vcs vecs ccs
	assert_equal "$(find "$PUBLIC_DATA/fdinfo" -type f | wc -l)" $((PID - 100))

	start_overlay --procfs "$WORK/proc" --sysfs "$WORK/sys"
	for pid in $(seq 101 $PID); do mv "$WORK/$pid.after" "$WORK/proc/$pid/fdinfo/5"; done
	await_intervals 3
	stop_overlay
	jq -c '[.clients[] | select(.name == "client")] | sort_by(.pid)[] |
		[.pid, .memory_bytes, ([.engines[] | select(.busy_ns > 0).name] | sort)]' "$WORK/summary" |
		diff "$WORK/expected" -
}

run_tests "$@"
