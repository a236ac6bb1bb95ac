"""How Neptune's node writes addresses, headers and blocks on its own port, and what it parses."""

import functools
import json
import random
import re
import struct

import tip5
from neptune_chain import digest_of

# By the JSON-RPC port's name: the own port's name, and the last letter of an address's prefix.
NETWORKS = {"main": ("Main", "m"), "testnet-0": ({"Testnet": 0}, "t"),
            "testnet-mock": ("TestnetMock", "z"), "regtest": ("RegTest", "r")}
BECH32 = "qpzry9x8gf2tvdw0s3jn54khce6mua7l"
PROOF = "the proof"  # stands for its megabytes in a block that is Python data


def compact(value):
    return json.dumps(value, separators=(",", ":")).encode()


def is_address(text, network):
    prefix, _, data = text.rpartition("1")
    if not re.fullmatch(f"n[a-z]+{NETWORKS[network][1]}", prefix) or set(data) - set(BECH32):
        return False
    check = 1
    for value in [*(ord(c) >> 5 for c in prefix), 0, *(ord(c) & 31 for c in prefix),
                  *map(BECH32.index, data)]:
        top, check = check >> 25, (check & 0x1ffffff) << 5 ^ value
        for bit, mask in enumerate([0x3b6a57b2, 0x26508e6d, 0x1ea119fa, 0x3d4233dd, 0x2a1462b3]):
            check ^= mask * (top >> bit & 1)
    return check == 0x2bc830a3


def address_object(text):
    """A viewing address is decoded. Any other has made-up numbers, as many as the usual kind."""
    if text.startswith("nview"):
        bits = "".join(f"{BECH32.index(c):05b}" for c in text.rpartition("1")[2])
        payload = int(bits[:512], 2).to_bytes(64, "big")
        return {"ViewingAddress": {"receiver_digest": payload[:40].hex(),
                                   "lock_postimage": list(struct.unpack("<3Q", payload[40:]))}}
    source = random.Random(text)
    rings = [{"coefficients": [source.randrange(tip5.P) for _ in range(64)]} for _ in range(4)]
    return {"Generation": {
        "receiver_identifier": source.randrange(tip5.P),
        "encryption_key": {"seed": list(source.randbytes(32)), "ga": {"elements": rings}},
        "receiver_postimage": digest_of(("receiver", text)), "lock_postimage": digest_of(text)}}


def write_pow(pow):
    return {"root": pow["root"], "path_a": pow["pathA"], "path_b": pow["pathB"],
            "nonce": pow["nonce"]}


def read_pow(pow):
    return {"root": pow["root"], "pathA": pow["path_a"], "pathB": pow["path_b"],
            "nonce": pow["nonce"]}


def write_header(header):
    guesser = header["guesserReceiverData"]
    return {"version": header["version"], "height": header["height"],
            "prev_block_digest": header["prevBlockDigest"], "timestamp": header["timestamp"],
            "pow": write_pow(header["pow"]),
            "cumulative_proof_of_work": tip5.limbs(int(header["cumulativeProofOfWork"]), 6),
            "difficulty": tip5.limbs(int(header["difficulty"]), 5),
            "guesser_receiver_data": {"receiver_digest": guesser["receiverDigest"],
                                      "lock_script_hash": guesser["lockScriptHash"]}}


def read_header(header):
    """Without its pow, which the node replaces."""
    def number(name):
        return str(sum(limb << 32 * index for index, limb in enumerate(header[name])))
    guesser = header["guesser_receiver_data"]
    return {"version": header["version"], "height": header["height"],
            "prevBlockDigest": header["prev_block_digest"], "timestamp": header["timestamp"],
            "cumulativeProofOfWork": number("cumulative_proof_of_work"),
            "difficulty": number("difficulty"),
            "guesserReceiverData": {"receiverDigest": guesser["receiver_digest"],
                                    "lockScriptHash": guesser["lock_script_hash"]}}


@functools.lru_cache(maxsize=4)
def proof_text(words):
    """A thousand words of 20 digits, over and over: 21 MB in a few milliseconds."""
    source = random.Random(0)
    some = [b"%d" % source.randrange(10**19, tip5.P) for _ in range(1000)]
    return b"[%s]" % b",".join([b",".join(some)] * (words // 1000) + some[:words % 1000])


def write_block(proposal, address):
    def made_up(name):
        return digest_of((proposal.name, name))

    def mmr(name, leaves):
        return {"leaf_count": leaves,
                "peaks": [made_up((name, peak)) for peak in range(bin(leaves).count("1"))]}

    transaction = {
        "inputs": [], "outputs": [{"canonical_commitment": made_up(n)} for n in range(2)],
        "announcements": [{"message": words} for words in proposal.announcements],
        "fee": proposal.reward, "coinbase": 2 * proposal.reward,
        "timestamp": proposal.transaction_ms, "mutator_set_hash": proposal.name, "merge_bit": True}
    body = {"transaction_kernel": transaction,
            "mutator_set_accumulator": {"aocl": mmr("aocl", 365), "swbf_inactive": mmr("swbf", 45),
                                        "swbf_active": {"sbf": []}},
            "lock_free_mmr_accumulator": mmr("lock free", 0),
            "block_mmr_accumulator": mmr("blocks", proposal.header["height"])}
    claim = {"program_digest": made_up("program"), "version": 8,
             "input": list(tip5.from_hex(made_up("input"))), "output": []}
    header = write_header({**proposal.header_for(address), "pow": proposal.pow})
    return {"kernel": {"header": header, "body": body, "appendix": {"claims": [claim]}},
            "proof": {"SingleProof": {"proof": PROOF}}}


def write_puzzle(proposal, address):
    metadata = proposal.metadata_for(address)
    paths = metadata["pow_mast_paths"]
    name = tip5.to_hex(tip5.hash_varlen([word for tree in ("kernel", "header", "pow")
                                         for step in paths[tree] for word in tip5.from_hex(step)]))
    puzzle = {"pow_mast_paths": paths, "threshold": None, "total_guesser_reward": None,
              "id": digest_of(name) if proposal.wrong_digest else name, **metadata}
    del puzzle["digest"]
    return {**puzzle, "total_guesser_reward": int(metadata["total_guesser_reward"])}


def fits(value, shape):
    """A shape is a test, or a list or dictionary of shapes. Further members do no harm."""
    if isinstance(shape, dict):
        return isinstance(value, dict) and all(
            name in value and fits(value[name], inner) for name, inner in shape.items())
    if isinstance(shape, list):
        return isinstance(value, list) and len(value) == len(shape) and all(map(fits, value, shape))
    return shape(value)


def below(limit):
    return lambda value: type(value) is int and 0 <= value < limit


def is_digest(value):
    return (isinstance(value, str) and bool(re.fullmatch("[0-9a-fA-F]{80}", value))
            and max(struct.unpack("<5Q", bytes.fromhex(value))) < tip5.P)


def is_selector(value):
    return value in ("tip", "genesis") or U64(value) or is_digest(value)


U8, U32, U64 = below(2**8), below(2**32), below(2**64)
REQUEST = {"Request": {"id": U64, "message": {}, "context": {
    "deadline": {"secs": U64, "nanos": U32},
    "trace_context": {"trace_id": [U8] * 16, "span_id": U64,
                      "sampling_decision": lambda value: value in ("Sampled", "Unsampled")}}}}
TOKEN = {"token": {"Cookie": [U8] * 32}}
POW = {"root": is_digest, "path_a": [is_digest] * 29, "path_b": [is_digest] * 29,
       "nonce": is_digest}
HEADER = {"version": U64, "height": U64, "prev_block_digest": is_digest, "timestamp": U64,
          "pow": POW, "cumulative_proof_of_work": [U32] * 6, "difficulty": [U32] * 5,
          "guesser_receiver_data": {"receiver_digest": is_digest, "lock_script_hash": is_digest}}
BLOCK = {"kernel": {"header": HEADER, "body": {"transaction_kernel": {}}, "appendix": {}},
         "proof": {"SingleProof": {"proof": lambda value: value == PROOF or type(value) is list}}}
ARGUMENTS = {
    "CookieHint": {}, "Network": {}, "PeerInfo": TOKEN,
    "BlockDigest": {**TOKEN, "block_selector": is_selector},
    "Header": {**TOKEN, "block_selector": is_selector},
    "ValidateAddress": {**TOKEN, "address": lambda value: isinstance(value, str),
                        "network": lambda value: value in [own for own, _ in NETWORKS.values()]},
    "PowPuzzleExternalKey": {**TOKEN, "guesser_fee_address": {}},
    "FullPowPuzzleExternalKey": {**TOKEN, "guesser_fee_address": {}},
    "ProvidePowSolution": {**TOKEN, "pow": POW, "proposal_id": is_digest},
    "ProvideNewTip": {**TOKEN, "pow": POW, "block_proposal": BLOCK}}
