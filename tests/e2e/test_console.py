"""A running adit as its owner meets it: the demo, colour, signals, the log file and secrets."""

import contextlib
import fcntl
import json
import os
import pty
import re
import signal
import socket
import subprocess
import termios
from pathlib import Path

import pytest

from driver import TIMEOUT, wait_until
from neptune_node import ADDRESS
from pool import WALLET

CPU = ["-d", "cpu", "--threads", 1]
TOTALS = (r"total (\w+): .*, verified (\d+), accepted (\d+), stale (\d+), rejected (\d+), "
          r"unanswered (\d+), hardware errors (\d+)")


def text_of(path):
    return path.read_text() if path.exists() else ""


@contextlib.contextmanager
def running(command, **options):
    """For the tests that give adit an output of their own."""
    with subprocess.Popen(command, **{"stdin": subprocess.DEVNULL, **options}) as process:
        try:
            yield process
        finally:
            process.kill()


@pytest.mark.parametrize("algorithm", ["autolykos2", "neptune", "autolykos2+neptune"])
def test_the_demo_finds_shares_and_accounts_for_them(adit, algorithm):
    demo = adit.start("demo", "-a", algorithm, *CPU, "--stats-interval", 0.2)
    demo.wait_for("earns nothing")
    for name in algorithm.split("+"):
        wait_until(lambda: re.search(rf"^{name}  demo  height \d+.*\n.*\n.*H/s +[1-9]\d* +0 +0 +0 ",
                                     demo.output, re.M), f"a table with an accepted {name} share")
    assert demo.stop() == 0
    totals = [re.search(TOTALS, line) for line in demo.lines[-len(algorithm.split("+")):]]
    assert [total[1] for total in totals] == algorithm.split("+")
    for total in totals:
        verified, accepted, stale, *bad = map(int, total.groups()[1:])
        assert verified == accepted + stale and accepted > 0 and bad == [0, 0, 0]
    assert "\x1b" not in demo.output


def test_the_demo_takes_one_device_and_ends_on_time(adit):
    output = adit.run("demo", "--duration", 0.2).stdout
    assert output.count("\n  device ") == 1
    assert "stopping: the time is up" in output and re.search(TOTALS, output)


def test_sigterm_stops_a_service_and_sighup_does_not(adit):
    demo = adit.start("demo", *CPU, "--stats-interval", 0.1, start_new_session=True)
    demo.wait_for("^Total")
    demo.popen.send_signal(signal.SIGHUP)
    seen = demo.output.count("Total")
    wait_until(lambda: demo.output.count("Total") > seen + 1 or not demo.running, "more tables")
    assert demo.stop(signal.SIGTERM) == 0
    assert "stopping: asked to end" in demo.output


@contextlib.contextmanager
def on_a_terminal(adit, *arguments, command="demo", keys=False, **env):
    """Yields the process, and the terminal's other end."""
    def take_terminal():
        fcntl.ioctl(1, termios.TIOCSCTTY, 0)
        signal.signal(signal.SIGHUP, signal.SIG_DFL)  # the tests may be running under nohup

    master, slave = pty.openpty()
    with open(master, "r+b", buffering=0) as terminal, running(
            adit.command(command, *CPU, *arguments), stdout=slave, stderr=slave, cwd=adit.cwd,
            env={**os.environ, "TERM": "xterm", **env}, start_new_session=True,
            preexec_fn=take_terminal, **({"stdin": slave} if keys else {})) as process:
        os.close(slave)
        yield process, terminal


def read_until(terminal, marker):
    text = b""
    while marker not in text:
        text += terminal.read(4096)
    return text


@pytest.mark.parametrize("arguments, env, coloured", [
    ([], {}, True), (["--no-color"], {}, False), ([], {"NO_COLOR": "1"}, False),
    ([], {"TERM": "dumb"}, False)])
def test_colour_and_ctrl_c_on_a_terminal(adit, tmp_path, arguments, env, coloured):
    with on_a_terminal(adit, "-l", "log", *arguments, **env) as (process, terminal):
        text = read_until(terminal, b"earns nothing")
        terminal.write(b"\x03")
        text += read_until(terminal, b"hardware errors")
        assert process.wait(TIMEOUT) == 0
    assert (b"\x1b[" in text) == coloured
    log = text_of(tmp_path / "log")
    assert "stopping: interrupted" in log and "\x1b" not in log


def test_closing_the_terminal_stops_it_cleanly(adit, tmp_path):
    with on_a_terminal(adit, "-l", "log") as (process, terminal):
        read_until(terminal, b"earns nothing")
        terminal.close()
        assert process.wait(TIMEOUT) == 0
    assert re.search("the terminal has closed\n(.*\n)*.*" + TOTALS, text_of(tmp_path / "log"))


@contextlib.contextmanager
def full_pipe():
    """The writing end of a pipe that takes no more."""
    reader, writer = os.pipe()
    with open(reader, "rb"), open(writer, "wb", buffering=0) as stream:
        stream.write(bytes(fcntl.fcntl(writer, fcntl.F_SETPIPE_SZ, 4096)))
        yield stream


@contextlib.contextmanager
def broken_pipe():
    reader, writer = os.pipe()
    os.close(reader)
    with open(writer, "wb") as stream:
        yield stream


@pytest.mark.parametrize("output", [full_pipe, broken_pipe])
def test_an_unread_console_holds_up_neither_mining_nor_a_stop(adit, tmp_path, output):
    log = tmp_path / "log"
    with output() as stream, running(adit.command("demo", *CPU, "-l", log), stdout=stream,
                                     stderr=stream) as process:
        wait_until(lambda: "share accepted" in text_of(log), "a share")
        process.send_signal(signal.SIGINT)
        assert process.wait(TIMEOUT) == 0
    assert re.search(TOTALS, text_of(log))


def test_a_closed_console_does_not_write_into_another_file(adit, tmp_path):
    command = adit.command("demo", *CPU, "--duration", 0.1, "-l", tmp_path / "log")
    subprocess.run(["sh", "-c", '"$@" >&- 2>&-', "sh", *command], check=True, timeout=TIMEOUT)
    assert text_of(tmp_path / "log").count("no fee") == 1


def test_a_failure_ends_the_process_though_nobody_reads_it(adit, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken, full_pipe() as stream:
        command = adit.command("demo", *CPU, "-l", tmp_path / "log",
                               "--api", taken.getsockname()[1])
        with running(command, stdout=stream, stderr=stream) as process:
            assert process.wait(TIMEOUT) == 3
    assert re.search("error: .*in use", text_of(tmp_path / "log"))


def test_the_log_is_appended_to_and_follows_a_rotation(adit, tmp_path):
    log = tmp_path / "log"
    log.write_text("an earlier run\n")
    demo = adit.start("demo", *CPU, "-l", log, "--stats-interval", 0.1)
    wait_until(lambda: "Total" in text_of(log), "a table")
    log.rename(tmp_path / "log.1")
    wait_until(lambda: "Total" in text_of(log), "a table in the new file")
    assert demo.stop() == 0
    lines = (text_of(tmp_path / "log.1") + text_of(log)).splitlines()
    assert sorted(lines) == sorted(["an earlier run", *demo.lines])


def test_a_full_disk_gets_one_warning_and_mining_goes_on(adit):
    demo = adit.start("demo", *CPU, "-l", "/dev/full")
    wait_until(lambda: "share accepted" in demo.output and "No space" in demo.output, "a share")
    assert demo.stop() == 0
    assert demo.output.count("warning: cannot write to the log file /dev/full") == 1


def test_a_log_file_that_is_a_folder_is_bad_input(adit):
    assert "cannot open the log file ." in adit.run("demo", "-l", ".", status=2).stderr


def test_secrets_reach_the_pool_and_nothing_else(adit, pool, tmp_path):
    miner = adit.start("-a", "autolykos2", "-o", pool.url, "-u", WALLET, "-w", "rig0", *CPU,
                       "--pass=hunter2", "--api", 0, "--api-token", "hunter2hunter2", "--verbose",
                       "-l", "log")
    pool.wait_accepted()
    arguments = Path(f"/proc/{miner.pid}/cmdline").read_text()
    assert miner.stop() == 0
    assert (pool.clients[0].login, pool.clients[0].password) == (WALLET + ".rig0", "hunter2")
    assert pool.url in arguments and WALLET in arguments
    assert "hunter2" not in arguments + miner.output + text_of(tmp_path / "log")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_saved_on_windows_mines(adit, pool, tmp_path, encoding):
    (tmp_path / "rig").mkdir()
    config = {"algo": "Autolykos2", "pools": [{"url": f" {pool.url} ", "user": "@wallet.txt"}],
              "devices": ["cpu"], "threads": 1, "worker": "garage", "log-file": "adit.log"}
    for name, text in ("adit.json", json.dumps(config, indent=2)), ("wallet.txt", WALLET + " \n"):
        (tmp_path / "rig" / name).write_bytes(text.replace("\n", "\r\n").encode(encoding))
    miner = adit.start("-c", "rig/adit.json", "-w", "attic")
    pool.wait_accepted()
    assert miner.stop() == 0
    assert pool.clients[0].login == WALLET + ".attic"
    assert re.search(TOTALS, text_of(tmp_path / "rig/adit.log"))


def test_a_dry_run_checks_and_shows_but_starts_nothing(adit, pool, tmp_path):
    flags = ["-a", "autolykos2", "-o", pool.url, "-p", "hunter2", "-l", "log", *CPU, "--dry-run"]
    output = adit.run(*flags, "-u", WALLET, "--intensity", 80, "--api", pool.port).stdout
    assert f"127.0.0.1:{pool.port}, login {WALLET[:6]}" in output and "intensity 80" in output
    assert "hunter2" not in output and "warning" not in output
    assert "no/log would be made" in adit.run(*flags, "-u", WALLET, "-l", "no/log").stdout
    assert "checksum" in adit.run(*flags, "-u", WALLET[:-1] + "B", status=2).stderr
    adit.run(*flags, "-u", WALLET, "--api", "nonsense", status=2)
    assert pool.clients == [] and not (tmp_path / "log").exists()


@pytest.mark.parametrize("text, status", [
    (ADDRESS, 0), ("\n".join(re.findall(".{1,76}", ADDRESS)), 0), ("", 2),
    ("my address:\n" + ADDRESS, 2), (ADDRESS + "\n" + ADDRESS, 2)],
    ids=["plain", "wrapped", "empty", "titled", "two"])
def test_an_address_file_holds_one_address(adit, text, status):
    adit.run("-a", "neptune", "-o", "http://127.0.0.1:1", "-u", "@-", *CPU, "--dry-run",
             input=text, status=status)


def test_two_logins_in_a_file_are_not_run_together(adit):
    result = adit.run("-a", "ergo", "-o", "127.0.0.1:1", "-u", "@-", "--dry-run", status=2,
                      input=f"{WALLET}.rig-in-the-garage\n{WALLET}.rig-in-the-attic\n")
    assert "standard input must hold one address" in result.stderr


@pytest.mark.parametrize("login", [f'"{WALLET}"', "${WALLET}.rig0", "%WAL%", ".rig0"])
def test_a_quoted_address_or_a_placeholder_is_no_account_name(adit, login):
    flags = ["-a", "ergo", "-o", "127.0.0.1:1", "-u", login, *CPU, "--dry-run"]
    assert "give the bare address" in adit.run(*flags, status=2).stderr
    assert login in adit.run(*flags, "--no-address-check").stdout


def test_an_ergo_node_is_shown_with_a_login_only_if_that_binds_it(adit):
    flags = ["-a", "ergo", "-o", "http://me:hunter2@127.0.0.1:1/hunter2", "-u", WALLET, *CPU,
             "--dry-run"]
    assert f"  node 1     127.0.0.1:1, login {WALLET}\n" in adit.run(*flags).stdout
    output = adit.run(*flags, "-o", "127.0.0.1:2", "-u", WALLET).stdout
    assert "  node 1     127.0.0.1:1, paying the node's own wallet\n" in output
