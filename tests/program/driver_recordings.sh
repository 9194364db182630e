#!/bin/bash
# The decoders against what real GPUs and kernels wrote.
. tests/support/harness.sh

report() {
	need_public_data
	"$OVERLAY" report --json "$PUBLIC_DATA/$1" >"$WORK/report"
}

# Each ring's figures, from their definitions alone. A request runs from its `in` to the next `out`
# of its context that has the same or a later seqno.
calculate_engines() {
	sed -nE 's/.* ([0-9]+)\.([0-9]{6}): i915_request_([a-z]+): .*ring=([0-9]+), ctx=([0-9]+), seqno=([0-9]+).*/\1\2 \3 \4 \5 \6/p' \
		"$PUBLIC_DATA/$1" | sort -sn -k1,1 | awk '
		{ now = $1; ring = $3; key = ring SUBSEP $4 SUBSEP $5 }
		$2 == "add" { requests[ring]++; added[key] = now }
		$2 == "submit" { submit[ring] += now - added[key]; submitted[key] = now }
		$2 == "in" {
			if (!(key in entered)) execute[ring] += now - submitted[key]
			entered[key]
			running[key] = now
			if (!inside[ring]++) since[ring] = now
		}
		$2 == "out" {
			for (other in running) {
				split(other, part, SUBSEP)
				if (part[1] != ring || part[2] != $4 || part[3] + 0 > $5 + 0) continue
				delete running[other]
				if (!--inside[ring]) busy[ring] += now - since[ring]
			}
		}
		END {
			for (ring in requests)
				printf "{\"name\": \"ring%d\", \"requests\": %d, \"busy_us\": %d, " \
					"\"submit_us\": %d, \"execute_us\": %d}\n", ring, requests[ring],
					busy[ring] + (inside[ring] ? now - since[ring] : 0), submit[ring], execute[ring]
		}' >"$WORK/calculated"
}

assert_engines_follow_the_definitions() {
	report "$1"
	calculate_engines "$1"
	assert_json "$WORK/report" --slurpfile rings "$WORK/calculated" '
		def is_mean($total_us; $count): (. - 1000 * $total_us / $count | fabs) < 1;
		[$rings[] as $ring | .engines[] | select(.name == $ring.name) |
			.requests == $ring.requests and .busy_ns == 1000 * $ring.busy_us and
			(.run_mean_ns | is_mean($ring.busy_us; $ring.requests)) and
			(.submit_delay_mean_ns | is_mean($ring.submit_us; $ring.requests)) and
			(.execute_delay_mean_ns | is_mean($ring.execute_us; $ring.requests)) and
			.complete_delay_mean_ns == null] == [true, true]'
}

test_engine_figures_of_four_requests() {
	assert_engines_follow_the_definitions i915/ffmpeg-tiny.txt
	assert_json "$WORK/report" '.gpus[0].busy_ns == 985000'
}

test_engine_figures_with_coalescing_and_preemption() {
	assert_engines_follow_the_definitions i915/h264encode-low-level.txt
	assert_json "$WORK/report" '(.engines | all(.busy_fraction > 0 and .busy_fraction < 1)) and
		.gpus[0].busy_ns >= ([.engines[].busy_ns] | max) and
		.gpus[0].busy_ns <= ([.engines[].busy_ns] | add)'
}

test_without_low_level_events_engine_times_are_unknown() {
	report i915/h264enc-waits.log
	assert_json "$WORK/report" '([.engines[].requests] | add) == 198 and
		(.engines | all(.busy_ns == null and .run_mean_ns == null))'
}

test_an_amdgpu_job_holds_the_ring_only_after_the_one_before() {
	need_public_data
	grep -E 'seqno=78[23]\b' "$PUBLIC_DATA/amdgpu/perf-script.txt" |
		"$OVERLAY" report --json - >"$WORK/report"
	assert_json "$WORK/report" '.engines[0] | .requests == 2 and .busy_ns == 476904 + 3068364 and
		.run_mean_ns == .busy_ns / 2'
}

test_a_wait_whose_driver_was_detached() {
	report excerpts/detached-driver-wait.txt
	assert_json "$WORK/report" '.clients | map([.name, .waits, .wait_total_ns]) ==
		[["vgpu_test", 1, 2116000]]'
}

test_i915_of_linux_3() {
	report excerpts/i915-3.x.txt
	assert_json "$WORK/report" '.clients | map([.name, .requests, .waits, .waits_discarded]) | sort ==
		[["X", 0, 0, 2], ["chrome", 1, 0, 0]]'
}

test_i915_of_linux_4() {
	report excerpts/i915-4.14-4.19.txt
	assert_json "$WORK/report" '(.clients | map([.name, .requests, .engines[0].name]) | sort ==
		[["glmark2-es2-way", 1, "render"], ["weston", 1, "ring0"]]) and
		.gpus[0].gauges[0].mean == 517'
}

test_two_displays_among_unknown_events() {
	report excerpts/vblank-two-monitors.txt
	assert_json "$WORK/report" '.clients == [] and (.displays | map([.crtc, .vblanks])) == [[0, 1], [1, 1]]'
}

test_an_xe_job_that_runs_again_after_a_resume() {
	need_public_data
	{
		sed -n '1s/_run:/_exec:/p' "$PUBLIC_DATA/excerpts/xe-job-run-twice.txt"
		cat "$PUBLIC_DATA/excerpts/xe-job-run-twice.txt"
	} | awk '{ printf "game-7 [000] 5.%06d: %s\n", NR, $0 }' | "$OVERLAY" report --json - >"$WORK/report"
	assert_json "$WORK/report" '.clients | map([.requests, .engines[].device]) == [[1, "0000:00:02.0"]]'
}

test_every_public_format_is_decoded_or_ignored() {
	need_public_data
	"$BUILD/tests/unit/stream/driver_formats" "$PUBLIC_DATA"/formats/*/*.format
}

run_tests "$@"
