"""The loopback pool must catch every kind of bad share, or the tests built on it prove nothing."""

import itertools
import json
import socket
import ssl

import pytest

import autolykos
from dialects import DIALECTS
from driver import TIMEOUT


class ToyMiner:
    """Just enough of a client to send the pool whatever share a test wants."""

    def __init__(self, pool, tls=None):
        connection = socket.create_connection((pool.host, pool.port), TIMEOUT)
        if tls:
            connection = tls.wrap_socket(connection, server_hostname="localhost")
        with connection:
            self.stream = connection.makefile("rwb")
        self.pool = pool
        self.heard = {}
        self.prefix = self.call("mining.subscribe", "toy")["result"][1]
        self.call("mining.authorize", "rig", "x")
        while "mining.notify" not in self.heard:
            self.read()

    def read(self):
        message = json.loads(self.stream.readline())
        self.heard[message.get("method")] = message.get("params")
        return message

    def send(self, method, *params):
        self.stream.write(json.dumps({"id": 7, "method": method, "params": params}).encode())
        self.stream.write(b"\n")
        self.stream.flush()

    def call(self, method, *params):
        self.send(method, *params)
        return next(message for message in iter(self.read, None) if message["id"] == 7)

    def find(self, meets=True, factor=1):
        """The parameters of a share that meets the last job's target, or of one that misses."""
        if self.pool.dialect.brief:
            job_id, msg, height, _ = self.heard["mining.notify"]
            target = "0x" + self.heard["mining.set_target"][0]
        else:
            job_id, height, msg, _, _, _, target, _, _ = self.heard["mining.notify"]
        for counter in itertools.count():
            suffix = f"{counter:016x}"[len(self.prefix):]
            hit = autolykos.hit(height, bytes.fromhex(msg), bytes.fromhex(self.prefix + suffix))
            if (hit < int(str(target), 0) * factor) == meets:
                share = ["rig", job_id, suffix, "undefined", self.prefix + suffix]
                return share[:3] if self.pool.dialect.brief else share

    def verdict(self, params):
        before = len(self.pool.shares)
        self.send("mining.submit", *params)
        return self.pool.wait(lambda: self.pool.shares[before:])[0].verdict


@pytest.mark.parametrize("name", DIALECTS)
def test_each_dialect_judges_by_the_target_that_it_sent(make_pool, name):
    miner = ToyMiner(make_pool(name, difficulty=4))
    factor = miner.heard["mining.set_difficulty"][0] if DIALECTS[name].sends_network_target else 1
    share = miner.find(factor=factor)
    assert miner.verdict(share) == "accepted"
    assert miner.verdict(share) == "duplicate"
    assert miner.verdict(miner.find(meets=False, factor=factor)) == "above target"


def test_lithos_answers_a_duplicate_with_a_new_prefix_and_the_same_job(make_pool):
    miner = ToyMiner(make_pool("lithos", difficulty=4))
    share = miner.find()
    assert miner.call("mining.submit", *share)["result"]
    miner.send("mining.submit", *share)
    prefix, job = miner.read(), miner.read()
    assert prefix["method"] == "mining.set_extranonce" and prefix["params"][0] != miner.prefix
    assert job["params"][0] == share[1]


@pytest.mark.parametrize("position, spoil, verdict", [
    (0, lambda login: "another", "unauthorized"),
    (1, lambda job: job + "0", "unknown job"),
    (2, lambda suffix: suffix[1:], "wrong prefix"),
    (3, lambda ntime: "", "malformed"),
    (4, lambda nonce: "0000" + nonce[4:], "wrong prefix"),
    (4, lambda nonce: "0x" + nonce, "malformed"),
])
def test_each_parameter_of_a_share_is_checked(make_pool, position, spoil, verdict):
    pool = make_pool(difficulty=4)
    miner = ToyMiner(pool)
    share = miner.find()
    share[position] = spoil(share[position])
    assert miner.verdict(share) == verdict
    with pytest.raises(AssertionError, match=verdict):
        pool.wait_accepted()


@pytest.mark.parametrize("name, newer_jobs, verdict", [
    ("miningcore", 3, "accepted"), ("miningcore", 4, "stale"), ("lithos", 1, "stale")])
def test_jobs_go_stale(make_pool, name, newer_jobs, verdict):
    pool = make_pool(name, difficulty=4)
    miner = ToyMiner(pool)
    for _ in range(newer_jobs):
        pool.new_block()
    assert miner.verdict(miner.find(meets=False)) == "above target"
    assert miner.verdict(miner.find()) == verdict


def test_a_new_prefix_counts_from_the_next_job(make_pool):
    pool = make_pool("nicehash", difficulty=4)
    miner = ToyMiner(pool)
    pool.set_prefix("ab")
    assert miner.read()["params"] == ["ab", 7]
    assert miner.verdict(miner.find()) == "accepted"
    pool.new_job()
    while miner.read().get("method") != "mining.notify":
        pass
    assert miner.verdict(miner.find()) == "wrong prefix"
    miner.prefix = "ab"
    assert miner.verdict(miner.find()) == "accepted"


def test_tls(make_pool, make_certificate):
    certificate = make_certificate()
    pool = make_pool(difficulty=4, tls=certificate.context)
    miner = ToyMiner(pool, ssl.create_default_context(cafile=certificate.path))
    assert miner.call("mining.submit", *miner.find())["result"] is True


def test_dropping_and_refusing(pool):
    miner = ToyMiner(pool)
    pool.send(b"last words")
    pool.drop()
    assert miner.stream.read() == b"last words"
    pool.refuse()
    with pytest.raises(ConnectionRefusedError):
        ToyMiner(pool)
    pool.listen()
    miner = ToyMiner(pool)
    pool.drop(reset=True)
    with pytest.raises(ConnectionResetError):
        miner.read()
