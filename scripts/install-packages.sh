#!/usr/bin/env bash
# usage: install-packages.sh GROUP...
# Installs with apt what the groups need and this machine lacks, and says what that is.
# With ADIT_NO_INSTALL=1 it installs nothing.
set -euo pipefail
[[ $OSTYPE != darwin* ]] || exec "$(dirname "$0")/install-homebrew.sh" "$@"

readonly PYTHON=${PYTHON:-/usr/bin/python3}
declare -a required=() optional=()

program() { command -v "$1"; }
library() { pkg-config --exists "$1"; }
module() { "$PYTHON" -c "import $1"; }
compiles() { "$@" -include stdio.h -x c -o /dev/null - <<<'int main(void) { return 0; }'; }
loadable() { [[ $(PATH=$PATH:/sbin ldconfig -p) == *"$1"* ]]; }

# need|want PACKAGE PROBE...: the probe asks for the thing itself, wherever it came from.
# What is only wanted may stay missing: its tests skip, or adit does without.
need() { "${@:2}" &>/dev/null || required+=("$1"); }
want() { "${@:2}" &>/dev/null || optional+=("$1"); }

list_group() {
    case $1 in
    build)
        need build-essential compiles sh -c "${CC:-cc} \"\$@\"" cc
        need cmake program cmake
        need pkg-config program pkg-config
        need libevent-dev library libevent_extra
        need libcurl4-openssl-dev library libcurl
        need libssl-dev library openssl
        need libjansson-dev library jansson
        need opencl-c-headers compiles sh -c "${CC:-cc} -include CL/cl.h \"\$@\"" cc
        ;;
    demo)
        want ocl-icd-libopencl1 loadable libOpenCL.so.1
        ;;
    static) # for scripts/release/, which also needs micromamba
        need dpkg-dev program dpkg-source
        need patch program patch
        need perl program perl
        need ninja-build program ninja
        ;;
    windows)
        need gcc-mingw-w64-x86-64-posix program x86_64-w64-mingw32-gcc-posix
        ;;
    elsewhere) # to run a release as on old Linux and on Windows
        need patchelf program patchelf
        need wine program wine
        need wine64 test -e /usr/lib/x86_64-linux-gnu/wine/x86_64-unix/ntdll.so
        # Without it, one start in some thousands finds the heap where Windows has a fixed page.
        need wine64-preloader test -e /usr/lib/wine/wine64-preloader
        ;;
    deb)
        need dpkg-dev program dpkg-shlibdeps
        need file program file
        ;;
    test)
        need libcmocka-dev library cmocka
        need python3-pytest module pytest
        need python3-pytest-xdist module xdist
        want pocl-opencl-icd test -e /etc/OpenCL/vendors/pocl.icd
        want ocl-icd-libopencl1 loadable libOpenCL.so.1
        want openssl program openssl
        want curl program curl
        want jq program jq
        want git program git
        want file program file
        ;;
    nodes)
        need g++ program c++
        need iproute2 program ip
        need util-linux program unshare
        ;;
    lint)
        need git program git
        need clang program clang
        need clang-format program clang-format
        need clang-tidy program clang-tidy
        need python3-flake8 module flake8
        need python3-mypy module mypy
        need jq program jq
        need shellcheck program shellcheck
        ;;
    fuzz)
        need clang program clang
        want libclang-rt-dev compiles clang -fsanitize=fuzzer-no-link,address
        ;;
    tools) # each is for a test or two, or for the speed of CI
        need oclgrind program oclgrind
        need qemu-user program qemu-aarch64
        if [[ $(uname -m) != aarch64 ]]; then
            need gcc-aarch64-linux-gnu program aarch64-linux-gnu-gcc
            need libc6-dev-arm64-cross compiles aarch64-linux-gnu-gcc
        fi
        need libsodium-dev library libsodium
        need libb2-dev library libb2
        need python3-yaml module yaml
        need groff-base program groff
        need systemd program systemd-analyze
        need ninja-build program ninja
        want chromium program chromium
        want ccache program ccache
        ;;
    *)
        echo "$0: there is no group '$1'" >&2
        exit 2
        ;;
    esac
}

apt_get() {
    local -a as_root=()
    ((EUID == 0)) || as_root=(sudo)
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive NEEDRESTART_SUSPEND=1 \
        apt-get -qq -y -o DPkg::Lock::Timeout=300 "$@"
}

# Succeeds if apt can be run as root, and refreshes its lists.
prepare_apt() {
    [[ -z ${ADIT_NO_INSTALL:-} ]] && program apt-get >/dev/null || return 1
    echo "Installing that with apt."
    ((EUID == 0)) || { program sudo >/dev/null && sudo true; } || return 1
    apt_get update || echo "Going on with the package lists that apt already has." >&2
}

apt_install() { (($# == 0)) || apt_get install --no-install-recommends "$@"; }

for group in "$@"; do
    list_group "$group"
done
((${#required[@]} + ${#optional[@]})) || exit 0

echo "Missing here:" "${required[@]}" "${optional[@]}"
if prepare_apt && apt_install "${required[@]}"; then
    for package in "${optional[@]}"; do
        apt_install "$package" || echo "Going on without $package." >&2
    done
elif ((${#required[@]} == 0)); then
    echo "Nothing was installed. Going on without: ${optional[*]}" >&2
else
    echo "Nothing was installed. As root, run this (or your system's equivalent) and try again:" >&2
    echo "    apt-get update && apt-get install" "${required[@]}" "${optional[@]}" >&2
    exit 1
fi
