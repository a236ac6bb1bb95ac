"""The stand-in's made-up chain: its tips and proposals, and the rules that a block must keep.

Headers and `pow` are held in the JSON-RPC port's form. neptune_forms.py has the other port's.
"""

import functools
import hashlib
import random
import threading
from types import SimpleNamespace

import tip5

# Their payload is all zeros, so nobody can spend what they are paid.
ADDRESS = "nolgam1" + "q" * 3469 + "z3vd4p"
TESTNET_ADDRESS = "nolgat1" + "q" * 3469 + "u3mddl"
SHORT_ADDRESS = "nviewm1" + "q" * 103 + "s5pz4h"

BLOCK_MS, MINUTE_MS, DAY_MS = 588_000, 60_000, 86_400_000
COIN = 4 * 10**30
FULL_SIZE = 1_000_000  # words
LUSTRATION = {"counter": 32 * 10**36 + 12_345, "max_lustrating_aocl_leaf_index": 250_000}
RETIREMENT = [0x4D434D58585856, 15725664001572566400]

ACCEPTED, INVALID, TOO_LITTLE_WORK = "accepted", "invalid", "too little work"


def digest_of(name):
    """A made-up digest that depends on nothing but `name`."""
    return tip5.to_hex([int.from_bytes(hashlib.sha256(f"{name}/{lane}".encode()).digest(), "big")
                        % tip5.P for lane in range(5)])


def stamped(parent, timestamp):
    """The three members of a header that its timestamp decides."""
    lateness = min((timestamp - parent["timestamp"] - BLOCK_MS) * (2**32 // BLOCK_MS), 2**34)
    difficulty = max(6000, int(parent["difficulty"]) * (2**32 + -lateness // 16) >> 32)
    return {"timestamp": timestamp, "difficulty": str(difficulty),
            "cumulativeProofOfWork": str(int(parent["cumulativeProofOfWork"]) + difficulty)}


class Proposal:
    """One composed block. `header` and `metadata` are those that pay ADDRESS."""

    def __init__(self, chain, reward):
        now_ms = int(chain.now() * 1000)
        self.chain, self.parent, self.reward = chain, chain.tip, int(reward * COIN)
        self.name = chain.digest()
        self.transaction_ms = now_ms - chain.age_ms
        self.deadlines = [now_ms + offset for offset in chain.retirements]
        assert min(self.deadlines, default=now_ms) >= self.transaction_ms, "raise age_ms"
        self.announcements = [
            [79, *(chain.word() for _ in range(346))],
            [*RETIREMENT, 1, 1], [RETIREMENT[0], 1, 1], [],  # none of these is a retirement
            *([*RETIREMENT, deadline] for deadline in self.deadlines)]
        self.words = chain.block_words
        self.header = {
            "version": chain.version, "height": chain.tip_header["height"] + 1,
            "prevBlockDigest": chain.tip, **stamped(chain.tip_header, self.transaction_ms),
            "guesserReceiverData": chain.guesser(ADDRESS)}
        self.siblings = {"header": [chain.digest(), chain.digest()], "kernel": [chain.digest()]}
        self.lustration = LUSTRATION
        self.extra_words = {word: chain.word() for word in chain.extra_words}
        self.changes, self.wrong_digest = dict(chain.metadata), chain.wrong_digest
        self._metadata = {}

    @functools.cached_property
    def given_words(self):
        """The words of pow that the node sets. The version's is left to the miner."""
        limbs = (tip5.limbs(self.lustration["max_lustrating_aocl_leaf_index"], 2)
                 + tip5.limbs(self.lustration["counter"], 4))
        return {**self.extra_words, **dict(enumerate(limbs, 285))}

    @property
    def pow(self):
        return tip5.pow_from_words([self.given_words.get(word, 0) for word in range(300)])

    @property
    def metadata(self):
        return self.metadata_for(ADDRESS)

    def header_for(self, address):
        return {**self.header, "guesserReceiverData": self.chain.guesser(address)}

    def paths(self, header):
        return {"pow": tip5.pow_path(header), **self.siblings}

    def metadata_for(self, address):
        if address not in self._metadata:
            paths = self.paths(self.header_for(address))
            digest = tip5.to_hex(tip5.block_hash(self.pow, paths))
            self._metadata[address] = {
                "digest": digest_of(digest) if self.wrong_digest else digest,
                "prev_block": self.parent,
                "threshold": tip5.to_hex(tip5.threshold(int(self.header["difficulty"]))),
                "total_guesser_reward": str(self.reward), "pow_mast_paths": paths,
                "lustration_status": self.lustration, "version": self.header["version"],
                **self.changes}
        return self._metadata[address]


class Chain:
    """Moves when a test says so, or when a block is won. NeptuneNode gives it `lock`, `now`,
    `blocks` and `mistakes`. These are attributes too, and a change shows in the next proposal:

    gap            seconds without a proposal after each tip; None waits for propose()
    age_ms         how long ago a proposal was stamped
    retirements    deadlines in its transaction, in ms from when it is proposed; may be negative
    block_words    the size of its proof, up to FULL_SIZE
    extra_words    the words of pow that the node sets without saying why, and wants kept
    metadata       members to add to, or replace in, each template's and puzzle's
    wrong_digest   whether a template's digest and a puzzle's id are not what they should be
    advance        whether an accepted block becomes the tip
    """

    def __init__(self, difficulty=6000, height=56_000, gap=0, version=0, age_ms=120_000,
                 retirements=(), block_words=125, extra_words=(280, 283, 291, 294), metadata=(),
                 wrong_digest=False, advance=True, seed=1, **options):
        super().__init__(**options)
        self.difficulty, self.gap, self.version, self.age_ms = difficulty, gap, version, age_ms
        self.retirements, self.block_words, self.extra_words = retirements, block_words, extra_words
        self.metadata, self.wrong_digest, self.advance = dict(metadata), wrong_digest, advance
        self.random = random.Random(seed)
        self.guessers = {}  # by address
        self.digests, self.headers = {}, {}  # by height, by digest
        self.old_tips = set()
        self.stale = 0  # blocks that came for an old tip
        self.overtaken = []  # blocks that were queued, but another became the tip
        self.tip, self.tip_header = self.digest_before(height - 2), {"height": height - 2}
        self.new_tip()

    def word(self):
        return self.random.randrange(tip5.P)

    def digest(self):
        return tip5.to_hex([self.word() for _ in range(5)])

    def guesser(self, address):
        if address not in self.guessers:
            self.guessers[address] = {"receiverDigest": digest_of(("receiver", address)),
                                      "lockScriptHash": digest_of(("lock", address))}
        return self.guessers[address]

    def digest_before(self, height):
        """Of a block from before the test began."""
        return self.digests.setdefault(height, digest_of(("block", height)))

    def digest_at(self, height):
        return self.digest_before(height) if height <= self.tip_header["height"] else None

    def header_at(self, height):
        if digest := self.digest_at(height):
            return self.headers.get(digest) or self.make_header(height, self.digest_at(height - 1))
        return None

    def make_header(self, height, parent):
        """Tests cannot wait a minute between blocks, so each header is backdated."""
        return {"version": self.version, "height": height, "prevBlockDigest": parent,
                "timestamp": int(self.now() * 1000) - self.age_ms - BLOCK_MS,
                "pow": tip5.pow_from_words([0] * 300), "difficulty": str(self.difficulty),
                "cumulativeProofOfWork": str(2**70 + height),
                "guesserReceiverData": self.guesser("a stranger")}

    def new_tip(self, digest=None):
        with self.lock:
            self.old_tips.add(self.tip)
            self.tip_header = self.make_header(self.tip_header["height"] + 1, self.tip)
            self.tip, self.tip_time = digest or self.digest(), self.now()
            self.digests[self.tip_header["height"]] = self.tip
            self.headers[self.tip] = self.tip_header
            self.proposals, self.proposal = [], None
            self.exported = {}  # what the own port remembers of each puzzle, by id

    def add_blocks(self, count):
        with self.lock:
            for _ in range(count):
                self.new_tip()

    def reorganise(self, height):
        """Orphans the blocks from `height` on, for a chain that is one block longer."""
        with self.lock:
            count = self.tip_header["height"] - height + 2
            self.old_tips.add(self.tip)
            self.tip, self.tip_header = self.digest_at(height - 1), self.header_at(height - 1)
            self.add_blocks(count)

    def propose(self, reward=16):
        """The node serves the latest proposal, and accepts any on its tip."""
        with self.lock:
            self.proposal = Proposal(self, reward)
            self.proposals.append(self.proposal)
            return self.proposal

    def withdraw(self):
        """Serves no proposal until propose()."""
        with self.lock:
            self.proposal, self.gap = None, None

    def current_proposal(self):
        if not self.proposal and self.gap is not None and self.now() >= self.tip_time + self.gap:
            self.propose()
        return self.proposal

    def judge(self, proposal, header, pow, unchanged, queue_seconds=0):
        """`proposal` is None if the block is none of the tip's; `unchanged` is said of all but
        its header. A block that passes becomes the tip after `queue_seconds`."""
        if header["prevBlockDigest"] in self.old_tips:
            self.stale += 1
            return INVALID
        if not proposal:
            self.mistakes.append("the block is none that was proposed")
            return INVALID
        address = next((address for address, data in self.guessers.items()
                        if data == header["guesserReceiverData"]), None)
        digest = tip5.block_hash(pow, proposal.paths(header))
        enough = tip5.meets(digest, tip5.threshold(max(1, int(header["difficulty"]))))
        mistake = self.find_mistake(proposal, header, pow, address, unchanged)
        if mistake or not enough:
            self.mistakes.append(mistake or "the hash misses the threshold")
            return INVALID if enough else TOO_LITTLE_WORK
        block = SimpleNamespace(
            height=header["height"], hash=tip5.to_hex(digest), header=header, pow=pow,
            proposal=proposal, address=address, restamped=header != proposal.header_for(address),
            at_ms=self.now() * 1000)
        if queue_seconds:
            threading.Timer(queue_seconds, self.apply, [block]).start()
        else:
            self.apply(block)
        return ACCEPTED

    def apply(self, block):
        with self.lock:
            if block.header["prevBlockDigest"] != self.tip:
                self.overtaken.append(block)
                return
            if self.advance:
                self.new_tip(block.hash)
            self.blocks.append(block)

    def find_mistake(self, proposal, header, pow, address, unchanged):
        if not address:
            return "the block pays an address that nobody asked about"
        stamp = header["timestamp"]
        if not (max(self.tip_header["timestamp"] + MINUTE_MS, proposal.transaction_ms) <= stamp
                <= min(proposal.transaction_ms + 3 * DAY_MS, self.now() * 1000 + MINUTE_MS)):
            return f"the timestamp {stamp} is out of range"
        if any(stamp > deadline for deadline in proposal.deadlines):
            return f"the timestamp {stamp} is past a retirement"
        composed = proposal.header_for(address)
        if header not in (composed, {**composed, **stamped(self.tip_header, stamp)}):
            return "the header does not follow from its timestamp"
        if not unchanged:
            return "the block did not come back as it was given"
        words, bound = tip5.pow_words(pow), {**proposal.given_words, 284: header["version"]}
        wrong = [word for word, value in sorted(bound.items()) if words[word] != value]
        return f"words {wrong} of pow are wrong" if wrong else None
