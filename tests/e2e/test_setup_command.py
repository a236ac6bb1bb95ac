"""`adit setup`, answered as a newcomer would."""

import json
import os
import pty
import signal
import subprocess
import termios

import pytest

from driver import ROOT, TIMEOUT, UNDER_WINE, free_port
from pool import WALLET


def answer(adit, *answers, file=(), status=0):
    return adit.run("setup", *file, input="".join(f"{line}\n" for line in answers), status=status)


def test_it_tries_the_pool_and_writes_a_private_file_that_mines(adit, pool, tmp_path):
    result = answer(adit, "Ergo", f" {WALLET}.rig0 ", pool.url, 'hunter2 "\\')
    assert "has work" in result.stdout and "hunter2" not in result.stdout and not pool.shares
    assert (tmp_path / "adit.json").stat().st_mode & 0o777 == 0o600
    adit.start("-c", "adit.json", "-d", "cpu", "--threads", 1, "--table-limit", 1)
    pool.wait_accepted(1)
    assert [(client.login, client.password) for client in pool.clients] == [
        (f"{WALLET}.rig0", 'hunter2 "\\')] * 2


def test_each_wrong_answer_is_explained_and_asked_again(adit, pool, make_pool, tmp_path):
    refusing = make_pool()
    refusing.handlers["mining.authorize"] = lambda client, request: refusing.reject(
        client, request, 24, "no such\x1b[2J account")
    output = answer(
        adit, "", "bitcoin", "ERG",
        "", WALLET[:-1] + "B", "YOUR_WALLET", "zoo " * 12, "somebody", "n", WALLET,
        "", "nonsense", f"127.0.0.1:{free_port()}", "", "n", refusing.url, "", "", pool.url, "",
        file=["new folder/rig.json"]).stdout
    for complaint in ("no wallet of its own", "checksum", "placeholder", "seed phrase",
                      "not an address", "write stratum+tcp://HOST:PORT", "refused",
                      "no such?[2J account"):
        assert complaint in output
    assert output.count("type ergo or neptune") == 2
    quote = '"' if UNDER_WINE else "'"
    assert "zoo" not in output and f"adit -c {quote}new folder/rig.json{quote}" in output
    assert json.loads((tmp_path / "new folder/rig.json").read_text()) == {
        "algo": "autolykos2", "pools": [{"url": pool.url, "user": WALLET}]}


def test_a_node_that_is_down_is_kept_if_the_owner_says_so(adit, tmp_path):
    address = ROOT / "tests/fixtures/neptune-address.txt"
    output = answer(adit, "neptune", WALLET, f"@{address}", "127.0.0.1:1",
                    f"http://127.0.0.1:{free_port()}", "y").stdout
    assert "is an Ergo address" in output and "no pool protocol" in output
    assert address.read_text().strip() in (tmp_path / "adit.json").read_text()
    adit.run("-c", "adit.json", "-d", "cpu", "--dry-run")


@pytest.mark.parametrize("answers, complaint", [
    ([""], "is kept"), (["y", "ergo", WALLET], "has ended"), (["y", "e" * 9000], "at most 8192")])
def test_an_existing_file_outlasts_a_setup_that_is_not_finished(adit, tmp_path, answers, complaint):
    (tmp_path / "adit.json").write_text("mine")
    assert complaint in answer(adit, *answers, status=2).stderr
    assert [file.read_text() for file in tmp_path.iterdir()] == ["mine"]


def test_a_terminal_does_not_show_the_password(adit, pool, tmp_path):
    ours, theirs = pty.openpty()
    shown = b""
    with subprocess.Popen(adit.command("setup"), stdin=theirs, stdout=theirs, cwd=tmp_path) as run:
        os.close(theirs)
        for cue, reply in [(b"Coin", "ergo"), (b"@FILE", WALLET), (b"HOST:", pool.url),
                           (b"Enter)", "hunter2"), (b"adit -c", "")]:
            while cue not in shown:
                shown += os.read(ours, 4096)
            os.write(ours, f"{reply}\n".encode() if reply else b"")
        assert run.wait(TIMEOUT) == 0
    os.close(ours)
    assert WALLET.encode() in shown and b"hunter2" not in shown
    assert "hunter2" in (tmp_path / "adit.json").read_text()


def test_leaving_at_the_password_gives_the_terminal_its_echo_back(adit, tmp_path):
    ours, theirs = pty.openpty()
    os.write(ours, f"ergo\n{WALLET}\n127.0.0.1:1\n".encode())
    shown = b""
    with subprocess.Popen(adit.command("setup"), stdin=theirs, stdout=theirs, cwd=tmp_path,
                          preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)) as run:
        os.close(theirs)
        while b"Enter)" not in shown:
            shown += os.read(ours, 4096)
        assert not termios.tcgetattr(ours)[3] & termios.ECHO
        run.send_signal(signal.SIGINT)
        assert run.wait(TIMEOUT) == -signal.SIGINT
    assert termios.tcgetattr(ours)[3] & termios.ECHO and not list(tmp_path.iterdir())
    os.close(ours)
