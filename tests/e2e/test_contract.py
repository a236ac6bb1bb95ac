"""Every name that the user docs have promised is still there. tests/fixtures/contract.ini lists
them apart from the code and the docs, so that a name changed in both of those fails here."""

import configparser
import contextlib
import json
import re
import subprocess

import pytest

from driver import BINARY, ROOT, Adit, need_program, wait_until
from monitor import Api
from pool import WALLET
from test_commands import GENESIS, GENESIS_HASH, ergo
from test_manual import flags_of
from test_unattended import card  # noqa: F401 (a fixture)

CONTRACT = configparser.ConfigParser(delimiters=[" ="], interpolation=None)
CONTRACT.read_string((ROOT / "tests/fixtures/contract.ini").read_text())
TYPES = {"": (int, float), "text": (str,), "bool": (bool,), "list": (list,), "object": (dict,)}
DRY_RUN = ("-d", "cpu", "--dry-run")
CPU = ("-d", "cpu", "--threads", 1)
QUICK = ("--duration", 0.1)


def objects_at(path, report):
    found = [report]
    for name in filter(None, path.split(".")):
        members = [parent[name] for parent in found]
        found = [item for one in members for item in (one if isinstance(one, list) else [one])]
    assert found, f"{path} is empty"
    return found


def hold(report, *sections):
    """Asserts that the report has the members that these sections of the contract list."""
    for section in sections:
        for path, members in CONTRACT[section].items():
            for found in objects_at(path, report):
                for name, _, kind in (member.partition(":") for member in members.split()):
                    assert name in found, f"[{section}] {path} has lost {name}"
                    assert found[name] is None or type(found[name]) in TYPES[kind], name


@pytest.fixture
def small(tmp_path):
    """adit with a table that any device builds at once."""
    if not BINARY.with_name("adit-small").exists():
        pytest.skip("adit-small is built only with the tests")
    with contextlib.closing(Adit(BINARY.with_name("adit-small"), cwd=tmp_path)) as driver:
        yield driver


@pytest.mark.parametrize("command", CONTRACT["flags"])
def test_flags(command):
    offered = {}
    for entry in flags_of(command):
        names, space, value = entry.replace(", ", ",").partition(" ")
        for name in names.split(","):
            offered[name] = (bool(space), set(value.split("|")))
    for flag in CONTRACT["flags"][command].split():
        names, equals, choices = flag.partition("=")
        for name in names.split(","):
            takes_value, values = offered[name]
            assert takes_value == bool(equals), name
            assert not choices or values >= set(choices.split("|")), name


def test_other_spellings(adit):
    line = ["--algo", "autolykos2", "--url", "127.0.0.1:1", "--user", WALLET, "--pass", "y",
            "--log-file", "adit.log", "--no-color", *DRY_RUN]
    expected = adit.run(*line).stdout
    for other, usual in CONTRACT["other spellings"].items():
        assert usual in line
        assert adit.run(*(other if word == usual else word for word in line)).stdout == expected


def test_config_keys(adit, tmp_path):
    def read(rig_keys, pool_keys, status):
        pool = {**dict.fromkeys(pool_keys), "url": "127.0.0.1:1"}
        rig = {**dict.fromkeys(rig_keys), "algo": "autolykos2", "user": WALLET, "pools": [pool]}
        (tmp_path / "adit.json").write_text(json.dumps(rig))
        return adit.run("-c", "adit.json", *DRY_RUN, status=status).stderr

    rig, pool = (CONTRACT["config keys"][place].split() for place in ("rig", "pool"))
    read(rig + pool, pool, status=0)
    assert "unknown key" in read(["wroker"], [], status=2)  # so a null does not hide a lost key
    assert "unknown key" in read([], ["wroker"], status=2)


def test_exit_statuses(adit):
    adit.run(*ergo(1, "00" * 32, "00" * 8), status=0)
    adit.run(*ergo(1, "00" * 32, "00" * 8, "--target", 1), status=1)
    adit.run("--no-such-flag", status=2)
    adit.run("check", "-d", "cpu", "--only", "barrier", status=3)


def test_routes_and_the_summary(adit, pool):
    api = Api(adit.start("-a", "autolykos2", "-o", pool.url, "-u", WALLET, *CPU, "--table-limit", 1,
                         "--api", 0, "--api-token", "token"), "token")
    for status, routes in CONTRACT["routes"].items():
        for route in routes.split():
            wait_until(lambda: api.request(route).status == 200, route)
            assert api.request(route, headers={}).status == int(status)
    hold(api.summary(), "summary")
    hold(api.history(), "history")


def test_metrics(small, card, pool):
    api = Api(small.start("-a", "autolykos2", "-o", pool.url, "-u", WALLET, "--api", 0,
                          "-d", "8a:00.0,fe:00.0", "--mem-temp-limit", 100, env=card.env))
    wait_until(lambda: (coin := api.summary()["coins"][0])["hashes_per_second"]
               and coin["pool_hashes_per_second"] is not None, "the rates")
    samples = [(name.partition("{")[0], dict(re.findall(r'(\w+)="((?:[^"\\]|\\.)*)"', name)))
               for name in api.metrics()]
    for labels, names in CONTRACT["metrics"].items():
        for name in names.split():
            found = {frozenset(has) for sample, has in samples if sample == f"adit_{name}"}
            assert found == {frozenset(labels.split()) - {"none"}}, name
    for label, values in CONTRACT["label values"].items():
        assert {has.get(label) for _, has in samples} >= set(values.split())
    hold(api.summary(), "summary")


def test_devices_and_verify(adit):
    hold(adit.json("devices"), "devices")
    hold(adit.json(*ergo(1, "00" * 32, "00" * 8, "--target", 1), status=1), "verify autolykos2")
    block = json.dumps({**GENESIS, "threshold": GENESIS_HASH})
    hold(adit.json("verify", "neptune", "-", input=block), "verify neptune")


@pytest.mark.parametrize("subject, flags", [
    ("autolykos2", ["--window", 0.05]), ("autolykos2", ["--sweep"]), ("neptune", []), ("dual", [])])
def test_bench(small, subject, flags):
    report = small.json("bench", subject, *CPU, *QUICK, *flags)
    hold(report, "bench", f"bench {subject}", *(f"bench {flag}" for flag in flags[:1]))


@pytest.mark.gpu
def test_bench_on_a_card(adit, gpu):
    report = adit.json("bench", "neptune", "-d", gpu, *QUICK, timeout=180)
    hold(report, "bench", "bench neptune", "bench neptune on a card")


def test_a_bench_that_fails(adit):
    hold(adit.json("bench", "sparse", *CPU, status=3), "bench", "bench failed")


def test_bench_hybrid(small, pocl):
    report = small.json("bench", "autolykos2", "--hybrid", "-d", f"{pocl},cpu", *QUICK)
    hold(report, "bench", "bench --hybrid")


def test_bench_variants(small, pocl):
    report = small.json("bench", "autolykos2", "--variants", "-d", pocl, *QUICK, timeout=180)
    variants = objects_at("devices.variants", report)
    assert {"skipped" in variant for variant in variants} == {False, True}
    for variant in variants:
        hold(variant, "bench variant skipped" if "skipped" in variant else "bench variant")


def hold_checks(adit, names, *flags):
    report = adit.json("check", "--only", ",".join(names), *flags, timeout=180)
    hold(report, "check")
    checks = objects_at("devices.checks", report)
    assert [check["name"] for check in checks] == names
    for check in checks:
        hold(check, f"check {check['name']}")
    return report


def test_check_on_the_cpu(adit):
    report = hold_checks(adit, ["hashes", "memory"], *CPU, "--memory-limit", 4, *QUICK)
    hold(report, "check --duration")


def test_check_on_opencl(adit, pocl):
    hold_checks(adit, ["shared-memory", "barrier"], "-d", pocl, "--memory-limit", 4, "--groups", 1,
                "--runs", 1)


@pytest.mark.gpu
def test_sparse_products(adit, gpu):
    report = adit.json("check", "-d", gpu, "--only", "sparse", status=None)
    (check,) = objects_at("devices.checks", report)
    if check["result"] == "skipped":
        pytest.skip(check["message"])
    hold(check, "check sparse")
    hold(adit.json("bench", "sparse", "-d", gpu, "--size", 1024), "bench", "bench sparse")


def test_the_library():
    library = BINARY.with_name("libadit.so.0")
    if not library.exists():
        pytest.skip("there is no libadit beside this adit")
    functions, facts = (CONTRACT["library"][key].strip().splitlines()
                        for key in ("functions", "facts"))
    names = [re.search(r"(\w+)\(", function)[1] for function in functions]
    source = ["#include <stddef.h>"]
    source += [f"#include <adit/{name}.h>" for name in ("adit", "autolykos2", "neptune", "sparse")]
    source += [f'_Static_assert(sizeof &{name}, "it is declared");' for name in names]
    source += [f"{function};" for function in functions]  # another type would conflict
    source += [f'_Static_assert({fact}, "it has not changed");' for fact in facts]
    subprocess.run([need_program("cc"), "-std=c11", "-fsyntax-only",
                    "-I", ROOT / "include", "-x", "c", "-"],
                   input="\n".join(source), text=True, check=True)
    exported = subprocess.check_output([need_program("nm"), "--dynamic", "--defined-only", library])
    assert set(names) <= set(exported.decode().split())
