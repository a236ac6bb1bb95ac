"""`adit check` on devices that are right. Planted faults are in unit/test_check_faults.c."""

import os
import re
from pathlib import Path
import sys

import pytest

OCLGRIND = Path("/usr/lib/oclgrind/liboclgrind-rt-icd.so")
NAMES = ["hashes", "memory", "shared-memory", "barrier", "sparse"]
VARIANTS = ["fence-baseline", "barrier-baseline", "fence-thread-limited",
            "barrier-thread-limited", "fence-wide", "barrier-wide"]


def checks_of(report):
    (device,) = report["devices"]
    return {check["name"]: check for check in device["checks"]}


def test_every_check_passes_or_says_why_it_was_skipped(adit, device):
    report = adit.json("check", "-d", device, "--memory-limit", 8, timeout=180)
    checks, backend = checks_of(report), report["devices"][0]["backend"]
    assert report["verdict"] == "pass" and list(checks) == NAMES
    results = [checks[name]["result"] for name in NAMES]
    assert results[:4] == ["pass"] * 2 + ["skipped" if backend == "cpu" else "pass"] * 2
    if results[4] != "pass":
        assert results[4] == "skipped"
        assert re.search("pip install|compute capability", checks["sparse"]["message"])

    kernels = checks["hashes"]["kernels"]
    assert {kernel["algorithm"] for kernel in kernels} == {"autolykos2", "neptune"}
    assert all(kernel["verified"] > 0 for kernel in kernels)
    tables = {kernel["table"] for kernel in kernels}
    assert tables >= {"whole", "none"} | (set() if backend == "cpu" else {"partial", "packed"})
    if backend == "cuda":
        assert tables >= {"whole, compact", "whole, for two coins", "packed, on the adder"}
    memory = checks["memory"]
    assert memory["bytes"] == 8 << 20 and memory["faults"] == []
    assert memory["in_order"]["bytes_per_second"] > 0 < memory["random"]["bytes_per_second"]


def test_pocl_shares_the_hosts_pages(adit, pocl):
    report = adit.json("check", "-d", pocl, "--only", "shared-memory", "--memory-limit", 8)
    assert checks_of(report)["shared-memory"]["shared"] is True


def test_skipped_is_not_passed(adit):
    result = adit.run("check", "-d", "cpu", "--only", "sparse, barrier", status=3)
    assert "0 passed, 0 failed, 0 could not finish, 2 skipped" in result.stdout
    assert result.stdout.endswith("overall: SKIPPED\n") and "was skipped" in result.stderr


@pytest.mark.parametrize("arguments, complaint", [
    (["--only", "memory,hash"], 'no check "hash"; choose from hashes, memory'),
    (["--only", "memory,"], 'no check ""'),
    (["--only", "memory", "--artifacts", "out"], "belongs to the barrier check"),
    (["--artifacts"], "--artifacts"),
    (["--groups", "0"], "--groups"),
    (["--groups", "34359739"], "--groups"),
    (["--runs", "0"], "--runs"),
    (["--runs", "1.5"], "--runs"),
])
def test_bad_usage_runs_nothing(adit, arguments, complaint):
    result = adit.run("check", "-d", "cpu", *arguments, status=2)
    assert complaint in result.stderr and result.stdout == ""


@pytest.mark.parametrize("kind", ["pocl", pytest.param("gpu", marks=pytest.mark.gpu)])
def test_the_barrier_report_and_its_artifacts(adit, tmp_path, request, kind):
    report = adit.run("check", "-d", request.getfixturevalue(kind), "--only", "barrier",
                      "--groups", 2600, "--runs", 1, "--artifacts", "new/dump", timeout=180).stdout
    assert re.findall(r"^\[(\w+)\]$", report, re.M) == [
        "config", "environment", "features", "variants", "results"]
    assert "groups: 2600\nruns: 1\n" in report and report.endswith("\noverall: PASS\n")
    assert re.findall(r"^(\S+): PASS \(", report, re.M) == VARIANTS

    dump, cuda = tmp_path / "new" / "dump", "backend: cuda\n" in report
    assert (dump / "stdout.txt").read_text() == report
    sources = set()
    for name in VARIANTS:
        assert f"{name}: new/dump/{name}\n" in (dump / "manifest.txt").read_text()
        lines = (dump / name / "metadata.txt").read_text().splitlines()
        metadata = dict(line.split(": ", 1) for line in lines)
        assert metadata["limited"] == ("yes" if "limited" in name else "no")
        if kind == "gpu" or metadata["shared_bytes"] != "unavailable":  # PoCL 5 does not say
            assert int(metadata["shared_bytes"]) >= 1500
        assert (dump / name / metadata["binary"]).stat().st_size > 1000
        assert (dump / name / metadata["build_log"]).exists()
        sources.add((dump / name / metadata["source"]).read_text())
        if cuda:
            ptx = (dump / name / "kernel.ptx").read_text()
            assert "bar.sync" in ptx and ("membar" in ptx) == name.startswith("fence")
    assert len(sources) == len(VARIANTS)


def test_a_dump_that_cannot_be_written_is_an_error(adit, pocl, tmp_path):
    (tmp_path / "file").write_text("mine")
    result = adit.run("check", "-d", pocl, "--only", "barrier", "--groups", 1,
                      "--artifacts", "file", status=3, timeout=180)
    assert "cannot be written" in result.stderr and (tmp_path / "file").read_text() == "mine"


def test_a_soak_shows_progress_and_ends_on_a_signal_with_its_verdict(adit):
    soak = adit.start("check", "-d", "cpu", "--only", "memory", "--memory-limit", 4,
                      "--duration", 20)
    soak.wait_for(r"\d+ of 20 s, rounds [1-9]\d*, failures 0")
    assert soak.stop() == 0
    assert re.search(r"soak +\d+ s, rounds \d+", soak.output) and "overall: PASS" in soak.output


@pytest.mark.skipif(not OCLGRIND.exists(), reason="Oclgrind is not installed")
@pytest.mark.skipif(bool(os.environ.get("ADIT_SANITIZE")), reason="it runs with the plain build")
@pytest.mark.parametrize("options, racy", [
    ("", False),
    ("-Dbarrier(flags)=", True),  # shows that the detector is awake
])
def test_oclgrind_finds_a_race_only_without_barriers(adit, tmp_path, options, racy):
    log = tmp_path / "oclgrind.log"
    report = adit.run("check", "-d", "opencl", "--only", "barrier", "--groups", 1, "--runs", 1,
                      status=int(racy), timeout=180, env={
                          "OCL_ICD_VENDORS": OCLGRIND, "XDG_CACHE_HOME": tmp_path,
                          "OCLGRIND_LOG": log, "OCLGRIND_DATA_RACES": 1, "OCLGRIND_MAX_ERRORS": 3,
                          "OCLGRIND_UNIFORM_WRITES": 1, "OCLGRIND_BUILD_OPTIONS": options}).stdout
    assert "device: Oclgrind" in report
    assert "data race" in log.read_text() if racy else log.read_text() == ""


@pytest.mark.gpu
@pytest.mark.skipif(sys.platform == "darwin", reason="most of a Mac's memory is left to its owner")
def test_most_of_a_card_is_tested_and_sparse_products_are_measured(adit, gpu):
    memory = checks_of(adit.json("check", "-d", gpu, "--only", "memory"))["memory"]
    tested, size = map(int, re.match(r"(\d+) of (\d+) MiB", memory["message"]).groups())
    assert tested > size / 2

    sparse = checks_of(adit.json("check", "-d", gpu, "--only", "sparse", status=None))["sparse"]
    if sparse["result"] == "skipped":
        pytest.skip(sparse["message"])
    assert sparse["result"] == "pass", sparse["message"]
    (device,) = adit.json("bench", "sparse", "-d", gpu, "--size", 1024)["devices"]
    assert [product["type"] for product in device["products"]] == ["fp16", "bf16", "int8"]
