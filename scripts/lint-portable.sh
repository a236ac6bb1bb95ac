#!/usr/bin/env bash
# usage: lint-portable.sh FILE...
# Fails for a C file that knows which system it is on: one that names a system's macro, path or
# header. Only src/os/ may.
! grep -nE '__linux__|__APPLE__|_WIN32|_GNU_SOURCE|"/(proc|sys|dev|etc|usr)[/"]|\.(so|dll|dylib)[."]|<(unistd|fcntl|dirent|dlfcn|sys/.*)\.h>' "$@"
