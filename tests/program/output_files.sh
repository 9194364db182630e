#!/bin/bash
# Which existing files the commands replace, and what those keep.
. tests/support/harness.sh
. tests/support/app.sh

summarise_to() {
	"$OVERLAY" --demo --display none --duration 0.05 --summary "$@"
}

test_only_our_own_summary_is_replaced_unasked() {
	cd "$WORK"
	summarise_to ours.json
	echo '{"name": "my-game", "version": "1.0.0"}' >package.json
	echo '{"version":1,"clients":[]}' >similar.json
	printf '{\\rtf1 A letter}' >letter.rtf
	cat ours.json ours.json >lines.json
	jq '.comment = "before the patch"' ours.json >edited.json
	cp "$OLDPWD/tests/data/release-0.1.0/recording.perf.data" .
	local file
	for file in package.json similar.json letter.rtf lines.json edited.json recording.perf.data; do
		cp $file before
		assert_status 1 summarise_to $file 2>err
		assert_contains err "$file exists already"
		cmp $file before
	done
	: >empty.json
	cp ours.json before
	summarise_to empty.json
	summarise_to ours.json --duration 0.1
	summarise_to package.json --force
	assert_status 1 cmp -s ours.json before
	for file in empty.json ours.json package.json; do assert_json $file '.demo'; done
}

test_every_replaced_file_keeps_its_mode_and_owner() {
	cd "$WORK"
	umask 022
	"$OVERLAY" record --demo --duration 0.1 -o demo.data
	local command before
	for command in "summarise_to out" "$OVERLAY --demo --display none --duration 0.05 --screenshot out" \
		"$OVERLAY report demo.data --png out" "$OVERLAY export demo.data --to perfetto -o out" \
		"$OVERLAY record --demo --duration 0.05 -o out"; do
		echo old >out
		chmod 620 out
		[ "$EUID" != 0 ] || chown 65534:65534 out
		before=$(stat -c '%a %u %g' out)
		$command --force >/dev/null
		assert_equal "$command: $(stat -c '%a %u %g' out)" "$command: $before"
		(($(stat -c %s out) > 100))
	done
	summarise_to new.json
	assert_equal "$(stat -c %a new.json)" 644
}

test_a_write_protected_summary_stays() {
	share_with_nobody
	local summarise=("${AS_NOBODY[@]}" "$OVERLAY" --demo --display none --summary "$WORK/kept.json")
	"${summarise[@]}" --duration 0.05
	chmod 444 "$WORK/kept.json"
	cp "$WORK/kept.json" "$WORK/before"
	assert_status 1 "${summarise[@]}" --duration 0.1 2>"$WORK/err"
	assert_contains "$WORK/err" "Permission denied"
	cmp "$WORK/kept.json" "$WORK/before"
}

test_a_link_to_nowhere_is_refused_before_the_run() {
	ln -s nowhere "$WORK/link"
	assert_status 1 timeout 20 "$OVERLAY" --demo --display none --summary "$WORK/link"
}

test_the_output_folder_is_made_with_its_parents() {
	start_overlay --demo --output-dir "$WORK/a/b//c/"
	save_bundle
	assert_equal "$(dirname "$BUNDLE")" "$WORK/a/b/c"
}

run_tests "$@"
