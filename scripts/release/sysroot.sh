#!/usr/bin/env bash
# usage: sysroot.sh
# Prints the folder of a real glibc 2.17 with its headers, from conda-forge, installed once.
# shellcheck source=scripts/release/cache.sh
source "$(dirname "$0")/cache.sh"

readonly version=2.17

install_sysroot() {
    need micromamba micromamba
    micromamba create --yes --quiet --prefix "$PWD/conda" --override-channels \
        --channel conda-forge "sysroot_linux-64=$version"
    cp -a conda/x86_64-conda-linux-gnu/sysroot/. "$out"
}

once "$cache/glibc-$version" install_sysroot
echo "$cache/glibc-$version"
