"""What holds for every outgoing connection, whatever the resolver, server or environment."""

import os
import socket
import threading
from pathlib import Path

import pytest

from driver import BINARY
from ergo_node import CANDIDATE, ErgoNode
from http_node import raw
from pool_miner import mine
from solo import NEVER


def solo(adit, url, *options, env=None):
    return adit.start("-a", "autolykos2", "-d", "cpu", "--threads", 1, "-o", url, *options, env=env)


@pytest.fixture
def hung_resolver(tmp_path):
    """An environment in which look-ups hang until the file RESOLVER_CUE exists."""
    library = BINARY.parent / "standin" / "libstandin_resolver.so"
    if not library.exists():
        pytest.skip("the stand-in resolver is built only with the tests")
    return {"LD_PRELOAD": library, "RESOLVER_CUE": tmp_path / "answer",
            "ASAN_OPTIONS": "verify_asan_link_order=0"}


def test_a_hung_resolver_is_warned_of_and_waited_for(adit, pool, hung_resolver):
    with ErgoNode(difficulty=NEVER) as node:
        miners = [
            mine(adit, f"pool.invalid:{pool.port}", "--pool-timeout", 1, env=hung_resolver),
            solo(adit, f"http://node.invalid:{node.port}", "--pool-timeout", 1, env=hung_resolver)]
        for miner in miners:
            miner.wait_for("warning: .*no address for the host within 1 s; check .* DNS")
        hung_resolver["RESOLVER_CUE"].touch()
        for miner in miners:
            miner.wait_for("new job")


def test_a_hung_resolver_holds_up_neither_a_backup_nor_the_exit(adit, pool, hung_resolver):
    miner = mine(adit, f"pool.invalid:{pool.port}", "-o", f"http://node.invalid:{pool.port}",
                 "-o", pool.url, "--pool-timeout", 1, env=hung_resolver)
    miner.wait_for("new job")
    assert miner.stop() == 0


def test_a_silent_address_soon_gives_way_to_the_next(adit, hung_resolver):
    hung_resolver["RESOLVER_CUE"].write_text("21")
    with ErgoNode(difficulty=NEVER) as node, socket.socket() as filler, \
            socket.create_server(("127.0.0.2", node.port), backlog=0) as silent:
        filler.connect(silent.getsockname())
        miner = solo(adit, f"http://node.invalid:{node.port}", "--pool-timeout", 600,
                     env=hung_resolver)
        miner.wait_for("new job")


def test_a_name_that_moves_is_followed_though_its_old_address_answers(adit, hung_resolver):
    hung_resolver["RESOLVER_CUE"].write_text("2")
    with ErgoNode(difficulty=NEVER) as new, ErgoNode(host="127.0.0.2", port=new.port) as old:
        old.always[None], old.keep_alive = (503, ""), False
        miner = solo(adit, f"http://node.invalid:{new.port}", env=hung_resolver)
        miner.wait_for("HTTP 503")
        hung_resolver["RESOLVER_CUE"].write_text("1")
        miner.wait_for("new job")


def test_endless_interim_replies_are_refused(adit):
    with ErgoNode(difficulty=NEVER) as node:
        miner = solo(adit, node.url, "--verbose")
        miner.wait_for("new job")
        before = miner.memory("VmHWM")
        node.once[CANDIDATE].append(raw(b"", then=b"HTTP/1.1 100 Continue\r\n\r\n" * 1000))
        miner.wait_for("16 KiB of headers")
        node.wait_requests(CANDIDATE)
        assert miner.memory("VmHWM") - before < 32 << 20


def test_the_authorities_are_read_once(adit, make_certificate, tmp_path):
    certificate = make_certificate()
    bundle, readings, over = tmp_path / "bundle.pem", [], threading.Event()

    def serve():
        """Each reader gets a pipe of its own."""
        while not over.is_set():
            with open(bundle, "wb") as pipe:
                if not over.is_set():
                    os.mkfifo(tmp_path / "next")
                    os.replace(tmp_path / "next", bundle)
                    readings.append(pipe.write(Path(certificate.path).read_bytes()))

    os.mkfifo(bundle)
    server = threading.Thread(target=serve, daemon=True)
    server.start()
    with ErgoNode(tls=certificate.context) as node:
        node.keep_alive = False
        solo(adit, f"https://localhost:{node.port}", env={"SSL_CERT_FILE": bundle})
        node.wait_blocks(2)
    over.set()
    with open(bundle, "rb"):
        server.join()
    assert len(readings) == 1


def test_the_environment_names_no_proxy_login_or_key_log(adit, make_pool, make_certificate,
                                                         tmp_path):
    certificate = make_certificate()
    pool = make_pool(tls=certificate.context)
    (tmp_path / ".netrc").write_text("default login me password s3cret\n")
    with socket.create_server(("127.0.0.1", 0)) as proxy, ErgoNode(difficulty=NEVER) as node:
        address = f"http://127.0.0.1:{proxy.getsockname()[1]}"
        env = {"http_proxy": address, "https_proxy": address, "ALL_PROXY": address,
               "no_proxy": None, "NO_PROXY": None, "HOME": tmp_path,
               "SSLKEYLOGFILE": tmp_path / "keys"}
        solo(adit, node.url, env=env).wait_for("new job")
        miner = mine(adit, pool.url, "--tls-fingerprint", certificate.fingerprint, env=env)
        miner.wait_for("new job")
        assert miner.stop() == 0
        assert "Authorization" not in node.last_request.headers
        proxy.setblocking(False)
        with pytest.raises(BlockingIOError):
            proxy.accept()
    assert not any(path.read_text() for path in tmp_path.glob("keys"))


def test_a_redirect_is_not_followed(adit):
    with ErgoNode() as node, ErgoNode() as other:
        node.always[None] = raw(f"HTTP/1.1 307 Moved\r\nLocation: {other.url}{CANDIDATE}\r\n"
                                "Content-Length: 0\r\n\r\n".encode())
        solo(adit, node.url, "--verbose").wait_for("redirects elsewhere")
        assert other.connections == 0
