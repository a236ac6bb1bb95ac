"""Mining through OpenCL, alone and beside the CPU, and what happens without it."""

import contextlib
import os
import signal
import time
from pathlib import Path

import pytest

from driver import wait_until
from ergo_node import ErgoNode
from monitor import Api
from neptune_node import SHORT_ADDRESS, NeptuneNode
from pool import WALLET

BUILD_TIMEOUT = 180  # PoCL's first build of a kernel, on a busy machine


class Rig:
    """A running miner whose devices can be asked about."""

    def __init__(self, adit, devices, *arguments, **options):
        self.process = adit.start("-d", devices, "--threads", 1, "--api", 0, *arguments, **options)
        self.api = Api(self.process)

    def counts(self, name):
        """One counter of each device, by back end."""
        assert self.process.running, self.process.tail()
        summary = self.api.summary()
        return {device["backend"]: device["coins"][0][name] for device in summary["devices"]}

    def wait_accepted(self, *backends):
        """Waits for one more accepted solution from each."""
        before = self.counts("accepted")
        wait_until(lambda: all(self.counts("accepted")[each] > before[each] for each in backends),
                   f"solutions from {backends}", BUILD_TIMEOUT)

    def finish(self):
        assert set(self.counts("hardware_errors").values()) == {0}
        assert self.process.stop() == 0


def mine_ergo(adit, devices, pool, **options):
    return Rig(adit, devices, "-a", "autolykos2", "-o", pool.url, "-u", WALLET, **options)


# With a prefix of five bytes, devices that did not share out the nonces would soon repeat shares.
@pytest.mark.threads
def test_pocl_and_the_cpu_share_a_pools_jobs(adit, pocl, make_pool):
    pool = make_pool(difficulty=300, prefix_bytes=5)
    rig = mine_ergo(adit, f"{pocl},cpu", pool)
    rig.wait_accepted("opencl", "cpu")
    job = pool.new_block()
    pool.wait(lambda: any(share.terms.job == job for share in pool.accepted), "the new job's share")
    rig.wait_accepted("opencl", "cpu")
    rig.finish()
    assert not pool.invalid


def test_pocl_wins_blocks_at_an_ergo_node(adit, pocl):
    with ErgoNode(difficulty=100) as node:
        rig = Rig(adit, pocl, "-a", "autolykos2", "-o", node.url)
        rig.wait_accepted("opencl")
        node.wait_blocks()
        rig.finish()


@pytest.mark.threads
def test_pocl_and_the_cpu_win_blocks_at_a_neptune_node(adit, pocl):
    with NeptuneNode(difficulty=20_000, mended=True) as node:
        node.advance = False
        rig = Rig(adit, f"{pocl},cpu", "-a", "neptune", "-o", node.url, "-u", SHORT_ADDRESS)
        wait_until(lambda: min(rig.counts("verified").values()), "a win by each", BUILD_TIMEOUT)
        wait_until(lambda: node.blocks, "a block")
        rig.finish()
        assert not node.mistakes
        assert len({block.hash for block in node.blocks}) == len(node.blocks)


def test_a_failed_build_shows_its_log_and_stops_only_that_device(adit, pocl, pool):
    without_prelude = {"POCL_EXTRA_BUILD_FLAGS": "-DADIT_DEVICE_KERNEL_DIALECT_H"}
    rig = mine_ergo(adit, f"{pocl},cpu", pool, env=without_prelude)
    rig.process.wait_for(r"CPU \d+ \(OpenCL\).*cannot build.*unknown type name")
    rig.wait_accepted("cpu")
    assert rig.counts("hashes")["opencl"] == 0
    rig.finish()
    assert not pool.invalid


def test_without_an_opencl_driver_the_reason_is_given(adit, tmp_path):
    no_drivers = {"OCL_ICD_VENDORS": tmp_path, "OCL_ICD_FILENAMES": None}
    rig = adit.json("devices", env=no_drivers)
    assert "opencl" not in [device["backend"] for device in rig["devices"]]
    refusal = adit.run("demo", "-d", "opencl", env=no_drivers, status=3)
    assert rig["unavailable"]["opencl"] in refusal.stderr


def living_parents():
    """The parent of each process that has not ended."""
    parents = {}
    for path in Path("/proc").glob("[0-9]*/stat"):
        with contextlib.suppress(OSError):
            state, parent = path.read_text().rpartition(")")[2].split()[:2]
            if state != "Z":
                parents[int(path.parent.name)] = int(parent)
    return parents


def test_the_child_that_lists_drivers_ends_with_the_miner_and_not_before(adit, pocl, tmp_path):
    os.mkfifo(tmp_path / "stuck.icd")  # the loader waits for ever to open it
    miner = adit.start("demo", "-d", "cpu", env={"OCL_ICD_VENDORS": tmp_path})
    child, = wait_until(lambda: [pid for pid, parent in living_parents().items()
                                 if parent == miner.pid], "the child")
    os.kill(child, signal.SIGHUP)
    time.sleep(0.2)
    assert child in living_parents()
    miner.stop(signal.SIGKILL, timeout=5)
    wait_until(lambda: child not in living_parents(), "the child's end", 5)


def test_drivers_that_no_chosen_device_needs_stay_out_of_the_miner(adit, pocl):
    cpu = adit.json("devices")["devices"][-1]["index"]
    for device, loaded in [(cpu, False), (pocl, True)]:
        miner = adit.start("demo", "-d", device, "--threads", 1)
        miner.wait_for(rf"CPU {device}\b")
        assert ("libpocl" in Path(f"/proc/{miner.pid}/maps").read_text()) == loaded
        miner.stop()


@pytest.mark.gpu
def test_a_card_has_one_number_and_mines_through_opencl_beside_the_cpu(adit, make_pool):
    cards = [device for device in adit.json("devices")["devices"] if device["gpu"]]
    numbered = {(card["index"], card["pci"]) for card in cards if card["pci"]}
    assert len(numbered) == len(dict(numbered)) == len({pci for _, pci in numbered})
    if "opencl" not in [card["backend"] for card in cards]:
        pytest.skip("no card here has an OpenCL driver")
    pool = make_pool(difficulty=200_000_000)
    rig = mine_ergo(adit, "opencl,cpu", pool)
    rig.wait_accepted("opencl")
    wait_until(lambda: rig.counts("hashes")["cpu"], "the CPU's first hashes")
    rig.finish()
    assert not pool.invalid
