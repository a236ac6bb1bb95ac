"""Solo mining of Neptune: what holds by every way to a node, and what JSON-RPC adds."""

import shlex
import signal
from pathlib import Path

import pytest

import tip5
from driver import TIMEOUT, wait_until
from http_node import hang_up, raw
from monitor import Api
from neptune_node import (ADDRESS, DAY_MS, DIGEST_AT, INSUFFICIENT_WORK, INVALID_BLOCK, MINUTE_MS,
                          NETWORK, SUBMIT, SUCCESS, TEMPLATE, TESTNET_ADDRESS, TIP, TIP_HEADER,
                          error)
from neptune_port import cut_off
from neptune_rig import FOUND, farm, stop_at_the_first_block, way  # noqa: F401
from solo import NEVER, finish

NO_METHOD = error(-32601, message="Method not found")


def test_large_blocks_are_won_and_echoed(farm, way, tmp_path):
    node = farm.node(proof_bytes=2_300_000, version=3, extra_words=(5, 149, 275, 283, 294))
    (tmp_path / "address.txt").write_bytes(b"\xef\xbb\xbf" + ADDRESS.encode() + b"\r\n")
    miner = farm.mine(farm.url(node, way), "-w", "rig1", login="@address.txt")
    wait_until(lambda: len(node.blocks) > 1 or node.mistakes, "two blocks")
    first, second = node.blocks[:2]
    assert miner.wait_for(FOUND).groups() == ("56000", "16", first.hash)
    assert finish(miner, node)["rejected"] == 0
    assert second.header["prevBlockDigest"] == first.hash
    assert first.restamped and first.address == ADDRESS and node.addresses == {ADDRESS}
    assert first.pow["nonce"] not in (second.pow["nonce"], "00" * 40)
    assert not node.overtaken
    assert "share accepted" not in miner.output and "q" * 100 not in miner.output


def test_work_follows_proposals_and_tips(farm, way):
    node = farm.node(difficulty=NEVER, gap=None)
    miner = farm.mine(farm.url(node, way), "--intensity", "5%")
    miner.wait_for("no template yet")
    for reward in (10, 12):
        digest = node.propose(reward).metadata["digest"]
        miner.wait_for(f"proposal for height 56000 pays {reward} NPT")
        miner.wait_for(f"new job {digest[:8]}: height 56000")
    node.new_tip()
    miner.wait_for("no work for now")
    assert "warning: 127" not in miner.output


def test_blocks_are_followed_until_they_are_deep_or_orphaned(farm, way):
    node = farm.node(difficulty=6000, gap=None)
    miner = farm.mine(farm.url(node, way), "--api", 0)
    api = Api(miner)
    node.propose()
    miner.wait_for("block 56000 is in the chain")
    node.add_blocks(3)
    node.reorganise(56_000)
    miner.wait_for("warning: .*block 56000 was orphaned")
    node.propose()
    miner.wait_for("block 56005 is in the chain")
    node.add_blocks(6)
    miner.wait_for(f"block 56005 is confirmed, 6 blocks deep; id {node.blocks[1].hash}")
    coin = api.summary()["coins"][0]
    assert [coin[f"blocks_{fate}"] for fate in ("found", "confirmed", "orphaned")] == [2, 1, 1]


def test_a_restart_of_the_node_is_ridden_out(farm, way):
    node = farm.node()
    miner = farm.mine(farm.url(node, way), "--pool-timeout", 2)
    node.wait_blocks(1)
    node.stop()
    miner.wait_for("warning: 127")
    node.start()
    node.wait_blocks(2)
    assert finish(miner, node)["rejected"] == 0


def test_a_win_is_held_while_the_node_is_away(farm, way):
    node = farm.node(difficulty=6000, gap=None)
    away = stop_at_the_first_block(node)
    miner = farm.mine(farm.url(node, way))
    name = miner.wait_for(r"block 56000 is not delivered yet.*-56000-(\w+)\.json")[1]
    miner.popen.send_signal(signal.SIGTERM)
    miner.wait_for("waiting|waits")
    away.wait(TIMEOUT)
    node.start()
    assert miner.wait() == 0
    wait_until(lambda: node.blocks and not farm.saved_blocks(), "the block, and its file to go")
    assert node.blocks[0].hash.startswith(name) and "accepted 1" in miner.output


def test_a_block_outlives_a_kill_and_is_sent_by_hand(farm, way):
    node = farm.node(difficulty=6000, gap=None, advance=False)  # a relay may resend it first
    away = stop_at_the_first_block(node)
    miner = farm.mine(farm.url(node, way))
    command = shlex.split(miner.wait_for("by hand: adit (submit .*)")[1])
    miner.stop(signal.SIGKILL)
    saved = Path(command[-1])
    assert saved.stat().st_mode & 0o777 == 0o600 and "ookie" not in saved.read_text()
    away.wait(TIMEOUT)
    farm.adit.run(*command, status=3)
    node.start()
    wait_until(lambda: farm.adit.run(*command, status=None).returncode == 0, "the node to take it")
    wait_until(lambda: node.blocks, "the block")
    assert node.blocks[0].hash[:16] in saved.name and not node.mistakes
    node.new_tip(node.blocks[0].hash)
    wait_until(lambda: farm.adit.run(*command, status=None).returncode == 1, "a refusal")


def test_submit_refuses_what_is_no_saved_block(farm, tmp_path):
    node = farm.node()
    (tmp_path / "cut.json").write_text('{"pow":{},"block":{')
    (tmp_path / "other.json").write_text('{"pow":{"pathA":[]},"block":{}}')
    for file, words in [("cut.json", "not a block that adit saved"), ("absent", "cannot read"),
                        ("other.json", "came from an http:// port")]:
        assert words in farm.adit.run("submit", "-o", node.own.url, file, status=2).stderr
    assert node.own.connections == 0


def test_a_lost_node_hands_over_to_the_next(farm, way):
    first, second = farm.node(difficulty=NEVER), farm.node(seed=2)
    miner = farm.mine(farm.url(first, way), "--pool-timeout", 2, "-o", second.own.url)
    miner.wait_for("new job")
    first.stop()
    second.wait_blocks(1)
    finish(miner, second)


def test_unknown_metadata_is_named(farm):
    node = farm.node(height=61_000, metadata={"novelty": 1, "lustration_status": None})
    node.always[NETWORK] = NO_METHOD
    miner = farm.mine(node.url)
    miner.wait_for('warning: .*metadata has "novelty", which')
    node.wait_blocks(1)
    assert miner.output.count("warning: 127") == 1


def test_a_wrong_digest_is_not_mined_but_the_node_is_asked_again(farm):
    node = farm.node(wrong_digest=True)
    miner = farm.mine(node.url, "--api", 0)
    api = Api(miner)
    miner.wait_for("warning: .*a fork has probably changed the block hash")
    node.wait_requests(TEMPLATE, 1)
    assert "new job" not in miner.output and node.requests[TEMPLATE] <= 4
    assert not api.summary()["coins"][0]["sources"][0]["connected"]
    node.wrong_digest = False
    node.propose()
    node.wait_blocks(1)


def test_a_wrong_digest_leaves_the_earlier_proposal_in_use(farm):
    node = farm.node(difficulty=NEVER)
    miner = farm.mine(node.url, "--pool-timeout", 1, "--no-restamp")
    miner.wait_for("new job")
    node.wrong_digest = True
    node.propose(20)
    miner.wait_for("warning: .*so it is not mined")
    node.wait_requests(TEMPLATE, 3)
    finish(miner, node)
    assert "pays 20" not in miner.output
    # The time-out is short so as to hasten the templates, and a reply may well exceed it.
    assert miner.output.count("no work") <= miner.output.count("within 1 s")


@pytest.mark.parametrize("network, login, words", [
    ("main", TESTNET_ADDRESS, "begins nolgam1"), ("testnet-0", ADDRESS, "begins nolgat1"),
    ("regtest", "novelkind1abc", "add --testnet")], ids=["test address", "test node", "unknown"])
def test_another_network_is_not_mined(farm, way, network, login, words):
    node = farm.node(network=network)
    miner = farm.mine(farm.url(node, way), "--no-address-check", login=login)
    assert miner.wait() == 2
    assert words in miner.output and "new job" not in miner.output


def test_a_test_address_asks_for_a_test_network(farm, way):
    node = farm.node(network="testnet-0")
    farm.mine(farm.url(node, way), login=TESTNET_ADDRESS)
    assert node.wait_blocks(1)[0].address == TESTNET_ADDRESS


def test_an_address_that_the_node_refuses_stops_the_miner(farm, way):
    miner = farm.mine(farm.url(farm.node(), way), "--no-address-check", login="novelkind1abc")
    assert miner.wait() == 2
    assert "the node refuses the address" in miner.output


def test_the_released_nodes_json_rpc_gets_both_ways_out(farm):
    miner = farm.mine(farm.node(mended=False).url)
    miner.wait_for("`adit -a neptune -o neptune://127.0.0.1:9799 -u @address.txt`.*"
                   "`adit relay --listen 0.0.0.0:9790 .*`.*-o http://.*NODE:9790.*-32603")


@pytest.mark.parametrize("route, fault, words", [
    (TEMPLATE, NO_METHOD, "without its Mining module.*--rpc-modules Node,Chain,Mining"),
    (TIP, NO_METHOD, "without its Chain module"),
    (TEMPLATE, raw(b"HTTP/1.1 200 OK\r\n\r\n", then=b" " * 65536), "limit of 16384 KiB")])
def test_a_node_in_trouble_is_explained_and_waited_for(farm, route, fault, words):
    node = farm.node()
    node.once[route].append(fault)
    farm.mine(node.url).wait_for(f"warning: .*{words}")
    node.wait_blocks(1)


def test_without_an_archive_blocks_are_not_followed(farm):
    node = farm.node(difficulty=6000)
    node.always[DIGEST_AT] = NO_METHOD
    miner = farm.mine(node.url)
    miner.wait_for("warning: .*cannot be followed.*Archival")
    node.wait_blocks(2)
    assert miner.output.count("cannot be followed") == 1


@pytest.mark.parametrize("login, words", [
    (ADDRESS[:999] + "p" + ADDRESS[1000:], "typo"),
    ("files/my-address.txt", "write -u @FILE"),
    ("nsymkm1" + "q2w3e4r5" * 8, "secret"),
    ("nolgvkm1" + "q2w3e4r5" * 24, "secret")], ids=["typo", "no-at-sign", "spending", "viewing"])
def test_a_bad_login_is_neither_sent_nor_shown(farm, login, words):
    node = farm.node()
    miner = farm.mine(node.url, "--verbose", login=login)
    assert miner.wait() == 2
    assert words in miner.output and login[10:18] not in miner.output
    assert node.connections == 0


def test_wins_queue_up_and_each_gets_its_turn(farm):
    node = farm.node(difficulty=6000, gap=None)
    node.propose()
    bodies = []

    def cut(handler):
        bodies.append(handler.body)
        hang_up(handler)

    def refuse(handler):
        bodies.append(handler.body)
        handler.send(*INSUFFICIENT_WORK)

    node.once[SUBMIT] += [cut, cut, refuse, INVALID_BLOCK]
    miner = farm.mine(node.url)
    miner.wait_for("rejected.*misses the threshold.*InsufficientWork")
    miner.wait_for("rejected.*the tip has not moved")
    miner.wait_for("is in the chain")
    total = finish(miner, node)
    assert len(bodies) == 3 and len(set(bodies)) == 1
    assert (total["accepted"], total["rejected"], total["unanswered"]) == (1, 2, 0)
    assert node.stale == 0


def test_a_win_on_the_earlier_proposal_is_still_sent(farm, way):
    node = farm.node(difficulty=6000, gap=None)
    earlier = node.propose()

    def busy_until_the_job_has_changed(fail):
        def fault(call):
            miner.wait_for(f"new job {node.propose(20).metadata['digest'][:8]}")
            fail(call)
        return fault

    node.once[SUBMIT].append(busy_until_the_job_has_changed(lambda call: call.send(429, "")))
    node.once["ProvideNewTip"].append(busy_until_the_job_has_changed(cut_off))
    url = farm.url(node, way)
    with node.lock:
        miner = farm.mine(url, "--intensity", "30%")
    wait_until(lambda: node.blocks or node.mistakes, "a block")
    assert node.blocks[0].proposal is earlier
    assert node.requests[SUBMIT] + node.requests["ProvideNewTip"] > 1
    assert finish(miner, node)["rejected"] == 0


def test_a_node_that_rejects_three_blocks_hands_over_to_the_next(farm):
    first, second = farm.node(), farm.node(seed=2)
    first.always[SUBMIT] = INSUFFICIENT_WORK
    miner = farm.mine(first.url, "-o", second.url, "-u", ADDRESS)
    miner.wait_for(f"warning: .*:{first.port}: 3 blocks in a row were rejected")
    miner.wait_for(f"switching to .*:{second.port}")
    second.wait_blocks(1)
    assert finish(miner, second)["rejected"] >= 3
    assert miner.output.count("blocks in a row") == 1


@pytest.mark.parametrize("blocks_since", [0, 3])
def test_the_chain_decides_what_became_of_a_block(farm, blocks_since):
    node = farm.node()

    def overtaken(answer):
        def reply(handler):
            node.new_tip()
            handler.send(*answer)
        return reply

    def taken_in_silence(handler):
        with node.lock:
            node.answer(SUBMIT, handler)
            node.add_blocks(blocks_since)
        node.once[SUBMIT].append(INVALID_BLOCK)
        hang_up(handler)

    node.once[SUBMIT] += [overtaken(INVALID_BLOCK), overtaken(SUCCESS), taken_in_silence]
    miner = farm.mine(node.url)
    miner.wait_for("stale.*another block became the tip first")
    miner.wait_for("BLOCK FOUND at height 56002")
    wait_until(lambda: "block 56001 was orphaned" in miner.output, "the orphan")


@pytest.mark.parametrize("difficulty, age_ms, clock_offset", [
    (20_000, 300_000, 0), (6000, 4 * DAY_MS, 0), (20_000, 300_000, -3600)],
    ids=["fresh", "expiring", "slow-node-clock"])
def test_restamped_blocks_are_valid(farm, difficulty, age_ms, clock_offset):
    node = farm.node(difficulty=difficulty, age_ms=age_ms)
    node.clock_offset = clock_offset
    node.new_tip()
    miner = farm.mine(node.url, "--restamp")
    for block in node.wait_blocks(2):
        latest = min(block.at_ms, block.proposal.transaction_ms + 3 * DAY_MS)
        assert block.restamped and latest - 60_000 < block.header["timestamp"]
        assert int(block.header["difficulty"]) <= int(block.proposal.header["difficulty"])
    assert finish(miner, node)["rejected"] == 0


@pytest.mark.parametrize("age_ms, restamped", [(10 * MINUTE_MS, True), (5 * MINUTE_MS, False)])
def test_no_stamp_is_past_a_retirement(farm, way, age_ms, restamped):
    node = farm.node(age_ms=age_ms, retirements=(DAY_MS, -5 * MINUTE_MS, -MINUTE_MS))
    miner = farm.mine(farm.url(node, way))
    for block in node.wait_blocks(3):
        assert block.restamped == restamped
        assert 0 <= min(block.proposal.deadlines) - block.header["timestamp"] < 16
    assert finish(miner, node)["rejected"] == 0


def test_no_restamp_keeps_the_composers_stamp(farm, way):
    node = farm.node()
    farm.mine(farm.url(node, way), "--no-restamp")
    assert not node.wait_blocks(1)[0].restamped


def test_stamps_are_refreshed(farm):
    node = farm.node(difficulty=100_000, advance=False)  # no faster than the stand-in can judge
    farm.mine(node.url, "--pool-timeout", 0.6)
    first, = node.wait_blocks(1)
    wait_until(lambda: node.blocks[-1].header["timestamp"] > first.header["timestamp"] + 500)
    assert node.blocks[-1].proposal is first.proposal and not node.mistakes


@pytest.mark.parametrize("cause", ["formula", "threshold", "no header"])
def test_where_restamping_cannot_apply_mining_goes_on_quietly(farm, cause):
    node = farm.node()
    if cause == "formula":
        node.propose()
        node.tip_header["difficulty"] = "70000"
    elif cause == "threshold":
        node.metadata["threshold"] = tip5.to_hex(tip5.threshold(13_000))
    else:
        node.always[TIP_HEADER] = NO_METHOD
    miner = farm.mine(node.url)
    node.wait_blocks(2)
    assert "warning: 127" not in miner.output
    assert [block.restamped for block in node.blocks[:2]] == [False, cause == "formula"]


def test_a_refusal_ends_restamping(farm):
    node = farm.node()
    node.once[SUBMIT].append(INVALID_BLOCK)
    farm.mine(node.url).wait_for("warning: .*refused a restamped block")
    assert not node.wait_blocks(2)[-1].restamped


def test_opencl_wins_a_restamped_block(farm, pocl):
    node = farm.node(difficulty=6000)
    miner = farm.mine(node.own.url, device=pocl)
    assert node.wait_blocks(1)[0].restamped
    finish(miner, node)


@pytest.mark.gpu
@pytest.mark.parametrize("restamp", [["--no-restamp"], []], ids=["plain", "restamp"])
@pytest.mark.parametrize("kernel", ["portable", "int8", "fp64"])
def test_each_kernel_wins_blocks_on_a_card(farm, gpu, kernel, restamp):
    node = farm.node(difficulty=20_000_000, proof_bytes=2_300_000)
    miner = farm.mine(node.own.url, "--kernel", kernel, *restamp, device=gpu)
    wait_until(lambda: len(node.blocks) >= 3 or node.mistakes or not miner.running, "three blocks")
    if not miner.running and miner.wait() == 2:
        pytest.skip(f"this card has no {kernel} kernel: {miner.tail(1)}")
    assert finish(miner, node)["rejected"] == 0
    assert [block.restamped for block in node.blocks[:3]] == [not restamp] * 3
