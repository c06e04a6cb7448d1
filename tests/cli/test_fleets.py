from datetime import datetime, timedelta

import pytest
from harness import AWKWARD_NAMES, inspect, pairstream, simulated, to_csv, to_jsonl

FAILURES = ["run", "--key", "key", "--time", "time", "--status", "status"]


@pytest.fixture(scope="module")
def fleet():
    return simulated(8000, "--machines", 8, "--sensors", 3, process="fleet")


def dated(rows, spelling):
    start = datetime(2024, 3, 1)
    return [
        {**row, "time": f"{start + timedelta(hours=int(row['time'])):{spelling}}"} for row in rows
    ]


def test_a_fleet_learns_from_failures_and_top_lists_it(fleet, state):
    result = pairstream(*FAILURES, "--state", state, stdin=to_csv(fleet))
    assert result.out.startswith("row,score,rank,time,key\n")
    assert inspect(state)["model"]["concordance"] > 0.7
    ended = {row["key"] for row in fleet if row["status"]}
    latest = {row["key"]: row for row in result.rows if row["key"] not in ended}
    expected = sorted(latest.values(), key=lambda row: -float(row["score"]))
    listed = pairstream("top", state).rows
    assert [(row["key"], row["score"], row["last_time"]) for row in listed] == [
        (row["key"], row["score"], row["time"]) for row in expected
    ]
    assert pairstream("top", state, "--lowest", "--top", 2).rows == listed[:-3:-1]
    assert len(pairstream("top", state, "--ended").rows) == len(listed) + len(ended)


@pytest.mark.parametrize(
    "spelling",
    [
        "%Y-%m-%dT%H:%M:%S.%f+05:30",
        "%Y.%m.%d %H:%M",
        "%d.%m.%Y %H.%M.%S",
        "%b %d, %Y %I:%M %p",
        "%d %B %Y %H:%M UTC",
    ],
)
def test_time_to_failure_is_the_same_in_any_spelling_of_the_date(spelling, fleet):
    expected = pairstream(*FAILURES, stdin=to_csv(dated(fleet[:3000], "%Y-%m-%d %H:%M:%S"))).scores
    assert len(set(expected)) > 100
    assert pairstream(*FAILURES, stdin=to_csv(dated(fleet[:3000], spelling))).scores == expected


def test_a_date_that_begins_like_the_one_before_is_another_day():
    days = [("a", 1), ("b", 1), ("b", 1), ("b", 12), ("b", 12)]
    rows = [{"key": key, "time": f"2024-03-{day} 08:00", "x": 0.5} for key, day in days]
    watch = ["watch", "--key", "key", "--time", "time", "--stale-time", 86400]
    events = pairstream(*watch, stdin=to_csv(rows)).events
    assert [(event["type"], event["key"], event["row"]) for event in events] == [("stale", "a", 5)]


def test_an_ambiguous_date_asks_for_its_format_only_when_it_matters(fleet):
    text = to_csv(dated(fleet[:100], "%d/%m/%Y %H:%M"))
    assert "--date-format" in pairstream(*FAILURES, stdin=text, status=1).err
    pairstream(*FAILURES, "--date-format", "%d/%m/%Y", stdin=text)
    pairstream("watch", "--key", "key", "--time", "time", stdin=text)


def test_zones_count_and_a_garbled_time_is_a_bad_row():
    times = ["12:00:00Z", "17:30:00+05:30", "08:00:30-0400", "12:00:-5", *["1:01:01 PM +01"] * 2]
    rows = [
        {"key": i > 0, "time": f"2024-03-01 {time}", "a": i % 2} for i, time in enumerate(times)
    ]
    result = pairstream(
        "watch", "--key", "key", "--time", "time", "--stale-time", 60, stdin=to_csv(rows)
    )
    assert [(event["type"], event["time"][11:]) for event in result.events] == [
        ("stale", times[-1])
    ]
    assert "row 4" in result.err


def test_a_failure_counts_though_its_readings_are_bad_and_an_unknown_status_does_not(state):
    text = "key,a,status\np,1.5,\np,2.5,\np,3.5,exploded\np,inf,Failed\n"
    result = pairstream("run", "--key", "key", "--status", "status", "--state", state, stdin=text)
    assert "2 bad" in result.err
    assert inspect(state)["failures"] == 1


def test_a_model_per_key_scores_each_key_by_its_own_rule(state):
    rows = [
        {"key": k, "a": i % 11, "y": s * (i % 11)}
        for i in range(300)
        for k, s in (("up", 1), ("down", -1))
    ]
    pairstream(
        "run",
        "--target",
        "y",
        "--key",
        "key",
        "--model-per-key",
        "--state",
        state,
        stdin=to_csv(rows),
    )
    probe = "key,a\nup,1\nup,9\ndown,1\ndown,9\nnew,5\n"
    scores = pairstream("score", "--key", "key", "--state", state, stdin=probe).scores
    assert scores[0] < scores[1] and scores[2] > scores[3] and scores[4] is None
    assert "--key" in pairstream("score", "--state", state, stdin=probe, status=1).err


def test_outcomes_that_come_by_delay_or_by_id_are_learned(pump, tmp_path):
    def summary(name, text, *options):
        pairstream("run", "--target", "y", "--state", tmp_path / name, *options, stdin=text)
        return inspect(tmp_path / name)

    delayed = [{**row, "y": pump[i - 20]["y"] if i >= 20 else ""} for i, row in enumerate(pump)]
    by_delay = summary("delay", to_csv(delayed), "--label-delay", 20)
    messages = []
    for start in range(0, len(pump), 20):
        batch = list(enumerate(pump[start : start + 20], start))
        messages += [{"id": f"r{i}", **row, "y": None} for i, row in batch]
        messages += [{"id": f"r{i}", "y": row["y"]} for i, row in reversed(batch)]
    by_id = summary("id", to_jsonl(messages), "--id", "id")
    assert (by_delay["labelled"], by_delay["pending"]) == (len(pump) - 20, 20)
    assert (by_id["labelled"], by_id["watched"]) == (len(pump), len(pump))
    assert min(by_delay["model"]["concordance"], by_id["model"]["concordance"]) > 0.75
    assert summary("few", to_jsonl(messages), "--id", "id", "--max-pending", 5)["expired"] > 0


def test_stops_and_overhauls_raise_no_drift():
    rows = simulated(4000, "--sensors", 1, "--at", 3001, "--size", 8, process="independent")
    for index, row in enumerate(rows):
        row.update(off=2000 <= index < 2500, overhaul="x" if index == 3000 else "")
        if row["off"]:
            row[next(iter(row))] = -50.0

    def drifts(*options):
        events = pairstream("watch", "--ignore", "off", *options, stdin=to_csv(rows)).events
        return [event["row"] for event in events if event["type"] == "drift"]

    assert drifts("--reset", "overhaul")[0] < 2500
    assert drifts("--stopped", "off")[0] > 3000
    assert not drifts("--stopped", "off", "--reset", "overhaul")


@pytest.mark.parametrize(
    ("options", "kind"),
    [
        (["--stale-rows", 50], "stale"),
        (["--stale-time", 3600 * 50], "stale"),
        (["--drop-rows", 50], "dropped"),
    ],
)
def test_a_silent_key_gets_an_event(options, kind):
    rows = [{"key": "quiet" if i == 0 else "busy", "time": i, "a": i % 7} for i in range(200)]
    text = to_csv(dated(rows, "%Y-%m-%d %H:%M"))
    events = pairstream("watch", "--key", "key", "--time", "time", *options, stdin=text).events
    (event,) = (event for event in events if event["type"] == kind)
    assert event["key"] == "quiet"
    assert event["row"] >= 50


def test_past_the_memory_cap_new_keys_are_refused_by_name_and_old_ones_go_on():
    rows = [{"key": f"pump {i % 500}", "a": i % 7, "y": i % 2} for i in range(501)]
    result = pairstream(
        "run", "--target", "y", "--key", "key", "--max-memory", 2, stdin=to_csv(rows)
    )
    refused = result.scores.index(None)
    assert f"pump {refused}" in result.err
    assert result.scores[-1] is not None


def test_any_key_stays_text_and_names_no_file(state):
    keys = [*AWKWARD_NAMES, "../escape", "007", "7", "-5", "NA", " x "]
    text = to_jsonl({"key": key, "a": i % 3, "y": i % 2} for i, key in enumerate(keys))
    result = pairstream("run", "--target", "y", "--key", "key", "--state", state, stdin=text)
    shown = ["'=1+1" if key == "=1+1" else key for key in keys]
    assert [row["key"] for row in result.rows] == shown
    assert sorted(row["key"] for row in pairstream("top", state).rows) == sorted(shown)
    assert list(state.parent.iterdir()) == [state]


def test_idle_keys_are_dropped_while_new_ones_keep_coming(state):
    rows = [{"key": i // 5, "x": i % 7} for i in range(5000)]
    pairstream("watch", "--key", "key", "--drop-rows", 1000, "--state", state, stdin=to_csv(rows))
    assert inspect(state)["keys"] < 250
