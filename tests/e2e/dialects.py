"""How the Ergo pool servers differ on the wire. The loopback pool speaks any row of DIALECTS."""

from dataclasses import dataclass, replace
from typing import Any, Callable, Optional

SUBSCRIPTIONS = [["mining.set_difficulty", "1"], ["mining.notify", "1"]]


def error_object(code, text):
    return {"result": False, "error": {"code": code, "message": text, "data": None}}


def error_pair(code, text):
    return {"result": False, "error": [code, text]}


def error_triple(code, text):
    return {"result": None, "error": [code, text, None]}


def error_text(code, text):
    return {"result": None, "error": f"{code}: {text}"}


def error_text_first(_code, text):
    return {"result": None, "error": [text, None]}


def hex_if_ambiguous(target):
    """Sixty-four decimal digits could be taken for hex, so ergo-solo sends those as hex."""
    return f"0x{target:064x}" if len(str(target)) == 64 else str(target)


@dataclass(frozen=True)
class Dialect:
    subscription: Any  # the first member of the answer to mining.subscribe
    prefix_bytes: int
    job_id: str  # the format of a job's number
    version: Any  # the sixth parameter of mining.notify
    rejection: Callable[[int, str], dict]
    # What mining.set_difficulty carries: None (never sent), "one", "hashes" (a share's
    # difficulty) or "factor" (the share target over the network's).
    announces: Optional[str] = None
    announces_every_job: bool = False
    sends_network_target: bool = False  # the miner has to multiply it by the factor
    write_target: Callable[[int], Any] = str
    job_before_login: bool = False
    live_jobs: int = 1  # how many of the newest jobs take shares
    keeps_old_target: bool = False  # after a retarget, the job's earlier target still counts
    null_error: bool = True  # a success carries "error": null
    jsonrpc: bool = False  # notifications carry "jsonrpc": "2.0"
    accepts_stale: bool = False
    answers_shares: bool = True
    answers_unknown: bool = True
    changes_prefix: bool = False  # knows mining.extranonce.subscribe
    closes_on_bad_login: bool = False
    network_whole: Optional[int] = None  # what the network's difficulty divides, if not the order
    brief: bool = False  # mining.set_target, jobs of four parameters and shares of three
    prefix_seconds: Optional[float] = None  # a new prefix comes so often, and for each duplicate


MININGCORE = Dialect(
    SUBSCRIPTIONS, 2, "{:08x}", 4, error_object, announces="one", announces_every_job=True,
    live_jobs=4, keeps_old_target=True, null_error=False, jsonrpc=True, closes_on_bad_login=True)
REFERENCE = Dialect(
    SUBSCRIPTIONS, 4, "{:x}", "00000004", error_triple, announces="factor",
    sends_network_target=True, job_before_login=True, answers_unknown=False)
LITHOS = Dialect(
    None, 4, "job-{}", "04", error_text, announces="one", job_before_login=True,
    accepts_stale=True, prefix_seconds=30)
ERGO_SOLO = Dialect(
    ["mining.notify", "1", "EthereumStratum/1.0.0"], 0, "{}", "", error_pair,
    write_target=hex_if_ambiguous, null_error=False)
NICEHASH = Dialect(None, 3, "{:016x}", 2, error_text_first, changes_prefix=True)

DIALECTS = {
    "miningcore": MININGCORE,
    "miningcore-nicehash": replace(MININGCORE, announces="hashes"),
    "reference": REFERENCE,
    "reference-multiplied": replace(REFERENCE, sends_network_target=False, version=4),
    "moneroocean": replace(REFERENCE, network_whole=2**256 - 1),
    "set-target": Dialect(SUBSCRIPTIONS, 4, "{:x}", None, error_triple, brief=True),
    "lithos": LITHOS,
    "stratum4ergo": replace(LITHOS, write_target=int, answers_shares=False, prefix_seconds=None),
    "ergo-solo": ERGO_SOLO,
    "nicehash": NICEHASH,
}
