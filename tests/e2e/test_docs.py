"""The docs are true: their commands run, their links lead somewhere, and their messages exist."""

import configparser
import re
import shlex

import pytest

from driver import ROOT, http_get
from neptune_node import ADDRESS, NeptuneNode
from pool import WALLET
from solo import on

PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])
MANUAL = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
FENCE = re.compile(r"^```(\w*)\n(.*?)^```$", re.M | re.S)

# Commands that cannot run here, and what runs them instead.
ELSEWHERE = {
    "make demo": "it may call apt, so test_setup.py runs it on a made-up machine",
    "make test": "it is this suite",
}


def shown_commands():
    lines = []
    for page in ("README.md", "docs/getting-started.md"):
        for _, block in FENCE.findall((ROOT / page).read_text()):
            lines += block.replace("\\\n", " ").splitlines()
    return list(dict.fromkeys(" ".join(shlex.split(line, comments=True)) for line in lines))


def set_up(adit, pool):
    return adit.run("setup", input=f"ergo\n{WALLET}.rig0\n{pool.url}\n\n")


def mine(adit, pool, command):
    """Puts stand-ins where the reader's pool, node and wallet go, and mines on each."""
    (adit.cwd / "address.txt").write_text(ADDRESS)
    if "adit.json" in command:
        set_up(adit, pool)
    with NeptuneNode(12_000) as node:
        ours = {"stratum+tcp://HOST:PORT": pool.url, "WALLET.rig0": f"{WALLET}.rig0",
                "neptune://127.0.0.1:9799": node.own.url, "4067": 0}
        words = [ours.get(word, word) for word in command.split()[1:]]
        miner = adit.start(*words, *on("cpu"))
        if "--api" in words:
            assert "<html" in http_get(miner.wait_for(r"http://127\.0\.0\.1:\d+")[0])
        if node.own.url in words:
            miner.wait_for("BLOCK FOUND")
        if pool.url in words or "adit.json" in words:
            pool.wait_accepted(1)
        assert miner.stop() == 0


@pytest.mark.parametrize("command", shown_commands())
def test_each_command_that_a_newcomer_is_shown_runs(adit, pool, command):
    if command in ELSEWHERE:
        assert re.search(rf"^{command.split()[1]}:", (ROOT / "Makefile").read_text(), re.M)
    elif command == "adit devices":
        assert "cpu" in adit.run("devices").stdout.lower()
    elif command == "adit check":
        assert "pass" in adit.run("check", *on("cpu"), "--memory-limit", 8).stdout
    elif command == "adit demo":
        adit.start("demo", *on("cpu")).wait_for("share accepted")
    elif command == "adit setup":
        assert "adit -c adit.json" in set_up(adit, pool).stdout
    else:
        assert command.startswith("adit -"), "teach this test the new command"
        mine(adit, pool, command)


def prose(page):
    return FENCE.sub("", page.read_text())


def anchors(page):
    titles = re.findall(r"^#+ (.*)", prose(page), re.M)
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


def test_every_link_and_anchor_resolves():
    broken, reached = [], set()
    for page in PAGES:
        for link in re.findall(r"\]\((?!https?:)([^)]+)\)", prose(page)):
            path, _, anchor = link.partition("#")
            target = (page.parent / path).resolve() if path else page
            reached.add(target)
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append(f"{page.name}: {link}")
    assert not broken
    assert set(ROOT.glob("docs/*")) <= reached


def test_troubleshooting_quotes_messages_that_adit_has():
    source = "".join(file.read_text() for file in ROOT.glob("src/**/*.c"))
    source = re.sub(r'"\s*\n\s*"', "", source)  # a long literal is written in pieces
    cells = re.findall(r"^\| (`.*?) \|", (ROOT / "docs/troubleshooting.md").read_text(), re.M)
    messages = re.findall(r"`(.*?)`", " ".join(cells))
    assert len(messages) > 30
    assert [message for message in messages if message not in source] == []


def test_every_name_in_the_contract_is_documented():
    contract = configparser.ConfigParser(interpolation=None, delimiters="=")
    contract.read(ROOT / "tests/fixtures/contract.ini")
    manual = "".join(page.read_text() for page in [*MANUAL, ROOT / "packaging/adit.1"])
    known = set(re.findall(r"\w[\w-]*", re.sub(r"\\f[BIR]|\\(?=-)", "", manual)))
    promised = set(re.findall(r"adit_\w+(?=\()", contract["library"]["functions"]))
    promised |= {name.lstrip("-") for name in contract["other spellings"]}
    for section in set(contract.sections()) - {"library"}:
        for names in contract[section].values():
            promised |= set(re.findall(r"\w[\w-]*", re.sub(r":\w+", "", names)))
    assert len(promised) > 250
    assert promised - known == set()
