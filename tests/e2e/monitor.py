"""Watches a running adit from outside: through its API, and as systemd would."""

import http.client
import json
import socket
import subprocess
from types import SimpleNamespace

from driver import TIMEOUT, need_program, wait_until


class Api:
    """The API of a process that was started with `--api 0`."""

    def __init__(self, process, token=None):
        found = process.wait_for(r"http://127\.0\.0\.1:(\d+)/(\s|$)")
        self.port = int(found[1])
        self.url = f"http://127.0.0.1:{self.port}/"
        self.headers = {"Authorization": f"Bearer {token}"} if token else {}

    def request(self, path, method="GET", headers=None):
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=TIMEOUT)
        connection.request(method, path, headers=self.headers if headers is None else headers)
        with connection.getresponse() as response:
            return SimpleNamespace(status=response.status, headers=response.headers,
                                   text=response.read().decode())

    def connect(self):
        return socket.create_connection(("127.0.0.1", self.port), TIMEOUT)

    def summary(self):
        return json.loads(self.request("/api/v1/summary").text)

    def history(self):
        return json.loads(self.request("/api/v1/history").text)

    def wait_event(self, kind):
        """The first event of that kind."""
        return wait_until(lambda: next((event for event in self.history()["events"]
                                        if event["kind"] == kind), None), f"the event {kind}")

    def device(self):
        return self.summary()["devices"][0]

    def wait_state(self, state):
        wait_until(lambda: self.device()["state"] == state, f"the state {state}")

    def wait_hashing(self, coin=0):
        before = self.summary()["coins"][coin]["hashes"]
        wait_until(lambda: self.summary()["coins"][coin]["hashes"] > before, "more hashes")

    def metrics(self):
        """Each sample's value by its name and labels."""
        lines = self.request("/metrics").text.splitlines()
        samples = [line.rsplit(" ", 1) for line in lines if not line.startswith("#")]
        assert len(dict(samples)) == len(samples)
        return {name: float(value) for name, value in samples}

    def lint_metrics(self):
        result = subprocess.run([need_program("promtool"), "check", "metrics"], text=True,
                                input=self.request("/metrics").text, capture_output=True)
        assert result.returncode == 0, result.stdout + result.stderr


class Supervisor:
    """Listens for sd_notify messages. Start adit with its `env`."""

    def __init__(self, name, watchdog_seconds):
        self._socket = socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM)
        self._socket.bind("\0" + name[1:] if name.startswith("@") else name)
        self.env = {"NOTIFY_SOCKET": name, "WATCHDOG_USEC": round(watchdog_seconds * 1e6)}

    def wait_for(self, start):
        """The next message that starts so."""
        self._socket.settimeout(TIMEOUT)
        while not (message := self._socket.recv(4096).decode()).startswith(start):
            pass
        return message

    def drain(self):
        """The messages that have come and were not yet read."""
        self._socket.setblocking(False)
        messages = []
        try:
            while True:
                messages.append(self._socket.recv(4096).decode())
        except BlockingIOError:
            return messages

    def close(self):
        self._socket.close()
