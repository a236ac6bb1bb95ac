#!/usr/bin/env python3
"""Checks the mining kernels' machine code for cards that the tests cannot run.

BUILD must have been built with -DADIT_CUDA_ARCHS=all. Code that the program carries is read from
there. AMD and Pascal cards get OpenCL text, which clang and nvcc compile here in the driver's
place. What has passed is remembered by its text, and is not compiled again.
"""
import argparse
import hashlib
import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from machine_code import (Code, Function, bytes_read, inner_loops, is_spill, loops,
                          most_bytes_in_flight, read_amd, read_nvidia, straight_runs)

TOOLS = Path(__file__).resolve().parent
PASSED = Path(os.environ.get('XDG_CACHE_HOME') or Path.home() / '.cache') / 'adit' / 'compiled'

AMD = ('gfx803', 'gfx1010', 'gfx1030')
PASCAL = 'sm_61'
CARRIED = ('sm_86', 'sm_120')  # a release's code for sm_86 is what sm_89 runs

ERGO, NEPTUNE = 'autolykos_', 'neptune_'
SEARCHES_NO_TABLE = ('autolykos_build', 'autolykos_bare', 'autolykos_copy')
GEFORCE_TIP5 = ('neptune_int8', 'neptune_portable')
HASHES_NOTHING = 'autolykos_read_back'

EIGHT_READS = 8 * 16  # bytes: a thread reads half a row at a time
XORS_A_ROUND = 64  # of BLAKE2b
MOST_ROUNDS = 18  # 12 take about half of AMD's 32 KiB instruction cache
SHIFTS_OF_NO_ROTATION = (2, 3, 4, 5, 8)  # addresses, and the seed's message
MOST_SPILLS_OUTSIDE = 0.01  # of an outer loop's instructions
MOST_GROWTH = 1.25  # of the Tip5 loop, from sm_86 to sm_120


@dataclass(frozen=True)
class Subject:
    file: Path
    target: str
    nvcc: Path

    @property
    def image(self) -> str:
        return self.file.name.split('.')[0]

    def __str__(self) -> str:
        return f'{self.image} for {self.target}'


def run(*command: str | Path) -> str:
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def disassemble(file: Path, target: str, nvcc: Path) -> list[Function]:
    os.environ['NVDISASM_PATH'] = str(nvcc.parent)
    return read_nvidia(run(nvcc.with_name('cuobjdump'), '-sass', '-arch', target, file))


def functions_of(subject: Subject) -> list[Function]:
    """A table is taken to be split over several buffers, as OpenCL's limits mostly make it."""
    if subject.target in AMD:
        return read_amd(run(
            'clang', '-x', 'cl', '-cl-std=CL1.2', '-O3', '-S', '-o', '-', '-nogpulib',
            '--target=amdgcn-amd-amdhsa', f'-mcpu={subject.target}', '-D__OPENCL_VERSION__=120',
            '-include', TOOLS / 'amdgcn_builtins.h', '-DSPLIT', subject.file))
    if subject.target in CARRIED:
        return disassemble(subject.file, subject.target, subject.nvcc)
    with tempfile.NamedTemporaryFile(suffix='.cubin') as cubin:
        run(subject.nvcc, '-x', 'cu', '-O3', '-cubin', f'-arch={subject.target}', '-include',
            'stdint.h', '-DSPLIT', '-o', cubin.name, subject.file)
        return disassemble(Path(cubin.name), subject.target, subject.nvcc)


def spills(function: Function) -> Iterator[str]:
    """Inner loops and helpers are hot. An outer loop may keep a few values in memory."""
    for code, hot in loops(function.code) if function.is_kernel else [(function.code, True)]:
        count = sum(map(is_spill, code))
        if count > (0 if hot else MOST_SPILLS_OUTSIDE * len(code)):
            yield f'{function.name} has {count} spills in a hot loop of {len(code)} instructions'


def xors(code: Code) -> int:
    return sum(i.name.startswith('v_xor') for i in code)


def long_shifts(functions: list[Function]) -> Iterator[str]:
    rounds = [code for function in functions for code in straight_runs(function.code)
              if xors(code) >= XORS_A_ROUND // 2]
    if not rounds:
        yield 'BLAKE2b was not found'
    count = sum(i.operands.split(', ')[1] not in map(str, SHIFTS_OF_NO_ROTATION)
                for code in rounds for i in code if re.match(r'v_lsh[lr]rev_b64', i.name))
    if count:
        yield f'BLAKE2b has {count} 64-bit shifts'


def few_reads(functions: list[Function]) -> Iterator[str]:
    reading = [code for function in functions for code, _ in loops(function.code)
               if sum(map(bytes_read, code)) >= EIGHT_READS]
    gathers = [code for code in reading
               if not any(set(map(id, other)) < set(map(id, code)) for other in reading)]
    if not gathers:
        yield 'no loop makes eight reads'
    elif (least := min(map(most_bytes_in_flight, gathers))) < EIGHT_READS:
        yield f'a loop has {least // 16} of eight reads in flight'


def tip5_length(functions: list[Function]) -> int:
    return max(map(len, inner_loops(functions)))


def faults(subject: Subject) -> Iterator[str]:
    functions = functions_of(subject)
    if not functions:
        yield 'there is no code; configure the build with -DADIT_CUDA_ARCHS=all'
        return
    for function in functions:
        yield from spills(function)
    if subject.image.startswith(ERGO) and not subject.image.startswith(SEARCHES_NO_TABLE):
        yield from few_reads(functions)
    if subject.image.startswith(ERGO) and subject.target in AMD:
        yield from long_shifts(functions)
        rounds = sum(xors(function.code) for function in functions) / XORS_A_ROUND
        if subject.image.startswith(ERGO + 'search') and rounds > MOST_ROUNDS:
            yield f'{rounds:.0f} unrolled rounds of BLAKE2b overflow the instruction cache'
    if subject.image in GEFORCE_TIP5 and subject.target == 'sm_120':
        before = disassemble(subject.file, 'sm_86', subject.nvcc)
        growth = tip5_length(functions) / tip5_length(before)
        if growth > MOST_GROWTH:
            yield f'the Tip5 loop is {growth - 1:.0%} longer than for sm_86'


@cache
def rules(compiler: str | Path) -> bytes:
    """All that a verdict depends on besides its subject."""
    files = ('check_compiled.py', 'machine_code.py', 'amdgcn_builtins.h')
    return run(compiler, '--version').encode() + b''.join((TOOLS / f).read_bytes() for f in files)


def check(subject: Subject) -> list[str]:
    compiler = 'clang' if subject.target in AMD else subject.nvcc
    text = rules(compiler) + str(subject).encode() + subject.file.read_bytes()
    passed = PASSED / hashlib.sha256(text).hexdigest()
    if passed.exists():
        return []
    try:
        found = [f'{subject}: {fault}' for fault in faults(subject)]
    except subprocess.CalledProcessError as error:
        return [f'{subject}: {error.cmd[0]} failed:\n{error.stderr}']
    if not found:
        PASSED.mkdir(parents=True, exist_ok=True)
        passed.touch()
    return found


def subjects(build: Path) -> Iterator[Subject]:
    setting = re.search(r'^ADIT_NVCC:\w+=(/.+)', (build / 'CMakeCache.txt').read_text(), re.M)
    if not setting:
        sys.exit(f'{build} was configured without nvcc')
    nvcc = Path(setting[1]).resolve()
    for file in sorted((build / 'generated').iterdir()):
        if not file.name.startswith((ERGO, NEPTUNE)) or file.name.startswith(HASHES_NOTHING):
            continue
        if file.suffix == '.cuda':
            yield from (Subject(file, target, nvcc) for target in CARRIED)
        elif file.name.endswith('.c.cl') and '_mul.' not in file.name:  # the same on these
            yield from (Subject(file, target, nvcc) for target in (*AMD, PASCAL))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument('build', metavar='BUILD', type=Path)
    parser.add_argument('--only', metavar='PATTERN', default='',
                        help='check what matches, as in "search.* for gfx"')
    arguments = parser.parse_args()
    chosen = [each for each in subjects(arguments.build) if re.search(arguments.only, str(each))]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        found = [fault for each in pool.map(check, chosen) for fault in each]
    print(*found, f'{len(found)} faults in {len(chosen)} compiled kernels', sep='\n')
    return 1 if found or not chosen else 0


if __name__ == '__main__':
    sys.exit(main())
