"""`adit relay`: what it serves, what it refuses, and what it costs the node."""

import base64
import http.client
import json
import shlex
import signal
import socket
import time

import pytest

from driver import TIMEOUT, free_port, wait_until
from neptune_node import (ADDRESS, DIGEST_AT, FULL_SIZE, NETWORK, SHORT_ADDRESS, SUBMIT, TEMPLATE,
                          TESTNET_ADDRESS, TIP, TIP_HEADER)
from neptune_rig import farm, stop_at_the_first_block  # noqa: F401
from solo import NEVER, finish


class Rig:
    """A client on one connection."""

    def __init__(self, relay):
        self.connection = http.client.HTTPConnection("127.0.0.1", relay.port, timeout=TIMEOUT)

    def post(self, body, headers={}, method="POST"):
        self.connection.request(method, "/", body, headers)
        with self.connection.getresponse() as response:
            return response.status, response.read().decode()

    def call(self, method, *params):
        answer = json.loads(self.post(json.dumps({"id": 7, "method": method, "params": params}))[1])
        assert answer["id"] == 7
        return answer.get("result") or answer["error"]


def made_up_address(index):
    """A sound address, by bech32m's checksum."""
    alphabet, generator = "qpzry9x8gf2tvdw0s3jn54khce6mua7l", (
        0x3b6a57b2, 0x26508e6d, 0x1ea119fa, 0x3d4233dd, 0x2a1462b3)
    data, check = [index] + [0] * 102, 1
    prefix = [ord(c) >> 5 for c in "nviewm"] + [0] + [ord(c) & 31 for c in "nviewm"]
    for value in prefix + data + [0] * 6:
        top, check = check >> 25, (check & 0x1ffffff) << 5 ^ value
        for bit in range(5):
            check ^= generator[bit] * (top >> bit & 1)
    data += [(check ^ 0x2bc830a3) >> shift & 31 for shift in range(25, -5, -5)]
    return "nviewm1" + "".join(alphabet[value] for value in data)


def test_two_rigs_are_paid_at_their_own_addresses(farm):
    node = farm.node(difficulty=30_000, mended=False)
    relay = farm.relay(node)
    rigs = [farm.mine(relay.url, login=address) for address in (ADDRESS, SHORT_ADDRESS)]
    wait_until(lambda: len({block.address for block in node.blocks}) == 2, "a block for each")
    assert [finish(rig, node)["rejected"] for rig in rigs] == [0, 0]
    assert node.own.connections == 1 and not node.overtaken


def test_it_serves_what_mining_needs_and_nothing_else(farm):
    node = farm.node(block_words=FULL_SIZE, mended=False)
    rig = Rig(farm.relay(node))
    assert rig.call(NETWORK) == {"network": "main"}
    assert rig.call(TIP) == {"digest": node.tip}
    assert rig.call(TIP_HEADER) == {"header": node.tip_header}
    for height in (5, 55_998, 55_999, 56_000):
        assert rig.call(DIGEST_AT, height) == {"digest": node.digest_at(height)}
    template = rig.call(TEMPLATE, ADDRESS)["template"]
    assert template["metadata"].items() <= node.proposal.metadata.items()
    assert len(json.dumps(template)) < 8192
    for method in ("personal_send", "wallet_rescan", "Shutdown", "CookieHint", "mempool_submit"):
        assert rig.call(method)["code"] == -32601
    for method, params in [(TIP, [1]), (DIGEST_AT, [-1]), (TEMPLATE, []), (SUBMIT, [{}, {}]),
                           (TEMPLATE, ["q" * 8193])]:
        assert rig.call(method, *params)["code"] == -32602
    for body in ("", "[]", "{", "[" * 1000, '{"method":"chain_tipDigest"}'):
        assert json.loads(rig.post(body)[1])["error"]["code"] == -32700
    assert rig.post(None, method="GET")[0] == 405
    assert rig.post("{}", {"Origin": "http://127.0.0.1"})[0] == 403
    assert rig.post("", {"Content-Length": 32 * 1024 + 1})[0] == 413


def test_a_hundred_rigs_cost_the_node_what_one_does(farm):
    node = farm.node(difficulty=NEVER)
    relay = farm.relay(node)
    began = time.monotonic()
    rigs = [Rig(relay) for _ in range(100)]
    for _ in range(5):
        for rig in rigs:
            assert rig.call(TIP)["digest"] and rig.call(TIP_HEADER)["header"]
            assert rig.call(TEMPLATE, ADDRESS)["template"] and rig.call(DIGEST_AT, 55_990)["digest"]
    requests, seconds = node.requests.copy(), time.monotonic() - began
    assert [requests[method] for method in (
        "ValidateAddress", "FullPowPuzzleExternalKey", "Header")] == [1, 1, 1]
    assert requests["PowPuzzleExternalKey"] <= seconds + 2
    assert requests["BlockDigest"] <= 5 * seconds + 10 and node.own.connections == 1


def test_addresses_are_limited_and_bad_ones_never_reach_the_node(farm):
    node = farm.node(difficulty=NEVER)
    rig = Rig(farm.relay(node))
    for address in ("", TESTNET_ADDRESS, ADDRESS[:-1] + "q", 'a","b', "nsymkm1" + "q2w3e4r5" * 8):
        assert rig.call(TEMPLATE, address)["data"] == "InvalidAddress"
    assert not node.requests["ValidateAddress"]
    assert rig.call(TEMPLATE, "novelkind1abc")["data"] == "InvalidAddress"
    for index in range(16):
        assert rig.call(TEMPLATE, made_up_address(index))["template"]
    assert "16 addresses" in rig.call(TEMPLATE, made_up_address(16))["data"]["RelayTrouble"]
    assert rig.call(TEMPLATE, made_up_address(0))["template"] and len(node.addresses) == 16


def test_work_is_tested_before_the_node_hears_of_it(farm):
    node = farm.node(difficulty=NEVER)
    rig = Rig(farm.relay(node))
    block = rig.call(TEMPLATE, ADDRESS)["template"]["block"]
    header = block["kernel"]["header"]
    for change, verdict in [({}, "InsufficientWork"), ({"difficulty": "1"}, "InsufficientWork"),
                            ({"timestamp": header["timestamp"] + 5}, "InsufficientWork"),
                            ({"timestamp": 2**62}, "InvalidBlock")]:
        block["kernel"]["header"] = {**header, **change}
        assert rig.call(SUBMIT, block, header["pow"])["data"] == {"SubmitBlock": verdict}
    assert not node.requests["ProvideNewTip"]


def test_a_login_is_required_once_it_is_set(farm, tmp_path):
    node = farm.node()
    (tmp_path / "login").write_bytes(b"\xef\xbb\xbffarm:s3cr/t\r\n")
    relay = farm.relay(node, "--login", "@login")
    for login in (b"farm:s3cr/", b"farm:s3cr/tt", b""):
        headers = {"Authorization": "Basic " + base64.b64encode(login).decode()}
        assert Rig(relay).post("{}", headers) == (401, "")
    farm.mine(relay.url).wait_for("access is denied .HTTP 401")
    rig = farm.mine(relay.url.replace("//", "//farm:s3cr%2Ft@"))
    node.wait_blocks(1)
    assert "s3cr" not in rig.output + relay.output


def test_idlers_cannot_lock_rigs_out(farm):
    node = farm.node()
    relay = farm.relay(node)
    idlers = [socket.create_connection(("127.0.0.1", relay.port)) for _ in range(800)]
    assert Rig(relay).call(TIP) == {"digest": node.tip}
    wait_until(lambda: relay.descriptors() < 790, "the limit on connections")
    for idler in idlers:
        idler.close()


def test_a_win_outlasts_a_restart_of_the_relay(farm):
    node = farm.node(difficulty=6000, gap=None)
    node.propose()
    relay = farm.relay(node, listen=free_port())
    node.once["ProvideNewTip"].append(lambda call: relay.popen.send_signal(signal.SIGKILL))
    rig = farm.mine(relay.url)
    name = rig.wait_for(r"not delivered yet.*-56000-(\w+)\.json")[1]
    relay.wait()
    farm.relay(node, listen=relay.port)
    rig.wait_for(f"BLOCK FOUND at height 56000.*id {name}")


def test_the_relay_saves_the_whole_block_that_it_cannot_deliver(farm):
    node = farm.node(difficulty=6000, gap=None)
    away = stop_at_the_first_block(node)
    relay = farm.relay(node)
    rig = farm.mine(relay.url)
    command = shlex.split(relay.wait_for("by hand: adit (submit .*)")[1])
    relay.stop(signal.SIGKILL)
    rig.stop(signal.SIGKILL)
    away.wait(TIMEOUT)
    node.start()
    farm.adit.run(*command)
    wait_until(lambda: node.blocks, "the block")


def test_rigs_hear_why_the_relay_has_no_work(farm):
    node = farm.node(cookie_hint=False)
    farm.mine(farm.relay(node).url).wait_for("warning: .*the relay cannot serve.*--node-cookie")


@pytest.mark.parametrize("options, words", [
    (["-o", "http://127.0.0.1:1"], "own port"), (["-o", "neptune://node.invalid"], "loopback"),
    (["--listen", "rigs:1"], "--listen 'rigs:1' needs a numeric address"),
    (["--login", "s3cret"], "USER:PASSWORD"), (["--login", "@absent"], "absent")])
def test_bad_settings_are_refused(farm, options, words):
    node = [] if "-o" in options else ["-o", farm.node().own.url]
    message = farm.adit.run("relay", *node, *options, status=2).stderr
    assert words in message and "s3cret" not in message


def test_the_relay_delivers_a_block_though_its_rig_has_gone_and_it_must_stop(farm):
    node = farm.node(difficulty=6000, gap=None)
    away = stop_at_the_first_block(node)
    relay = farm.relay(node)
    rig = farm.mine(relay.url)
    away.wait(TIMEOUT)
    rig.stop(signal.SIGKILL)
    relay.popen.send_signal(signal.SIGTERM)
    relay.wait_for("offering it for up to 10 s")
    node.start()
    assert relay.wait() == 0
    wait_until(lambda: node.blocks, "the block")


def test_a_rig_drops_work_that_a_restarted_relay_does_not_hold(farm):
    node = farm.node(difficulty=NEVER)
    relay = farm.relay(node, listen=free_port())
    rig = farm.mine(relay.url)
    rig.wait_for("new job")
    node.withdraw()
    relay.stop()
    farm.relay(node, listen=relay.port)
    rig.wait_for("no template yet")
