"""adit installed away from the checkout: from the .deb, and from a clone."""

import os
import re
import shlex
import subprocess

import pytest

from driver import BINARY, ROOT, Adit, need_program
from test_references import MAINNET

pytestmark = pytest.mark.skipif("ADIT_SANITIZE" in os.environ,
                                reason="sanitized builds are not packaged")

PROGRAM = """
#include <adit/autolykos2.h>
#include <stdio.h>

int main(void)
{
    uint8_t hit[32];
    adit_autolykos2_hit(hit, %d, (const uint8_t *)"%s", (const uint8_t *)"%s");
    for (int i = 0; i < 8; i++)
        printf("%%02x", hit[i]);
    return 0;
}
""" % (MAINNET[-1][0], *(re.sub("(..)", r"\\x\1", text) for text in MAINNET[-1][1:3]))
HIT_BEGINS = "0000000000008067"

CMAKE_PROJECT = """
cmake_minimum_required(VERSION 3.18)
project(user C)
find_package(adit 0.1 REQUIRED)
add_executable(user user.c)
target_link_libraries(user adit::adit)
"""


def run(program, *arguments, cwd=None, **env):
    result = subprocess.run([need_program(program), *arguments], cwd=cwd, text=True,
                            env={**os.environ, **env}, capture_output=True)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def assert_demo_works(binary, folder):
    demo = Adit(binary, cwd=folder).start("demo", "-d", "cpu", "--threads", 1)
    try:
        demo.wait_for("earns nothing")
        demo.wait_for("(?i)accepted")
    finally:
        assert demo.stop() == 0


@pytest.fixture(scope="module")
def deb(tmp_path_factory):
    config = BINARY.parent / "CPackConfig.cmake"
    if not config.exists():
        pytest.skip("the binary is not in a build folder")
    need_program("dpkg-shlibdeps")
    need_program("file")
    folder = tmp_path_factory.mktemp("deb")
    run("cpack", "--config", config, "-B", folder)
    (package,) = folder.glob("adit_*.deb")
    return package


@pytest.fixture(scope="module")
def prefix(deb):
    """The package's /usr, unpacked under a name with a space in it."""
    run("dpkg-deb", "--extract", deb, deb.parent / "un packed")
    return deb.parent / "un packed" / "usr"


def test_the_demo_runs_from_the_deb(prefix, tmp_path):
    assert_demo_works(prefix / "bin/adit", tmp_path)


def test_the_deb_depends_on_its_libraries_and_on_no_driver(deb):
    depends = run("dpkg-deb", "--field", deb, "Depends")
    for name in ("libc6", "libcurl4", "libevent", "libjansson", "libssl"):
        assert name in depends
    assert not re.search("cuda|nvidia|opencl", depends)


def test_installing_the_deb_starts_nothing(deb, tmp_path):
    run("dpkg-deb", "--control", deb, tmp_path / "control")
    for script in (tmp_path / "control").iterdir():
        assert script.name == "md5sums" or "systemctl" not in script.read_text()
    assert " ./etc" not in run("dpkg-deb", "--contents", deb)


def test_the_deb_holds_the_manual_and_the_completion(prefix):
    assert ".TH ADIT 1" in (prefix / "share/man/man1/adit.1").read_text()
    assert "complete " in (prefix / "share/bash-completion/completions/adit").read_text()
    assert (prefix / "share/doc/adit/docs/install.md").exists()


def test_the_library_exports_its_headers_and_nothing_else(prefix):
    headers = "".join(path.read_text() for path in (prefix / "include/adit").iterdir())
    declared = set(re.findall(r"(?m)^ADIT_API [^(;]*?(\w+)\(", headers))
    (library,) = prefix.rglob("libadit.so")
    symbols = run("nm", "--dynamic", "--defined-only", library).splitlines()
    assert {line.split()[-1] for line in symbols} == declared


def test_a_program_builds_with_pkg_config(prefix, tmp_path):
    (description,) = prefix.rglob("adit.pc")
    flags = run("pkg-config", "--cflags", "--libs", "adit", PKG_CONFIG_PATH=description.parent)
    (tmp_path / "user.c").write_text(PROGRAM)
    run("cc", "user.c", "-o", "user", *shlex.split(flags), cwd=tmp_path)
    assert run(tmp_path / "user", LD_LIBRARY_PATH=description.parents[1]) == HIT_BEGINS


def test_a_program_builds_with_cmake(prefix, tmp_path):
    (tmp_path / "user.c").write_text(PROGRAM)
    (tmp_path / "CMakeLists.txt").write_text(CMAKE_PROJECT)
    run("cmake", ".", f"-DCMAKE_PREFIX_PATH={prefix}", cwd=tmp_path)
    run("cmake", "--build", tmp_path)
    assert run(tmp_path / "user") == HIT_BEGINS


def test_systemd_accepts_the_unit_and_rates_it_well(prefix, tmp_path):
    unit = tmp_path / "adit.service"
    text = (prefix / "lib/systemd/system/adit.service").read_text()
    unit.write_text(text.replace("ExecStart=adit ", f"ExecStart={BINARY} "))
    verdict = subprocess.run([need_program("systemd-analyze"), "verify", "--man=no", unit],
                             capture_output=True, text=True)
    assert verdict.returncode == 0 and "adit.service" not in verdict.stderr, verdict.stderr
    rating = run("systemd-analyze", "security", "--offline=yes", unit)
    assert float(re.search(r"exposure level for adit.service: ([\d.]+)", rating)[1]) < 2.5


def test_the_unit_keeps_its_files_private_and_waits_for_a_block():
    unit = dict(re.findall(r"(?m)^(\w+)=(.*)", (ROOT / "packaging/adit.service").read_text()))
    assert unit["StateDirectory"] == "adit" and unit["UMask"] == "0077"
    assert unit["StateDirectoryMode"] == unit["LogsDirectoryMode"] == "0700"
    assert int(unit["TimeoutStopSec"]) > 10


def manifest(name):
    yaml = pytest.importorskip("yaml", reason="python3-yaml is not installed")
    return yaml.safe_load((ROOT / "packaging/container" / name).read_text())["spec"]


def test_the_daemonset_gives_adit_a_token_that_prometheus_has_too(adit, tmp_path):
    pod = manifest("daemonset.yaml")["template"]["spec"]
    (container,) = pod["containers"]
    secret = pod["volumes"][0]["secret"]
    (scrape,) = manifest("podmonitor.yaml")["podMetricsEndpoints"]
    credentials = scrape["authorization"]["credentials"]
    assert credentials["name"] == secret["secretName"]
    paths = {item["key"]: tmp_path / item["path"] for item in secret["items"]}
    paths[credentials["key"]].write_text("hunter2\n")
    paths["adit.json"].write_text(
        '{"algo": "autolykos2", "pools": [{"url": "127.0.0.1:3333", "user": "account"}]}')
    arguments = [argument.replace("/etc/adit/", "").replace("$(NODE_NAME)", "node7")
                 for argument in container["args"]]
    output = adit.run(*arguments, "-d", "cpu", "--dry-run").stdout
    assert "account.node7" in output and "api-token (hidden)" in output


def test_the_daemonset_waits_for_a_block_and_keeps_it_past_the_pod():
    pod = manifest("daemonset.yaml")["template"]["spec"]
    (container,) = pod["containers"]
    env = {entry["name"]: entry.get("value") for entry in container["env"]}
    mounts = {mount["mountPath"]: mount["name"] for mount in container["volumeMounts"]}
    volumes = {volume["name"]: volume for volume in pod["volumes"]}
    assert "hostPath" in volumes[mounts[env["STATE_DIRECTORY"]]]
    assert pod["terminationGracePeriodSeconds"] > 10


@pytest.mark.long
def test_a_clone_builds_installs_and_runs_without_its_source(tmp_path):
    """Without nvcc, as on most machines; the clone is of HEAD, so commit first."""
    clone, stage = tmp_path / "a clone", tmp_path / "stage"
    run("git", "clone", ROOT.as_uri(), clone)
    run("make", "install", f"DESTDIR={stage}", "PREFIX=/opt/adit", "CMAKE_FLAGS=-DADIT_CUDA=OFF",
        cwd=clone)
    assert run("git", "status", "--porcelain", cwd=clone) == ""
    clone.rename(tmp_path / "gone")
    assert_demo_works(stage / "opt/adit/bin/adit", stage)
