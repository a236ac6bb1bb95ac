"""Fixtures of the end-to-end tests. $ADIT names the binary; the default is build/adit."""

import contextlib
import functools
import hashlib
import json
import os
import ssl
import subprocess
from types import SimpleNamespace

import pytest

import wine
from driver import BINARY, ROOT, UNDER_WINE, Adit, need_program
from pool import Pool

# By what follows "test_" in a file's name.
RUN_NO_ADIT = """compiled_code cuda_build cuda_header ergo_recordings kernel_text layers
    loopback_pool metal_text neptune_stand_in references setup""".split()
SLOWEST = "solo_neptune metal tables emulated contract solo_ergo check faults dual".split()
# RSA keys are slower to make, but wine 8 refuses the one ECDSA signature in 128 whose r or s begins
# with a zero byte.
KEY_KIND = ["rsa:2048"] if UNDER_WINE else ["ec", "-pkeyopt", "ec_paramgen_curve:P-256"]


def pytest_configure():
    os.environ.setdefault("USER_CACHE_HOME",
                          os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache"))
    # PoCL's compiler is slow, so what it builds is kept between runs, beside the binary.
    os.environ["XDG_CACHE_HOME"] = str(BINARY.parent / "test-cache")
    for name in ("NOTIFY_SOCKET", "WATCHDOG_USEC", "NO_COLOR", "STATE_DIRECTORY"):
        os.environ.pop(name, None)


@pytest.fixture(scope="session", autouse=True)
def shared_state_folder(tmp_path_factory):
    """For the miners that several tests share. No test may write into a real rig's history."""
    os.environ["XDG_STATE_HOME"] = str(tmp_path_factory.mktemp("state"))


@pytest.fixture(autouse=True)
def state_folder(tmp_path_factory, monkeypatch):
    home = tmp_path_factory.mktemp("state")
    monkeypatch.setenv("XDG_STATE_HOME", str(home))
    return home / "adit"


def subject_of(item):
    return item.path.stem.removeprefix("test_")


def pytest_collection_modifyitems(items):
    """Files run side by side, so one of the slowest must not be the last to begin."""
    items.sort(key=lambda item: subject_of(item) not in SLOWEST)
    for item in items:
        if subject_of(item) in RUN_NO_ADIT and (UNDER_WINE or os.environ.get("ADIT_SANITIZE")):
            item.add_marker(pytest.mark.skip("it does not run adit, so `make test` covers it"))
        elif UNDER_WINE and (reason := wine.obstacle(item)):
            item.add_marker(pytest.mark.skip(f"not under wine: {reason}"))


def pytest_runtest_setup(item):
    if item.get_closest_marker("gpu"):
        select_device("gpu")


@functools.lru_cache(maxsize=None)
def all_devices():
    return Adit().json("devices")["devices"]


def keep_pocl_caches_apart(version):
    """PoCL 5 and 6 can fail a build that another process is making in the same cache."""
    worker = os.environ.get("PYTEST_XDIST_WORKER")
    if worker and version.startswith(("5.", "6.")):
        os.environ["POCL_CACHE_DIR"] = str(BINARY.parent / "test-cache" / f"pocl-{worker}")


def select_device(kind):
    """The -d value for "cpu", "pocl" (OpenCL on the CPU) or "gpu"; skips if there is none."""
    if kind == "cpu":
        return "cpu"
    for device in all_devices():
        if device["backend"] != "cpu" and device["gpu"] == (kind == "gpu"):
            if kind == "pocl":
                keep_pocl_caches_apart(device["driver"])
            return str(device["index"])
    pytest.skip("no GPU on this machine" if kind == "gpu" else "PoCL is not installed")


@pytest.fixture
def pocl():
    return select_device("pocl")


@pytest.fixture
def gpu():
    return select_device("gpu")


@pytest.fixture(params=["cpu", "pocl", pytest.param("gpu", marks=pytest.mark.gpu)])
def device(request):
    """Runs a test once on each kind of device."""
    return select_device(request.param)


@pytest.fixture
def adit(tmp_path, request):
    """Runs adit in an empty folder, and stops whatever the test leaves running."""
    with contextlib.closing(Adit(cwd=tmp_path)) as driver:
        yield driver
    for process in driver.started:  # shown only if the test has failed
        request.node.add_report_section("teardown", "adit's last lines", process.tail())


@pytest.fixture
def make_pool():
    """Takes the arguments of Pool, and closes each pool after the test."""
    with contextlib.ExitStack() as stack:
        yield lambda *arguments, **options: stack.enter_context(Pool(*arguments, **options))


@pytest.fixture
def pool(make_pool):
    return make_pool()


@pytest.fixture
def make_certificate(tmp_path_factory):
    """Makes a certificate, self-signed unless another is its `issuer`: its `path`, SHA-256
    `fingerprint` and server `context`."""
    def make(names="DNS:localhost,IP:127.0.0.1,IP:::1", issuer=None):
        folder = tmp_path_factory.mktemp("certificate")
        path, key = folder / "certificate.pem", folder / "key.pem"
        signer = ["-CA", issuer.path, "-CAkey", issuer.path.with_name(key.name)] if issuer else []
        subject = "/CN=adit test server" if issuer else "/CN=adit test"
        subprocess.run(
            [need_program("openssl"), "req", "-x509", "-nodes", "-days", "2", "-newkey", *KEY_KIND,
             "-subj", subject, "-keyout", key, *signer, "-addext", f"subjectAltName={names}",
             "-out", path], check=True, capture_output=True)
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(path, key)
        fingerprint = hashlib.sha256(ssl.PEM_cert_to_DER_cert(path.read_text())).hexdigest()
        return SimpleNamespace(path=path, fingerprint=fingerprint, context=context)
    return make


@pytest.fixture(scope="session")
def ergo_vectors():
    return json.loads((ROOT / "tests/fixtures/ergo-answers.json").read_text())


@pytest.fixture(scope="session")
def neptune_vectors():
    answers = json.loads((ROOT / "tests/fixtures/neptune-answers.json").read_text())
    for block in answers["blocks"]:
        for path in block["pow"]["pathA"], block["pow"]["pathB"]:
            path[:0] = ["0" * 80] * (29 - len(path))
    return answers
