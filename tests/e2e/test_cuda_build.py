"""Which cards the kernels are compiled for, and their cache, with stand-ins for NVIDIA's tools."""

import os
import shutil
import subprocess

import pytest

from driver import ROOT, need_program

NVCC = """
case $1 in
--version) echo "release ${RELEASE:-12.9}" ;;
--list-gpu-code) printf 'sm_%s\\n' 52 61 70 75 80 86 89 90 100 120 ;;
*)
    echo compiled
    while [ "$1" != -o ]; do shift; done
    cat "$3" >"$2" && ! grep -q mistake "$3" ;;
esac
"""


class Builder:
    def __init__(self, folder):
        self.folder, self.cache = folder, folder / "cache/adit/kernels"
        self.nvcc = self.provide("nvcc", NVCC)
        self.write("src")

    def provide(self, name, script):
        (self.folder / name).write_text(f"#!/bin/sh\n{script}\n")
        (self.folder / name).chmod(0o755)
        return self.folder / name

    def write(self, root, text="a;", header="b;", name="header.h"):
        (self.folder / root).mkdir(exist_ok=True)
        (self.folder / root / "kernel.cl").write_text(f'#include "{name}"\n{text}\n')
        (self.folder / root / name).write_text('#include "inner.h"\n')
        (self.folder / root / "inner.h").write_text(header)

    def cmake(self, *arguments, **env):
        env = {**os.environ, "PATH": f"{self.folder}:{os.environ['PATH']}",
               "XDG_CACHE_HOME": str(self.folder / "cache"), **env}
        return subprocess.run([need_program("cmake"), *arguments], env=env, cwd=self.folder,
                              text=True, capture_output=True, check=True)

    def compiles(self, *more, root="src", flags="-O3", **env):
        """True if nvcc had to run."""
        output, root = self.folder / "out", self.folder / root
        output.unlink(missing_ok=True)
        result = self.cmake(f"-DNVCC={self.nvcc}", f"-DFLAGS={flags}", f"-DROOT={root}", *more,
                            f"-DSOURCE={root}/kernel.cl", f"-DOUTPUT={output}",
                            "-P", ROOT / "cmake/CompileCuda.cmake", **env)
        assert output.read_text().split()[2:] == (root / "kernel.cl").read_text().split()[2:]
        return "compiled" in result.stdout

    def archs(self, wanted):
        (self.folder / "ask.cmake").write_text(
            f'cmake_minimum_required(VERSION 3.18)\ninclude("{ROOT}/cmake/CudaArchs.cmake")\n'
            f'adit_cuda_archs(archs "{self.nvcc}" "{wanted}")\nmessage("${{archs}}")\n')
        return self.cmake("-P", "ask.cmake").stderr.strip()


@pytest.fixture
def builder(tmp_path):
    return Builder(tmp_path)


@pytest.mark.parametrize("nvidia_smi, archs", [
    ("echo 12.0; echo 8.6; echo 8.6", "86;120"),
    ("echo 8.7; echo 12.1", "86;120"),  # this nvcc knows neither
    ("echo 6.1; echo 9.0", "61;90"),
    ("echo 5.2", "75"),
    ("echo 'NVML library version: 580.65'; exit 18", "75"),
])
def test_a_plain_build_is_for_the_cards_present(builder, nvidia_smi, archs):
    builder.provide("nvidia-smi", nvidia_smi)
    assert builder.archs("native") == archs


def test_a_release_is_for_all_and_a_list_is_obeyed(builder):
    assert builder.archs("all") == "61;70;75;80;86;90;100;120"
    assert builder.archs("120;87;80") == "80;120"
    with pytest.raises(subprocess.CalledProcessError) as refusal:
        builder.archs("sm_86")
    assert "native, all, or a list" in refusal.value.stderr


def test_checkouts_share_results_wherever_their_files_lie(builder):
    builder.write("another checkout", name="renamed.h")
    assert builder.compiles()
    assert not builder.compiles(root="another checkout")


def test_whatever_could_change_the_code_compiles_it_again(builder):
    assert builder.compiles() and not builder.compiles()
    assert builder.compiles(flags="-O3 -DPACKED=1")
    assert builder.compiles(RELEASE="13.0")
    assert builder.compiles(NVCC_APPEND_FLAGS="-G")
    for change in {"text": "c;"}, {"header": "c;"}:
        builder.write("src", **change)
        assert builder.compiles()


@pytest.mark.parametrize("target, version", [(75, "8.0"), (80, "8.0"), (120, "8.8")])
def test_ptx_is_marked_for_the_oldest_driver_that_knows_its_card(builder, target, version):
    (builder.folder / "kernel.cl").write_text(f"//\n.version 8.8\n.target sm_{target}\n")
    for _ in "compiled", "from the cache":
        builder.cmake(f"-DNVCC={builder.nvcc}", "-DFLAGS=-ptx", "-DROOT=.", "-DSOURCE=kernel.cl",
                      "-DOUTPUT=out", "-P", ROOT / "cmake/CompileCuda.cmake")
        assert (builder.folder / "out").read_text().splitlines()[1] == f".version {version}"


def test_a_failure_is_not_kept(builder):
    builder.write("src", text="mistake")
    for _ in range(2):
        with pytest.raises(subprocess.CalledProcessError):
            builder.compiles()


def test_a_full_cache_drops_what_was_used_longest_ago(builder):
    room = f"-DCACHE_BYTES={2 * (builder.folder / 'src/kernel.cl').stat().st_size}"
    for age, flags in enumerate(["-O1", "-O2"], 1):
        before = set(builder.cache.glob("*.cuda"))
        assert builder.compiles(room, flags=flags)
        (added,) = set(builder.cache.glob("*.cuda")) - before
        os.utime(added, (age, age))
    assert not builder.compiles(room, flags="-O1")
    assert builder.compiles(room, flags="-O3")
    assert not builder.compiles(room, flags="-O1") and builder.compiles(room, flags="-O2")


def test_the_build_works_without_a_cache(builder):
    assert builder.compiles()
    shutil.rmtree(builder.cache)
    builder.cache.write_text("a file in the folder's place")
    assert builder.compiles() and builder.compiles()
