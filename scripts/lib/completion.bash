# shellcheck shell=bash
# Bash completion for sobolab. The build appends `_sobolab_words COMMAND QUESTION`, which prints a
# command's "flags", its "operands" or the values of one flag, and fails for a flag that has none.

_sobolab_offer() {
  case $1 in
  @file) compopt -o default ;;
  @folder) compopt -o dirnames ;;
  *) mapfile -t COMPREPLY < <(compgen -W "$1" -- "$2") ;;
  esac
}

_sobolab() {
  local current=$2 command=sobolab flag='' word words scripts
  # Bash splits --flag=value into three words.
  for word in "${COMP_WORDS[@]:1:COMP_CWORD-1}"; do
    if [[ $word == = ]]; then
      continue
    elif [[ $flag ]]; then
      flag=''
    elif [[ $word == -* ]]; then
      _sobolab_words "$command" "$word" >/dev/null && flag=$word
    elif [[ $command == sobolab ]]; then
      command=$word
    fi
  done

  if [[ $flag ]]; then
    words=$(_sobolab_words "$command" "$flag")
  elif [[ $current == -* ]]; then
    words=$(_sobolab_words "$command" flags)
  else
    words=$(_sobolab_words "$command" operands) || words=@file
  fi
  _sobolab_offer "$words" "$current"

  if [[ $command == sobolab && ! $flag && $current == [!-]* ]]; then
    mapfile -t scripts < <(compgen -f -X '!*.lua' -- "$current")
    if ((${#COMPREPLY[@]} == 0)); then
      compopt -o default
    elif ((${#scripts[@]})); then
      COMPREPLY+=("${scripts[@]}")
    fi
  fi
}

complete -F _sobolab sobolab
