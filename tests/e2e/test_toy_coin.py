"""adit-toy is adit with the coin of tests/toy, which src/ knows only through the list of coins."""

import contextlib
import json

import pytest

from driver import BINARY, Adit, wait_until
from http_node import HttpNode
from monitor import Api

CPU = ("-d", "cpu", "--threads", 1)


def toy_hash(seed, nonce):
    x = (seed ^ nonce) * 0x9e3779b97f4a7c15 % 2**64
    return (x ^ x >> 32) * 0xd6e8feb86659fd93 % 2**64


class ToyNode(HttpNode):
    DIFFICULTY = 2**24

    def route(self, request):
        return request.path.split("/")[1]

    def answer(self, route, request):
        seed = 100 + len(self.blocks)
        if route == "work":
            return 200, json.dumps({"height": seed, "seed": seed, "difficulty": self.DIFFICULTY})
        login, its_seed, nonce = request.path.split("/")[2:]
        if toy_hash(int(its_seed), int(nonce)) >= 2**64 // self.DIFFICULTY:
            self.mistakes.append(request.path)
            return 400, ""
        if int(its_seed) != seed:
            return 410, ""
        self.blocks.append(login)
        return 200, ""


@pytest.fixture
def toy(tmp_path):
    if not BINARY.with_name("adit-toy").exists():
        pytest.skip("adit-toy is built only with the tests")
    with contextlib.closing(Adit(BINARY.with_name("adit-toy"), cwd=tmp_path)) as driver:
        yield driver


def test_it_mines_in_the_demo_and_shows_in_the_api(toy):
    miner = toy.start("demo", "-a", "toy", "--chunk", 4096, "--api", 0, *CPU)
    api = Api(miner)
    wait_until(lambda: api.summary()["coins"][0]["accepted"], "a share")
    coin, = api.summary()["coins"]
    assert (coin["algorithm"], coin["rejected"], coin["hardware_errors"]) == ("toymix", 0, 0)
    assert miner.stop() == 0
    assert "toy: 4096 nonces at a time" in miner.output


def test_it_mines_from_a_node_under_its_own_scheme_and_keys(toy, tmp_path):
    with ToyNode() as node:
        settings = {"algo": "toymix", "url": f"toy://127.0.0.1:{node.port}", "user": "toy1me",
                    "chunk": 8192}
        (tmp_path / "rig.json").write_text(json.dumps(settings))
        miner = toy.start("-c", "rig.json", *CPU)
        wait_until(lambda: len(node.blocks) >= 2, "two blocks")
        assert miner.stop() == 0
    assert set(node.blocks) == {"toy1me"} and not node.mistakes
    assert "toy: 8192 nonces at a time" in miner.output


def test_it_shows_in_bench_and_check(toy):
    device, = toy.json("bench", "toymix", "--duration", 0.1, *CPU)["devices"]
    assert device["hashes_per_second"] > 0 and device["verified"] > 0
    report = toy.json("check", "--only", "hashes", *CPU)
    assert report["verdict"] == "pass"
    kernels = report["devices"][0]["checks"][0]["kernels"]
    assert [k["result"] for k in kernels if k["algorithm"] == "toymix"] == ["pass"]


def test_it_verifies_and_has_a_command(toy):
    assert toy.json("verify", "toy", "--seed", 5, 77) == {"hash": f"{toy_hash(5, 77):016x}"}
    assert toy.run("greet", "--seed", 5, "all").stdout == "seed 5 greets all\n"


def test_it_shows_in_the_help(toy, adit):
    text = " ".join(" ".join(toy.run(*command, "--help").stdout
                             for command in ([], ["verify"], ["bench"])).split())
    for words in ("and Toy Money that", "toymix (Toy)", "toy://127.0.0.1:PORT", "greet Play with",
                  "fastest one --table-limit", "ahead of time --chunk N", "neptune|toymix|dual",
                  "adit verify toymix --seed N NONCE"):
        assert words in text
    assert "toy" not in adit.run("--help").stdout.lower()


@pytest.mark.parametrize("line, complaint", [
    ("-a kawpow", "adit has autolykos2, neptune, toymix"),
    ("-a ergo -o toy://localhost", "toy://localhost:7070 is a Toy node; mine it with -a toymix"),
    ("-a ergo -o localhost:1 -u toy1me", "the login is a Toy address"),
    ("-a neptune -o neptune://localhost -u toy1me", "the login is a Toy address"),
    ("-a ergo -o localhost:1 -u toykey1abc", "--user holds a Toy key"),
    ("-a toy -o localhost:1 -u toy1me", "no pool protocol is public for Toy"),
    ("-a toy -o toy://localhost -u toy1me --restamp", "--restamp is for a Neptune node"),
    ("bench ergo --chunk 1", "--chunk is for toymix, not for autolykos2"),
    ("verify neptune --seed 1 -", "--seed is for toymix"),
    ("greet --verbose", "`adit greet` does not take --verbose"),
])
def test_the_coins_are_told_apart(toy, line, complaint):
    dry_run = ["--dry-run"] if line.startswith("-") else []
    assert complaint in toy.run(*line.split(), *dry_run, status=2).stderr
