"""Holds the Neptune stand-in to the real node's recorded replies, and shows that it can say no."""

import json
import threading

import pytest

import neptune_forms as forms
import tip5
from driver import wait_until
from neptune_chain import BLOCK_MS, RETIREMENT, stamped
from neptune_client import (OWN, Client, arguments_of, check_connection_limit, check_json_rpc,
                            check_own_port, json_rpc, result_of)
from neptune_node import ADDRESS, DAY_MS, DIGEST_AT, FULL_SIZE, TEMPLATE, NeptuneNode
from neptune_port import delay, drop_reply
from solo import NEVER


def connect(node):
    return Client(node.own.number, node.own.cookie)


def fetch_block(client):
    address = client.call("ValidateAddress", address=ADDRESS, network="Main")
    return client.call("FullPowPuzzleExternalKey", guesser_fee_address=address)[0]


def test_both_ports_answer_as_recorded():
    with NeptuneNode(network="testnet-mock", height=68, peers=0) as node:
        check_own_port(node.own.number, node.own.cookie_path.read_bytes())
        check_connection_limit(node.own.number)
        check_json_rpc(node.port)
        assert node.own.peak == 5 and node.own.refused


@pytest.fixture
def recorded_node():
    """Its proposal has the header and the paths of the block that was won in the recordings."""
    block, puzzle = result_of(OWN["full-puzzle"]["response"])["Ok"]
    header = forms.read_header(block["kernel"]["header"])
    difficulty, stamp = int(header["difficulty"]), header["timestamp"]
    with NeptuneNode(difficulty, network="testnet-mock", height=67, extra_words=()) as node:
        node.now = lambda: stamp / 1000 + 1
        node.new_tip(puzzle["prev_block"])
        node.tip_header.update(timestamp=stamp - BLOCK_MS, cumulativeProofOfWork=str(
            int(header["cumulativeProofOfWork"]) - difficulty))
        node.guessers[arguments_of("address")["address"]] = header["guesserReceiverData"]
        proposal = node.propose()
        proposal.header.update(stamped(node.tip_header, stamp))
        proposal.siblings = {tree: puzzle["pow_mast_paths"][tree] for tree in ("header", "kernel")}
        proposal.reward = puzzle["total_guesser_reward"]
        proposal.lustration = puzzle["lustration_status"]
        yield node


def test_the_recorded_block_is_won_with_the_very_same_replies(recorded_node):
    with connect(recorded_node) as client:
        for name in ("address", "puzzle", "solution-accepted"):
            assert client.replay(name) == OWN[name]["response"], name
        block, = wait_until(lambda: recorded_node.blocks)
        for name in ("tip-digest-after-it", "solution-again-later"):
            assert client.replay(name) == OWN[name]["response"], name
    assert block.address == arguments_of("address")["address"] and not block.restamped


def test_true_means_only_queued(recorded_node):
    recorded_node.own.queue_seconds = 0.3
    with connect(recorded_node) as client:
        address = result_of(client.replay("address"))["Ok"]
        block, _ = client.call("FullPowPuzzleExternalKey", guesser_fee_address=address)
        assert result_of(client.replay("solution-accepted")) == {"Ok": False}  # no id was kept
        assert client.call("ProvideNewTip", pow=arguments_of("solution-accepted")["pow"],
                           block_proposal=block)
    with recorded_node.lock:
        in_time = not recorded_node.blocks
        recorded_node.new_tip()
    wait_until(lambda: recorded_node.overtaken if in_time else recorded_node.blocks)
    assert len(recorded_node.overtaken + recorded_node.blocks) == 1


def restamp(ms):
    def change(node, block):
        header = block["kernel"]["header"]
        moved = {**forms.read_header(header), **stamped(node.tip_header, header["timestamp"] + ms)}
        header.update(forms.write_header({**moved, "pow": forms.read_pow(header["pow"])}))
    return change


def add_one(*path):
    def change(node, block):
        for step in path[:-1]:
            block = block[step]
        block[path[-1]] += 1
    return change


def spoil_word(index):
    def change(node, block):
        header = block["kernel"]["header"]
        words = tip5.pow_words(forms.read_pow(header["pow"]))
        words[index] += 1
        header["pow"] = forms.write_pow(tip5.pow_from_words(words))
    return change


@pytest.mark.parametrize("options, change, mistake", [
    ({}, restamp(100_000), "misses the threshold"),
    ({"retirements": [-60_000]}, restamp(60_000), "misses the threshold"),
    ({"retirements": [DAY_MS, -60_000]}, restamp(60_001), "past a retirement"),
    ({}, restamp(-1), "out of range"), ({}, restamp(600_000), "out of range"),
    ({"age_ms": 4 * DAY_MS}, restamp(3 * DAY_MS + 1), "out of range"),
    ({}, add_one("kernel", "header", "difficulty", 0), "does not follow"),
    ({}, add_one("kernel", "header", "cumulative_proof_of_work", 5), "does not follow"),
    ({}, add_one("kernel", "body", "transaction_kernel", "fee"), "did not come back"),
    ({}, add_one("kernel", "appendix", "claims", 0, "input", 4), "did not come back"),
    ({}, add_one("proof", "SingleProof", "proof", -1), "did not come back"),
    ({}, spoil_word(284), "words [284]"), ({}, spoil_word(290), "words [290]"),
    ({"extra_words": [17]}, spoil_word(17), "words [17]")])
def test_each_rule_is_enforced(options, change, mistake):
    with NeptuneNode(NEVER, **options) as node, connect(node) as client:
        block = fetch_block(client)
        change(node, block)
        pow = block["kernel"]["header"]["pow"]
        assert client.call("ProvideNewTip", pow=pow, block_proposal=block) is False
        assert len(node.mistakes) == 1 and mistake in node.mistakes[0]


def test_a_block_of_full_size_goes_there_and_back():
    with NeptuneNode(NEVER, block_words=FULL_SIZE) as node, connect(node) as client:
        block = fetch_block(client)
        assert len(block["proof"]["SingleProof"]["proof"]) == FULL_SIZE
        client.call("ProvideNewTip", pow=block["kernel"]["header"]["pow"], block_proposal=block)
        assert node.mistakes == ["the hash misses the threshold"]
        assert min(node.calls[-2].reply_bytes, node.calls[-1].bytes) > 21_000_000


def test_replies_overtake_and_go_missing():
    overtaken, expired = threading.Event(), threading.Event()
    with NeptuneNode() as node, connect(node) as client:
        node.once["Network"] += [lambda call: (delay(1.01)(call), expired.set()), drop_reply,
                                 lambda call: overtaken.wait() and call.serve()]
        for id, seconds in enumerate([1, 60, 60, 60]):
            client.ask("Network", id=id, seconds=seconds)
        assert json.loads(client.receive())["request_id"] == 3
        expired.wait()
        overtaken.set()
        assert json.loads(client.receive())["request_id"] == 2


def test_a_restart_forgets_the_cookie_and_the_ids(recorded_node):
    node = recorded_node
    with connect(node) as client:
        client.replay("address")
        client.replay("puzzle")
        node.stop()
        assert client.receive() is None
    node.own.cookie_hint = False
    node.start()
    with Client(node.own.number, node.own.cookies[0]) as client:
        assert result_of(client.replay("tip-digest")) == {"Err": {"Auth": "InvalidCookie"}}
        assert result_of(client.replay("cookie-hint")) == {"Err": "CookieHintDisabled"}
        client.cookie = node.own.cookie_path.read_bytes()
        assert result_of(client.replay("solution-accepted")) == {"Ok": False}


def test_a_reorganisation_shows_on_both_ports():
    with NeptuneNode(height=100) as node, connect(node) as client:
        node.add_blocks(3)
        before = [json_rpc(node.port, DIGEST_AT, height)["digest"] for height in range(99, 105)]
        node.reorganise(101)
        after = [client.call("BlockDigest", block_selector=height) for height in range(99, 105)]
        assert [old == new for old, new in zip(before, after)] == [1, 1, 0, 0, 0, 1]
        assert client.call("Header", block_selector=101)["prev_block_digest"] == before[1]


def test_a_mended_node_writes_its_retirements_in_hex():
    with NeptuneNode(mended=True, retirements=[0]) as node:
        kernel = json_rpc(node.port, TEMPLATE, ADDRESS)["template"]["block"]["kernel"]
        assert kernel["body"]["transactionKernel"]["announcements"][-1] == (
            "0x%016x%016x%016x" % (*RETIREMENT, *node.proposal.deadlines))
        node.withdraw()
        assert json_rpc(node.port, TEMPLATE, ADDRESS) == {"template": None}
