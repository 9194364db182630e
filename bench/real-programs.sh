#!/bin/bash
# Unmodified programs on Xvfb, rendered in software: whether our frame rate is MangoHud's, and what
# each overlay does to frame times. It needs the packages of bench/packages.txt.
. tests/support/harness.sh
. tests/support/kernel.sh
. tests/support/app.sh
. tests/support/x11.sh
. bench/support/bench.sh

: "${ROUNDS:=15}"
export PATH=$PATH:/usr/games SDL_AUDIODRIVER=dummy

prepare() {
	start_x 1280x720
	export HOME=$WORK MANGOHUD_CONFIG=autostart_log=1,log_interval=0,output_folder=$WORK/logs,$1
	mkdir -m 777 "$WORK/logs"
}

# MangoHud's log covers a part of the run. Ours is cut to the stretch whose frames are most like it.
# Its first frame is left out, since that begins before the program's first present.
same_frames_rate() {
	awk -F , 'FNR == 1 { file++; next }
		file == 1 && FNR == 2 { next }
		file == 1 { theirs[count++] = $5; their_ns += $5; next }
		{ ours[all++] = $5 }
		END {
			for (first = 0; first + count <= all; first++) {
				unlike = 0
				for (i = 0; i < count && (!first || unlike < least); i++)
					unlike += (ours[first + i] - theirs[i]) ^ 2
				if (!first || unlike < least) { least = unlike; best = first }
			}
			for (i = 0; i < count; i++) our_ns += ours[best + i]
			printf "%6d frames  MangoHud %7.2f fps  ours %7.2f  %+.2f%%  %s\n", count,
				count * 1e9 / their_ns, count * 1e9 / our_ns, 100 * (their_ns / our_ns - 1), $6
		}' "$@"
}

frame_rates() {
	local program
	prepare log_duration=8
	share_with_nobody
	for program in glxgears vkcube "glmark2 -s 320x240 -b build:duration=20" neverball; do
		rm -f "$WORK"/{logs/*,data}
		# shellcheck disable=SC2086
		"${AS_NOBODY[@]}" "$OVERLAY" run --display none -o "$WORK/data" -- \
			timeout 12 mangohud --dlsym $program >"$WORK/out" 2>&1 || true
		"$OVERLAY" export --force --to csv -o "$WORK/ours" "$WORK/data"
		"$OVERLAY" export --force --to csv -o "$WORK/theirs" "$WORK"/logs/*[0-9].csv
		printf '%-10s %s\n' "${program%% *}" "$(same_frames_rate "$WORK"/{theirs,ours})"
	done
}

# gears NAME [WRAPPER...]: appends the mean and p99 frame time in us, of all but the first 1.5 s.
gears() {
	LD_PRELOAD=$WORK/swap_times.so timeout 4.5 "${@:2}" glxgears -geometry 640x480 \
		9>"$WORK/swaps" >"$WORK/out" 2>&1 || true
	head -n -1 "$WORK/swaps" |
		awk 'NR == 1 { first = $1 } $1 > first + 1.5 { print ($1 - last) * 1e6 } { last = $1 }' | sort -g |
		awk '{ sum += frames[NR] = $1 } END { print sum / NR, frames[int(NR * 0.99)] }' >>"$WORK/$1"
}

frame_times() {
	local round name
	need_kernel
	prepare no_display
	cc -O2 -D_GNU_SOURCE -shared -fPIC -o "$WORK/swap_times.so" bench/preload/swap_times.c
	for ((round = 0; round < ROUNDS; round++)); do
		gears alone
		gears gpu-overlay "$OVERLAY" run --hidden --
		gears MangoHud mangohud
	done
	printf '%-14s %-26s %s\n' "glxgears, us" mean p99
	printf '%-14s %-26s %s\n' alone "$(cut -d ' ' -f 1 "$WORK/alone" | median_and_spread)" \
		"$(cut -d ' ' -f 2 "$WORK/alone" | median_and_spread)"
	for name in gpu-overlay MangoHud; do
		printf '%-14s %-26s %s\n' "+ $name" \
			"$(paste "$WORK"/{alone,$name} | awk '{ print $3 - $1 }' | median_and_spread)" \
			"$(paste "$WORK"/{alone,$name} | awk '{ print $4 - $2 }' | median_and_spread)"
	done
}

(($#)) || set -- frame_rates frame_times
run_measurements "$@"
