"""Clocks, power limits and fans, on stand-ins alone: see rig.py."""

import signal
import time

import pytest

from driver import BINARY, wait_until
from monitor import Api
from rig import ADDRESS, rig  # noqa: F401 (a fixture)
from solo import NEVER

ALL = ("--power-limit", "75%", "--fan", 70, "--core-lock", 1410, "--mem-lock", 5001,
       "--core-offset", -200, "--mem-offset", "+2000")
SET = ["power_limit 150000", "fan0 70", "fan1 70", "core_lock 1410", "mem_lock 5001",
       "core_offset -200", "mem_offset 2000"]
RESTORED = ["mem_offset 0", "core_offset 0", "mem_lock 0", "core_lock 0", "fan0 0", "fan1 0",
            "power_limit 200000"]


def test_no_other_test_can_pass_a_control_flag(adit):
    with pytest.raises(AssertionError, match="rig fixture"):
        adit.run("--version", "--fan=70")


def test_all_are_set_shown_and_put_back_as_they_were(rig):
    rig.cue(power_limit=180000, mem_offset=500, fan0=55, fan1=55)
    miner = rig.start(*ALL)
    assert rig.changes() == SET
    miner.wait_for("power-limit set to 150 W; it reads 150 W, and read 180 W before")
    assert rig.record.stat().st_mode & 0o777 == 0o600
    assert rig.record.read_text().startswith("adit-controls 1\n")
    assert miner.stop(signal.SIGTERM) == 0
    assert rig.changes() == ["mem_offset 500", *RESTORED[1:4], "fan0 55", "fan1 55",
                             "power_limit 180000"]
    assert not rig.record.exists()


def test_a_crash_is_undone_by_the_next_start_but_not_by_a_second_miner(rig):
    first = rig.start(*ALL)
    second = rig.start()
    second.wait_for("another adit is in charge")
    assert second.stop() == 0
    first.stop(signal.SIGKILL)
    assert rig.changes() == SET
    rig.start().wait_for("restored after a run that did not end properly")
    assert rig.changes() == RESTORED and not rig.record.exists()


@pytest.mark.parametrize("record, stays", [
    ("adit-controls 1\nboot an-earlier-one\nmem-offset 900 set\n", False),
    ("adit-controls 2\nboot -\n", True)])
def test_a_record_from_another_boot_or_format_changes_nothing(rig, record, stays):
    rig.record.parent.mkdir(parents=True)
    rig.record.write_text(record)
    miner = rig.start()
    assert miner.stop() == 0
    assert rig.changes() == [] and rig.record.exists() == stays
    assert ("from a later adit" in miner.output) == stays


def test_without_a_flag_nothing_is_changed_or_written(rig):
    assert rig.start().stop() == 0
    assert rig.changes() == [] and not list(rig.record.parent.glob("controls*"))


def test_nothing_is_changed_that_cannot_be_recorded(rig):
    (rig.folder / "state").write_text("a file, where a folder should be")
    rig.start(*ALL).wait_for("mining without --fan: cannot write")
    assert rig.changes() == []


def test_a_failed_card_is_put_back_too(rig):
    miner = rig.start(*ALL, "--watchdog", "exit")
    rig.cue(fail=1)
    assert miner.wait() == 3
    assert rig.changes() == SET + RESTORED


@pytest.mark.parametrize("fault", ["fail", "abort"])
def test_a_restart_still_knows_the_first_settings(rig, fault):
    miner = rig.start(*ALL)
    miner.wait_for("share accepted")
    rig.cue(**{fault: 1})
    miner.wait_for("restarting the process|the process was aborted")
    rig.cue(**{fault: 0})
    miner.wait_for("mem-offset set to")
    assert miner.stop() == 0
    assert rig.changes() == 2 * (SET + RESTORED) and not rig.record.exists()


def test_what_will_not_go_back_stays_in_the_record(rig):
    miner = rig.start("--core-offset", 100, "--mem-offset", 100)
    rig.cue(refuse_core_offset=15)
    assert miner.stop() == 0
    assert "cannot restore its core-offset" in miner.output
    assert rig.record.read_text().splitlines()[2:] == ["core-offset 0 set"]


def test_values_are_held_to_the_cards_range_and_read_back(rig):
    rig.cue(deaf_core_offset=1)
    miner = rig.start("--core-lock", 100, "--mem-lock", 9502, "--core-offset", 50,
                      "--mem-offset", 6000)
    miner.wait_for("without --core-lock: 100 MHz is outside the card's range, 210 MHz to 2100")
    miner.wait_for("without --mem-lock: 9502 MHz is outside the card's range, 405 MHz to 9501")
    miner.wait_for(r"without --core-offset: the card took it, but reads back \+0 MHz")
    assert rig.changes() == ["mem_offset 6000"]


def test_a_refused_fan_costs_the_offsets(rig):
    rig.cue(refuse_fan0=3, refuse_fan1=3)
    rig.start(*ALL).wait_for("without --mem-offset: the card lacks the power limit or fan")
    assert rig.changes() == ["power_limit 150000", "core_lock 1410", "mem_lock 5001"]


def test_no_fan_is_left_set_when_its_fellow_refuses(rig):
    rig.cue(refuse_fan1=3)
    rig.start("--fan", 40).wait_for("without --fan")
    assert rig.changes() == ["fan0 40", "fan0 0"]


def test_a_card_that_does_not_answer_cannot_hold_up_the_exit(rig):
    miner = rig.start("--core-offset", 100)
    rig.cue(stuck=1)
    assert miner.stop() == 0
    assert "the next start restores them" in miner.output and rig.record.exists()


def test_a_refused_power_limit_is_held_by_resting(rig):
    rig.cue(refuse_power_limit=4, milliwatts=1600000)
    miner = rig.start("--power-limit", 100, "--mem-offset", 2000)
    miner.wait_for("without --power-limit: the driver allows that only to root")
    miner.wait_for("hold it to 100 W by resting it")
    wait_until(lambda: miner.api.device()["duty_ratio"] <= 0.25, "a shorter duty")
    rig.cue(milliwatts=50000)
    least = miner.api.device()["duty_ratio"]
    wait_until(lambda: miner.api.device()["duty_ratio"] > least, "a longer duty")
    assert rig.changes() == []


def test_the_memory_offset_drops_for_each_table(rig, pool):
    miner = rig.adit.start("-a", "autolykos2", "-o", pool.url, "-u", "account", "-d", ADDRESS,
                           "--table-limit", 1, "--mem-offset", 2000, "--build-mem-offset", -100,
                           env=rig.env)
    log = rig.folder / "changes"
    for count in (3, 5):
        wait_until(lambda: log.exists() and log.read_text().count("\n") >= count, "the offsets")
        if count == 3:
            pool.new_job(pool.job.height + 1)
    assert miner.stop() == 0
    assert [int(line.split()[1]) for line in rig.changes()] == [2000, -100, 2000, -100, 2000, 0]


def test_the_memory_offset_stays_down_through_a_stall_in_the_build(rig, make_pool):
    rig.adit.path = BINARY.with_name("adit-small")
    miner = rig.adit.start("-a", "autolykos2", "-o", make_pool(difficulty=NEVER).url, "-u", "rig",
                           "-d", ADDRESS, "--mem-offset", 2000, "--build-mem-offset", -100,
                           "--api", 0, env=rig.env)
    api = Api(miner)
    wait_until(lambda: api.device()["state"] in ("building", "mining"), "the build")
    miner.popen.send_signal(signal.SIGSTOP)
    time.sleep(0.5)
    miner.popen.send_signal(signal.SIGCONT)
    api.wait_state("mining")
    wait_until(lambda: (rig.folder / "changes").read_text().count("\n") >= 3, "the mining offset")
    assert miner.stop() == 0
    assert [int(line.split()[1]) for line in rig.changes()] == [2000, -100, 2000, 0]


@pytest.mark.parametrize("devices, value, changes", [
    (f"cpu,{ADDRESS}", "-,-150", ["core_offset -150"]),
    (f"{ADDRESS},cpu", "-,-150", []),
    (f"fe:00.0,{ADDRESS}", "10,20", ["core_offset 20"]),  # a missing card keeps its place
    (f"9,{ADDRESS}", "10,20", []),  # but indexes may have shifted
    ("0,fe:00.0", "10,20", []),  # however the loss shows
    (ADDRESS, f"others=10,0000:{ADDRESS}=30", ["core_offset 30"])])
def test_each_card_gets_its_own(rig, devices, value, changes):
    rig.start("--core-offset", value, devices=devices)
    assert rig.changes() == changes


HWMON = "hwmon/hwmon3/"
MODE = "power_dpm_force_performance_level"
AMD = {HWMON + name: value for name, value in {
    "name": "amdgpu", "power1_cap": 203000000, "power1_cap_default": 203000000, "pwm1": 90,
    "power1_cap_min": 0, "power1_cap_max": 233000000, "pwm1_enable": 2}.items()} | {MODE: "auto"}
POLARIS = ("OD_SCLK:\n0: 300MHz 750mV\n1: 900MHz 900mV\n2: 1366MHz 1150mV\n"
           "OD_MCLK:\n0: 300MHz 750mV\n1: 2000MHz 950mV\n"
           "OD_RANGE:\nSCLK:     300MHz       2000MHz\nMCLK:     300MHz       2250MHz\n"
           "VDDC:     750mV        1200mV")
NAVI = ("OD_SCLK:\n0: 500Mhz\n1: 2444Mhz\nOD_MCLK:\n0: 97Mhz\n1: 2000MHz\nOD_VDDGFX_OFFSET:\n0mV\n"
        "OD_RANGE:\nSCLK:     500Mhz       2800Mhz\nMCLK:     674Mhz       2150Mhz")
RDNA4 = ("OD_SCLK_OFFSET:\n0Mhz\nOD_MCLK:\n0: 97Mhz\n1: 2000MHz\n"
         "OD_RANGE:\nSCLK_OFFSET:    -500Mhz       1000Mhz\nMCLK:      97Mhz       2200Mhz")


@pytest.mark.parametrize("table, edits, undone", [
    (POLARIS, ["s 2 1200 1150", "m 1 2100 950"], ["m 1 2000 950", "s 2 1366 1150"]),
    (NAVI, ["s 1 1200", "m 1 2100"], ["m 1 2000", "s 1 2444"]),
    (RDNA4, ["m 1 2100", "s -300"], ["s 0", "m 1 2000"])], ids=["polaris", "navi", "rdna4"])
def test_amdgpu(rig, table, edits, undone):
    def read(*names):
        return [(rig.sysfs / name).read_text().strip() for name in names]

    rig.become_amd({**AMD, "pp_od_clk_voltage": table})
    miner = rig.start("--power-limit", 120, "--fan", 60, "--core-lock", 1200, "--mem-lock", 2100,
                      "--core-offset", -300, "--mem-offset", 100)
    miner.wait_for("without --mem-offset: the card has no such control; give it a lock")
    files = (HWMON + "power1_cap", HWMON + "pwm1_enable", MODE)
    assert read(*files, HWMON + "pwm1") == ["120000000", "1", "manual", "153"]
    assert rig.changes() == [edits[0], "c", edits[1], "c"]
    assert miner.stop() == 0
    assert rig.changes() == [undone[0], "c", undone[1], "c"]
    assert read(*files, "pp_od_clk_voltage") == ["203000000", "2", "auto", table]


def test_amdgpu_gets_no_higher_clock_without_its_power_limit(rig):
    rig.become_amd({**AMD, "pp_od_clk_voltage": NAVI})
    rig.start("--power-limit", 300, "--core-lock", 1200, "--mem-lock", 2100)
    assert rig.changes() == ["s 1 1200", "c"]


def test_amdgpu_without_root(rig):
    rig.become_amd({**AMD, "pp_od_clk_voltage": NAVI})
    rig.cue(no_root=1)
    miner = rig.start("--fan", 60, "--core-lock", 1200)
    miner.wait_for("without --core-lock: the driver allows that only to root")
    assert not rig.record.exists()
