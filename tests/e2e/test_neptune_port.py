"""What is particular to a Neptune node's own port: one connection, few fetches, and the cookie."""

import os
import pwd
import shutil
import socket
import struct
import tempfile
import threading

import pytest

from driver import BINARY, Adit, wait_until
from monitor import Api
from neptune_node import ADDRESS, FULL_SIZE
from neptune_port import cut_off, delay_reply, drop_reply, reply
from neptune_rig import farm  # noqa: F401
from solo import NEVER, finish, on

FOR_MINING = {"Network", "CookieHint", "BlockDigest", "Header", "ValidateAddress",
              "PowPuzzleExternalKey", "FullPowPuzzleExternalKey", "ProvideNewTip"}
FETCH = "FullPowPuzzleExternalKey"


def test_a_block_is_fetched_only_when_the_proposal_changes(farm):
    node = farm.node(difficulty=NEVER, block_words=FULL_SIZE, mended=False)
    miner = farm.mine(node.own.url)
    miner.wait_for("new job")
    node.wait_requests("PowPuzzleExternalKey", 2)
    assert node.requests[FETCH] == 1
    node.propose(20)
    miner.wait_for("a new proposal")
    node.wait_requests("PowPuzzleExternalKey", 1)
    assert node.requests[FETCH] == 2 and node.own.connections == 1
    assert max(call.reply_bytes or 0 for call in node.calls) > 20_000_000


def test_a_block_of_full_size_is_won(farm):
    node = farm.node(block_words=FULL_SIZE, mended=False)
    miner = farm.mine(node.own.url)
    assert node.wait_blocks(1)[0].restamped
    finish(miner, node)
    assert all(call.deadline >= 300 for call in node.calls if call.method == "ProvideNewTip")


def test_a_slow_fetch_does_not_hide_a_new_tip(farm):
    node = farm.node(difficulty=NEVER, gap=None)
    node.propose()
    miner = farm.mine(node.own.url)
    miner.wait_for("new job")
    node.once[FETCH].append(delay_reply(50))
    node.propose(20)
    wait_until(lambda: node.requests[FETCH] == 2, "the fetch")
    node.new_tip()
    miner.wait_for("no work for now", timeout=20)


def test_the_cookie_goes_nowhere_else(farm, tmp_path):
    node = farm.node()
    cookie = node.own.cookie
    node.once["BlockDigest"].append(reply({"Failed": f"bad token {list(cookie)}"}, "Err"))
    miner = farm.mine(node.own.url, "--verbose", "--api", 0, "-l", "adit.log")
    api = Api(miner)
    miner.wait_for("warning: .*refuses BlockDigest .Failed bad token")
    node.wait_blocks(2)
    shown = api.request("/api/v1/summary").text + api.request("/metrics").text
    finish(miner, node)
    shown = (shown + miner.output + (tmp_path / "adit.log").read_text()).replace(" ", "")
    assert cookie[:4].hex() not in shown and ",".join(map(str, cookie[:3])) not in shown
    assert {call.method for call in node.calls} == FOR_MINING and node.own.connections == 1


def test_without_a_hint_the_cookie_must_be_named(farm):
    node = farm.node(cookie_hint=False)
    farm.mine(node.own.url).wait_for("warning: .*CookieHintDisabled.*give --node-cookie")
    farm.mine(node.own.url, "--node-cookie", node.own.cookie_path)
    node.wait_blocks(1)
    node.stop()
    node.start()
    node.wait_blocks(2)


@pytest.mark.parametrize("content, words", [
    (None, "No such file"), (b"short", "not a file of 32 bytes"),
    (bytes(33), "not a file of 32 bytes"), (bytes(32), "does not take the cookie")])
def test_a_wrong_cookie_is_explained_and_waited_for(farm, tmp_path, content, words):
    node = farm.node()
    if content:
        (tmp_path / "cookie").write_bytes(content)
    miner = farm.mine(node.own.url, "--node-cookie", "cookie")
    miner.wait_for(f"warning: .*{words}.*give --node-cookie")
    shutil.copy(node.own.cookie_path, tmp_path / "cookie")
    node.wait_blocks(1)
    assert node.own.connections == 1


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can run adit as another user")
def test_an_unreadable_cookie_names_the_user_who_can_read_it(farm):
    node = farm.node()
    os.chown(node.own.data_dir, pwd.getpwnam("daemon").pw_uid, -1)
    with tempfile.TemporaryDirectory() as folder:
        os.chmod(folder, 0o755)
        copy = Adit(shutil.copy(BINARY, folder), folder)
        try:
            miner = copy.start("-a", "neptune", "-o", node.own.url, "-u", ADDRESS, *on("cpu"),
                               user="nobody")
        except PermissionError:
            pytest.skip("the program's loader, an old glibc's, lies where only root can reach it")
        farm.adit.started.append(miner)
        miner.wait_for("only the user daemon can read the node's cookie.*adit relay")


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can listen as another user")
def test_a_port_that_another_user_holds_gets_no_cookie(farm):
    node = farm.node()
    os.seteuid(pwd.getpwnam("nobody").pw_uid)
    try:
        listener = socket.create_server(("127.0.0.1", 0))
    finally:
        os.seteuid(0)
    with listener:
        miner = farm.mine(f"neptune://127.0.0.1:{listener.getsockname()[1]}")
        threading.Thread(target=node.own.server.finish_request, args=listener.accept(),
                         daemon=True).start()
        miner.wait_for("warning: .*another user than the owner of the cookie")
    assert node.requests["CookieHint"] and not any(call.token for call in node.calls)


@pytest.mark.parametrize("fault, words", [
    (cut_off, "takes five connections"),
    (lambda call: call.connection.write(struct.pack(">I", 33 << 20)), "limit of 32 MiB"),
    (lambda call: call.connection.write(b"HTTP/1.1 400 Bad Request\r\n\r\n"), "own port"),
    (lambda call: call.send([b"[" * 100]), "not a Neptune node's"),
    (drop_reply, "no reply within 2 s")], ids=["full", "long", "http", "junk", "silent"])
def test_a_peer_that_is_no_node_gets_no_cookie(farm, fault, words):
    node = farm.node()
    node.always["Network"] = fault
    farm.mine(node.own.url, "--pool-timeout", 2).wait_for(f"warning: .*{words}")
    assert not any(call.token for call in node.calls)
    del node.always["Network"]
    node.wait_blocks(1)


def test_a_block_that_is_taken_in_silence_is_found_in_the_chain(farm):
    node = farm.node(difficulty=6000, gap=None)
    node.propose()
    node.once["ProvideNewTip"].append(lambda call: (call.run(), cut_off(call)))
    miner = farm.mine(node.own.url)
    miner.wait_for("BLOCK FOUND at height 56000")
    assert finish(miner, node)["accepted"] == 1 and not farm.saved_blocks()


def test_neptune_is_mined_beside_ergo(farm, pool):
    node = farm.node(mended=False)
    farm.adit.start("-a", "autolykos2+neptune", "-o", pool.url, "-u", "account", "--coin", "ergo",
                    "-o", node.own.url, "-u", ADDRESS, *on("cpu"), "--table-limit", 1,
                    env=farm.env).wait_for("autolykos2 job")
    node.wait_blocks(1)
