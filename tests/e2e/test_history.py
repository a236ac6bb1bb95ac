"""The events, the totals that outlast a run, and the file that holds them."""

import json
import resource
import shutil
import signal
import stat

import pytest

from driver import ROOT, wait_until
from ergo_node import ErgoNode
from monitor import Api
from pool import WALLET
from pool_miner import finish, mine
from solo import start_ergo

SAMPLE = ROOT / "tests/fixtures/state-1.json"


def start(adit, pool, *flags, **options):
    miner = mine(adit, pool.url, "--api", 0, "--table-limit", 1, *flags, **options)
    miner.api = Api(miner, "token")
    miner.api.summary()
    return miner


def file_of(miner):
    return miner.wait_for(r"  state +(\S.*)")[1]


def test_totals_and_events_outlast_a_stop_and_a_crash(adit, make_pool, state_folder):
    pool = make_pool(difficulty=30)
    first = start(adit, pool)
    first.wait_for("share accepted")
    counts = finish(first)
    second = start(adit, pool)
    second.wait_for("share accepted")

    def shares_of_earlier_runs():
        summary = second.api.summary()
        (total,), (coin,) = summary["totals"]["coins"], summary["coins"]
        return total["accepted"] - coin["accepted"]

    pool.set_difficulty(10**9)
    pool.new_job()
    wait_until(lambda: shares_of_earlier_runs() == counts["accepted"], "the totals to add up")
    (path,) = state_folder.glob("*.json")
    wait_until(lambda: json.loads(path.read_text())["totals"]["starts"] == 2, "a save")
    second.stop(signal.SIGKILL)

    third = start(adit, pool)
    history = third.api.history()
    assert third.stop() == 0  # a save in progress has a file that comes and goes
    assert [event["kind"] for event in history["events"] if event["kind"] != "tuning"] == [
        "start", "stop", "start", "crash", "start"]
    assert history["totals"]["starts"] == 3
    assert history["totals"]["coins"][0]["accepted"] >= counts["accepted"]
    assert {stat.S_IMODE(file.stat().st_mode) for file in state_folder.iterdir()} == {0o600}


def test_a_night_of_trouble_is_told_without_secrets(adit, make_pool, state_folder):
    pool, backup = make_pool(difficulty=30), make_pool(difficulty=30, seed=2)
    pool.handlers["mining.submit"] = lambda client, request: pool.reject(
        client, request, 20, f"no luck for {request['params'][0]} with open-sesame")
    miner = start(adit, pool, "-p", "open-sesame", "--pool-return", 0.2, "-o", backup.url,
                  "--api-token", "token", "--api-control")
    assert "no luck for * with *" in miner.api.wait_event("rejects")["text"]
    pool.handlers["mining.submit"] = pool.on_submit
    pool.refuse()  # or it could be back, and trusted again, before the backup has given work
    pool.drop()
    miner.wait_for("switching to")
    pool.listen()
    assert backup.url.split("//")[1] in miner.api.wait_event("failover")["text"]
    backup.close()
    miner.api.wait_event("return")
    for order in "pause", "resume":
        miner.api.request(f"/api/v1/{order}", "POST")
        assert "by the API" in miner.api.wait_event(order)["text"]
    pool.close()
    assert "127.0.0.1" in miner.api.wait_event("unhealthy")["text"]
    assert miner.stop() == 0
    (path,) = state_folder.glob("*.json")
    text = path.read_text()
    assert "no luck" in text
    assert not any(secret in text for secret in (WALLET[:12], "sesame", "token"))


def test_a_block_is_an_event_and_a_total(adit):
    with ErgoNode(difficulty=300) as node:
        api = Api(start_ergo(adit, node, "--api", 0, "--table-limit", 1))
        event = api.wait_event("block")
        assert "BLOCK FOUND" in event["text"] and event["level"] == "good"
        assert abs(event["time"] - api.summary()["time"]) < 120
        wait_until(lambda: api.summary()["totals"]["coins"][0]["blocks_found"], "the total")


def test_two_miners_keep_apart_and_each_finds_its_own_again(adit, make_pool):
    pools = [make_pool(difficulty=10**9), make_pool(difficulty=10**9)]
    miners = [start(adit, pool) for pool in pools]
    files = [file_of(miner) for miner in miners]
    assert files[0] != files[1]
    refusal = mine(adit, pools[0].url, "--state", files[0])
    assert refusal.wait() == 2 and "another adit is using" in refusal.output
    assert [miner.stop() for miner in miners] == [0, 0]
    assert file_of(start(adit, pools[1])) == files[1]
    assert file_of(start(adit, pools[0], "--intensity", "10%", "-p", "new")) == files[0]


def test_format_1_opens_whole(adit, pool, tmp_path):
    sample, path = json.loads(SAMPLE.read_text()), shutil.copy(SAMPLE, tmp_path / "mine.json")
    miner = start(adit, pool, "--state", path)
    counts = finish(miner)
    saved = json.loads(path.read_text())
    assert saved["events"][:4] == sample["events"] and saved["samples"] == sample["samples"]
    before, after = sample["totals"]["coins"][0], saved["totals"]["coins"][0]
    shares = {name: before[name] + counts[name] for name in ("accepted", "unanswered")}
    assert after == {**before, **shares, "hashes": after["hashes"]}
    assert after["hashes"] >= before["hashes"]
    assert [saved["totals"][name] for name in ("since", "starts", "joules")] == [
        1789900000, 4, 18000000]


@pytest.mark.parametrize("damage, words", [
    (lambda text: text[:400], "it is damaged"),
    (lambda text: '{"adit_s', "it is damaged"),
    (lambda text: "\0" * 400, "it is damaged"),
    (lambda text: "", "it is damaged"),
    (lambda text: text + " " * (3 << 20), "it is damaged"),
    (lambda text: text.replace("4400", "-1"), "its totals are damaged"),
    (lambda text: text.replace('state": 1', 'state": 2'), "a later adit wrote it, in format 2"),
], ids=["cut", "cut early", "zeros", "empty", "huge", "negative", "later"])
def test_a_damaged_file_is_set_aside(adit, pool, tmp_path, damage, words):
    path, text = tmp_path / "mine.json", damage(SAMPLE.read_text())
    path.write_text(text)
    miner = start(adit, pool, "--state", path)
    totals = miner.api.summary()["totals"]
    assert miner.stop() == 0 and words in miner.output
    assert totals["starts"] == 1 and totals["joules"] == 0
    assert [aside.read_text() for aside in tmp_path.glob("mine.json.aside-*")] == [text]


@pytest.mark.parametrize("text", ['{"algo": "ergo"}', '{"algo": ', "notes\n", "notes\n" * 2**19],
                         ids=["json", "broken json", "text", "huge"])
def test_a_file_of_another_kind_is_refused_and_left_alone(adit, pool, tmp_path, text):
    (tmp_path / "adit.json").write_text(text)
    for name in "adit.json", ".":
        miner = mine(adit, pool.url, "--state", name)
        assert miner.wait() == 2 and "is not a state file" in miner.output
    assert [path.name for path in tmp_path.iterdir()] == ["adit.json"]
    assert (tmp_path / "adit.json").read_text() == text


def test_a_disk_that_takes_nothing_stops_no_mining_and_loses_no_file(adit, pool, tmp_path):
    def fill_the_disk():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (600, 600))

    path = shutil.copy(SAMPLE, tmp_path / "mine.json")
    miner = start(adit, pool, "--state", path, preexec_fn=fill_the_disk)
    miner.wait_for("share accepted")
    assert miner.stop() == 0 and f"warning: cannot write {path}" in miner.output
    assert path.read_text() == SAMPLE.read_text() and len(list(tmp_path.iterdir())) == 2

    miner = start(adit, pool, "--state", path / "below-a-file")
    miner.wait_for("share accepted")
    assert "warning: the history will not outlast this run" in miner.output


def test_only_real_mining_keeps_state(adit, pool, state_folder, tmp_path):
    (tmp_path / "adit.json").write_text('{"state": "off"}')
    assert start(adit, pool, "-c", tmp_path / "adit.json").stop() == 0
    assert mine(adit, pool.url, "--dry-run").wait() == 0
    demo = Api(adit.start("demo", "-d", "cpu", "--threads", 1, "--api", 0))
    demo.wait_event("start")
    assert not state_folder.exists() and len(list(tmp_path.iterdir())) == 1
