"""A build for 64-bit Arm, which test files share and which is kept between runs."""

import os
import subprocess

from driver import BINARY, ROOT, need_program

ARM_COMPILER = "aarch64-linux-gnu-gcc"
ON_ARM = ["qemu-aarch64", "-L", "/usr/aarch64-linux-gnu"]


def build_for_arm(*targets):
    """Returns the build folder. Files that run side by side take turns."""
    need_program(ON_ARM[0])
    folder = BINARY.parent / "aarch64"
    for arguments in (
        ["-S", ROOT, "-B", folder, "-DCMAKE_SYSTEM_NAME=Linux", "-DADIT_CUDA=OFF",
         f"-DCMAKE_C_COMPILER={need_program(ARM_COMPILER)}", "-DADIT_TESTS=ON", "-DADIT_WERROR=ON"],
        ["--build", folder, "-j", str(os.cpu_count()), "--target", *targets],
    ):
        result = subprocess.run(["flock", f"{folder}.lock", "cmake", *arguments], text=True,
                                stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
        assert result.returncode == 0, result.stdout
    return folder
