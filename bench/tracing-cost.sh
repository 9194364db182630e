#!/bin/bash
# What tracing adds to a game's events and to other programs' system calls, by each wait method,
# beside `perf record` on the same events. fentry needs a kernel that allows it and a DRM driver, so
# it is measured in the guest of `make test-vm`, whose clock counts instructions.
if [ -n "${IS_GUEST:-}" ]; then
	. tests/support/vm.sh
else
	. tests/support/harness.sh
	. tests/support/kernel.sh
fi
. bench/support/bench.sh

has_no_capture_process() {
	! pgrep --runstates D,R,S --exact gpu-overlay-cap >/dev/null
}

# traced TRACER METHOD COMMAND...
traced() {
	local events=(-e "$GPU_EVENTS")
	case $2 in
	fentry) events+=(-e 'waits:*') ;;
	syscalls) events+=(-e 'raw_syscalls:*' --filter 'id == 16 || id == 54') ;;
	esac
	rm -f "$WORK/summary"
	case $1 in
	nothing) "${@:3}" ;;
	perf) perf record -q -a -B -N --synth=no -m 4M -k CLOCK_MONOTONIC "${events[@]}" \
		-o "$WORK/perf.data" -- "${@:3}" ;;
	gpu-overlay)
		"$OVERLAY" run --display none --wait-method "$2" --summary "$WORK/summary" -- \
			"${@:3}" 2>/dev/null
		# An event that is dropped costs less.
		assert_json "$WORK/summary" '.lost_events == 0 and .events > 0'
		# Its probes take a while to go, and would be charged to the next tracer.
		wait_until has_no_capture_process
		;;
	esac
}

# table HEADING ROUNDS 'METHOD...' COMMAND...: the command prints three figures a line.
table() {
	local setups=("nothing off") setup method round column label cell
	for method in $3; do setups+=("gpu-overlay $method" "perf $method"); done
	for ((round = 0; round < $2; round++)); do
		for setup in "${setups[@]}"; do
			# shellcheck disable=SC2086
			traced $setup "${@:4}" >>"$WORK/$setup"
		done
	done
	printf '%-28s %-22s %-22s %s\n' "" "$1" getppid "another ioctl"
	for setup in "${setups[@]}"; do
		if grep -vxE '[0-9]+ [0-9]+ [0-9]+' "$WORK/$setup"; then fail "no figures from $setup"; fi
		if [ "$setup" = "${setups[0]}" ]; then label=untraced; else label="+ ${setup/ /, }"; fi
		printf '%-28s' "$label"
		for column in 1 2 3; do
			# Less the untraced figure of the same round.
			cell=$(paste "$WORK/$setup" "$WORK/${setups[0]}" | awk -v at=$column -v label="$label" \
				'{ print (label == "untraced" ? $at : $at - $(at + 3)) }' | median_and_spread)
			printf ' %-22s' "$cell"
		done
		echo
	done
	for setup in "${setups[@]}"; do rm "$WORK/$setup"; done
}

# Both are run through `bash -c`, under a tracer.
one_event_and_two_calls() {
	echo "$("$CLIENT" --requests 100000 | jq '.duration_ns / .events | round')" \
		"$("$BUILD/bench/tools/call_cost" 200000)"
}

# The guest's one clock also counts what its other CPUs do, so most rounds must be over before a
# ring has to be drained.
one_wait_and_two_calls() {
	for _ in {1..7}; do
		echo "$(("$("$BUILD/vm/syncobj_client_64" cost 100 |
			sed -E 's/.*total_ns": ([0-9]+).*/\1/')" / 100))" \
			"$("$BUILD/bench/tools/call_cost" 100)"
	done
}

export -f one_event_and_two_calls one_wait_and_two_calls
export BUILD

measure_on_this_kernel() {
	add_probes 'request_(add|retire|wait)'
	GPU_EVENTS='i915:*'
	echo "Nanoseconds for each. The GPU event is a uprobe, which costs more than a driver's own."
	table "GPU event" "${ROUNDS:-9}" 'off syscalls' bash -c one_event_and_two_calls
}

measure_in_the_guest() {
	load_drivers virtio_gpu
	printf '%s\n' 'p:waits/enter drm_syncobj_wait_ioctl' \
		'r:waits/leave drm_syncobj_wait_ioctl ret=%ax:s32' >>"$TRACEFS/kprobe_events"
	GPU_EVENTS=drm:drm_vblank_event
	echo "Instructions for each, on Debian's 6.12 kernel with $(nproc) CPUs."
	table "sync object wait" 1 "${METHODS[*]}" bash -c one_wait_and_two_calls
}

# Each figure is the least of 100 writes, which leaves out interrupts and the other CPUs.
measure_socket_writes() {
	local untraced traced cost="${PRESENT_CLIENT}_64 cost"
	mkdir -p /tmp/.X11-unix
	cp "$BUILD/vm/print_presents" "$OVERLAY-capture" "$WORK"
	echo 'p:sockets/sent unix_stream_sendmsg' >>"$TRACEFS/kprobe_events"
	untraced=$($cost)
	"$WORK/print_presents" 148 "$cost >$WORK/+ours" >"$WORK/presents"
	assert_equal "$(wc -l <"$WORK/presents")" 200
	wait_until has_no_capture_process
	perf record -a -B -N --synth=no -e sockets:sent -o "$WORK/perf.data" -- \
		sh -c "$cost >$WORK/+perf" 2>"$WORK/log" || fail "$(<"$WORK/log")"
	echo "Instructions for a write to a Unix socket and its read. perf has a kprobe, and reads nothing."
	echo "socketpair other-server X11-frame Wayland-frame 512-messages" | xargs printf '%14s' ''
	echo
	echo "untraced $untraced" | xargs printf '%14s'
	echo
	for traced in +ours +perf; do
		echo "$untraced $(<"$WORK/$traced")" | awk -v label=$traced \
			'{ printf "%14s", label; for (i = 1; i <= 5; i++) printf "%14d", $(i + 5) - $i; print "" }'
	done
}

boot_the_guest() {
	command -v qemu-system-x86_64 >/dev/null || skip "the guest needs: make setup test-vm"
	make --silent BUILD="$BUILD" vm-programs
	tests/vm/machine/boot "$0" fentry syscalls | grep -v '^# exit status 0'
	VM_CPUS=16 tests/vm/machine/boot "$0" fentry | grep -v '^# exit status 0'
}

if [ -n "${IS_GUEST:-}" ]; then
	METHODS=("$@")
	run_measurements measure_in_the_guest measure_socket_writes
else
	(($#)) || set -- measure_on_this_kernel boot_the_guest
	run_measurements "$@"
fi
