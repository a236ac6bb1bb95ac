"""The alert rules and the dashboard, against promtool and a real Prometheus with two miners."""

import json
import re
import subprocess
import urllib.parse

from driver import ROOT, Process, free_port, http_get, need_program, wait_until
from monitor import Api
from neptune_node import ADDRESS, NeptuneNode
from pool import WALLET
from solo import NEVER, on
from test_unattended import card  # noqa: F401

FOLDER = ROOT / "packaging" / "monitoring"


def test_the_alert_rules_pass_their_tests():
    result = subprocess.run([need_program("promtool"), "test", "rules", "alerts.test.yml"],
                            cwd=FOLDER, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
    alerts = re.findall(r"alert: (\w+)", (FOLDER / "alerts.yml").read_text())
    assert all(alert in (FOLDER / "alerts.test.yml").read_text() for alert in alerts)


def test_every_query_of_the_dashboard_has_an_answer(card, pool, tmp_path):
    program, port, adit = need_program("prometheus"), free_port(), card.adit

    def ask(query):
        try:
            url = f"http://127.0.0.1:{port}/api/v1/query?query={urllib.parse.quote(query)}"
            return json.loads(http_get(url))["data"]["result"]
        except OSError:
            return []

    with NeptuneNode(NEVER) as node:
        miners = [adit.start("-a", "ergo", "-o", pool.url, "-u", WALLET, *on("cpu"), "--api", 0),
                  adit.start("-a", "neptune", "-o", node.own.url, "-u", ADDRESS, "-d", "8a:00.0",
                             "--api", 0, "--coin-price", 1, "--power-price", 1, env=card.env)]
        targets = [f"127.0.0.1:{Api(miner).port}" for miner in miners]
        (tmp_path / "prometheus.yml").write_text(json.dumps({
            "global": {"scrape_interval": "500ms", "evaluation_interval": "500ms"},
            "rule_files": [str(FOLDER / "alerts.yml")],
            "scrape_configs": [{"job_name": "adit", "static_configs": [{"targets": targets}]}]}))
        adit.started.append(Process([program, f"--config.file={tmp_path}/prometheus.yml",
                                     f"--storage.tsdb.path={tmp_path}/data",
                                     f"--web.listen-address=127.0.0.1:{port}"]))
        for panel in json.loads((FOLDER / "dashboard.json").read_text())["panels"]:
            for target in panel["targets"]:
                query = target["expr"].replace("$rig", ".+").replace("$__rate_interval", "1m")
                wait_until(lambda: ask(query), f"an answer to {query}", 180)
        wait_until(lambda: ask("sum(adit_healthy) == 2"), "two healthy rigs")
        miners[0].stop()
        wait_until(lambda: ask(f'ALERTS{{alertname="AditDown",instance="{targets[0]}"}}'),
                   "the alert of a dead miner")
        miners[1].stop()
