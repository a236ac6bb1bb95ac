#!/usr/bin/env python3
"""Holds src/ to docs/design.md: what may include what, and who may name a coin, back end or system.

    tools/check_layers.py [SRC]
"""

import graphlib
import re
import sys
from collections.abc import Iterator
from pathlib import Path

# A folder includes only folders on its own line or below.
LAYERS = [["cli"], ["coins"], ["report", "bench", "check"], ["engine"], ["source"], ["search"],
          ["sparse", "net"], ["device"], ["log", "os", "base"]]
DEPTH = {folder: depth for depth, folders in enumerate(LAYERS) for folder in folders}

# A coin or back end is named by its folder's name, and by these.
OTHER_NAMES = {"ergo": "|autolykos", "neptune": "|tip5"}
NO_BACK_ENDS = ("kernel", "sensors", "controls", "cpu")  # "cpu" is also a plain word
LISTS = ("coins/list.c", "device/backends.c")
# Kernels are compiled by a back end; NVIDIA's libraries work on CUDA's own handles;
# and a system says what each driver's file is called.
BESIDE_BACK_ENDS = re.compile(r"(^|/)kernels?/|\.(cl|cu)$|^sparse/|^bench/sparse|"
                              r"^os/(host\.h|linux\.c|darwin\.c|windows\.c)")

SYSTEM_MACROS = re.compile(r"\b(_WIN32|_WIN64|__MINGW\w+|__linux__|__APPLE__|__unix__)\b")
SYSTEM_HEADERS = re.compile(r"#include <(sys/\w+|arpa/\w+|netinet/\w+|linux/\w+|mach/\w+|netdb|"
                            r"dlfcn|pwd|poll|glob|spawn|termios|windows|winsock2|ws2tcpip)\.h>")
SYSTEM_PATHS = re.compile(r'"/(proc|sys|dev)/')

TOKEN = re.compile(r"""/\*.*?\*/|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'""", re.S)
INCLUDE = re.compile(r'^#\s*include "([^"]+)"', re.M)


def without(text: str, openings: str) -> str:
    """Blanks the comments or strings that begin with one of these characters; keeps the lines."""
    return TOKEN.sub(lambda m: "\n" * m[0].count("\n") if m[0][0] in openings else m[0], text)


def lines_with(pattern: re.Pattern[str], text: str) -> Iterator[tuple[int, str]]:
    for number, line in enumerate(text.splitlines(), 1):
        if found := pattern.search(line):
            yield number, found[0]


def word(names: str) -> re.Pattern[str]:
    return re.compile(f"(?<![a-z])({names})(?![a-z])", re.I)


def homes(src: Path, parent: str) -> dict[str, str]:
    """The folders under `parent`, each with the words that name it."""
    return {f"{parent}/{path.name}": path.name + OTHER_NAMES.get(path.name, "")
            for path in src.glob(f"{parent}/*/") if path.is_dir() and path.name not in NO_BACK_ENDS}


def strays(src: Path, name: str, text: str) -> Iterator[str]:
    """Comments may speak of anything. Messages may name a back end, but not a coin."""
    code = without(text, "/")
    rules = [(word(names), code, home) for home, names in homes(src, "coins").items()]
    if not BESIDE_BACK_ENDS.search(name):
        bare = without(INCLUDE.sub(r"\1", code), '"')
        rules += [(word(names), bare, home) for home, names in homes(src, "device").items()]
    rules += [(pattern, code, "os") for pattern in (SYSTEM_MACROS, SYSTEM_HEADERS, SYSTEM_PATHS)]
    for pattern, where, home in rules:
        if not name.startswith(f"{home}/") and name not in LISTS:
            for number, found in lines_with(pattern, where):
                yield f"{name}:{number}: `{found}` belongs in {home}/"


def circle(edges: set[tuple[str, str]]) -> Iterator[str]:
    graph: dict[str, set[str]] = {}
    for user, used in sorted(edges):
        if user != used:
            graph.setdefault(used, set()).add(user)
    try:
        graphlib.TopologicalSorter(graph).prepare()
    except graphlib.CycleError as error:
        yield "these include one another in a circle: " + " -> ".join(error.args[1])
        yield from circle(edges - {(error.args[1][0], error.args[1][1])})


def faults(src: Path) -> Iterator[str]:
    includes: set[tuple[str, str]] = set()
    for path in sorted(src.rglob("*")):
        if path.suffix in (".c", ".h", ".cl", ".cu"):
            name, text = path.relative_to(src).as_posix(), path.read_text()
            yield from strays(src, name, text)
            includes |= {(name, used) for used in INCLUDE.findall(text) if (src / used).exists()}
    folders = {(user.split("/")[0], used.split("/")[0]) for user, used in includes}
    for user, used in sorted(includes):
        if DEPTH[user.split("/")[0]] > DEPTH[used.split("/")[0]]:
            yield f"{user}: it includes {used}, which is above it"
    yield from circle(folders)
    yield from circle({(user.split(".")[0], used.split(".")[0]) for user, used in includes})


def main() -> int:
    found = list(faults(Path(sys.argv[1] if len(sys.argv) > 1 else "src")))
    for fault in found:
        print(fault)
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main())
