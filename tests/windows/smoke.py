"""usage: smoke.py COMMAND...

Tries adit.exe with nothing but Python, which is what a real Windows has: both coins, the checks,
and a pool that judges each share, from a config file in a folder with foreign letters.
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "e2e"))
from pool import WALLET, Pool  # noqa: E402

CPU = ("-d", "cpu", "--threads", "1")


def adit(*arguments):
    result = subprocess.run([*sys.argv[1:], *arguments], stdout=subprocess.PIPE, encoding="utf-8",
                            stdin=subprocess.DEVNULL, check=True, timeout=300)
    print(result.stdout.encode("ascii", "replace").decode())
    return result.stdout


assert json.loads(adit("devices", "--json"))["devices"]
adit("check", *CPU, "--only", "hashes")
for algorithm in "autolykos2", "neptune":
    assert "hardware errors 0" in adit("demo", "-a", algorithm, *CPU, "--duration", "5")
with Pool() as pool, tempfile.TemporaryDirectory("Шахта鉱山") as folder:
    config, log = Path(folder, "設定.json"), Path(folder, "журнал.txt")
    config.write_text(json.dumps({"algo": "ergo", "pools": [{"url": pool.url, "user": WALLET}]}))
    adit("-c", config, "-l", log, *CPU, "--duration", "10")
    text = log.read_text("utf-8")
    assert "share accepted" in text and "rejected 0" in text, text
