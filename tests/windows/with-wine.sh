#!/usr/bin/env bash
# usage: with-wine.sh BUILD_FOLDER COMMAND...
# Runs the command while wine's server and services stay up. Otherwise each program would wait
# seconds for them to start, and they would hold its pipes open.
set -euo pipefail

WINEPREFIX=$(realpath "$1")/prefix
export WINEPREFIX LC_ALL=C.UTF-8
trap 'wineserver --kill' EXIT
wineserver --persistent 2>/dev/null # as it ends, it lists what killed programs have left
"$1/wine" wineboot </dev/null &>/dev/null
"${@:2}"
