"""Talks to a Neptune node on loopback, real or not, and holds it to the recorded exchanges."""

import contextlib
import http.client
import json
import socket
import struct

from driver import ROOT, TIMEOUT, wait_until
from neptune_forms import compact, is_digest
from neptune_port import read_frame

RECORDED = json.loads((ROOT / "tests" / "fixtures" / "neptune-node.json").read_text())
OWN = {each["name"]: each for each in RECORDED["own_port"]}
RECORDED_COOKIE = compact(list(range(1, 33)))
FIXED_LENGTHS = {"path_a", "path_b", "pathA", "pathB", "difficulty", "cumulative_proof_of_work",
                 "pow", "header", "kernel", "lock_postimage", "Ok"}
# What any node on testnet-mock answers word for word, and what depends on its chain.
EXACT = ["network", "wrong-cookie", "peers", "address", "address-for-another-network", "unknown-id",
         "solution-again-later"]
ALIKE = ["cookie-hint", "tip-digest", "tip-header", "puzzle", "full-puzzle", "digest-at-height",
         "digest-past-the-tip"]


def arguments_of(name):
    arguments, = json.loads(OWN[name]["request"])["Request"]["message"].values()
    return arguments


def result_of(frame):
    result, = json.loads(frame)["message"]["Ok"].values()
    return result


class Client(contextlib.AbstractContextManager):
    """One connection to the node's own port."""

    def __init__(self, port, cookie):
        self.socket = socket.create_connection(("127.0.0.1", port), TIMEOUT)
        self.stream = self.socket.makefile("rb")
        self.cookie = cookie

    def __exit__(self, *exception):
        self.stream.close()
        self.socket.close()

    def send(self, frame):
        with contextlib.suppress(ConnectionError):
            self.socket.sendall(struct.pack(">I", len(frame)) + frame)

    def receive(self):
        """None if the node has hung up."""
        return read_frame(self.stream)

    def ask(self, method, id=1, seconds=TIMEOUT, **arguments):
        request = json.loads(OWN["network"]["request"])
        token = {} if method in ("CookieHint", "Network") else {"token": {"Cookie": [*self.cookie]}}
        request["Request"].update(id=id, message={method: {**token, **arguments}})
        request["Request"]["context"]["deadline"]["secs"] = seconds
        self.send(compact(request))

    def call(self, method, **arguments):
        self.ask(method, **arguments)
        return result_of(self.receive())["Ok"]

    def replay(self, name):
        """The reply to a recorded request, as text."""
        self.send(OWN[name]["request"].encode().replace(RECORDED_COOKIE, compact([*self.cookie])))
        frame = self.receive()
        return frame and frame.decode()


def post(port, body):
    with contextlib.closing(http.client.HTTPConnection("127.0.0.1", port, timeout=TIMEOUT)) as node:
        node.request("POST", "/", body, {"Content-Type": "application/json"})
        response = node.getresponse()
        assert response.status == 200
        return response.read().decode()


def json_rpc(port, method, *params):
    reply = post(port, compact({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}))
    assert "result" in json.loads(reply), reply
    return json.loads(reply)["result"]


def assert_alike(value, model, name):
    """The same members in the same order, with values of the same kinds."""
    assert type(value) is type(model) and is_digest(value) == is_digest(model), name
    if isinstance(model, dict):
        assert list(value) == list(model), name
        for member in model:
            assert_alike(value[member], model[member], member)
    elif isinstance(model, list):
        assert len(value) == len(model) or name not in FIXED_LENGTHS, name
        for each, like in zip(value, model):
            assert_alike(each, like, name)


def check_own_port(port, cookie):
    """For a node on testnet-mock, between heights 2 and 998, with a proposal and no clients."""
    with Client(port, cookie) as client:
        for name in EXACT:
            assert client.replay(name) == OWN[name]["response"], name
        for name in ALIKE:
            assert_alike(json.loads(client.replay(name)), json.loads(OWN[name]["response"]), name)
        address = arguments_of("puzzle")["guesser_fee_address"]
        puzzle = client.call("PowPuzzleExternalKey", guesser_fee_address=address)
        assert client.call("BlockDigest", block_selector="tip") == puzzle["prev_block"]
        stale = arguments_of("new-tip-accepted")
        assert not client.call("ProvideNewTip", pow=stale["pow"],
                               block_proposal=stale["block_proposal"])
        assert client.replay("unknown-method") is None
    for frame in (b"not JSON", OWN["tip-digest"]["request"].replace("token", "taken").encode(),
                  OWN["unknown-id"]["request"].replace("path_a", "pathA").encode()):
        with Client(port, cookie) as client:
            client.send(frame)
            assert client.receive() is None


def check_connection_limit(port):
    with contextlib.ExitStack() as stack:
        def is_served():
            return stack.enter_context(Client(port, b"")).replay("network") is not None
        for _ in range(5):
            wait_until(is_served, "a connection to be served")
        assert not is_served()


def check_json_rpc(port):
    """For the same node as check_own_port()."""
    for each in RECORDED["json_rpc"]:
        reply = post(port, each["request"])
        if each["name"] in ("tip-header", "digest-at-height"):
            assert_alike(json.loads(reply), json.loads(each["response"]), each["name"])
        else:
            assert reply == each["response"], each["name"]
