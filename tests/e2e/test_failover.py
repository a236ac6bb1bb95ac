"""Several pools and nodes in order of priority."""

from driver import wait_until
from ergo_node import ErgoNode
from monitor import Api
from pool_miner import finish, mine
from solo import start_ergo


def sources(api):
    return api.summary()["coins"][0]["sources"]


def test_moves_on_when_a_pool_closes_and_goes_back_when_it_stays_up(adit, make_pool):
    first, dead, third = (make_pool(seed=seed, difficulty=50) for seed in (1, 2, 3))
    dead.refuse()
    miner = mine(adit, first.url, "--pool-return", 1, "-o", dead.url, "-o", third.url,
                 "-u", "other", "--api", 0)
    api = Api(miner)
    first.wait_accepted()
    assert not third.clients

    first.refuse()
    first.drop()
    third.wait_accepted()
    miner.wait_for(rf"switching to 127.0.0.1:{third.port}, since 127.0.0.1:{first.port}: \w")
    assert third.clients[0].login == "other"
    assert [source["active"] for source in sources(api)] == [False, False, True]

    first.listen()
    miner.wait_for(f"switching back to 127.0.0.1:{first.port}")
    first.wait_accepted()
    third.wait(lambda: not third.open_clients, "the backup to be let go")
    assert [source["state"] for source in sources(api)] == ["mining", "standby", "standby"]
    assert sources(api)[2]["jobs"] == 1
    assert finish(miner)["rejected"] == 0 and not first.invalid and not third.invalid


def test_a_backup_still_gets_its_verdicts_after_the_return(adit, make_pool):
    first, second = make_pool(difficulty=50), make_pool(seed=2, difficulty=100)
    held = []
    second.handlers["mining.submit"] = lambda *share: held.append(share)
    first.refuse()
    miner = mine(adit, first.url, "--pool-return", 1, "-o", second.url)
    second.wait(lambda: held, "a share")
    first.listen()
    miner.wait_for("switching back")
    first.wait_accepted(2)
    with second.changed:
        second.handlers["mining.submit"] = second.on_submit  # for any that are still on their way
        for client, request in held:
            second.on_submit(client, request)
    second.wait(lambda: not second.open_clients, "the backup to be let go")
    assert len(second.accepted) == len(second.shares) >= len(held) and not first.invalid
    assert finish(miner)["accepted"] >= len(held) + 2


def test_moves_on_from_a_pool_that_takes_the_login_and_rejects_every_share(adit, make_pool):
    rejecting, backup = make_pool(difficulty=50), make_pool(seed=2, difficulty=50)
    rejecting.handlers["mining.submit"] = lambda client, request: rejecting.reject(
        client, request, 20, "banned")
    miner = mine(adit, rejecting.url, "-o", backup.url)
    miner.wait_for(r"refused 5 shares in a row \(banned\)")
    rejecting.wait_login(2)
    backup.wait_accepted(5)
    assert finish(miner)["rejected"] >= 5


def test_moves_on_from_a_silent_pool_to_a_node(adit, pool):
    pool.handlers["mining.submit"] = lambda client, _: client.connection.mute()
    with ErgoNode(seed=2) as node:
        miner = mine(adit, pool.url, "--pool-timeout", 1, "-o", node.url, "--pool-timeout", 60)
        miner.wait_for("silent: no")
        node.wait_blocks()
        finish(miner)
        assert not node.mistakes


def test_a_pool_takes_over_from_a_node_and_devices_rest_when_both_are_gone(adit, pool):
    with ErgoNode(seed=2) as node:
        miner = mine(adit, node.url, "-o", pool.url, "--api", 0)
        api = Api(miner)
        node.wait_blocks()
        assert not pool.clients
        node.stop()
        pool.wait_accepted()
        pool.refuse()
        pool.drop()
        api.wait_state("idle")
        wait_until(lambda: not any(source["active"] for source in sources(api)), "no source")
        pool.listen()
        pool.wait_accepted()
        finish(miner)


def test_the_miner_gives_up_only_when_every_source_has(adit):
    with ErgoNode(network="testnet") as first, ErgoNode(seed=2) as second:
        miner = start_ergo(adit, first, "-o", second.url)
        miner.wait_for("giving up on .*test network")
        second.wait_blocks()
        second.external, second.wallet = False, True
        assert miner.wait() == 3
