"""Runs the adit binary, to its end or in the background, and watches what it prints."""

import ctypes
import json
import os
import re
import shutil
import signal
import socket
import subprocess
import sys
import threading
import time
import urllib.request
from pathlib import Path

import wine

ROOT = Path(__file__).resolve().parents[2]
BINARY = Path(os.environ.get("ADIT", ROOT / "build" / "adit")).resolve()
UNDER_WINE = BINARY.with_suffix(".exe").exists()  # BINARY is then a script that starts it
TIMEOUT = 60
HELD_PORTS = []
STANDIN_MARK = "STANDIN_CONTROLS"
CONTROL_FLAG = re.compile(r"--((core|mem)-lock|(core|mem|build-mem)-offset|power-limit|fan)(=|$)")
SANITIZER_REPORT = re.compile(r"(ERROR|WARNING|SUMMARY): \w+Sanitizer|: runtime error: ")


def wait_until(condition, what="a condition", timeout=TIMEOUT):
    """Polls, and returns the first true value of condition()."""
    deadline = time.monotonic() + timeout
    while not (value := condition()):
        assert time.monotonic() < deadline, f"waited {timeout} s for {what}"
        time.sleep(0.02)
    return value


def free_port():
    """It stays bound, so that no other test is given it, and refuses connections whenever no server
    listens on it."""
    holder = socket.socket()
    holder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    holder.bind(("127.0.0.1", 0))
    HELD_PORTS.append(holder)
    port = holder.getsockname()[1]
    if len(HELD_PORTS) > (50 if sys.platform == "linux" else 0):  # a Mac lets no server share it
        HELD_PORTS.pop(0).close()
    return port


def http_get(url):
    """The body at a loopback URL, past any proxy that the environment names."""
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with opener.open(url, timeout=TIMEOUT) as response:
        return response.read().decode()


def need_program(name):
    """The program's path; skips the running test where it is not installed."""
    import pytest
    return shutil.which(name) or pytest.skip(f"{name} is not installed")


def guard_real_cards(arguments, env):
    words = [str(argument) for argument in arguments]
    assert (not any(map(CONTROL_FLAG.match, words)) or "--dry-run" in words
            or STANDIN_MARK in (env or {})), "a control flag needs --dry-run or the rig fixture"


class Popen(subprocess.Popen):
    def send_signal(self, sig):
        """To SIGTERM wine would just die, so there a request to stop is always Ctrl+C. It goes to
        the main thread, since wine crashes if one of PoCL's takes it."""
        if not UNDER_WINE or sig not in (signal.SIGINT, signal.SIGTERM):
            super().send_signal(sig)
        elif self.poll() is None:
            ctypes.CDLL(None).tgkill(self.pid, self.pid, signal.SIGINT)


class Process:
    """A running program. `lines` grows with its standard output and error, merged."""

    def __init__(self, command, **options):
        options = {"stdin": subprocess.DEVNULL, **options}
        self.popen = Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, **options)
        self.pid = self.popen.pid
        self.lines = []
        self._next = 0
        self._ended = False
        self._changed = threading.Condition()
        self._reader = threading.Thread(target=self._read, daemon=True)
        self._reader.start()

    @property
    def output(self):
        return "\n".join(self.lines)

    @property
    def running(self):
        return self.popen.poll() is None

    def wait_for(self, pattern, timeout=TIMEOUT):
        """The match of a regular expression in a line after the one that the last call found."""
        def search():
            while self._next < len(self.lines):
                self._next += 1
                if match := re.search(pattern, self.lines[self._next - 1]):
                    return match
            return self._ended

        with self._changed:
            match = self._changed.wait_for(search, timeout)
        assert isinstance(match, re.Match), f"no line matched {pattern!r}:\n{self.tail()}"
        return match

    def wait(self, timeout=TIMEOUT):
        """The exit status. A sanitizer's report fails the test, whatever the status."""
        try:
            status = self.popen.wait(timeout)
        except subprocess.TimeoutExpired:
            self.popen.kill()
            self.popen.wait()
            raise AssertionError(f"still running after {timeout} s:\n{self.tail()}") from None
        self._reader.join(timeout)
        assert not SANITIZER_REPORT.search(self.output), self.tail(200)
        return status

    def stop(self, signum=signal.SIGINT, timeout=TIMEOUT):
        self.popen.send_signal(signum)
        return self.wait(timeout)

    def tail(self, count=40):
        return "\n".join(self.lines[-count:])

    def memory(self, field="VmRSS"):
        """Resident bytes now or, with "VmHWM", at their peak."""
        status = Path(f"/proc/{self.pid}/status").read_text()
        return int(re.search(rf"{field}:\s*(\d+) kB", status)[1]) * 1024

    def descriptors(self):
        return len(os.listdir(f"/proc/{self.pid}/fd"))

    def cpu_seconds(self):
        fields = Path(f"/proc/{self.pid}/stat").read_text().rpartition(")")[2].split()
        return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")

    def _read(self):
        with self.popen.stdout as stream:
            for line in stream:
                with self._changed:
                    self.lines.append(line.decode(errors="replace").rstrip("\n"))
                    self._changed.notify_all()
        with self._changed:
            self._ended = True
            self._changed.notify_all()


class Adit:
    """Arguments may be numbers or paths. `env` adds to the environment; None removes a name."""

    def __init__(self, path=BINARY, cwd=None):
        self.path = path
        self.cwd = cwd
        self.started = []

    def run(self, *arguments, status=0, env=None, timeout=TIMEOUT, **options):
        """A CompletedProcess with text, after checking its status unless that is None."""
        guard_real_cards(arguments, env)
        options = {"cwd": self.cwd, "input": "", **options}
        result = subprocess.run(self.command(*arguments), capture_output=True, errors="replace",
                                env=self._environment(env), timeout=timeout, **options)
        output = result.stdout + result.stderr
        assert not SANITIZER_REPORT.search(output), output
        assert status in (None, result.returncode), f"exit status {result.returncode}:\n{output}"
        return result

    def json(self, *arguments, **options):
        return json.loads(self.run(*arguments, "--json", **options).stdout)

    def start(self, *arguments, env=None, **options):
        guard_real_cards(arguments, env)
        options = {"cwd": self.cwd, "env": self._environment(env), **options}
        self.started.append(Process(self.command(*arguments), **options))
        return self.started[-1]

    def command(self, *arguments):
        return [str(argument) for argument in (self.path, *arguments)]

    def close(self):
        for process in self.started:
            process.stop()

    @staticmethod
    def _environment(changes):
        for name in wine.VARIABLES.keys() & (changes or {}) if UNDER_WINE else ():
            import pytest
            pytest.skip(f"not under wine: {wine.VARIABLES[name]}")
        merged = {**os.environ, **(changes or {})}
        return {name: str(value) for name, value in merged.items() if value is not None}
