"""Runs the recipes of docs/deployment.md as they stand, against real servers on loopback."""

import json
import os
import random
import re
import shutil
import urllib.request
from contextlib import contextmanager, suppress

import pytest
from broker import PATH, free_port, serving
from harness import (
    AWKWARD_NAMES,
    ROOT,
    command,
    eventually,
    inspect,
    pairstream,
    parse_csv,
    running,
    to_csv,
    to_jsonl,
)


def needs(program):
    return pytest.mark.skipif(not shutil.which(program, path=PATH), reason=f"needs {program}")


def recipe(name):
    """The block of code whose first line is a comment with this file name."""
    page = (ROOT / "docs/deployment.md").read_text()
    return re.search(rf"```\w+\n(# {re.escape(name)}\n.*?)```", page, re.S)[1]


def get(url):
    """The page, or nothing while its server is not up."""
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with suppress(OSError), direct.open(url, timeout=5) as response:
        return response.read().decode()
    return ""


def shown(url, name):
    """The metric's value in a list, which is empty until it is served."""
    return [float(value) for value in re.findall(rf"^pairstream_{name} (\S+)", get(url), re.M)]


def metrics_url(live):
    return re.search(r"http://\S+", live.line("err"))[0]


@contextmanager
def prometheus_on(url, folder):
    """Scrapes `url` by the page's recipes, but more often. Yields a function that asks its API."""
    web = f"127.0.0.1:{free_port()}"
    config = recipe("prometheus.yml").replace("127.0.0.1:9464", url.split("/")[2])
    (folder / "prometheus.yml").write_text(config.replace("15s", "200ms"))
    (folder / "pairstream.rules.yml").write_text(recipe("pairstream.rules.yml"))
    flags = ["--config.file=prometheus.yml", "--storage.tsdb.path=data"]
    with running(["prometheus", *flags, f"--web.listen-address={web}"], cwd=folder):
        yield lambda path: json.loads(get(f"http://{web}/api/v1/{path}") or "{}").get("data", {})


@needs("mosquitto")
def test_rows_published_while_the_service_is_down_or_twice_are_learned_once(pump, tmp_path):
    (tmp_path / "rank-pumps.sh").write_text(recipe("rank-pumps.sh"))
    messages = [
        {"pump": f"p{i % 2}", "seq": i // 2, "time": i, **row} for i, row in enumerate(pump[:300])
    ]
    scores = tmp_path / "scores.csv"

    def serve_until(row, meanwhile):
        variables = {**os.environ, "PATH": PATH, "BROKER": broker.address, "METRICS_PORT": "0"}
        with running(["bash", "rank-pumps.sh"], cwd=tmp_path, env=variables) as service:
            eventually(lambda: "subscribed" in service.line("err"))
            broker.publish("plant/pumps/a", meanwhile)
            eventually(lambda: f"\n{row}," in scores.read_text())
            service.process.terminate()
            assert service.process.wait() == 0

    with serving(tmp_path) as broker:
        serve_until(100, messages[:100])
        broker.publish("plant/pumps/a", messages[80:200])
        serve_until(300, messages[150:])

    assert inspect(tmp_path / "pumps.state")["model"]["learned"] == 300
    listed = pairstream("top", tmp_path / "pumps.state").rows
    assert [key["last_sequence"] for key in listed] == ["149", "149"]
    roles = ["--target", "y", "--key", "pump", "--sequence", "seq", "--time", "time"]
    served = parse_csv(scores.read_text())
    assert served == pairstream("run", *roles, stdin=to_jsonl(messages)).rows


@needs("prometheus")
def test_prometheus_scrapes_the_metrics_and_loads_the_alerts(pump, state, tmp_path):
    def value(name):
        return [
            float(series["value"][1]) for series in ask(f"query?query={name}").get("result", [])
        ]

    with running(command("run", "--target", "y", "--state", state, "--metrics", 0)) as live:
        url = metrics_url(live)
        live.send(to_csv(pump) + "bad\n")
        with prometheus_on(url, tmp_path) as ask:
            eventually(lambda: value("pairstream_rows_total") == [len(pump) + 1])
            eventually(lambda: value("pairstream_checkpoint_age_seconds"))
            saved = eventually(lambda: (now := inspect(state))["rejected"] and now)
            assert value("pairstream_bad_rows_total") == [1]
            assert value("pairstream_drifts_total") == [saved["drifts"]]
            assert value("pairstream_rolling_concordance") == pytest.approx(
                [saved["model"]["rolling_concordance"]]
            )
            assert sorted(value("pairstream_convergence_state")) == [0, 0, 1]
            rules = ask("rules")["groups"][0]["rules"]
            names = ask("label/__name__/values")
    used = set(re.findall(r"pairstream_\w+", " ".join(rule["query"] for rule in rules)))
    assert used and used <= set(names)


def test_metrics_stay_on_loopback_and_hold_nothing_from_the_input():
    rows = [{"key": f"secret{i}", **dict.fromkeys(AWKWARD_NAMES, i % 3)} for i in range(5)]
    with running(command("watch", "--key", "key", "--metrics", 0)) as live:
        url = metrics_url(live)
        assert url.startswith("http://127.0.0.1:")
        live.send(to_csv(rows))
        page = eventually(lambda: "pairstream_keys 5" in (text := get(url)) and text)
        assert not any(word in page for word in ("secret", "script", "1+1"))
        port = url.split("/")[2].split(":")[1]
        assert "cannot listen" in pairstream("watch", "--metrics", port, status=1).err


def test_counters_never_fall_across_a_kill(pump, state):
    run = command("run", "--target", "y", "--state", state, "--metrics", 0)
    with running(run) as live:
        url = metrics_url(live)
        live.send(to_csv(pump))
        eventually(lambda: shown(url, "rows_total") == [len(pump)])
    with running(run) as live:
        url = metrics_url(live)
        assert eventually(lambda: shown(url, "rows_total")) == [len(pump)]


def test_the_counter_of_replays_starts_from_zero_after_a_kill(pump, state):
    rows = [{"seq": i, **row} for i, row in enumerate(pump[:100])]
    run = command("watch", "--sequence", "seq", "--state", state, "--metrics", 0)
    for _ in range(2):
        with running(run) as live:
            url = metrics_url(live)
            assert eventually(lambda url=url: shown(url, "replayed_rows_total")) == [0]
            live.send(to_csv(rows + rows[-40:]))
            eventually(lambda url=url: shown(url, "replayed_rows_total") >= [40])
            assert shown(url, "rows_total") == [100]


def test_an_outcome_that_comes_after_its_row_is_counted_as_dropped_while_the_feed_runs():
    readings = [{"time": t, "tag": "x", "value": t % 3} for t in range(20)]
    roles = ("--time", "time", "--tag", "tag", "--value", "value", "--target", "y")
    with running(command("run", *roles, "--metrics", 0)) as live:
        url = metrics_url(live)
        live.send(to_jsonl([*readings, {"time": 2, "tag": "y", "value": 1}]))
        assert eventually(lambda: shown(url, "dropped_readings_total") == [1])


def test_the_gauge_of_alerts_counts_the_keys_that_stay_high():
    def rows(count, levels):
        return [
            {"key": key, "x": (x := level + noise.random()), "y": int(x > noise.gauss(0.5, 0.2))}
            for _ in range(count)
            for key, level in enumerate(levels)
        ]

    noise = random.Random(1)
    healthy = [0] * 40
    options = ("--target", "y", "--key", "key", "--alert-above", 0.9, "--no-history")
    with running(command("run", *options, "--metrics", 0)) as live:
        url = metrics_url(live)
        sent = 0
        for levels, alerts in ((healthy, 0), ([1, 1, *healthy[2:]], 2), (healthy, 0)):
            live.send(to_jsonl(more := rows(60, levels)))
            sent += len(more)
            eventually(lambda sent=sent: shown(url, "rows_total") == [sent])
            assert shown(url, "alerting_keys") == [alerts]


@pytest.mark.parametrize("address", ["65536", "host", "a,b:80", "http://host:80", "[::1]"])
def test_a_bad_address_for_metrics_is_bad_usage(address):
    assert "HOST:PORT" in pairstream("watch", "--metrics", address, status=2).err


@needs("prometheus")
def test_a_fault_that_comes_back_fires_the_alert(tmp_path):
    noise = random.Random(1)

    def send(healthy, faulty):
        offsets = [0] * healthy + [8] * faulty
        live.send(to_jsonl({"a": noise.gauss(x, 1), "b": noise.gauss(0, 1)} for x in offsets))

    with running(command("watch", "--metrics", 0)) as live:
        url = metrics_url(live)
        send(10_000, 500)
        send(9_500, 0)
        eventually(lambda: shown(url, "rows_total") == [20_000])
        # Prometheus starts after the first fault, so only the second can fire the alert.
        with prometheus_on(url, tmp_path) as ask:
            eventually(lambda: ask("query?query=pairstream_repeats_total").get("result"))
            assert ask("alerts")["alerts"] == []
            send(0, 500)
            send(1_000, 0)
            (alert,) = eventually(lambda: ask("alerts")["alerts"])
        assert (alert["labels"]["alertname"], alert["state"]) == ("SensorsDrifted", "firing")
        assert shown(url, "drifts_total") == shown(url, "repeats_total") == [1]
