"""With no flag given: a password stays with its pool, the log is private and stops no mining."""

import json
import urllib.error
import urllib.request

import pytest

from driver import free_port, http_get, wait_until
from pool import WALLET
from pool_miner import mine


@pytest.mark.parametrize("host, password", [("127.0.0.1", "hunter2"), ("127.0.0.2", "x")])
def test_a_fallback_has_the_password_on_the_same_host_alone(adit, make_pool, host, password):
    fallback = make_pool(host=host)
    mine(adit, f"127.0.0.1:{free_port()}", "-p", "hunter2", "-o", fallback.url)
    assert fallback.wait_login().password == password


def test_a_plain_fallback_never_has_a_tls_pools_password(adit, pool):
    mine(adit, f"stratum+ssl://127.0.0.1:{free_port()}", "-p", "hunter2", "-o", pool.url)
    assert pool.wait_login().password == "x"


def test_a_files_password_does_not_go_to_a_pool_named_by_a_flag(adit, pool, tmp_path):
    (tmp_path / "adit.json").write_text(json.dumps({"url": "127.0.0.2:1", "pass": "hunter2"}))
    mine(adit, pool.url, "-c", "adit.json")
    assert pool.wait_login().password == "x"


def test_a_password_follows_no_redirect_to_another_host(adit, make_pool):
    home, other_host = make_pool(), make_pool(host="127.0.0.2")
    mine(adit, home.url, "-p", "hunter2", "--allow-redirect")
    home.tell(home.wait_login(), "client.reconnect", other_host.host, other_host.port)
    assert other_host.wait_login().password == "x"
    other_host.drop()
    assert home.wait_login(2).password == "hunter2"


def test_mining_goes_on_without_the_logs_disk_and_the_log_resumes(adit, pool, tmp_path):
    (tmp_path / "link").symlink_to("disk")  # a folder that is only missing would be made
    log = tmp_path / "link/log"
    miner = mine(adit, pool.url, "-l", log, umask=0)
    miner.wait_for("cannot write to the log file .*mining goes on")
    pool.wait_accepted()
    (tmp_path / "disk").mkdir()
    wait_until(lambda: log.exists() and "accepted" in log.read_text(), "the log")
    assert log.stat().st_mode & 0o777 == 0o600
    assert miner.stop() == 0 and miner.output.count("cannot write to the log file") == 1


def test_a_token_from_a_file_guards_the_figures_and_not_the_probe(adit, pool, tmp_path):
    (tmp_path / "token").write_text("hunter2\n")
    miner = mine(adit, pool.url, "--api", 0, "--api-token-file", "token")
    url = miner.wait_for(r"api +(http\S+)")[1]
    miner.wait_for("share accepted")
    assert http_get(url + "healthz")
    with pytest.raises(urllib.error.HTTPError, match="401"):
        http_get(url + "metrics")
    bearer = urllib.request.Request(url + "metrics", headers={"Authorization": "Bearer hunter2"})
    assert "adit_" in http_get(bearer) and "hunter2" not in miner.output


@pytest.mark.parametrize("login, cause", [
    ("WALLET.rig0", "placeholder"),
    (WALLET[:44], "44 characters"),
    ("9fRAWhdx...LSV5vA", "shortened"),
    ("3WvsT2Gm4EpsM9Pg18PdY6XyhNNMqXDsvJTbbf6ihLvAmSb7u5RN", "testnet address"),
    ("nviewm1" + "q" * 103 + "s5pz4h", "Neptune address"),
])
def test_a_login_that_pays_nobody_stops_before_connecting(adit, pool, login, cause):
    flags = ["-a", "autolykos2", "-d", "cpu", "-o", pool.url, "-u", login]
    assert cause in adit.run(*flags, status=2).stderr and not pool.clients
    adit.run(*flags, "--no-address-check", "--dry-run")


@pytest.mark.parametrize("login", [
    WALLET[2:], WALLET[5:], WALLET[:26] + "0" + WALLET[27:36], f"{WALLET[:4]}..{WALLET[-4:]}",
    "=" + WALLET[:44], ":" + WALLET[:44]])
def test_an_address_that_is_damaged_twice_is_no_account_name(adit, login):
    flags = ["-a", "ergo", "-d", "cpu", "-o", "stratum+tcp://127.0.0.1:1", "-u", login, "--dry-run"]
    assert "--no-address-check" in adit.run(*flags, status=2).stderr
    adit.run(*flags, "--no-address-check")
