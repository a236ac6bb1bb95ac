"""A pool and a node that misbehave on request, in every way that the three lists here hold."""

import os
import random
import time
from collections import Counter

from dialects import DIALECTS
from ergo_node import ErgoNode
from http_node import hang_up, silence
from pool import Pool, encode

# A miner must find several shares within each time-out, also when a sanitizer slows it.
DIFFICULTY = 25 if os.environ.get("ADIT_SANITIZE") else 100
HOSTILE = "\x1b[2J\x1b]0;owned\x07 <script>'\"`id` $(id) %n%s\r\nforged line"
FAULTS, OUTAGES, NODE_FAULTS = [], [], []


def listed_in(kinds):
    return lambda method: kinds.append(method) or method


fault, outage, node_fault = map(listed_in, (FAULTS, OUTAGES, NODE_FAULTS))


def notification(method, *params):
    return encode({"id": None, "method": method, "params": params})


class FaultyPool(Pool):
    """Each connection meets another dialect. A fault runs with the pool's lock held."""

    def __init__(self, seed, **options):
        self.dice = random.Random(seed)
        self.dialect_dice = random.Random(seed)  # apart, since timing decides the connections
        self.to_swallow = self.to_reject = 0
        self.answers = Counter()  # what the miner was told, whatever the share deserved
        self.stuck = False  # on one job, whose shares pay nothing
        self.paid_at = time.monotonic()
        super().__init__(seed=seed, **options)
        self._loop.call_soon_threadsafe(self.beat)

    def beat(self, count=0):
        """A sound pool is heard within each time-out, also while it stands by and gets no share."""
        repeats = self.stuck or count % 5
        self._dispatch((lambda: self.repeat_job(clean=self.stuck)) if repeats else self.new_job)
        self._loop.call_later(0.4, self.beat, count + 1)

    def connected(self, connection):
        self.dialect = self.dialect_dice.choice(
            [dialect for dialect in DIALECTS.values() if dialect.answers_shares])
        self.prefix_bytes = self.dialect.prefix_bytes
        super().connected(connection)

    def on_submit(self, client, request):
        if self.to_swallow:
            self.to_swallow -= 1
            self.judge(client, request)
        elif self.to_reject:
            self.to_reject -= 1
            self.judge(client, request)
            self.reject(client, request, 20, HOSTILE)
        else:
            super().on_submit(client, request)

    def reply(self, client, request, result=True):
        if request["method"] == "mining.submit":
            self.answers["yes"] += 1
            self.paid_at = self.paid_at if self.stuck else time.monotonic()
        super().reply(client, request, result)

    def reject(self, client, request, code, text):
        self.answers["stale" if code == 21 else "no"] += request["method"] == "mining.submit"
        super().reject(client, request, code, text)

    def job_lines(self, client, count=1):
        """Makes new jobs, and returns the bytes that would have told this client of them."""
        lines = []
        client.send = lambda message: lines.append(encode(message))
        for _ in range(count):
            self.new_job()
        del client.send
        return b"".join(lines)

    @fault
    def close_connection(self, client):
        client.connection.close()

    @fault
    def reset_connection(self, client):
        client.connection.close(reset=True)

    @fault
    def close_within_a_line(self, client):
        lines = self.job_lines(client)
        client.send(lines[:self.dice.randrange(1, len(lines))])
        client.connection.close()

    @fault
    def half_open(self, client):
        client.connection.mute()

    @fault
    def stall(self, client):
        client.connection.pause(self.dice.uniform(0.02, 0.3))

    @fault
    def split_lines(self, client):
        lines = self.job_lines(client)
        cuts = sorted(self.dice.random() for _ in range(self.dice.randint(1, 12)))
        for start, end in zip([0] + cuts, cuts + [1]):
            client.send(lines[int(start * len(lines)):int(end * len(lines))])
            client.connection.pause(0.002)

    @fault
    def merge_lines(self, client):
        ending = self.dice.choice([b"\n", b"\r\n", b"\n\n"])
        client.send(self.job_lines(client, self.dice.randint(2, 6)).replace(b"\n", ending))

    @fault
    def junk_bytes(self, client):
        client.send(bytes(self.dice.getrandbits(8) for _ in range(self.dice.randint(1, 2000))))
        client.send(b"\n")

    @fault
    def junk_past_the_limits(self, client):
        client.send(self.dice.choice([b"x" * 2**21, b"[" * 5000 + b"]" * 5000]) + b"\n")

    @fault
    def junk_messages(self, client):
        height, msg, target = self.job.height, "ab" * 32, str(2**255)
        client.send(self.dice.choice([
            b"null\n", b"{}\n", b'{"id":1,"result"\n', b"HTTP/1.1 400 Bad Request\r\n",
            {"id": 2**40, "result": True, "error": None},
            {"id": None, "method": "mining.notify", "params": "none"},
            notification("mining.notify", "junk", height, msg[1:], "", "", 4, target, "", True),
            notification("mining.notify", "junk", -1, msg, "", "", 4, target, "", True),
            notification("mining.notify", "junk", height, msg, "", "", 4, "0", "", True),
            notification("mining.notify", "junk", height, msg, "", "", 4, "9" * 80, "", True),
            notification("mining.set_difficulty", "many"),
            notification("mining.set_extranonce", "xyz", 99),
            notification("client.show_message", HOSTILE),
            notification(HOSTILE, HOSTILE),
        ]))

    @fault
    def job_flood(self, _client):
        for _ in range(self.dice.randint(50, 500)):
            self.new_job(clean=self.dice.random() < 0.5)

    @fault
    def height_jump(self, _client):
        near = self.job.height + self.dice.randint(-3, 3)
        self.new_job(self.dice.choice([near, self.dice.randint(420_000, 4_300_000)]))

    @fault
    def prefix_change(self, _client):
        self.set_prefix(f"{self.dice.getrandbits(40):010x}"[:2 * self.dice.randint(0, 5)])
        self.repeat_job()

    @fault
    def prefix_there_and_back(self, client):
        """On one message, so that a miner that starts the old prefix afresh repeats its shares."""
        for prefix in (f"{self.dice.getrandbits(32):08x}", client.prefix):
            self.set_prefix(prefix)
            self.repeat_job()

    @fault
    def difficulty_change(self, _client):
        self.set_difficulty(int(DIFFICULTY * self.dice.choice([1, 1.28, 1.5, 2])))

    @fault
    def swallow_shares(self, _client):
        self.to_swallow += self.dice.randint(1, 3)

    @fault
    def reject_shares(self, _client):
        self.to_reject += self.dice.randint(1, 3)

    # Each of these lasts until its generator is resumed, and leaves the pool alive but worthless.

    def answering(self, handler):
        self.handlers["mining.submit"] = handler
        yield "shares_lost"
        self.handlers["mining.submit"] = self.on_submit

    @outage
    def answer_no_share(self):
        return self.answering(lambda client, request: (self.judge(client, request), self.new_job()))

    @outage
    def reject_each_share_after_a_new_job(self):
        def refuse(client, request):
            self.judge(client, request)
            self.new_job()
            self.reject(client, request, 20, "invalid share")
        return self.answering(refuse)

    @outage
    def call_each_share_stale(self):
        return self.answering(lambda client, request: (
            self.judge(client, request), self.reject(client, request, 21, "job not found")))

    @outage
    def hang_up_on_each_share(self):
        return self.answering(lambda client, _: client.connection.close())

    @outage
    def repeat_one_job(self):
        self.stuck = True
        yield "stale_work"
        self.stuck = False

    @outage
    def hopeless_target(self):
        self.set_difficulty(10**13 + 1)
        yield "too_hard"
        self.set_difficulty(DIFFICULTY)


class FaultyNode(ErgoNode):
    """Each of NODE_FAULTS keeps the node from a miner until its generator is resumed."""

    def serving(self, fault):
        self.always[None] = fault
        yield
        del self.always[None]

    @node_fault
    def close_the_port(self):
        self.stop()
        yield
        self.start()

    @node_fault
    def let_connections_hang(self):
        with self.not_accepting():
            yield

    @node_fault
    def say_nothing(self):
        return self.serving(silence)

    @node_fault
    def hang_up_on_requests(self):
        return self.serving(hang_up)

    @node_fault
    def hide_behind_a_broken_proxy(self):
        return self.serving((502, "Bad Gateway"))
