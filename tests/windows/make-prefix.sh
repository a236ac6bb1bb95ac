#!/usr/bin/env bash
# usage: make-prefix.sh FOLDER DLL...
# Makes a prefix for wine out of links into the cached one, with these DLLs in its system's folder.
set -euo pipefail

readonly prefix=$1
cached=$("$(dirname "$0")/../../scripts/release/wine.sh")
rm -rf "$prefix"
mkdir -p "$prefix/dosdevices"
cp "$cached"/{*.reg,.update-timestamp} "$prefix"
cp -as "$cached/drive_c" "$prefix"
ln -s "${@:2}" "$prefix/drive_c/windows/system32"
ln -s / "$prefix/dosdevices/z:"
ln -s ../drive_c "$prefix/dosdevices/c:"
touch "$prefix/drive_c"
