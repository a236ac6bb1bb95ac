#!/usr/bin/env python3
"""Measures adit as a pool sees it. Not a test: it fails only on an invalid share or a bad exit.

    tools/measure.py [--adit PATH] [--rate HASHES_A_SECOND] [-- MORE FLAGS FOR ADIT]
"""

import argparse
import math
import re
import shutil
import statistics
import subprocess
import time
from collections import Counter
from dataclasses import replace
from pathlib import Path
from typing import Any, Callable, Optional

import e2e_path  # noqa: F401
import autolykos
from dialects import MININGCORE
from driver import BINARY, Adit, Process
from pool import HEIGHT, WALLET, Pool

MIB = 2**20
SHARES_A_SECOND = 200
SLOW_SHARES_A_SECOND = 0.2


def card_memory() -> Optional[int]:
    """Bytes in use on all NVIDIA cards together, or None."""
    if not shutil.which("nvidia-smi"):
        return None
    query = ["nvidia-smi", "--query-gpu=memory.used", "--format=csv,noheader,nounits"]
    used = subprocess.run(query, capture_output=True, text=True).stdout.split()
    return sum(map(int, used)) * MIB if used and all(map(str.isdigit, used)) else None


def sleep_until(moment: float) -> None:
    time.sleep(max(0, moment - time.monotonic()))


def cpu_meter(miner: Process) -> Callable[[], float]:
    """Returns a function that gives the share of one core used since this call."""
    start, used = time.monotonic(), miner.cpu_seconds()
    return lambda: float(miner.cpu_seconds() - used) / (time.monotonic() - start)


def first_share_delay(pool: Pool, job: Any) -> float:
    """Seconds from a job to its first share. It includes the wait for luck, and for a batch."""
    def first() -> Any:
        return next((s for s in pool.shares if s.terms and s.terms.job is job), None)
    return float(pool.wait(first, "a share on the new job", timeout=120).time - job.created)


def show_delays(name: str, delays: list[float]) -> None:
    print(f"{name}: first share after {statistics.median(delays) * 1e3:.1f} ms (median of "
          f"{len(delays)}; {min(delays) * 1e3:.1f} to {max(delays) * 1e3:.1f})")


def measure_blocks(pool: Pool, miner: Process, blocks: int, period: float) -> None:
    """Whole periods from the first share on, so that each pays for exactly one table."""
    pool.wait_accepted(timeout=300)
    start, cpu = pool.shares[0].time, cpu_meter(miner)
    print(f"first share: {start - pool.job.created:.2f} s after the start")
    delays = []
    for block in range(1, blocks + 1):
        sleep_until(start + block * period)
        delays.append(first_share_delay(pool, pool.new_block()))

    seconds = blocks * period
    verdicts = Counter(s.verdict for s in pool.shares if start < s.time <= start + seconds)
    rate = verdicts["accepted"] * pool.difficulty / seconds
    error = 1 / math.sqrt(max(verdicts["accepted"], 1))
    print(f"rate seen by the pool: {rate / 1e6:.5g} MH/s +- {error:.2%} (one standard error), "
          f"from {dict(verdicts)} in {seconds:g} s")
    print(f"CPU at {verdicts['accepted'] / seconds:.0f} shares a second: {cpu():.1%} of one core")
    show_delays("new block", delays)


def measure_quiet(pool: Pool, miner: Process, rate: float, seconds: float) -> None:
    busy = pool.difficulty
    pool.set_difficulty(int(rate / SLOW_SHARES_A_SECOND))
    cpu = cpu_meter(miner)
    time.sleep(seconds)
    print(f"CPU at {SLOW_SHARES_A_SECOND} shares a second: {cpu():.1%} of one core")
    pool.difficulty = busy


def measure_jobs(pool: Pool, miner: Process, count: int) -> None:
    delays, seen = [], len(miner.lines)
    for index in range(count):
        time.sleep(0.1 + 0.0037 * index)  # so that jobs land at every point of a batch
        delays.append(first_share_delay(pool, pool.new_job()))
    show_delays("new job at the same height", delays)
    said = "\n".join(miner.lines[seen:])
    launches = sorted(map(float, re.findall(r"first launch of job \S+ after (\S+) ms", said)))
    print(f"new job to first launch: {statistics.median(launches):.1f} ms (median of "
          f"{len(launches)}; at most {launches[-1]:.1f})")


def show_memory(pool: Pool, miner: Process, idle: Optional[int]) -> None:
    print(f"host memory: {miner.memory('VmHWM') / MIB:.0f} MiB resident at the peak")
    used = card_memory()
    if idle is not None and used is not None:
        table = autolykos.table_rows(pool.job.height) * 32
        print(f"card memory: {(used - idle) / MIB:.0f} MiB, the driver's own included; "
              f"one table is {table / MIB:.0f} MiB")


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--adit", type=Path, default=BINARY)
    parser.add_argument("--rate", type=float, default=1.2e9,
                        help="roughly the hashes a second to expect; sets the share difficulty")
    parser.add_argument("--height", type=int, default=HEIGHT)
    parser.add_argument("--blocks", type=int, default=3)
    parser.add_argument("--block-seconds", type=float, default=20)
    parser.add_argument("--quiet-seconds", type=float, default=5)
    parser.add_argument("flags", nargs="*", help="passed on to adit; put -- before them")
    return parser.parse_args()


def main() -> int:
    options = parse_options()
    idle_memory = card_memory()
    difficulty = max(1, int(options.rate / SHARES_A_SECOND))
    only_newest_job = replace(MININGCORE, live_jobs=1)
    with Pool(only_newest_job, height=options.height, difficulty=difficulty) as pool:
        miner = Adit(options.adit.resolve()).start(
            "-a", "autolykos2", "-o", pool.url, "-u", f"{WALLET}.rig0", "-p", "x", "--verbose",
            *options.flags)
        try:
            measure_blocks(pool, miner, options.blocks, options.block_seconds)
            measure_quiet(pool, miner, options.rate, options.quiet_seconds)
            measure_jobs(pool, miner, 15)
            show_memory(pool, miner, idle_memory)
        finally:
            status = miner.stop()
            events = [line for line in miner.lines if not re.search(": (share|[<>]) ", line)]
            print("\nadit said:", *events, "", sep="\n")
        print(f"in all: {pool}; {len(pool.invalid)} invalid; exit status {status}")
        return 1 if status or pool.invalid else 0


if __name__ == "__main__":
    raise SystemExit(main())
