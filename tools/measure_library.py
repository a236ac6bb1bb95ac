#!/usr/bin/env python3
"""Compares libadit's Autolykos check, through ctypes, with the same check in Python's hashlib.

Not a test: it asserts no speed. Both run on one thread, in turns, and are timed by CPU time.

    tools/measure_library.py [--library PATH] [--rounds N]
"""

import argparse
import ctypes
import statistics
import time
from pathlib import Path
from typing import Callable

import e2e_path  # noqa: F401
import autolykos
from driver import BINARY

HEIGHT, MSG, CHECKS = 1_945_600, bytes(range(32)), 200


def timed(hit: Callable[[bytes], int], nonces: list[bytes]) -> tuple[float, list[int]]:
    start = time.process_time()
    hits = [hit(nonce) for nonce in nonces]
    return len(nonces) / (time.process_time() - start), hits


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--library", type=Path, default=BINARY.with_name("libadit.so.0"))
    parser.add_argument("--rounds", type=int, default=15)
    options = parser.parse_args()
    library, out = ctypes.CDLL(str(options.library.resolve())), ctypes.create_string_buffer(32)
    rows = autolykos.table_rows(HEIGHT)

    def with_libadit(nonce: bytes) -> int:
        library.adit_autolykos2_hit(out, HEIGHT, MSG, nonce)
        return int.from_bytes(out.raw, "big")

    def with_hashlib(nonce: bytes) -> int:
        return int(autolykos.hit(HEIGHT, MSG, nonce, rows))

    ours, theirs = [], []
    for turn in range(options.rounds):
        nonces = [(turn * CHECKS + i).to_bytes(8, "big") for i in range(CHECKS)]
        our_rate, hits = timed(with_libadit, nonces)
        their_rate, expected = timed(with_hashlib, nonces)
        if hits != expected:
            raise SystemExit("libadit and hashlib disagree")
        ours.append(our_rate)
        theirs.append(their_rate)
    ratios = [a / b for a, b in zip(ours, theirs)]
    print(f"libadit {statistics.median(ours):.0f} checks a second, hashlib "
          f"{statistics.median(theirs):.0f}: {statistics.median(ratios):.2f} times "
          f"({min(ratios):.2f} to {max(ratios):.2f} over {options.rounds} rounds)")


if __name__ == "__main__":
    main()
