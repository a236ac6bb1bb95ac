"""Every kernel, as Metal is handed it, keeps the rules of that language."""

import re
import runpy

import pytest

from driver import BINARY, ROOT
from metal_stand_in import COMPILER, Mac, needs_stand_in

pytestmark = needs_stand_in
TEXTS = sorted(BINARY.parent.glob("generated/*.cl"))


@pytest.fixture
def mac(tmp_path):
    return Mac(tmp_path)


def test_every_kernel_passes(mac):
    assert len(TEXTS) >= len(list((ROOT / "src").rglob("*.cl")))
    for path in TEXTS:
        text = path.read_text()
        for options in ["", "-DSPLIT -DSIMD_SHUFFLES"][:1 + ("SPLIT" in text)]:
            assert mac.compile(mac.source(text, options)) is None, (path.name, options)


SOUND = """
typedef struct pair { uint a, b; } pair;
DEVICE uint first(const uint words[2]) { return words[0]; }
DEVICE uint second(const pair *p) { return p->b; }
DEVICE void keep(LOCAL uint *slots, uint n) { slots[LOCAL_ID] = n; }
KERNEL run(GLOBAL uint *out, const pair given)
{
    SHARED uint slots[32];
    const uint own[2] = {given.a, second(&given)};
    GLOBAL uint *mine = out + LOCAL_ID;
    keep(slots, first(own));
    *mine = min(*(GLOBAL const uint *)out, 5u) + atomic_add_u32(out, 1);
}
"""


@pytest.mark.parametrize("right, wrong, complaint", [
    ("thread const pair *p", "const pair *p", "no address space"),
    ("thread const uint *words", "const uint words[2]", "no address space"),
    ("GLOBAL uint *mine", "uint *mine", "no address space"),
    ("(GLOBAL const uint *)out", "(const uint *)out", "no address space"),
    ("LOCAL uint *slots", "GLOBAL uint *slots", "no matching function"),
    ("second(adit_here, &given)", "second(adit_here, &adit_given_given)", "no matching function"),
    ("GLOBAL uint *out", "uint *out", "in no buffer"),
    ("constant const pair &adit_given_given", "pair adit_given_given", "in no buffer"),
    ("{ return p->b; }", "{ SHARED uint s[2]; return s[0]; }", "non-kernel function"),
    ("{ return p->b; }", "{ const uint thread = 1; return thread; }", "error"),
    ("{ return p->b; }", "{ return get_local_id(0); }", "undeclared"),
    ("{ return p->b; }", "{ return (double)p->b; }", "no double"),
    ("typedef struct pair", "uint total;\ntypedef struct pair", "not constant"),
    ("atomic_add_u32(out, 1)", "atomic_fetch_add_explicit(out, 1, memory_order_relaxed)",
     "no matching function"),
    ("typedef struct pair", "typedef uint step;\ntypedef step tread;\ntypedef struct pair",
     "ambiguous"),
    ("5u)", "5)", "ambiguous"),
    ("[[threads_per_threadgroup]]", "[[threads_per_group]]", "no place in the grid"),
])
def test_a_planted_fault_is_found(mac, right, wrong, complaint):
    source = mac.source(SOUND)
    assert source.count(right) == 1
    assert complaint in (mac.compile(source.replace(right, wrong)) or "")


def test_the_text_that_faults_are_planted_in_passes(mac):
    assert mac.compile(mac.source(SOUND)) is None


def test_no_64_bit_byte_swap_reaches_the_gpus_compiler(mac):
    """Apple's compiler is clang too, and has crashed on one."""
    compiler = runpy.run_path(str(COMPILER))

    def swaps(joined):
        text = (BINARY.parent / "generated/check_rows.c.cl").read_text() + (
            "KERNEL swap(GLOBAL u64 *x) { const u32 low = swap_bytes(high32(*x)), "
            f"high = swap_bytes(low32(*x)); *x = {joined}; }}")
        text = compiler["without_attributes"](compiler["preprocess"](mac.source(text)))
        return "llvm.bswap.i64" in compiler["clang"](
            text.replace("kernel void", "void"), "-x", "c++", "-std=c++14", "-O2", "-w", "-S",
            "-emit-llvm", "-include", compiler["HEADER"], "-o", "-")
    assert swaps("(u64)high << 32 | low") and not swaps("join64(low, high)")


def test_only_code_is_rewritten_and_lines_keep_their_numbers(mac):
    text = ('/* a thread\'s low(x) */\nDEVICE u32 low(void) { return 1; } // low(x)\n'
            '#define TWICE(thread) (low() + \\\n  thread) /* { */\n#define NAME "low(thread\\")"\n'
            'DEVICE void grid(u32 cells[2][3],\n  LOCAL u32 rest[4]);\n')
    assert mac.source(text).endswith(
        '/* a thread\'s low(x) */\n'
        'DEVICE u32 low(const adit_place adit_here) { return 1; } // low(x)\n'
        '#define TWICE(thread_) (low(adit_here) + \\\n  thread_) /* { */\n'
        '#define NAME "low(thread\\")"\n'
        'DEVICE void grid(const adit_place adit_here, thread u32 (*cells)[3],\n'
        '  LOCAL u32 *rest);\n')


def test_messages_are_sent_only_through_the_table():
    """On a Mac a variadic call passes arguments elsewhere. On Linux, even on Arm, it does not."""
    folder = ROOT / "src/device/metal"
    table = re.search(r"define ADIT_METAL_MESSAGES.*?\n\n", (folder / "api.h").read_text(), re.S)[0]
    messages = re.findall(r'X\(\w+, "([\w:]+)",[\s\\]+[^,]+,[\s\\]+\(SELF([^)]*)\)\)', table)
    assert len(messages) == table.count(" X(") > 40
    for selector, parameters in messages:
        assert selector.count(":") == parameters.count(",") and "..." not in parameters
    assert [path.name for path in folder.glob("*.c") if "->send" in path.read_text()] == ["api.c"]
