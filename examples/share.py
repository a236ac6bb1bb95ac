#!/usr/bin/env python3
"""Checks one Stratum share of Ergo through ctypes, as share.c does in C.

    share.py HEIGHT MSG PREFIX NONCE SHARE_DIFFICULTY NETWORK_DIFFICULTY

ctypes lets go of Python's lock during a call, so threads can check shares side by side.
"""

import ctypes
import re
import sys

libadit = ctypes.CDLL("libadit.so.0")
libadit.adit_autolykos2_hit.argtypes = [ctypes.c_char_p, ctypes.c_uint32, ctypes.c_char_p,
                                        ctypes.c_char_p]
libadit.adit_autolykos2_hit.restype = None
libadit.adit_autolykos2_target.argtypes = [ctypes.c_char_p, ctypes.c_double]
libadit.adit_autolykos2_target.restype = ctypes.c_bool
libadit.adit_autolykos2_difficulty.argtypes = [ctypes.c_char_p]
libadit.adit_autolykos2_difficulty.restype = ctypes.c_double


def hit_of(height: int, msg: bytes, nonce: bytes) -> bytes:
    """C cannot see how long a string is, so the sizes are checked here."""
    if len(msg) != 32 or len(nonce) != 8 or not 0 <= height < 1 << 32:
        raise ValueError("a message has 32 bytes, a nonce 8, and a height 32 bits")
    hit = ctypes.create_string_buffer(32)
    libadit.adit_autolykos2_hit(hit, height, msg, nonce)
    return hit.raw


def target_of(difficulty: float) -> bytes:
    target = ctypes.create_string_buffer(32)
    if not libadit.adit_autolykos2_target(target, difficulty):
        raise ValueError("a difficulty is from 1 to below 2^256")
    return target.raw


def judge(height: int, msg: bytes, prefix: bytes, nonce: str, share_target: bytes,
          block_target: bytes) -> str:
    """`nonce` is the miner's text. A pool must also refuse stale jobs and repeated nonces."""
    if not re.fullmatch("[0-9a-fA-F]{16}", nonce):
        return "rejected: the nonce is not 16 hex digits"
    if not bytes.fromhex(nonce).startswith(prefix):
        return "rejected: the nonce lacks the miner's prefix"
    hit = hit_of(height, msg, bytes.fromhex(nonce))
    if hit >= max(share_target, block_target):
        return "rejected: low difficulty"
    kind = "block" if hit < block_target else "share"
    return f"{kind} of difficulty {libadit.adit_autolykos2_difficulty(hit):.6g}"


def main() -> int:
    try:
        height, msg, prefix, nonce, share, network = sys.argv[1:]
        verdict = judge(int(height), bytes.fromhex(msg), bytes.fromhex(prefix), nonce,
                        target_of(float(share)), target_of(float(network)))
    except ValueError as error:
        print(f"{error}\nusage: share.py HEIGHT MSG PREFIX NONCE SHARE_DIFFICULTY "
              "NETWORK_DIFFICULTY", file=sys.stderr)
        return 2
    print(verdict)
    return int(verdict.startswith("rejected"))


if __name__ == "__main__":
    sys.exit(main())
