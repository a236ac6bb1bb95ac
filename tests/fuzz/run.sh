#!/usr/bin/env bash
# usage: run.sh SECONDS [NAME...]
# Builds the fuzz targets with clang, ASan and UBSan, and runs each one, or those named, for so long.
# What they learn stays in build-fuzz/corpus. An input that fails is saved in build-fuzz/findings:
# once it is fixed, move it to seeds/NAME, where the ordinary tests replay it.
set -euo pipefail

cd "$(dirname "$0")/../.."
readonly seconds=${1:?usage: run.sh SECONDS [NAME...]} build=build-fuzz here=tests/fuzz
declare -a names=("${@:2}")
if ((${#names[@]} == 0)); then
    mapfile -t names < <(basename -s .c "$here"/fuzz_*.c | sed 's/^fuzz_//')
fi

cmake -S . -B "$build" -DCMAKE_C_COMPILER=clang -DADIT_CUDA=OFF -DADIT_TESTS=ON \
    -DADIT_SANITIZE=fuzzer-no-link,address,undefined >/dev/null
cmake --build "$build" -j "${JOBS:-2}" --target "${names[@]/#/fuzz_}" | tail -n 20

fuzz() {
    local -r name=$1
    local -a options=(-max_total_time="$seconds" -timeout=20 -print_final_stats=1
        -artifact_prefix="$build/findings/$name-" "$build/corpus/$name")
    mkdir -p "$build/corpus/$name" "$build/findings"
    [[ ! -d $here/seeds/$name ]] || options+=("$here/seeds/$name")
    [[ ! -f $here/$name.dict ]] || options+=(-dict="$here/$name.dict")
    if ! "$build/fuzz/fuzz_$name" "${options[@]}" 2>"$build/$name.log"; then
        tail -n 60 "$build/$name.log"
        echo "$name: FAILED"
        return 1
    fi
    echo "$name: $(sed -n 's/^stat::number_of_executed_units: *//p' "$build/$name.log") inputs"
}

export -f fuzz
export seconds build here
printf '%s\n' "${names[@]}" | xargs -P "${JOBS:-2}" -n 1 bash -c 'fuzz "$@"' fuzz
