#!/usr/bin/env bash
# usage: lint-portable.sh FILE...
# Fails for a C file that knows which system it is on: one that names a system's macro, path or
# header, or that a compiler for Windows does not take. Only src/os/ may.
set -euo pipefail

status=0
! grep -nE '__linux__|__APPLE__|_WIN32|_GNU_SOURCE|"/(proc|sys|dev|etc|usr)[/"]|\.(so|dll|dylib)[."]|<(unistd|fcntl|dirent|dlfcn|sys/.*)\.h>' "$@" ||
    status=1

# This machine's libraries lend their headers, without the C library's beside them.
headers=$(mktemp -d)
trap 'rm -r "$headers"' EXIT
for folder in /usr/include "/usr/include/$(cc -print-multiarch)"; do
    for name in CL curl event2 openssl jansson.h jansson_config.h; do
        [[ ! -e $folder/$name ]] || cp -r "$folder/$name" "$headers"
    done
done
sed -i -E '/HAVE_(NETDB|NETINET_IN|SYS_SOCKET|SYS_UIO)_H|HAVE_SA_FAMILY_T/d' "$headers/event2/event-config.h"
# POSIX's iconv is a library of its own on Windows.
cat >"$headers/iconv.h" <<'END'
#include <stddef.h>
typedef void *iconv_t;
iconv_t iconv_open(const char *, const char *);
size_t iconv(iconv_t, char **, size_t *, char **, size_t *);
int iconv_close(iconv_t);
END

x86_64-w64-mingw32-gcc-posix -fsyntax-only -std=c11 -Wall -Wextra -Wno-format -Werror \
    -D_POSIX_C_SOURCE=200809L -DADIT_VERSION='""' -DADIT_CUDA_MAJOR=0 -DADIT_CUDA_OLDEST=0 \
    -Isrc -Iinclude -isystem "$headers" -include os/libc.h "$@" || status=1
exit $status
