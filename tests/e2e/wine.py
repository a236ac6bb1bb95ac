"""What the tests leave out when the program is adit.exe under wine, and why.

A new test needs nothing here if it shows its need in one of the WORDS, or meets it in the driver.
"""

import inspect
import re

# By the start of a test's name, from its file on.
NAMES = {
    "it does not run adit": """
        test_cuda_build test_cuda_header test_ergo_recordings test_kernel_text test_layers
        test_loopback_pool test_metal_text test_neptune_stand_in test_references test_setup""",
    "it is of Linux's packages and tools": "test_emulated test_hiveos test_install test_manual",
    "Windows cannot replace a process": "test_restart",
    "Windows has no Metal": "test_metal",
    "on Windows no folder is searched for cuSPARSELt": "test_sparse_example",
    "wine's own memory and descriptors would be counted": "test_soak",
}

# By what its text has.
WORDS = {
    "Windows has no SIGHUP, and wine passes on no signal but Ctrl+C": r"SIGHUP|SIGSTOP|SIGTSTP",
    "Windows has no /proc, and no such devices": r'"/proc|"/dev/(zero|full)',
    "Windows has no pipes in its folders": r"mkfifo",
    "wine puts a console of its own between adit and a terminal": r"on_a_terminal",
    "Windows opens no folder as a file": r"cannot read \.",
    "Windows has rights where Linux has modes": r"st_mode",
    "it reads the symbols of Linux's library": r"libadit\.so",
}

# By a variable that the driver is asked to set.
VARIABLES = {"NOTIFY_SOCKET": "Windows has no systemd", "LD_PRELOAD": "Windows has no LD_PRELOAD"}


def obstacle(item):
    """Why the test cannot run, or None."""
    name = f"{item.path.stem}::{item.name}"
    for reason, starts in NAMES.items():
        if name.startswith(tuple(starts.split())):
            return reason
    text = inspect.getsource(item.function)
    text = text[text.index("def "):] + repr(getattr(item, "callspec", "")).replace("'", '"')
    return next((reason for reason, words in WORDS.items() if re.search(words, text)), None)
