#!/usr/bin/env python3
"""Takes the Ergo figures of docs/performance.md on one card, in about 4 minutes on an H100 or H200.

    tools/measure_tables.py [--adit PATH] [-d DEVICE] [--only PARTS] [--data FILE] [--svg FILE]
    tools/measure_tables.py --only none --data FILE --svg FILE      draws what FILE already has

Not a test: it fails only on a wrong claim, an invalid share or a bad exit.
"""

import argparse
import json
import math
import os
import re
import statistics
import subprocess
import tempfile
import time
from dataclasses import replace
from pathlib import Path
from typing import Any

import e2e_path  # noqa: F401
import autolykos
from dialects import MININGCORE
from driver import BINARY, Adit
from measure import MIB, sleep_until
from monitor import Api
from neptune_node import ADDRESS, NeptuneNode
from plot_rooms import draw
from pool import WALLET, Pool

PARTS = ("whole", "spare", "rooms", "rivals", "pool", "dual")
ROOMS = (97, 92, 88, 80, 75)
SHARES_A_SECOND = 600
Figures = dict[str, Any]


def mib(options: argparse.Namespace, percent: float) -> int:
    return math.ceil(int(autolykos.table_rows(options.height)) * 32 * percent / 100 / MIB)


def bench(options: argparse.Namespace, *flags: object) -> Figures:
    command = [options.adit, "bench", "autolykos2", "--json", "-d", options.device,
               "--height", options.height, *flags]
    result = subprocess.run(list(map(str, command)), capture_output=True, text=True)
    if result.returncode:
        raise SystemExit(result.stderr)
    device: Figures = json.loads(result.stdout)["devices"][0]
    return device


def measure_whole(options: argparse.Namespace, data: Figures) -> None:
    run = data["whole"] = bench(options, "--duration", 1)
    rate, ceiling = run["hashes_per_second"], run["ceiling_rows_per_second"] / 33
    print(f"{run['name']}, {run['backend']}: {rate / 1e6:.0f} MH/s with the whole table, "
          f"{rate / ceiling:.1%} of the ceiling; a table in {run['table_seconds']:.2f} s\n"
          f"  tuned in {run['tuning_seconds'] or 0:.1f} s: {run['choice']}")


def measure_spare(options: argparse.Namespace, data: Figures) -> None:
    run = data["spare"] = bench(options, "--table-limit", mib(options, 150), "--host-memory", 0,
                                "--block-seconds", 1, "--duration", 1)
    print(f"pause with room for 1.5 tables and no host memory: {run['pause_seconds']:.3f} s")


def by_rate(run: Figures) -> list[tuple[float, str]]:
    """Each candidate that the tuner timed, the fastest first."""
    laps: dict[str, list[float]] = {}
    for lap in run["candidates"]:
        laps.setdefault(lap["choice"], []).append(lap["per_second"])
    return sorted(((statistics.mean(rates), choice) for choice, rates in laps.items()),
                  reverse=True)


def measure_rooms(options: argparse.Namespace, data: Figures) -> None:
    whole = data["whole"]["hashes_per_second"]
    data["rooms"] = []
    for percent in options.rooms:
        run = bench(options, "--table-limit", mib(options, percent), "--duration", 0.7)
        alone = max((rate for rate, choice in by_rate(run) if "fetch" not in choice), default=0)
        run.update(room=percent, share=run["hashes_per_second"] / whole, share_alone=alone / whole)
        data["rooms"].append(run)
        print(f"room for {percent}%: {run['hashes_per_second'] / 1e6:.0f} MH/s, "
              f"{run['share']:.1%}; without host memory {run['share_alone']:.1%}\n"
              f"  tuned in {run['tuning_seconds'] or 0:.1f} s: {run['choice']}")


def measure_rivals(options: argparse.Namespace, data: Figures) -> None:
    """Forces the two best candidates that the tuner turned down. The bus drifts, so the choice is
    forced too, between them."""
    for run in (run for run in data["rooms"] if run["room"] < 95):
        rivals = [choice for _, choice in by_rate(run) if choice != run["choice"]][:2]
        rates = run["forced"] = {
            choice: bench(options, "--table-limit", mib(options, run["room"]), "--duration", 1.5,
                          "--tune", choice)["hashes_per_second"]
            for choice in rivals[:1] + [run["choice"]] + rivals[1:]}
        print(f"room for {run['room']}%: the choice makes "
              f"{rates[run['choice']] / max(rates.values()):.1%} of the best of",
              *(f"{rate / 1e6:.0f} MH/s with {choice}" for choice, rate in rates.items()),
              sep="\n  ")


def mine_blocks(options: argparse.Namespace, pool: Pool, miner: Any) -> Figures:
    """Whole periods, each beginning with a block, once the first table waits in host memory."""
    api = Api(miner)
    miner.wait_for("waits in host memory", timeout=300)
    seen, hashes = len(miner.lines), api.summary()["coins"][0]["hashes"]
    start = time.monotonic()
    for block in range(options.blocks):
        pool.new_block()
        sleep_until(start + (block + 1) * options.block_seconds)
    summary, seconds = api.summary(), time.monotonic() - start
    shares = [share for share in list(pool.shares) if start < share.time <= start + seconds]
    accepted = sum(share.verdict == "accepted" for share in shares)
    said = "\n".join(miner.lines[seen:])
    pauses = [float(ms) / 1e3 for ms in re.findall(r"first launch of job \S+ after (\S+) ms", said)]
    return {"seconds": seconds, "accepted": accepted, "refused": len(shares) - accepted,
            "pool_rate": accepted * pool.difficulty / seconds, "pauses": pauses,
            "own_rate": (summary["coins"][0]["hashes"] - hashes) / seconds,
            "takeovers": re.findall(r"of the rows for .*", said),
            "host_bytes": miner.memory("VmHWM"),
            **{key: summary["devices"][0][key] for key in ("watts", "core_celsius")}}


def measure_pool(options: argparse.Namespace, data: Figures) -> None:
    whole = data["whole"]["hashes_per_second"]
    difficulty = max(1, int(whole / SHARES_A_SECOND))
    with Pool(replace(MININGCORE, live_jobs=1), height=options.height,
              difficulty=difficulty) as pool:
        miner = Adit(options.adit.resolve()).start(
            "-a", "autolykos2", "-o", pool.url, "-u", f"{WALLET}.rig0", "-d", options.device,
            "--table-limit", mib(options, 100), "--api", 0, "--verbose")
        try:
            run = data["pool"] = mine_blocks(options, pool, miner)
        finally:
            status = miner.stop()
        if status or pool.invalid:
            raise SystemExit(f"exit status {status}, {len(pool.invalid)} invalid shares")
    pause = statistics.mean(run["pauses"] or [math.nan])
    print(f"pause with room for one table: {pause:.3f} s", *run["takeovers"], sep="\n  ")
    print(f"a block every {options.block_seconds:g} s, for {run['seconds']:.0f} s: the pool sees "
          f"{run['pool_rate'] / whole:.1%} +- {1 / math.sqrt(run['accepted']):.1%} "
          f"({run['accepted']} accepted, {run['refused']} not), and adit counts "
          f"{run['own_rate'] / whole:.1%}\n  at the end {run['watts']} W, "
          f"{run['core_celsius']} C; at most {run['host_bytes'] / MIB:.0f} MiB of host memory")


def measure_dual(options: argparse.Namespace, data: Figures) -> None:
    difficulty = int(data["whole"]["hashes_per_second"] / 10)
    with Pool(height=options.height, difficulty=difficulty) as pool, \
            NeptuneNode(difficulty=10**14, mended=True) as node:
        miner = Adit(options.adit.resolve()).start(
            "-a", "autolykos2+neptune", "-o", pool.url, "--coin", "ergo", "-u", f"{WALLET}.rig0",
            "-o", node.own.url, "--coin", "neptune", "-u", ADDRESS, "-d", options.device,
            "--table-limit", mib(options, 100), "--verbose")
        try:
            miner.wait_for("waits in host memory", timeout=300)
            job = pool.new_block()
            launch = miner.wait_for(rf"first launch of job {job.id} after (\S+) ms")
            pool.wait(lambda: any(share.terms.job is job for share in pool.accepted), "a share")
        finally:
            status = miner.stop()
        if status or pool.invalid:
            raise SystemExit(f"exit status {status}, {len(pool.invalid)} invalid shares")
    data["dual"] = {"pause": float(launch[1]) / 1e3}
    print(f"pause beside Neptune, with room for one table: {data['dual']['pause']:.3f} s",
          re.findall(r"of the rows for .*", miner.output)[-1], sep="\n  ")


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--adit", type=Path, default=BINARY)
    parser.add_argument("-d", "--device", default="0", help="one device, as adit's -d takes it")
    parser.add_argument("--height", type=int, default=1_945_600)
    parser.add_argument("--only", default=",".join(PARTS),
                        help="some of %(default)s; what they build on must be in --data")
    parser.add_argument("--rooms", type=int, nargs="+", default=ROOMS, metavar="PERCENT")
    parser.add_argument("--blocks", type=int, default=3)
    parser.add_argument("--block-seconds", type=float, default=10)
    parser.add_argument("--data", type=Path, help="JSON with every figure; added to if it exists")
    parser.add_argument("--svg", type=Path, help="the plot of the rate against the room")
    return parser.parse_args()


def main() -> None:
    options = parse_options()
    data = json.loads(options.data.read_text()) if options.data and options.data.exists() else {}
    steps = (measure_whole, measure_spare, measure_rooms, measure_rivals, measure_pool,
             measure_dual)
    start = time.monotonic()
    with tempfile.TemporaryDirectory() as cache:
        os.environ["XDG_CACHE_HOME"] = cache  # so that no earlier run's tuning counts
        for part, step in zip(PARTS, steps):
            if part in options.only.split(","):
                step(options, data)
                print(f"  ({time.monotonic() - start:.0f} s so far)", flush=True)
                if options.data:
                    options.data.write_text(json.dumps(data, indent=1))
    if options.svg:
        options.svg.write_text(draw(data["whole"]["name"], data["rooms"]))


if __name__ == "__main__":
    main()
