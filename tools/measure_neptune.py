#!/usr/bin/env python3
"""Compares Neptune's rate through the stand-in's own port with the benchmark's. Not a test: it
fails only if a block is wrong, no win was rehashed, or adit ends badly.

    tools/measure_neptune.py [--adit PATH] [-d DEVICE] [--seconds S]
"""

import argparse
import time
from collections import Counter
from pathlib import Path

import e2e_path  # noqa: F401
from driver import BINARY, Adit, Process, wait_until
from measure import cpu_meter, sleep_until
from monitor import Api
from neptune_node import FULL_SIZE, SHORT_ADDRESS, NeptuneNode

WINS = 4  # to expect in a run; each costs the time to fetch the next block
WARM_UP_SECONDS = 5


def bench(adit: Adit, flags: list[str]) -> float:
    """The restamped rate of the kernel that would mine. The benchmark rehashes its own claims."""
    device, = adit.json("bench", "neptune", *flags, timeout=300)["devices"]
    kernel, = (each for each in device["kernels"] if each["name"] == device["kernel"])
    rate: float = kernel["restamped_hashes_per_second"]
    print(f"adit bench on {device['name']}: {rate / 1e6:.5g} MH/s restamped ({kernel['name']} "
          f"kernel; {kernel['verified']} claims rehashed)", flush=True)
    return rate


def measure(node: NeptuneNode, miner: Process, api: Api,
            options: argparse.Namespace) -> tuple[float, dict[str, int]]:
    """Proposes ever better blocks, and returns the mean rate and the last tally."""
    start, cpu = time.monotonic(), cpu_meter(miner)
    first = api.summary()["coins"][0]
    periods = max(1, round(options.seconds / options.period))
    for count in range(1, 2 * periods + 1):  # bad luck makes the run longer
        node.propose(16 + count)
        sleep_until(start + count * options.period)
        if count >= periods and node.blocks:
            break
    seconds, last = time.monotonic() - start, api.summary()["coins"][0]
    print(f"CPU: {cpu():.1%} of one core; {miner.memory('VmHWM') / 2**20:.0f} MiB at the peak")
    return (last["hashes"] - first["hashes"]) / seconds, last


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__.partition(". ")[0])
    parser.add_argument("--adit", type=Path, default=BINARY)
    parser.add_argument("-d", "--device", default="0", help="one device, as adit's -d takes it")
    parser.add_argument("--seconds", type=float, default=40)
    parser.add_argument("--period", type=float, default=5, help="seconds between proposals")
    parser.add_argument("--block-words", type=int, default=FULL_SIZE)
    parser.add_argument("flags", nargs="*", help="for both runs of adit; put -- before them")
    return parser.parse_args()


def main() -> int:
    options = parse_options()
    adit, flags = Adit(options.adit.resolve()), ["-d", options.device, *options.flags]
    expected = bench(adit, flags)
    difficulty = int(expected * options.seconds / WINS)
    with NeptuneNode(difficulty, block_words=options.block_words) as node:
        miner = adit.start("-a", "neptune", "-o", node.own.url, "-u", SHORT_ADDRESS, "--api", 0,
                           *flags)
        try:
            api = Api(miner)
            wait_until(lambda: api.summary()["coins"][0]["hashes"], "the first hashes")
            time.sleep(WARM_UP_SECONDS)
            rate, tally = measure(node, miner, api, options)
        finally:
            status = miner.stop()
            print("\nadit said:", *miner.lines, "", sep="\n")
    print(f"calls: {dict(Counter(call.method for call in node.calls))}")
    print(f"{tally['verified']} wins rehashed, {tally['hardware_errors']} hardware errors; the "
          f"node took {len(node.blocks)} blocks, {sum(b.restamped for b in node.blocks)} of them "
          f"restamped, and refused {node.mistakes or 'none'}; exit status {status}")
    if status or node.mistakes or tally["hardware_errors"] or not node.blocks:
        print("this run's rate does not count")
        return 1
    print(f"through the own port: {rate / 1e6:.5g} MH/s, {rate / expected:.1%} of the benchmark's")
    return 0


if __name__ == "__main__":
    raise SystemExit(main())
