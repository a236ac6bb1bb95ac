#!/usr/bin/env bash
# usage: on-old-glibc.sh PROGRAM COPY
# Writes a copy of a program that runs on the real glibc of sysroot.sh, for tests. Starting the
# program itself as an argument of that glibc's loader crashes.
# shellcheck source=scripts/release/cache.sh
source "$(dirname "$0")/cache.sh"

(($# == 2)) || fail "give a program, and the path for its copy"
need patchelf patchelf
sysroot=$("$(dirname "$0")/sysroot.sh")
patchelf --set-interpreter "$sysroot/lib64/ld-linux-x86-64.so.2" --force-rpath \
    --set-rpath "$sysroot/lib64" --output "$2" "$1"
chmod +x "$2"
