"""A card's fault spoils its driver for the life of the process, so adit starts itself again."""

import json
import re
import signal
import subprocess
from pathlib import Path

import pytest

from driver import wait_until
from ergo_node import CANDIDATE, ErgoNode
from monitor import Api
from solo import KEPT, NEVER
from test_unattended import LABEL, card, supervisor  # noqa: F401

RESTARTING = "restarting adit"
SMALL = "-a", "autolykos2", "--table-limit", 1, "--api", 0


@pytest.fixture
def rig(card):  # noqa: F811
    return card


def strike(rig, miner, cue, words):
    rig.cue(cue, 1)
    miner.wait_for(words)
    rig.cue(cue, 0)


def test_a_restart_keeps_the_totals_the_port_and_the_secrets(rig, pool, supervisor):  # noqa: F811
    with subprocess.Popen(["echo", "from-a-pipe"], stdout=subprocess.PIPE) as login:
        miner = rig.adit.start(*SMALL, "-d", "8a:00.0", "-o", pool.url, "-u", "@/dev/stdin",
                               "-p", "hunter2", "--api-token", "t0ken", stdin=login.stdout,
                               env={**rig.env, **supervisor.env})
    api = Api(miner, "t0ken")
    before = wait_until(lambda: (now := api.summary())["coins"][0]["accepted"] >= 3 and now)
    pool.refuse()  # the open connection stays, and the next process gets none
    strike(rig, miner, "fail", rf"{LABEL}: restarting the process in 1 s \(try 1 of 5\)")
    miner.wait_for(RESTARTING)
    assert Api(miner, "t0ken").port == api.port
    miner.wait_for(f"{LABEL}: recovered")

    after = api.summary()
    assert after["uptime_seconds"] > before["uptime_seconds"] and api.device()["restarts"] == 1
    for name in "accepted", "verified", "hashes":
        assert after["coins"][0][name] >= before["coins"][0][name]
    assert after["coins"][0]["sources"][0]["jobs"] == 1
    totals = after["totals"]
    assert (totals["starts"], totals["coins"][0]["accepted"]) == (1, after["coins"][0]["accepted"])
    api.wait_event("recovery")
    kinds = [event["kind"] for event in api.history()["events"]]
    assert kinds.count("start") == 2 and "fault" in kinds and "crash" not in kinds
    for name in "cmdline", "environ":
        assert not re.search(b"hunter2|t0ken", Path(f"/proc/{miner.pid}/{name}").read_bytes())
    assert Path(f"/proc/{miner.pid}/comm").read_text() == "adit\n"
    assert "STOPPING=1" not in supervisor.drain()

    pool.listen()
    again = pool.wait_login(2)
    assert (again.login, again.password) == ("from-a-pipe", "hunter2")
    wait_until(lambda: api.request("/healthz").status == 200)
    assert miner.stop(signal.SIGTERM) == 0 and miner.output.count("total autolykos2") == 1


class Settings:
    """A config file and its login file, for a miner that rereads them."""

    def __init__(self, rig, folder, pool):
        self.config, self.login = folder / "adit.json", folder / "login.txt"
        self.write(pool, "first")
        self.miner = rig.adit.start(*SMALL, "-d", "8a:00.0", "-c", self.config, env=rig.env,
                                    start_new_session=True)
        self.api = Api(self.miner)
        self.miner.wait_for(f"{LABEL}: share accepted")

    def write(self, pool, login):
        self.config.write_text(json.dumps({"url": pool.url, "user": f"@{self.login}"}))
        self.login.write_text(login)

    def reload(self, words):
        self.miner.popen.send_signal(signal.SIGHUP)
        self.miner.wait_for(words)


def test_a_restart_keeps_the_settings_that_were_last_accepted(rig, make_pool, tmp_path):
    first, second = make_pool(), make_pool(seed=2)
    settings = Settings(rig, tmp_path, first)
    settings.write(second, "accepted")
    settings.reload("the pools have changed")
    second.wait_login()
    settings.config.write_text("{")
    settings.reload("nothing has changed")
    settings.login.unlink()
    strike(rig, settings.miner, "fail", "restarting the process")
    settings.miner.wait_for(f"{LABEL}: recovered")
    assert second.wait_login(2).login == "accepted" and len(first.clients) == 1


def test_an_abort_loses_neither_the_reload_before_it_nor_one_within_it(rig, make_pool, tmp_path):
    first, second = make_pool(), make_pool(seed=2)
    settings = Settings(rig, tmp_path, first)
    settings.reload("the pools are the same")
    strike(rig, settings.miner, "abort", "the process was aborted")
    settings.write(second, "meanwhile")
    settings.miner.popen.send_signal(signal.SIGHUP)
    assert Api(settings.miner).port == settings.api.port
    assert second.wait_login().login == "meanwhile"


def test_a_card_that_fails_in_every_process_is_left_out(rig, pool):
    miner = rig.adit.start(*SMALL, "-d", "8a:00.0,cpu", "--threads", 1, "-o", pool.url, "-u", "rig",
                           "--watchdog-timeout", 6, env=rig.env)
    miner.wait_for(f"{LABEL}: passed")
    miner.wait_for(f"{LABEL}: share accepted")
    rig.cue("fail", 1)
    for attempt in range(5):
        miner.wait_for(f"restarting the process in {0.1 * 2**attempt:.3g} s")
    miner.wait_for(f"{LABEL}: dropped")
    miner.wait_for(RESTARTING)
    api = Api(miner)
    miner.wait_for("share accepted")
    summary = api.summary()
    assert [device["state"] for device in summary["devices"]] == ["failed", "mining"]
    assert summary["health_code"] == "device_failed" and "left out" in summary["health_reason"]
    assert miner.stop() == 0 and miner.output.count(RESTARTING) == 6


def test_a_hang_and_an_abort_are_survived(rig):
    rig.start()[0].stop()  # PoCL compiles within first launches, and this time-out is short
    miner, api = rig.start("--watchdog-timeout", 3)
    strike(rig, miner, "hang", f"error: {LABEL}: hung: no progress for 3 s")
    miner.wait_for(f"{LABEL}: recovered")
    miner.wait_for("share accepted")
    strike(rig, miner, "abort", r"the process was aborted.*try 1 of 5")
    miner.wait_for("share accepted")
    assert api.device()["restarts"] == 1
    assert miner.stop(signal.SIGABRT) == -signal.SIGABRT


def test_the_restart_waits_for_a_block(rig):
    with ErgoNode(difficulty=20) as node:
        node.difficulty = NEVER
        node.hold_wins()
        miner = rig.adit.start(*SMALL, "-d", "8a:00.0", "-o", node.url, "--watchdog-timeout", 12,
                               env=rig.env)
        command = miner.wait_for(KEPT)[1]
        strike(rig, miner, "fail", "restarting the process in 0.2 s")
        node.wait_requests(CANDIDATE, 6)
        assert RESTARTING not in miner.output
        del node.always[CANDIDATE]
        miner.wait_for(RESTARTING)
        assert node.blocks[0].nonce in command
        miner.wait_for(f"{LABEL}: recovered")
        assert miner.stop() == 0 and "blocks found 1," in miner.lines[-1]
