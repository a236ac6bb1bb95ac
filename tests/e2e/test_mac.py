"""What can be held on Linux of the parts for macOS: src/os/darwin.c, Homebrew and launchd."""

import json
import os
import plistlib
import re
import signal
import subprocess

import pytest

from driver import BINARY, ROOT, Adit, wait_until
from metal_stand_in import FOLDER, needs_stand_in
from neptune_node import ADDRESS, NeptuneNode
from pool import WALLET

pytestmark = needs_stand_in
FORMULAE = "cmake pkgconf libevent curl openssl@3 jansson opencl-headers"


def test_darwins_file_serves_the_whole_program():
    adit = Adit(FOLDER / "adit-darwin")
    [cpu] = adit.json("devices")["devices"]
    assert (cpu["name"], cpu["units"], cpu["memory_bytes"]) == ("Apple M2", 3, 16 << 30)


@pytest.mark.parametrize("command", ["demo -a neptune --threads 1 --duration 0.5",
                                     "bench neptune --threads 1 --duration 0.1",
                                     "check --only hashes"])
def test_work_keeps_a_mac_awake(command):
    result = Adit(FOLDER / "adit-darwin").run(*command.split(), "-d", "cpu")
    assert "assertion: PreventUserIdleSystemSleep, 255, adit is mining" in result.stderr


@pytest.mark.parametrize("listeners, outcome", [("123", "new job"), ("", "does not send it")])
def test_the_cookie_goes_only_to_a_port_that_lsof_finds_ours(adit, listeners, outcome):
    adit.path = FOLDER / "adit-darwin"
    with NeptuneNode(difficulty=10**9) as node:
        miner = adit.start("-a", "neptune", "-d", "cpu", "--threads", 1, "-o", node.own.url,
                           "-u", ADDRESS, env={"LISTENERS": listeners})
        miner.wait_for(f"lsof .* -iTCP:{node.own.url.rpartition(':')[2]} .* -u 0,{os.getuid()},")
        miner.wait_for(outcome)


def script(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\n{text}\n")
    path.chmod(0o755)


@pytest.fixture
def install(tmp_path):
    """Runs install-packages.sh as on a Mac whose Homebrew only notes its calls in `calls`."""
    calls = tmp_path / "calls"
    script(tmp_path / "bin/brew",
           f'[ "$1" = --prefix ] && echo {tmp_path} || echo brew "$@" >>{calls}')
    script(tmp_path / "venv-python", f'[ "$1" != -c ] && echo venv "$@" >>{calls}')
    script(tmp_path / "bin/python3",
           f'mkdir -p "$3/bin" && cp {tmp_path}/venv-python "$3/bin/python"')

    def run(*groups, **env):
        result = subprocess.run(
            [ROOT / "scripts/install-packages.sh", *groups], cwd=tmp_path, text=True,
            capture_output=True,
            env={"OSTYPE": "darwin24", "PATH": f"{tmp_path}/bin:/usr/bin:/bin", **env})
        return result, calls.read_text().splitlines() if calls.exists() else []
    return run


def test_homebrew_installs_only_what_is_missing(install, tmp_path):
    for formula in "cmake", "curl", "python":
        (tmp_path / "opt" / formula).mkdir(parents=True)
    result, calls = install("build", "test")
    assert result.returncode == 0, result.stderr
    assert calls == ["brew install pkgconf libevent openssl@3 jansson opencl-headers cmocka jq",
                     "venv -m pip install --quiet pytest pytest-xdist"]


def test_an_owner_who_declines_is_given_the_command(install):
    result, calls = install("build", "demo", ADIT_NO_INSTALL="1")
    assert result.returncode == 1 and f"brew install {FORMULAE}" in result.stderr and not calls


def test_a_mac_without_homebrew_is_told(install, tmp_path):
    (tmp_path / "bin/brew").unlink()
    result, _ = install("build")
    assert result.returncode == 1 and "Homebrew" in result.stderr


def test_the_formula_needs_what_the_build_does():
    formula = (ROOT / "packaging/mac/adit.rb").read_text()
    assert sorted(re.findall(r'depends_on "(.+?)"', formula)) == sorted(FORMULAE.split())


def test_a_build_on_a_mac_links_iconv(tmp_path):
    (tmp_path / "show.cmake").write_text(
        "macro(add_compile_definitions)\nendmacro()\n"
        f'include("{ROOT}/cmake/Mac.cmake")\nmessage("${{adit_system_libraries}}")\n')
    shown = subprocess.run(["cmake", "-P", tmp_path / "show.cmake"], capture_output=True, text=True,
                           env={**os.environ, "HOMEBREW_PREFIX": str(tmp_path)}, check=True).stderr
    assert "iconv" in shown.strip().split(";")


def test_the_tests_that_a_mac_runs_exist():
    names = re.search(r"ON_A_MAC = (.*?[^\\])\n", (ROOT / "Makefile").read_text(), re.S)[1]
    for name in names.replace("\\", "").split():
        assert (ROOT / f"tests/e2e/test_{name}.py").exists()


@pytest.fixture
def job(adit, tmp_path):
    """Starts the launchd job's command, with this config file, in a home of its own."""
    plist = plistlib.loads((ROOT / "packaging/mac/adit.plist").read_bytes())
    assert plist["KeepAlive"] == {"SuccessfulExit": False}
    (tmp_path / "Library/Logs").mkdir(parents=True)
    (tmp_path / ".config/adit").mkdir(parents=True)

    def start(config):
        (tmp_path / ".config/adit/adit.json").write_text(json.dumps(config))
        adit.path, *arguments = plist["ProgramArguments"]
        return adit.start(*arguments, env={"HOME": tmp_path, "PATH": BINARY.parent})
    return start


def test_the_launchd_job_mines_and_stops(job, pool, tmp_path):
    miner = job({"algo": "autolykos2", "devices": "cpu", "threads": 1,
                 "pools": [{"url": pool.url, "user": WALLET}]})
    log = tmp_path / "Library/Logs/adit.log"
    wait_until(lambda: log.exists() and "new job" in log.read_text(), "a job in the log")
    assert miner.stop(signal.SIGTERM) == 0


def test_launchd_does_not_retry_a_mistake_in_the_settings(job, tmp_path):
    assert job({"algo": "sha256"}).wait() == 0
    assert "sha256" in (tmp_path / "Library/Logs/adit-errors.log").read_text()
