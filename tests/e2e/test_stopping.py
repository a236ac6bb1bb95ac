"""A stop while a found block waits for its node."""

import signal
import time

import pytest

from ergo_node import CANDIDATE, ErgoNode
from solo import KEPT, NEVER, start_ergo

WAITING = "waiting for the node: offering"


@pytest.fixture
def node():
    with ErgoNode(difficulty=20) as node:
        yield node


def start_and_win(adit, node):
    """The node goes away before the first win can reach it."""
    node.difficulty = NEVER
    node.hold_wins()
    miner = start_ergo(adit, node)
    miner.command = miner.wait_for(KEPT)[1]
    node.stop()
    del node.always[CANDIDATE]
    return miner


def test_the_block_is_delivered_when_the_node_comes_back(adit, node):
    miner = start_and_win(adit, node)
    miner.popen.send_signal(signal.SIGTERM)
    miner.wait_for(WAITING)
    time.sleep(1)
    node.start()
    assert miner.wait() == 0
    block, = node.blocks
    assert block.nonce in miner.command and node.posted == [block.nonce]
    assert "accepted 1," in miner.lines[-1] and "blocks found 1," in miner.lines[-1]


def test_a_second_signal_leaves_at_once(adit, node):
    miner = start_and_win(adit, node)
    miner.popen.send_signal(signal.SIGINT)
    miner.wait_for(WAITING)
    time.sleep(0.3)
    assert miner.stop(signal.SIGINT, timeout=6) == 0
    assert "total autolykos2" in miner.output


def test_the_wait_ends_after_ten_seconds(adit, node):
    miner = start_and_win(adit, node)
    began = time.monotonic()
    assert miner.stop(signal.SIGTERM) == 0
    assert time.monotonic() - began >= 10 and not node.blocks
