#!/bin/bash
# The parser, the help, the man pages, the completions, the example config and docs/usage.md agree.
. tests/support/harness.sh

MANUAL=$BUILD/manual
mapfile -t COMMANDS < <("$OVERLAY" --help | sed -n '/^Commands:/,/^$/s/^  \([a-z]*\) .*/\1/p')

need_program() {
	command -v "$1" >/dev/null || skip "$1 is not installed"
}

flags_at_line_starts() {
	sed -nE 's/^ {0,7}(-., )?(--[a-z-]+)([[:space:]].*)?$/\2/p' | sort -u
}

# flags_in_help [COMMAND]
flags_in_help() {
	"$OVERLAY" "$@" --help | flags_at_line_starts
}

# for_each_command FUNCTION: what it prints must be the flags in the help.
for_each_command() {
	local command
	((${#COMMANDS[@]} == 8)) || fail "the help lists these commands: ${COMMANDS[*]}"
	for command in "" "${COMMANDS[@]}"; do
		flags_in_help ${command:+"$command"} >"$WORK/expected"
		assert_contains "$WORK/expected" --version
		"$1" ${command:+"$command"} | sort -u | diff "$WORK/expected" - || fail "for '$command'"
	done
}

# Of the flags of all commands, those that this one does not call foreign or unknown.
flags_that_parse() {
	local flag
	while read -r flag; do
		"$OVERLAY" "$@" "$flag=" --help >/dev/null 2>"$WORK/err" || true
		grep -qE 'unknown option|is an option of' "$WORK/err" || echo "$flag"
	done <"$WORK/all"
}

list_all_flags() {
	local command
	for command in "" "${COMMANDS[@]}"; do flags_in_help ${command:+"$command"}; done |
		sort -u >"$WORK/all"
}

test_the_parser_takes_the_flags_in_the_help_and_no_others() {
	list_all_flags
	for_each_command flags_that_parse
}

flags_in_man_page() {
	mandoc -T ascii -O width=500 "$MANUAL/gpu-overlay${1:+-$1}.1" | sed 's/.\x08//g' |
		flags_at_line_starts
}

test_man_pages() {
	need_program mandoc
	mandoc -T lint -W error "$MANUAL"/*.[15]
	for_each_command flags_in_man_page
}

# Each complete_in_SHELL WORD... prints what that shell offers for the last word.
complete_in_bash() {
	# shellcheck disable=SC2016
	bash -c '. "$0"; COMP_WORDS=(gpu-overlay "$@") COMP_CWORD=$#; _gpu_overlay
		printf "%s\n" "${COMPREPLY[@]}"' "$MANUAL/completion.bash" "$@"
}

complete_in_fish() {
	# shellcheck disable=SC2016
	HOME=$WORK XDG_CONFIG_HOME=$WORK fish --no-config -c 'source $argv[1]; complete -C $argv[2]' \
		"$MANUAL/completion.fish" "gpu-overlay $*" | cut -f 1
}

complete_in_zsh() {
	tests/support/complete.zsh "$MANUAL/completion.zsh" "gpu-overlay $*"
}

flags_in_completion() {
	"complete_in_$SHELL_NAME" "$@" --
}

assert_offers() {
	assert_equal "$("complete_in_$SHELL_NAME" "${@:2}" | sort -u | xargs)" "$1"
}

check_completion() {
	SHELL_NAME=$1
	need_program "$1"
	for_each_command flags_in_completion
	touch "$WORK/game.perf.data"
	assert_offers "record replay report" re
	assert_offers "name process thread" report --by ""
	assert_offers "csv mangohud perfetto sysprof" export --to ""
	assert_offers "bottom-centre bottom-left bottom-right" -P bo
	assert_offers "screenshot" ctl s
	"complete_in_$1" report "$WORK/ga" >"$WORK/offers"
	assert_contains "$WORK/offers" game.perf.data
}

test_bash_completion() {
	check_completion bash
}

test_zsh_completion() {
	check_completion zsh
}

test_fish_completion() {
	check_completion fish
}

example_keys() {
	sed -nE 's/^#([a-z-]+) = .*/\1/p' "$MANUAL/config.example"
}

test_the_example_config_is_valid_as_it_is_and_with_every_key_set() {
	sed -E 's/^#([a-z-]+ = )/\1/' "$MANUAL/config.example" >"$WORK/config"
	grep -qx 'position = top-right' "$WORK/config"
	"$OVERLAY" record --demo --speed 100 --duration 0.01 -c "$MANUAL/config.example" -o "$WORK/data"
	"$OVERLAY" report -c "$WORK/config" "$WORK/data" >/dev/null
	assert_equal "$(sed -nE 's/\\-/-/g; s/^\\fB([a-z-]+)\\fR = .*/\1/p' "$MANUAL/gpu-overlay.5")" \
		"$(example_keys)"
}

test_the_usage_page_names_every_flag_and_key() {
	local word
	list_all_flags
	for word in $(<"$WORK/all"); do
		grep -qE -- "${word}[\` ]" docs/usage.md || fail "docs/usage.md lacks $word"
	done
	for word in $(example_keys); do
		grep -qE -- "[.\`]$word\`" docs/usage.md || fail "docs/usage.md lacks the key $word"
	done
	grep -oE -- '--[a-z][a-z-]+' docs/usage.md | sort -u | comm -23 - "$WORK/all" >"$WORK/extra"
	assert_equal "$(<"$WORK/extra")" ""
}

run_tests "$@"
