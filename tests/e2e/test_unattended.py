"""The watchdog, systemd's notifications, heat and intensity, on PoCL made to pass for a card."""

import contextlib
import os
import re
import signal
import socket
import subprocess
import time

import pytest

from driver import BINARY, need_program, wait_until
from monitor import Api, Supervisor
from pool import WALLET

STANDINS = BINARY.parent / "standin"
LABEL = r"\w+ \d+ \(8a:00\.0\)"


class Card:
    """PoCL behind the stand-ins of tests/standin, which act on this card's cues."""

    def __init__(self, adit, folder):
        self.adit, self.folder = adit, folder
        self.env = {"OPENCL_LAYERS": STANDINS / "libstandin_opencl_layer.so",
                    "LD_LIBRARY_PATH": STANDINS, "STANDIN_FOLDER": folder}

    def cue(self, name, value):
        (self.folder / "next").write_text(str(value))
        (self.folder / "next").replace(self.folder / name)

    def start(self, *arguments, env=None):
        miner = self.adit.start("demo", "-d", "8a:00.0", "--api", 0, *arguments,
                                env={**self.env, **(env or {})})
        api = Api(miner)
        api.wait_hashing()
        return miner, api


@pytest.fixture
def card(adit, pocl, tmp_path):
    card = Card(adit, tmp_path)
    if not card.env["OPENCL_LAYERS"].exists():
        pytest.skip("the stand-in drivers are built only with the tests")
    placed = [device for device in adit.json("devices", env=card.env)["devices"]
              if device["pci"] == "8a:00.0"]
    if [device["gpu"] for device in placed] != [False]:
        pytest.skip("this needs an OpenCL loader with layers, and PoCL as its only device")
    return card


@pytest.fixture
def supervisor(tmp_path_factory):
    with contextlib.closing(Supervisor(str(tmp_path_factory.mktemp("s") / "notify"), 2)) as it:
        yield it


@pytest.mark.parametrize("cue, value", [("clock", 0), ("clock", -7), ("skew", 3600)])
def test_launches_stay_short_where_the_driver_keeps_no_true_times(card, cue, value):
    card.cue(cue, value)
    miner, api = card.start()
    counts = set()

    def launches_seen():
        counts.add(api.device()["coins"][0]["hashes"])
        return len(counts)

    # Launches that seemed to take no time would each be four times the one before.
    wait_until(lambda: launches_seen() >= 12, "twelve launches")
    assert api.device()["restarts"] == 0
    assert miner.stop() == 0


def test_the_watchdog_can_exit_at_the_first_failure(card):
    miner, _ = card.start("--watchdog", "exit")
    card.cue("fail", 1)
    assert miner.wait() == 3
    assert "8a:00.0" in miner.lines[-1] and "restarting" not in miner.output


def test_ctrl_c_does_not_wait_for_a_hung_card(card):
    miner, _ = card.start()
    card.cue("hang", 1)
    assert miner.stop() == 0
    assert "total autolykos2" in miner.output


def test_heat_pauses_a_card_without_alarming_a_watchdog(card, supervisor):
    miner, api = card.start("--temp-limit", 80, "--temp-resume", 60, "--mem-temp-limit", 100,
                            env=supervisor.env)
    device = api.device()
    assert (device["core_celsius"], device["watts"], device["pci_bus"]) == (58, 131.5, 0x8a)

    card.cue("core", 85)
    card.cue("memory", 104)
    miner.wait_for(f"{LABEL}: memory at 104 °C; paused until it is down to 90 °C")
    api.wait_state("paused")
    card.cue("core", 60)
    miner.wait_for("core has cooled to 60 °C")
    supervisor.drain()
    supervisor.wait_for("WATCHDOG=1")
    assert api.device()["state"] == "paused" and api.request("/healthz").status == 200
    hashes = api.summary()["coins"][0]["hashes"]
    supervisor.wait_for("WATCHDOG=1")
    assert api.summary()["coins"][0]["hashes"] == hashes

    card.cue("memory", 90)
    api.wait_hashing()
    api.lint_metrics()


def test_a_card_rests_below_its_own_limits_by_default(card):
    card.cue("memory_max", 95)
    card.cue("core", 90)
    miner, api = card.start()
    miner.wait_for("heat limits: core 91 °C, memory 93 °C")
    limits = [api.device()[f"{part}_limit_celsius"] for part in ("core", "junction", "memory")]
    assert limits == [91, None, 93]

    card.cue("core", 511)
    miner.wait_for("core temperature cannot be read, so its limit has no effect")
    assert "paused" not in miner.output
    wait_until(lambda: api.summary()["health_code"] == "sensor_lost", "a lost sensor")
    card.cue("core", 91)
    miner.wait_for("core at 91 °C; paused until it is down to 81 °C; check its fan")
    api.wait_state("paused")
    assert api.request("/healthz").status == 200
    assert "core at 91 °C" in api.wait_event("heat")["text"]

    card.cue("lost", 1)
    wait_until(lambda: api.request("/healthz").status == 503, "a pause with no end to be unhealthy")
    card.cue("core", 81)
    card.cue("lost", 0)
    api.wait_state("mining")
    wait_until(lambda: api.request("/healthz").status == 200)


def test_a_soak_rests_a_hot_card(card):
    card.cue("core", 91)
    card.cue("fail", 1)  # so the soak ends as soon as the card is given work
    soak = card.adit.start("check", "--only", "memory", "-d", "8a:00.0", "--duration", 40,
                           env=card.env)
    for _ in range(2):
        soak.wait_for("rounds 0.*91 C.*resting to cool")
    card.cue("core", 81)
    assert soak.wait() == 3
    assert "40 of 40 s" not in soak.output


def test_a_limit_can_be_turned_off(card):
    card.cue("core", 99)
    miner, api = card.start("--temp-limit", "off", "--mem-temp-resume", 70)
    miner.wait_for("heat limits: memory 95 °C")
    assert (api.device()["core_celsius"], api.device()["core_limit_celsius"]) == (99, None)
    card.cue("memory", 95)
    miner.wait_for("paused until it is down to 70 °C")
    assert "core at" not in miner.output


@pytest.mark.gpu
def test_a_real_cards_limits_lie_just_below_its_own(adit, gpu):
    """It only reads: the pool is a port of ours that never answers, so there is no work."""
    with socket.create_server(("127.0.0.1", 0)) as mute:
        miner = adit.start("-a", "autolykos2", "-u", WALLET, "-d", gpu, "--api", 0,
                           "-o", f"stratum+tcp://127.0.0.1:{mute.getsockname()[1]}")
        api = Api(miner)
        wait_until(lambda: api.device()["core_limit_celsius"], "the card's limits")
        device = api.device()
        miner.stop()
    print(miner.output)
    assert "heat limits: core" in miner.output and "paused" not in miner.output
    assert device["core_celsius"] < device["core_limit_celsius"]
    assert 78 <= device["core_limit_celsius"] <= 103
    if device["memory_celsius"] is not None:
        assert device["memory_celsius"] < device["memory_limit_celsius"] <= 110
    if device["backend"] == "cuda":
        told = subprocess.run([need_program("nvidia-smi"), "-q", "-d", "TEMPERATURE", "-i",
                               device["pci"]], capture_output=True, text=True).stdout
        print(told)
        assert 1 <= slowdown_in(told) - device["core_limit_celsius"] <= 8


def slowdown_in(told):
    """Ada and later cards state it as an offset from a margin to the present temperature."""
    figures = {name.strip(): int(value) for name, value in re.findall(r"GPU (.*): (-?\d+) C", told)}
    return figures.get("Slowdown Temp") or (
        figures["Current Temp"] + figures["T.Limit Temp"] - figures["Slowdown T.Limit Temp"])


def test_a_limit_without_a_sensor_is_pointed_out(adit):
    miner = adit.start("demo", "-d", "cpu", "--temp-limit", 80)
    miner.wait_for("warning: .*core temperature cannot be read, so its limit has no effect")


def test_pings_are_only_for_the_process_that_systemd_watches(adit):
    with contextlib.closing(Supervisor(f"@adit-test-{os.getpid()}", 0.1)) as supervisor:
        miner = adit.start("demo", "-d", "cpu", env={**supervisor.env, "WATCHDOG_PID": os.getpid()})
        assert "devices mining; autolykos2" in supervisor.wait_for("STATUS=")
        miner.wait_for("share accepted")
        assert miner.stop(signal.SIGTERM) == 0
        messages = supervisor.drain()
    assert messages[-1] == "STOPPING=1" and "WATCHDOG=1" not in messages


def test_intensity_leaves_the_processor_mostly_free(adit):
    """Load can only lower the share, so this bound holds on any machine."""
    miner = adit.start("demo", "-d", "cpu", "--threads", 1, "--intensity", "15%", "--api", 0)
    Api(miner).wait_hashing()
    began, used = time.monotonic(), miner.cpu_seconds()
    wait_until(lambda: miner.cpu_seconds() > used + 0.2)
    assert 0.2 / (time.monotonic() - began) < 0.35


def test_heat_ends_a_benchmark(card):
    card.cue("core", 99)
    result = card.adit.run("bench", "neptune", "-d", "8a:00.0", "--duration", 600, "--json",
                           env=card.env, status=3)
    assert re.search(f"{LABEL}: its core has reached 99 °C", result.stderr)
    assert '"error"' in result.stdout and "hashes_per_second" not in result.stdout
