# Sets the overlay's hitches beside the game's own account of its long frames.
# The input is the overlay's intervals, and $truth is what each client printed.

# Whom the hitch is put down to, on the GPU.
def accused: if .cause == "gpu" and .parts[0].detail != "" then .parts[0].detail else null end;

def held_by($pid): [.holders[] | select(.pid == $pid) | .ns] | add // 0;

first($truth[] | select(.frames)) as $game
| ($truth | map({key: .name, value: .pid}) | from_entries) as $pids
| [.[].hitches[] | select(.pid == $game.pid and (.open | not))] as $hitches
| [$game.long_frames[] as $frame
	| $frame + {
		excess_ns: ($frame.duration_ns - $game.usual_ns),
		hitch: ([$hitches[] | select(.start_ns - $frame.start_ns | fabs < 1e6)] | first)}
] as $frames

# Those that are hitches beyond doubt. The overlay takes a few frames to learn the usual one.
| [$frames[] | select(.number > 30 and .duration_ns >= 1.9 * $game.usual_ns and .excess_ns >= 9e6)
	| . as $frame
	| .culprit = ([$truth[] | select(.pid as $pid | $frame | held_by($pid) > 0.6 * .excess_ns)
		| .name] | first)
] as $clear
| {
	hitches: ($clear | length),
	missed: [$clear[] | select(.hitch == null)],
	invented: (($hitches | length) - ([$frames[] | select(.hitch)] | length)),
	caused_by_others: ([$clear[] | select(.culprit)] | length),
	not_named: [$clear[] | select(.culprit and (.hitch | accused) != .culprit)],
	# Whoever held the ring for under a quarter of the time that was lost is innocent.
	innocent_blamed: [$frames[] | (.hitch | accused) as $name
		| select($name and held_by($pids[$name]) < .excess_ns / 4)]
}
