"""A rig that earns nothing says why, everywhere. test_faults.py has the pools that pay nothing."""

import contextlib
import re
import resource
import signal
import time
from dataclasses import replace

import pytest

from dialects import MININGCORE, REFERENCE
from driver import TIMEOUT, wait_until
from ergo_node import CANDIDATE, INFO, ErgoNode
from http_node import hang_up, silence
from monitor import Api, Supervisor
from neptune_rig import farm, stop_at_the_first_block  # noqa: F401
from pool import NETWORK_DIFFICULTY
from pool_miner import LOGIN, mine
from solo import NEVER, start_ergo


def wait_cause(api, code):
    def summary_with_it():
        summary = api.summary()
        return summary["health_code"] == code and summary
    return wait_until(summary_with_it, f"the cause {code}")["health_reason"]


def keep_talking(pool, condition):
    """Sends new jobs until the condition holds."""
    return wait_until(lambda: pool.new_job() and (condition() or time.sleep(0.3)))


def test_a_hopeless_target_is_named_in_every_report_and_a_bridge_is_not(adit, make_pool):
    pool, bridge = make_pool(difficulty=10**13 + 1), make_pool("stratum4ergo",
                                                               difficulty=NETWORK_DIFFICULTY)
    solo = Api(mine(adit, bridge.url, "--pool-timeout", 1, "--api", 0, "--intensity", "20%"))
    keep_talking(bridge, lambda: solo.summary()["coins"][0]["hashes_per_second"])
    with contextlib.closing(Supervisor(f"@adit-health-{pool.port}", 60)) as supervisor:
        miner = mine(adit, pool.url, "--pool-timeout", 1, "--api", 0, "--stats-interval", 1,
                     env=supervisor.env)
        api = Api(miner)
        keep_talking(pool, lambda: bridge.new_job() and "warning: unhealthy" in miner.output)
        # It may be reconnecting just now. A hopeless target would keep it unhealthy for good.
        keep_talking(pool, lambda: bridge.new_job() and solo.summary()["healthy"])
        words = "a share would take this rig"
        assert words in wait_cause(api, "too_hard")
        wait_until(lambda: api.request("/healthz").text.startswith("unhealthy\ntoo_hard: 127."))
        wait_until(lambda: api.metrics()['adit_unhealthy{cause="too_hard"}'] == 1)
        keep_talking(pool, lambda: any(words in message for message in supervisor.drain()))
        keep_talking(pool, lambda: "Unhealthy: " in miner.output)
    pool.set_difficulty(50)
    miner.wait_for("share accepted")
    miner.wait_for("healthy again")


def test_the_multiplier_is_tried_on_a_target_of_any_form(adit, make_pool):
    pool = make_pool(replace(REFERENCE, network_whole=2**256 - 2**100))
    miner = mine(adit, pool.url, "--pool-timeout", 1)
    keep_talking(pool, lambda: pool.accepted)
    miner.wait_for(r"a share would take this rig \S+ \w+, so trying the target times")
    assert not pool.invalid


def test_a_pool_that_has_never_answered_a_share_gives_way(adit, make_pool):
    deaf, backup = make_pool(replace(MININGCORE, answers_shares=False)), make_pool(seed=2)
    # If the pool is held up for a second, adit leaves it as a silent one, and has to come back.
    miner = mine(adit, deaf.url, "--pool-timeout", 1, "--pool-return", 1,
                 "-o", backup.url, "--pool-timeout", 600)
    keep_talking(deaf, lambda: backup.accepted and re.search(
        r"switching to \S+, since \S+ accepts no shares: .* unanswered", miner.output))


@pytest.mark.parametrize("age_ms, timeout, code, words", [
    (120_000, 0.4, "stale_work", "no new work"),
    (86_400_000, 0.3, "source_unfit", "its tip is hours old")])
def test_a_neptune_tip_that_never_moves(farm, age_ms, timeout, code, words):  # noqa: F811
    node = farm.node(difficulty=10**15, age_ms=age_ms)
    api = Api(farm.mine(node.url, "--pool-timeout", timeout, "--api", 0, "--intensity", "10%"))
    wait_until(lambda: (summary := api.summary())["health_code"] == code
               and words in summary["health_reason"], words)
    node.age_ms = 120_000
    wait_until(lambda: node.add_blocks(1) or time.sleep(0.3) or api.summary()["healthy"], "health")


def test_a_peers_claim_is_not_held_against_a_node(adit, pool):
    with ErgoNode(difficulty=NEVER) as node:
        node.info = {"maxPeerHeight": 9_000_000}
        api = Api(start_ergo(adit, node, "-o", pool.url, "-u", "rig", "--api", 0))
        api.wait_hashing()
        assert node.requests[INFO] and api.summary()["coins"][0]["sources"][0]["healthy"]


def test_a_standstill_of_adit_is_not_held_against_its_node(adit):
    with ErgoNode(difficulty=NEVER) as node:
        miner = start_ergo(adit, node, "--pool-timeout", 2)
        miner.wait_for("new job")
        node.once[CANDIDATE].append(silence)
        wait_until(lambda: not node.once[CANDIDATE], "a request")
        miner.popen.send_signal(signal.SIGSTOP)
        time.sleep(2.5)
        miner.popen.send_signal(signal.SIGCONT)
        node.wait_requests(CANDIDATE, 3)
        assert "no work" not in miner.output


def test_a_refused_login_is_in_no_report(adit, pool):
    pool.handlers["mining.authorize"] = lambda client, request: pool.reject(
        client, request, 24, f"unknown user {request['params'][0]}")
    api = Api(mine(adit, pool.url, "--api", 0))
    assert "unknown user *)" in wait_cause(api, "source_down")
    for route in "/api/v1/summary", "/metrics", "/healthz":
        assert LOGIN[:12] not in api.request(route).text


def test_api_clients_leave_the_descriptors_that_a_reconnection_needs(adit, pool):
    miner = mine(adit, pool.url, "--api", 0,
                 preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (64, 64)))
    api = Api(miner)
    pool.wait_accepted()
    with contextlib.ExitStack() as stack:
        for _ in range(70):
            stack.enter_context(api.connect())
        time.sleep(0.3)
        assert miner.descriptors() < 48 and api.request("/healthz").status == 200
        pool.drop()
        pool.wait_login(2)
    assert "Too many open files" not in miner.output


def test_a_chunk_size_without_an_end_is_cut_off_at_little_cost(adit, pool):
    pool.refuse()
    miner = mine(adit, pool.url, "--api", 0)
    api = Api(miner)
    api.wait_state("idle")
    used = miner.cpu_seconds()
    for _ in range(20):
        with api.connect() as connection, pytest.raises(ConnectionError):
            connection.sendall(b"POST / HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n")
            for _ in range(1000):
                connection.sendall(b"0" * 2**20)
    assert miner.cpu_seconds() - used < 0.25


def test_a_neptune_block_goes_to_another_node_with_the_same_tip(farm):  # noqa: F811
    first, second = farm.node(), farm.node()
    second.always[None] = hang_up
    away = stop_at_the_first_block(first)
    miner = farm.mine(first.url, "--pool-timeout", 1, "-o", second.url, "--pool-timeout", 60)
    assert away.wait(TIMEOUT)
    with second.lock:  # as peers would have told it
        vars(second).update({name: getattr(first, name) for name in (
            "tip", "tip_header", "digests", "headers", "guessers", "proposals")})
        del second.always[None]
    miner.wait_for(f"the block that waited for it goes to 127.0.0.1:{second.port}")
    miner.wait_for(f"{second.port}: BLOCK FOUND")
    assert not second.mistakes
