#!/usr/bin/env bash
# Every header of host code compiles alone, and all of them compile together.
# Left out are Windows' and kernels' own, and those that a file includes to compile them for one instruction set.
set -euo pipefail

mapfile -t headers < <(git ls-files 'src/*.h' 'include/*.h' |
    grep -vE '/os/windows|/kernels/|/kernel/(dialect|prelude)|/vector\w*\.h|/cpu_(search|blake2b|tip5)\.h')
# shellcheck disable=SC2207 # the flags have no spaces
compile=(cc -std=c11 -D_DEFAULT_SOURCE -Wall -Wextra -Werror -Wno-unused-function -fsyntax-only
    -Isrc -Iinclude $(pkg-config --cflags libcurl jansson libevent) -x c)

"${compile[@]}" "${headers[@]}"
printf '#include "%s"\n' "${headers[@]}" | "${compile[@]}" -I. -
