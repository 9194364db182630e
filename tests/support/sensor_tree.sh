# shellcheck shell=bash
# A procfs and a sysfs of plain files in $WORK, for --procfs and --sysfs. Source it after kernel.sh.

# tree_write PATH LINE...: in one step, since the overlay may be reading it.
tree_write() {
	mkdir -p "$WORK/${1%/*}"
	printf '%s\n' "${@:2}" >"$WORK/.new"
	mv "$WORK/.new" "$WORK/$1"
}

# tree_card N DRIVER ADDRESS [VENDOR_ID PRODUCT_ID]: its render node is 190 + N, which no real one is.
tree_card() {
	local device=sys/class/drm/card$1/device
	# Root's overlay traces too, and would take another test's stand-in for a GPU.
	[ "$EUID" != 0 ] || need_kernel
	tree_write "$device/uevent" "DRIVER=$2" "PCI_SLOT_NAME=$3"
	tree_write "$device/vendor" "${4:-0}"
	tree_write "$device/device" "${5:-0}"
	tree_write "$device/power/runtime_status" active
	mkdir -p "$WORK/$device/drm/renderD$((190 + $1))" "$WORK/proc"
}

# tree_client PID NAME CARD FDINFO_LINE...
tree_client() {
	tree_write "proc/$1/stat" "$1 ($2) S 1 0 0 0 0 0 0 0 0 0 0 0 0 0 20 0 1 0 $1 0"
	tree_write "proc/$1/comm" "$2"
	tree_write "proc/$1/fdinfo/5" "${@:4}"
	mkdir -p "$WORK/proc/$1/fd"
	ln -sfn "/dev/dri/renderD$((190 + $3))" "$WORK/proc/$1/fd/5"
}

# tree_pmu NAME EVENT[:SCALE]...: each event is the real kernel's cpu-clock, which counts nanoseconds.
tree_pmu() {
	local pmu=sys/bus/event_source/devices/$1 event
	tree_write "$pmu/type" "$(</sys/bus/event_source/devices/software/type)"
	tree_write "$pmu/cpumask" 0
	tree_write "$pmu/format/event" config:0-11
	for event in "${@:2}"; do
		tree_write "$pmu/events/${event%:*}" event=0x00
		[[ $event != *:* ]] || tree_write "$pmu/events/${event%:*}.scale" "${event#*:}"
	done
}

# measure_tree [COMMAND...] -- [OPTION...]: a short run, with its totals in $WORK/summary.
measure_tree() {
	local prefix=()
	while [ "$1" != -- ]; do prefix+=("$1") && shift; done
	rm -f "$WORK/summary"
	"${prefix[@]}" "$OVERLAY" --display none --interval 100 --duration 0.6 --procfs "$WORK/proc" \
		--sysfs "$WORK/sys" --summary "$WORK/summary" "${@:2}" 2>"$WORK/err"
}

# For jq.
# shellcheck disable=SC2016,SC2034
NEAR='def near($goal): . != null and (. - $goal | fabs) <= $goal / 200;'

# lend_to_capture FOLDER...: it reads only the real /sys, so these folders of the tree go there
# until the test ends. Needs kernel.sh, for its private mount namespace.
lend_to_capture() {
	local folder
	[ "${MOUNT_NAMESPACE_OF:-}" = $$ ] || skip "replacing /sys needs a private mount namespace"
	for folder; do
		mount --bind "$WORK/sys/$folder" "/sys/$folder"
		at_end umount "/sys/$folder"
	done
}
