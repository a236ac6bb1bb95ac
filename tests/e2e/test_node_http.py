"""The HTTP client, seen through solo mining of Ergo."""

import base64
import socket
import time

import pytest

from ergo_node import CANDIDATE, ErgoNode, error
from http_node import hang_up, raw, silence
from solo import NEVER, finish, start_ergo

OK = b"HTTP/1.1 200 OK\r\n"
CHUNKED = OK + b"Transfer-Encoding: chunked\r\n\r\n"


def drip(handler):
    raw(OK + b"Content-Length: 100000\r\n\r\n")(handler)
    while True:
        handler.wfile.write(b" ")
        time.sleep(0.05)


def test_https_with_a_path_and_a_login(adit, make_certificate):
    certificate = make_certificate()
    with ErgoNode(tls=certificate.context, path="/t0ken") as node:
        url = f"https://rig:s3cret%21@localhost:{node.port}/t0ken/"
        miner = start_ergo(adit, node, "--tls-ca", certificate.path, url=url)
        node.wait_blocks(1)
        node.keep_alive = False
        node.wait_blocks(2)
        finish(miner, node)
    request = node.last_request
    assert request.path.startswith("/t0ken/") and "//" not in request.path
    assert request.headers["Host"] == f"localhost:{node.port}"
    assert request.headers["Authorization"] == "Basic " + base64.b64encode(b"rig:s3cret!").decode()
    assert "s3cret" not in miner.output and "t0ken" not in miner.output


def test_an_untrusted_certificate_is_refused(adit, make_certificate):
    certificate = make_certificate()
    with ErgoNode(tls=certificate.context) as node:
        start_ergo(adit, node).wait_for(f"not trusted.*--tls-fingerprint {certificate.fingerprint}")
        assert not node.requests


def test_the_wrong_scheme_is_explained(adit, make_certificate):
    with ErgoNode(tls=make_certificate().context) as node:
        start_ergo(adit, node, url=f"http://127.0.0.1:{node.port}").wait_for("use https://")
    with ErgoNode() as node:
        start_ergo(adit, node, url=f"https://127.0.0.1:{node.port}").wait_for("not a TLS port")


def test_ipv6_and_chunked_replies(adit):
    try:
        socket.create_server(("::1", 0), family=socket.AF_INET6).close()
    except OSError:
        pytest.skip("this machine has no IPv6 loopback")
    with ErgoNode(host="::1") as node:
        node.chunked = True
        miner = start_ergo(adit, node)
        node.wait_blocks(1)
        finish(miner, node)


def test_connections_are_kept_and_a_closed_one_goes_unnoticed(adit):
    with ErgoNode(difficulty=NEVER) as node:
        miner = start_ergo(adit, node, "--verbose")
        miner.wait_for("new job")
        node.wait_requests(CANDIDATE, 4)
        assert node.connections == 2
        node.once[CANDIDATE].append(hang_up)
        node.wait_requests(CANDIDATE, 3)
        finish(miner, node)
    assert "closed" not in miner.output


def test_replies_past_the_limits_are_refused_and_mining_resumes(adit):
    faults = [
        (raw(OK + b"Content-Length: 99999999999\r\n\r\n", then=b" " * 4096), "limit of 256 KiB"),
        (raw(OK + b"\r\n", then=b" " * 4096), "limit of 256 KiB"),
        (raw(CHUNKED, then=b"1000\r\n" + b" " * 4096 + b"\r\n"), "limit of 256 KiB"),
        (raw(CHUNKED, then=b"0" * 4096), "not HTTP"),
        (raw(OK, then=b"X: y\r\n" * 500), "16 KiB of headers"),
        (raw(b"", then=b"\0\xff" * 4096), "not HTTP"),
        ((200, "[" * 100_000), "nested more than 64 deep"),
        (error("\x1b[2J\nforged"), r"the node says: \?\[2J\?forged"),
    ]
    with ErgoNode(difficulty=NEVER) as node:
        miner = start_ergo(adit, node, "--verbose")
        miner.wait_for("new job")
        before = miner.memory("VmHWM")
        for fault, words in faults:
            node.once[CANDIDATE].append(fault)
            miner.wait_for(words)
            node.wait_requests(CANDIDATE)
        assert miner.memory("VmHWM") - before < 32 << 20
        node.difficulty = 200
        node.new_candidate()
        node.wait_blocks(1)
        finish(miner, node)


@pytest.mark.parametrize("fault", [drip, silence])
def test_a_slow_reply_times_out_as_silence_does(adit, fault):
    with ErgoNode(difficulty=NEVER) as node:
        node.always[CANDIDATE] = fault
        start_ergo(adit, node, "--pool-timeout", 0.5).wait_for("warning: .*no reply within 0.5 s")
