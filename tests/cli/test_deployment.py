"""Runs the recipes of docs/deployment.md as they stand, against real servers on loopback."""

import json
import os
import re
import shutil
import signal
import socket
import subprocess
import urllib.request
from contextlib import suppress

import pytest
from harness import (
    AWKWARD_NAMES,
    PROGRAM,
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

PATH = os.pathsep.join([str(PROGRAM.parent), os.environ["PATH"], "/usr/sbin"])


def needs(program):
    return pytest.mark.skipif(not shutil.which(program, path=PATH), reason=f"needs {program}")


def recipe(name):
    """The block of code whose first line is a comment with this file name."""
    page = (ROOT / "docs/deployment.md").read_text()
    return re.search(rf"```\w+\n(# {re.escape(name)}\n.*?)```", page, re.S)[1]


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


def get(url):
    """The page, or nothing while its server is not up."""
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with suppress(OSError), direct.open(url, timeout=5) as response:
        return response.read().decode()
    return ""


def metrics_url(live):
    return re.search(r"http://\S+", live.line("err"))[0]


@needs("mosquitto")
def test_rows_published_while_the_service_is_down_or_twice_are_learned_once(pump, tmp_path):
    port = free_port()
    (tmp_path / "broker.conf").write_text(
        f"listener {port} 127.0.0.1\nallow_anonymous true\nlog_type all\n"
    )
    (tmp_path / "rank-pumps.sh").write_text(recipe("rank-pumps.sh"))
    environment = {
        **os.environ,
        "PATH": PATH,
        "BROKER": "127.0.0.1",
        "BROKER_PORT": str(port),
        "METRICS_PORT": "0",
    }
    messages = [
        {"pump": f"p{i % 2}", "seq": i // 2, "time": i, **row} for i, row in enumerate(pump[:300])
    ]
    scores = tmp_path / "scores.csv"

    def publish(rows):
        arguments = ["-h", "127.0.0.1", "-p", str(port), "-q", "1", "-t", "plant/pumps/a", "-l"]
        subprocess.run(["mosquitto_pub", *arguments], input=to_jsonl(rows).encode(), check=True)

    def serve_until(row, meanwhile):
        options = {"cwd": tmp_path, "env": environment, "start_new_session": True}
        with running(["bash", "rank-pumps.sh"], **options) as service:
            try:
                eventually(lambda: "SUBACK to pairstream" in broker.line("err"))
                publish(meanwhile)
                eventually(lambda: scores.exists() and f"\n{row}," in scores.read_text())
            finally:
                os.killpg(service.process.pid, signal.SIGTERM)  # As systemd stops a service.
            assert any(
                "concordance" in line for line in list(iter(lambda: service.line("err"), ""))
            )

    with running(["mosquitto", "-c", tmp_path / "broker.conf"], env=environment) as broker:
        eventually(lambda: "running" in broker.line("err"))
        serve_until(100, messages[:100])
        publish(messages[80:200])
        serve_until(300, messages[150:])

    assert inspect(tmp_path / "pumps.state")["model"]["learned"] == 300
    roles = ["--target", "y", "--key", "pump", "--sequence", "seq", "--time", "time"]
    served = [row for row in parse_csv(scores.read_text()) if row["row"] != "row"]
    assert served == pairstream("run", *roles, stdin=to_jsonl(messages)).rows


@needs("prometheus")
def test_prometheus_scrapes_the_metrics_and_loads_the_alerts(pump, state, tmp_path):
    web = f"127.0.0.1:{free_port()}"

    def ask(path):
        return json.loads(get(f"http://{web}/api/v1/{path}") or "{}").get("data", {})

    def value(name):
        return [
            float(series["value"][1]) for series in ask(f"query?query={name}").get("result", [])
        ]

    with running(command("run", "--target", "y", "--state", state, "--metrics", 0)) as live:
        target = metrics_url(live).split("/")[2]
        config = recipe("prometheus.yml").replace("127.0.0.1:9464", target).replace("15s", "200ms")
        (tmp_path / "prometheus.yml").write_text(config)
        (tmp_path / "pairstream.rules.yml").write_text(recipe("pairstream.rules.yml"))
        live.send(to_csv(pump) + "bad\n")
        flags = [
            "--config.file=prometheus.yml",
            "--storage.tsdb.path=data",
            f"--web.listen-address={web}",
        ]
        with running(["prometheus", *flags], cwd=tmp_path):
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
