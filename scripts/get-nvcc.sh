#!/usr/bin/env bash
# Installs nvcc from conda-forge into a cache outside the checkout, unless it is there.
# Prints the folder, which is a value for CUDA_HOME.
set -euo pipefail

readonly version=12.9
readonly root=${XDG_CACHE_HOME:-$HOME/.cache}/adit/cuda-$version

if [[ ! -x $root/bin/nvcc ]]; then
    if ! command -v micromamba >/dev/null; then
        echo "$0: there is no nvcc, and no micromamba to get it with. Install either one," \
            "or set CUDA_HOME to a folder that has bin/nvcc." >&2
        exit 1
    fi
    echo "Installing nvcc $version (380 MB) into $root." >&2
    micromamba create --yes --quiet --prefix "$root" --override-channels --channel conda-forge \
        "cuda-nvcc-impl=$version" "cuda-cuobjdump=$version" "cuda-nvdisasm=$version" >&2
fi
echo "$root"
