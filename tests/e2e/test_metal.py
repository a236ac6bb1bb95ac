"""adit on the stand-in for Metal: mining, checking, and going on when Metal fails."""

import contextlib
import re

import pytest

import autolykos
from driver import BINARY, Adit, wait_until
from metal_stand_in import FOLDER, Mac, needs_stand_in
from monitor import Api
from neptune_node import ADDRESS, NeptuneNode
from pool import WALLET

pytestmark = needs_stand_in
SMALL_ROWS = 5003
REPORT = r"Please report this .* `adit check -d metal --artifacts FOLDER`"


@pytest.fixture
def mac(tmp_path):
    return Mac(tmp_path)


@pytest.fixture
def full(tmp_path):
    with contextlib.closing(Adit(FOLDER / "adit-mac", cwd=tmp_path)) as driver:
        yield driver


@pytest.fixture
def small(tmp_path, monkeypatch):
    monkeypatch.setattr(autolykos, "table_rows", lambda height: SMALL_ROWS)
    with contextlib.closing(Adit(FOLDER / "adit-mac-small", cwd=tmp_path)) as driver:
        yield driver


@pytest.fixture
def with_opencl(mac, tmp_path, pocl):
    """The environment of a Mac whose GPU OpenCL offers too."""
    (tmp_path / "built-in").write_text("1")
    return {**mac.env, "OCL_ICD_VENDORS": None, "STANDIN_FOLDER": tmp_path,
            "OPENCL_LAYERS": BINARY.parent / "standin/libstandin_opencl_layer.so"}


def mine_neptune(adit, node, env, *flags):
    return adit.start("-a", "neptune", "-o", node.own.url, "-u", ADDRESS, "--api", 0, *flags,
                      env=env)


def test_adit_itself_loads_no_stand_in(adit, mac):
    listing = adit.json("devices", env=mac.env)
    assert "metal" not in listing["unavailable"] and mac.log == []
    assert "metal" not in [device["backend"] for device in listing["devices"]]


def test_metal_and_opencl_offer_one_gpu(full, with_opencl):
    devices = full.json("devices", env=with_opencl)["devices"]
    assert [(device["index"], device["backend"]) for device in devices] == [
        (0, "metal"), (0, "opencl"), (1, "cpu")]
    assert (devices[0]["name"], devices[0]["memory_bytes"]) == ("Apple M2", 11453251584)


def test_both_coins_earn_across_a_block(small, mac, make_pool):
    """A stop does not wait for a slow launch, so only the status speaks for the balance here."""
    pool = make_pool(difficulty=2000)
    with NeptuneNode(difficulty=3000, mended=True) as node:
        miner = small.start("-a", "autolykos2+neptune", "-d", "metal",
                            "-o", pool.url, "--coin", "ergo", "-u", WALLET,
                            "-o", node.own.url, "--coin", "neptune", "-u", ADDRESS, env=mac.env)
        wait_until(lambda: len(pool.accepted) >= 3 and node.blocks, "both coins")
        job = pool.new_block()
        pool.wait(lambda: any(share.terms.job == job for share in pool.accepted), "a new share")
        assert miner.stop() == 0
    assert not pool.invalid and not node.mistakes and "hardware error (" not in miner.output


@pytest.mark.parametrize("model, largest, working_set, whole", [
    ("8", 4294967296, 5726633984, False),
    ("16", 8589934592, 11453251584, True),
])
def test_the_real_table_keeps_inside_a_macs_limits(full, mac, model, largest, working_set, whole):
    """At this height the table is larger than either Mac's largest buffer."""
    height = 2_100_000
    table = 32 * autolykos.table_rows(height)
    assert largest < table < 11 * 10**9

    def buffers():
        return [tuple(map(int, line.split()[1::2])) for line in mac.log if "buffer" in line]

    miner = full.start("demo", "-a", "autolykos2", "-d", "metal", "--height", height, "-v",
                       env={**mac.env, "METAL_MAC": model, "METAL_FAULT": "hurried"})
    miner.wait_for("first launch")
    assert miner.stop() == 0
    parts = [size for size, _ in buffers() if size > 1 << 28]
    assert len(parts) > 1 and max(parts) <= largest
    assert (table if whole else 0.9 * working_set) <= max(held for _, held in buffers())
    assert max(held for _, held in buffers()) <= min(working_set, table * 2)


def test_every_check_passes(full, mac, tmp_path):
    report = full.json("check", "-d", "metal", "--memory-limit", 8, "--groups", 40, "--artifacts",
                       "dump", env=mac.env, timeout=600)
    checks = {check["name"]: check for check in report["devices"][0]["checks"]}
    assert report["verdict"] == "pass" and mac.log[-1] == "balanced"
    assert {name for name, check in checks.items() if check["result"] != "pass"} == {"sparse"}
    assert checks["shared-memory"]["shared"] is True
    tables = {kernel["table"] for kernel in checks["hashes"]["kernels"]}
    assert tables >= {"whole and split", "whole, for two coins", "whole, for two coins and split"}

    [text] = tmp_path.glob("dump/**/stdout.txt")
    assert re.findall(r"limit_asked=(\w+) limit_reported=(\d+)", text.read_text())[:4] == [
        ("33", "33")] * 2 + [("32", "32")] * 2
    assert mac.compile((text.parent / "barrier-thread-limited/kernel.metal").read_text()) is None


def test_bench_runs_every_variant(small, mac):
    report = small.json("bench", "autolykos2", "-d", "metal", "--duration", 0.05, "--variants",
                        env=mac.env, timeout=600)
    variants = {variant["name"]: variant for variant in report["devices"][0]["variants"]}
    assert not [name for name, variant in variants.items() if "skipped" in variant]
    assert variants["texture reads"]["verified"] > 0 and f"texture {2 * SMALL_ROWS}" in mac.log
    assert mac.log[-1] == "balanced"


def test_bench_runs_neptunes_baselines(full, mac):
    full.json("bench", "neptune", "-d", "metal", "--duration", 0.05, env=mac.env, timeout=600)
    assert "pipeline whole_hash" in mac.log and mac.log[-1] == "balanced"


@pytest.mark.parametrize("fault, cause", [
    ("compile=search_portable", "cannot compile neptune_portable: program_source:7:9: error: pla"),
    ("pipeline=search_portable", "cannot build the kernel search_portable: Compiler encountered"),
    ("idle=search_portable", "the portable neptune kernel computes wrongly"),
    ("nil-buffer=1", "Metal has no room"),
    ("kill=1", "macOS stopped the kernel search_portable"),
    ("lacks=setBytes:length:atIndex:", "does not know setBytes:length:atIndex:"),
])
def test_opencl_takes_over_from_a_metal_that_fails(full, with_opencl, fault, cause):
    with NeptuneNode(difficulty=3000, mended=True) as node:
        miner = mine_neptune(full, node, {**with_opencl, "METAL_FAULT": fault})
        api = Api(miner)
        miner.wait_for(f"Metal failed: .*{cause}.*{REPORT}.*; going on through OpenCL")
        wait_until(lambda: node.blocks, "a block")
        assert [device["backend"] for device in api.summary()["devices"]] == ["opencl"]
        assert miner.stop() == 0
    assert not node.mistakes


@pytest.mark.parametrize("changes, cause", [
    ({"METAL_STAND_IN": "/absent/Metal"}, "/absent/Metal"),
    ({"METAL_FAULT": "no-device"}, "offers no device"),
    ({"METAL_FAULT": "lacks=maxBufferLength"}, "does not know maxBufferLength"),
])
def test_opencl_takes_over_from_a_metal_that_does_not_load(full, with_opencl, changes, cause):
    with NeptuneNode(difficulty=3000, mended=True) as node:
        miner = mine_neptune(full, node, {**with_opencl, **changes})
        miner.wait_for(f"Metal failed: .*{cause}.*{REPORT}")
        wait_until(lambda: node.blocks, "a block")


def test_without_opencl_a_failure_ends_the_run(full, mac):
    result = full.run("demo", "-a", "neptune", "-d", "metal", status=3,
                      env={**mac.env, "METAL_FAULT": "compile=search_portable"})
    assert re.search(f"error: planted.*{REPORT}", result.stdout + result.stderr)


def test_metal_goes_on_after_a_killed_command_buffer(full, mac):
    with NeptuneNode(difficulty=3000, mended=True) as node:
        miner = mine_neptune(full, node, {**mac.env, "METAL_FAULT": "kill=12"})
        miner.wait_for("macOS stopped the kernel search_portable")
        miner.wait_for("passed the neptune self-test")
        blocks = len(node.blocks)
        wait_until(lambda: len(node.blocks) > blocks, "another block")
        assert miner.stop() == 0
    assert "Metal failed" not in miner.output and not node.mistakes
