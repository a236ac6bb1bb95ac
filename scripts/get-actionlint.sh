#!/usr/bin/env bash
# Prints the path of actionlint. If there is none, it first installs one from conda-forge into a
# cache outside the checkout.
set -euo pipefail

readonly version=1.7
readonly root=${XDG_CACHE_HOME:-$HOME/.cache}/adit/actionlint-$version

PATH=$PATH:$root/bin command -v actionlint && exit
if ! command -v micromamba >/dev/null; then
    echo "$0: there is no actionlint, and no micromamba to get it with. Install either one." >&2
    exit 1
fi
echo "Installing actionlint $version into $root." >&2
micromamba create --yes --quiet --prefix "$root" --override-channels --channel conda-forge \
    "actionlint=$version" >&2
echo "$root/bin/actionlint"
