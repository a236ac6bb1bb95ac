#!/usr/bin/env bash
# usage: build-neptune.sh [--path]
# Builds Neptune's real node from its crate into a cache outside the checkout, unless it is there.
# Prints the program's path; with --path it does nothing else.
set -euo pipefail

readonly version=0.19.4
readonly root=${XDG_CACHE_HOME:-$HOME/.cache}/adit/neptune-$version
readonly node=$root/bin/neptune-core

# Its LevelDB gives gcc a warning flag that only clang knows.
write_compiler() {
    cat >"$1" <<'END'
#!/bin/sh
for argument; do
    shift
    [ "$argument" = -Wthread-safety ] || set -- "$@" "$argument"
done
exec c++ "$@"
END
    chmod +x "$1"
}

build() {
    if ! command -v cargo >/dev/null; then
        echo "$0: Neptune's node is written in Rust, and cargo is not on PATH." \
            "Install Rust 1.95 or later, and try again." >&2
        exit 1
    fi
    echo "Building neptune-core $version into $root. It takes half an hour on two cores."
    mkdir -p "$root/work" # kept after a failure, so that the next try goes on from there
    write_compiler "$root/work/c++"
    # rustc overflows its usual stack on this crate. Little optimisation is enough for mock proofs.
    CXX=$root/work/c++ RUST_MIN_STACK=268435456 \
        CARGO_PROFILE_RELEASE_OPT_LEVEL=1 CARGO_PROFILE_RELEASE_LTO=off \
        cargo install neptune-cash --version "$version" --locked --bin neptune-core \
        --root "$root" --target-dir "$root/work/target"
    rm -rf "$root/work"
}

[[ ${1:-} == --path || -x $node ]] || build >&2
echo "$node"
