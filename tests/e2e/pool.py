#!/usr/bin/env python3
"""A loopback Ergo pool that judges every share with the Python reference.

    with Pool("miningcore", difficulty=200) as pool:
        ...                       # point a miner at pool.url
        pool.wait_accepted(3)
        pool.new_block()
        assert not pool.invalid

Run as a command, it serves until Ctrl+C and prints what it has seen at every block.
"""

import argparse
import json
import random
import re
import time
from collections import Counter, defaultdict
from dataclasses import dataclass
from typing import Optional

import autolykos
from dialects import DIALECTS
from line_server import TIMEOUT, LineServer

WALLET = "9fRAWhdxEsTcdb8PhGNrZfwqa65zfkuYHAMmkQLcic1gdLSV5vA"
HEIGHT = 1_945_600
NETWORK_DIFFICULTY = 74_362_510_114_816

# The verdicts besides "accepted". An honest miner can earn only the first.
REFUSALS = {
    "stale": (21, "job not found"),
    "unknown job": (21, "job not found"),
    "duplicate": (22, "duplicate share"),
    "above target": (23, "low difficulty share"),
    "wrong prefix": (20, "incorrect extraNonce"),
    "malformed": (20, "malformed share"),
    "unauthorized": (24, "unauthorized worker"),
}


@dataclass(frozen=True)
class Job:
    number: int
    id: str
    height: int
    msg: bytes
    created: float  # time.monotonic(), as every time here


@dataclass(frozen=True)
class Terms:
    """A job as one mining.notify gave it to one client."""
    job: Job
    prefix: str
    target: int


@dataclass(frozen=True)
class Share:
    verdict: str
    params: list
    client: "Client"
    terms: Optional[Terms]
    time: float


def encode(message):
    return message if isinstance(message, bytes) else json.dumps(message).encode() + b"\n"


class Client:
    """One miner's connection, which has write(), pause(), mute() and close()."""

    def __init__(self, connection, prefix, brief):
        self.brief = brief
        self.connection = connection
        self.prefix = prefix
        self.subscribed = False
        self.login = self.password = self.announced = None
        self.terms = defaultdict(list)  # by job id, oldest first

    def send(self, message):
        """Sends bytes as they are, and anything else as a line of JSON."""
        self.connection.write(encode(message))


class Pool(LineServer):
    """`difficulty` is in hashes a share; `dialect` is a Dialect or a name; `tls` an SSLContext.

    To script an answer, set handlers[method] to a function of (client, request).
    """

    def __init__(self, dialect="miningcore", *, height=HEIGHT, difficulty=200, prefix_bytes=None,
                 host="127.0.0.1", port=0, tls=None, seed=1):
        self.dialect = DIALECTS[dialect] if isinstance(dialect, str) else dialect
        self.difficulty = difficulty
        self.prefix_bytes = self.dialect.prefix_bytes if prefix_bytes is None else prefix_bytes
        self.clients = []  # closed ones too
        self.requests = []  # every request, parsed
        self.shares = []
        self.verdicts = Counter()
        self.handlers = {
            "mining.subscribe": self.on_subscribe,
            "mining.authorize": self.on_authorize,
            "mining.submit": self.on_submit,
        }
        if self.dialect.changes_prefix:
            self.handlers["mining.extranonce.subscribe"] = self.reply
        self._random = random.Random(seed)
        self._seen = set()
        self.job = self._make_job(1, height)
        super().__init__(host, port, tls)
        shown = f"[{host}]" if ":" in host else host
        self.url = f"stratum+{'ssl' if tls else 'tcp'}://{shown}:{self.port}"

    def __str__(self):
        return f"{len(self.clients)} connections, shares {dict(self.verdicts)}"

    # What the pool has seen.

    @property
    def accepted(self):
        return [share for share in self.shares if share.verdict == "accepted"]

    @property
    def invalid(self):
        """The shares that no correct miner sends."""
        return [share for share in self.shares if share.verdict not in ("accepted", "stale")]

    @property
    def open_clients(self):
        return [client for client in self.clients if client.connection.open]

    def wait_accepted(self, count=1, timeout=TIMEOUT):
        """Waits for `count` more accepted shares, and fails at once on an invalid one."""
        goal = self.verdicts["accepted"] + count
        self.wait(lambda: self.verdicts["accepted"] >= goal or self.has_invalid,
                  f"{count} shares", timeout)
        assert not self.has_invalid, self.invalid[:3]

    def wait_login(self, count=1, timeout=TIMEOUT):
        """Waits until `count` clients in all have logged in, and returns the last of them."""
        return self.wait(lambda: [client for client in self.clients if client.login][count - 1:],
                         f"login {count}", timeout)[0]

    @property
    def has_invalid(self):
        return len(self.shares) > self.verdicts["accepted"] + self.verdicts["stale"]

    # Scripting.

    def new_job(self, height=None, msg=None, clean=True):
        """Sends a job with a new id and, unless one is given, a new message."""
        with self.changed:
            height = self.job.height if height is None else height
            self.job = self._make_job(self.job.number + 1, height, msg)
            self.repeat_job(clean)
            return self.job

    def new_block(self):
        return self.new_job(self.job.height + 1)

    def repeat_job(self, clean=True):
        """Sends the current job again, under its old id and today's prefix and difficulty."""
        with self.changed:
            for client in self.open_clients:
                if client.login or (client.subscribed and self.dialect.job_before_login):
                    self.notify(client, clean)

    def set_difficulty(self, difficulty):
        with self.changed:
            self.difficulty = difficulty
            self.repeat_job()

    def set_prefix(self, prefix):
        """Sends mining.set_extranonce, which counts from the next new_job() or repeat_job()."""
        with self.changed:
            for client in self.open_clients:
                if client.subscribed:
                    client.prefix = prefix
                    self.tell(client, "mining.set_extranonce", prefix, 8 - len(prefix) // 2)

    def send(self, message):
        for client in self.open_clients:
            client.send(message)

    def drop(self, reset=False):
        for client in self.open_clients:
            client.connection.close(reset)

    def mute(self):
        for client in self.open_clients:
            client.connection.mute()

    # The protocol, in pieces that a scripted handler can use.

    def tell(self, client, method, *params):
        envelope = {"jsonrpc": "2.0"} if self.dialect.jsonrpc else {}
        client.send({**envelope, "id": None, "method": method, "params": params})

    def reply(self, client, request, result=True):
        no_error = {"error": None} if self.dialect.null_error else {}
        client.send({"id": request["id"], "result": result, **no_error})

    def reject(self, client, request, code, text):
        client.send({"id": request["id"], **self.dialect.rejection(code, text)})

    def refuse_login(self, client, request):
        self.reject(client, request, *REFUSALS["unauthorized"])
        if self.dialect.closes_on_bad_login:
            client.connection.close()

    def notify(self, client, clean=True):
        dialect, job = self.dialect, self.job
        network_target = (dialect.network_whole // NETWORK_DIFFICULTY if dialect.network_whole
                          else autolykos.target(NETWORK_DIFFICULTY))
        factor = NETWORK_DIFFICULTY // self.difficulty
        target = (network_target * factor if dialect.announces == "factor"
                  else autolykos.target(self.difficulty))
        announced = {"one": 1, "hashes": self.difficulty, "factor": factor}.get(dialect.announces)
        if announced != client.announced or dialect.announces_every_job:
            client.announced = announced
            self.tell(client, "mining.set_difficulty", announced)
        client.terms[job.id].append(Terms(job, client.prefix, target))
        if dialect.brief:
            self.tell(client, "mining.set_target", f"{target:064x}")
            self.tell(client, "mining.notify", job.id, job.msg.hex(), job.height, clean)
            return
        written = dialect.write_target(network_target if dialect.sends_network_target else target)
        self.tell(client, "mining.notify", job.id, job.height, job.msg.hex(), "", "",
                  dialect.version, written, "", clean)

    def rotate_prefix(self, client):
        """Gives one client a new prefix, and the same job again."""
        client.prefix = self._random_bytes(len(client.prefix) // 2).hex()
        self.tell(client, "mining.set_extranonce", client.prefix, 8 - len(client.prefix) // 2)
        self.notify(client)

    def rotate_later(self, client, seconds):
        def rotate():
            if client.connection.open:
                self.rotate_prefix(client)
                self.rotate_later(client, seconds)
        self._loop.call_later(seconds, self._dispatch, rotate)

    def on_subscribe(self, client, request):
        assert isinstance(request["params"][0], str), f"no agent in {request}"
        client.subscribed = True
        if self.dialect.prefix_seconds:
            self.rotate_later(client, self.dialect.prefix_seconds)
        self.reply(client, request,
                   [self.dialect.subscription, client.prefix, 8 - len(client.prefix) // 2])
        if self.dialect.job_before_login:
            self.notify(client)

    def on_authorize(self, client, request):
        assert client.subscribed, "a login came before mining.subscribe"
        assert [type(param) for param in request["params"]] == [str, str], request
        client.login, client.password = request["params"]
        self.reply(client, request)
        if not self.dialect.job_before_login:
            self.notify(client)

    def on_submit(self, client, request):
        verdict = self.judge(client, request).verdict
        if not self.dialect.answers_shares:
            return
        if verdict == "duplicate" and self.dialect.prefix_seconds:
            self.rotate_prefix(client)
        elif verdict == "accepted" or (verdict == "stale" and self.dialect.accepts_stale):
            self.reply(client, request)
        else:
            self.reject(client, request, *REFUSALS[verdict])

    def judge(self, client, request):
        """Records a share and its verdict without answering. Stale shares are rehashed too."""
        now = time.monotonic()
        params = request["params"]
        if client.brief:
            params = self._lengthen(client, params)
        verdict, terms = self._examine(client, params)
        self.shares.append(Share(verdict, params, client, terms, now))
        self.verdicts[verdict] += 1
        return self.shares[-1]

    def _lengthen(self, client, params):
        """A brief share names no prefix, so it gets the newest under which it meets its target."""
        if [type(param) for param in params] != [str] * 3:
            return []
        issued = [terms for terms in client.terms.get(params[1], [])
                  if len(terms.prefix + params[2]) == 16]
        met = [terms for terms in issued if terms.target > autolykos.hit(
            terms.job.height, terms.job.msg, bytes.fromhex(terms.prefix + params[2]))]
        return [*params, "-", (met or issued or [client])[-1].prefix + params[2]]

    def _examine(self, client, params):
        # Real servers read either the suffix or the whole nonce; this one insists on both.
        if ([type(param) for param in params] != [str] * 5 or not params[3]
                or not re.fullmatch("[0-9a-f]{16}", params[4])):
            return "malformed", None
        login, job_id, suffix, _, nonce = params
        if login != client.login:
            return "unauthorized", None
        issued = client.terms.get(job_id)
        if not issued:
            return "unknown job", None
        fitting = [terms for terms in issued if terms.prefix + suffix == nonce]
        if not fitting:
            return "wrong prefix", issued[-1]
        job = issued[-1].job
        if (job.height, job.msg, nonce) in self._seen:
            return "duplicate", fitting[-1]
        self._seen.add((job.height, job.msg, nonce))
        hit = autolykos.hit(job.height, job.msg, bytes.fromhex(nonce))
        met = [terms for terms in fitting if hit < terms.target]
        if not met:
            return "above target", fitting[-1]
        terms, newest = met[-1], issued[-1]
        fresh = (self.job.number - job.number < self.dialect.live_jobs
                 and terms.prefix == newest.prefix
                 and (terms is newest or self.dialect.keeps_old_target))
        return "accepted" if fresh else "stale", terms

    def connected(self, connection):
        connection.client = Client(connection, self._random_bytes(self.prefix_bytes).hex(),
                                   self.dialect.brief)
        self.clients.append(connection.client)

    def received(self, connection, line):
        request = json.loads(line)
        self.requests.append(request)
        handler = self.handlers.get(request.get("method"))
        if handler:
            handler(connection.client, request)
        elif "method" in request and self.dialect.answers_unknown:
            self.reject(connection.client, request, 20, "unsupported request")

    def _make_job(self, number, height, msg=None):
        return Job(number, self.dialect.job_id.format(number), height,
                   msg or self._random_bytes(32), time.monotonic())

    def _random_bytes(self, count):
        return bytes(self._random.getrandbits(8) for _ in range(count))


def main():
    parser = argparse.ArgumentParser(description="A loopback Ergo pool that judges every share.")
    parser.add_argument("--dialect", choices=DIALECTS, default="miningcore")
    parser.add_argument("--port", type=int, default=3333)
    parser.add_argument("--height", type=int, default=HEIGHT)
    parser.add_argument("--difficulty", type=int, default=10_000, help="hashes a share")
    parser.add_argument("--block-seconds", type=float, default=120)
    options = parser.parse_args()
    with Pool(options.dialect, port=options.port, height=options.height,
              difficulty=options.difficulty) as pool:
        try:
            print(f"adit -a autolykos2 -o {pool.url} -u {WALLET}.rig0 -p x", flush=True)
            while True:
                time.sleep(options.block_seconds)
                print(f"height {pool.new_block().height}: {pool}", flush=True)
        except KeyboardInterrupt:
            print(pool)
        return 1 if pool.invalid else 0


if __name__ == "__main__":
    raise SystemExit(main())
