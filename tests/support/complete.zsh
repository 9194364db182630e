#!/usr/bin/env -S zsh -f
# complete.zsh COMPLETION_FILE LINE: prints what zsh offers at the end of LINE. Completion runs
# only in the line editor, so this types into a second zsh, whose compadd notes each match.
zmodload zsh/zpty
folder=$(mktemp -d)
cp $1 $folder/_gpu-overlay
cat >$folder/.zshrc <<'END'
fpath=($ZDOTDIR $fpath)
autoload compinit && compinit -D -u
compadd() {
	local -a matches
	if [[ ${@[1,(i)(-|--)]} != *-[OAD]\ * ]]; then
		builtin compadd -O matches "$@"
		(($#matches)) && print -rl -- $matches >>$ZDOTDIR/offers
	fi
	builtin compadd "$@"
}
complete_and_exit() {
	zle complete-word
	exit
}
zle -N complete_and_exit
bindkey '^I' complete_and_exit
PS1=ready
END
zpty shell ZDOTDIR=$folder zsh -d -i
zpty -r shell output '*ready*'
zpty -w -n shell "$2"$'\t'
zpty -r shell >/dev/null
sort -u $folder/offers
rm -r $folder
