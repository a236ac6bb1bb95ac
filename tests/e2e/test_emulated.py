"""The kernels under emulators: Oclgrind for races and bounds, and qemu for other processors.

Each check is also shown a planted fault, which it must report.
"""

import os
import platform
import subprocess
from pathlib import Path

import pytest

from arm import ARM_COMPILER, ON_ARM, build_for_arm
from driver import BINARY, ROOT, need_program

EXACT_HITS = BINARY.parent / "tests" / "exact_hits"
OCLGRIND_DRIVER = Path("/usr/lib/oclgrind/liboclgrind-rt-icd.so")
# Oclgrind cannot run what its compiler makes of our kernels when it optimises or inlines.
OCLGRIND_OPTIONS = ("-cl-opt-disable -Dalways_inline=noinline -Isrc "
                    "-include tests/kernels/oclgrind_blake2b.cl")
ERGO_CASES = ["tiny-table", "tiny-split", "tiny-sift", "tiny-packed", "tiny-no-table", "tiny-fetch"]
NEPTUNE_CASES = ["tiny-one-stamp", "tiny-three-stamps"]

pytestmark = [
    pytest.mark.skipif(bool(os.environ.get("ADIT_SANITIZE")),
                       reason="the emulators run with the plain build"),
    pytest.mark.skipif(not EXACT_HITS.exists(), reason="exact_hits is not built; run make test"),
]


def run(*command, check=False, **variables):
    result = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True,
                            env={**os.environ, **variables}, cwd=ROOT, timeout=600)
    assert not check or result.returncode == 0, result.stdout
    return result


def exact_runs(result):
    """The (kernel, case) pairs that a run of exact_hits passed."""
    return {tuple(line.removesuffix(": exact").split(", ")[1:])
            for line in result.stdout.splitlines() if line.endswith(": exact")}


@pytest.fixture
def oclgrind(tmp_path):
    """Runs cases with Oclgrind as the only driver; returns the run and Oclgrind's complaints."""
    if not OCLGRIND_DRIVER.exists():
        pytest.skip("Oclgrind is not installed")

    def run_cases(*cases, options=""):
        log = tmp_path / "oclgrind.log"
        result = run(EXACT_HITS, "opencl", *cases, OCL_ICD_VENDORS=str(OCLGRIND_DRIVER),
                     XDG_CACHE_HOME=str(tmp_path), OCLGRIND_LOG=str(log), OCLGRIND_DATA_RACES="1",
                     OCLGRIND_CHECK_API="1", OCLGRIND_MAX_ERRORS="3",
                     OCLGRIND_BUILD_OPTIONS=f"{OCLGRIND_OPTIONS} {options}")
        return result, log.read_text()
    return run_cases


@pytest.mark.parametrize("cases, options", [
    (ERGO_CASES, ""), (NEPTUNE_CASES, "-include tests/kernels/oclgrind_tip5.cl"),
], ids=["ergo", "neptune"])
def test_no_kernel_races_or_leaves_its_buffers(oclgrind, cases, options):
    result, complaints = oclgrind(*cases, options=options)
    assert complaints == ""
    assert exact_runs(result) == {("portable", case) for case in cases}, result.stdout


@pytest.mark.parametrize("options, complaint", [
    ("-Dbarrier=mem_fence", "data race"),
    ("-Datomic_add(counter,n)=atomic_add((counter)+4096,n)", "Invalid"),
])
def test_oclgrind_reports_a_planted_fault(oclgrind, options, complaint):
    assert complaint in oclgrind("tiny-table", options=options)[1]


def check_for_nvidia(*options):
    """No driver here takes the branches that hold NVIDIA's assembly, so clang stands in."""
    return run(need_program("clang"), "-x", "cl", "-cl-std=CL1.2", "-fsyntax-only", "-Werror",
               "-target", "nvptx64-nvidia-nvcl", "-D__OPENCL_VERSION__=120",
               "-Dcl_nv_pragma_unroll", *options, *BINARY.parent.glob("generated/*.cl"))


def test_the_text_for_nvidias_opencl_compiles():
    result = check_for_nvidia()
    assert result.returncode == 0, result.stdout
    assert "planted" in check_for_nvidia("-D__asm__=planted").stdout


@pytest.fixture(scope="module")
def arm_build():
    return build_for_arm("exact_hits")


def run_on_arm(program, *cases):
    return run(*ON_ARM, program, "cpu", *cases)


def test_neon_finds_the_references_hits(arm_build):
    result = run_on_arm(arm_build / "tests" / "exact_hits")
    assert result.returncode == 0, result.stdout
    assert {("neon", case) for case in ("table", "no-table", "one-stamp", "most-stamps", "edges")
            } <= exact_runs(result)


def test_a_fault_planted_in_neon_is_found(arm_build, tmp_path):
    header = Path("device/cpu/vector_neon.h")
    (tmp_path / header).parent.mkdir(parents=True)
    (tmp_path / header).write_text(
        (ROOT / "src" / header).read_text().replace("vrev64q_u32(", "("))
    run(ARM_COMPILER, "-I", tmp_path, "-I", ROOT / "src", "-o", tmp_path / "faulty",
        *ROOT.glob("tests/kernels/*.c"), *ROOT.glob("src/coins/*/search/cpu_neon.c"),
        arm_build / "libadit_core.a", "-lm", check=True)
    result = run_on_arm(tmp_path / "faulty", "tiny-table", "one-stamp")
    assert result.returncode == 1
    assert exact_runs(result) == {("portable", "tiny-table"), ("portable", "one-stamp")}


@pytest.mark.skipif(platform.machine() != "x86_64", reason="this is no x86 build")
@pytest.mark.parametrize("processor, kernels", [
    ("core2duo", {"portable"}),
    ("Haswell,-fma", {"portable"}),
    ("Haswell", {"portable", "avx2"}),
])
def test_an_older_processor_gets_only_what_it_runs(tmp_path, processor, kernels):
    result = run(need_program("qemu-x86_64"), "-cpu", processor, EXACT_HITS, "cpu", "tiny-table",
                 "tiny-one-stamp", OCL_ICD_VENDORS=str(tmp_path))
    assert result.returncode == 0, result.stdout
    assert {kernel for kernel, _ in exact_runs(result)} == kernels
