"""Ergo and Neptune on one device."""

from driver import wait_until
from monitor import Api
from neptune_node import ADDRESS, NeptuneNode
from pool import WALLET


def test_each_coin_has_its_own_sources_and_counters(adit, device, make_pool, request):
    scale = 100_000 if request.node.get_closest_marker("gpu") else 1
    pool, backup = make_pool(difficulty=100 * scale), make_pool(difficulty=100 * scale, seed=2)
    backup.refuse()
    with NeptuneNode(difficulty=6000 * min(scale, 5000), mended=True) as node:
        miner = adit.start("-a", "autolykos2+neptune", "-d", device, "--api", 0,
                           "-o", pool.url, "--coin", "ergo", "-u", WALLET,
                           "-o", node.own.url, "--coin", "neptune", "-u", ADDRESS,
                           "-o", backup.url, "--coin", "ergo")
        api = Api(miner)
        wait_until(lambda: api.summary()["coins"][1]["accepted"], "a Neptune block", timeout=300)
        pool.wait_accepted(1)

        pool.close()
        wait_until(lambda: not api.summary()["coins"][0]["has_work"], "Ergo to lose its work")
        node.wait_blocks(2)
        backup.listen()
        backup.wait_accepted(1)
    wait_until(lambda: not api.summary()["coins"][1]["has_work"], "Neptune to lose its work")
    backup.wait_accepted(2)

    wait_until(lambda: api.summary()["coins"][0]["accepted"] >= 3, "Ergo's shares to be counted")
    ergo, neptune = api.summary()["coins"]
    assert (ergo["algorithm"], neptune["algorithm"]) == ("autolykos2", "neptune")
    assert [source["active"] for source in ergo["sources"]] == [False, True]
    assert ergo["accepted"] <= len(pool.accepted) + len(backup.accepted)
    assert ergo["rejected"] == 0 and not pool.invalid and not backup.invalid
    assert len(neptune["sources"]) == 1 and neptune["accepted"] <= len(node.blocks)
    assert neptune["rejected"] == 0 and not node.mistakes
    assert ergo["hardware_errors"] == neptune["hardware_errors"] == 0
    assert miner.stop() == 0
    assert "no neptune work" in miner.output
