"""What the page makes of a rig, in Chromium. test_api.py has its token form and its safety."""

import contextlib
import json
import re
import time

import pytest

from browser import Browser
from driver import ROOT, wait_until
from monitor import Api
from pool_miner import mine


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    with contextlib.closing(Browser(tmp_path_factory.mktemp("profile"))) as browser:
        yield browser
        assert not browser.heard("Runtime.exceptionThrown")


def texts(browser, selector):
    return browser.evaluate(f"[...document.querySelectorAll({selector!r})].map(e => e.innerText)")


def write_a_night(path):
    """Eight hours of samples with a gap, and the sample file's events within them."""
    state = json.loads((ROOT / "tests/fixtures/state-1.json").read_text())
    now = int(time.time())
    times = [now - 60 * minute for minute in range(480, 0, -1) if not 200 < minute < 230]
    state["samples"] = {"time": times, "hashes_per_second": {"autolykos2": [900] * len(times)},
                        "watts": [200] * len(times), "core_celsius": [60] * len(times)}
    for event, hours in zip(state["events"], (30, 6, 4, 2)):
        event["time"] = now - 3600 * hours
    path.write_text(json.dumps(state))
    return path


def test_a_morning_at_the_page(adit, pool, browser, tmp_path):
    miner = mine(adit, pool.url, "--state", write_a_night(tmp_path / "state.json"), "--intensity",
                 50, "--table-limit", 1, "--api", 0, "--api-token", "token", "--api-control")
    browser.open(Api(miner).url, 1280, 900)
    browser.wait_for_text("token needed")
    browser.evaluate("token.value = 'token'; login.requestSubmit()")
    browser.wait_for_text("BLOCK FOUND")
    assert browser.evaluate("login.offsetParent") is None
    assert texts(browser, "h1, .coin h2") == ["rig0", "Ergo"]
    assert texts(browser, "[aria-pressed=true]") == ["24 h"] and len(texts(browser, "figure")) == 3
    block = "parseFloat(document.querySelector('.marks .block').style.left)"
    assert browser.evaluate(block) == pytest.approx(75, abs=0.5)
    assert browser.evaluate("plots.querySelector('.own').getAttribute('d')").count("M") >= 2
    browser.evaluate("document.querySelector('.marks .block button').click()")
    assert "BLOCK FOUND" in texts(browser, ".picked")[0]
    browser.evaluate("spans.children[1].click()")
    ticks = [int(tick[-2:]) for tick in texts(browser, "figure:first-child .ticks > *")]
    assert len(ticks) >= 4 and all(minute % 5 == 0 for minute in ticks)
    assert not texts(browser, ".marks .block")

    browser.evaluate("pause.click()")
    browser.wait_for_text("paused by the API")
    assert browser.evaluate("[health.innerText, pause.hidden]") == ["paused", True]
    browser.evaluate("resume.click()")
    miner.wait_for("resumed by the API")
    title = r"rig0 · [\d.]+\s.?H/s Ergo"
    wait_until(lambda: re.fullmatch(title, browser.evaluate("document.title")), "the title")

    pool.close()
    browser.wait_for_text("No pool or node answers")
    assert browser.evaluate("alarm.offsetTop < coins.offsetTop && document.title").startswith(
        "unhealthy · rig0")
    miner.stop()
    browser.wait_for_text("These figures are")
    assert "Ergo" in texts(browser, "main.old")[0]


def test_trouble_and_earnings_look_as_they_should(adit, browser):
    """A summary is altered in the page, since no stand-in has all of these at once."""
    api = Api(adit.start("demo", "-d", "cpu", "--threads", 1, "--intensity", "10%", "--api", 0))
    browser.open(api.url, 360, 740)
    browser.wait_for_text("Accepted")
    assert browser.evaluate("pause.hidden && resume.hidden")
    pills, figures, width = browser.evaluate("""{
        const [coin] = summary.coins, idle = {...coin.sources[0], connected: true, active: false};
        coin.sources = [{...idle, healthy: false, health_code: "shares_lost", health_reason: "why"},
                        {...idle, healthy: true, health_code: null}];
        Object.assign(summary.devices[0], {state: "mining", stalled_seconds: 40});
        coin.earnings = {unit: "ERG", coins_per_day: 1.23456, seconds_to_block: 3 * 86400};
        summary.earnings = {profit_per_day: -0.5};
        showSummary();
        const all = (selector) => [...document.querySelectorAll(selector)];
        [all("main .pill").map(pill => [pill.textContent, pill.className]),
         all("[data-is=earnings] div, #costs div").map(figure => figure.textContent),
         document.documentElement.scrollWidth]}""")
    assert pills == [["failing", "pill bad"], ["standby", "pill"],
                     ["no progress for 40\xa0s", "pill bad"]]
    assert figures == ["ERG a day1.23", "A block every3d\xa00h", "Profit a day-0.50"]
    assert width == 360

    tones = browser.evaluate("""
        [[81, 91], [82, 91], [90, 91], [64, 65], [75, null], [81, null]].map(
        ([core_celsius, core_limit_celsius]) => {
            Object.assign(summary.devices[0], {core_celsius, core_limit_celsius});
            showSummary();
            return document.querySelector(".sensors dd").className;
        })""")
    assert tones == ["", "warn", "bad", "bad", "warn", "bad"]
