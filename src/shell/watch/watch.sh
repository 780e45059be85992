# sesslog's watch on exit codes, for bash and zsh. Sourced before a call, with the session's list
# of watches as $1. If one is for this shell's command line, each of its programs gets a function
# that runs it, notes its exit code, and returns that code.
#
# The list is data. Only a word that was checked to be plain becomes code, as a function's name.
# No variable is set around a program, since `set -a` would export it. Backslashes keep aliases out.
# shellcheck shell=bash disable=SC2154,SC2296,SC2030,SC2031 # Some variables and forms are zsh's.
# shellcheck disable=SC2015 # `set` cannot fail, and the list keeps `set -e` from ending the function.

case $- in *[aEvxT]*) \return 0 ;; esac
[[ -n ${ZSH_VERSION-} || -n ${BASH_VERSION-} && ! -o posix ]] || \return 0

__sesslog_note() {
  [[ -f $1 && ! -h $1 ]] && \builtin printf '%s\n' "$2" >>"$1"
}

# STAGE WORD ARGS...: notes a start or an exit code, with the numbers of the patterns that fit.
# A call from inside another function or script is none of the line's, so no pattern fits it.
__sesslog_note_run() (
  if [[ -n ${ZSH_VERSION-} ]]; then
    \emulate -L zsh
    # The client's `eval` is on this stack too.
    depth=$((${#funcstack[@]} - 1))
  else
    depth=${#FUNCNAME[@]}
  fi
  note="run $2 $1" number=0 rest=$__sesslog_patterns IFS=' '
  \shift
  while [[ -n $rest && $depth == 3 ]]; do
    [[ "$* \$" != "${rest%%$'\n'*}"* ]] || note="$note $number"
    rest=${rest#*$'\n'} number=$((number + 1))
  done
  \__sesslog_note "$__sesslog_notes" "$note"
)

# Whether the shell can start this program.
__sesslog_can_start() (
  file=$1
  if [[ $1 != */* && -n ${ZSH_VERSION-} ]]; then
    file=$(\builtin whence -p -- "$1")
  elif [[ $1 != */* ]]; then
    file=$(\builtin type -P -- "$1")
  fi
  [[ -f $file && -x $file ]] || \exit 1
  if [[ -n ${ZSH_VERSION-} ]]; then
    \builtin read -r -u 0 -k 256 first <"$file" || \:
  else
    \builtin read -r -n 256 first <"$file" || \:
  fi
  [[ ${first-} == '#!'* ]] || \exit 0
  IFS=$' \t' first=${first%%$'\n'*}
  first=${first#??}
  first=${first#"${first%%[!"$IFS"]*}"}
  [[ $first != /* || -x ${first%%["$IFS"]*} ]]
)

# The shell's own complaint about a program that it cannot start, with the place of the real call.
__sesslog_complain() (
  code=0
  here=$LINENO; text=$(\command "$@" 2>&1) || code=$?
  if [[ -n ${ZSH_VERSION-} ]]; then
    \emulate -L zsh
    [[ $text != __sesslog_complain:* ]] || text="${functrace[3]}: ${text#*: }"
  elif [[ $text == "${BASH_SOURCE[0]}: "* ]]; then
    text=${text#"${BASH_SOURCE[0]}"}
    text=$0${text/ $here: / ${BASH_LINENO[2]}: }
  fi
  [[ -z $text ]] || \builtin printf '%s\n' "$text" >&2
  \exit "$code"
)

__sesslog_run() {
  \__sesslog_note_run start "$@" 2>/dev/null || \:
  if ! \__sesslog_can_start "$1" 2>/dev/null; then
    \__sesslog_complain "$@"
  elif [[ -n ${BASH_VERSION-} && ${BASHPID-} != "$$" && -p /dev/stdout && ! -e /dev/fd/9 ]]; then
    # Bash says nothing of a program that a signal ends inside a pipeline.
    { \command "$@" 2>&9 9>&-; } 9>&2 2>/dev/null
  else
    \command "$@"
  fi && \set -- 0 "$@" || \set -- "$?" "$@"
  \__sesslog_note_run "$@" 2>/dev/null || \:
  \return "$1"
}

# WORD OTHERS: whether a word means a program, and no function or alias among the line's other
# words mentions it. The user's own definitions win.
__sesslog_is_free() (
  if [[ -n ${ZSH_VERSION-} ]]; then
    \emulate -L sh
    kind=$(\builtin whence -w -- "$1")
  else
    kind=$(\builtin type -t -- "$1")
  fi
  IFS=' '
  case ${kind##* } in '' | file | none | command | hashed) ;; *) \exit 1 ;; esac
  # shellcheck disable=SC2086 # These are plain words.
  [[ " $(\builtin typeset -f -- $2; \builtin alias -- $2) " != *[!A-Za-z0-9_-]"$1"[!A-Za-z0-9_-]* ]]
)

# Every watch that fits this shell hears of it, so two shells with one line are never mistaken for
# each other. The first of them gets the functions.
__sesslog_arm() {
  \local line="${BASH_EXECUTION_STRING-}${ZSH_EXECUTION_STRING-}" IFS=
  \local notes opening closing words others patterns word
  while \read -r -d '' notes && \read -r -d '' opening && \read -r -d '' closing &&
    \read -r -d '' words && \read -r -d '' others && \read -r -d '' patterns; do
    [[ $line == *"$opening"*"$closing"* ]] || \continue
    \__sesslog_note "$notes" shell || \continue
    [[ -z ${__sesslog_notes-} ]] || \continue
    __sesslog_notes=$notes __sesslog_patterns=$patterns
    while [[ $words == *' '* ]]; do
      word=${words%% *} words=${words#* }
      [[ $word == [A-Za-z_./]* && $word != *[!A-Za-z0-9_./-]* ]] || \continue
      \__sesslog_is_free "$word" "$others" || \continue
      \eval "function $word { \\__sesslog_run $word \"\$@\"; }" &&
        \__sesslog_note "$notes" "armed $word"
    done
  done <"$1"
}

\__sesslog_arm "$1" || \:
