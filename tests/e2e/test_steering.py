"""Each card's own settings, pause and resume, and SIGHUP."""

import json
import os
import signal
import termios

import pytest

from driver import wait_until
from monitor import Api
from pool import WALLET
from solo import NEVER
from test_console import on_a_terminal, read_until
from test_contract import small  # noqa: F401 (a fixture)

CPU = ("-d", "cpu", "--threads", 1, "--table-limit", 1)
CONTROL = ("--api", 0, "--api-token", "token", "--api-control")
DRY_RUN = ("-o", "127.0.0.1:1", "-u", WALLET, "-a", "ergo", "-d", "cpu", "--dry-run")


def test_each_card_mines_its_own_coin_in_its_own_way(adit, pocl):
    api = Api(adit.start("demo", "-a", "ergo+neptune", "-d", f"cpu,{pocl}", "--threads", 1,
                         "--card-coins", "ergo,neptune", "--table-limit", "1,-",
                         "--intensity", "50,-", "--api", 0))
    api.wait_hashing(0)
    api.wait_hashing(1)
    summary = api.summary()
    seen = {device["backend"]: ([coin["hashes"] > 0 for coin in device["coins"]],
                                device["duty_ratio"]) for device in summary["devices"]}
    assert seen == {"cpu": ([True, False], 0.5), "opencl": ([False, True], 1)}
    assert summary["healthy"]


def test_a_benchmark_takes_a_value_for_each_card(adit):
    line = ("bench", "neptune", "-d", "cpu", "--kernel")
    assert "--kernel takes one of" in adit.run(*line, "others=nonesuch", status=2).stderr
    assert "has 2 entries for 1 device" in adit.run(*line, "-,-", status=2).stderr


@pytest.mark.parametrize("flag, value, words", [
    ("--temp-limit", "70,80", "has 2 entries for 1 device"),
    ("--temp-limit", "70,,80", "cannot be read at entry 2"),
    ("--temp-limit", "70,0a:00.0=80", "cannot be read at entry 2"),
    ("--temp-limit", "70,800", r"from 20 to 130"),
    ("--temp-limit", "a:0=70,0a:00.0=80", "names one card in entries 1 and 2"),
    ("--temp-limit", ",".join(["70"] * 65), "limit of 64 entries"),
    ("--kernel", "others=nonesuch", "--kernel takes one of"),
    ("--tune", "others=nonesuch=1,other=2", "CPU"),
    ("--core-offset", "-1e3", "from -10000 to 10000"),
    ("--power-limit", "80%%", "whole number"),
    ("--card-coins", "neptune", "which -a does not"),
    ("--api-control", "--api=0", "needs --api, and --api-token")])
def test_mistakes(adit, flag, value, words):
    assert words in adit.run(*DRY_RUN, flag, value, status=2).stderr


def test_a_file_gives_lists_and_addresses(adit, tmp_path):
    def read(text, status):
        (tmp_path / "adit.json").write_text(text)
        return adit.run("-c", "adit.json", *DRY_RUN, status=status)

    shown = read('{"fan": {"0a:00.0": 70, "others": null}, "no-prebuild": [true]}', 0).stdout
    assert "fan 0a:00.0=70,others=-" in shown and "--fan names 0a:00.0, which is not" in shown
    assert "line 4: unknown" in read('{"fan": {\n"a:0": 70,\n"b:0": 60},\n"wroker": 1}', 2).stderr
    assert 'line 1: "fan"' in read('{"fan": {"a:0": [70]}}', 2).stderr


def test_the_api_pauses_and_resumes(adit, make_pool):
    # With claims to verify, a device can be paused before it has counted its last batch.
    pool = make_pool(difficulty=10**7)
    miner = adit.start("-a", "ergo", "-o", pool.url, "-u", WALLET, *CPU, *CONTROL)
    api = Api(miner, "token")
    api.wait_hashing()
    for path, headers, status in [
            ("/api/v1/pause", {}, 401),
            ("/api/v1/pause", {"Authorization": "Bearer other"}, 403),
            ("/api/v1/pause", {**api.headers, "Origin": "http://elsewhere.invalid"}, 403),
            ("/api/v1/pause", {**api.headers, "Sec-Fetch-Site": "cross-site"}, 403),
            ("/api/v1/pause?device=63", None, 404),
            ("/api/v1/pause?devise=0", None, 404)]:
        assert api.request(path, "POST", headers).status == status
    assert api.request("/api/v1/pause").status == 405
    consent = api.request("/api/v1/pause", "OPTIONS", {"Origin": "http://elsewhere.invalid"})
    assert "Access-Control-Allow-Origin" not in consent.headers
    assert api.summary()["api_control"] and not api.device()["paused_by_owner"]

    answer = api.request("/api/v1/pause", "POST", {**api.headers, "Origin": api.url[:-1]})
    assert json.loads(answer.text)["devices"][0]["paused_by_owner"]
    api.wait_state("paused")
    miner.wait_for(f"new job {pool.new_job().id}")
    hashes = api.device()["coins"][0]["hashes"]
    miner.wait_for(f"new job {pool.new_job().id}")
    assert api.request("/healthz").status == 200 and api.device()["coins"][0]["hashes"] == hashes
    assert api.request(f"/api/v1/resume?device={api.device()['index']}", "POST").status == 200
    miner.wait_for("resumed by the API")
    api.wait_hashing()


def test_the_token_alone_gives_no_control(adit):
    api = Api(adit.start("demo", *CPU, *CONTROL[:-1]), "token")
    assert api.request("/api/v1/pause", "POST").status == 403
    assert not api.summary()["api_control"] and not api.device()["paused_by_owner"]


def test_keys_and_the_terminal_given_back(adit):
    def echoes():
        return bool(termios.tcgetattr(terminal)[3] & termios.ECHO)

    index = str(adit.json("devices")["devices"][-1]["index"]).encode()
    with on_a_terminal(adit, keys=True) as (process, terminal):
        read_until(terminal, b"p pauses the rig")
        assert not echoes()
        for key, words in [(b"p", b"the rig: paused by a key"), (index, index + b": resumed"),
                           (index, index + b": paused"), (b"R", b"the rig: resumed by a key")]:
            terminal.write(key)
            read_until(terminal, words)
        terminal.write(b"\x03")
        assert process.wait(60) == 0 and echoes()


def test_sighup_changes_pools_unless_the_file_is_bad(adit, make_pool, tmp_path):
    def reload(text, words):
        config.write_text(text)
        miner.popen.send_signal(signal.SIGHUP)
        miner.wait_for(words)

    def settings(pool, **more):
        return json.dumps({"algo": "ergo", "url": pool.url, "user": WALLET, **more})

    first, second = make_pool(difficulty=50), make_pool(difficulty=50, seed=2)
    config = tmp_path / "adit.json"
    config.write_text(settings(first))
    miner = adit.start("-c", config, *CPU, start_new_session=True)
    miner.wait_for("share accepted")

    reload("{", "nothing has changed: .*line 1")
    reload(settings(second, user=WALLET[:-1] + "B"), "nothing has changed")
    reload(settings(second, algo="neptune"), "nothing has changed")
    reload(settings(first, intensity=50), '"intensity" takes effect at the next start')
    assert len(first.clients) == 1 and not second.clients

    reload(settings(second, worker="moved"), "the pools have changed")
    wait_until(lambda: second.shares, "a share at the new pool")
    assert second.clients[0].login == f"{WALLET}.moved"
    reload(settings(first), "the pools have changed")
    wait_until(lambda: len(first.clients) == 2, "the first pool again")
    assert miner.stop() == 0 and "share rejected" not in miner.output


def test_sighup_keeps_the_table(small, make_pool, tmp_path):
    def name_a_new_pool():
        url = make_pool(difficulty=NEVER).url
        (tmp_path / "adit.json").write_text(json.dumps({"algo": "ergo", "url": url, "user": "a"}))

    name_a_new_pool()
    miner = small.start("-c", "adit.json", *CPU[:4], "--no-prebuild", "--api", 0,
                        start_new_session=True)
    api = Api(miner)
    api.wait_hashing()
    built = api.device()["table_seconds"]
    name_a_new_pool()
    miner.popen.send_signal(signal.SIGHUP)
    miner.wait_for("the pools have changed")
    miner.wait_for("new job")
    api.wait_hashing()
    assert api.device()["table_seconds"] == built > 0


def test_sighup_on_a_terminal_rereads_until_it_closes(adit, pool, tmp_path):
    (tmp_path / "adit.json").write_text(json.dumps({"algo": "ergo", "url": pool.url, "user": "a"}))
    with on_a_terminal(adit, "-c", "adit.json", command="mine") as (process, terminal):
        read_until(terminal, b"new job")
        os.kill(process.pid, signal.SIGHUP)
        read_until(terminal, b"the pools are the same")
        terminal.close()
        assert process.wait(60) == 0
