"""Mining for one Stratum pool: its dialects, what it can change, and what it must not get to do."""

import re
import socket
from dataclasses import replace

import pytest

from dialects import DIALECTS, LITHOS, MININGCORE, REFERENCE
from pool import WALLET
from pool_miner import LOGIN, finish, mine


def wait_share_for(pool, job, prefix=""):
    pool.wait(lambda: any(share.terms.job is job and share.params[4].startswith(prefix)
                          for share in pool.accepted), f"a share for job {job.id}")


@pytest.mark.parametrize("dialect", DIALECTS)
def test_earns_shares_in_every_dialect(adit, make_pool, dialect):
    pool = make_pool(dialect, difficulty=70)
    miner = mine(adit, pool.url, "-p", 'd=1,"a";b')
    pool.wait_accepted(2)
    pool.set_difficulty(90)
    pool.wait_accepted(2)
    wait_share_for(pool, pool.new_block())
    counts = finish(miner)
    assert not pool.invalid and counts["rejected"] == 0
    assert [(client.login, client.password) for client in pool.clients] == [(LOGIN, 'd=1,"a";b')]
    assert (counts["accepted"] > 0) == pool.dialect.answers_shares
    assert "difficulty 90" in miner.output


def test_follows_prefix_changes(adit, make_pool):
    pool = make_pool("nicehash", difficulty=50)
    miner = mine(adit, pool.url)
    pool.wait_accepted()
    assert "mining.extranonce.subscribe" in [request["method"] for request in pool.requests]
    pool.set_prefix("ab")
    pool.repeat_job(clean=False)
    wait_share_for(pool, pool.job, "ab")
    pool.set_prefix("00000000ff")
    wait_share_for(pool, pool.new_job(), "00000000ff")
    finish(miner)
    assert not pool.invalid


def test_follows_a_prefix_that_changes_on_a_timer(adit, make_pool):
    pool = make_pool(replace(LITHOS, prefix_seconds=0.3), difficulty=50)
    miner = mine(adit, pool.url)
    pool.wait(lambda: len({share.terms.prefix for share in pool.accepted}) >= 3, "three prefixes")
    assert finish(miner)["rejected"] == 0 and not pool.invalid and len(pool.clients) == 1


@pytest.mark.parametrize("ending", ["#xnsub", "/#XNSUB"])
def test_takes_a_url_as_other_miners_write_it(adit, pool, ending):
    mine(adit, pool.url + ending)
    assert pool.wait_login().login == LOGIN


@pytest.mark.parametrize("login, sent", [
    ("name@example.org", "name@example.org.rig1"),
    ("first.last@mail.example.org", "first.last@mail.example.org.rig1"),
    ("name@example.org.rig0", "name@example.org.rig0"),
    ("account.rig0/name@example.org", "account.rig0/name@example.org")])
def test_an_e_mail_address_gets_its_worker(adit, pool, login, sent):
    mine(adit, pool.url, "-w", "rig1", login=login)
    assert pool.wait_login().login == sent


def test_leaves_out_the_extranonce_subscription_when_told_to(adit, pool):
    mine(adit, pool.url, "--no-extranonce-subscribe")
    pool.wait_accepted()
    assert {request["method"] for request in pool.requests} == {
        "mining.subscribe", "mining.authorize", "mining.submit"}


def test_mines_for_a_pool_that_hangs_up_on_the_extranonce_subscription(adit, pool):
    def hang_up(client, _):
        client.connection.close()
        client.connection.mute()
    pool.handlers["mining.extranonce.subscribe"] = hang_up
    miner = mine(adit, pool.url)
    miner.wait_for("will not send that again")
    miner.wait_for("share accepted")


def test_difficulty_mode_overrides_the_guess(adit, make_pool):
    # A guess would leave this target alone: multiplied, every twentieth hash is a share.
    plain = make_pool("reference", difficulty=20)
    multiplying = mine(adit, plain.url, "--difficulty-mode", "multiply")
    plain.wait_accepted(2)
    finish(multiplying)
    network = make_pool("reference")
    mine(adit, network.url, "--difficulty-mode", "ignore").wait_for(r"difficulty 74\.36 T")


def test_stops_multiplying_after_a_low_difficulty_share(adit, make_pool):
    pool = make_pool(replace(REFERENCE, announces=None, sends_network_target=False),
                     difficulty=1024)  # its target has the form of a network's

    def announce_first(client, request):
        pool.tell(client, "mining.set_difficulty", 8)
        pool.on_subscribe(client, request)
    pool.handlers["mining.subscribe"] = announce_first
    miner = mine(adit, pool.url)
    miner.wait_for("no longer multiplies")
    miner.wait_for("difficulty 1.024 k")
    miner.wait_for("share accepted")
    assert len(pool.clients) == 1


def test_reconnects_for_a_new_prefix_when_the_nonces_run_out(adit, make_pool):
    pool = make_pool(difficulty=30, prefix_bytes=7)
    miner = mine(adit, pool.url)
    miner.wait_for("reconnecting for another nonce prefix")
    second = pool.wait_login(2)
    pool.wait(lambda: any(share.client is second for share in pool.accepted), "a second range")
    assert finish(miner)["rejected"] == 0 and not pool.invalid


def test_waits_for_a_job_when_reconnecting_gives_the_same_prefix(adit, make_pool):
    pool = make_pool(difficulty=30)

    def same_prefix(client, request):
        client.prefix = "00112233445566"
        pool.on_subscribe(client, request)
    pool.handlers["mining.subscribe"] = same_prefix
    miner = mine(adit, pool.url)
    miner.wait_for("gives the same nonce prefix")
    wait_share_for(pool, pool.new_job())
    assert len(pool.clients) == 2 and not pool.invalid


def test_reconnects_after_every_kind_of_loss(adit, make_pool):
    pool = make_pool(difficulty=50)
    miner = mine(adit, pool.url, "--pool-timeout", 2)
    losses = {
        "closed the connection|was lost": pool.drop,
        "was lost|closed the connection": lambda: pool.drop(reset=True),
        "silent: no .* in 2 s": pool.mute,
        "a line of over 64 KiB": lambda: pool.send(b"x" * 5_000_000),
        "20 unusable lines in a row .*nested": lambda: pool.send((b"[" * 999 + b"\n") * 99),
    }
    for reason, cause in losses.items():
        miner.wait_for("share accepted")
        cause()
        miner.wait_for(reason)
    miner.wait_for("share accepted")
    assert finish(miner)["unanswered"] > 0 and not pool.invalid


def test_keeps_trying_a_pool_that_is_down(adit, pool):
    pool.refuse()
    miner = mine(adit, pool.url)
    miner.wait_for(r"cannot connect \(Connection refused\)")
    pool.listen()
    pool.wait_accepted()


def test_a_refused_login_is_explained_without_the_password(adit, pool):
    pool.handlers["mining.authorize"] = lambda client, request: pool.reject(
        client, request, 24, f"no such user: {request['params'][1]}")
    miner = mine(adit, pool.url, "-p", 'hunter"2', "--verbose", login="account")
    miner.wait_for(r"refused the login \(no such user: \*\); check -u and -p; reconnecting in 12 s")
    finish(miner)
    assert "hunter" not in miner.output and len(pool.clients) == 1


def test_redirects_stay_on_the_host_unless_allowed(adit, make_pool):
    home, same_host, other_host = make_pool(), make_pool(seed=2), make_pool(host="127.0.0.2")
    miner = mine(adit, home.url)
    home.tell(home.wait_login(), "client.reconnect", other_host.host, other_host.port, 0)
    miner.wait_for("ignoring a redirect.*--allow-redirect")
    home.tell(home.wait_login(), "client.reconnect", "", str(same_host.port))
    same_host.wait_accepted()
    same_host.drop()
    home.wait_login(2)
    finish(miner)
    assert not other_host.clients

    mine(adit, home.url, "--allow-redirect")
    home.tell(home.wait_login(3), "client.reconnect", other_host.host, other_host.port)
    other_host.wait_accepted()


def test_pool_text_stays_inert_and_cannot_flood_the_log(adit, make_pool, tmp_path):
    hostile = "\x1b]0;title\x07\x9b2J\r\nerror: forged \u202e%n%s"
    pool = make_pool(replace(MININGCORE, job_id=hostile + "{}"))
    miner = mine(adit, pool.url, "--verbose", "-l", "log")
    pool.wait_accepted()
    for _ in range(100):
        pool.tell(pool.wait_login(), "client.show_message", hostile * 100)
    pool.handlers["mining.submit"] = lambda client, request: pool.reject(
        client, request, 20, hostile)
    miner.wait_for("share rejected.*forged")
    finish(miner)
    for text in miner.output, (tmp_path / "log").read_bytes().decode():
        assert not re.search("[\x00-\x09\x0b-\x1f\x7f-\x9f\u202e]|^error: forged", text, re.M)
        assert text.count("the pool says: ?]0;title??2J??error: forged ?%n%s") == 20


def test_ipv6(adit, make_pool):
    try:
        socket.create_server(("::1", 0), family=socket.AF_INET6).close()
    except OSError:
        pytest.skip("this machine has no IPv6 loopback address")
    pool = make_pool(host="::1")
    mine(adit, f" [::1]:{pool.port} ")
    pool.wait_accepted()


@pytest.mark.parametrize("algorithm, login, complaint", [
    ("autolykos2", WALLET[:-1] + "B.rig0", "mistyped.*--no-address-check"),
    ("autolykos2", "nsymkm1" + "z" * 60, "Neptune.* key"),
    ("neptune", "nolgavkm1" + "z" * 60, "Neptune.* key"),
    ("neptune", "nviewm1" + "q" * 103 + "s5pz4h", "no pool protocol is public"),
])
def test_a_bad_login_stops_before_connecting(adit, pool, algorithm, login, complaint):
    result = adit.run("-a", algorithm, "-o", pool.url, "-u", login, status=2)
    assert re.search(complaint, result.stderr)
    assert "zzzz" not in result.stdout + result.stderr and not pool.clients
