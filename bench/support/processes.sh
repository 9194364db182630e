# shellcheck shell=bash
# What running processes cost, from /proc. Each function sums over the pids that it is given.

# The process and its children.
family_of() {
	echo "$1" "$(pgrep -d ' ' -P "$1")"
}

# sum_of_threads FILE AWK_PROGRAM PID...: the program adds to `sum`.
sum_of_threads() {
	local pid files=()
	for pid in "${@:3}"; do files+=(/proc/"$pid"/task/*/"$1"); done
	awk "$2"' END { printf "%.0f\n", sum }' "${files[@]}"
}

cpu_ns_of() {
	sum_of_threads schedstat '{ sum += $1 }' "$@"
}

wakeups_of() {
	sum_of_threads status '/^voluntary_ctxt_switches/ { sum += $2 }' "$@"
}

# resident_kib_of rings|rest PID...: the kernel's rings, or everything else.
resident_kib_of() {
	local pid files=()
	for pid in "${@:2}"; do files+=(/proc/"$pid"/smaps); done
	awk -v wanted="$1" '/^[0-9a-f]+-/ { kind = /perf_event|bpf-map/ ? "rings" : "rest" }
		kind == wanted && $1 == (kind == "rings" ? "Size:" : "Rss:") { sum += $2 }
		END { print sum + 0 }' "${files[@]}"
}

descriptors_of() {
	local pid
	for pid; do ls /proc/"$pid"/fd; done | wc -l
}
