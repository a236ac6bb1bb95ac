"""What adit.exe does that adit on Linux does not. tests/windows has more, in C."""

import contextlib
import fcntl
import hashlib
import json
import os
import pty
import re
import select
import ssl
import struct
import subprocess
import tty

import pytest

from driver import BINARY, UNDER_WINE, Adit, wait_until
from pool import WALLET

pytestmark = pytest.mark.skipif(not UNDER_WINE, reason="`make test-windows` runs these")
CPU = ("-d", "cpu", "--threads", 1, "--table-limit", 1)
STORES = r"HKCU\Software\Microsoft\SystemCertificates"


def test_a_config_and_a_log_may_have_any_letters_in_their_paths(adit, pool, tmp_path):
    folder = tmp_path / "Шахта 鉱山 é😀"
    folder.mkdir()
    settings = {"algo": "autolykos2", "pools": [{"url": pool.url, "user": WALLET}]}
    (folder / "設定.json").write_text(json.dumps(settings), encoding="utf-16")
    miner = adit.start("-c", f"{folder.name}\\設定.json", "-l", f"Z:{folder}/журнал.txt", *CPU)
    miner.wait_for("share accepted")
    assert miner.stop() == 0 and "share accepted" in (folder / "журнал.txt").read_text()


@pytest.mark.parametrize("absolute", [False, True])
def test_a_config_finds_its_files_by_backslashes_and_drives(adit, tmp_path, absolute):
    folder = tmp_path / "conf"
    folder.mkdir()
    (folder / "address.txt").write_text(WALLET)
    name = f"Z:{folder}/address.txt".replace("/", "\\") if absolute else "address.txt"
    (folder / "a.json").write_text(json.dumps(
        {"algo": "autolykos2", "pools": [{"url": "127.0.0.1:1", "user": f"@{name}"}]}))
    assert "are sound" in adit.run("-c", "conf\\a.json", "--dry-run", *CPU).stdout


@pytest.fixture
def store():
    """Puts a certificate into one of the stores of this build's prefix, for the test. Such tests
    take turns: wine reads a store by index, and skips an entry if another is deleted meanwhile."""
    keys = []

    def add(name, certificate):
        der = ssl.PEM_cert_to_DER_cert(certificate.path.read_text())
        keys.append(rf"{STORES}\{name}\Certificates\{hashlib.sha1(der).hexdigest().upper()}")
        blob = struct.pack("<III", 32, 1, len(der)) + der
        wine.run("reg", "add", keys[-1], "/v", "Blob", "/t", "REG_BINARY", "/d", blob.hex(), "/f")

    wine = Adit(BINARY.with_name("wine"))
    with BINARY.with_name("stores.lock").open("w") as turn:
        fcntl.flock(turn, fcntl.LOCK_EX)
        yield add
        for key in keys:
            wine.run("reg", "delete", key, "/f")


def test_tls_trusts_the_root_store_less_the_disallowed(adit, make_pool, make_certificate, store):
    certificate = make_certificate()
    pool = make_pool(tls=certificate.context)

    def expect(line):
        miner = adit.start("-a", "autolykos2", "-o", pool.url, "-u", WALLET, *CPU,
                           env={"SSL_CERT_FILE": None, "SSL_CERT_DIR": None})
        miner.wait_for(line)
        miner.stop()

    expect("certificate is not trusted")
    store("Root", certificate)
    expect("share accepted")
    store("Disallowed", certificate)
    expect("certificate is not trusted")


@pytest.mark.parametrize("name, stores, line", [
    ("IP:127.0.0.1", ["Root"], "share accepted"),
    ("IP:127.0.0.2", ["Root"], "not trusted .IP address mismatch"),
    ("IP:127.0.0.1", ["CA"], "not trusted .unable to get local issuer"),
    ("IP:127.0.0.1", ["Root", "Disallowed"], "not trusted .unable to get local issuer")])
def test_a_root_that_windows_gets_after_the_start_is_trusted(adit, make_pool, make_certificate,
                                                             store, name, stores, line):
    root = make_certificate()
    server = make_certificate(name, issuer=root)

    def at_the_handshake(*_):
        while stores:
            store(stores.pop(), root)

    server.context.sni_callback = at_the_handshake
    adit.start("-a", "autolykos2", "-o", make_pool(tls=server.context).url, "-u", WALLET, *CPU,
               env={"SSL_CERT_FILE": None, "SSL_CERT_DIR": None}).wait_for(line)


@contextlib.contextmanager
def in_a_console(*arguments, cwd=None):
    """Gives the process, a function that waits for a word to show, and one that types."""
    ours, theirs = pty.openpty()
    tty.setraw(theirs)  # wine does so only when it first reads, and an early Enter would be lost
    drawn = bytearray()

    def shows(word):
        if select.select([ours], [], [], 0)[0]:
            drawn.extend(os.read(ours, 65536))
        return word.encode() in re.sub(rb"\x1b\[[?\d]*\w|\s", b"", drawn)

    with subprocess.Popen([BINARY, *arguments], stdin=theirs, stdout=theirs, stderr=theirs,
                          cwd=cwd) as process:
        try:
            yield (process, lambda word: wait_until(lambda: shows(word), word),
                   lambda text: os.write(ours, text.encode()))
        finally:
            process.kill()
            os.close(ours)
            os.close(theirs)


def test_setup_reads_any_letters_from_the_console(pool, tmp_path):
    with in_a_console("setup", cwd=tmp_path) as (process, wait_for, type_in):
        for cue, reply in [("Coin", "ergo"), ("@FILE", WALLET), ("HOST:", pool.url),
                           ("Enter)", "Шахта鉱山")]:
            wait_for(cue)
            type_in(f"{reply}\r")
        wait_for("adit-cadit.json")
        assert process.wait(60) == 0
    assert pool.clients[0].password == "Шахта鉱山"


def test_alone_in_a_window_it_says_what_to_do_and_waits():
    with in_a_console() as (process, wait_for, type_in):
        for word in "demo.bat", "setup", "Enter":
            wait_for(word)
        assert process.poll() is None
        type_in("\r")
        assert process.wait(60) == 2


def test_the_library_finds_nvidias_driver_in_the_systems_folder(tmp_path):
    built = BINARY.parent / "tests"
    example = Adit(built / "example_sparse", tmp_path)
    library = built / "nvidia/cusparseLt/cusparseLt.dll"
    assert "nvcuda.dll" in example.run(library, status=None).stderr
    example.run(library, env={"LD_LIBRARY_PATH": built / "nvidia/cuda"})
