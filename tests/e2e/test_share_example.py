"""libadit as a pool uses it, and both examples, against the Python reference."""

import ctypes
import math
import random
import sys
from fractions import Fraction

import pytest

import autolykos
from driver import BINARY, ROOT, Adit

HEIGHT, MSG, PREFIX = 1_945_600, bytes(range(32)), "ab01"
NONCE = autolykos.solve(HEIGHT, MSG, autolykos.target(20), first=0xab01 << 48)
REACHED = autolykos.GROUP_ORDER / autolykos.hit(HEIGHT, MSG, NONCE)


@pytest.fixture(scope="module")
def libadit():
    path = BINARY.with_name("libadit.so.0")
    if not path.exists() or b"san.so" in path.read_bytes():
        pytest.skip("Python cannot load a library that is absent, or built with a sanitizer")
    library = ctypes.CDLL(str(path))
    library.adit_autolykos2_target.restype = ctypes.c_bool
    library.adit_autolykos2_difficulty.restype = ctypes.c_double
    return library


def test_a_target_is_the_exact_quotient(libadit):
    chance, target = random.Random(1), ctypes.create_string_buffer(32)
    edges = [1, 1 + 2**-52, 1.5, 4e9, 74_362_510_114_816, 2**53 - 1, math.nextafter(2**256, 0)]
    for difficulty in edges + [2 ** chance.uniform(0, top) for top in (60, 255) * 200]:
        assert libadit.adit_autolykos2_target(target, ctypes.c_double(difficulty))
        exact = autolykos.GROUP_ORDER // Fraction(difficulty)
        assert autolykos.number(target.raw) == exact
        assert libadit.adit_autolykos2_difficulty(target) == pytest.approx(
            autolykos.GROUP_ORDER / exact, rel=1e-14)
    assert libadit.adit_autolykos2_difficulty(bytes(32)) == math.inf


@pytest.mark.parametrize("difficulty", [0, -1, 0.999, 2.0**256, math.inf, math.nan])
def test_an_impossible_difficulty_gives_a_target_that_nothing_meets(libadit, difficulty):
    target = ctypes.create_string_buffer(b"\xff" * 32, 32)
    assert not libadit.adit_autolykos2_target(target, ctypes.c_double(difficulty))
    assert target.raw == bytes(32)


@pytest.fixture(params=["c", "python"])
def example(request):
    if request.param == "python":
        request.getfixturevalue("libadit")
        return [sys.executable, ROOT / "examples/share.py"]
    if not (BINARY.parent / "tests/example_share").exists():
        pytest.skip("the example is built only with the tests")
    return [BINARY.parent / "tests/example_share"]


@pytest.mark.parametrize("prefix, nonce, share, network, status, verdict", [
    (PREFIX, NONCE.hex(), REACHED * 0.999, 1e14, 0, f"share of difficulty {REACHED:.6g}\n"),
    ("", NONCE.hex().upper(), 1e14, 20, 0, f"block of difficulty {REACHED:.6g}\n"),
    (PREFIX, NONCE.hex(), REACHED * 1.001, 1e14, 1, "rejected: low difficulty\n"),
    ("ab02", NONCE.hex(), 1, 1, 1, "rejected: the nonce lacks the miner's prefix\n"),
    (PREFIX, NONCE.hex()[:-2], 1, 1, 1, "rejected: the nonce is not 16 hex digits\n"),
    (PREFIX, NONCE.hex(), 0, 1, 2, "")])
def test_the_examples_judge_a_share(example, prefix, nonce, share, network, status, verdict):
    result = Adit(example[0]).run(*example[1:], HEIGHT, MSG.hex(), prefix, nonce, share, network,
                                  status=status, env={"LD_LIBRARY_PATH": BINARY.parent})
    assert result.stdout == verdict
