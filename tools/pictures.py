#!/usr/bin/env python3
"""Makes docs/console.png and docs/page.png from a real run against two loopback pools, the first of
which fails for a while. It needs Chromium.

    tools/pictures.py [-d DEVICES] [--difficulty HASHES] [--seconds S] [-- MORE_FLAGS]
"""

import argparse
import contextlib
import html
import os
import pty
import re
import subprocess
import tempfile
import threading
import time
import urllib.parse
from pathlib import Path

import e2e_path  # noqa: F401
from browser import Browser
from driver import ROOT, Adit, wait_until
from pool import WALLET, Pool

COLOURS = {"1": "font-weight:700;color:#fff", "32": "color:#62cf8a", "33": "color:#e8c04d",
           "1;31": "color:#ff8078", "2": "opacity:.6"}
SCREEN = ('<meta charset=utf-8><body style="margin:0;background:#141413"><pre style="margin:0;'
          'padding:16px;color:#d8d5ce;font:13px/1.45 monospace;white-space:pre-wrap">{}</pre>')


class Terminal:
    """Gathers what is written to `fd`, which adit takes for a terminal."""

    def __init__(self) -> None:
        self._reader, self.fd = pty.openpty()
        self._bytes = b""
        threading.Thread(target=self._read, daemon=True).start()

    @property
    def text(self) -> str:
        return self._bytes.decode(errors="replace")

    def _read(self) -> None:
        while True:
            self._bytes += os.read(self._reader, 1 << 16)


def as_html(line: str) -> str:
    return re.sub(r"\x1b\[([\d;]+)m(.*?)\x1b\[0m",
                  lambda found: f'<span style="{COLOURS[found[1]]}">{found[2]}</span>',
                  html.escape(line))


def draw_console(browser: Browser, text: str) -> bytes:
    """The lines up to the end of the first table."""
    lines = text.splitlines()
    end = min(number for number, line in enumerate(lines) if "Total " in line) + 1
    while end < len(lines) and not re.match(r"\d{4}-", lines[end]):
        end += 1
    screen = SCREEN.format("\n".join(map(as_html, lines[:end])))
    browser.open("data:text/html," + urllib.parse.quote(screen), 960, 100)
    browser.wait_for_text("Total")
    return bytes(browser.screenshot())


def draw_page(browser: Browser, url: str) -> bytes:
    browser.open(url, 1100, 600)
    browser.wait_for_text("Events")
    return bytes(browser.screenshot())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__,
                                     formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("-d", "--devices", default="cpu")
    parser.add_argument("--difficulty", type=float, default=20_000, help="hashes a share")
    parser.add_argument("--seconds", type=float, default=540)
    parser.add_argument("--folder", type=Path, default=ROOT / "docs")
    parser.add_argument("flags", nargs="*")
    options = parser.parse_args()

    terminal, difficulty = Terminal(), int(options.difficulty)
    with contextlib.ExitStack() as stack:
        first, backup = (stack.enter_context(Pool(difficulty=difficulty, seed=n)) for n in (1, 2))
        miner = subprocess.Popen(
            Adit().command("-a", "ergo", "-u", f"{WALLET}.rig0", "--pool-return", 20, "-o",
                           first.url, "-o", backup.url, "-d", options.devices, "--api", 0,
                           "--state", "off", *options.flags),
            stdin=subprocess.DEVNULL, stdout=terminal.fd, env={**os.environ, "TERM": "xterm"})
        stack.callback(miner.wait)
        stack.callback(miner.terminate)
        url = wait_until(lambda: re.search(r"api +(http\S+)", terminal.text), "the API")[1]
        for step in range(20):
            if step == 7:
                first.close()
            if step == 10:
                first = stack.enter_context(Pool(difficulty=difficulty, port=first.port, seed=3))
            for pool in (first, backup):
                pool.new_job()
            time.sleep(options.seconds / 20)
        profile = stack.enter_context(tempfile.TemporaryDirectory(ignore_cleanup_errors=True))
        browser = stack.enter_context(contextlib.closing(Browser(profile)))
        (options.folder / "page.png").write_bytes(draw_page(browser, url))
        (options.folder / "console.png").write_bytes(draw_console(browser, terminal.text))


if __name__ == "__main__":
    main()
