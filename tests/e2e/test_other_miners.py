"""Other miners' command lines. Any that names a clock, or a host, is only ever a dry run."""

import json
import re
import subprocess
from pathlib import Path

import pytest

from driver import ROOT, TIMEOUT, free_port, http_get, wait_until
from pool import WALLET

OTHER_WALLET = "4MQyML64GnzMxZgm"
ASKED = r"""="\$\(read -rsp '[^']*' s; printf %s "\$s"\)\""""


@pytest.fixture(autouse=True)
def without_opencl(monkeypatch, tmp_path):
    """Loading it would take most of each run's time."""
    monkeypatch.setenv("OCL_ICD_VENDORS", str(tmp_path / "none"))


def read_cases():
    """Each is a line, and the indented lines below it."""
    text = (ROOT / "tests/fixtures/other-miners.txt").read_text().replace("\\\n", "")
    blocks = re.findall(r"^([^#\s].*)\n((?: .*\n)+)", text, re.M)
    return [(" ".join(line.split()), [" ".join(row.split()) for row in rest.splitlines()])
            for line, rest in blocks]


def spell(text):
    """Fills in the fixture's short words."""
    text = text.replace("ERGO", "--algo autolykos2").replace("POOL", "--url TCP_A --user WALLET")
    text = re.sub(r"(TCP|SSL)_", lambda m: f"stratum+{m[1].lower()}://HOST_", text)
    for short, long in [("HOST_A", "a.example:1"), ("HOST_B", "b.example:2"),
                        ("HOST_C", "c.example:3"), ("WALLET", WALLET), ("OTHER", OTHER_WALLET)]:
        text = text.replace(short, long)
    return text


def dry_run(adit, line, status=None):
    words = subprocess.check_output(["xargs", "printf", "%s\\0"], input=spell(line), text=True)
    return adit.run(*words.split("\0")[:-1], "--dry-run", status=status)


def equivalent(result):
    (command,) = re.findall(r"own words:\n  (.*)", result.stderr)
    return command


CASES = read_cases()
TAKEN = [case for case in CASES if not case[1][0].startswith("refused:")]
REFUSED = [case for case in CASES if case not in TAKEN]


@pytest.mark.parametrize("line, expected", TAKEN, ids=range(len(TAKEN)))
def test_a_line_is_translated_and_the_equivalent_does_the_same(adit, line, expected):
    result = dry_run(adit, line)
    command = equivalent(result)
    flags = re.sub(ASKED, " ?", command).replace("'", "").replace(" --dry-run", "")
    assert flags == f"{adit.path} {spell(expected[0])}"
    assert re.findall(r"note: (\S+):", result.stderr) == " ".join(expected[1:]).split()[1:]
    assert "hunter" not in result.stdout + result.stderr
    if not re.search(r"--devices|,", flags):  # which need cards that this machine may lack
        assert result.returncode == 0, result.stderr

    answers = {"pass": "hunter2", "api-token": "hunter2", "proxy": "socks5://me:hunter2@[::1]:1080"}
    typed = "".join(answers[flag] + "\n" for flag in re.findall(r"--([\w-]+)" + ASKED, command))
    pasted = subprocess.run(["bash", "-c", command], input=typed, capture_output=True, text=True,
                            cwd=adit.cwd, timeout=TIMEOUT)
    assert "own words" not in pasted.stderr and pasted.returncode == result.returncode
    assert re.sub(r"\d\d:\d\d:\d\d", "", pasted.stdout) == re.sub(
        r"\d\d:\d\d:\d\d", "", result.stdout)


@pytest.mark.parametrize("line, expected", REFUSED, ids=range(len(REFUSED)))
def test_a_line_is_refused_by_name(adit, line, expected):
    result = dry_run(adit, line, status=2)
    assert expected[0].partition("refused: ")[2] in result.stderr
    assert not result.stdout and "hunter" not in result.stderr


def test_every_miner_has_its_cases(adit):
    miners = dry_run(adit, "--as nobody", status=2).stderr.partition("one of ")[2].split()
    text = (ROOT / "tests/fixtures/other-miners.txt").read_text()
    assert len(miners) == 10 and len(TAKEN) >= 35
    assert all(f"\n# {miner.rstrip(',')}\n" in text for miner in miners)


@pytest.mark.parametrize("more", ["", "--intensity 22% --api 0", "--intensity 26", "-l new/a.log"])
def test_adits_own_line_is_left_alone(adit, tmp_path, more):
    result = dry_run(adit, f"-a autolykos2 -o TCP_A -u WALLET.rig0 -p x -d cpu {more}", status=0)
    assert not result.stderr and "warning" not in result.stdout and not list(tmp_path.iterdir())


def test_the_files_intensity_keeps_its_meaning(adit, tmp_path):
    (tmp_path / "adit.json").write_text('{"intensity": 22}')
    assert "intensity 22" in dry_run(adit, "-c adit.json ERGO POOL -d cpu", status=0).stdout


def test_listing_and_measuring_become_commands(adit):
    assert adit.run("--list_devices").stdout == adit.run("devices").stdout
    result = adit.run("-a", "autolykos2", "-B", "-d", "cpu", "--threads", 1, "--table-limit", 1,
                      "--duration", 0.1)
    assert " bench autolykos2 " in equivalent(result) and "H/s" in result.stdout


def test_a_line_past_the_limit_is_refused(adit):
    assert "at most 512 words" in adit.run("--as", "t-rex", *["-v"] * 600, status=2).stderr


def test_hostile_text_stays_text_when_pasted(adit, tmp_path):
    login = "me.$(touch${IFS}pwned)`touch pwned`;'\"\\ *"
    result = adit.run("-a", "ergo", "-s", "127.0.0.1:1", "-u", login, "-d", "cpu", "--dry-run")
    pasted = subprocess.check_output(["bash", "-c", equivalent(result)], text=True, cwd=tmp_path)
    assert login in pasted and not list(tmp_path.iterdir())


def test_a_line_mines_with_its_backup_password_log_and_dashboard(adit, pool, tmp_path):
    port = free_port()
    miner = adit.start(
        "-a", "autolykos2", "-o", f"127.0.0.1:{free_port()}", "-u", OTHER_WALLET, "-p", "hunter1",
        "-o", pool.url, "-u", WALLET, "-p", "hunter2", "-w", "rig0", "-i", 22, "--no-watchdog",
        "--api-bind-http", f"127.0.0.1:{port}", "-l", "logs/new/miner.log",
        "-d", "cpu", "--threads", 1, "--table-limit", 1)
    miner.wait_for("share accepted")
    assert (pool.clients[0].login, pool.clients[0].password) == (f"{WALLET}.rig0", "hunter2")
    assert b"hunter" not in Path(f"/proc/{miner.pid}/cmdline").read_bytes()
    assert miner.output.count("own words") == 1 and "intensity" not in miner.output.replace(
        "--intensity N%", "")

    def dashboard():
        text = http_get(f"http://127.0.0.1:{port}/summary")
        assert WALLET[:8] not in text and "hunter" not in text and "null" not in text
        return json.loads(text)

    summary = wait_until(lambda: (now := dashboard())["hashrate"] and now, "a rate")
    (card,) = summary["gpus"]
    assert summary["hashrate"] == card["hashrate"] and type(card["hashrate"]) is int
    assert summary["accepted_count"] == card["shares"]["accepted_count"] > 0
    assert summary["active_pool"]["url"] == f"127.0.0.1:{pool.port}"
    assert "temperature" not in card and "dual_stat" not in summary
    assert miner.stop() == 0
    assert "share accepted" in (tmp_path / "logs/new/miner.log").read_text()
