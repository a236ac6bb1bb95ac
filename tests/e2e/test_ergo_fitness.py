"""Which Ergo nodes adit mines for, and what it says of the others."""

import re
import time

import pytest

from driver import wait_until
from ergo_node import (CANDIDATE, INFO, KEY, REWARD_ADDRESS, ErgoNode, address, error, reply,
                       reward_address)
from http_node import hang_up
from monitor import Api
from solo import NEVER, finish, start_ergo

OTHER_KEY = bytes.fromhex("0235e73e4661a84314ee5d48b552a197a67631c2b6469d6db097b1ac3ebbff6c87")
OTHER = address(OTHER_KEY)
HIDDEN = (404, "<html>Not Found")


@pytest.fixture
def node():
    with ErgoNode(ask_timeout=0.1) as started:
        yield started


def assert_refused(miner, words):
    assert miner.wait() == 3
    assert re.search(words, miner.output) and "new job" not in miner.output


@pytest.mark.parametrize("login", [
    address(), f"solo:{address()}.rig0", reward_address(KEY, "mainnet"), "account.rig0"])
def test_a_login_that_the_node_pays_or_that_is_no_address_is_mined_for(node, adit, login):
    start_ergo(adit, node, "-u", login).wait_for(f"its blocks pay {address()}")
    node.wait_blocks()


@pytest.mark.parametrize("login", [
    OTHER, f"{OTHER}.rig0", address(OTHER_KEY, "testnet"), reward_address(OTHER_KEY, "mainnet")])
def test_a_node_that_pays_another_is_not_mined(node, adit, login):
    assert_refused(start_ergo(adit, node, "-u", login), f"pays {address()}, not the address")


def test_a_mistyped_address_is_refused_before_any_connection(node, adit):
    assert start_ergo(adit, node, "-u", address()[:-1] + "1").wait() == 2
    assert not node.connections


def test_a_pools_login_binds_no_node(node, pool, adit):
    start_ergo(adit, node, "-u", OTHER, "-o", pool.url).wait_for(f"its blocks pay {address()}")
    node.wait_blocks()


def test_a_node_whose_key_changes_is_left_until_it_is_mended(node, pool, adit):
    miner = start_ergo(adit, node, "-u", address(), "--pool-return", 0.1,
                       "-o", pool.url, "-u", "rig", "--api", 0)
    api = Api(miner)
    node.wait_blocks()
    with node.lock:
        node.key = OTHER_KEY
        foreign = node.new_candidate().msg
    miner.wait_for(f"giving up on .* for now: the node pays {OTHER}")
    pool.wait_accepted()
    shown = api.summary()["coins"][0]["sources"][0]
    assert shown["pays"] == OTHER and "not the address" in shown["state"]
    with node.lock:
        node.key = KEY
        node.restart()
    miner.wait_for("switching back")
    node.wait_blocks()
    assert foreign.hex()[:8] not in miner.output


def test_a_candidate_without_a_key_is_mined_with_a_warning(node, adit):
    height, msg, target = node.candidates[-1]
    node.always[CANDIDATE] = reply({"msg": msg.hex(), "b": target, "h": height})
    start_ergo(adit, node, "-u", OTHER).wait_for("warning: .*does not say whom it pays")
    wait_until(lambda: node.blocks, "a block")


@pytest.mark.parametrize("options", [["--testnet"], ["-u", address(KEY, "testnet")]])
def test_a_test_network_is_mined_when_asked_for(node, adit, options):
    node.network = "testnet"
    start_ergo(adit, node, *options).wait_for(f"its blocks pay {address(KEY, 'testnet')}")
    node.wait_blocks()


@pytest.mark.parametrize("info", ["slow", "failing", "hidden"])
def test_no_work_is_taken_before_the_network_is_known(node, adit, info):
    def slow(handler):
        time.sleep(1)
        handler.send(*node.get_info())

    node.network = "testnet"
    if info == "failing":
        node.always[REWARD_ADDRESS] = HIDDEN
        node.once[INFO] += [hang_up, (503, ""), error("busy")]
    else:
        node.always[INFO] = slow if info == "slow" else HIDDEN
    assert_refused(start_ergo(adit, node, "-u", address()), r"test network .*--testnet")


def test_a_pool_takes_over_from_a_node_that_comes_back_on_a_test_network(node, pool, adit):
    miner = start_ergo(adit, node, "-o", pool.url, "-u", "rig")
    node.wait_blocks()
    node.stop()
    miner.wait_for("warning: .*cannot connect")
    node.network, before = "testnet", len(node.posted)
    node.restart()
    miner.wait_for("giving up on .*test network")
    pool.wait_accepted()
    assert len(node.posted) == before


@pytest.mark.parametrize("hidden", [{INFO: HIDDEN}, {INFO: HIDDEN, REWARD_ADDRESS: HIDDEN},
                                    {INFO: hang_up, REWARD_ADDRESS: (502, "")}])
def test_a_node_is_mined_though_a_proxy_hides_its_info(node, adit, hidden):
    node.always.update(hidden)
    miner = start_ergo(adit, node)
    node.wait_blocks()
    finish(miner, node)
    assert ("cannot tell which network" in miner.output) == (REWARD_ADDRESS in hidden)


@pytest.mark.parametrize("settings, info, words", [
    ({"mining": False}, {}, "it does not mine; set ergo.node.mining = true"),
    ({"started": False}, {}, "it is synced, and waits for a fresh block"),
    ({"started": False}, {"peersCount": 0}, "it waits for a fresh block .* no peers"),
    ({"started": False}, {"fullHeight": 1000}, "it is still syncing"),
    ({"key": None}, {}, "it has no key to pay; set ergo.node.miningPubKeyHex"),
    ({"external": False}, {}, "it has a key, .* set ergo.node.useExternalMiner = true"),
    ({"height": 1, "network": "devnet"}, {}, "a new chain's first block is for Autolykos v1"),
    ({"height": 1}, {"maxPeerHeight": 1_800_000}, "it is still syncing"),
])
def test_a_node_that_is_not_ready_gets_its_one_cause(adit, settings, info, words):
    with ErgoNode(difficulty=NEVER, ask_timeout=0.1, **settings) as node:
        node.info = info
        miner = start_ergo(adit, node, "--testnet", "--verbose")
        miner.wait_for(f"warning: .*:{node.port}: {words}")
        assert not re.search("akka|Exception|Actor", miner.output)


def test_another_kind_of_server_is_not_called_an_ergo_node(node, adit):
    node.always[None] = (200, "{}")
    miner = start_ergo(adit, node)
    miner.wait_for("warning: .*check that this is the API of an Ergo node")
    node.wait_requests(CANDIDATE)
    finish(miner, node)
    assert not re.search("Ergo node .* on |blocks pay", miner.output)


@pytest.mark.parametrize("info, words", [
    ({"fullHeight": 1000}, "not synced: it is at height 1000 of 1821898"),
    ({"peersCount": 0}, "no peers")])
def test_an_unsynced_node_is_mined_with_a_warning(node, adit, info, words):
    node.info = info
    miner = start_ergo(adit, node)
    miner.wait_for(f"warning: .*{words}")
    node.wait_blocks(1)
