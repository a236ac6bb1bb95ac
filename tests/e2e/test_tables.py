"""Mining with whole and partial tables, which adit-small makes small enough for a CPU."""

import contextlib

import pytest

import autolykos
from driver import BINARY, Adit

ROWS = 67_500


@pytest.fixture
def small(tmp_path, monkeypatch):
    monkeypatch.setattr(autolykos, "table_rows", lambda height: ROWS)
    with contextlib.closing(Adit(BINARY.with_name("adit-small"), cwd=tmp_path)) as driver:
        yield driver


def mine(small, pool, *flags):
    return small.start("-a", "autolykos2", "-o", pool.url, "-u", "account.rig0", *flags)


def test_a_whole_table_is_rebuilt_for_each_block(small, make_pool, device):
    pool = make_pool(difficulty=20_000 if device == "cpu" else 2_000)
    miner = mine(small, pool, "-d", device)
    miner.wait_for(f"the table has {ROWS} rows")
    pool.wait_accepted(5)
    job = pool.new_block()
    pool.wait(lambda: sum(share.terms.job == job for share in pool.accepted) >= 5,
              "5 shares on the new block")
    assert miner.stop() == 0
    assert not pool.invalid


@pytest.mark.parametrize("mib, difficulty, plan", [
    (2, 2_000, r"97\.0% of the rows and dropping nonces"),
    (1, 50, r"50\.1% of the rows at 31 bytes each, computing up to \d+ a nonce"),
])
@pytest.mark.parametrize("card", ["pocl", pytest.param("gpu", marks=pytest.mark.gpu)])
def test_part_of_a_table_earns_shares(small, make_pool, request, card, mib, difficulty, plan):
    pool = make_pool(difficulty=difficulty * (1 if card == "pocl" else 10_000))
    miner = mine(small, pool, "-d", request.getfixturevalue(card), "--table-limit", mib)
    miner.wait_for(f"needs 3 MiB and {mib} MiB is allowed: keeping {plan}.* of the full rate")
    pool.wait_accepted(10)
    assert miner.stop() == 0
    assert not pool.invalid


def test_bench_explains_its_number(small, pocl):
    report = small.json("bench", "autolykos2", "-d", pocl, "--duration", 0.1, "--variants")
    [device] = report["devices"]
    assert device["resident_rows"] == device["rows"] == ROWS
    assert device["table_seconds"] > 0 and device["ceiling_rows_per_second"] > 0
    variants = {variant["name"]: variant for variant in device["variants"]}
    assert variants["texture reads"]["skipped"] == "it needs CUDA or Metal"
    for name in ("real", "two copies"):
        assert variants[name]["verified"] > 0 and not variants[name]["diagnostic"]
    for name in ("no hashing", "no table reads"):
        assert variants[name]["verified"] == 0 and variants[name]["diagnostic"]


def test_the_sweep_marks_its_fastest_cell(small, pocl):
    report = small.json("bench", "autolykos2", "-d", pocl, "--duration", 0.1, "--sweep",
                        "--table-limit", 2)
    cells = report["devices"][0]["sweep"]
    assert len({cell["batch"] for cell in cells}) == 5
    assert all(cell["verified"] > 0 for cell in cells)
    assert [cell for cell in cells if cell["peak"]] == [
        max(cells, key=lambda cell: cell["hashes_per_second"])]
