# shellcheck shell=bash
# For tests through the real kernel. Source it after harness.sh: as root, it starts the script
# again in a private mount namespace, so that mounting tracefs leaves the machine as it was.

export TRACEFS=/sys/kernel/tracing CLIENT=$TOOLS/gpu_client

if [ "$EUID" = 0 ] && [ "${MOUNT_NAMESPACE_OF:-}" != $$ ] && unshare --mount true 2>/dev/null; then
	MOUNT_NAMESPACE_OF=$$ exec unshare --mount "$BASH" "$0" "$@"
fi

# Skips unless this machine can be traced. Probes and captures are seen by the whole machine, so
# it then keeps every other such test out until this one ends.
need_kernel() {
	[ -z "${KERNEL_LOCK:-}" ] || return 0
	[ "$EUID" = 0 ] || skip "tracing the kernel needs root"
	[ "${MOUNT_NAMESPACE_OF:-}" = $$ ] || skip "no private mount namespace: needs CAP_SYS_ADMIN"
	[ -e "$TRACEFS/events" ] || mount -t tracefs tracefs "$TRACEFS" ||
		skip "tracefs cannot be mounted"
	mkdir -p /run/lock
	exec {KERNEL_LOCK}>>/run/lock/gpu-overlay-tests.lock
	flock "$KERNEL_LOCK"
	at_end flock --unlock "$KERNEL_LOCK"
	# A test that was killed leaves its probes behind.
	remove_probes
}

# add_probes [PATTERN [--amdgpu]]: gives $CLIENT its tracepoints, or those that match, until the
# test ends.
add_probes() {
	need_kernel
	[ -w "$TRACEFS/uprobe_events" ] || skip "this kernel has no uprobes"
	if [ -e "$TRACEFS/events/drm/drm_vblank_event" ] && [ -z "$(probe_names)" ]; then
		skip "a real GPU driver has the names of the stand-in's tracepoints"
	fi
	at_end remove_probes
	"$CLIENT" --probes "${@:2}" | grep -E "${1:-.}" >>"$TRACEFS/uprobe_events"
}

probe_names() {
	sed -nE 's,^p:([^ ]+) .*/gpu_client:0x.*,\1,p' "$TRACEFS/uprobe_events" 2>/dev/null || true
}

# The kernel refuses until the probe's last reader has gone.
remove_probe() {
	echo "-:$1" 2>/dev/null >>"$TRACEFS/uprobe_events"
}

remove_probes() {
	local name
	for name in $(probe_names); do wait_until remove_probe "$name"; done
}
