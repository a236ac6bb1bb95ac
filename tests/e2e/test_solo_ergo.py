"""Solo mining of Ergo: blocks, and what becomes of them.

Tests that take `any_node` need no control of it. $ADIT_ERGO_NODE points them at a real devnet on
loopback, past its first block and easy enough for a CPU, in place of the stand-in.
"""

import json
import os
import re
import shlex
import signal
import subprocess
import threading
import urllib.parse

import pytest

from driver import TIMEOUT, http_get, need_program, wait_until
from ergo_node import (CANDIDATE, HEADER, IDS, INFO, INVALID, SOLUTION, ErgoNode, StratumProxy,
                       address, error)
from http_node import hang_up, silence
from monitor import Api
from solo import KEPT, NEVER, finish, start_ergo

FOUND = r"BLOCK FOUND at height (\d+)"  # with no id, if the node takes 2 s to show the block


@pytest.fixture
def node():
    """Named before `adit`, it outlives the miner, which then has no verdicts to wait for."""
    with ErgoNode() as started:
        yield started


class RealNode:
    mistakes = ()

    def __init__(self, url):
        assert urllib.parse.urlsplit(url).hostname in ("127.0.0.1", "::1", "localhost"), \
            "$ADIT_ERGO_NODE must be on loopback"
        self.url = url.rstrip("/")
        assert get(self, INFO)["network"] == "devnet", "$ADIT_ERGO_NODE must be a devnet"


@pytest.fixture
def any_node():
    if url := os.environ.get("ADIT_ERGO_NODE"):
        yield RealNode(url)
    else:
        with ErgoNode(difficulty=2, network="devnet", linger=0.1) as started:
            yield started


def get(node, path):
    return json.loads(http_get(node.url + path))


def source(api):
    return api.summary()["coins"][0]["sources"][0]


def last_win(node):
    """No candidate after the present one can be won."""
    node.difficulty = NEVER


def hold_a_win(node, adit, *options, url=None):
    """Returns a miner that has a win for the node's candidate, and cannot post it."""
    last_win(node)
    node.hold_wins()
    miner = start_ergo(adit, node, *options, url=url)
    miner.command = miner.wait_for(KEPT)[1]
    return miner


def test_quick_blocks_are_each_announced_and_in_the_chain(any_node, adit):
    miner = start_ergo(adit, any_node, "--testnet")
    found = [miner.wait_for(FOUND) for _ in range(8)]
    miner.wait_for(r"is confirmed, \d+ blocks deep")
    total = finish(miner, any_node)
    assert total["rejected"] == total["unanswered"] == 0
    assert total["accepted"] == miner.output.count("BLOCK FOUND")
    assert f"blocks found {total['accepted']}," in miner.output
    assert len({block[1] for block in found}) == 8
    for block in found:
        known = re.search(rf"(at height|block) {block[1]}\b.* id (\w{{64}})", miner.output)
        assert get(any_node, f"/blocks/at/{block[1]}")[0] == known[2]


def test_the_address_that_it_pays_is_shown_and_may_be_the_login(any_node, adit):
    key = bytes.fromhex(get(any_node, CANDIDATE)["pk"])
    pays = address(key, "devnet")
    miner = start_ergo(adit, any_node, "-u", f"{pays}.rig0", "--api", 0)
    api = Api(miner)
    miner.wait_for(FOUND)
    assert f"its blocks pay {pays}" in miner.output and source(api)["pays"] == pays
    finish(miner, any_node)


def test_a_devnet_is_not_mined_unasked(any_node, adit):
    miner = start_ergo(adit, any_node)
    assert miner.wait() == 3
    assert re.search(r"test network \(devnet\).*--testnet", miner.output)
    assert "new job" not in miner.output


def test_a_wrong_path_is_named(any_node, adit):
    miner = start_ergo(adit, any_node, url=any_node.url + "/s3cret")
    assert "the URL's path is wrong" in miner.wait_for(r"warning: \S+:\d+: .*")[0]
    assert "s3cret" not in miner.output


def test_blocks_are_followed_and_counted(node, adit):
    last_win(node)
    miner = start_ergo(adit, node, "--api", 0)
    api = Api(miner)
    first, = wait_until(lambda: node.blocks, "a block")
    miner.wait_for(f"BLOCK FOUND at height {first.height}, reward 3 ERG, id {first.id}")
    with node.lock:
        node.difficulty = 200
        node.new_candidate(node.height + 1)
        last_win(node)
    miner.wait_for(FOUND)
    second = node.blocks[1]
    node.orphan(second.height)
    node.new_candidate(second.height + 2)
    miner.wait_for(f"block {second.height} was orphaned")
    assert source(api)["blocks_confirmed"] == 0
    node.new_candidate(first.height + 7)
    miner.wait_for(f"block {first.height} is confirmed, 6 blocks deep")
    fates = {"found": 2, "confirmed": 1, "orphaned": 1}
    wait_until(lambda: fates == {fate: source(api)[f"blocks_{fate}"] for fate in fates})
    for fate, count in fates.items():
        assert [n for name, n in api.metrics().items() if f"blocks_{fate}_total" in name] == [count]
    assert finish(miner, node)["accepted"] == 2


@pytest.mark.parametrize("route", [IDS, HEADER])
def test_a_block_is_announced_though_a_proxy_hides_the_chain(node, adit, route):
    node.always[route] = (403, "")
    miner = start_ergo(adit, node)
    miner.wait_for("warning: .*cannot follow blocks")
    miner.wait_for(FOUND)
    finish(miner, node)


def test_rigs_on_one_node_do_not_repeat_each_other(node, adit):
    nonces = []
    node.difficulty = 1
    node.forget_candidates()
    node.always[SOLUTION] = lambda handler: (nonces.append(handler.body), handler.send(200, "{}"))
    miners = [start_ergo(adit, node) for _ in range(2)]
    for miner in miners:
        miner.wait_for("BLOCK FOUND")
        finish(miner, node)
    assert len(set(nonces)) == len(nonces) == 2


def test_a_height_whose_block_the_node_dropped_is_won_again(node, adit):
    def drop(handler):
        handler.send(200, "{}")
        threading.Timer(0.5, node.forget_candidates).start()

    height = node.height
    node.once[SOLUTION].append(drop)
    start_ergo(adit, node)
    assert node.wait_blocks()[0].height == height


def test_lost_races_are_stale_and_the_node_stays_healthy(node, adit):
    def overtaken(handler):
        with node.lock:
            node.difficulty = NEVER
            node.new_candidate(node.height + 1)
            node.difficulty = 200
            answer = node.answer(SOLUTION, handler)
        answer(handler)

    node.once[SOLUTION] += [overtaken] * 3
    miner = start_ergo(adit, node)
    wait_until(lambda: node.blocks, "a block")
    assert node.crashes == 3
    node.mistakes.clear()
    total = finish(miner, node)
    assert total["rejected"] == total["unanswered"] == 0
    assert miner.output.count("another block came first") == 3 and "in a row" not in miner.output


def test_a_block_that_a_frozen_node_takes_in_the_end_is_accepted(node, adit):
    thawed = threading.Event()

    def freeze(handler):
        node.always[None] = silence
        silence(handler)
        thawed.wait(TIMEOUT)
        del node.always[None]
        node.wait_requests(CANDIDATE, 3)  # it still serves the candidate, and has no block yet
        with node.lock:
            node.answer(SOLUTION, handler)

    last_win(node)
    node.once[SOLUTION].append(freeze)
    miner = start_ergo(adit, node, "--pool-timeout", 1)
    miner.wait_for("warning: .*no reply within")
    node.wait_requests(CANDIDATE)
    thawed.set()
    miner.wait_for(FOUND)
    total = finish(miner, node)
    assert (total["accepted"], total["unanswered"], node.requests[SOLUTION]) == (1, 0, 1)
    assert re.search(KEPT, miner.output)


def test_a_block_that_shows_up_after_its_verdict_is_still_announced(node, adit):
    lost = []
    last_win(node)
    node.always[SOLUTION] = lambda handler: (lost.append(handler), hang_up(handler))
    miner = start_ergo(adit, node)
    miner.wait_for("unanswered")
    with node.lock:
        node.answer(SOLUTION, lost[0])
    miner.wait_for(FOUND)
    wait_until(lambda: f"id {node.blocks[0].id}" in miner.output, "its id")
    assert len({handler.body for handler in lost}) == len(lost)


def test_a_held_win_is_delivered_when_the_node_is_back_even_after_a_signal(node, adit):
    miner = hold_a_win(node, adit)
    node.stop()
    miner.wait_for("warning: .*cannot connect")
    miner.popen.send_signal(signal.SIGTERM)
    del node.always[CANDIDATE]
    node.start()
    assert miner.wait() == 0
    assert node.blocks[0].nonce in miner.command and not node.mistakes
    assert "BLOCK FOUND" in miner.output


def test_a_request_that_hangs_does_not_hold_a_win_back(node, adit):
    miner = hold_a_win(node, adit, "--pool-timeout", 2 * TIMEOUT)
    node.always[CANDIDATE] = silence
    node.wait_requests(CANDIDATE, 2)
    del node.always[CANDIDATE]
    miner.wait_for(FOUND)
    finish(miner, node)


def test_a_win_is_kept_while_new_connections_hang(node, adit):
    node.difficulty = NEVER
    node.forget_candidates()
    miner = start_ergo(adit, node, "--pool-timeout", 2)
    miner.wait_for("new job")
    with node.not_accepting():
        node.difficulty = 200
        node.new_candidate(node.height + 1)
        last_win(node)
        wait_until(lambda: re.search(KEPT, miner.output), "the nonce in the log")
        miner.wait_for("warning: .*(no reply|cannot connect)")
    miner.wait_for(FOUND)
    assert node.blocks[0].nonce in re.search(KEPT, miner.output)[1]
    assert finish(miner, node)["unanswered"] == 0


@pytest.mark.parametrize("same_node", [True, False])
def test_a_win_goes_by_another_route_to_a_node_that_has_its_candidate(node, adit, same_node):
    with ErgoNode(seed=2, difficulty=NEVER) as other:
        other.always[None] = hang_up
        miner = hold_a_win(node, adit, "--pool-timeout", 1, "-o", other.url, "--pool-timeout", 60)
        node.stop()
        if same_node:
            other.candidates = node.candidates
        del other.always[None]
        if not same_node:
            miner.wait_for("switching to")
            other.wait_requests(CANDIDATE, 5)
            del node.always[CANDIDATE]
            node.start()
        miner.wait_for(FOUND)
        (other if same_node else node).wait_requests(CANDIDATE, 4)
        finish(miner, other)
        assert "waiting for the node" not in miner.output  # nor do later wins at its height wait
        assert (other if same_node else node).blocks[0].nonce in miner.command


def test_a_stratum_proxy_gets_shares_within_its_prefix(adit):
    with StratumProxy(difficulty=50) as proxy:
        miner = start_ergo(adit, proxy)
        assert {share.nonce[:4] for share in proxy.wait_blocks(3)} == {"9c41"}
        proxy.prefix = "0007"
        wait_until(lambda: proxy.blocks[-1].nonce.startswith("0007"), "the new prefix")
        assert finish(miner, proxy)["accepted"] >= 3
    assert "share accepted" in miner.output and "BLOCK" not in miner.output


def test_a_win_is_not_posted_to_a_restarted_node(node, adit):
    miner = hold_a_win(node, adit)
    node.stop()
    node.restart()
    del node.always[CANDIDATE]
    miner.wait_for("stale.*dropped its candidate")
    finish(miner, node)
    assert not node.posted


@pytest.mark.parametrize("restarted", [False, True])
def test_a_win_for_the_previous_candidate_is_posted_unless_the_node_restarted(node, adit,
                                                                              restarted):
    asked, release = threading.Event(), threading.Event()

    def slow(handler):
        asked.set()
        release.wait(TIMEOUT)
        with node.lock:
            answer = node.get_candidate()
        handler.send(*answer)

    last_win(node)
    node.once[CANDIDATE].append(node.get_candidate())
    node.always[CANDIDATE] = slow
    miner = start_ergo(adit, node, "--pool-timeout", TIMEOUT)
    miner.wait_for(KEPT)
    assert asked.wait(TIMEOUT)
    node.restart() if restarted else node.new_candidate()
    release.set()
    miner.wait_for("stale.*dropped its candidate" if restarted else FOUND)
    finish(miner, node)
    assert len(node.posted) == (0 if restarted else 1)


def test_the_logged_command_delivers_the_block_and_shows_no_secret(adit):
    with ErgoNode(path="/t0ken") as node:
        miner = hold_a_win(node, adit, url=f"http://rig:s3cret@127.0.0.1:{node.port}/t0ken")
        miner.stop(signal.SIGKILL)
        assert "s3cret" not in miner.output and "t0ken" not in miner.output
        command = shlex.split(miner.command.replace("USER", "rig:x").replace("PATH", "t0ken"))
        subprocess.run([need_program("curl"), "--noproxy", "*", *command[1:]], check=True,
                       capture_output=True, timeout=TIMEOUT)
        assert len(node.blocks) == 1


def test_a_passing_500_is_ridden_out_quietly(node, adit):
    node.difficulty = NEVER
    node.new_candidate()
    miner = start_ergo(adit, node)
    miner.wait_for("new job")
    node.once[CANDIDATE].append(error("Candidate generation failed"))
    height = node.new_candidate(node.height + 1).height
    miner.wait_for(f"new job .*height {height}")
    assert "warning: 127" not in miner.output and "no work" not in miner.output


def test_a_lost_node_hands_over_to_a_pool_and_takes_back(node, pool, adit):
    miner = start_ergo(adit, node, "--pool-timeout", 1, "--pool-return", 0.1,
                       "-o", pool.url, "-u", "rig", "--pool-timeout", 60)
    node.wait_blocks(1)
    node.stop()
    miner.wait_for("warning: .*cannot connect")
    pool.wait_accepted(1)
    node.start()
    node.wait_blocks(1)
    finish(miner, node)


def test_a_node_that_loses_three_blocks_hands_over_to_a_pool(node, pool, adit):
    node.once[SOLUTION] += [error(INVALID), hang_up]
    node.always[SOLUTION] = (405, "")
    miner = start_ergo(adit, node, "-o", pool.url, "-u", "rig")
    miner.wait_for(f"warning: .*:{node.port}: 3 blocks in a row were rejected or went unanswered")
    pool.wait_accepted(1)
    total = finish(miner, node)
    assert total["rejected"] >= 2 and total["unanswered"] >= 1


def test_a_node_that_takes_no_outside_blocks_is_left_at_the_first(node, pool, adit):
    node.external, node.wallet = False, True
    miner = start_ergo(adit, node, "-o", pool.url, "-u", "rig")
    miner.wait_for(r"giving up on \S+: .*useExternalMiner = true")
    pool.wait_accepted(1)
    assert finish(miner, node)["rejected"] == len(node.posted) == 1
    assert start_ergo(adit, node).wait() == 3


@pytest.mark.gpu
def test_a_card_wins_blocks(adit, gpu):
    with ErgoNode(difficulty=20_000_000) as node:
        miner = start_ergo(adit, node, device=gpu)
        node.wait_blocks(2)
        assert finish(miner, node)["rejected"] == 0
