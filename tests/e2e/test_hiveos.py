"""The HiveOS package, unpacked and called in the way that HiveOS does it."""

import json
import os
import re
import socket
import subprocess
import tarfile

import pytest

from driver import BINARY, ROOT, TIMEOUT, Process, free_port, need_program, wait_until
from pool import WALLET

HOSTILE = "$(touch pwned) `touch pwned`;touch pwned '\" * \\ %s\x1b[2J"
ON_THE_CPU = "-d cpu --threads 1 --table-limit 1"

# HiveOS sources h-config.sh after the manifest, and h-stats.sh inside a function of its agent.
CONFIGURE = """
    message() { echo "$@" >>messages; }
    configure() { source adit/h-manifest.conf; source adit/h-config.sh; }
    configure; echo "status $?"
"""
AGENT = """
    temp=own fan=own power=own khs=old stats=old
    state() { pwd; set +o; declare -F; declare -p | grep -Ev '^declare -\\S+ (khs|stats|_|BASH)'; }
    collect() { source "$MINER_DIR/adit/h-stats.sh"; }
    state >/dev/null; state >before; collect >printed; state >after
    diff before after >&2 && [[ ! -s printed ]] && echo "[$khs, $stats]"
"""


class Rig:
    def __init__(self, archive, folder):
        subprocess.run(["tar", "-xzf", archive], cwd=folder, check=True)
        self.folder = folder
        self.port = free_port()
        self.log = folder / "log/adit/adit.log"
        self.config = folder / "adit/adit.conf"
        self.miners = []
        manifest = folder / "adit/h-manifest.conf"
        manifest.write_text(manifest.read_text()
                            .replace("/hive/miners/custom", str(folder))
                            .replace("/var/log/miner", str(folder / "log"))
                            .replace(":4067", f":{self.port}"))

    def bash(self, script, **variables):
        """The variables are the shell's own, not exported, as in HiveOS."""
        assignments = "".join(f'{name}="${{{i}}}"\n' for i, name in enumerate(variables, 1))
        return subprocess.run(
            ["bash", "-c", f"MINER_DIR=$PWD\n{assignments}{script}", "hive", *variables.values()],
            cwd=self.folder, capture_output=True, text=True, timeout=TIMEOUT)

    def configure(self, url, template=f"{WALLET}.rig0", password="", algo="", extra=ON_THE_CPU):
        return self.bash(CONFIGURE, CUSTOM_URL=url, CUSTOM_TEMPLATE=template, CUSTOM_PASS=password,
                         CUSTOM_ALGO=algo, CUSTOM_USER_CONFIG=extra, WORKER_NAME="rig0")

    def run(self):
        self.miners.append(Process(["./h-run.sh"], cwd=self.folder / "adit",
                                   env={**os.environ, "LD_LIBRARY_PATH": "/hive/lib"}))
        return self.miners[-1]

    def stats(self, gpu_stats=""):
        result = self.bash(AGENT, gpu_stats=gpu_stats)
        assert result.returncode == 0, result.stderr
        return json.loads(result.stdout)


@pytest.fixture(scope="module")
def archive(tmp_path_factory):
    need_program("jq")
    need_program("curl")
    folder = tmp_path_factory.mktemp("hiveos")
    subprocess.run([ROOT / "packaging/hiveos/pack.sh", BINARY, folder], check=True)
    (path,) = folder.iterdir()
    return path


@pytest.fixture
def rig(archive, tmp_path_factory):
    rig = Rig(archive, tmp_path_factory.mktemp("custom"))
    yield rig
    for miner in rig.miners:
        miner.stop()
        print(miner.tail())
    assert not list(rig.folder.rglob("pwned"))


def test_the_archive_is_what_the_installer_expects(archive):
    version = re.fullmatch(r"adit-(\d+\.\d+\.\d+)\.tar\.gz", archive.name)[1]
    with tarfile.open(archive) as tar:
        assert {name.split("/")[0] for name in tar.getnames()} == {"adit"}
        for name in ("adit", "h-config.sh", "h-run.sh", "h-stats.sh"):
            assert tar.getmember(f"adit/{name}").mode == 0o755
        manifest = tar.extractfile("adit/h-manifest.conf").read().decode()
    assert f"\nCUSTOM_NAME=adit\nCUSTOM_VERSION={version}\n" in manifest


def test_a_flight_sheet_mines_reports_and_stops(rig, pool):
    assert rig.configure(f"127.0.0.1:{free_port()}\r\n {pool.url}\n").stdout == "status 0\n"
    assert rig.config.stat().st_mode & 0o077 == 0
    miner = rig.run()
    pool.wait_accepted(2)
    assert pool.clients[0].login == f"{WALLET}.rig0"

    khs, stats = wait_until(lambda: (report := rig.stats())[0] > 0 and report, "a rate")
    assert stats["hs"] == [khs] == [stats["total_khs"]] and "hs2" not in stats
    assert stats["hs_units"] == "khs"
    assert stats["algo"] == "autolykos2" and stats["ar"][0] > 0 and stats["ar"][1] == 0
    assert miner.stop() == 0
    assert "accepted" in rig.log.read_text()
    assert rig.stats() == [0, None]


def test_hostile_settings_and_pool_text_stay_text(rig, pool):
    pool.handlers["mining.submit"] = lambda client, request: pool.reject(
        client, request, 20, HOSTILE + "\ntouch pwned")
    printable = HOSTILE.replace("\x1b", "")
    token = "a$(touch${IFS}pwned)"
    rig.configure(pool.url, f"me.{printable}", f"d=4,{printable}\n--help",
                  extra=f"{ON_THE_CPU}\r\n--api {rig.port} --api-token '{token}'")
    miner = rig.run()
    client = pool.wait_login()
    assert (client.login, client.password) == (f"me.{printable}", f"d=4,{printable}--help")
    miner.wait_for("rejected")
    assert rig.stats(HOSTILE)[1]["ar"][1] > 0
    assert "\x1b" not in rig.log.read_text()


def test_extra_arguments_are_split_but_never_expanded(rig):
    rig.configure("127.0.0.1:1", "me", algo="other",
                  extra="-a neptune\n-w 'two words' * ~ $HOME `touch pwned`")
    assert rig.config.read_text().splitlines() == [
        f"--api=127.0.0.1:{rig.port}", "-a", "neptune", "-w", "two words", "*", "~", "$HOME",
        "`touch", "pwned`", "--url=127.0.0.1:1", "--user=me"]


@pytest.mark.parametrize("extra, redirected", [
    ("--allow-redirect", [True, True]),
    ("-o 127.0.0.1:3 --allow-redirect", [False, False, True])])
def test_a_pools_flag_serves_every_pool_or_the_one_that_it_follows(rig, extra, redirected):
    rig.configure("127.0.0.1:1 127.0.0.1:2", extra=f"--dry-run {extra}")
    miner = rig.run()
    assert miner.wait() == 0
    pools = re.findall(r"pool \d +127\.0\.0\.1:(\d)(.*)", miner.output)
    assert [(port, "allow-redirect" in rest) for port, rest in pools] == list(
        zip("123", redirected))


@pytest.mark.parametrize("password, extra, given", [
    ("hunter2", "-o 127.0.0.3:4", "13"), ("", "-p hunter2", "123")])
def test_the_password_stays_on_the_first_pools_host_unless_shared(rig, password, extra, given):
    rig.configure("http://127.0.0.1:9 127.0.0.1:1 127.0.0.2:2 127.0.0.1:3", password=password,
                  extra=f"--dry-run {extra}")
    miner = rig.run()
    assert miner.wait() == 0
    assert "".join(re.findall(r"pool \d +\S+:(\d),.*pass \(hidden", miner.output)) == given


def test_files_from_earlier_runs_are_closed_to_others(rig):
    rig.log.parent.mkdir(parents=True)
    files = [rig.config, rig.log, rig.log.with_suffix(".log.1")]
    for file in files:
        file.touch()
        file.chmod(0o644)
    rig.configure("127.0.0.1:1", extra="--dry-run")
    assert rig.run().wait() == 0
    assert [file.stat().st_mode & 0o777 for file in files] == [0o600] * 3


def test_a_rig_without_its_log_disk_mines_and_reports(rig, pool):
    (rig.folder / "log").symlink_to("unplugged/log")
    (rig.folder / "adit/token").write_text("hunter2\n")
    rig.configure(pool.url, extra=f"{ON_THE_CPU} --api-token-file token")
    rig.run().wait_for("share accepted")
    assert rig.stats()[1]["ar"][0] > 0


@pytest.mark.parametrize("url, extra, complaint", [
    (" ", "", "no pool URL"), ("127.0.0.1:1", "-w 'open", "quote")])
def test_a_bad_flight_sheet_stops_the_last_one_and_says_why(rig, url, extra, complaint):
    rig.configure("127.0.0.1:1")
    result = rig.configure(url, extra=extra)
    assert result.stdout == "status 1\n" and complaint in result.stderr
    assert not rig.config.exists()
    miner = rig.run()
    assert miner.wait() == 2
    for shown in miner.output, rig.log.read_text(), (rig.folder / "messages").read_text():
        assert complaint in shown and WALLET not in shown
    rig.configure("127.0.0.1:1", extra="--dry-run")
    assert rig.run().wait() == 0


def test_hiveos_restarts_for_a_dead_card_until_that_has_failed_three_times(rig):
    def watchdog():
        miner = rig.run()
        assert miner.wait() == 0
        return re.search(r"watchdog (\w+)", miner.output)[1]

    rig.configure("127.0.0.1:1", extra="--dry-run -d cpu")
    assert [watchdog() for _ in range(4)] == ["exit", "exit", "exit", "recover"]
    rig.config.with_suffix(".conf.starts").write_text("1\n2\n3\n")  # long ago
    assert [watchdog() for _ in range(3)] == ["exit"] * 3
    rig.configure("127.0.0.1:1", extra="--dry-run -d cpu")
    assert watchdog() == "exit"
    rig.configure("127.0.0.1:1", extra="--dry-run -d cpu --watchdog recover")
    assert watchdog() == "recover"


def test_stats_give_up_on_a_miner_that_hangs(rig):
    rig.configure("127.0.0.1:1")
    with socket.create_server(("127.0.0.1", rig.port)):
        assert rig.stats() == [0, None]


def test_cards_are_matched_by_bus_and_missing_readings_come_from_hiveos(archive):
    def card(pci, bus, rate, celsius, fan):
        return {"pci": pci, "pci_bus": bus, "core_celsius": celsius, "fan_ratio": fan,
                "coins": [{"hashes_per_second": rate, "hardware_errors": bus or 0},
                          {"hashes_per_second": rate and 5e6, "hardware_errors": 0}]}

    summary = {
        "version": "1.2.3", "uptime_seconds": 80.9,
        "coins": [{"algorithm": "autolykos2", "accepted": 396, "stale": 2, "rejected": 1},
                  {"algorithm": "neptune", "accepted": 1, "stale": 0, "rejected": 0}],
        "devices": [card("01:00.0", 1, 170.2e6, 58.0, 0.57), card("0a:00.0", 10, 251e6, None, None),
                    card(None, None, None, None, None)]}
    system = {"busids": ["00:02.0", "01:00.0", "0a:00.0"], "temp": ["0", "1", "61"],
              "fan": [0, 1, 45]}
    stats = subprocess.run(
        ["jq", "--arg", "system", json.dumps(system), "-f", ROOT / "packaging/hiveos/stats.jq"],
        input=json.dumps(summary), capture_output=True, text=True, check=True).stdout
    assert json.loads(stats) == {
        "hs": [170200, 251000, 0], "hs_units": "khs", "temp": [58, 61, 0], "fan": [57, 45, 0],
        "bus_numbers": [1, 10, None], "uptime": 80, "ver": "1.2.3", "algo": "autolykos2",
        "ar": [396, 3, 11, "1;10;0"], "total_khs": 421200, "hs2": [5000, 5000, 0],
        "hs_units2": "khs", "total_khs2": 10000, "ar2": [1, 0, 0, "0;0;0"], "algo2": "neptune"}
