"""Holds the loopback Ergo node to what a real one answered."""

import http.client
import json
import re
import time

import pytest

import autolykos
from driver import ROOT, TIMEOUT
from ergo_node import CANDIDATE, ErgoNode

RECORDED = {exchange["name"]: exchange for exchange in
            json.loads((ROOT / "tests/fixtures/ergo-node.json").read_text())["exchanges"]}
ASK_TIMEOUT = 0.05
VARIABLE = re.compile(r"[0-9a-f]{64}|(?<=#)-?\d+|(?<=@)[0-9a-f]+")


def ask(node, method, path, body=None, headers=None):
    connection = http.client.HTTPConnection(node.host, node.port, timeout=TIMEOUT)
    connection.request(method, path, body, {"Content-Type": "application/json", **(headers or {})})
    with connection.getresponse() as response:
        return response.status, response.read().decode()


def assert_alike(ours, real):
    """The stand-in may leave members out, but invents none, and keeps their types."""
    assert type(ours) is type(real)
    if isinstance(ours, dict):
        for name, value in ours.items():
            assert_alike(value, real[name])
    elif isinstance(ours, list):
        assert len(ours) == len(real)
        for pair in zip(ours, real):
            assert_alike(*pair)
    elif isinstance(ours, bool):
        assert ours == real
    elif isinstance(ours, str):
        assert len(ours) == len(real)


def replay(node, name, nonce=None, path=None):
    """Makes a recorded request, with our own nonce or path, and compares the answers."""
    request, real = RECORDED[name]["request"], RECORDED[name]["response"]
    body = json.dumps({"n": nonce}) if nonce else request["body"]
    began = time.monotonic()
    status, text = ask(node, request["method"], path or request["path"], body,
                       request.get("headers"))
    assert status == real["status"]
    if status != 200 or request["method"] == "POST" or "reward" in name:
        assert VARIABLE.sub("", text) == VARIABLE.sub("", real["body"])
    else:
        assert_alike(json.loads(text), json.loads(real["body"]))
    if status == 200 and request["path"] == CANDIDATE:
        assert list(json.loads(text)) == list(json.loads(real["body"]))
    if real.get("seconds", 0) > 1:
        assert round(real["seconds"]) == ErgoNode.ask_timeout
        assert time.monotonic() - began >= ASK_TIMEOUT
    return json.loads(text)


def devnet(**settings):
    node = ErgoNode(**{"difficulty": 8, "height": 7, "network": "devnet", "linger": TIMEOUT,
                       "ask_timeout": ASK_TIMEOUT, **settings})
    node.info = {"peersCount": 0, "maxPeerHeight": None}
    return node


def nonce_for(candidate, first=0):
    return autolykos.solve(*candidate, first).hex()


def nonce_against(node):
    nonces = (n.to_bytes(8, "big") for n in range(1000))
    return next(nonce.hex() for nonce in nonces if all(
        autolykos.hit(height, msg, nonce) >= target for height, msg, target in node.candidates))


STATES = [
    ({"height": 1}, "info-fresh candidate-just-started candidate-v1"),
    ({}, "info candidate reward-address reward-pk solution-bad-json solution-bad-hex solution-no-n "
         "solution-short-nonce solution-wrong-content-type unknown-path wrong-prefix "
         "solution-by-get protected-no-key protected-wrong-key candidate-wrong-key "
         "candidate-wallet-locked last-headers blocks-at blocks-at-future"),
    ({"mining": False, "height": 1}, "candidate-mining-off solution-mining-off info-mining-off"),
    ({"started": False}, "candidate-not-started solution-not-started"),
    ({"external": False}, "candidate-internal-no-wallet solution-external-off"),
    ({"external": False, "wallet": True}, "candidate-external-off"),
    ({"key": None}, "candidate-no-wallet reward-address-no-wallet"),
]


@pytest.mark.parametrize("settings, names", STATES, ids=[str(state[0]) for state in STATES])
def test_each_state_gets_its_answers(settings, names):
    with devnet(**settings) as node:
        for name in names.split():
            replay(node, name)


def test_a_solved_candidate_lingers_and_then_its_nonce_crashes_the_generator():
    with devnet() as node:
        candidate = node.candidates[-1]
        first = nonce_for(candidate)
        replay(node, "solution-accepted", first)
        assert replay(node, "candidate-just-after-accept")["msg"] == candidate.msg.hex()
        replay(node, "solution-second-at-once", nonce_for(candidate, int(first, 16) + 1))
        replay(node, "solution-same-twice-at-once", first)
        node.difficulty = 10**18
        node.new_candidate()
        header = replay(node, "block-header", path=f"/blocks/{node.blocks[0].id}/header")
        assert header["powSolutions"]["n"] == first
        replay(node, "solution-same-twice-later", first)
        assert node.crashes == 1


def test_a_crash_voids_the_candidate():
    with devnet() as node:
        good = nonce_for(node.candidates[-1])
        node.difficulty = 10**18
        replay(node, "solution-wrong-one-candidate", nonce_against(node))
        replay(node, "solution-good-after-wrong", good)
        assert node.crashes == 2 and not node.blocks


def test_the_candidate_before_a_transaction_is_still_taken():
    with devnet() as node:
        before, good = replay(node, "candidate-before-tx"), nonce_for(node.candidates[-1])
        node.difficulty = 10**18
        node.new_candidate()
        after = replay(node, "candidate-after-tx")
        assert before["h"] == after["h"] and before["msg"] != after["msg"]
        replay(node, "solution-previous-candidate", good)


def test_a_wrong_nonce_discards_both_candidates():
    with devnet() as node:
        good = nonce_for(node.new_candidate())
        replay(node, "solution-wrong-two-candidates", nonce_against(node))
        replay(node, "solution-good-no-candidate", good)
        assert node.crashes == 0 and not node.blocks


def test_every_recording_is_replayed():
    with open(__file__) as source:
        assert set(RECORDED) <= set(re.findall(r"[\w-]+", source.read()))
