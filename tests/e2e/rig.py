"""A card whose clocks can be changed: PoCL behind the stand-ins for NVML and for amdgpu's files.

The driver refuses to pass a control flag to any adit but one that this fixture starts, and the
fixture skips wherever a real card could be reached."""

import ctypes
from pathlib import Path

import pytest

from driver import BINARY, STANDIN_MARK
from monitor import Api

STANDINS = BINARY.parent / "standin"
ADDRESS = "8a:00.0"


def real_controls():
    """What on this machine a control flag could change, or None."""
    if any(Path("/sys/bus/pci/drivers/amdgpu").glob("*:*")):
        return "an amdgpu card"
    if Path("/proc/driver/nvidia").exists():
        return "NVIDIA's driver"
    try:
        ctypes.CDLL("libnvidia-ml.so.1")
        return "the real NVML"
    except OSError:
        return None


class Rig:
    def __init__(self, adit, folder):
        self.adit, self.folder = adit, folder
        self.record = folder / "state/adit/controls-0000-8a-00.0"
        self.sysfs = folder / "pci" / f"0000:{ADDRESS}"
        self.env = {"OPENCL_LAYERS": STANDINS / "libstandin_opencl_layer.so",
                    "LD_LIBRARY_PATH": STANDINS, "LD_PRELOAD": STANDINS / "libstandin_sysfs.so",
                    "ASAN_OPTIONS": "verify_asan_link_order=0", "STANDIN_FOLDER": folder,
                    "XDG_STATE_HOME": folder / "state", "STATE_DIRECTORY": None, STANDIN_MARK: 1}

    def cue(self, **values):
        for name, value in values.items():
            (self.folder / "next").write_text(str(value))
            (self.folder / "next").replace(self.folder / name)

    def changes(self):
        """What has been done to the card since the last call."""
        path = self.folder / "changes"
        if not path.exists():
            return []
        return path.replace(self.folder / "taken").read_text().splitlines()

    def become_amd(self, files):
        self.cue(no_driver=1)
        for name, text in files.items():
            (self.sysfs / name).parent.mkdir(parents=True, exist_ok=True)
            (self.sysfs / name).write_text(f"{text}\n")

    def start(self, *arguments, devices=ADDRESS):
        """Returns once the controls are set, which the API's first answer shows."""
        miner = self.adit.start("demo", "-d", devices, "--threads", 1, "--table-limit", 1,
                                "--api", 0, *arguments, env=self.env)
        miner.api = Api(miner, "token")
        miner.api.summary()
        return miner


@pytest.fixture
def rig(adit, pocl, tmp_path):
    if found := real_controls():
        pytest.skip(f"clock control is tested only on stand-ins, and this machine has {found}")
    rig = Rig(adit, tmp_path)
    if not rig.env["LD_PRELOAD"].exists():
        pytest.skip("the stand-in drivers are built only with the tests")
    placed = [device for device in adit.json("devices", env=rig.env)["devices"]
              if device["pci"] == ADDRESS]
    if [device["gpu"] for device in placed] != [False]:
        pytest.skip("this needs an OpenCL loader with layers, and PoCL as its only device")
    return rig
