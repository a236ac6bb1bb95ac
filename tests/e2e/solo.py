"""What the tests of solo mining share."""

import re

NEVER = 10**18  # a difficulty at which no test wins a block
KEPT = r"not delivered yet.*only while.*: (curl .*)"
COUNTERS = ("verified", "accepted", "stale", "rejected", "unanswered", "hardware errors")


def start_ergo(adit, node, *options, url=None, device="cpu"):
    return adit.start("-a", "autolykos2", "-o", url or node.url, *options, *on(device))


def on(device):
    return ["-d", device, "--threads", 1] if device == "cpu" else ["-d", device]


def finish(miner, node):
    """Stops the miner, checks that every win has one verdict, and returns its counters."""
    assert miner.stop() == 0
    line = [line for line in miner.lines if "total " in line][-1]
    total = {name: int(re.search(rf"{name} (\d+)", line)[1]) for name in COUNTERS}
    assert total["verified"] == sum(total[name] for name in COUNTERS[1:5])
    assert total["hardware errors"] == 0
    assert not node.mistakes
    return total
