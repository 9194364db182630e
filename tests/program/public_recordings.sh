#!/bin/bash
# Recordings that other people made on real GPUs. The figures come from trace-cmd and a script.
. tests/support/harness.sh
. tests/support/recordings.sh

# assert_requests '{"NAME-PID": COUNT, ...}'
assert_requests() {
	assert_report --argjson expected "$1" \
		'[.clients[] | select(.requests > 0) | {"\(.name)-\(.pid)": .requests}] | add == '\$expected
}

# Each ring's figures, from their definitions alone. A request runs from its `in` to the next `out`
# of its context that has the same or a later seqno.
calculate_engines() {
	sed -nE 's/.* ([0-9]+)\.([0-9]{6}): i915_request_([a-z]+): .*ring=([0-9]+), ctx=([0-9]+), seqno=([0-9]+).*/\1\2 \3 \4 \5 \6/p' \
		"$1" | sort -sn -k1,1 | awk '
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
	calculate_engines "$1"
	assert_report --slurpfile rings "$WORK/calculated" '
		def is_mean($total_us; $count): (. - 1000 * $total_us / $count | fabs) < 1;
		[$rings[] as $ring | .engines[] | select(.name == $ring.name) |
			.requests == $ring.requests and .busy_ns == 1000 * $ring.busy_us and
			(.run_mean_ns | is_mean($ring.busy_us; $ring.requests)) and
			(.submit_delay_mean_ns | is_mean($ring.submit_us; $ring.requests)) and
			(.execute_delay_mean_ns | is_mean($ring.execute_us; $ring.requests)) and
			.complete_delay_mean_ns == null] == [true, true]'
}

test_i915_with_waits() {
	need_public_data
	report "$PUBLIC_DATA/i915/h264enc-waits.log"
	assert_requests '{"h264encode-9687": 180, "Xorg-1272": 9, "gnome-shell-1441": 9}'
	assert_report '[.clients[] | select(.pid == 9687) | .engines[] | [.name, .requests]] ==
		[["ring0", 120], ["ring2", 60]]'
	assert_report '[.clients[] | select(.waits > 0) | [.pid, .waits, .wait_total_ns, .wait_max_ns]]
		== [[9688, 45, 13706000, 871000]]'
	assert_report '([.engines[].requests] | add) == 198 and
		(.engines | all(.busy_ns == null and .run_mean_ns == null))'
}

test_i915_with_low_level_events() {
	need_public_data
	report "$PUBLIC_DATA/i915/h264encode-low-level.txt"
	assert_requests '{"Xorg-937": 546, "h264encode-23057": 180, "compiz-1783": 177, "code-2062": 115}'
	assert_report 'all(.clients[]; .waits == null and .wait_total_ns == null) and
		.duration_ns == .rate_duration_ns'
	assert_engines_follow_the_definitions "$PUBLIC_DATA/i915/h264encode-low-level.txt"
	assert_report '(.engines | all(.busy_fraction > 0 and .busy_fraction < 1)) and
		.gpus[0].busy_ns >= ([.engines[].busy_ns] | max) and
		.gpus[0].busy_ns <= ([.engines[].busy_ns] | add)'
}

test_i915_with_four_requests() {
	need_public_data
	report "$PUBLIC_DATA/i915/ffmpeg-tiny.txt"
	assert_requests '{"ffmpeg-13072": 2, "ffmpeg-13073": 1, "ffmpeg-13074": 1}'
	assert_engines_follow_the_definitions "$PUBLIC_DATA/i915/ffmpeg-tiny.txt"
	assert_report '.gpus[0].busy_ns == 985000'
}

test_replay_draws_them_with_the_same_totals() {
	local file counts='[.clients[] | [.pid, .requests, .waits, .wait_total_ns]]'
	need_public_data
	for file in "$PUBLIC_DATA"/i915/*; do
		report "$file"
		rm -f "$WORK/panel.png" "$WORK/replay.json"
		"$OVERLAY" replay --display none --speed 100 --summary "$WORK/replay.json" \
			--screenshot "$WORK/panel.png" "$file"
		assert_equal "$(jq -c "$counts" "$WORK/replay.json")" "$(jq -c "$counts" "$WORK/report.json")"
		assert_png "$WORK/panel.png"
	done
}

test_amdgpu_from_perf_script() {
	local file=$PUBLIC_DATA/amdgpu/perf-script.txt
	need_public_data
	report "$file"
	assert_requests '{"offscreen::test-3332795": 4, "java:cs0-3340528": 4, "weston:cs0-3339885": 4}'
	# Job 783 is handed over while 782 still runs for 476,904 ns, and holds the ring only after it.
	grep -E 'seqno=78[23]' "$file" | report -
	assert_report '.clients[0].running_mean_ns == (476904 + 3068364) / 2 and
		(.engines[0] | .requests == 2 and .busy_ns == 476904 + 3068364 and
			.run_mean_ns == .busy_ns / 2)'
}

test_amdgpu_in_every_version_of_trace_dat() {
	local file
	need_public_data
	unzip -p "$PUBLIC_DATA/amdgpu/steamvr-a.zip" >"$WORK/6.dat"
	convert_trace "$WORK/6.dat" "$WORK/7.dat" none
	convert_trace "$WORK/6.dat" "$WORK/7-zstd.dat" zstd
	print_trace "$WORK/6.dat" -t >"$WORK/text.dat"
	for file in "$WORK"/*.dat; do
		report "$file"
		assert_requests '{"VKRenderThread-5125": 9059, "RenderThread-4615": 2728,
			"amdgpu_cs:0-1137": 2301, "pid 4643-4643": 701, "amdgpu_cs:0-2723": 111}'
		assert_report '([.displays[].vblanks] | add) == 244 and
			(.rate_duration_ns / 1e7 | round) == 163 and .late_events == 0'
		assert_note "CPUs start at different times"
		assert_note "sdma1 is busy with no requests"
		assert_report '.start_ns as $start | first(.longest_queued[] | select(.thread == "RenderThread")) |
			[.thread, (.queued_ns / 1e5 | round), ((.submit_ns - $start) / 1e6 | floor),
				(.meanwhile[] | select(.name | startswith("VKRender")) | .longest_ns / 1e5 | round)] ==
			["RenderThread", 184, 21226, 90]'
	done
}

test_a_file_of_old_gpuvis_is_refused_with_the_cause() {
	need_public_data
	unzip -p "$PUBLIC_DATA/amdgpu/steamvr-b.zip" >"$WORK/b.dat"
	assert_refused "$WORK/b.dat" gpuvis
}

test_excerpts() {
	need_public_data
	report "$PUBLIC_DATA/excerpts/detached-driver-wait.txt"
	assert_report '.clients | map([.name, .waits, .wait_total_ns]) == [["vgpu_test", 1, 2116000]]'
	report "$PUBLIC_DATA/excerpts/i915-3.x.txt"
	assert_requests '{"chrome-1539": 1}'
	assert_report '.late_events == 0 and (.clients | map([.name, .waits, .waits_discarded]) | sort ==
		[["X", 0, 2], ["chrome", 0, 0]])'
	report "$PUBLIC_DATA/excerpts/i915-4.14-4.19.txt"
	assert_requests '{"weston-204": 1, "glmark2-es2-way-383": 1}'
	assert_report '(.clients | sort_by(.pid) | map(.engines[0].name)) == ["ring0", "render"] and
		.gpus[0].gauges[0].mean == 517'
	report "$PUBLIC_DATA/excerpts/vblank-two-monitors.txt"
	assert_report '.clients == [] and [.displays[] | [.crtc, .vblanks]] == [[0, 1], [1, 1]]'
}

test_an_xe_job_that_runs_again_after_a_resume() {
	need_public_data
	{
		sed -n '1s/_run:/_exec:/p' "$PUBLIC_DATA/excerpts/xe-job-run-twice.txt"
		cat "$PUBLIC_DATA/excerpts/xe-job-run-twice.txt"
	} | awk '{ printf "game-7 [000] 5.%06d: %s\n", NR, $0 }' | report -
	assert_report '.clients | map([.requests, .engines[].device]) == [[1, "0000:00:02.0"]]'
}

test_every_public_format_is_decoded_or_ignored() {
	need_public_data
	"$BUILD/tests/unit/stream/driver_formats" "$PUBLIC_DATA"/formats/*/*.format
}

run_tests "$@"
