#!/bin/bash
# Checks that are too slow for CI, in the guest of `make test-vm`: that one built package runs on
# Debian's 6.1 and 6.12 kernels, and that vkcube-wayland on sway has the frame rate that it counts.
# shellcheck disable=SC2016
if [ -z "${IS_GUEST:-}" ]; then
	set -e
	build=${BUILD:-build}
	make --silent BUILD="$build" vm-programs "$build/vm/kernel-6.1/vmlinuz" deb >/dev/null
	rm -rf "$build/vm/package"
	dpkg-deb --extract "$build"/gpu-overlay_*.deb "$build/vm/package"
	# With a clock that counts instructions, 6.1 hangs as it starts its second CPU.
	VM_CPUS=1 VM_KERNEL=kernel-6.1 tests/vm/machine/boot "$0" check_waits check_presents
	exec tests/vm/machine/boot "$0" check_waits check_presents check_vkcube
fi
. tests/support/vm.sh
. tests/support/app.sh
. tests/support/capture.sh
. bench/support/bench.sh
OVERLAY=$BUILD/vm/package/usr/bin/gpu-overlay

# 6.1's virtio-gpu has no sync objects, so there each wait fails at once, inside the function.
check_waits() {
	local method bits
	load_drivers virtio_gpu
	for method in fentry syscalls; do
		start "$OVERLAY" record --wait-method $method --interval 100 -o - >"$WORK/$method.data"
		wait_until test -s "$WORK/$method.data"
		for bits in 64 32; do "${SYNCOBJ_CLIENT}_$bits" fail 50 >/dev/null; done
		kill "$STARTED"
		wait "$STARTED"
		perf script -i - -F event,trace <"$WORK/$method.data" >"$WORK/events"
		assert_equal "$(grep -c 'wait_enter: call=0.*flags=2' "$WORK/events")" 100
		assert_equal "$(grep -c 'wait_return: ret=-' "$WORK/events")" 100
		echo "$(uname -r): $method saw both ends of 100 calls of 100"
	done
}

check_presents() {
	presents_of 148 "${PRESENT_CLIENT}_64 cases && ${PRESENT_CLIENT}_32 cases"
	diff "$WORK/truth" "$WORK/seen"
	echo "$(uname -r): $(wc -l <"$WORK/seen") presents of $(wc -l <"$WORK/truth"), and nothing else"
}

start_sway() {
	export XDG_RUNTIME_DIR=/home/player WAYLAND_DISPLAY=wayland-1
	mkdir -p /dev/shm
	chmod 1777 /dev/shm
	printf '%s\n' "xwayland disable" "swaybg_command -" "output * resolution 64x64" >"$WORK/config"
	launch /dev/null "$WORK/sway.log" setpriv --reuid player --regid player --init-groups \
		env -u WAYLAND_DISPLAY WLR_BACKENDS=headless WLR_RENDERER=pixman WLR_LIBINPUT_NO_DEVICES=1 \
		sway --unsupported-gpu --config "$WORK/config"
	until [ -S "$XDG_RUNTIME_DIR/$WAYLAND_DISPLAY" ]; do
		kill -0 "$STARTED" || fail "$(<"$WORK/sway.log")"
		sleep 1
	done
}

# libwayland's log has the time of each attach in milliseconds, before the write that we see.
check_vkcube() {
	local own
	start_sway
	"$OVERLAY" run --display none --summary "$WORK/summary" -- \
		env WAYLAND_DEBUG=client MESA_SHADER_CACHE_DISABLE=true LP_NUM_THREADS=0 \
		VK_ICD_FILENAMES="$(echo /usr/share/vulkan/icd.d/lvp_icd*.json)" \
		vkcube-wayland --c 200 --width 64 --height 64 2>"$WORK/log" >/dev/null ||
		fail "$(tail "$WORK/log")"
	own=$(sed -nE 's/^\[ *([0-9.]+)\].*-> wl_surface.*attach\(wl_buffer.*/\1/p' "$WORK/log" |
		awk 'NR == 1 { first = $1 } { last = $1 }
			END { printf "{\"frames\": %d, \"fps\": %f}", NR - 1, 1000 * (NR - 1) / (last - first) }')
	echo "vkcube-wayland's own log: $own"
	echo "gpu-overlay: $(jq -c '.clients[] | select(.frames > 0) | {frames, fps: (1e9 / .frame_mean_ns), frame_source}' \
		"$WORK/summary")"
	assert_json "$WORK/summary" --argjson own "$own" 'any(.clients[];
		.name == "vkcube-wayland" and .frames > 0 and (1e9 / .frame_mean_ns / $own.fps - 1 | fabs) < 0.01)'
}

run_measurements "$@"
