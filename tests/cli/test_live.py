"""Feeds that cannot be read again: the journal, the broker, and the signals of a service."""

import json
import os
import re
import shutil
import signal
import subprocess

import pytest
from broker import PATH, serving, weather_a_storm
from harness import PATIENCE, command, eventually, inspect, pairstream, running, to_csv, to_jsonl

needs_broker = pytest.mark.skipif(not shutil.which("mosquitto", path=PATH), reason="no mosquitto")


def wait_for(live, text):
    while text not in (line := live.line("err")):
        assert line, f"it ended without saying {text!r}"


@pytest.mark.parametrize("form", [to_csv, to_jsonl])
def test_every_scored_row_outlives_a_kill(form, pump, state, tmp_path):
    run = ["run", "--target", "y", "--state", state]
    lines = form(pump).splitlines(keepends=True)
    saved, scored = (len(lines) - len(pump) + rows for rows in (100, 900))
    with running(command(*run)) as live:
        live.send("".join(lines[:saved]))
        eventually(lambda: state.exists() and inspect(state)["rows"] == 100)
        live.send("".join(lines[saved:scored]))
        assert any(line.startswith("900,") for line in iter(live.line, ""))
    checkpointed = inspect(state)["rows"]
    resumed = pairstream(*run, stdin=form(pump[900:]))

    unbroken = pairstream("run", "--target", "y", "--state", tmp_path / "other", stdin=form(pump))
    assert resumed.rows == unbroken.rows[checkpointed:]
    assert inspect(state) == inspect(tmp_path / "other")
    assert not list(tmp_path.glob("*.journal.*"))


def test_a_false_start_leaves_no_rows_to_be_learned_twice(pump, state):
    pairstream("run", "--target", "typo", "--state", state, stdin=to_csv(pump), status=2)
    pairstream("run", "--target", "y", "--state", state, stdin=to_csv(pump))
    assert inspect(state)["rows"] == len(pump)


def test_a_stop_is_prompt_with_the_output_blocked_and_loses_nothing(pump, state):
    run = ["run", "--target", "y", "--state", state]
    pipe = subprocess.PIPE
    with subprocess.Popen(command(*run), stdin=pipe, stdout=pipe, stderr=pipe) as process:
        process.stdin.write(to_csv(pump).encode())
        process.stdin.flush()
        eventually(lambda: list(state.parent.glob("*.journal.*")))
        process.terminate()
        assert process.wait(10) == 1
        assert b"blocked" in process.stderr.read()
    assert len(pairstream(*run, stdin=to_csv(pump[:1])).rows) == len(pump) + 1


def test_a_hangup_reopens_the_outputs_and_a_torn_line_is_ended(pump, tmp_path):
    scores = tmp_path / "scores.csv"
    scores.write_text("row,anomaly,sensor\n7,0.")
    with running(command("watch", "--target", "y", "--scores", scores)) as live:
        live.send(to_csv(pump[:10]))
        eventually(lambda: "\n10," in scores.read_text())
        assert "7,0.\n1," in scores.read_text()
        scores.rename(tmp_path / "old.csv")
        live.process.send_signal(signal.SIGHUP)
        eventually(scores.exists)
        live.send(to_csv(pump[10:11]).split("\n", 1)[1])
        assert live.close() == 0
    assert re.fullmatch(r"row,anomaly,sensor\n11,.*\n", scores.read_text())


def test_run_appends_its_scores_to_a_file_under_one_header(pump, state, tmp_path):
    scores = tmp_path / "scores.csv"
    for rows in (pump[:60], pump[60:100]):
        options = ("--target", "y", "--state", state, "--scores", scores)
        assert pairstream("run", *options, stdin=to_csv(rows)).out == ""
    assert scores.read_text() == pairstream("run", "--target", "y", stdin=to_csv(pump[:100])).out


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can give a file away")
def test_a_checkpoint_keeps_its_owner(pump, state):
    run = ["watch", "--state", state]
    pairstream(*run, stdin=to_csv(pump[:10]))
    os.chown(state, 1234, 4321)
    pairstream(*run, stdin=to_csv(pump[10:20]))
    assert (state.stat().st_uid, state.stat().st_gid) == (1234, 4321)


def test_a_dead_feed_goes_stale_by_the_wall_clock():
    with running(command("watch", "--key", "pump", "--silent-after", 0.5)) as live:
        assert json.loads(live.line()) == {"row": 0, "type": "stale", "last_seen": 0}
        live.send("pump,x\na,1\nb,2\n")
        assert [json.loads(live.line())["key"] for _ in "ab"] == ["a", "b"]


@needs_broker
def test_kills_failed_starts_and_broker_restarts_lose_and_repeat_nothing(tmp_path):
    storm = weather_a_storm(tmp_path, messages=20_000, kills=4, other_faults=2)
    assert (storm.learned, storm.unscored, storm.reused_numbers) == (storm.sent, 0, 0)
    assert storm.columns == ["a", "b"]


@needs_broker
def test_bare_numbers_become_rows_and_scores_are_published(tmp_path):
    with serving(tmp_path) as broker:
        topics = ["--topic", "plant/{key}/{tag}", "--publish", "out", "--every", 0.05]
        listen = broker.client("mosquitto_sub", "-t", "out/scores", "-c", "-i", "listener")
        subprocess.run([*listen, "-E"], check=True)
        with running(command("watch", "--mqtt", broker.address, *topics)) as live:
            wait_for(live, "subscribed")
            for value in range(12):
                broker.publish(f"plant/p7/{'flow' if value % 2 else 'level'}", [value])
            heard = subprocess.run([*listen, "-C", "1"], capture_output=True, timeout=PATIENCE)
    assert json.loads(heard.stdout).items() >= {"row": 1, "key": "p7"}.items()


@needs_broker
def test_tls_is_verified_and_the_password_comes_from_a_file(tmp_path):
    def certify(name):
        words = (
            "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=broker"
        )
        files = ["-keyout", tmp_path / f"{name}.key", "-out", tmp_path / f"{name}.pem"]
        names = ["-addext", "subjectAltName=IP:127.0.0.1"]
        subprocess.run([*words.split(), *names, *files], check=True, capture_output=True)

    certify("broker")
    certify("stranger")
    subprocess.run(
        ["mosquitto_passwd", "-c", "-b", tmp_path / "users", "plant", "secret"], check=True
    )
    (tmp_path / "password").write_text("secret\n")
    files = {"certfile": "broker.pem", "keyfile": "broker.key", "password_file": "users"}
    with serving(tmp_path, "".join(f"{k} {tmp_path / v}\n" for k, v in files.items())) as broker:
        watch = ["watch", "--mqtt", broker.address, "--topic", "#", "--mqtt-user", "plant"]
        password = ["--mqtt-password-file", tmp_path / "password"]
        trust = ["--tls-ca", tmp_path / "broker.pem"]
        distrust = ["--tls-ca", tmp_path / "stranger.pem"]
        assert "verif" in pairstream(*watch, *password, *distrust, status=1).err
        assert "not authorised" in pairstream(*watch, *trust, status=1).err
        with running(command(*watch, *password, *trust)) as live:
            wait_for(live, "subscribed")
