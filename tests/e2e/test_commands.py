"""adit verify, adit devices, and what every command does with bad input."""

import json
import re
import subprocess
import sys

import pytest

import autolykos
import tip5
from test_references import GENESIS_PATHS, GENESIS_POW, MAINNET

GENESIS = {"pow": GENESIS_POW, "pow_mast_paths": GENESIS_PATHS}
GENESIS_HASH = "7962e48729acd97e08efa77b5b28d49f2dc0e5609a4f1f1affca5b4549c78e520462a7f955371386"


def ergo(height, msg, nonce, *more):
    return ["verify", "autolykos2", "--height", height, "--msg", msg, "--nonce", nonce, *more]


@pytest.mark.parametrize("height, msg, nonce, difficulty", MAINNET)
def test_a_mainnet_block_is_valid_at_its_own_height_only(adit, height, msg, nonce, difficulty):
    target = autolykos.target(difficulty)
    hit = autolykos.hit(height, bytes.fromhex(msg), bytes.fromhex(nonce))
    assert adit.json(*ergo(height, msg, nonce, "--target", target)) == {
        "rows": autolykos.table_rows(height), "hit": f"{hit:064x}", "target": f"{target:064x}",
        "valid": True}
    assert adit.json(*ergo(height + 1, msg, nonce, "--target", target), status=1)["valid"] is False


def test_the_hit_must_be_strictly_below_the_target(adit):
    height, msg, nonce, _ = MAINNET[0]
    report = adit.json(*ergo(height, " 0x" + msg.upper(), nonce))
    assert sorted(report) == ["hit", "rows"]
    hit = int(report["hit"], 16)
    assert "valid      yes" in adit.run(*ergo(height, msg, nonce, "--target", hex(hit + 1))).stdout
    missed = adit.run(*ergo(height, msg, nonce, "--target", hit), status=1)
    assert "valid      no" in missed.stdout and report["hit"] in missed.stdout


@pytest.mark.parametrize("height", [0, 2**31, 2**32 - 1])
def test_any_height_can_be_verified(adit, height):
    assert adit.json(*ergo(height, "00" * 32, "00" * 8)) == {
        "rows": autolykos.table_rows(height),
        "hit": f"{autolykos.hit(height, bytes(32), bytes(8)):064x}"}


def test_ergo_vectors(adit, ergo_vectors):
    for case in ergo_vectors["blocks"] + ergo_vectors["steps"]:
        target = ["--target", case["b"]] if "b" in case else []
        report = adit.json(*ergo(case["height"], case["msg"], case["nonce"], *target),
                           status=0 if case.get("valid", True) else 1)
        assert (report["hit"], report["rows"]) == (case["hit"], case["N"])


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be"])
def test_neptunes_genesis_block_from_a_file(adit, tmp_path, encoding):
    text = json.dumps(GENESIS, indent=2).replace("\n", "\r\n")
    (tmp_path / "block.json").write_bytes(text.encode(encoding))
    assert adit.json("verify", "neptune", "block.json") == {"hash": GENESIS_HASH}


def test_a_neptune_hash_may_equal_its_threshold(adit):
    lower = tip5.from_hex(GENESIS_HASH)
    lower = tip5.to_hex([lower[0] - 1, *lower[1:]])
    for threshold, valid in (GENESIS_HASH, True), (lower, False):
        report = adit.json("verify", "neptune", "-", status=0 if valid else 1,
                           input=json.dumps({**GENESIS, "threshold": threshold}))
        assert report["valid"] is valid


def test_neptune_vectors(adit, neptune_vectors):
    for case in neptune_vectors["blocks"]:
        question = {key: case[key] for key in ("pow", "pow_mast_paths", "threshold") if key in case}
        report = adit.json("verify", "neptune", "-", input=json.dumps(question), status=None)
        assert report["hash"] == case["block_hash"]


@pytest.mark.parametrize("arguments, message", [
    (["verify"], "say what to verify"),
    (["verify", "autolykos2", "--height", 5], "--msg is missing"),
    (ergo(5, "00" * 32, "00" * 6), "16 hex digits, not 12; include the pool's prefix"),
    (ergo(5, "00" * 31 + "0g", "00" * 8), "character 64 is none"),
    (ergo(2**32, "00" * 32, "00" * 8), "--height takes one whole number"),
    (ergo(5, "00" * 32, "00" * 8, "--target", 2**256), "below 2^256"),
    (ergo(5, "00" * 32, "00" * 8, "--target", "1e60"), "decimal digits, or hex after 0x"),
    (["verify", "neptune"], "name a JSON file"),
    (["bench", "autolykos2", "--height", 0], "--height must be 1 or more"),
    (["verify", "neptune", "-", "--height", 5], "is for autolykos2"),
    (["verify", "neptune", "-"], "standard input: "),
    (["verify", "neptune", "absent.json"], "cannot open absent.json"),
    (["verify", "neptune", "."], "cannot read ."),
    (["verify", "neptune", "/dev/zero"], "larger than the limit of 256 KiB"),
    (["verify", "neptune", "\x1b[2J\n"], "cannot open ?[2J?"),
    (["bench"], "say what to measure"),
    (["bench", "neptun"], "did you mean neptune"),
    (["bench", "neptune", "--sweep"], "--sweep is for autolykos2"),
    (["bench", "ergo", "--hybrid", "--window", 1], "does not go with --hybrid"),
    (["bench", "ergo", "--duration", 1, "--window", 2], "longer than --duration"),
    (["check", "--groups", 0], "--groups takes one whole number"),
    (["check", "-d", 64], "no such device"),
])
def test_bad_input_gets_one_line_and_status_2(adit, arguments, message):
    result = adit.run(*arguments, "--json", status=2)
    assert result.stdout == ""
    assert message in result.stderr and result.stderr.count("\n") == 1


def test_version(adit):
    assert re.fullmatch(r"adit \d+\.\d+\.\d+\n", adit.run("--version").stdout)


@pytest.mark.skipif(sys.platform == "darwin", reason="macOS has no /dev/full")
def test_a_report_that_cannot_be_written_is_no_success(adit):
    with open("/dev/full", "w") as full:
        result = subprocess.run(adit.command(*ergo(*MAINNET[0][:3])), stdout=full,
                                stderr=subprocess.PIPE, text=True)
    assert result.returncode == 3 and "cannot write to standard output" in result.stderr


def test_devices_lists_the_same_in_text_and_json(adit):
    report, text = adit.json("devices"), adit.run("devices").stdout
    cpu = report["devices"][-1]
    assert (cpu["backend"], cpu["gpu"], cpu["pci"]) == ("cpu", False, None)
    assert cpu["units"] >= 1 and cpu["memory_bytes"] > 2**26 and cpu["driver"]
    for device in report["devices"]:
        row = rf"^ *{device['index']} .* {device['backend']} .*{re.escape(device['name'])}"
        assert re.search(row, text, re.M)
    for backend in "cuda", "opencl":
        found = any(device["backend"] == backend for device in report["devices"])
        assert found != (backend in report["unavailable"])
        assert found or report["unavailable"][backend] in text
