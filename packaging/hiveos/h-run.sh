#!/usr/bin/env bash
# HiveOS runs this inside screen, starts it again 3 s after it ends, and stops it with Ctrl+C.
set -euo pipefail
cd "$(dirname "$0")"
source ./h-manifest.conf

# The logs hold the login, those that HiveOS has rotated too. Without their disk, adit mines on.
umask 077
mkdir -p "$(dirname "$CUSTOM_LOG_BASENAME")" || true
chmod -f go= "$CUSTOM_LOG_BASENAME".* || true

if [[ ! -f $CUSTOM_CONFIG_FILENAME ]]; then
    why=$(cat "$CUSTOM_CONFIG_FILENAME.refused" 2>/dev/null) || true
    echo "${why:-adit: no flight sheet has been saved; apply one}" |
        tee -a "$CUSTOM_LOG_BASENAME.log" >&2 || true
    exit 2
fi
declare -a arguments
mapfile -t arguments <"$CUSTOM_CONFIG_FILENAME"

# A dead card ends adit, for HiveOS to start it again. One that stays dead must not keep the others
# from mining, so at the third restart in a quarter of an hour adit is left to go on without it.
readonly starts=$CUSTOM_CONFIG_FILENAME.starts
now=$(date +%s)
recent=$(awk -v now="$now" '$1 > now - 900' "$starts" 2>/dev/null | tail -n 3) || true
printf '%s\n' ${recent:+"$recent"} "$now" >"$starts" || true
watchdog='exit'
(($(wc -w <<<"$recent") < 3)) && [[ -s $starts ]] || watchdog=recover

exec ./adit --log-file="$CUSTOM_LOG_BASENAME.log" --watchdog="$watchdog" "${arguments[@]}"
