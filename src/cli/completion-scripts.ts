// Each script hands the words before the cursor to `completion SHELL -- WORDS`, and offers the lines that come
// back. None lets the shell expand those lines, since they hold names from other people's files.

const BASH = `_skillfold() {
  local line=\${COMP_LINE:0:COMP_POINT} words name
  read -ra words <<<"$line"
  [[ $line == *' ' ]] && words+=('')
  # Bash takes a colon for the end of a word.
  local typed=\${words[\${#words[@]}-1]} before=
  [[ $typed == *:* && $COMP_WORDBREAKS == *:* ]] && before=\${typed%:*}:
  COMPREPLY=()
  while IFS= read -r name; do
    COMPREPLY+=("$(printf %q "\${name#"$before"}")")
  done < <("\${words[0]}" completion bash -- "\${words[@]:1}" 2>/dev/null)
}
complete -o default -F _skillfold skillfold skills`;

const ZSH = `#compdef skillfold skills
_skillfold() {
  local -a names
  names=(\${(f)"$(\${words[1]} completion zsh -- "\${(@)words[2,CURRENT]}" 2>/dev/null)"})
  if (( $#names )); then compadd -a names; else _files; fi
}
if [[ $funcstack[1] == _skillfold ]]; then _skillfold; else compdef _skillfold skillfold skills; fi`;

const FISH = `function __skillfold
  set -l words (commandline -opc)
  set -l typed (commandline -ct)
  set -l names ($words[1] completion fish -- $words[2..] "$typed" 2>/dev/null)
  if set -q names[1]; printf '%s\\n' $names; else; __fish_complete_path "$typed"; end
end
complete -c skillfold -f -a '(__skillfold)'
complete -c skills -f -a '(__skillfold)'`;

export const COMPLETION_SCRIPTS: ReadonlyMap<string, string> = new Map([
  ['bash', BASH],
  ['zsh', ZSH],
  ['fish', FISH],
]);
