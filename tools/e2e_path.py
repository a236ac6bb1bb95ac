"""Importing this lets a script import the driver and the servers of tests/e2e."""

import sys
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[1] / "tests" / "e2e"))
