"""What mining earns and costs: known figures are right, and unknown ones are left out."""

import pytest

from driver import wait_until
from ergo_node import ErgoNode
from monitor import Api
from neptune_node import ADDRESS, NeptuneNode
from pool import WALLET
from solo import NEVER, on
from test_unattended import card  # noqa: F401

DAY = 86_400


def start(adit, *arguments):
    miner = adit.start(*arguments, *on("cpu"), "--api", 0, "--stats-interval", 0.2)
    return miner, Api(miner)


def coin_with(api, member):
    return wait_until(lambda: (coin := api.summary()["coins"][0])["earnings"].get(member) and coin,
                      member)


@pytest.mark.parametrize("unit, reward", [("ERG", 3), ("NPT", 16)])
def test_a_node_tells_what_solo_mining_earns(adit, unit, reward):
    with ErgoNode(difficulty=NEVER) if unit == "ERG" else NeptuneNode(NEVER) as node:
        source = (["-a", "ergo", "-o", node.url] if unit == "ERG" else
                  ["-a", "neptune", "-o", node.own.url, "-u", ADDRESS])
        miner, api = start(adit, *source, "--coin-price", 2.5, "--power-price", 0.3)
        coin = coin_with(api, "coins_per_day")
        assert coin["difficulty"] == pytest.approx(NEVER, rel=0.1)
        seconds = coin["difficulty"] / coin["mean_hashes_per_second"]
        assert coin["earnings"] == pytest.approx(
            {"unit": unit, "seconds_to_block": seconds, "coins_per_day": reward * DAY / seconds,
             "accepted_coins_per_day": 0, "revenue_per_day": 2.5 * reward * DAY / seconds},
            rel=1e-3, abs=0)
        assert api.summary()["earnings"] == {}  # the CPU's power is not known, and so no profit
        miner.wait_for(rf"Earnings a day, \w+: \S+ {unit}, .*worth .*a block every \d+ years")
        assert "--network-node" not in miner.output


def test_a_pools_earnings_need_a_node_that_the_owner_names(adit, pool):
    flags = ["-a", "ergo", "-o", pool.url, "-u", WALLET]
    miner, api = start(adit, *flags, "--coin-price", 2)
    api.wait_hashing()
    assert api.summary()["coins"][0]["earnings"] == {"unit": "ERG"}
    miner.stop()
    assert "Earnings" not in miner.output
    assert miner.output.count("earnings at a pool need --network-node URL") == 1

    with ErgoNode(mining=False) as node:
        node.info["difficulty"] = 10**14
        miner, api = start(adit, *flags, "--network-node", node.url.replace("//", "//me:s3cret@"))
        coin = coin_with(api, "accepted_coins_per_day")
        assert coin["earnings"] == pytest.approx(
            {"unit": "ERG", "coins_per_day": coin["mean_hashes_per_second"] * DAY * 3e-14,
             "accepted_coins_per_day": coin["pool_hashes_per_second"] * DAY * 3e-14},
            rel=1e-3, abs=0)
        assert set(node.requests) == {"/info", "/emission/at/*"} and "s3cret" not in miner.output


def test_a_test_networks_figures_are_not_used(adit, pool):
    with ErgoNode(network="testnet") as node:
        node.info["difficulty"] = 1000
        miner, api = start(adit, "-a", "ergo", "-o", pool.url, "-u", WALLET,
                           "--network-node", node.url)
        miner.wait_for("warning: .*cannot tell what mining earns: it is not on mainnet")
        assert api.summary()["coins"][0]["earnings"] == {"unit": "ERG"}


def test_profit_is_revenue_less_the_cards_power(card):
    with NeptuneNode(NEVER) as node:
        miner = card.adit.start("-a", "neptune", "-o", node.own.url, "-u", ADDRESS, "-d", "8a:00.0",
                                "--api", 0, "--power-price", 0.25, "--stats-interval", 0.2,
                                "--coin-price", "ergo=1, neptune=1e12", env=card.env)
        api = Api(miner)
        summary = wait_until(lambda: {"profit_per_day", "hashes_per_joule"} <= set(
            (summary := api.summary())["earnings"]) and summary, "a profit", 300)
        watts, coin = summary["devices"][0]["watts"], summary["coins"][0]
        assert summary["earnings"] == pytest.approx(
            {"kwh_per_day": watts * 0.024, "cost_per_day": watts * 0.006,
             "hashes_per_joule": coin["hashes_per_second"] / watts,
             "profit_per_day": coin["earnings"]["revenue_per_day"] - watts * 0.006}, rel=1e-3)
        miner.wait_for(r"Power a day: \S+ kWh, cost \S+, profit \S+")


@pytest.mark.parametrize("flags, words", [
    (["--coin-price", "1,25"], "decimal point"), (["--coin-price", "$1.2"], "no currency"),
    (["--coin-price", "doge=1"], "one for each"), (["--power-price", "-1"], "--power-price"),
    (["--coin-price", ","], "takes a price"), (["--coin-price", ",,"], "takes a price"),
    (["--network-node", "node.invalid:9053"], "http://HOST:9053")])
def test_bad_prices_are_refused(adit, pool, flags, words):
    assert words in adit.run("-a", "ergo", "-o", pool.url, "-u", WALLET, "-d", "cpu", *flags,
                             "--dry-run", status=2).stderr
