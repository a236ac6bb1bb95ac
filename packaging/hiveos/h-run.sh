#!/usr/bin/env bash
# HiveOS runs this inside screen, and stops it with Ctrl+C.
set -euo pipefail
cd "$(dirname "$0")"
source ./h-manifest.conf

declare -a arguments
mapfile -t arguments <"$CUSTOM_CONFIG_FILENAME"
# The logs hold the login, those that HiveOS has rotated too. Without their disk, adit mines on.
umask 077
mkdir -p "$(dirname "$CUSTOM_LOG_BASENAME")" || true
chmod -f go= "$CUSTOM_LOG_BASENAME".* || true
exec ./adit --log-file="$CUSTOM_LOG_BASENAME.log" "${arguments[@]}"
