"""Importing this lets a script import the driver and the servers of tests/e2e. The miners that
it starts keep their history in a passing folder, and not in this rig's."""

import os
import sys
import tempfile
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[1] / "tests" / "e2e"))
STATE = tempfile.TemporaryDirectory(prefix="adit-state-")
os.environ["STATE_DIRECTORY"] = STATE.name
