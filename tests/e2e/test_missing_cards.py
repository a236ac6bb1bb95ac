"""What mining does where there is no GPU, or -d names one that is not there."""

import pytest

from driver import BINARY
from monitor import Api
from pool import WALLET

GONE = "ee:1e.0"


@pytest.fixture
def no_gpu(tmp_path):
    return {"OCL_ICD_VENDORS": tmp_path, "OCL_ICD_FILENAMES": None, "CUDA_VISIBLE_DEVICES": ""}


@pytest.fixture
def mine(pool):
    return ["-a", "autolykos2", "-o", pool.url, "-u", WALLET]


def test_without_a_gpu_mining_ends_with_the_causes(adit, mine, no_gpu):
    causes = adit.json("devices", env=no_gpu)["unavailable"]
    refusal = adit.run(*mine, env=no_gpu, status=3).stderr
    assert causes["cuda"] in refusal and causes["opencl"] in refusal and "-d cpu" in refusal


def test_the_cpu_does_not_inherit_a_lost_cards_number(adit, mine, no_gpu):
    assert "-d cpu" in adit.run(*mine, "-d", 0, env=no_gpu, status=3).stderr


def test_a_demo_and_a_dry_run_use_what_is_there(adit, mine, no_gpu):
    assert "CPU 0" in adit.run("demo", "--threads", 1, "--duration", 0.1, env=no_gpu).stdout
    rehearsal = adit.run(*mine, "--dry-run", env=no_gpu).stdout
    assert "CPU 0" in rehearsal and "mining would not start on this machine now" in rehearsal


@pytest.mark.parametrize("name", [GONE, "63", "cuda", "opencl"])
def test_with_no_device_left_a_supervisor_may_try_again(adit, mine, no_gpu, name):
    refusal = adit.run(*mine, "-d", name, env=no_gpu, status=3).stderr
    assert f"-d {name}: no such device" in refusal


@pytest.mark.parametrize("names", ["cpu,64", "cpu,100:00.0", "cpu,gpu"])
def test_a_list_that_suits_no_rig_is_a_mistake(adit, mine, names):
    adit.run(*mine, "-d", names, status=2)


def test_a_measurement_does_not_pass_over_a_missing_card(adit):
    assert GONE in adit.run("check", "-d", f"cpu,{GONE}", status=3).stderr


def test_the_others_mine_and_the_missing_card_is_named(adit, mine, pool):
    miner = adit.start(*mine, "-d", f"{GONE},cpu", "--threads", 1, "--api", 0,
                       "--stats-interval", 1)
    miner.wait_for(f"warning: -d {GONE}: no such device.*the others go on")
    api = Api(miner)
    pool.wait_accepted(1)
    miner.wait_for(f"Missing: -d {GONE}")
    assert api.request("/healthz").status == 503
    assert api.summary()["missing_devices"] == [GONE]
    assert api.metrics()[f'adit_device_missing{{name="{GONE}"}}'] == 1
    assert miner.stop() == 0


def test_a_driver_that_is_too_old_for_the_kernels_gets_a_warning(adit):
    driver = BINARY.parent / "tests/nvidia/cuda"
    if not driver.exists() or "without nvcc" in adit.run("devices").stdout:
        pytest.skip("this needs the CUDA kernels and the stand-in driver")
    env = {"LD_LIBRARY_PATH": driver, "STAND_IN_FAULT": "old-driver"}
    output = adit.run("demo", "-d", "cpu", "--threads", 1, "--duration", 0.1, env=env).stdout
    assert "warning: cuda is not used: the NVIDIA driver is too old" in output
