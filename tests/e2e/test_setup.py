"""scripts/install-packages.sh, on a PATH that holds only stand-ins, so nothing is installed."""

import shutil
import subprocess

import pytest

from driver import ROOT, need_program

BUILD_PACKAGES = ("build-essential cmake pkg-config libevent-dev libcurl4-openssl-dev libssl-dev "
                  "libjansson-dev opencl-c-headers")


class BareMachine:
    def __init__(self, folder):
        self.folder = folder
        self.calls = folder / "calls"
        for name in ("bash", "env", "true"):
            (folder / name).symlink_to(shutil.which(name))
        self.provide("sudo", 'exec "$@"')
        self.provide("apt-get", f'echo "$*" >>"{self.calls}"')

    def provide(self, name, script="true"):
        (self.folder / name).write_text(f"#!/bin/sh\n{script}\n")
        (self.folder / name).chmod(0o755)

    def install(self, group, **env):
        return subprocess.run([ROOT / "scripts/install-packages.sh", group], text=True,
                              env={"PATH": str(self.folder), **env}, capture_output=True)

    def make(self, *arguments):
        return subprocess.run([need_program("make"), "JOBS=1", *arguments], text=True, cwd=ROOT,
                              env={"PATH": str(self.folder)}, capture_output=True)


@pytest.fixture
def machine(tmp_path):
    return BareMachine(tmp_path)


def test_what_is_missing_is_named_and_installed(machine):
    result = machine.install("build")
    assert result.returncode == 0 and BUILD_PACKAGES in result.stdout
    update, install = machine.calls.read_text().splitlines()
    assert update.endswith(" update") and install.endswith(BUILD_PACKAGES)


def test_apt_is_left_alone_when_nothing_is_missing(machine):
    for name in ("sh", "cmake", "pkg-config"):
        machine.provide(name)
    result = machine.install("build")
    assert (result.returncode, result.stdout) == (0, "") and not machine.calls.exists()


def test_an_owner_who_declines_is_given_the_command(machine):
    result = machine.install("build", ADIT_NO_INSTALL="1")
    assert result.returncode == 1 and f"apt-get install {BUILD_PACKAGES}" in result.stderr
    assert not machine.calls.exists()


def test_only_a_required_package_stops_the_build(machine):
    machine.provide("pkg-config")
    machine.provide("python")
    machine.provide("apt-get", "exit 100")
    assert machine.install("build").returncode == 1
    result = machine.install("test", PYTHON="python")
    assert result.returncode == 0 and "Going on without jq" in result.stderr


@pytest.mark.parametrize("target", [[], ["install"]])
def test_plain_make_gives_the_command_and_runs_neither_sudo_nor_apt(machine, target):
    machine.provide("sudo", f'echo sudo >>"{machine.calls}"')
    result = machine.make(*target)
    assert result.returncode != 0 and f"apt-get install {BUILD_PACKAGES}" in result.stderr
    assert not machine.calls.exists()


def test_make_demo_installs_what_is_missing(machine):
    machine.make("demo")  # which then stops, since nothing was really installed
    assert BUILD_PACKAGES in machine.calls.read_text()


@pytest.mark.parametrize("target, for_all", [
    ("demo", False), ("static", True), ("hiveos", True), ("deb", True), ("release", True)])
def test_only_a_release_is_compiled_for_all_cards(machine, target, for_all):
    result = machine.make("--dry-run", target)
    assert result.returncode == 0 and ("-DADIT_CUDA_ARCHS=all" in result.stdout) == for_all


def test_no_program_of_a_release_can_be_built_without_cuda(machine):
    assert machine.make("--dry-run", "release").stdout.count("-DADIT_NEED_CUDA=ON") == 2
