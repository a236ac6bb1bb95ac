"""What the tests leave out when the program is adit.exe under wine, and why.

A new test needs nothing here if it shows its need in one of the WORDS, or meets it in the driver.
"""

import inspect
import re

# By the start of a test's name, from its file on.
NAMES = {
    "it is slow there, and nothing in it differs by system": """
        test_api::test_the_page_on_a_phone test_check::test_oclgrind
        test_commands::test_ergo_vectors test_contract test_ergo_fitness test_faults test_fleet
        test_page test_tables test_toy_coin test_other_miners::test_a_line_is_refused
        test_solo_neptune::test_another_network test_solo_neptune::test_no_
        test_solo_neptune::test_restamped test_solo_neptune::test_where_restamping
        test_relay::test_it_serves_what test_relay::test_a_hundred_rigs
        test_devices::test_pocl_and_the_cpu_win
        test_dual::test_each_coin_has_its_own_sources_and_counters[pocl]""",
    "it gives a command to a POSIX shell": """
        test_docs::test_each_command test_other_miners::test_a_line_is_translated
        test_other_miners::test_hostile_text""",
    "it is of macOS": "test_mac",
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
    "wine puts a console of its own between adit and a terminal":
        r"on_a_terminal|termios|a_terminal_does_not",
    "Windows opens no folder as a file": r"cannot read \.",
    "Windows has rights where Linux has modes": r"st_mode",
    "wine knows one user": r'"nobody"\)',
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
