"""Starts stand-in Neptune nodes, relays and miners, and joins them in each of the three ways."""

import contextlib
import threading

import pytest

from driver import wait_until
from neptune_node import ADDRESS, SUBMIT, NeptuneNode
from solo import on

WAYS = ("own port", "relay", "JSON-RPC")
FOUND = r"BLOCK FOUND at height (\d+), reward (\S+) NPT, id (\w{80})"


class Farm:
    def __init__(self, adit, stack):
        self.adit, self.stack = adit, stack
        self.env = {"XDG_STATE_HOME": adit.cwd / "it's state", "STATE_DIRECTORY": None}

    def node(self, difficulty=12_000, mended=True, **options):
        return self.stack.enter_context(NeptuneNode(difficulty, mended=mended, **options))

    def relay(self, node, *options, listen=0):
        """The process has the `port` and `url` that rigs use. Under wine, the port of a relay
        that was killed is now and then still in use."""
        def listening():
            relay = self.adit.start("relay", "-o", node.own.url, "--listen", listen, *options,
                                    env=self.env)
            port = relay.wait_for(r"relaying on http://127\.0\.0\.1:(\d+)|already in use")[1]
            if port:
                relay.port, relay.url = int(port), f"http://127.0.0.1:{port}"
            return port and relay
        return wait_until(listening, f"a relay on port {listen}", timeout=10)

    def url(self, node, way):
        if way == "relay":
            return self.relay(node).url
        return node.own.url if way == "own port" else node.url

    def mine(self, url, *options, login=ADDRESS, device="cpu", coin="neptune", **popen):
        return self.adit.start("-a", coin, "-o", url, "-u", login, *options, *on(device),
                               env=self.env, **popen)

    def saved_blocks(self):
        return sorted((self.env["XDG_STATE_HOME"] / "adit").glob("neptune-*block-*.json"))


def stop_at_the_first_block(node):
    """Returns an event that is set once the node is away."""
    away = threading.Event()

    def go_away(call):
        node.stop()
        away.set()
    node.once[SUBMIT].append(go_away)
    node.once["ProvideNewTip"].append(go_away)
    node.propose()
    return away


@pytest.fixture
def farm(adit):
    """The nodes outlive the miners, which then have no verdicts to wait for."""
    with contextlib.ExitStack() as stack:
        yield Farm(adit, stack)
        adit.started.reverse()
        adit.close()


@pytest.fixture(params=WAYS)
def way(request):
    return request.param
