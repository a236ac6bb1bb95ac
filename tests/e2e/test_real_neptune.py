"""adit mines on Neptune's real node, which `make test-nodes` builds.

All the tests share one node. Each block is 6% harder than the last, so they mine few to spare.
"""

import re
import time

import pytest

from driver import free_port, wait_until
from neptune_chain import COIN
from neptune_client import check_connection_limit, check_json_rpc, check_own_port
from neptune_real import RealNode
from solo import on

pytestmark = pytest.mark.long

FOUND = r"BLOCK FOUND at height (\d+), reward ([\d.]+) NPT, id ([0-9a-f]{80})"
MINING_TIMEOUT = 240


@pytest.fixture(scope="module")
def running_node(tmp_path_factory):
    with RealNode(tmp_path_factory.mktemp("neptune")) as node:
        node.wait_for_proposal()
        node.address = node.call("personal_generateAddress", "Generation")["address"]
        yield node


@pytest.fixture
def node(running_node, tmp_path, request):
    (tmp_path / "address.txt").write_text(running_node.address + "\n")
    running_node.wait_for_proposal()
    yield running_node
    request.node.add_report_section("teardown", "the node's last lines",
                                    running_node.process.tail())


def mine(adit, url, *options):
    return adit.start("-a", "neptune", "-o", url, "-u", "@address.txt", *options, *on("cpu"))


def start_relay(adit, node):
    """The process, and the URL for its rigs."""
    listen = f"127.0.0.1:{free_port()}"
    relay = adit.start("relay", "-o", node.own_url, "--listen", listen)
    relay.wait_for(re.escape(listen))
    return relay, f"http://{listen}"


def found(*miners):
    """(height, reward, id) of each block that they claim."""
    return [(int(height), float(reward), id) for miner in miners
            for height, reward, id in re.findall(FOUND, miner.output)]


def wait_found(node, miners, each=1, together=0):
    """Waits for that many more blocks."""
    before = [len(found(miner)) for miner in miners]

    def enough():
        node.revive()
        for miner in miners:
            assert miner.running, miner.tail()
        gains = [len(found(miner)) - count for miner, count in zip(miners, before)]
        return min(gains) >= each and sum(gains) >= together
    wait_until(enough, "blocks", MINING_TIMEOUT)


class Ledger:
    """What the node's chain and wallet gain from now on."""

    def __init__(self, node):
        self.node = node
        self.transaction = node.wait_for_proposal()["kernel"]["body"]["transaction_kernel"]
        self.height, self.balance = node.height(), node.balance()

    def settle(self, *processes, rivals=False):
        """Stops them, and returns the heights of the blocks that they claim. The wallet also
        composes, so it gets a block's whole coinbase only if it gets the guesser's part.
        `rivals` share no relay, so the node may take a block from each at one height."""
        for process in processes:
            assert process.stop() == 0
            assert self.node.cookie.hex() not in process.output
            assert not re.search("rejected [1-9]|hardware errors [1-9]", process.output)
        blocks = found(*processes)
        for height, reward, _ in blocks:
            assert height > self.height and reward == pytest.approx(self.transaction["fee"] / COIN)
            assert self.node.call("archival_getBlockDigest", height)["digest"] in [
                id for at, _, id in blocks if at == height]
        wait_until(lambda: self.node.balance() - self.balance == self.transaction["coinbase"] * (
            self.node.height() - self.height), "the wallet to be paid")
        for claims in map(found, processes) if rivals else [blocks]:
            assert len({height for height, _, _ in claims}) == len(claims)
        return sorted(height for height, _, _ in blocks)


def let_the_proposal_age(node):
    """A proposal of this very moment leaves no room for later stamps."""
    stamp = node.wait_for_proposal()["kernel"]["header"]["timestamp"]
    time.sleep(max(0, stamp / 1000 + 3 - time.time()))


def test_twenty_blocks_are_mined_through_the_own_port(adit, node):
    ledger = Ledger(node)
    let_the_proposal_age(node)
    miner = mine(adit, node.own_url)
    wait_found(node, [miner], 20)
    miner.wait_for(f"block {ledger.height + 1} is confirmed")
    heights = ledger.settle(miner)
    assert heights[:20] == list(range(ledger.height + 1, ledger.height + 21))
    assert any(map(node.is_restamped, heights))


def test_no_restamp_keeps_the_composers_stamp(adit, node):
    ledger = Ledger(node)
    let_the_proposal_age(node)
    miner = mine(adit, node.own_url, "--no-restamp")
    wait_found(node, [miner], 2)
    assert not any(map(node.is_restamped, ledger.settle(miner)))


def test_two_rigs_mine_twenty_blocks_through_the_relay(adit, node):
    ledger = Ledger(node)
    let_the_proposal_age(node)
    relay, url = start_relay(adit, node)
    rigs = [mine(adit, url), mine(adit, url)]
    wait_found(node, rigs, together=20)
    wait_until(lambda: any(" is confirmed" in rig.output for rig in rigs), "a confirmation")
    assert any(map(node.is_restamped, ledger.settle(*rigs, relay)))


def test_the_json_rpc_port_gets_the_two_ways_out(adit, node):
    miner = mine(adit, node.url)
    wait_until(lambda: "neptune://" in miner.output and "adit relay" in miner.output, "the advice")
    assert not found(miner)


def test_the_node_answers_as_recorded(adit, node):
    """The very checks that the stand-in passes."""
    if node.height() < 2:
        miner = mine(adit, node.own_url)
        wait_found(node, [miner], 2)
        miner.stop()
        node.wait_for_proposal()
    check_own_port(node.own_port, node.cookie)
    check_json_rpc(node.port)
    check_connection_limit(node.own_port)


def test_both_ways_ride_out_a_restart(adit, node):
    ledger, cookie = Ledger(node), node.cookie
    relay, url = start_relay(adit, node)
    miners = [mine(adit, node.own_url), mine(adit, url)]
    wait_found(node, miners)
    node.stop()
    node.start()
    node.wait_for_proposal()
    height = node.height()
    wait_until(lambda: not node.revive() and all(max(found(m))[0] > height for m in miners),
               "a block from each after the restart", MINING_TIMEOUT)
    assert node.cookie != cookie
    ledger.settle(*miners, relay, rivals=True)
