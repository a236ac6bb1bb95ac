"""--api: its routes, its limits and its page."""

import contextlib
import socket
import time

import pytest

from browser import Browser
from driver import Adit, wait_until
from ergo_node import ErgoNode
from monitor import Api
from pool import WALLET, Pool

TOKEN = "a-Token_1"
PASSWORD = "pass-of-the-pool"
LIGHT = ("-d", "cpu", "--threads", 1, "--intensity", 30, "--api", 0)
MARKUP = "<img src=x onerror=alert(1)>\"'</script>"


@pytest.fixture(scope="module")
def rig():
    """One miner for most tests. Its first pool refuses the login, in words of its choosing,
    and its third is not needed."""
    with Pool() as rude, Pool(difficulty=40) as pool, contextlib.closing(Adit()) as adit:
        def refuse(client, request):
            error = [24, MARKUP + "\n\x1b[2J" + "w" * 200, None]
            client.send({"id": request["id"], "result": None, "error": error})

        rude.handlers["mining.authorize"] = refuse
        miner = adit.start("-a", "autolykos2", "-o", rude.url, "-u", WALLET, "-p", PASSWORD,
                           "-o", pool.url, "-o", pool.url, "--api-token", TOKEN, *LIGHT)
        api = Api(miner, TOKEN)
        api.miner, api.pool = miner, pool
        wait_until(lambda: (coin := api.summary()["coins"][0])["accepted"] >= 2
                   and coin["hashes_per_second"], "shares and a rate")
        yield api


def read_to_end(connection):
    data = b""
    with contextlib.suppress(ConnectionResetError):
        while more := connection.recv(1 << 16):
            data += more
    return data


def test_the_summary_agrees_with_the_pool(rig):
    before = rig.pool.verdicts["accepted"]
    wait_until(lambda: rig.summary()["coins"][0]["accepted"] >= before)
    summary = rig.summary()
    (coin,), (device,) = summary["coins"], summary["devices"]
    assert summary["healthy"] and coin["has_work"] and coin["height"] == 1_945_600
    assert coin["accepted"] <= rig.pool.verdicts["accepted"]
    assert coin["difficulty"] == pytest.approx(40)
    assert coin["pool_hashes_per_second"] / coin["mean_hashes_per_second"] == pytest.approx(
        40 * coin["accepted"] / coin["hashes"])
    assert [source["active"] for source in coin["sources"]] == [False, True, False]
    assert (device["backend"], device["state"], device["watts"]) == ("cpu", "mining", None)
    assert device["coins"][0]["accepted"] == coin["accepted"]


def test_metrics(rig):
    assert rig.request("/metrics").headers["Content-Type"].startswith("text/plain; version=0.0.4")
    metrics = rig.metrics()
    labels = f'device="{rig.device()["index"]}",algo="autolykos2"'
    assert metrics[f'adit_shares_total{{{labels},result="accepted"}}'] >= 2
    assert metrics[f"adit_hashes_total{{{labels}}}"] > 0
    rig.lint_metrics()


@pytest.mark.parametrize("path", ["/api/v1/summary", "/api/v1/history", "/metrics", "/page/recent"])
def test_figures_need_the_token_and_hold_no_secret(rig, path):
    assert rig.request(path, headers={}).status == 401
    for wrong in (TOKEN[:-1], TOKEN + "x", TOKEN.lower(), "x" * 1000):
        assert rig.request(path, headers={"Authorization": f"Bearer {wrong}"}).status == 403
    response = rig.request(path)
    assert response.status == 200
    assert not any(text in response.text for text in (TOKEN, PASSWORD, WALLET, "\x1b", "\\u001b"))
    assert TOKEN not in rig.miner.output


def test_it_is_read_only(rig):
    for method in ("POST", "PUT", "DELETE"):
        assert rig.request("/api/v1/summary", method).status == 405
    assert rig.request("/api/v1/nothing").status == 404
    assert rig.request("/healthz?probe=1", headers={}).text == "ok\n"
    with rig.connect() as connection:
        connection.sendall(b"HEAD /healthz HTTP/1.1\r\n\r\n")
        assert read_to_end(connection).endswith(b"\r\n\r\n")


@pytest.mark.parametrize("data, status", [
    (b"GET /" + b"x" * 9000, b"400"),
    (b"GET / HTTP/1.1\r\n" + b"Name: value\r\n" * 900, b"400"),
    (b"POST / HTTP/1.1\r\nContent-Length: 1000000000\r\n\r\n", b"413"),
    (b"\x16\x03\x01 not HTTP\r\n\r\n", b"400"),
], ids=["line", "headers", "body", "junk"])
def test_requests_past_the_limits_are_refused_before_they_end(rig, data, status):
    with rig.connect() as connection:
        connection.sendall(data)
        assert read_to_end(connection).split()[1] == status


def test_idle_clients_are_bounded_and_hold_up_nothing(rig):
    for _ in range(300):  # a busy spell must not put off the clean-up
        assert rig.request("/healthz").status == 200
    descriptors = rig.miner.descriptors()
    with contextlib.ExitStack() as stack:
        idlers = [stack.enter_context(rig.connect()) for _ in range(100)]
        assert read_to_end(idlers[35]) == b""
        assert rig.request("/healthz").status == 200
        assert rig.miner.descriptors() <= descriptors + 64 + 2  # the first pool is tried again
        rig.pool.wait_accepted(1)
    wait_until(lambda: rig.miner.descriptors() <= descriptors + 2, "descriptors to be closed")


def test_the_page_on_a_phone(rig, tmp_path):
    with contextlib.closing(Browser(tmp_path)) as browser, rig.connect() as dribbler:
        dribbler.sendall(b"GET / HTTP/1.1\r\n")
        browser.open(rig.url, 360, 740)
        for token, shown in ((None, "token needed"), ("wrong", "wrong token"), (TOKEN, "Accepted")):
            if token:
                browser.evaluate(f"token.value = '{token}'; login.requestSubmit()")
            browser.wait_for_text(shown)

        browser.wait_for_text(MARKUP)
        pills = "[...document.querySelectorAll('li .pill')].map(p => [p.innerText, p.className])"
        assert browser.evaluate(pills) == [
            ["offline", "pill bad"], ["active", "pill good"], ["standby", "pill"]]
        assert browser.evaluate("document.images.length") == 0
        assert browser.evaluate("document.documentElement.scrollWidth") == 360
        assert browser.evaluate("document.querySelector('.rates dd').innerText").endswith("H/s")
        plot = "document.querySelector('.plot .own').getAttribute('d')"
        first = browser.evaluate(plot)
        wait_until(lambda: browser.evaluate(plot).count("L") > first.count("L"), "the plot to grow")

        loaded = {sent["request"]["url"] for sent in browser.heard("Network.requestWillBeSent")}
        assert rig.url + "api/v1/summary" in loaded
        assert all(url.startswith((rig.url, "data:")) for url in loaded)
        assert not browser.heard("Runtime.exceptionThrown")
        complaints = [heard["entry"] for heard in browser.heard("Log.entryAdded")]
        assert [entry["text"] for entry in complaints if entry["source"] == "security"] == []

        # Meanwhile a request has been left unfinished. More bytes do not buy it more time.
        with pytest.raises((BrokenPipeError, ConnectionResetError)):
            for _ in range(600):
                dribbler.sendall(b"x")
                time.sleep(0.1)


def test_health_follows_the_pool(adit, pool):
    api = Api(adit.start("-a", "autolykos2", "-o", pool.url, "-u", WALLET, *LIGHT))
    wait_until(lambda: api.request("/healthz").status == 200)
    pool.close()
    wait_until(lambda: api.request("/healthz").status == 503)
    api.wait_state("idle")
    assert api.metrics()["adit_healthy"] == 0


def test_a_node_that_answers_but_is_of_no_use_is_unhealthy(adit):
    with ErgoNode(difficulty=10**15) as node:
        node.info = {"fullHeight": 1000}
        api = Api(adit.start("-a", "autolykos2", "-o", node.url, *LIGHT))
        wait_until(lambda: api.summary()["coins"][0]["sources"][0]["state"] == "not synced")
        assert api.request("/healthz").status == 503
        node.info = {}
        wait_until(lambda: api.request("/healthz").status == 200)


def test_a_port_in_use_is_named(adit):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        result = adit.run("demo", "-d", "cpu", "--api", port, status=3)
    assert f"127.0.0.1:{port}" in result.stderr and "another port" in result.stderr
