#!/bin/bash
# What all sensors cost a refresh, beside a full scan of /proc. The processes and /proc are real,
# and so is the PMU group. The clients' fdinfo and the GPUs' sysfs are plain files, so the time that
# a driver takes to make them is left out.
. tests/support/harness.sh
. tests/support/kernel.sh
. tests/support/sensor_tree.sh
. bench/support/bench.sh

PROCESSES=500 CLIENTS=10 REFRESHES=241
COST=$BUILD/bench/tools/sensor_cost

make_gpus() {
	local engine events=(actual-frequency requested-frequency rc6-residency interrupts) file
	for engine in rcs0 bcs0 vcs0 vcs1 vecs0; do events+=("$engine"-{busy,wait,sema}); done
	tree_card 0 i915 0000:00:02.0
	tree_pmu i915 "${events[@]}"
	tree_pmu power energy-pkg energy-gpu
	tree_card 1 amdgpu 0000:03:00.0
	for file in gpu_busy_percent mem_info_vram_{used,total} hwmon/hwmon1/{freq1,power1,temp1}_input; do
		tree_write "sys/class/drm/card1/device/$file" 50
	done
}

# hold COUNT [FILE]: a process with that many descriptors, and FILE as its descriptor 5.
# With $WAKES it runs now and then, so the scan cannot pass it over as idle.
hold() {
	local fd
	exec 5<"${2:-/dev/null}" >/dev/null 3>&-
	for ((fd = 10; fd < $1 + 6; fd++)); do eval "exec $fd</dev/null"; done
	[ -n "${WAKES:-}" ] || exec sleep 600
	exec tail -s 2 --pid=$$ -f /dev/null
}

start_client() {
	local lines=('drm-driver: i915' "drm-client-id: $1" 'drm-pdev: 0000:00:02.0')
	lines+=(drm-{total,shared,active,resident,purgeable}-{system0,stolen-system0}': 2048 KiB')
	lines+=(drm-engine-{render,copy,video,video-enhance}': 123456789 ns')
	tree_write "fdinfo-$1/5" "${lines[@]}"
	WAKES=1 start hold 100 /dev/dri/renderD190
	wait_until grep -q tail "/proc/$STARTED/comm"
	mount --bind "$WORK/fdinfo-$1" "/proc/$STARTED/fdinfo"
}

# A desktop starts short programs all the time.
churn() {
	while sleep 0.5; do :; done
}

sensors_with_500_processes() {
	local number idle=()
	[ "${MOUNT_NAMESPACE_OF:-}" = $$ ] || skip "needs root, for a private mount namespace"
	make_gpus
	mkdir -p "$WORK/dev/dri"
	touch "$WORK/dev/dri/renderD190"
	cp -a /dev/null "$WORK/dev"
	mount --bind "$WORK/dev" /dev
	at_end umount --lazy /dev
	for ((number = CLIENTS; number < PROCESSES; number++)); do
		WAKES=$( ((number % 5)) || echo 1) hold 20 &
		idle+=($!)
	done
	at_end kill "${idle[@]}"
	for ((number = 0; number < CLIENTS; number++)); do start_client $number; done
	start churn

	for number in 1 2 3 4 5; do "$COST" "$WORK/sys" 1; done >"$WORK/scans"
	"$COST" "$WORK/sys" $REFRESHES >"$WORK/refreshes"
	assert_equal "$(cut -d ' ' -f 2 "$WORK/refreshes" | sort -u)" $CLIENTS

	echo "$PROCESSES more processes of 20 descriptors, a fifth of them active; $CLIENTS are DRM clients of 100"
	echo "a full scan of /proc, µs of CPU: $(cut -d ' ' -f 1 "$WORK/scans" | median_and_spread)"
	echo "one later refresh: $(tail -n +2 "$WORK/refreshes" | cut -d ' ' -f 1 | median_and_spread)"
	awk 'NR == 1 { scan = $1; next } { minutes[int((NR - 2) / 120)] += $1 / 120 } END {
		printf "mean of a refresh over a minute (target: under 500): %.0f, then %.0f\n", minutes[0], minutes[1]
		printf "the first minute, with the full scan at the start: %.0f\n", minutes[0] + scan / 120
	}' "$WORK/refreshes"
}

run_measurements sensors_with_500_processes
