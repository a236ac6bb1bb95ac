#!/usr/bin/env bash
# usage: wine.sh [PROGRAM.exe [ARGUMENT...]]
# Becomes wine running the program, in a prefix of adit's own that is set up once. With no program,
# prints the prefix, which is a value for WINEPREFIX.
# shellcheck source=scripts/release/cache.sh
source "$(dirname "$0")/cache.sh"

set_up() {
    export WINEPREFIX=$out
    wine wineboot --init
    # A crash ends the program, where it would wait for a click in the debugger's dialog.
    wine reg add 'HKCU\Software\Wine\WineDbg' /v ShowCrashDialog /t REG_DWORD /d 0 /f
    wineserver --wait # it saves the registry as it ends
}

need wine "wine and wine64"
# No offer to download .NET or a browser, and no entries in the user's menus.
export WINEDLLOVERRIDES="mscoree,mshtml,winemenubuilder.exe=${WINEDLLOVERRIDES:+;$WINEDLLOVERRIDES}"
export WINEARCH=win64 WINEDEBUG=${WINEDEBUG:--all}
WINEPREFIX=$cache/wine-$(wine --version 2>/dev/null | digest)
export WINEPREFIX
once "$WINEPREFIX" set_up
(($# == 0)) || exec wine "$@"
echo "$WINEPREFIX"
