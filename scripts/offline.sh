#!/usr/bin/env bash
# usage: offline.sh COMMAND...
# Runs the command in a network namespace that has only loopback.
set -euo pipefail

if ! cause=$(unshare --map-root-user --net ip link set lo up 2>&1); then
    echo "$0: cannot make a network namespace ($cause). It takes util-linux, iproute2, and" \
        "either root or a kernel that allows user namespaces." >&2
    exit 1
fi
exec unshare --map-root-user --net sh -c 'ip link set lo up && exec "$@"' sh "$@"
