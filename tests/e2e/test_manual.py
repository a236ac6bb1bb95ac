"""--help, the man page and bash completion all describe the same flags."""

import functools
import json
import re
import subprocess

import pytest

from driver import BINARY, ROOT, Adit, need_program
from pool import WALLET

COMMANDS = ["mine", "demo", "devices", "verify", "bench", "check", "setup", "relay", "submit"]


@functools.lru_cache(maxsize=None)
def help_of(command):
    return Adit().run(command, "--help").stdout


def flags_of(command):
    """From "-a, --algo ALGO" to its description."""
    entries = re.findall(r"^ {2,6}((?:-\w, )?--[\w-]+(?: \S+)?)((?:(?: {2,}|\n {30}).*)+)",
                         help_of(command), re.M)
    return {flag: " ".join(text.split()) for flag, text in entries}


def all_flags():
    """Each flag's commands and description."""
    flags = {}
    for command in COMMANDS:
        for flag, text in flags_of(command).items():
            flags.setdefault(flag, ([], text))[0].append(command)
    assert len(flags) > 40
    return {flag: ("all" if commands == COMMANDS else ", ".join(commands), text)
            for flag, (commands, text) in flags.items()}


def test_help_lists_every_command_and_fits_a_terminal(adit):
    overview = adit.run("--help").stdout
    assert re.findall(r"^  ([a-z]+) ", overview, re.M) == COMMANDS
    assert adit.run(status=2).stderr == overview
    assert adit.run("help", "bench").stdout == help_of("bench")
    for text in [overview, *map(help_of, COMMANDS)]:
        assert max(map(len, text.splitlines())) <= 80


def test_the_man_page_is_in_step():
    page = re.sub(r"\\f[BIR]|\\&|\\(?=-)", "", (ROOT / "packaging/adit.1").read_text())
    entries = re.findall(r"^\.TP\n(-.*)\n((?:[^.].*\n)+)", page, re.M)
    assert {flag: " ".join(text.split()) for flag, text in entries} == {
        flag: f"{text} [{commands}]" for flag, (commands, text) in all_flags().items()}


def test_the_man_page_formats_without_a_warning():
    command = [need_program("groff"), "-man", "-ww", "-z", ROOT / "packaging/adit.1"]
    assert subprocess.run(command, capture_output=True, check=True).stderr == b""


def test_the_example_files_are_sound(adit, tmp_path):
    examples = re.findall(r"```json\n(.*?)```", (ROOT / "docs/config.md").read_text(), re.S)
    examples += re.findall(r"\.EX\n(\{.*?)\.EE", (ROOT / "packaging/adit.1").read_text(), re.S)
    assert len(examples) == 3
    (tmp_path / "address.txt").write_text((ROOT / "tests/fixtures/neptune-address.txt").read_text())
    for example in examples:
        text = example.replace("WALLET", WALLET).replace("HOST:PORT", "127.0.0.1:1")
        (tmp_path / "adit.json").write_text(text.replace("\\-", "-"))
        output = adit.run("-c", "adit.json", "-d", "cpu", "--dry-run").stdout
        assert output.count("127.0.0.1:") >= len(json.loads(text.replace("\\-", "-"))["pools"])


def complete(*words, cwd=None):
    script = ('source "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); '
              '_adit "$1" "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"; '
              'printf "%s\\n" "${COMPREPLY[@]}"')
    output = subprocess.check_output(
        ["bash", "-c", script, ROOT / "packaging/adit.bash", BINARY, *words], text=True, cwd=cwd)
    return [line for line in output.splitlines() if line]


@pytest.mark.parametrize("command", COMMANDS)
def test_completion_offers_each_commands_flags_and_choices(command):
    flags = [re.search(r"(--\S+) ?(.*)", flag).groups() for flag in flags_of(command)]
    assert complete(command, "--help", "--") == [name for name, _ in flags]
    for name, value in flags:
        if "|" in value:
            assert complete(command, name, "") == value.split("|")


def test_completion_offers_commands_values_and_files(tmp_path):
    (tmp_path / "my rig.json").touch()
    assert complete("") == COMMANDS
    assert complete("--dr") == ["--dry-run"]
    assert complete("-a", "n") == complete("--algo", "=", "n") == ["neptune"]
    assert complete("bench", "") == re.search(r"adit bench (\S+)", help_of("bench"))[1].split("|")
    assert complete("check", "--only", "memory,b") == ["memory,barrier"]
    assert ", ".join(complete("check", "--only", "")) in flags_of("check")["--only NAMES"]
    assert complete("-c", "m", cwd=tmp_path) == ["my rig.json"]
    assert complete("verify", "neptune", "", cwd=tmp_path) == ["my rig.json"]
    assert complete("-p", "") == []
