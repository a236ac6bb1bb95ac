"""--proxy: all goes through it but a node's own port, and nothing goes round it."""

import json
import signal

import pytest

from driver import free_port, wait_until
from ergo_node import ErgoNode
from neptune_rig import farm  # noqa: F401 (a fixture)
from pool_miner import finish, mine
from proxies import NAME, Proxy
from solo import start_ergo

SCHEMES = ("socks5", "http")
NO_PROXY = {"no_proxy": "*", "NO_PROXY": "*"}


def port_of(server):
    return int(server.url.rpartition(":")[2])


@pytest.mark.parametrize("scheme", SCHEMES)
def test_a_tls_pool_by_a_name_that_only_the_proxy_knows(adit, make_pool, make_certificate, scheme):
    certificate = make_certificate(f"DNS:{NAME}")
    pool = make_pool(tls=certificate.context, difficulty=50)
    with Proxy(login=b"me:s3cret/%41@") as proxy:
        miner = mine(adit, f"stratum+ssl://{NAME}:{port_of(pool)}", "--tls-ca", certificate.path,
                     "--table-limit", 1, "-v", "--proxy",
                     f"{scheme}://me:s3cret%2F%2541@@{proxy.address}", env=NO_PROXY)
        miner.wait_for("share accepted")
        with open(f"/proc/{miner.pid}/cmdline") as command:
            assert "s3cret" not in command.read()
        finish(miner)
    assert proxy.asked == [(NAME, port_of(pool))] and "s3cret" not in miner.output


@pytest.mark.parametrize("scheme", SCHEMES)
def test_a_node(adit, scheme):
    with Proxy() as proxy, ErgoNode() as node:
        miner = start_ergo(adit, node, "--proxy", f"{scheme}://{proxy.address}",
                           "--table-limit", 1, url=f"http://{NAME}:{node.port}")
        miner.wait_for("new job")
        assert miner.stop() == 0
    assert set(proxy.asked) == {(NAME, node.port)}


@pytest.mark.parametrize("scheme", SCHEMES)
def test_nothing_goes_round_a_proxy_that_is_down_or_unwilling(adit, pool, scheme):
    with Proxy(login=b"me:right") as proxy:
        for url, through, words in [
                (pool.url, f"127.0.0.1:{free_port()}", "cannot be reached"),
                (pool.url, f"me:wrong@{proxy.address}", "wants another login"),
                (f"localhost:{port_of(pool)}", f"me:right@{proxy.address}", "will not reach it")]:
            miner = mine(adit, url, "--proxy", f"{scheme}://{through}", env=NO_PROXY)
            miner.wait_for(f"the proxy 127.0.0.1:.* {words}")
            finish(miner)
    assert not pool.clients


def test_the_network_node_follows_the_proxy_through_a_reload(adit, pool, tmp_path):
    def name(proxy):
        (tmp_path / "adit.json").write_text(json.dumps(
            {"algo": "ergo", "url": pool.url, "user": "a", "proxy": proxy.address}))

    with Proxy() as first, Proxy() as second, ErgoNode(mining=False) as node:
        name(first)
        miner = adit.start("-c", "adit.json", "-d", "cpu", "--threads", 1, "--table-limit", 1,
                           "--network-node", f"http://{NAME}:{node.port}", start_new_session=True)
        wait_until(lambda: (NAME, node.port) in first.asked, "the node through the first proxy")
        name(second)
        miner.popen.send_signal(signal.SIGHUP)
        wait_until(lambda: (NAME, node.port) in second.asked, "the node through the second")
        assert miner.stop() == 0


def test_a_neptune_nodes_own_port_is_reached_directly(farm):
    with Proxy() as proxy:
        farm.mine(farm.node().own.url, "--proxy", proxy.address).wait_for("new job")
    assert not proxy.asked


@pytest.mark.parametrize("url", ["https://me:s3cret@127.0.0.1:1", "me:s3cret@127.0.0.1",
                                 "socks4://127.0.0.1:1", "http://127.0.0.1:1/s3cret"])
def test_a_bad_proxy_is_refused_without_its_password(adit, url):
    error = adit.run("-a", "ergo", "-o", "127.0.0.1:1", "-u", "account", "--proxy", url,
                     "--dry-run", status=2).stderr
    assert "socks5://HOST:PORT" in error and "s3cret" not in error
