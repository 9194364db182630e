#!/bin/bash
# Builds clones of the last commit, installs them, and runs the result with the clone gone.
. tests/support/harness.sh
. tests/support/kernel.sh
. tests/support/app.sh

CAPTURE=/usr/bin/gpu-overlay-capture
# The clones are built as a user would, whatever this run of make was given.
unset MAKEFLAGS MFLAGS CFLAGS

clone() {
	git clone --quiet "file://$PWD" "$WORK/clone"
}

make_in_clone() {
	env -u BUILD make -C "$WORK/clone" -s -j "$(nproc)" "$@"
}

assert_demo_runs() {
	mkdir "$WORK/elsewhere"
	(cd "$WORK/elsewhere" && "$1" --demo --display none --speed 20 --duration 0.2 \
		--summary summary --screenshot panel.png)
	assert_json "$WORK/elsewhere/summary" '.demo and .clients[0].waits > 0'
	assert_png "$WORK/elsewhere/panel.png"
}

# assert_traces [PREFIX...]: the installed overlay, started through PREFIX, counts exactly.
assert_traces() {
	: >"$WORK/lines"
	launch "$WORK/lines" "$WORK/err" env -C / "$@" gpu-overlay --display none --json \
		--interval 100 --summary -
	RUNNING=$STARTED
	wait_until has_lines "$WORK/lines" 1
	"$CLIENT" --requests 50 --wait-us 200 >/dev/null
	stop_overlay
	tail -1 "$WORK/lines" >"$WORK/summary"
	assert_json "$WORK/summary" '[.clients[] | select(.requests > 0) | .requests, .waits] == [50, 50]'
}

# From here to the end of the test, what dpkg changes is seen by this script alone.
make_system_private() {
	local folder layer
	[ "${MOUNT_NAMESPACE_OF:-}" = $$ ] || skip "installing a package needs root and a mount namespace"
	mkdir "$WORK/layers"
	mount -t tmpfs layers "$WORK/layers"
	at_end umount --lazy "$WORK/layers"
	for folder in /usr /etc /var/lib/dpkg /var/cache /var/log; do
		layer=$WORK/layers/${folder##*/}
		mkdir "$layer" "$layer.work"
		mount -t overlay overlay -o "lowerdir=$folder,upperdir=$layer,workdir=$layer.work" $folder ||
			skip "overlayfs cannot be mounted"
		at_end umount --lazy $folder
	done
}

# assert_hardened PROGRAM [SYMBOL]
assert_hardened() {
	local sign
	readelf --dynamic --dyn-syms --program-headers --wide "$1" >"$WORK/elf"
	for sign in 'NOW PIE' GNU_RELRO __stack_chk_fail "${@:2}"; do
		assert_contains "$WORK/elf" "$sign"
	done
}

access_to_capture() {
	echo "$(stat -c '%a %U:%G' $CAPTURE)$(getcap $CAPTURE | sed 's/^[^ ]*//')"
}

test_the_package_works_with_its_clone_gone() {
	make_system_private
	clone
	make_in_clone deb
	mv "$WORK"/clone/build/gpu-overlay_*.deb "$WORK/package.deb"
	rm -rf "$WORK/clone"
	dpkg-deb --field "$WORK/package.deb" Depends >"$WORK/depends"
	assert_contains "$WORK/depends" libcairo2
	dpkg --purge gpu-overlay
	dpkg --install "$WORK/package.deb"
	PATH=/usr/bin:/usr/sbin:$PATH
	assert_equal "$(gpu-overlay --version)" \
		"gpu-overlay $(dpkg-deb --field "$WORK/package.deb" Version)"
	assert_demo_runs gpu-overlay
	assert_hardened /usr/bin/gpu-overlay printf_chk
	assert_hardened $CAPTURE printf_chk

	# The mere existence of the group grants nothing.
	groupadd --force --system gpu-overlay
	dpkg --install "$WORK/package.deb"
	assert_equal "$(access_to_capture)" "755 root:root"

	# An upgrade never widens a grant.
	setcap cap_perfmon=p $CAPTURE
	dpkg --install "$WORK/package.deb"
	assert_equal "$(access_to_capture)" "755 root:root cap_perfmon=p"

	# The manual's commands, for the user nobody. An upgrade keeps what they did.
	sed -n '/^## Tracing without sudo/,/^## /s/^    sudo //p' docs/install.md | USER=nobody sh -e
	local granted
	granted=$(access_to_capture)
	assert_equal "${granted% *}" "750 root:gpu-overlay"
	setcap -v "$(sed -nE 's/^#define CAPTURE_CAPABILITIES "(.*)"/\1/p' include/*/*.h)" $CAPTURE
	dpkg --install "$WORK/package.deb"
	assert_equal "$(access_to_capture)" "$granted"

	add_probes
	assert_traces
	assert_traces setpriv --reuid nobody --regid nogroup --init-groups

	dpkg --remove gpu-overlay
	[ ! -e $CAPTURE ] || fail "$CAPTURE is still there"
}

files_under() {
	(cd "$1" && find . -type f -printf '%m %P\n' | sort)
}

test_install_and_uninstall_without_wayland_and_sysprof() {
	local root="$WORK/staged root" file
	local arguments=(WAYLAND=0 SYSPROF=0 CFLAGS='-O0 -Werror' PKG_CONFIG="$WORK/pkg-config"
		DESTDIR="$root" PREFIX=/opt/gpu)
	cat >"$WORK/pkg-config" <<-'END'
		#!/bin/sh
		case "$*" in *wayland* | *sysprof*) exit 1 ;; esac
		exec pkg-config "$@"
	END
	chmod +x "$WORK/pkg-config"
	clone
	make_in_clone "${arguments[@]}" install
	files_under "$root/opt/gpu" >"$WORK/files"
	for file in '755 bin/gpu-overlay'{,-capture} '644 share/'{man/man1/gpu-overlay{,-report,-capture}.1,man/man5/gpu-overlay.5} \
		'644 share/'{bash-completion/completions/gpu-overlay,zsh/site-functions/_gpu-overlay} \
		'644 share/'{fish/vendor_completions.d/gpu-overlay.fish,doc/gpu-overlay/{config.example,docs/usage.md}}; do
		grep -qxF "$file" "$WORK/files" || fail "no $file in: $(<"$WORK/files")"
	done
	cp -a "$root/opt/gpu" "$WORK/moved"
	echo mine >"$root/opt/gpu/bin/other"
	make_in_clone "${arguments[@]}" uninstall
	assert_equal "$(files_under "$root" | cut -d ' ' -f 2)" opt/gpu/bin/other
	rm -rf "$WORK/clone"

	local overlay=$WORK/moved/bin/gpu-overlay
	readelf --dynamic --dyn-syms --wide "$overlay" >"$WORK/linked"
	assert_contains "$WORK/linked" libcairo
	assert_lacks "$WORK/linked" wayland
	assert_lacks "$WORK/linked" sysprof
	assert_hardened "$overlay"
	assert_hardened "$overlay-capture"
	assert_demo_runs "$overlay"
	assert_status 1 "$overlay" --demo --display wayland 2>"$WORK/err"
	assert_contains "$WORK/err" "no Wayland support"
	"$overlay" record --demo --speed 20 --duration 0.1 -o "$WORK/data"
	"$overlay" export --to perfetto -o "$WORK/json" "$WORK/data"
	assert_status 1 "$overlay" export --to sysprof -o "$WORK/syscap" "$WORK/data" 2>"$WORK/err"
	assert_contains "$WORK/err" "no Sysprof support"
	[ ! -e "$WORK/syscap" ] || fail "an empty capture was left behind"
}

run_tests "$@"
