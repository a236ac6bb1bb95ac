"""Runs programs against tests/metal/stand_in, whose header lists the Macs and faults it plays."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from driver import BINARY, ROOT, need_program

FOLDER = BINARY.parent / "metal"
COMPILER = ROOT / "tests/metal/stand_in/compile.py"
# The user's own cache, which conftest.py hides from adit: compiled kernels outlive a build folder.
CACHE = Path(os.environ["USER_CACHE_HOME"]) / "adit/stand-in-metal"

needs_stand_in = [
    pytest.mark.skipif(sys.platform != "linux", reason="the stand-in for Metal is for Linux"),
    pytest.mark.skipif(bool(os.environ.get("ADIT_SANITIZE")),
                       reason="the stand-in for Metal runs with the plain build"),
]


class Mac:
    """`env` leads a program to the stand-in, and to no OpenCL driver."""

    def __init__(self, tmp_path, folder=FOLDER, emulator=()):
        need_program("clang")
        self.folder, self.emulator = folder, emulator
        self._log = tmp_path / "metal.log"
        self.env = {"METAL_STAND_IN": str(folder / "libstand_in_metal.so"),
                    "METAL_LOG": str(self._log), "METAL_CACHE": str(CACHE),
                    "PYTHON": sys.executable, "OCL_ICD_VENDORS": str(tmp_path / "none")}

    @property
    def log(self):
        return self._log.read_text().splitlines() if self._log.exists() else []

    def run(self, program, *arguments, **variables):
        return subprocess.run([*self.emulator, self.folder / program, *arguments], text=True,
                              stdout=subprocess.PIPE, stderr=subprocess.STDOUT, timeout=600,
                              env={**os.environ, **self.env, **variables})

    def compile(self, source):
        """The compiler's complaints, or None if it accepts the source."""
        result = subprocess.run([sys.executable, COMPILER, "/dev/stdin"], input=source, text=True,
                                capture_output=True, env={**os.environ, **self.env})
        return result.stderr if result.returncode else None

    def source(self, text, options=""):
        """What the back end makes of kernels in the dialect."""
        return subprocess.run([self.folder / "metal_source", options], input=text, text=True,
                              capture_output=True, check=True).stdout
