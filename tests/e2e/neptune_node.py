"""A Neptune node on loopback, which judges each block as the whole network would.

    python3 tests/e2e/neptune_node.py [--own-port 9799] [--port 9797] [--difficulty D] [--mended]

This file has its JSON-RPC port; neptune_port.py has its own, and neptune_chain.py the chain.
"""

import argparse
import json
import re
from types import SimpleNamespace

from http_node import HttpNode
from neptune_chain import (ACCEPTED, ADDRESS, BLOCK_MS, DAY_MS, FULL_SIZE, INVALID,  # noqa: F401
                           MINUTE_MS, SHORT_ADDRESS, TESTNET_ADDRESS, TOO_LITTLE_WORK, Chain)
from neptune_forms import is_address
from neptune_port import OwnPort

NETWORK, TIP, TIP_HEADER = "node_network", "chain_tipDigest", "chain_tipHeader"
HEIGHT, DIGEST_AT = "chain_height", "archival_getBlockDigest"
TEMPLATE, SUBMIT = "mining_getBlockTemplate", "mining_submitBlock"

# No JSON library would write this again as it is, and its names are decoys for the header's.
ODD_BODY = (r'"odd" :[1.10, 1e2,-0, 340282366920938463463374607431768211455, "\u00e9\/\\", "é}"],'
            '\n\t"pow":{"header":{"timestamp":1,"difficulty":"2"}}')


def result(text):
    return 200, f'{{"jsonrpc":"2.0","id":1,"result":{text}}}'


def error(code, data=None, message="Server error"):
    fault = {"code": code, "message": message, **({"data": data} if data else {})}
    return 200, json.dumps({"jsonrpc": "2.0", "id": 1, "error": fault}, separators=(",", ":"))


INVALID_BLOCK = error(-32000, {"SubmitBlock": "InvalidBlock"})
INSUFFICIENT_WORK = error(-32000, {"SubmitBlock": "InsufficientWork"})
INTERNAL_ERROR = error(-32603, message="Internal error")
SUCCESS = result('{"success":true}')
VERDICTS = {ACCEPTED: SUCCESS, INVALID: INVALID_BLOCK, TOO_LITTLE_WORK: INSUFFICIENT_WORK}


def raw_params(request):
    """The text of each element of a request's params."""
    at, texts = re.search(r'"params"\s*:\s*\[', request).end(), []
    while request[at - 1] != "]":
        end = json.JSONDecoder().raw_decode(request, at)[1]
        texts.append(request[at:end])
        at = end + 1
    return texts


def proof_hex(proposal):
    return "0x" + (proposal.name * (proposal.words // 5 + 1))[:16 * proposal.words]


def block_text(proposal, header, pow_text):
    members = [f'"{name}" : {json.dumps(value)}' for name, value in sorted(header.items())]
    members.insert(3, f'"pow":  {pow_text}')
    transaction = {"announcements": ["0x" + "".join(f"{word:016x}" for word in words)
                                     for words in proposal.announcements],
                   "timestamp": proposal.transaction_ms}
    body = f'{ODD_BODY}, "transactionKernel":{json.dumps(transaction)}'
    return (f'{{ "proof":"{proof_hex(proposal)}", "kernel":{{"body":{{{body}}}, '
            f'"header":{{{" , ".join(members)}}},"appendix":[ ]}} }}')


class NeptuneNode(Chain, HttpNode):
    """One Chain on two ports: `url` is the JSON-RPC port's, and `own.url` the node's own.
    stop() and start() restart both. It also takes the options of Chain and OwnPort.

    mended        whether the JSON-RPC port can write a template, which 0.19.4's cannot
    network       by its JSON-RPC name: main, testnet-0, testnet-mock or regtest
    proof_bytes   block_words, as the length of the JSON-RPC port's text

    `calls` has the method, token and bytes of every call on either port. Each of `blocks` has
    its height, hash, header, pow, proposal, the address that it pays, and whether it is restamped.
    """

    def __init__(self, difficulty=6000, mended=False, network="main", proof_bytes=None, own_port=0,
                 cookie_hint=True, peers=3, queue_seconds=0.02, **options):
        if proof_bytes:
            options["block_words"] = proof_bytes // 16
        super().__init__(difficulty, **options)
        self.mended, self.network = mended, network
        self.addresses = set()  # for which work was asked
        self.calls = []
        self.own = OwnPort(self, own_port, cookie_hint, peers, queue_seconds)

    def start(self):
        self.own.start()
        return super().start()

    def stop(self):
        self.own.stop()
        super().stop()

    __enter__ = start

    def __exit__(self, *exception):
        self.stop()
        self.own.folder.cleanup()

    def route(self, handler):
        try:
            handler.rpc = json.loads(handler.body)
            route = handler.rpc["method"] if isinstance(handler.rpc["params"], list) else "unparsed"
        except (ValueError, KeyError, TypeError):
            route = "unparsed"
        self.calls.append(SimpleNamespace(method=route, token=None, bytes=len(handler.body)))
        return route

    def answer(self, route, handler):
        if route == "unparsed":
            return error(-32700, message="Parse error")
        status, text = self.perform(route, handler.rpc["params"], handler.body)
        return status, text.replace('"id":1', f'"id":{json.dumps(handler.rpc.get("id"))}', 1)

    def perform(self, method, params, body):
        simple = {NETWORK: {"network": self.network}, TIP: {"digest": self.tip},
                  TIP_HEADER: {"header": self.tip_header},
                  HEIGHT: {"height": self.tip_header["height"]}}
        shapes = {**dict.fromkeys(simple, []), DIGEST_AT: [int], TEMPLATE: [str],
                  SUBMIT: [dict, dict]}
        if method not in shapes:
            return error(-32601, message="Method not found")
        if list(map(type, params)) != shapes[method]:
            return error(-32602, message="Invalid params")
        if method == TEMPLATE:
            return self.template(*params)
        if method == SUBMIT:
            return self.take_block(*raw_params(body))
        value = {"digest": self.digest_at(*params)} if method == DIGEST_AT else simple[method]
        return result(json.dumps(value, separators=(",", ":"), sort_keys=True))

    def template(self, address):
        self.addresses.add(address)
        if not (proposal := self.current_proposal()):
            return result('{"template":null}')
        if not is_address(address, self.network):
            return error(-32000, "InvalidAddress")
        if not self.mended:
            return INTERNAL_ERROR
        metadata = json.dumps(proposal.metadata_for(address))
        block = block_text(proposal, proposal.header_for(address), json.dumps(proposal.pow))
        return result(f'{{"template":{{"metadata":{metadata},"block":{block}}}}}')

    def take_block(self, text, pow_text):
        """It must come back byte for byte, with the final pow inside it as older nodes need."""
        block = json.loads(text)
        header = {name: value for name, value in block["kernel"]["header"].items() if name != "pow"}
        proposal = next((each for each in self.proposals if proof_hex(each) == block["proof"]),
                        None)
        unchanged = proposal and text == block_text(proposal, header, pow_text)
        return VERDICTS[self.judge(proposal, header, json.loads(pow_text), unchanged)]


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--own-port", type=int, default=9799)
    parser.add_argument("--port", type=int, default=9797, help="of JSON-RPC")
    parser.add_argument("--difficulty", type=int, default=2_000_000, help="guesses a block")
    parser.add_argument("--gap", type=float, default=2, help="seconds without a proposal")
    parser.add_argument("--block-words", type=int, default=150_000, help=f"at most {FULL_SIZE}")
    parser.add_argument("--mended", action="store_true", help="serve templates as JSON-RPC too")
    options = parser.parse_args()
    node = NeptuneNode(**vars(options))
    node.serve_until_interrupted(
        f"adit -a neptune -o neptune://127.0.0.1:{options.own_port} -u {SHORT_ADDRESS}")


if __name__ == "__main__":
    main()
