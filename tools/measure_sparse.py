#!/usr/bin/env python3
"""Compares `adit bench sparse` with PyTorch's cuSPARSELt product, timed in the same way.

Not a test: it asserts no speed. Run it with a Python that has PyTorch; $ADIT names the binary.
"""

import time
from typing import Callable

import torch

import e2e_path  # noqa: F401
from driver import Adit

SIZE = 8192
TRIES, WARM_UPS, BURST, REST_SECONDS = 3, 5, 30, 0.5


def burst_rate(multiply: Callable[[], object]) -> float:
    torch.cuda.synchronize()
    time.sleep(REST_SECONDS)
    for _ in range(WARM_UPS):
        multiply()
    start, end = torch.cuda.Event(enable_timing=True), torch.cuda.Event(enable_timing=True)
    start.record()
    for _ in range(BURST):
        multiply()
    end.record()
    end.synchronize()
    return 2 * SIZE**3 * BURST / (float(start.elapsed_time(end)) / 1e3)


def pytorch_rate() -> float:
    """In fp16, with the better of the library's default kernel and the one its search picks."""
    a, b = (torch.randn(SIZE, SIZE, device="cuda", dtype=torch.half) for _ in range(2))
    runs = a.view(-1, 4)
    runs.scatter_(1, runs.abs().topk(2, dim=1, largest=False).indices, 0)
    packed = torch._cslt_compress(a)
    return max(burst_rate(lambda: torch._cslt_sparse_mm(packed, b.t(), alg_id=kernel))
               for kernel in (0, torch._cslt_sparse_mm_search(packed, b.t()))
               for _ in range(TRIES))


def main() -> None:
    products = Adit().json("bench", "sparse", "-d", 0, "--size", SIZE)["devices"][0]["products"]
    for product in products:
        print(f"adit, {product['type']}: {product['sparse_operations_per_second'] / 1e12:.0f} T/s "
              f"sparse, {(product['dense_operations_per_second'] or 0) / 1e12:.0f} T/s dense")
    theirs = pytorch_rate()
    print(f"PyTorch {torch.__version__}, fp16: {theirs / 1e12:.0f} T/s sparse; adit has "
          f"{products[0]['sparse_operations_per_second'] / theirs:.1%} of it")


if __name__ == "__main__":
    main()
