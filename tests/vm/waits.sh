#!/bin/bash
# Real events, waits and presents, on a stock kernel.
# shellcheck disable=SC2016
. tests/support/vm.sh
. tests/support/app.sh
. tests/support/capture.sh

# measure METHOD COMMAND...: leaves summary, and the command's output in truth.json.
measure() {
	load_drivers virtio_gpu vgem
	rm -f "$WORK/summary"
	"$OVERLAY" run --display none --wait-method "$1" --summary "$WORK/summary" -- \
		"${@:2}" >"$WORK/truth.json"
}

# check_waits METHOD BITS TEXT_OF_ITS_NOTE
check_waits() {
	measure "$1" "${SYNCOBJ_CLIENT}_$2" every 5
	assert_json "$WORK/truth.json" '.waits == 30'
	assert_waits_match "$WORK/summary" "$WORK/truth.json"
	assert_note "$WORK/summary" "$3"
}

# First, since no driver may have been loaded. As on NVIDIA, there are no GPU events at the start.
test_a_driver_that_is_loaded_later_is_traced() {
	start_overlay
	assert_contains "$WORK/lines" "no GPU tracepoints"
	load_drivers virtio_gpu
	wait_until grep -q "caught with fentry" "$WORK/lines"
	"${SYNCOBJ_CLIENT}_64" crowd 3 >"$WORK/truth.json"
	stop_overlay
	assert_waits_match "$WORK/summary" "$WORK/truth.json"
	assert_lacks "$WORK/summary" "no GPU tracepoints"
}

test_presents_are_seen_and_nothing_else_that_is_written() {
	presents_of 148 "$PRESENT_CLIENT"'_64 cases && '"$PRESENT_CLIENT"'_32 cases'
	has_lines "$WORK/truth" 100
	diff "$WORK/truth" "$WORK/seen"
}

test_a_contained_games_presents_come_with_our_pid() {
	presents_of 0 "unshare --pid --fork --mount --net ${PRESENT_CLIENT}_64 cases"
	assert_lacks "$WORK/seen" x11
	assert_equal "$(grep -c '^1 1 wayland' "$WORK/truth")" "$(wc -l <"$WORK/seen")"
	awk '$1 <= 1 || $1 != $2 { exit 1 }' "$WORK/seen"
}

test_a_machine_with_amdgpu_is_traced() {
	load_drivers amdgpu
	"$OVERLAY" doctor >"$WORK/doctor"
	assert_says "$WORK/doctor" "i915 none"
	assert_says "$WORK/doctor" "amdgpu amdgpu_sched_run_job, amdgpu_cs_ioctl"
	assert_says "$WORK/doctor" "method fentry"
}

test_the_real_events_of_each_driver_are_opened_and_understood() {
	load_drivers i915 xe amdgpu
	"$OVERLAY" record -o "$WORK/perf.data" --duration 0.2
	# A recording holds the format files of the events that were open.
	for event in i915_request_{add,retire,wait_begin,wait_end} xe_sched_job_exec amdgpu_cs_ioctl \
		drm_{sched_job,run_job,sched_process_job,vblank_event} dma_fence_wait_{start,end}; do
		grep -aq "name: $event$" "$WORK/perf.data" || fail "$event was not opened"
	done
	"$OVERLAY" report --json "$WORK/perf.data" >"$WORK/report.json"
	assert_json "$WORK/report.json" 'all(.notes[]; test("readable|refused|not measured") | not)'
	"$OVERLAY" doctor >"$WORK/doctor"
	assert_says "$WORK/doctor" "xe user fences seen"
	assert_lacks "$WORK/doctor" refused
}

test_fentry_is_the_default_and_sees_each_kind_of_wait() {
	check_waits auto 64 "caught with fentry"
	check_waits fentry 32 "caught with fentry"
}

test_syscalls_see_each_kind_of_wait() {
	check_waits syscalls 64 "caught at their system calls"
	check_waits syscalls 32 "caught at their system calls"
}

test_a_kernel_with_no_btf_falls_back_and_doctor_says_why() {
	mount -t tmpfs tmpfs /sys/kernel/btf
	at_end umount /sys/kernel/btf
	check_waits auto 32 "caught at their system calls"
	"$OVERLAY" doctor >"$WORK/doctor"
	assert_says "$WORK/doctor" "This kernel has no BTF"
}

test_off_sees_no_sync_object_waits_and_says_so() {
	measure off "${SYNCOBJ_CLIENT}_64" every 5
	assert_json "$WORK/summary" '[.clients[].waits] | add == 5'
	assert_note "$WORK/summary" "Sync object waits are not caught"
}

test_200_threads_that_wait_at_once_are_all_counted() {
	local method bits
	load_drivers virtio_gpu
	for method in fentry syscalls; do
		start_overlay --wait-method $method
		for bits in 64 32; do "${SYNCOBJ_CLIENT}_$bits" crowd 200 >"$WORK/$bits.json"; done
		stop_overlay
		for bits in 64 32; do
			assert_json "$WORK/$bits.json" '.waits == 201'
			assert_waits_match "$WORK/summary" "$WORK/$bits.json"
		done
	done
}

# Each aligned 32-bit word of a file, with the one after it in front: every 64-bit value in it.
words_of() {
	od -An -v -tx8 -w8 "$1"
	od -An -v -tx8 -w8 -j4 "$1"
}

readonly KERNEL_ADDRESS='^ ffff(ffff)?[89a-e]' SECRET='5ec2e00[0-9]'

test_no_kernel_address_or_foreign_argument_leaves_the_capture_process() {
	local method
	load_drivers virtio_gpu vgem
	# Without a GPU no driver event with a pointer fires, so this one is given a real pointer.
	echo 'p:fence/fence_signaled drm_ioctl context=%di:x64 seqno=%di:x64' >>"$TRACEFS/kprobe_events"
	at_end wait_until sh -c "echo -:fence/fence_signaled >>$TRACEFS/kprobe_events"

	perf record -q -B -N --synth=no -a -e fence:fence_signaled,syscalls:sys_enter_ioctl \
		-o "$WORK/raw.data" "${SYNCOBJ_CLIENT}_64" every 1
	words_of "$WORK/raw.data" >"$WORK/words"
	grep -qE "$KERNEL_ADDRESS" "$WORK/words" || fail "the search finds no address in perf's file"
	grep -qE "$SECRET" "$WORK/words" || fail "the search finds no argument in perf's file"

	for method in fentry syscalls; do
		start "$OVERLAY" record --wait-method $method --interval 100 -o - >"$WORK/$method.data"
		wait_until test -s "$WORK/$method.data"
		"${SYNCOBJ_CLIENT}_64" every 1 >"$WORK/truth.json"
		"${SYNCOBJ_CLIENT}_32" every 1
		kill "$STARTED"
		wait "$STARTED"
		"$OVERLAY" report --json "$WORK/$method.data" >"$WORK/report.json"
		assert_waits_match "$WORK/report.json" "$WORK/truth.json"
		words_of "$WORK/$method.data" >"$WORK/words"
		if grep -E "$KERNEL_ADDRESS|$SECRET" "$WORK/words"; then fail "leaked by $method"; fi
		# Five waits, a poll and a failed wait from each program, and no other call.
		perf script -i - -F event,trace <"$WORK/$method.data" >"$WORK/events"
		assert_equal "$(grep -o 'wait_enter: .*' "$WORK/events" | sort | uniq -c | xargs)" \
			"2 wait_enter: call=0, flags=0 8 wait_enter: call=0, flags=2 4 wait_enter: call=1, flags=2"
		assert_equal "$(grep -c wait_return "$WORK/events")" 14
		assert_contains "$WORK/events" fence:fence_signaled
	done
}

set_cpu_1() {
	echo "$1" >/sys/devices/system/cpu/cpu1/online
}

is_cpu_1_watched() {
	local pid
	pid=$(taskset -c 1 "${SYNCOBJ_CLIENT}_64" crowd 1 | jq .pid)
	await_intervals 2
	grep -qw "\"pid\": *$pid" "$WORK/lines"
}

# Brings CPU 1 online under a running overlay, and waits there.
check_cpu_that_comes() {
	set_cpu_1 1
	# It runs unwatched until a fresh capture process has started.
	wait_until is_cpu_1_watched
	taskset -c 1 "${SYNCOBJ_CLIENT}_64" crowd 3 >"$WORK/after.json"
	stop_overlay
	assert_waits_match "$WORK/summary" "$WORK/after.json"
	assert_note "$WORK/summary" "an unknown number of events lost"
}

test_a_cpu_goes_offline_and_comes_back() {
	load_drivers virtio_gpu
	at_end set_cpu_1 1
	start_overlay
	taskset -c 1 "${SYNCOBJ_CLIENT}_64" crowd 2 >"$WORK/before.json"
	set_cpu_1 0
	"${SYNCOBJ_CLIENT}_64" crowd 2 >"$WORK/meanwhile.json"
	# The gap reaches back to the last refresh.
	await_intervals 2
	check_cpu_that_comes
	assert_waits_match "$WORK/summary" "$WORK/before.json"
	assert_waits_match "$WORK/summary" "$WORK/meanwhile.json"
}

test_a_cpu_that_was_offline_at_the_start_is_traced() {
	load_drivers virtio_gpu
	at_end set_cpu_1 1
	set_cpu_1 0
	start_overlay --wait-method syscalls
	check_cpu_that_comes
}

test_a_cpu_that_left_and_returned_unobserved_is_traced() {
	load_drivers virtio_gpu
	at_end set_cpu_1 1
	start_overlay
	local capture
	capture=$(capture_of "$STARTED")
	kill -STOP "$capture"
	set_cpu_1 0
	set_cpu_1 1
	kill -CONT "$capture"
	check_cpu_that_comes
}

# A suspend takes the CPUs down unannounced, and freezes every process. The guest's devices would
# not survive one, so this does the two in turn: no uevent reaches a user's own network namespace.
test_cpus_are_traced_after_a_suspend_that_was_called_off() {
	load_drivers virtio_gpu
	at_end set_cpu_1 1
	start unshare --user --net sh -c 'echo ready; exec sleep infinity' >"$WORK/namespace"
	wait_until test -s "$WORK/namespace"
	launch "$WORK/lines" "$WORK/err" nsenter --net="/proc/$STARTED/ns/net" \
		"$OVERLAY" --display none --json --summary "$WORK/summary"
	RUNNING=$STARTED
	wait_until test -s "$WORK/lines"
	set_cpu_1 0
	set_cpu_1 1
	echo 0 >/sys/module/suspend/parameters/pm_test_delay
	echo freezer >/sys/power/pm_test
	echo freeze >/sys/power/state
	check_cpu_that_comes
}

has_nothing_of_bpf() {
	[ -z "$(bpftool prog list; bpftool link list)" ] &&
		! grep -q . "$TRACEFS/enabled_functions"
}

test_a_killed_capture_process_leaves_nothing_loaded() {
	load_drivers virtio_gpu
	start_overlay
	assert_contains "$TRACEFS/enabled_functions" drm_syncobj_wait_ioctl
	assert_contains "$TRACEFS/enabled_functions" unix_stream_sendmsg
	kill -KILL "$(capture_of "$STARTED")"
	wait_until has_nothing_of_bpf
}

run_tests_in_order "$@"
