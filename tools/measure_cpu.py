#!/usr/bin/env python3
"""Compares the CPU kernels with each other and with libraries, and threads with processes.

Not a test: it asserts no speed.

    tools/measure_cpu.py [--adit PATH] [--seconds S] [--threads N]
"""

import argparse
import ctypes
import json
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, Callable

import e2e_path  # noqa: F401
from driver import BINARY

ROW_MESSAGE = bytes(8 + 8 * 1024)
ROWS_A_CALL = 256


def adit_json(options: argparse.Namespace, *arguments: object) -> Any:
    command = [options.adit.resolve(), *map(str, arguments), "--json"]
    return json.loads(subprocess.run(command, capture_output=True, check=True).stdout)


def bench(options: argparse.Namespace, algorithm: str, threads: int, *flags: object) -> Any:
    no_table = ["--table-limit", 1] if algorithm == "autolykos2" else []
    return adit_json(options, "bench", algorithm, "-d", "cpu", "--threads", threads, "--duration",
                     options.seconds, *no_table, *flags)["devices"][0]


def library_rows(function: Callable[..., int], *arguments: str) -> float:
    """Rows a second at best. One long message stands for many rows, so that neither Python's calls
    nor writing the messages count against the library."""
    digest, message = ctypes.create_string_buffer(32), ROW_MESSAGE * ROWS_A_CALL
    size = ctypes.c_size_t
    known = {"digest": digest, "digest size": size(32), "message": message,
             "message size": size(len(message)), "key": None, "key size": size(0)}
    best = 0.0
    for _ in range(100):
        start = time.perf_counter()
        if function(*(known[name] for name in arguments)) != 0:
            raise RuntimeError("the library refused to hash")
        best = max(best, ROWS_A_CALL / (time.perf_counter() - start))
    return best


def sodium_rows() -> float:
    sodium = ctypes.CDLL("libsodium.so.23")
    sodium.sodium_init()  # chooses its vector code
    return library_rows(sodium.crypto_generichash_blake2b,
                        "digest", "digest size", "message", "message size", "key", "key size")


def b2_rows() -> float:
    return library_rows(ctypes.CDLL("libb2.so.1").blake2b,
                        "digest", "message", "key", "digest size", "message size", "key size")


def show_kernels(algorithm: str, rates: dict[str, float], unit: str) -> None:
    for kernel, rate in rates.items():
        print(f"{algorithm}, {kernel}: {rate / 1e3:.1f} k{unit} a second on one core, "
              f"{rate / rates['portable']:.2f} times the portable kernel")


def compare_kernels(options: argparse.Namespace) -> float:
    """Returns the best kernel's rows a second. Both coins have kernels of the same names."""
    guesses = {kernel["name"]: kernel["hashes_per_second"]
               for kernel in bench(options, "neptune", 1)["kernels"]}
    show_kernels("neptune", guesses, "H")
    rows = {name: bench(options, "autolykos2", 1, "--kernel", name)["ceiling_rows_per_second"]
            for name in guesses}
    show_kernels("autolykos2", rows, "rows")
    return float(max(rows.values()))


def compare_libraries(best_rows: float) -> None:
    for name, measure in [("libsodium", sodium_rows), ("libb2", b2_rows)]:
        try:
            rows = measure()
        except OSError as missing:
            print(f"{name}: {missing}")
            continue
        print(f"{name}: {rows / 1e3:.1f} krows a second; adit has {best_rows / rows:.2f} times it")


def compare_threads(options: argparse.Namespace, algorithm: str, count: int) -> None:
    def rate(threads: int) -> float:
        return float(bench(options, algorithm, threads)["hashes_per_second"])

    together = rate(count)
    with ThreadPoolExecutor(count) as starter:
        apart = sum(starter.map(rate, [1] * count))
    print(f"{algorithm}, {count} threads: {together / 1e3:.1f} kH/s, {together / apart:.1%} of "
          f"{count} processes")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--adit", type=Path, default=BINARY)
    parser.add_argument("--seconds", type=int, default=2, help="of each measurement")
    parser.add_argument("--threads", type=int, help="by default, as many as adit would use")
    options = parser.parse_args()
    cpu = adit_json(options, "devices")["devices"][-1]
    print(cpu["name"])
    compare_libraries(compare_kernels(options))
    for algorithm in "autolykos2", "neptune":
        compare_threads(options, algorithm, options.threads or cpu["units"])


if __name__ == "__main__":
    main()
