"""What adit.exe does that adit on Linux does not. tests/windows has more, in C."""

import hashlib
import json
import os
import pty
import select
import ssl
import struct
import subprocess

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


@pytest.fixture
def store():
    """Puts a certificate into one of the stores of this build's prefix, for the test."""
    keys = []

    def add(name, certificate):
        der = ssl.PEM_cert_to_DER_cert(certificate.path.read_text())
        keys.append(rf"{STORES}\{name}\Certificates\{hashlib.sha1(der).hexdigest().upper()}")
        blob = struct.pack("<III", 32, 1, len(der)) + der
        wine.run("reg", "add", keys[-1], "/v", "Blob", "/t", "REG_BINARY", "/d", blob.hex(), "/f")

    wine = Adit(BINARY.with_name("wine"))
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


def test_alone_in_a_window_it_says_what_to_do_and_waits():
    master, slave = pty.openpty()
    shown = bytearray()

    def asks_for_enter():
        if select.select([master], [], [], 0)[0]:
            shown.extend(os.read(master, 4096))
        return b"Enter" in shown

    with subprocess.Popen([BINARY], stdin=slave, stdout=slave, stderr=slave) as process:
        try:
            wait_until(asks_for_enter)
            assert b"demo.bat" in shown and process.poll() is None
            os.write(master, b"\r")
            assert process.wait(60) == 2
        finally:
            process.kill()
            os.close(master)
            os.close(slave)


def test_the_library_finds_nvidias_driver_in_the_systems_folder(tmp_path):
    built = BINARY.parent / "tests"
    example = Adit(built / "example_sparse", tmp_path)
    library = built / "nvidia/cusparseLt/cusparseLt.dll"
    assert "nvcuda.dll" in example.run(library, status=None).stderr
    example.run(library, env={"LD_LIBRARY_PATH": built / "nvidia/cuda"})
