# shellcheck shell=bash disable=SC2034 # for those scripts
# The cache outside the checkout, for the scripts of this folder to source.
set -euo pipefail
shopt -s inherit_errexit

readonly cache=${XDG_CACHE_HOME:-$HOME/.cache}/adit

fail() {
    echo "$0: $1" >&2
    exit 1
}

# usage: need PROGRAM PACKAGE
need() {
    command -v "$1" >/dev/null || fail "there is no $1; install $2"
}

digest() {
    sha256sum | cut -c 1-12
}

# usage: once FOLDER COMMAND...
# Unless FOLDER exists, runs COMMAND in an empty folder to fill $out, which then becomes FOLDER.
# So a folder that exists is whole. Whoever wants the same one meanwhile waits for it.
once() {
    local -r folder=$1 work=$1.partial
    local -r out=$work/out
    [[ -d $folder ]] || (fill_under_lock "${@:2}")
}

fill_under_lock() {
    mkdir -p "${folder%/*}"
    exec 9>"$folder.lock"
    flock 9
    [[ ! -d $folder ]] || return 0
    rm -rf "$work"
    mkdir -p "$out"
    cd "$work"
    echo "Making $folder, once." >&2
    trap '[[ -d $folder ]] || { tail -n 30 "$work/log"; echo "See $work/log."; } >&2' EXIT
    ("$@") 8>&2 &>log 9>&- # descriptor 8 is for what the user must see
    mv -T "$out" "$folder"
    rm -rf "$work"
}
