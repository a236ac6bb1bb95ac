"""Runs Neptune's real node alone, on the test network that has real work and mock proofs."""

import contextlib
import os
import re
import signal
import time
import warnings
from pathlib import Path

from driver import Process, free_port, wait_until
from neptune_client import Client, arguments_of, json_rpc

PROGRAM = os.environ.get("ADIT_NEPTUNE_CORE")
FIRST_PROPOSAL_TIMEOUT = 300  # the node composes nothing in its first minute
ALONE = ["--no-incoming", "--restrict-peers-to-list", "--max-num-peers", 0,
         "--peer-listen-addr", "127.0.0.1", "--disable-relay-server"]
COMPOSING = ["--network", "testnet-mock", "--compose", "--tx-proving-capability=singleproof"]
PANIC = re.compile(r"panicked at \S*mine_loop|Failed to send message to miner thread")
MODULES = ["--rpc-modules", "Node,Chain,Mining,Archival,Personal", "--unsafe-rpc"]


def has_only_loopback():
    """The node looks for a UPnP router whatever its flags, so it must have no way out."""
    routes = Path("/proc/net/route").read_text().splitlines()[1:]
    ipv6 = Path("/proc/net/if_inet6")
    addresses = ipv6.read_text().splitlines() if ipv6.exists() else []
    return not routes and all(line.split()[-1] == "lo" for line in addresses)


class RealNode(contextlib.AbstractContextManager):
    """It starts at once. stop() and start() keep its ports, its chain and its wallet."""

    def __init__(self, folder):
        assert PROGRAM and has_only_loopback(), "run these tests with `make test-nodes`"
        self.folder, self.port, self.own_port = folder, free_port(), free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.own_url = f"neptune://127.0.0.1:{self.own_port}"
        self.start()

    def __exit__(self, *exception):
        self.stop()

    def start(self):
        self.process = Process([str(word) for word in (
            PROGRAM, *ALONE, *COMPOSING, *MODULES, "--data-dir", self.folder,
            "--rpc-port", self.own_port, "--listen-rpc", f"127.0.0.1:{self.port}")])

    def stop(self):
        self.process.stop(signal.SIGTERM)

    def revive(self):
        """On a busy machine the node's composing task can panic. It then proposes nothing
        until the node is started again. Returns whether it was."""
        panic = next((line for line in list(self.process.lines) if PANIC.search(line)), None)
        if panic:
            warnings.warn(f"the node is started again, after: {panic}")
            self.stop()
            self.start()
        return bool(panic)

    @property
    def cookie(self):
        path, = self.folder.rglob(".cookie")
        return path.read_bytes()

    def connect(self):
        return Client(self.own_port, self.cookie)

    def call(self, method, *params):
        return json_rpc(self.port, method, *params)

    def height(self):
        return self.call("chain_height")["height"]

    def balance(self):
        return int(self.call("personal_getBalance", 1)["confirmedTotal"])

    def wait_for_proposal(self):
        """Returns its block."""
        def proposal():
            assert self.process.running, self.process.tail()
            if self.revive():
                return None
            with contextlib.suppress(ConnectionError):
                self.call("node_network")
                with self.connect() as client:
                    return client.call("FullPowPuzzleExternalKey", guesser_fee_address=address)

        address = arguments_of("puzzle")["guesser_fee_address"]
        return wait_until(lambda: proposal() or time.sleep(0.2), "a proposal",
                          FIRST_PROPOSAL_TIMEOUT)[0]

    def is_restamped(self, height):
        """A composer gives the header its transaction's stamp."""
        header = self.call("archival_getBlockHeader", height)["header"]
        transaction = self.call("archival_getBlockTransactionKernel", height)["kernel"]
        return header["timestamp"] != transaction["timestamp"]
