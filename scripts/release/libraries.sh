#!/usr/bin/env bash
# usage: [JOBS=N] libraries.sh linux|windows
# Prints the prefix of the static libraries that a release bundles: include/, lib/, lib/pkgconfig/,
# and licences/, which names their versions too. A library is built once, and again when its source,
# its recipe or the compiler changes.
here=$(dirname "$(realpath "$0")")
# shellcheck source=scripts/release/cache.sh
source "$here/cache.sh"
# shellcheck source=scripts/release/sources.sh
source "$here/sources.sh"
# shellcheck source=scripts/release/recipes.sh
source "$here/recipes.sh"

readonly target=${1:-} jobs=${JOBS:-$(nproc)}
readonly toolchain=$here/../../cmake/toolchains/$target.cmake
# -O1 compiles sooner than -O2. No hash of a coin runs in these libraries.
cflags=(-O1 -pipe -fstack-protector-strong -D_FORTIFY_SOURCE=2)
names=(openssl curl libevent jansson)
case $target in
linux)
    sysroot=$("$here/sysroot.sh")
    tools='' cc=gcc sysroot_flags=("--sysroot=$sysroot")
    cflags+=(-fPIC -ffunction-sections -fdata-sections)
    need "$cc" gcc
    ;;
windows)
    tools=x86_64-w64-mingw32- cc=x86_64-w64-mingw32-gcc-posix sysroot_flags=()
    cflags+=(-DWIN32_LEAN_AND_MEAN)
    names+=(cmocka)
    need "$cc" gcc-mingw-w64-x86-64-posix
    ;;
*) fail "give the target, linux or windows" ;;
esac
need dpkg-source "dpkg-dev, on Debian or Ubuntu"
need cmake cmake
need ninja ninja-build
unset CPPFLAGS LDFLAGS MAKEFLAGS # the caller's flags are in no key

# usage: inputs NAME DSC
# Prints all that shapes a library.
inputs() {
    local -r name=$1
    cat "$2"
    "$cc" --version
    echo "${cflags[*]} ${sysroot_flags[*]}"
    declare -f unpack describe keep "build_$name"
    [[ $name != curl ]] || echo "${part[openssl]}"
    [[ $name == openssl ]] || { declare -f cmake_build && cat "$toolchain"; }
}

# usage: build NAME DSC
build() {
    export ADIT_LIBRARIES=${part[openssl]:-} # or the toolchain file would call this script
    unpack "$2"
    "build_$1"
    [[ ! -d $out/licences/$1 ]] || basename "$2" .dsc >"$out/licences/$1/VERSION"
}

merge() {
    cp -al "${part[@]/%//.}" "$out"
}

declare -A part
for name in "${names[@]}"; do
    dsc=$(source_package "$name")
    part[$name]=$cache/$target/$name-$(inputs "$name" "$dsc" | digest)
    once "${part[$name]}" build "$name" "$dsc"
done
prefix=$cache/$target/libraries-$(printf '%s\n' "${part[@]}" | sort | digest)
once "$prefix" merge
echo "$prefix"
