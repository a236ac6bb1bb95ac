"""The Python references, held to real blocks and upstream's answers before they judge adit."""

import pytest

import autolykos
import tip5

# Height, message, nonce and difficulty of Ergo mainnet blocks, each with a different N.
MAINNET = [
    (417_792, "17857a8712e61445e51698898ed631ae085f610bb81dc60fb0db8c002a2f2896",
     "16db4fbab447e127", 122_702_199_259_136),
    (700_000, "c3410cc6606906d7aa8a4c0a62279117bd1918402fc9fe12ff25cf28d8525485",
     "7d314892faa0bc7d", 1_743_657_937_928_192),
    (1_364_092, "3b52a99291486fb2af0d4c2d741e98bcfd91bf16539c6ac664424235b07135c5",
     "3d11af620887ec0a", 995_045_138_235_392),
    (1_821_899, "7a9ca95b15f6af2d06177d7422aac89dfe94b0aa929d0883d6b5bd7d97b33047",
     "421f5cc7dee7c0b6", 74_362_510_114_816),
]

ZERO = "00" * 40
GENESIS_POW = {
    "root": "3e1fa84f975cb64968da3ac8ae872f6f63d24e281cf16a23104d64e36a5b96c50a814b4d592b5a0f",
    "pathA": [ZERO] * 29,
    "pathB": [ZERO] * 29,
    "nonce": "000000000000000009c846caeffc0000c3e8198a52973fda4d0088380fa1a1f30000000000000000",
}
GENESIS_PATHS = {
    "pow": ["f2a9c9c80a11bcd02a52a3a3550d4913a9477ab973277ea93f466f69f7989171e9020284e6cdb4c4",
            "55496a5f62a56155cd8c612275087e0d5f1f9a4d14c40cfda936dadaa49034ef8eb0fcd26c333cfa",
            "a5f3069acde39a72793685a45d10ef38307679ecba5a629570446f6c71459dfa7931fae37ea30498"],
    "header": ["b9e37bbfc28f84719968a0efc51613e16843f90cd40add7430e5e9aa276205cca7984d0d6ac6d971",
               "5ca2179fc993c0f09d4f5913ea16b965f75e603483beb3f84288442216ecd6ab64551950580cdee9"],
    "kernel": ["49390b5279de3843c90d85289b12a2e65004866a98d03cfdbca7eb0c91bafd6962c094958c115b7e"],
}


def words(texts):
    return [int(text, 16) for text in texts]


@pytest.mark.parametrize("height, msg, nonce, difficulty", MAINNET)
def test_a_mainnet_nonce_solves_its_block_and_not_the_next(height, msg, nonce, difficulty):
    msg, nonce = bytes.fromhex(msg), bytes.fromhex(nonce)
    assert autolykos.hit(height, msg, nonce) < autolykos.target(difficulty)
    assert autolykos.hit(height + 1, msg, nonce) > autolykos.target(difficulty)


@pytest.mark.parametrize("height, rows", [
    (614_399, 2**26), (614_400, 70_464_240), (1_945_599, 238_614_390), (1_945_600, 250_545_015),
    (4_198_399, 2_041_852_050), (4_198_400, 2_143_944_600), (2**32 - 1, 2_143_944_600)])
def test_table_rows(height, rows):
    assert autolykos.table_rows(height) == rows


def test_ergo_vectors(ergo_vectors):
    def hit(case, rows=0):
        msg, nonce = bytes.fromhex(case["msg"]), bytes.fromhex(case["nonce"])
        return f"{autolykos.hit(case['height'], msg, nonce, rows):064x}"

    for case in ergo_vectors["blocks"] + ergo_vectors["steps"]:
        assert hit(case) == case["hit"]
    for case in ergo_vectors["small_tables"]:
        assert hit(case, case["N"]) == case["hit"]
    for height, rows in ergo_vectors["schedule"]:
        assert autolykos.table_rows(height) == rows


def test_neptune_genesis_hash():
    assert tip5.to_hex(tip5.block_hash(GENESIS_POW, GENESIS_PATHS)) == (
        "7962e48729acd97e08efa77b5b28d49f2dc0e5609a4f1f1affca5b4549c78e520462a7f955371386")
    assert tip5.pow_from_words(tip5.pow_words(GENESIS_POW)) == GENESIS_POW


def test_tip5_sponge_matches_upstream_at_every_length_of_padding():
    digests = [tip5.hash_varlen(range(length)) for length in range(20)]
    assert tip5.to_hex([sum(lane) % tip5.P for lane in zip(*digests)]) == (
        "efbafa86622a9c69652f8a1c4ffd734f021ad23a0a8085412a877de0f9170b18ea4ff69b6fff9a03")


def test_the_last_word_of_a_digest_weighs_most():
    limit = tip5.threshold(10**8)
    assert tip5.to_hex(limit) == (
        "a527d116e5dd263797169a6fbbc5ec1b323619d9da2eb830e654d72509fb552536c41df32a000000")
    assert tip5.meets(limit, limit)
    assert tip5.meets((tip5.P - 1,) * 4 + (limit[4] - 1,), limit)
    assert not tip5.meets((0, 0, 0, 0, limit[4] + 1), limit)


def test_neptune_vectors(neptune_vectors):
    for case in neptune_vectors["permutations"]:
        expected = words(case["output"])
        assert tip5.permute(words(case["input"]))[:len(expected)] == expected
    for case in neptune_vectors["thresholds"]:
        assert tip5.to_hex(tip5.threshold(int(case["difficulty"]))) == case["threshold"]
    for case in neptune_vectors["blocks"]:
        paths = case["pow_mast_paths"]
        assert tip5.to_hex(tip5.block_hash(case["pow"], paths)) == case["block_hash"]
        if "header" in case:
            assert tip5.pow_path(case["header"]) == paths["pow"]
