"""adit mines through a seeded run of faults. It accounts for every share, is healthy only while it
earns, comes back to a sound first pool, and loses no block.

$ADIT_SEED picks another run.
"""

import os
import random
import re
import signal
import time
from collections import Counter

import pytest

from driver import wait_until
from ergo_node import CANDIDATE
from faults import DIFFICULTY, FAULTS, NODE_FAULTS, OUTAGES, FaultyNode, FaultyPool
from monitor import Api
from solo import NEVER, finish, start_ergo
from watched import WatchedMiner

SEED = int(os.environ.get("ADIT_SEED", 1))
VERDICTS = ("accepted", "stale", "rejected", "unanswered")

# Seconds. The limits have room for a busy machine.
POOL_TIMEOUT, POOL_RETURN = 1, 0.1
STALL_LIMIT = 10 * POOL_TIMEOUT + 4
RETURN_LIMIT = 32 * POOL_RETURN + 15  # the longest wait to return, and the longest to reconnect


class Oracle:
    """Holds adit's word on its health against what the pools know, at every look."""

    def __init__(self, miner, first, backup):
        self.miner, self.pools = miner, (first, backup)
        self.sound_since = time.monotonic()  # of the first pool; None while it is not
        self.looks = Counter()

    def look(self):
        now = time.monotonic()
        summary = self.miner.summary()
        self.code = summary["health_code"]
        self.first = summary["coins"][0]["sources"][0]
        self.looks[self.code or "healthy"] += 1
        unpaid_for = now - max(pool.paid_at for pool in self.pools)
        assert not summary["healthy"] or unpaid_for < STALL_LIMIT, "healthy, and earning nothing"
        self.at_home = summary["healthy"] and self.first["active"]
        if self.sound_since and now - self.sound_since > RETURN_LIMIT:
            assert self.at_home, f"the first pool is sound, and yet: {summary}"

    def until(self, condition, what, timeout=60):
        return wait_until(lambda: self.look() or condition(), what, timeout)

    def watch(self, seconds, condition, what):
        end = time.monotonic() + seconds

        def holds_to_the_end():
            assert condition(), what
            return time.monotonic() > end
        self.until(holds_to_the_end, what)


def stand_still(oracle, pool):
    """It is adit that stops, for longer than the time-out. The pool is not to blame."""
    seen = len(oracle.miner.process.lines)
    oracle.miner.process.popen.send_signal(signal.SIGSTOP)
    time.sleep(2 * POOL_TIMEOUT)
    oracle.miner.process.popen.send_signal(signal.SIGCONT)
    oracle.watch(0.3, lambda: oracle.at_home, "it left a sound pool")
    assert not any("silent" in line for line in oracle.miner.process.lines[seen:])


def endure(oracle, pool, backup, outage, alone):
    """With a backup the rig goes on earning. Without, it says why it does not, and keeps to it."""
    if alone:
        backup.refuse()
        backup.drop()
    began = time.monotonic()
    with pool.changed:
        lasting = outage(pool)
        code = next(lasting)
    if alone:
        oracle.until(lambda: oracle.code == code, code, STALL_LIMIT)
        oracle.watch(1, lambda: oracle.code, "healthy again, without having earned")
        backup.listen()
    else:
        oracle.until(lambda: backup.paid_at > began and not oracle.code, "the backup", STALL_LIMIT)
    with pool.changed:
        next(lasting, None)


def recover(oracle, pool, fault):
    """Waits for good shares on the pool's newest job, and for adit to say that all is well."""
    oracle.sound_since = time.monotonic()
    if pool.dice.random() < 0.5:  # else the miner must go on without repeating itself
        pool.new_job()
    goal = pool.answers["yes"] + 2
    oracle.until(lambda: pool.has_invalid or oracle.at_home and pool.answers["yes"] >= goal
                 and pool.shares[-1].terms.job is pool.job, f"shares after {fault.__name__}")
    assert not pool.invalid, f"after {fault.__name__}"


def schedule(dice, count, kinds, rare=()):
    """Every kind once, in random order, before any comes again; the rare, in every eighth round."""
    faults = []
    for turn in range(count):
        some = [*kinds, *(rare if turn % 8 == 0 else ())]
        faults += dice.sample(some, len(some))
    return faults[:count]


def settle(pools, miner):
    """Takes the pools away for good, and returns adit's totals once no share is left in flight."""
    def balanced():
        totals = miner.coin()
        return totals["verified"] == sum(totals[name] for name in VERDICTS) and totals

    for pool in pools:
        pool.refuse()
    wait_until(lambda: any(pool.drop() for pool in pools) or miner.device()["state"] == "idle",
               "the device to rest")
    return wait_until(balanced, "every verified share to get its verdict")


@pytest.mark.threads
@pytest.mark.parametrize("count", [len(FAULTS) + len(OUTAGES) + 1,
                                   pytest.param(900, marks=pytest.mark.long)])
def test_no_fault_spoils_a_share_or_hides_a_loss(adit, count):
    pool, backup = (FaultyPool(seed, difficulty=DIFFICULTY) for seed in (SEED, -SEED - 1000))
    with pool, backup:
        times = "--pool-timeout", POOL_TIMEOUT, "--pool-return", POOL_RETURN
        miner = WatchedMiner(adit, pool, *times, "-o", backup.url, *times)
        pool.wait_accepted()
        oracle = Oracle(miner, pool, backup)
        faults = schedule(pool.dice, count, FAULTS, [*OUTAGES, stand_still])
        for number, fault in enumerate(faults):
            oracle.sound_since = None
            if fault is stand_still:
                stand_still(oracle, pool)
            elif fault in OUTAGES:
                endure(oracle, pool, backup, fault, alone=number % 2)
            else:
                with pool.changed:
                    fault(pool, pool.wait(lambda: pool.clients[-1].login and pool.clients[-1]))
            recover(oracle, pool, fault)
        totals = settle((pool, backup), miner)
    assert miner.process.stop() == 0
    shares = {name: totals[name] for name in VERDICTS}
    answers, sent = pool.answers + backup.answers, len(pool.shares) + len(backup.shares)
    print(f"\nseed {SEED}: {dict(Counter(fault.__name__ for fault in faults))}\n"
          f"pool: {pool}\nbackup: {backup}\nanswers: {dict(answers)}\nadit: {shares}\n"
          f"looks at its health: {dict(oracle.looks)}")

    assert not pool.invalid and not backup.invalid
    assert totals["hardware_errors"] == 0
    assert totals["verified"] == sum(shares.values()) >= sent
    # An answer can be lost with its connection, but adit must not claim one that was never given.
    assert 0 < shares["accepted"] <= answers["yes"]
    assert 0 < shares["rejected"] <= answers["no"]
    assert shares["accepted"] + shares["rejected"] + shares["unanswered"] >= sent - answers["stale"]

    last_line = miner.process.lines[-1]
    final = {name: int(re.search(rf"{name} (\d+)", last_line)[1]) for name in ("verified", *shares)}
    # An idle device may still be verifying its last batches, whose shares have no pool to go to.
    late = final.pop("verified") - totals["verified"]
    assert late >= 0 and final == {**shares, "stale": shares["stale"] + late}
    assert not re.search(r"[\x00-\x09\x0b-\x1f]|^forged", miner.process.output, re.MULTILINE)


@pytest.mark.parametrize("count", [len(NODE_FAULTS), pytest.param(100, marks=pytest.mark.long)])
def test_no_fault_of_a_node_costs_a_block(adit, count):
    dice = random.Random(SEED)
    faults = schedule(dice, count, NODE_FAULTS)
    with FaultyNode(difficulty=NEVER, seed=SEED) as node:
        miner = start_ergo(adit, node, "--pool-timeout", POOL_TIMEOUT, "--api", 0)
        api = Api(miner)
        for fault in faults:
            with node.lock:
                node.hold_wins()
                node.difficulty = 100
                height = node.new_candidate(node.height + 1).height
                node.difficulty = NEVER
            nonce = miner.wait_for(rf'block {height} is not delivered yet.*"n":"(\w+)"')[1]
            lasting = fault(node)
            next(lasting)
            del node.always[CANDIDATE]
            time.sleep(dice.uniform(0, 1.5 * POOL_TIMEOUT))
            next(lasting, None)
            miner.wait_for(f"BLOCK FOUND at height {height}")
            assert node.blocks[-1].nonce == nonce, fault.__name__
            wait_until(lambda: api.summary()["healthy"], "health", RETURN_LIMIT)
        total = finish(miner, node)
    print(f"\nseed {SEED}: {dict(Counter(fault.__name__ for fault in faults))}\nadit: {total}")
    assert total["accepted"] == len(node.blocks) == count
    assert total["rejected"] == total["unanswered"] == 0
