"""adit's declarations of the CUDA driver against the toolkit's cuda.h. The stand-in driver in
tests/nvidia is compiled against those declarations, so this holds it to cuda.h too."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from driver import BINARY, ROOT, need_program

OURS = '#include "cuda_status.h"\n'
THEIRS = "#include <cuda.h>\n"

# The first pattern that matches a name of ours gives cuda.h's.
NAMES = [
    ("CU_NO_JIT_COMPILER", "CUDA_ERROR_JIT_COMPILER_NOT_FOUND"),
    ("CU_((OUT_OF|NO|NOT|INVALID|ILLEGAL|UNSUPPORTED)_.*|DEVICE_UNAVAILABLE)", r"CUDA_ERROR_\1"),
    ("CU_DEVICE_MULTIPROCESSORS", "CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT"),
    ("CU_DEVICE_(PCI_.*)", r"CU_DEVICE_ATTRIBUTE_\1_ID"),
    ("CU_DEVICE_(CAPABILITY_.*)", r"CU_DEVICE_ATTRIBUTE_COMPUTE_\1"),
    ("CU_DEVICE_(.*)", r"CU_DEVICE_ATTRIBUTE_\1"),
    ("CU_FUNCTION_SHARED_BYTES", "CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES"),
    ("CU_FUNCTION_REGISTERS", "CU_FUNC_ATTRIBUTE_NUM_REGS"),
    ("CU_FUNCTION_(.*)", r"CU_FUNC_ATTRIBUTE_\1"),
    ("CU_LIMIT_(L2_.*)", r"CU_LIMIT_MAX_\1"),
    ("(CU_JIT_.*_LOG)", r"\1_BUFFER"),
    ("(CU_JIT_.*_LOG)_SIZE", r"\1_BUFFER_SIZE_BYTES"),
    ("CU_CONTEXT_BLOCKING_SYNC", "CU_CTX_SCHED_BLOCKING_SYNC"),
    ("CU_HOST_ALLOC_MAPPED", "CU_MEMHOSTALLOC_DEVICEMAP"),
    ("CU_POINTER_DEVICE", "CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL"),
    ("CU_POINTER_(.*)", r"CU_POINTER_ATTRIBUTE_\1"),
    ("CU_MEMORY_(.*)", r"CU_MEMORYTYPE_\1"),
    ("CU_RESOURCE_(.*)", r"CU_RESOURCE_TYPE_\1"),
    ("CU_FORMAT_UNSIGNED_32", "CU_AD_FORMAT_UNSIGNED_INT32"),
    ("CU_TEXTURE_(.*)", r"CU_TRSF_\1"),
    ("(.*)", r"\1"),
]
STRUCTS = {
    ("adit_cuda_resource", "CUDA_RESOURCE_DESC"): {
        "type": "resType", "address": "res.pitch2D.devPtr", "format": "res.pitch2D.format",
        "channels": "res.pitch2D.numChannels", "width": "res.pitch2D.width",
        "height": "res.pitch2D.height", "pitch": "res.pitch2D.pitchInBytes"},
    ("adit_cuda_sampling", "CUDA_TEXTURE_DESC"): {
        "address_mode": "addressMode", "filter_mode": "filterMode", "flags": "flags"},
}
# CUDA 13 has a _v2 with the same parameters, which older drivers lack.
OLD_ON_PURPOSE = {"cuEventElapsedTime"}


def find_cuda_h():
    """The folder of the cuda.h that belongs to the build's nvcc, or else to any other."""
    cache = BINARY.with_name("CMakeCache.txt")
    compilers = re.findall(r"^ADIT_NVCC:\w+=(/.*)", cache.read_text() if cache.exists() else "",
                           re.M)
    compilers += [f"{os.environ.get('CUDA_HOME', '/usr/local/cuda')}/bin/nvcc"]
    for nvcc in filter(None, [*compilers, shutil.which("nvcc")]):
        home = Path(nvcc).parents[1]
        for header in [*home.glob("include/cuda.h"), *home.glob("targets/*/include/cuda.h")]:
            return header.parent
    pytest.skip("the CUDA toolkit is not installed; CUDA_HOME names its folder")


@pytest.fixture(scope="module")
def cc():
    """Gives C text to the compiler, and returns what that prints."""
    command = [need_program("cc"), "-std=c11", "-I", ROOT / "src", "-I", ROOT / "tests/nvidia",
               "-isystem", find_cuda_h(), "-x", "c", "-"]

    def run(source, *flags):
        result = subprocess.run([*command, *flags], input=source, text=True, capture_output=True)
        assert result.returncode == 0, result.stderr
        return result.stdout
    return run


def expand(cc, header, text):
    return cc(f"{header}HERE {text}", "-E", "-P").partition("HERE")[2].split()


def test_constants(cc):
    constants = re.findall(r"\b(CU_\w+) = ([^,}]+)", cc(OURS, "-E", "-P"))
    assert len(constants) > 30
    source = THEIRS
    for name, value in constants:
        theirs = next(found.expand(new) for old, new in NAMES if (found := re.fullmatch(old, name)))
        source += f'_Static_assert({theirs} == {value}, "{name}");\n'
    cc(source, "-fsyntax-only")


def test_structs(cc):
    clashes = re.findall(r"\b(CU_\w+) =", cc(OURS, "-E", "-P"))
    lines = [*(f"#define {name} OUR_{name}" for name in clashes), OURS,
             *(f"#undef {name}" for name in clashes), THEIRS]
    for (ours, theirs), members in STRUCTS.items():
        facts = [f"sizeof({ours}) == sizeof({theirs})"]
        for our, their in members.items():
            facts += [f"offsetof({ours}, {our}) == offsetof({theirs}, {their})",
                      f"sizeof(({ours} *)0)->{our} == sizeof(({theirs} *)0)->{their}"]
        lines += [f'_Static_assert({fact}, "{fact}");' for fact in facts]
    cc("\n".join(lines), "-fsyntax-only")


def plain_types(header):
    """What adit writes for each of cuda.h's types: a handle is a pointer, and an enum an int."""
    types = {name: "void *" for name in re.findall(r"typedef struct \w+ \*(\w+);", header)}
    types.update({name: "int" for name in re.findall(r"typedef enum[^{;]*{[^}]*} *(\w+);", header)})
    for base, name in re.findall(r"typedef ([\w ]+) (CU\w+);", header):
        types[name] = {"unsigned long long": "uint64_t"}.get(base) or types.get(base, base)
    return {**types, **{theirs: ours for ours, theirs in STRUCTS},
            "CUDA_RESOURCE_VIEW_DESC": "void"}


def test_functions(cc):
    symbols = expand(cc, OURS + "#define X(member, symbol, ...) symbol\n", "ADIT_CUDA_FUNCTIONS(X)")
    assert len(symbols) > 40
    current = expand(cc, THEIRS, " ".join(symbols))
    assert set(symbols) - set(current) <= OLD_ON_PURPOSE, "cuda.h has put a newer one in its place"

    header = cc(THEIRS, "-E", "-P")
    types = plain_types(header)
    source = OURS + "#define X(member, symbol, ...) int symbol(__VA_ARGS__);\n"
    source += "ADIT_CUDA_FUNCTIONS(X)\n"
    for symbol, name in zip(symbols, current):
        parameters = re.search(rf"CUresult\s+{name}\s*(\([^)]*\));", header)[1]
        plain = re.sub(r"\w+", lambda word: types.get(word[0], word[0]), parameters)
        source += f"int {symbol}{plain};\n"  # this conflicts with ours unless they agree
    cc(source, "-fsyntax-only", "-Dconst=")
