"""Mining with whole and partial tables, which adit-small makes small enough for a CPU."""

import contextlib
import getpass
import json
import re
import socket
import sys

import pytest

import autolykos
from driver import BINARY, Adit
from test_unattended import STANDINS

ROWS = 67_500
not_on_a_mac = pytest.mark.skipif(sys.platform == "darwin", reason="its GPU has no memory apart")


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
    (2, 2_000, r"\d+\.\d% of the rows"),
    (1, 50, r"[45]\d\.\d% of the rows at 31 bytes each"),
])
@pytest.mark.parametrize("kind", ["pocl", pytest.param("gpu", marks=pytest.mark.gpu)])
def test_part_of_a_table_earns_shares(small, make_pool, request, kind, mib, difficulty, plan):
    pool = make_pool(difficulty=difficulty * (1 if kind == "pocl" else 10_000))
    miner = mine(small, pool, "-d", request.getfixturevalue(kind), "--table-limit", mib)
    miner.wait_for(f"needs 3 MiB and {mib} MiB is allowed: keeping (all the rows|{plan})")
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


@pytest.fixture(params=["disguised pocl",
                        pytest.param("gpu", marks=[pytest.mark.gpu, not_on_a_mac])])
def card(request, small, tmp_path):
    """The flags and the environment for a GPU with memory of its own."""
    if request.param == "gpu":
        return ("-d", request.getfixturevalue("gpu")), {}
    request.getfixturevalue("pocl")
    (tmp_path / "gpu").write_text("1")
    env = {"OPENCL_LAYERS": STANDINS / "libstandin_opencl_layer.so", "STANDIN_FOLDER": tmp_path}
    placed = [device for device in small.json("devices", env=env)["devices"]
              if device["pci"] == "8a:00.0"]
    if [device["gpu"] for device in placed] != [True]:
        pytest.skip("this needs an OpenCL loader with layers, and PoCL as its only device")
    return ("-d", "8a:00.0"), env


# Leaves the tuner little to compile or to try.
FIXED = ("--tune", "group=128,load=nc,reads=paired")


@pytest.mark.parametrize("host_mib", [0, 1])
def test_bench_measures_the_pause_at_a_block(small, card, host_mib):
    flags, env = card
    [device] = small.json("bench", "autolykos2", *flags, *FIXED, "--table-limit", 3,
                          "--host-memory", host_mib, "--block-seconds", 0.3, "--duration", 0.2,
                          env=env)["devices"]
    assert device["blocks"] == 1 and device["pause_seconds"] > 0 and device["verified"] > 0
    assert device["host_bytes"] == host_mib * 2**20
    assert (device["copied_rows"] > 0) == (host_mib > 0)


def test_a_block_that_comes_during_a_pause_waits_for_the_rest_of_it(small):
    """No thread builds a table between such blocks, so each pause lasts past the last of them."""
    [device] = small.json("bench", "autolykos2", "-d", "cpu", "--threads", 1,
                          "--block-seconds", 0.01, "--duration", 0.5)["devices"]
    assert device["blocks"] >= 50 and device["pause_seconds"] > 0.5 / 4


def test_a_table_from_host_memory_earns_shares(small, make_pool, card):
    flags, env = card
    pool = make_pool(difficulty=2_000 if env else 20_000_000)
    miner = small.start("-a", "autolykos2", "-o", pool.url, "-u", "account.rig0", *flags, *FIXED,
                        "--table-limit", 3, "--host-memory", 8, "--verbose", env=env)
    miner.wait_for(r"and 2 MiB of that waits in host memory")
    job = pool.new_block()
    miner.wait_for(r"30804 were in place, [1-9]\d* copied")
    pool.wait(lambda: sum(share.terms.job == job for share in pool.accepted) >= 5,
              "5 shares on the new block")
    assert miner.stop() == 0
    assert not pool.invalid


@pytest.mark.parametrize("limits, taken", [("1,1", 1), ("-,1", 1), ("others=1", 1), ("0,1", 0),
                                           ("-,0", 2)])
def test_a_list_of_host_memories_limits_the_rig_and_leaves_out_a_card_with_0(small, card, limits,
                                                                             taken):
    (_, device), env = card
    miner = small.start("demo", "-a", "autolykos2", "-d", f"{device},cpu", "--threads", 1, *FIXED,
                        "--table-limit", 3, f"--host-memory={limits}", env=env)
    assert miner.wait_for(r"and (\d+) MiB of that waits in host memory")[1] == str(taken)
    assert miner.stop() == 0


@pytest.mark.gpu
@not_on_a_mac
def test_host_memory_stays_within_its_limit(adit, gpu):
    miner = adit.start("demo", "-a", "autolykos2", "-d", gpu, "--height", 1, "--table-limit", 2048,
                       "--host-memory", 1024)
    miner.wait_for("and 1024 MiB of that waits in host memory", timeout=120)
    assert miner.memory("VmHWM") <= (1024 + 300) * 2**20
    assert miner.stop() == 0


def test_a_choice_is_remembered_until_retune(small, card, tmp_path):
    flags, env = card
    env = {**env, "XDG_CACHE_HOME": tmp_path / "cache"}

    def said(*more):
        return small.run("bench", "autolykos2", *flags, "--tune", "group=128,load=nc",
                         "--duration", 0.1, *more, env=env).stderr

    chosen = re.search(r"tuned the autolykos2 search in .*H/s with (\S*reads=\S*)", said())[1]
    assert f"search runs with {chosen}, timed at" in said()

    # With other flags, so for another situation than the one that is remembered.
    small.run("bench", "autolykos2", *flags, *FIXED, "--duration", 0.1, "--retune", env=env)
    assert "tuned the autolykos2 search" in said()
    miner = small.start("demo", "-a", "autolykos2", *flags, *FIXED, "--retune", env=env)
    assert "earlier run" not in miner.wait_for("the autolykos2 search .*")[0]
    assert miner.stop() == 0
    assert "tuned the autolykos2 search" in said()


@pytest.mark.parametrize("card", ["disguised pocl"], indirect=True)
def test_a_restart_does_not_forget_again(small, card, tmp_path):
    flags, env = card
    miner = small.start("demo", "-a", "autolykos2", *flags, *FIXED, "--retune",
                        env={**env, "XDG_CACHE_HOME": tmp_path / "cache"})
    miner.wait_for("tuned the autolykos2 search")
    timed = next(tmp_path.glob("cache/adit/tuning/*"))
    for_another_room = timed.rename(f"{timed}0")
    (tmp_path / "fail").write_text("1")
    miner.wait_for("restarting the process")
    (tmp_path / "fail").write_text("0")
    miner.wait_for("recovered")
    assert miner.stop() == 0 and for_another_room.exists()


def test_a_forced_value_that_cannot_be_had_is_named_and_its_knob_is_tuned(small, card):
    flags, env = card
    result = small.run("bench", "autolykos2", *flags, "--table-limit", 2, "--host-memory", 0,
                       "--tune", "strategy=fetch,threads=512,load=nc,computed=1", "--retune",
                       "--duration", 0.1, "--json", env=env, timeout=180)
    assert re.findall(r"cannot have (\S+)", result.stderr) == ["strategy=fetch"]
    laps = json.loads(result.stdout)["devices"][0]["candidates"]
    assert {re.search(r"strategy=([\w-]+)", lap["choice"])[1] for lap in laps} >= {"drop", "pack"}


def test_the_self_tests_table_does_not_speak_against_a_forced_strategy(small, card):
    flags, env = card
    miner = small.start("demo", "-a", "autolykos2", *flags, "--table-limit", 2, "--host-memory", 0,
                        "--tune", "strategy=drop,threads=512,load=nc", env=env)
    miner.wait_for("the autolykos2 search .*strategy=drop")
    assert miner.stop() == 0 and "cannot have" not in miner.output


def test_a_benchmark_that_drops_every_nonce_says_so(small, card):
    flags, env = card
    result = small.run("bench", "autolykos2", *flags, "--table-limit", 1, "--host-memory", 0,
                       "--tune", "strategy=drop,threads=512,load=nc", "--duration", 0.1,
                       env=env, status=2)
    assert "drops nearly every nonce" in result.stderr


BALANCE = r"the two coins run with --balance \d+, .*"


def test_by_default_the_balance_is_left_to_the_tuner(small, card):
    flags, env = card
    miner = small.start("demo", "-a", "autolykos2+neptune", *flags, *FIXED, "--retune", env=env)
    assert "earlier run" not in miner.wait_for(BALANCE, timeout=180)[0]
    assert miner.stop() == 0


def test_the_owners_balance_is_not_tuned(small, card):
    flags, env = card
    result = small.run("bench", "dual", *flags, *FIXED, "--balance", 7, "--duration", 0.1, "--json",
                       env=env, timeout=180)
    [device] = json.loads(result.stdout)["devices"]
    assert device["balance"] == 7 and not re.search(BALANCE, result.stderr)
    assert device["autolykos2"]["verified"] > 0 < device["neptune"]["verified"]


@pytest.mark.parametrize("subject, tune, words", [
    ("autolykos2", "load=fast", "takes load=nc|cs|plain"),
    ("dual", "speed=11", "the knobs are threads, fetched,"),
    ("neptune", "load=cs", "for neptune, which has no knobs"),
])
def test_a_mistyped_knob_is_refused(adit, subject, tune, words):
    assert words in adit.run("bench", subject, "--tune", tune, status=2).stderr


def test_a_report_covers_every_subject_and_names_nothing_personal(small, tmp_path):
    path = tmp_path / "report.json"
    small.run("bench", "--report", path, "-d", "cpu", "--threads", 1, "--duration", 0.1,
              "--host-memory", 0, "--balance", 7)  # each suits only some subjects
    text = path.read_text()
    benchmarks = json.loads(text)["benchmarks"]
    assert [each["subject"] for each in benchmarks] == ["autolykos2", "neptune", "dual"]
    assert benchmarks[2]["devices"][0]["balance"] == 7
    for [device] in (each["devices"] for each in benchmarks):
        assert device["card"]["units"] == 1 and not device["failed"]
    for personal in (socket.gethostname(), getpass.getuser(), str(tmp_path)):
        assert not re.search(rf"\b{re.escape(personal)}\b", text)


def test_a_report_keeps_within_the_table_limit(small, card, tmp_path):
    flags, env = card
    path = tmp_path / "report.json"
    small.run("bench", "autolykos2", "--report", path, *flags, "--table-limit", 2, "--tune",
              "strategy=compute,computed=8,threads=512,load=nc", "--host-memory", 0,
              "--duration", 0.1, env=env, timeout=180)
    [device] = json.loads(path.read_text())["benchmarks"][0]["devices"]
    assert [room["room"] for room in device["rooms"]] == [
        pytest.approx(2**21 / (32 * ROWS), abs=1e-4), 0.92, 0.75]
    assert device["rooms"][0]["pause_seconds"] > 0


def test_two_copies_keep_within_the_table_limit(small, pocl):
    [device] = small.json("bench", "autolykos2", "-d", pocl, "--duration", 0.1, "--variants",
                          "--table-limit", 3)["devices"]
    [copies] = (variant for variant in device["variants"] if variant["name"] == "two copies")
    assert "room for two tables" in copies["skipped"]


def test_a_report_keeps_a_failure_but_not_its_words(adit, tmp_path):
    path = tmp_path / "report.json"
    adit.run("bench", "neptune", "--report", path, "-d", "cpu", "--kernel", "fp64", status=2)
    [device] = json.loads(path.read_text())["benchmarks"][0]["devices"]
    assert device["failed"] and "error" not in device
    assert "is for sparse" in adit.run("bench", "--report", path, "--size", 256, status=2).stderr
    for unfit in tmp_path / "no" / "r", tmp_path:
        assert "cannot be written" in adit.run("bench", "--report", unfit, status=2).stderr
