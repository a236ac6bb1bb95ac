"""An Ergo node on loopback, which checks each nonce with the Python reference.

It answers as Ergo 6.0.4 does, delays and crashes included; test_ergo_recordings.py holds it to that
node's replies. Only /emission/at is not among them, and follows the node's source.

    python3 tests/e2e/ergo_node.py [--port 9053] [--difficulty D] [--height H]
"""

import argparse
import json
import random
import re
import time
from typing import NamedTuple

import autolykos
from http_node import HttpNode

CANDIDATE, SOLUTION, INFO = "/mining/candidate", "/mining/solution", "/info"
REWARD_ADDRESS, REWARD_KEY = "/mining/rewardAddress", "/mining/rewardPublicKey"
IDS, HEADER, LAST_HEADERS = "/blocks/at/*", "/blocks/*/header", "/blocks/lastHeaders/*"
EMISSION = "/emission/at/*"

INVALID = "Invalid block mined: requirement failed: h(f) < b condition not met"
NO_ROUTE = "The requested resource/endpoint could not be found."
MALFORMED = "The request content was malformed:\n"
TIMED_OUT = ("Ask timed out on [Actor[akka://ergoref/user/$d#1]] after [5000 ms]. Message of type "
             "[org.ergoplatform.mining.{}]. A typical reason for `AskTimeoutException` is that the "
             "recipient actor didn't send a reply.")

KEY = bytes.fromhex("0279be667ef9dcbbac55a06295ce870b07029bfcdb2dce28d959f2815b16f81798")
PREFIXES = {"mainnet": 0x00, "testnet": 0x10, "devnet": 0x10}
BASE58 = "123456789ABCDEFGHJKLMNPQRSTUVWXYZabcdefghijkmnopqrstuvwxyz"


def address(content=KEY, network="mainnet", kind=1):
    """A wallet's for a key or, with `kind` 3, a script's."""
    data = bytes([PREFIXES[network] + kind]) + content
    number, text = autolykos.number(data + autolykos.digest(data)[:4]), ""
    while number:
        number, digit = divmod(number, 58)
        text = BASE58[digit] + text
    return text


def reward_address(key, network):
    """The script that lets the key spend a reward 720 blocks later; on a devnet, 2."""
    delay = "04" if network == "devnet" else "a00b"
    script = f"100204{delay}08cd{key.hex()}ea02d192a39a8cc7a70173007301"
    return address(bytes.fromhex(script), network, kind=3)


def reply(value, status=200):
    text = json.dumps(value, indent=2, separators=(",", " : "))
    return status, {"{}": "{\n  \n}", "[]": "[\n]"}.get(text, text)


def error(detail, status=500):
    reason = {400: "bad.request", 403: "forbidden"}.get(status, "internal.error")
    return reply({"error": status, "reason": reason, "detail": detail}, status)


class Candidate(NamedTuple):
    height: int
    msg: bytes
    target: int


class Block(NamedTuple):
    height: int
    msg: bytes
    nonce: str

    @property
    def id(self):
        return autolykos.digest(self.msg + bytes.fromhex(self.nonce)).hex()


class ErgoNode(HttpNode):
    """A test may set any of the first group of attributes, here by keyword or later."""

    network = "mainnet"
    path = ""  # under which a proxy serves it
    key = KEY  # None: neither miningPubKeyHex nor a wallet
    mining = external = started = True
    wallet = False  # with `external` off, only an open wallet makes candidates
    linger = 0.03  # seconds for which a solved candidate is still served
    ask_timeout = 5

    def __init__(self, difficulty=200, height=1_821_899, seed=1, host="127.0.0.1", port=0,
                 tls=None, **settings):
        super().__init__(host, port, tls)
        assert all(hasattr(ErgoNode, name) for name in settings)
        vars(self).update(settings)
        self.difficulty = difficulty
        self.random = random.Random(seed)
        self.info = {}  # overrides members of /info
        self.launched = 1
        self.crashes = 0
        self.posted = []  # every nonce that came
        self.chain = {}  # by height: every block there, the best first
        self.solved = None  # a block, and when it will have been applied
        self.candidates = []
        self._height = height
        self.new_candidate()

    @property
    def height(self):
        """Of the block to mine."""
        self.apply_block()
        return self._height

    def apply_block(self):
        with self.lock:
            if self.solved and time.monotonic() >= self.solved[1]:
                self.new_candidate()

    def new_candidate(self, height=None):
        """At the same height, as after a change in the mempool, the last one stays good. Heights
        that are skipped get other miners' blocks."""
        with self.lock:
            if self.solved:
                block, self.solved = self.solved[0], None
                self.chain[block.height] = [block]
                self._height = block.height + 1
            self._height = height or self._height
            new = Candidate(self._height, self.random.randbytes(32),
                            autolykos.target(self.difficulty))
            self.candidates = [old for old in self.candidates[-1:] if old.height == new.height]
            self.candidates.append(new)
            return new

    def forget_candidates(self):
        self.candidates = []
        self.new_candidate()

    def restart(self):
        """A new process: opens the port again if it was stopped."""
        with self.lock:
            self.launched += 1
            self.forget_candidates()
        if not self.server:
            self.start()

    def hold_wins(self):
        """Until always[CANDIDATE] is deleted, a miner gets its work and can post no win: it asks
        for the candidate on a new connection first, and a connection's first request fails."""
        def answer(handler):
            with self.lock:
                candidate = self.get_candidate()
            handler.send(*(candidate if handler.served > 1
                           else error("Candidate generation failed")))
        self.always[CANDIDATE] = answer

    def orphan(self, height):
        """A rival takes that height in the best chain."""
        with self.lock:
            self.blocks_at(height).insert(0, self.rival(height))

    def rival(self, height):
        return Block(height, self.random.randbytes(32), self.random.randbytes(8).hex())

    def blocks_at(self, height):
        if not 0 < height < self.height:
            return []
        return self.chain.setdefault(height, [self.rival(height)])

    def route(self, handler):
        if not handler.path.startswith(self.path + "/"):
            return "elsewhere"
        return re.sub(r"(?<=/)([0-9a-f]{64}|\d+)(?=/|$)", "*", handler.path[len(self.path):])

    def answer(self, route, handler):
        if handler.command == "POST":
            return self.post(route, handler)
        routes = {INFO: self.get_info, IDS: self.get_ids, HEADER: self.get_header,
                  LAST_HEADERS: self.get_last_headers, EMISSION: self.get_emission}
        if self.mining:
            routes |= {CANDIDATE: self.get_candidate, REWARD_ADDRESS: self.get_reward_address,
                       REWARD_KEY: self.get_reward_key}
        if route not in routes:
            return error(NO_ROUTE, 400)
        parts = zip(route.split("/"), handler.path[len(self.path):].split("/"))
        return routes[route](*(value for part, value in parts if part == "*"))

    def time_out(self, message):
        def answer(handler):
            time.sleep(self.ask_timeout)
            handler.send(*error(TIMED_OUT.format(message)))
        return answer

    def get_info(self):
        tip = self.height - 1 or None
        return reply({"network": self.network, "appVersion": "6.0.4", "isMining": self.mining,
                      "stateType": "utxo", "launchTime": self.launched, "peersCount": 30,
                      "headersHeight": tip, "fullHeight": tip, "maxPeerHeight": tip,
                      "fullBlocksScore": tip and 2**71, **self.info})

    def get_candidate(self):
        if not self.key or not (self.external or self.wallet):
            return self.time_out("CandidateGenerator$GenerateCandidate")
        if not self.started:
            return error("Miner has not started yet")
        self.apply_block()
        height, msg, target = self.candidates[-1] if self.candidates else self.new_candidate()
        return reply({"msg": msg.hex(), "b": target, **({"h": height} if height > 1 else {}),
                      "pk": self.key.hex()})

    def get_reward_address(self):
        if not self.key:
            return error("Miner PK not initialized")
        return reply({"rewardAddress": reward_address(self.key, self.network)})

    def get_reward_key(self):
        return reply({"rewardPubkey": self.key.hex()}) if self.key else self.get_reward_address()

    def get_ids(self, height):
        return reply([block.id for block in self.blocks_at(int(height))])

    def header(self, block):
        return {"height": block.height, "id": block.id, "powSolutions": {"n": block.nonce}}

    def get_header(self, wanted):
        for block in (block for blocks in self.chain.values() for block in blocks):
            if block.id == wanted:
                return reply(self.header(block))
        return error(None, 404)

    def get_last_headers(self, count):
        heights = range(max(self.height - int(count), 1), self.height)
        return reply([self.header(self.blocks_at(height)[0]) for height in heights])

    def get_emission(self, height):
        return reply({"height": int(height), "minerReward": 3 * 10**9})

    def post(self, route, handler):
        if not self.mining:
            return error("Unhandled rejection: MethodRejection(HttpMethod(OPTIONS))")
        if route != SOLUTION:
            return error("The supplied authentication is not authorized to access this resource",
                         403)
        if handler.headers["Content-Type"] != "application/json":
            return self.refuse("a solution that is not marked as JSON", error(
                "Unhandled rejection: akka.http.scaladsl.server."
                "UnsupportedRequestContentTypeRejection@1"))
        try:
            return self.take(bytes.fromhex(json.loads(handler.body)["n"]))
        except json.JSONDecodeError:
            fault = "exhausted input"
        except KeyError:
            fault = "Attempt to decode value on failed cursor: DownField(n)"
        except ValueError:
            fault = "java.io.IOException: invalid characters encountered in Hex data: DownField(n)"
        return self.refuse(f"a malformed solution: {handler.body}", error(MALFORMED + fault, 400))

    def refuse(self, mistake, answer):
        self.mistakes.append(mistake)
        return answer

    def take(self, nonce):
        if nonce.hex() in self.posted:
            self.mistakes.append(f"nonce {nonce.hex()} came twice")
        self.posted.append(nonce.hex())
        if not self.external:
            return error("External miner support is inactive")
        if not self.started:
            return self.time_out("AutolykosSolution")
        self.apply_block()
        if self.solved or not self.candidates:
            holder = f"Some({self.solved[0].id})" if self.solved else "None"
            return self.refuse(f"nonce {nonce.hex()} came with no candidate to solve",
                               error(f"Block already solved : {holder}"))
        for height, msg, target in reversed(self.candidates):
            if len(nonce) == 8 and autolykos.hit(height, msg, nonce) < target:
                self.blocks.append(Block(height, msg, nonce.hex()))
                self.solved = self.blocks[-1], time.monotonic() + self.linger
                return reply({})
        self.mistakes.append(f"nonce {nonce.hex()} fits no candidate")
        if len(self.candidates) == 2:
            self.candidates = []
            return error(INVALID)
        self.crashes += 1
        self.forget_candidates()
        return self.time_out("AutolykosSolution")


class StratumProxy(ErgoNode):
    """ErgoStratumProxy, which serves a pool's job as a candidate. `blocks` holds the shares."""

    prefix = "9c41"

    def answer(self, route, handler):
        height, msg, target = self.candidates[-1]
        if route == CANDIDATE:
            return 200, json.dumps({"msg": msg.hex(), "b": target, "extraNonce1": self.prefix,
                                    "extraNonce2Size": 8 - len(self.prefix) // 2,
                                    "height": height})
        if route != SOLUTION:
            return 200, '{"status": "fail"}'
        nonce = json.loads(handler.body)["n"]
        if autolykos.hit(height, msg, bytes.fromhex(nonce)) >= target:
            self.mistakes.append(f"nonce {nonce} is no share")
        self.blocks.append(Block(height, msg, nonce))
        return 200, '{"status":"OK"}'


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--port", type=int, default=9053)
    parser.add_argument("--difficulty", type=int, default=5000, help="expected hashes a block")
    parser.add_argument("--height", type=int, default=1_821_899)
    ErgoNode(**vars(parser.parse_args())).serve_until_interrupted("adit -a autolykos2 -o {url}")


if __name__ == "__main__":
    main()
