"""The check of the layering finds each kind of fault."""

import subprocess
import sys

import pytest

from driver import ROOT


def check(folder):
    return subprocess.run([sys.executable, ROOT / "tools" / "check_layers.py", folder],
                          capture_output=True, text=True)


@pytest.mark.parametrize("files, words", [
    ({"engine/a.c": '#include "cli/b.h"', "cli/b.h": ""}, "which is above it"),
    ({"net/a.c": '#include "net/b.h"', "net/b.c": '#include "net/a.h"', "net/a.h": "",
      "net/b.h": ""}, "circle: net/"),
    ({"bench/a.c": '#include "check/b.h"', "check/c.c": '#include "bench/d.h"', "check/b.h": "",
      "bench/d.h": ""}, "circle: "),
    ({"cli/a.c": "x = &adit_autolykos2;"}, "belongs in coins/ergo/"),
    ({"coins/ergo/a.c": 'puts("Neptune");'}, "belongs in coins/neptune/"),
    ({"engine/a.c": "if (api == ADIT_CUDA)"}, "belongs in device/cuda/"),
    ({"cli/a.c": "third_coin();"}, "belongs in coins/third/"),
    ({"log/a.c": "#ifdef _WIN32"}, "belongs in os/"),
    ({"net/a.c": "#include <sys/socket.h>"}, "belongs in os/"),
    ({"engine/a.c": '/* Ergo, on CUDA */ puts("no CUDA");'}, None)])
def test_each_kind_of_fault_is_found(tmp_path, files, words):
    for folder in ("coins/ergo", "coins/neptune", "coins/third", "device/cuda"):
        (tmp_path / folder).mkdir(parents=True)
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text + "\n")
    result = check(tmp_path)
    assert (result.returncode, (words or "") in result.stdout) == (int(bool(words)), True)
