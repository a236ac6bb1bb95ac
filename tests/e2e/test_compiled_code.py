"""The check of the compiled code passes sound kernels, and finds each kind of planted fault."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from driver import BINARY, ROOT

GATHER = '''
DEVICE void compress(u64 v[4])
{
    UNROLL
    for (u32 i = 0; i < ROUNDS * 32; i++) {
        const u64 y = v[0] ^ v[1];
        v[0] = v[1];
        v[1] = v[2];
        v[2] = v[3];
        v[3] += ROTATE(y);
    }
}

KERNEL_UP_TO(128, 1) search(GLOBAL u32 *out, GLOBAL const uint4 *table, u32 n)
{
    u32 x = out[GLOBAL_ID], kept[64];
    u64 v[4] = {x, n, x + n, 7};
    compress(v);
    if (TWICE)
        compress(v);
    x = low32(v[0] + v[1] + v[2] + v[3]);
    NO_UNROLL
    for (u32 turn = 0; turn < n; turn++) {
        uint4 w[8];
        UNROLL
        for (u32 k = 0; k < READS; k++)
            w[k] = READ(CHAINED && k ? w[k - 1].x : x + 99 * k);
#if defined(__AMDGCN__) && READS == 8
        __asm__("" : "+v"(w[0]), "+v"(w[1]), "+v"(w[2]), "+v"(w[3]), "+v"(w[4]), "+v"(w[5]),
                "+v"(w[6]), "+v"(w[7]));
#endif
        UNROLL
        for (u32 k = READS; k-- > 0;)
            x = (w[k].x + x) * (w[k].y + x) + (w[k].z | x) * (w[k].w | x);
        if (SPILLS) {
            kept[x % 64] = x;
            x += kept[turn % 64];
        }
    }
    out[GLOBAL_ID] = x;
}
'''
SOUND = {"ROUNDS": 1, "TWICE": 0, "READS": 8, "CHAINED": 0, "SPILLS": 0, "READ(i)": "table[i]",
         "ROTATE(y)": "join64(funnel_right(low32(y), high32(y), 24), "
                      "funnel_right(high32(y), low32(y), 24))"}


@pytest.fixture(scope="module")
def nvcc():
    settings = BINARY.parent / "CMakeCache.txt"
    found = settings.exists() and re.search(r"^ADIT_NVCC:\w+=(/.+)", settings.read_text(), re.M)
    if not found or not shutil.which("clang"):
        pytest.skip("this build was made without nvcc, or clang is absent")
    if not {"sm_61", "sm_120"} <= set(subprocess.check_output(
            [found[1], "--list-gpu-code"], text=True).split()):
        pytest.skip("this nvcc does not know both Pascal and RTX 50 cards")
    return found[1]


def plant(build, nvcc, image, target, faults, kernel=GATHER):
    """Makes `build` look like a build folder with one kernel."""
    dialect = "".join((ROOT / "src/device/kernel" / name).read_text()
                      for name in ("types.h", "dialect.h"))
    text = build / "generated" / f"{image}.c.cl"
    text.parent.mkdir(exist_ok=True)
    text.write_text("".join(f"#define {name} {value}\n" for name, value in (SOUND | faults).items())
                    + re.sub(r'#include ".*', "", dialect) + kernel)
    (build / "CMakeCache.txt").write_text(f"ADIT_NVCC:FILEPATH={nvcc}\n")
    if target in ("sm_86", "sm_120"):
        subprocess.run([nvcc, "-x", "cu", "-fatbin", "-o", text.with_name(f"{image}.cuda"), text,
                        *(f"-gencode=arch=compute_{n},code=sm_{n}" for n in {target[3:], "86"})],
                       check=True)


def check(build, target):
    return subprocess.run(
        [sys.executable, ROOT / "tools" / "check_compiled.py", build, "--only", f"for {target}$"],
        capture_output=True, text=True, env=os.environ | {"XDG_CACHE_HOME": str(build)})


@pytest.mark.parametrize("target", ["gfx803", "gfx1010", "gfx1030", "sm_61", "sm_86", "sm_120"])
def test_spills_and_reads_one_by_one_are_found_for_each_card(tmp_path, nvcc, target):
    plant(tmp_path, nvcc, "autolykos_search", target, {})
    sound = check(tmp_path, target)
    assert sound.stdout == "0 faults in 1 compiled kernels\n" and sound.returncode == 0

    plant(tmp_path, nvcc, "autolykos_search", target, {"SPILLS": 1, "CHAINED": 1})
    faulty = check(tmp_path, target)
    assert faulty.returncode == 1
    assert "spills in a hot loop" in faulty.stdout
    assert "a loop has 1 of eight reads in flight" in faulty.stdout


def test_a_texture_s_reads_are_counted(tmp_path, nvcc):
    for chained, verdict in enumerate(["0 faults", "a loop has 1 of eight reads in flight"]):
        plant(tmp_path, nvcc, "autolykos_search", "sm_86",
              {"READ(i)": "read_texel((u64)table, i)", "CHAINED": chained})
        assert verdict in check(tmp_path, "sm_86").stdout


@pytest.mark.parametrize("faults, words", [
    ({"ROTATE(y)": "(y >> 24 | y << 40)"}, "64-bit shifts"),
    ({"ROUNDS": 12, "TWICE": 1}, "overflow the instruction cache"),
    ({"ROUNDS": 0}, "BLAKE2b was not found"),
    ({"READS": 4}, "no loop makes eight reads"),
    ({"READS": "?"}, "clang failed")])
def test_other_faults_are_found_every_time(tmp_path, nvcc, faults, words):
    plant(tmp_path, nvcc, "autolykos_search", "gfx1030", faults)
    for _ in range(2):
        result = check(tmp_path, "gfx1030")
        assert result.returncode == 1 and words in result.stdout


def test_a_loop_that_grows_on_rtx_50_is_found(tmp_path, nvcc):
    plant(tmp_path, nvcc, "neptune_int8", "sm_120", {"READS": "(__CUDA_ARCH__ > 900 ? 8 : 4)"})
    assert "longer than for sm_86" in check(tmp_path, "sm_120").stdout


def test_a_card_without_code_fails(tmp_path, nvcc):
    plant(tmp_path, nvcc, "neptune_int8", "sm_86", {})
    assert "there is no code" in check(tmp_path, "sm_120").stdout
    assert check(tmp_path, "no such card").returncode == 1


def test_what_has_passed_is_not_compiled_again(tmp_path, nvcc):
    calls, counting = tmp_path / "calls", tmp_path / "nvcc"
    counting.write_text(f'#!/bin/sh\necho "$@" >>{calls}\nexec {nvcc} "$@"\n')
    counting.chmod(0o755)
    (tmp_path / "cuobjdump").symlink_to(Path(nvcc).resolve().with_name("cuobjdump"))
    (tmp_path / "nvdisasm").symlink_to(Path(nvcc).resolve().with_name("nvdisasm"))
    plant(tmp_path, counting, "autolykos_search", "sm_61", {})
    assert [check(tmp_path, "sm_61").returncode for _ in range(2)] == [0, 0]
    assert calls.read_text().count("-cubin") == 1
