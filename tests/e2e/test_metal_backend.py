"""The Metal back end against the stand-in, on this processor and as arm64 under qemu."""

import pytest

from arm import ON_ARM, build_for_arm
from metal_stand_in import Mac, needs_stand_in

pytestmark = needs_stand_in
REFUSED = 70


@pytest.fixture(scope="module")
def arm_build():
    return build_for_arm("metal_contract", "metal_hits", "metal_misuse") / "metal"


@pytest.fixture(params=["native", "arm64"])
def mac(request, tmp_path):
    if request.param == "native":
        return Mac(tmp_path)
    return Mac(tmp_path, request.getfixturevalue("arm_build"), ON_ARM)


def succeeds(mac, *command, **variables):
    result = mac.run(*command, **variables)
    assert result.returncode == 0 and mac.log[-1] == "balanced", result.stdout
    return result.stdout


@pytest.mark.parametrize("model", ["8", "16", "virtual"])
def test_the_device_keeps_its_contract(mac, model):
    for case in "sound", "limits":
        assert succeeds(mac, "metal_contract", case, METAL_MAC=model) == ""


def test_a_nil_buffer_is_a_lack_of_memory(mac):
    assert "no room for 1 MiB" in succeeds(mac, "metal_contract", "nil",
                                           METAL_FAULT="nil-buffer=1000000")


def test_nothing_is_believed_after_a_killed_command_buffer(mac):
    assert "macOS stopped the kernel add: Impacting Interactivity" in succeeds(
        mac, "metal_contract", "killed", METAL_FAULT="kill=2")


def test_both_coins_find_the_references_hits(mac):
    lines = succeeds(mac, "metal_hits", "metal").splitlines()
    assert all(line.endswith(": exact") for line in lines)
    assert {"table", "no-table", "one-stamp", "most-stamps"} <= {
        line.removesuffix(": exact").split(", ")[-1] for line in lines}


def test_a_gpu_without_shuffles_finds_them_too(tmp_path):
    assert "table: exact" in succeeds(Mac(tmp_path), "metal_hits", "metal", "table",
                                      METAL_MAC="virtual")


@pytest.mark.parametrize("fault, complaint", [
    ("selector", "unknown selector nmae"),
    ("leak", "1 objects were never released"),
    ("over-release", "used after its last release"),
    ("no-pool", "no pool in place"),
    ("open-pool", "never popped"),
    ("large-buffer", "the limit is 8589934592"),
    ("unbound", "argument 1 of put is unbound"),
    ("short-value", "was given 2 bytes"),
    ("large-group", "oversized group"),
    ("unended", "before endEncoding"),
])
def test_the_stand_in_refuses_misuse(mac, fault, complaint):
    result = mac.run("metal_misuse", fault)
    assert result.returncode == REFUSED and complaint in result.stdout


def test_a_wrongly_cast_message_shows(mac):
    succeeds(mac, "metal_misuse", "none")
    assert mac.run("metal_misuse", "wrong-cast").returncode != 0
