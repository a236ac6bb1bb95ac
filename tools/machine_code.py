"""Reads the listings of GPU code that cuobjdump (NVIDIA) and clang (AMD) write."""
import re
from collections import defaultdict
from dataclasses import dataclass


@dataclass(frozen=True)
class Instruction:
    name: str
    operands: str
    target: int | None  # of a branch: a place in the function's code
    goes_on: bool  # to the next instruction, at least sometimes


Code = list[Instruction]


@dataclass(frozen=True)
class Function:
    name: str
    code: Code
    is_kernel: bool


def nvidia_functions(name: str, listing: str) -> list[Function]:
    """A kernel's helpers follow its own code, and begin where it calls them."""
    lines = re.findall(r'/\*([0-9a-f]{4,})\*/\s+\{?\s*(@\S+ )?([A-Z][\w.]*)([^;}\n]*)', listing)
    places = {int(line[0], 16): i for i, line in enumerate(lines)}

    def place(operands: str) -> int:
        address = int(re.findall(r'0x[0-9a-f]+', operands)[-1], 16)
        return places[address if address in places else address + 8]  # past a control word

    def instruction(guard: str, mnemonic: str, operands: str, start: int) -> Instruction:
        kind = mnemonic.split('.')[0]
        target = place(operands) - start if kind in ('BRA', 'SSY', 'PBK') else None
        always = not guard and 'P' not in operands
        stops = always and kind in ('BRA', 'EXIT', 'RET')
        return Instruction(mnemonic, operands, target, not stops)

    starts = sorted({0} | {place(line[3]) for line in lines if line[2].startswith('CAL')
                           and not line[1]})
    return [Function(name, [instruction(guard, mnemonic, operands, start)
                            for _, guard, mnemonic, operands in lines[start:end]], start == 0)
            for start, end in zip(starts, [*starts[1:], len(lines)])]


def read_nvidia(listing: str) -> list[Function]:
    return [function for part in listing.split('Function : ')[1:]
            for function in nvidia_functions(part.split()[0], part)]


def read_amd(listing: str) -> list[Function]:
    functions = []
    for name, body in re.findall(r'\.type\s+(\S+),@function(.*?)\.Lfunc_end', listing, re.S):
        lines: list[tuple[str, str]] = []
        labels = {}
        for label, mnemonic, operands in re.findall(
                r'^(?:(\.?L?BB\w+):|\t([a-z]\w+)([^;\n]*))', body, re.M):
            if label:
                labels[label] = len(lines)
            else:
                lines.append((mnemonic, operands.strip()))
        code = [Instruction(mnemonic, rest, labels.get(rest),
                            mnemonic not in ('s_branch', 's_endpgm'))
                for mnemonic, rest in lines]
        functions.append(Function(name, code, 's_endpgm' in body))
    return functions


def reached(starts: set[int], edges: dict[int, set[int]], avoiding: int) -> set[int]:
    found: set[int] = set()
    while starts := starts - found - {avoiding}:
        found |= starts
        starts = {after for block in starts for after in edges[block]}
    return found


def loops(code: Code) -> list[tuple[Code, bool]]:
    """Each loop from its head on, and whether it is an inner one. A head is a block that control
    returns to from blocks that cannot be reached without it."""
    heads = {i.target for i in code if i.target is not None and 0 <= i.target < len(code)}
    cuts = {at + 1 for at, i in enumerate(code) if i.target is not None or not i.goes_on}
    starts = sorted(({0} | heads | cuts) - {len(code)})
    ends = dict(zip(starts, [*starts[1:], len(code)]))
    after: dict[int, set[int]] = defaultdict(set)
    before: dict[int, set[int]] = defaultdict(set)
    for start, end in ends.items():
        for each in (code[end - 1].target, end if code[end - 1].goes_on else None):
            if each is not None and each in ends:
                after[start].add(each)
                before[each].add(start)

    live = reached({0}, after, -1)
    bodies = {}
    for head in heads & live:
        if returning := before[head] & live - reached({0}, after, head):
            bodies[head] = reached(returning, before, head) & live | {head}
    return [([i for start in sorted(body, key=lambda start: (start - head) % len(code))
              for i in code[start:ends[start]]], len(body & bodies.keys()) == 1)
            for head, body in bodies.items()]


def inner_loops(functions: list[Function]) -> list[Code]:
    return [code for function in functions for code, inner in loops(function.code) if inner]


def straight_runs(code: Code) -> list[Code]:
    """The code, cut after each branch."""
    ends = [at + 1 for at, i in enumerate(code) if i.target is not None]
    return [code[start:end] for start, end in zip([0, *ends], [*ends, len(code)])]


def is_spill(instruction: Instruction) -> bool:
    """Any use of a thread's private memory, be it for a register or an array."""
    return instruction.name.startswith(('LDL', 'STL', 'scratch_', 'buffer_load', 'buffer_store'))


def bytes_read(instruction: Instruction) -> int:
    """From the card's memory, by one thread."""
    if match := re.match(r'(?:global|flat)_load_dword(?:x(\d))?', instruction.name):
        return 4 * int(match[1] or 1)
    if instruction.name.split('.')[0] in ('LDG', 'LD'):
        bits = re.search(r'\.(64|128|256)\b', instruction.name)
        return int(bits[1]) // 8 if bits else 4
    return 16 if instruction.name.startswith('TLD') else 0


def registers_read_into(instruction: Instruction, registers: list[int]) -> set[int]:
    """A texel lands in two pairs of registers."""
    if instruction.name.startswith('TLD'):
        return {first + i for first in registers[:2] for i in range(2)}
    return {first + i for first in registers[:1] for i in range(bytes_read(instruction) // 4)}


def most_bytes_in_flight(code: Code) -> int:
    """AMD's code says how many reads it leaves pending; NVIDIA's waits where it uses one."""
    pending: list[tuple[int, set[int]]] = []
    most = 0
    for instruction in code:
        registers = [int(number) for number in re.findall(r'\bR(\d+)', instruction.operands)]
        if left := re.search(r'vmcnt\((\d+)\)', instruction.operands):
            pending = pending[max(len(pending) - int(left[1]), 0):]
        pending = [read for read in pending if read[1].isdisjoint(registers)]
        if size := bytes_read(instruction):
            pending.append((size, registers_read_into(instruction, registers)))
            most = max(most, sum(size for size, _ in pending))
    return most
