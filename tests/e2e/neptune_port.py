"""The stand-in's own port: frames of JSON over TCP, behind a cookie.

A fault is a function of the Call. It goes in the node's `once[method]` or `always[method]`.
"""

import contextlib
import json
import os
import socket
import socketserver
import struct
import tempfile
import threading
import time
from pathlib import Path
from types import SimpleNamespace

import neptune_forms as forms
from neptune_chain import ACCEPTED
from neptune_forms import NETWORKS, PROOF, compact, fits

MOST_CONNECTIONS, MOST_EXPORTED = 5, 10_000
PEER = {"instance_id": 2**127 + 1, "version": "0.19.4", "is_archival_node": True}


def ignore(call):
    """A fault: the call is neither done nor answered."""


def drop_reply(call):
    """A fault: the call is done, but not answered."""
    call.run()


def cut_off(call):
    """A fault: the node hangs up without doing the call."""
    call.connection.hang_up()


def delay(seconds):
    """A fault: the call starts late; past its deadline, never."""
    def late(call):
        time.sleep(seconds)
        call.serve()
    return late


def delay_reply(seconds):
    """A fault: the call is done at once, and what it found is sent late."""
    def late(call):
        pieces = call.run()
        time.sleep(seconds)
        call.send(pieces)
    return late


def reply(value, kind="Ok"):
    """A fault: the call is not done, and gets this result, or with "Err" this error."""
    return lambda call: call.send(call.pieces({kind: value}))


def read_frame(stream):
    """None once the other side has hung up."""
    with contextlib.suppress(ConnectionError):
        if len(start := stream.read(4)) == 4:
            size, = struct.unpack(">I", start)
            if len(frame := stream.read(size)) == size:
                return frame
    return None


class Unparsed(Exception):
    pass


class Call:
    """One request. It raises Unparsed for any on which the node hangs up."""

    def __init__(self, connection, frame):
        self.connection, self.port, self.node = connection, connection.port, connection.port.node
        self.words = None  # of the proof that is to be spliced into the reply
        size, (frame, self.proof_words) = len(frame), self.port.without_proof(frame)
        try:
            request = json.loads(frame)
        except ValueError:
            raise Unparsed("a frame is not JSON") from None
        if not fits(request, forms.REQUEST) or len(request["Request"]["message"]) != 1:
            raise Unparsed("a frame is no request")
        request = request["Request"]
        (self.method, self.arguments), = request["message"].items()
        if self.method not in forms.ARGUMENTS:
            raise Unparsed(f"{self.method} is no method that mining needs")
        if not fits(self.arguments, forms.ARGUMENTS[self.method]):
            raise Unparsed(f"the arguments of {self.method} have the wrong shape")
        self.address = None
        if "guesser_fee_address" in forms.ARGUMENTS[self.method]:
            self.address = self.port.address_of(self.arguments["guesser_fee_address"])
        seconds = request["context"]["deadline"]["secs"] + (
            request["context"]["deadline"]["nanos"] / 1e9)
        self.id, self.deadline = request["id"], time.monotonic() + seconds
        self.token = bytes(self.arguments["token"]["Cookie"]) if fits(
            self.arguments, forms.TOKEN) else None
        self.record = SimpleNamespace(method=self.method, token=self.token, bytes=size,
                                      reply_bytes=None, deadline=seconds, address=self.address)

    def serve(self):
        if time.monotonic() < self.deadline:
            self.send(self.run())

    def run(self):
        """Does the call, and returns its reply in pieces."""
        with self.node.lock:
            if self.connection.server is not self.port.server:
                return []
            if "token" in forms.ARGUMENTS[self.method] and self.token != self.port.cookie:
                return self.pieces({"Err": {"Auth": "InvalidCookie"}})
            return self.pieces(getattr(self.port, self.method)(self))

    def pieces(self, result):
        text = compact({"request_id": self.id, "message": {"Ok": {self.method: result}}})
        if self.words is None:
            return [text]
        before, after = text.split(compact(PROOF))
        return [before, forms.proof_text(self.words), after]

    def send(self, pieces):
        if pieces:
            self.record.reply_bytes = sum(map(len, pieces))
            self.connection.write(struct.pack(">I", self.record.reply_bytes) + pieces[0],
                                  *pieces[1:])


class Connection(socketserver.StreamRequestHandler):
    disable_nagle_algorithm = True

    def handle(self):
        self.port, self.writing = self.server.port, threading.Lock()
        if self.port.admit(self):
            try:
                while (frame := read_frame(self.rfile)) is not None:
                    self.port.dispatch(Call(self, frame))
            except Unparsed as cause:
                self.port.node.mistakes.append(str(cause))
            finally:
                self.port.open.discard(self)

    def write(self, *pieces):
        with self.writing, contextlib.suppress(OSError):
            for piece in pieces:
                self.request.sendall(piece)

    def hang_up(self):
        with contextlib.suppress(OSError):
            self.request.shutdown(socket.SHUT_RDWR)


class Server(socketserver.ThreadingTCPServer):
    allow_reuse_address = daemon_threads = True
    request_queue_size = 64


class OwnPort:
    """The methods with capitals are the node's, and run under its lock.

    cookie_hint     whether CookieHint answers
    peers           how many PeerInfo lists
    queue_seconds   from a block's `true` until it is the tip
    """

    def __init__(self, node, number, cookie_hint, peers, queue_seconds):
        self.node, self.number = node, number
        self.cookie_hint, self.peers, self.queue_seconds = cookie_hint, peers, queue_seconds
        self.folder = tempfile.TemporaryDirectory(prefix="neptune-")
        self.data_dir = self.folder.name  # what the hint says
        self.cookie_path = Path(self.data_dir) / ".cookie"
        self.cookie = self.server = None
        self.cookies = []  # of every start
        self.open = set()
        self.connections = self.peak = self.refused = 0
        self.address_objects = {}  # those that it gave out, by address

    @property
    def url(self):
        return f"neptune://127.0.0.1:{self.number}"

    def start(self):
        self.cookie = os.urandom(32)
        self.cookies.append(self.cookie)
        self.cookie_path.touch(0o600)
        self.cookie_path.write_bytes(self.cookie)
        self.node.exported = {}
        self.server = Server(("127.0.0.1", self.number), Connection)
        self.server.port, self.number = self, self.server.server_address[1]
        threading.Thread(target=self.server.serve_forever, args=[0.02], daemon=True).start()

    def stop(self):
        server, self.server = self.server, None
        if server:
            server.shutdown()
            server.server_close()
            self.hang_up()

    def hang_up(self):
        """On every connection."""
        with self.node.lock:
            for connection in list(self.open):
                connection.hang_up()

    def admit(self, connection):
        with self.node.lock:
            self.connections += 1
            if len(self.open) >= MOST_CONNECTIONS or connection.server is not self.server:
                self.refused += 1
                return False
            self.open.add(connection)
            self.peak = max(self.peak, len(self.open))
            return True

    def dispatch(self, call):
        """Each call has a thread, so that a quick one overtakes a slow one."""
        node = self.node
        with node.lock:
            node.calls.append(call.record)
            node.requests[call.method] += 1
            once = node.once[call.method]
            serve = once.pop(0) if once else node.always.get(call.method, Call.serve)
        threading.Thread(target=serve, args=[call], daemon=True).start()

    def without_proof(self, frame):
        """Cuts out a proof that came back byte for byte, to spare the parser. Also its size."""
        if b'"ProvideNewTip"' in frame[:1000]:
            for words in {proposal.words for proposal in self.node.proposals}:
                proof = forms.proof_text(words)
                if (at := frame.find(proof[:64])) >= 0 and frame.startswith(proof, at):
                    return frame[:at] + compact(PROOF) + frame[at + len(proof):], words
        return frame, None

    def address_of(self, given):
        for address, known in list(self.address_objects.items()):
            if given == known:
                return address
        raise Unparsed("an address did not come back as it was given")

    def height_of(self, selector):
        """One past the tip for a digest that is not in the chain."""
        tip = self.node.tip_header["height"]
        heights = {digest: height for height, digest in self.node.digests.items()}
        named = {**heights, "tip": tip, "genesis": 0}
        return selector if isinstance(selector, int) else named.get(selector, tip + 1)

    def CookieHint(self, call):
        if not self.cookie_hint:
            return {"Err": "CookieHintDisabled"}
        return {"Ok": {"data_directory": {"data_dir": str(self.data_dir)},
                       "network": NETWORKS[self.node.network][0]}}

    def Network(self, call):
        return {"Ok": NETWORKS[self.node.network][0]}

    def BlockDigest(self, call):
        return {"Ok": self.node.digest_at(self.height_of(call.arguments["block_selector"]))}

    def Header(self, call):
        header = self.node.header_at(self.height_of(call.arguments["block_selector"]))
        return {"Ok": header and forms.write_header(header)}

    def PeerInfo(self, call):
        return {"Ok": [PEER] * self.peers}

    def ValidateAddress(self, call):
        """For the network that the caller names, which need not be the node's."""
        address = call.arguments["address"]
        network, = (name for name, (own, _) in NETWORKS.items() if own == call.arguments["network"])
        if not forms.is_address(address, network):
            return {"Ok": None}
        return {"Ok": self.address_objects.setdefault(address, forms.address_object(address))}

    def PowPuzzleExternalKey(self, call):
        self.node.addresses.add(call.address)
        if not (proposal := self.node.current_proposal()):
            return {"Ok": None}
        if len(self.node.exported) >= MOST_EXPORTED:
            return {"Err": "ExportedBlockProposalStorageCapacityExceeded"}
        puzzle = forms.write_puzzle(proposal, call.address)
        self.node.exported[puzzle["id"]] = proposal, call.address
        return {"Ok": puzzle}

    def FullPowPuzzleExternalKey(self, call):
        self.node.addresses.add(call.address)
        if not (proposal := self.node.current_proposal()):
            return {"Ok": None}
        call.words = proposal.words
        return {"Ok": [forms.write_block(proposal, call.address),
                       forms.write_puzzle(proposal, call.address)]}

    def ProvidePowSolution(self, call):
        if call.arguments["proposal_id"] not in self.node.exported:
            self.node.stale += 1
            return {"Ok": False}
        proposal, address = self.node.exported[call.arguments["proposal_id"]]
        return self.take(call, proposal, proposal.header_for(address), True)

    def ProvideNewTip(self, call):
        block = call.arguments["block_proposal"]
        kernel, proof = block["kernel"], block["proof"]["SingleProof"]["proof"]
        name = kernel["body"]["transaction_kernel"].get("mutator_set_hash")
        proposal = next((each for each in self.node.proposals if each.name == name), None)
        unchanged = False
        if proposal:
            given = forms.write_block(proposal, "a stranger")["kernel"]
            unchanged = (all(kernel[part] == given[part] for part in ("body", "appendix"))
                         and (call.proof_words == proposal.words
                              or compact(proof) == forms.proof_text(proposal.words)))
        return self.take(call, proposal, forms.read_header(kernel["header"]), unchanged)

    def take(self, call, proposal, header, unchanged):
        pow = forms.read_pow(call.arguments["pow"])
        verdict = self.node.judge(proposal, header, pow, unchanged, self.queue_seconds)
        return {"Ok": verdict == ACCEPTED}
