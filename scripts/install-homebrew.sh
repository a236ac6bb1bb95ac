#!/bin/sh
# usage: install-homebrew.sh GROUP...
# install-packages.sh for macOS, whose bash is too old for that script.
set -eu

formulae='' wants_pytest=''
for group in "$@"; do
    case $group in
    build) formulae="$formulae cmake pkgconf libevent curl openssl@3 jansson opencl-headers" ;;
    demo) ;;
    test) formulae="$formulae cmocka python jq" wants_pytest=1 ;;
    *)
        echo "$0: the group '$group' is for Linux; on a Mac there are make, make demo and make test" >&2
        exit 2
        ;;
    esac
done

if ! command -v brew >/dev/null; then
    echo "adit's libraries come from Homebrew, which is not on PATH. Install it, and try again." >&2
    exit 1
fi
prefix=$(brew --prefix)
missing=''
for formula in $formulae; do
    [ -d "$prefix/opt/$formula" ] || missing="$missing $formula"
done

# $1 names what is missing, and the rest is the command that installs it.
install() {
    echo "Missing here:$1"
    shift
    if [ -n "${ADIT_NO_INSTALL:-}" ]; then
        printf 'Nothing was installed. Run this, and try again:\n    %s\n' "$*" >&2
        exit 1
    fi
    echo "Installing that with: $*"
    "$@"
}

# shellcheck disable=SC2086 # a list of words
[ -z "$missing" ] || install "$missing" brew install $missing

# Homebrew's Python takes no packages, so the tests have an environment in the build folder.
venv=$PWD/build/venv
if [ -n "$wants_pytest" ] && ! "$venv/bin/python" -c 'import pytest, xdist' 2>/dev/null; then
    install " an environment for Python" "$prefix/bin/python3" -m venv "$venv"
    install " pytest pytest-xdist" "$venv/bin/python" -m pip install --quiet pytest pytest-xdist
fi
