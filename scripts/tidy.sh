#!/usr/bin/env bash
# usage: tidy.sh BUILD_FOLDER FILE...
# Runs clang-tidy on each file, unless it has passed with this very text, headers and settings.
set -euo pipefail

readonly build=$1 passed=${XDG_CACHE_HOME:-$HOME/.cache}/adit/tidy
# Windows' handles are cast from integers, its signal handlers may call the system, its headers
# declare more than POSIX's, and only gcc knows MinGW's printf.
readonly not_for_windows=-performance-no-int-to-ptr,-bugprone-signal-handler,-cert-sig30-c,\
-readability-redundant-declaration,-clang-diagnostic-ignored-attributes
declare -i status=0
mkdir -p "$passed"

# The file's own command, made to list the project's headers that it reads.
inputs() {
    local command
    command=$(jq -r --arg file "$PWD/$1" 'first(.[] | select(.file == $file) | .command)' \
        "$build/compile_commands.json")
    [[ $command ]] || return 1
    command=${command%% -o *}
    echo "${command//$PWD/}"
    eval "$command -MM \"\$1\"" | tr -d "\\\\" | cut -d: -f2- | xargs cat
}

for file in "${@:2}"; do
    options=(--quiet --extra-arg=-fno-caret-diagnostics)
    [[ $file != *windows* ]] || options+=(--checks="$not_for_windows")
    key=$({ clang-tidy --version && cat .clang-tidy && inputs "$file"; } | sha256sum) || key=
    if [[ $key && -e $passed/${key%% *} ]]; then
        continue
    elif clang-tidy -p "$build" "${options[@]}" "$file"; then
        [[ -z $key ]] || touch "$passed/${key%% *}"
    else
        status=1
    fi
done
exit $status
