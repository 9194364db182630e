# shellcheck shell=bash
# Plays hitch_game under the overlay, and scores the answers. Source it after kernel.sh and x11.sh.

# hitch_game_file: prints a path on a real disk, which $WORK may not be.
hitch_game_file() {
	mktemp "$BUILD/hitch_game.XXXX"
}

# play_hitches COUNT [CAUSE...]: leaves truth, lines, summary and game.data in $WORK.
play_hitches() {
	local file
	file=$(hitch_game_file)
	at_end rm -f "$file"
	# The game is a real-time task, and would otherwise keep the server from stamping its frames.
	chrt --fifo --pid 3 "$X_PID"
	# shellcheck disable=SC2016
	"$OVERLAY" run --display none --json --summary "$WORK/summary" -o "$WORK/game.data" -- \
		sh -c 'exec "$@" >"$0"' "$WORK/truth" "$TOOLS/hitch_game" "$1" 8 "$file" "${@:2}" \
		>"$WORK/lines" 2>"$WORK/err"
}

# Prints each hitch of the game's own with the overlay's answer, and an `outcome`: right, wrong,
# unexplained or missed.
score_hitches() {
	jq -cn --slurpfile truth "$WORK/truth" --slurpfile lines "$WORK/lines" \
		--slurpfile summary "$WORK/summary" '
		def overlap($own): ([.start_ns + .duration_ns, $own.end_ns] | min) -
			([.start_ns, $own.start_ns] | max);
		def culprit: if .cause == "preempted" or .cause == "other_process"
			then .process else .thread end;
		[($lines[], $summary[]).hitches[] | select(.open | not)] as $found |
		$truth[] as $own |
		($found | map(select(overlap($own) * 2 > $own.end_ns - $own.start_ns)) | first) as $hitch |
		$own + {$hitch, outcome: (
			if $hitch == null then "missed"
			elif $hitch.cause == $own.cause and
				($own.culprit == "" or ($hitch.parts[0] | culprit) == $own.culprit) then "right"
			elif $hitch.cause == "unknown" then "unexplained"
			else "wrong" end)}'
}
