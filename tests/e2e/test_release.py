"""The packages that `make release` has left in build/release, each unpacked somewhere else."""

import contextlib
import os
import re
import shutil
import subprocess
import zipfile

import pytest

from driver import BINARY, ROOT, Adit, need_program
from pool import WALLET
from test_install import assert_demo_works, run

pytestmark = pytest.mark.long
RELEASE = ROOT / "build/release"
VERSION = re.search(r"project\(adit VERSION (\S+)", (ROOT / "CMakeLists.txt").read_text())[1]
PACKAGES = {"tarball": f"adit-{VERSION}-linux-x86_64.tar.gz", "hiveos": f"adit-{VERSION}.tar.gz",
            "deb": f"adit_{VERSION}_amd64.deb", "zip": f"adit-{VERSION}-windows-x86_64.zip"}
CPU = ("-d", "cpu", "--threads", 1, "--table-limit", 1)


@pytest.fixture(scope="module")
def unpacked(tmp_path_factory):
    """The folder that holds each package's files."""
    folders = {kind: tmp_path_factory.mktemp(f"un packed {kind}") for kind in PACKAGES}
    for kind in "tarball", "hiveos":
        run("tar", "-xzf", RELEASE / PACKAGES[kind], "--strip-components=1", "-C", folders[kind])
    run("dpkg-deb", "--extract", RELEASE / PACKAGES["deb"], folders["deb"])
    zipfile.ZipFile(RELEASE / PACKAGES["zip"]).extractall(folders["zip"])
    (folders["zip"],) = folders["zip"].iterdir()
    return folders


def program_in(folder):
    (program,) = (path for path in folder.rglob("adit") if os.access(path, os.X_OK)
                  and path.is_file())
    return program


@pytest.mark.parametrize("kind", ["tarball", "deb", "zip"])
def test_the_alerts_and_the_dashboard_are_shipped(unpacked, kind):
    shipped = {path.name for path in unpacked[kind].rglob("monitoring/*")}
    assert shipped >= {"alerts.yml", "dashboard.json"}


def test_the_checksums_are_of_every_package():
    checked = run("sha256sum", "--check", "SHA256SUMS", cwd=RELEASE, LC_ALL="C")
    assert sorted(checked.splitlines()) == sorted(f"{name}: OK" for name in PACKAGES.values())


@pytest.mark.parametrize("kind", PACKAGES)
def test_each_package_has_the_licences_of_what_it_bundles(unpacked, kind):
    (licences,) = unpacked[kind].rglob("licences")
    expected = {"curl", "jansson", "libevent", "openssl", *["mingw-w64"] * (kind == "zip")}
    texts = [path for path in licences.glob("*/*") if path.stat().st_size > 500]
    assert {path.parent.name for path in texts} == expected


@pytest.mark.parametrize("kind", ["tarball", "hiveos", "deb"])
def test_the_demo_runs_from_each_package_for_linux(unpacked, kind, tmp_path):
    assert_demo_works(program_in(unpacked[kind]), tmp_path)


@pytest.mark.parametrize("kind", ["tarball", "hiveos", "deb"])
def test_linux_needs_nothing_but_glibc_2_17(unpacked, kind):
    for file in program_in(unpacked[kind]), *unpacked[kind].rglob("libadit.so"):
        headers = run("objdump", "-p", file)
        for needed in re.findall(r"NEEDED +(\S+)", headers):
            assert re.match(r"(libc|libm|libdl|libpthread|librt|ld-linux.*)\.so", needed)
        assert max(map(int, re.findall(r"GLIBC_2\.(\d+)", headers))) <= 17
        assert not re.search("RPATH|RUNPATH", headers)


def test_the_deb_asks_for_no_more():
    assert run("dpkg-deb", "--field", RELEASE / PACKAGES["deb"], "Depends") == "libc6 (>= 2.17)\n"


@pytest.mark.parametrize("bundle", ["ssl/certs/ca-certificates.crt", "pki/tls/certs/ca-bundle.crt",
                                    "pki/ca-trust/extracted/pem/tls-ca-bundle.pem", "ssl/cert.pem",
                                    "ssl/elsewhere.pem"])
def test_the_authorities_are_found_on_debian_fedora_and_alpine(bundle, make_pool, make_certificate,
                                                               tmp_path):
    as_etc = ("-rm", "sh", "-c", 'mount --bind "$0" /etc && exec "$@"', tmp_path)
    if subprocess.run([need_program("unshare"), *as_etc, "true"]).returncode != 0:
        pytest.skip("no mount namespace can be made here")
    certificate = make_certificate()
    (tmp_path / bundle).parent.mkdir(parents=True)
    shutil.copy(certificate.path, tmp_path / bundle)
    pool = make_pool(tls=certificate.context)
    with contextlib.closing(Adit("unshare")) as driver:
        miner = driver.start(*as_etc, BINARY, "-a", "ergo", "-o", pool.url, "-u", WALLET, *CPU,
                             env={"SSL_CERT_FILE": None, "SSL_CERT_DIR": None})
        miner.wait_for("is not trusted" if "elsewhere" in bundle else "share accepted")


def test_the_kernels_load_on_driver_525_from_pascal_to_blackwell():
    generated = BINARY.parent / "generated"
    cache = os.environ["USER_CACHE_HOME"]
    toolkit = run(ROOT / "scripts/get-nvcc.sh", XDG_CACHE_HOME=cache).strip()
    archs = run(f"{toolkit}/bin/cuobjdump", "--list-elf", generated / "autolykos_search.cuda")
    assert set(re.findall(r"sm_(\d+)", archs)) == set("61 70 75 80 86 90 100 120".split())
    ptx = generated / "barrier_baseline.cuda"
    assert "\n.version 8.0\n" in ptx.read_text()  # CUDA 12.0's, to which ptxas then holds it
    run(f"{toolkit}/bin/ptxas", "-arch=sm_75", "-o", os.devnull, ptx)


def test_windows_needs_only_dlls_that_it_takes_from_its_own_folder(unpacked):
    known = {"advapi32", "bcrypt", "crypt32", "kernel32", "msvcrt", "user32", "ws2_32"}
    for name in "adit.exe", "libadit.dll":
        headers = run("x86_64-w64-mingw32-objdump", "-p", unpacked["zip"] / name)
        assert {"kernel32"} <= set(re.findall(r"dll name: (\w+)", headers.lower())) <= known


def test_the_dll_exports_its_headers_and_nothing_else(unpacked):
    headers = "".join(path.read_text() for path in (unpacked["zip"] / "include/adit").iterdir())
    listing = run("x86_64-w64-mingw32-objdump", "-p", unpacked["zip"] / "libadit.dll")
    assert (set(re.findall(r"(?m)^\t\[ *\d+\] (\w+)$", listing))
            == set(re.findall(r"(?m)^ADIT_API [^(;]*?(\w+)\(", headers)))


def double_click(folder, name, *more):
    return Adit(ROOT / "scripts/release/wine.sh", folder).run(
        "cmd", "/c", name, *CPU, *more, input="\r\n", status=None, timeout=300,
        env={"XDG_CACHE_HOME": os.environ["USER_CACHE_HOME"]})


def test_the_batch_files_run_and_none_mines_before_it_is_filled_in(unpacked):
    folder = unpacked["zip"]
    ergo = folder / "mine-ergo.bat"
    assert "earns nothing" in double_click(folder, "demo.bat", "--duration", 1).stdout
    assert "address.txt" in double_click(folder, "mine-neptune.bat", "--dry-run").stderr
    assert "are sound" not in double_click(folder, ergo.name, "--dry-run").stdout
    ergo.write_bytes(ergo.read_bytes().replace(b"HOST:PORT", b"127.0.0.1:1")
                     .replace(b"YOUR_WALLET_ADDRESS", WALLET.encode()))
    assert "are sound" in double_click(folder, ergo.name, "--dry-run").stdout


@pytest.mark.parametrize("name", ["mine-ergo.bat", "mine-neptune.bat"])
def test_a_batch_file_without_the_program_says_so_and_ends(unpacked, tmp_path, name):
    shutil.copy(unpacked["zip"] / name, tmp_path)
    assert "adit.exe is not in this folder" in double_click(tmp_path, name).stdout
