from datetime import UTC, datetime, timedelta

import numpy as np
import pairstream as ps
import pandas as pd
import pytest


def test_a_batch_gives_the_steps_of_the_loop(pump):
    times = pd.Series(pd.date_range("2024-03-01", periods=4000, freq="1500ms"))
    batched, looped = ps.Pipeline(pump.columns), ps.Pipeline(pump.columns)
    batch = batched.update(pump.readings, pump.outcomes, time=times)
    rows = zip(pump.readings, pump.outcomes, times, strict=True)
    steps = [looped.update(row, y, time=time) for row, y, time in rows]
    assert batch.scores.tolist() == [step.score for step in steps]
    assert batch.ranks.tolist() == [step.rank for step in steps]
    assert batch.events == [event for step in steps for event in step.events]
    assert batched.save() == looped.save()
    drift = next(event for event in batch.events if event["type"] == "drift")
    assert drift["sensors"][0] == pump.columns[0]
    assert drift["time"] == times[drift["row"] - 1].isoformat()
    assert steps[-1].row == looped.rows == looped.summary()["rows"] == 4000


def test_a_fleet_learns_from_failures_which_pumps_are_near_their_end():
    pumps = ps.simulate_fleet(20_000, machines=20)
    fleet = ps.Fleet(pumps.columns, learning="failures")
    steps = fleet.update(pumps.readings, key=pumps.keys, time=pumps.hours, status=pumps.statuses)
    assert ps.concordance(steps.scores[-5000:], -pumps.remaining_lives[-5000:]) > 0.7
    top = fleet.top(3)
    assert top[0]["score"] >= top[2]["score"] > fleet.top(1, lowest=True)[0]["score"]
    assert top[0] == fleet.key_summary(top[0]["key"])
    assert len(fleet.top(ended=True)) == len(set(pumps.keys)) > len(fleet.top())


def test_each_row_is_scored_by_the_model_of_its_key(rng):
    rows = rng.normal(size=(400, 1))
    fleet = ps.Fleet(1, model_per_key=True)
    fleet.update(rows, rows[:, 0], key="up")
    fleet.update(rows, -rows[:, 0], key="down")
    keys = pd.Series(["up", "up", "down", "new"], dtype="category")
    ranks = fleet.rank(np.full((4, 1), 2.0), keys)
    assert ranks[0] == ranks[1] == fleet.rank(2.0, "up") > 0.9
    assert ranks[2] == fleet.snapshot("down").rank(2.0) < 0.1
    assert np.isnan(ranks[3])
    assert fleet.snapshot("new") is None


def test_a_key_is_the_same_in_every_form():
    fleet = ps.Fleet(1)
    for key in (7, "7", 7.0, np.int32(7), [7], np.array([7.0]), pd.Series([7], dtype="Int64")):
        fleet.update([[1.0]], key=key)
    assert [(key["key"], key["rows"]) for key in fleet.top()] == [("7", 7)]
    assert 7 in fleet
    assert fleet.drop(7)
    assert 7 not in fleet


@pytest.mark.parametrize(
    ("labels", "words"),
    [
        ({}, "needs each row's key"),
        ({"key": ["a", None]}, "key is missing"),
        ({"key": ["a"]}, "key has 1 entries but there are 2 rows"),
        ({"key": [["a"], ["b"]]}, "key is"),
        ({"key": "\ud800"}, "not text"),
        ({"key": "a", "status": ["running", "broken"]}, "'broken' but must be one of running"),
        ({"key": "a", "sequence": [1, 2.5]}, "sequence is 2.5"),
        ({"key": "a", "sequence": [1, 2**63]}, "64 bits"),
        ({"key": "a", "clock": ["noon", "one"]}, "clock has dtype"),
    ],
)
def test_a_wrong_label_is_named_and_changes_nothing(labels, words):
    fleet = ps.Fleet(1)
    with pytest.raises(ps.InvalidInput, match=words):
        fleet.update([[1.0], [2.0]], **labels)
    assert fleet.rows == 0


def test_a_pipeline_does_not_mix_keys_silently():
    with pytest.raises(ps.InvalidInput, match="use a Fleet"):
        ps.Pipeline(1).update([1.0], key="pump")


@pytest.mark.parametrize("zone", [None, UTC])
@pytest.mark.parametrize("form", [list, pd.Series])
def test_a_datetime_is_the_clock_in_seconds(form, zone):
    times = [datetime(2024, 1, 1, tzinfo=zone) + timedelta(seconds=s) for s in (0, 59, 61, 62)]
    fleet = ps.Fleet(1, stale_time=60)
    events = fleet.update(np.zeros((4, 1)), key=list("abbb"), time=form(times)).events
    assert [(e["type"], e["key"], e["time"]) for e in events] == [
        ("stale", "a", times[3].isoformat())
    ]


def test_replayed_rows_are_skipped(pump):
    pipeline = ps.Pipeline(pump.columns)
    counters = 2**60 + np.arange(100)
    pipeline.update(pump.readings[:100], pump.outcomes[:100], sequence=counters)
    assert pipeline.update(pump.readings[99], pump.outcomes[99], sequence=2**60 + 99).replayed
    assert pipeline.rows == 100


def test_outcomes_may_come_late_under_an_id():
    pipeline = ps.Pipeline(1)
    pipeline.update([[1.0], [2.0], [3.0]], id=[1, 2, 3])
    pipeline.label(2, True)
    pipeline.update(None, 0, id=1)
    summary = pipeline.summary()
    assert (summary["labelled"], summary["pending"]) == (2, 1)


def test_a_censored_outcome_and_a_reset_reach_the_stream(pump):
    def fed(**labels):
        pipeline = ps.Pipeline(pump.columns)
        pipeline.update(pump.readings[:2500], pump.outcomes[:2500], **labels)
        return pipeline

    last = np.arange(2500) == 2499
    assert fed().drift_summary()["ready"]
    assert not fed(reset_baseline=last).drift_summary()["ready"]
    assert not fed(censored=True).score(pump.readings).any()


def test_a_frozen_pipeline_keeps_its_model(pump):
    pipeline = ps.Pipeline(pump.columns)
    pipeline.update(pump.readings[:300], pump.outcomes[:300])
    pipeline.frozen = True
    expected = pipeline.score(pump.readings)
    assert np.array_equal(pipeline.update(pump.readings, pump.outcomes).scores, expected)


def test_renamed_columns_keep_what_was_learned(rng):
    rows = rng.normal(size=(300, 2))
    pipeline = ps.Pipeline(["a", "b"], "y")
    pipeline.update(rows, rows[:, 0])
    expected = pipeline.score([1, 2])
    (event,) = pipeline.change_columns(["heat", "b"], {"a": "heat"})
    assert event["renamed"] == {"a": "heat"}
    assert pipeline.score({"b": 2, "heat": 1}) == expected
    assert (pipeline.columns, pipeline.target) == (("heat", "b"), "y")


def test_limits_change_and_idle_keys_go():
    fleet = ps.Fleet(1, stale_rows=1000)
    room = fleet.capacity
    fleet.set_limits(max_bytes=2**24)
    assert (fleet.capacity < room, fleet.options["stale_rows"]) == (True, 1000)
    fleet.update(np.zeros((10, 1)), key=["old"] + ["new"] * 9)
    assert [event["key"] for event in fleet.drop_idle(5)] == ["old"]
    assert fleet.convergence_summary("new")["rows"] == 9


def test_a_batch_gives_any_output_by_its_name(pump):
    steps = ps.Pipeline(pump.columns).update(pump.readings[:9], pump.outcomes[:9], outputs=["row"])
    assert steps.outputs["row"].tolist() == list(range(1, 10))
    scores, _, _ = steps
    assert steps.outputs["score"] is scores
    with pytest.raises(ps.InvalidOptions, match="no output 'rows'"):
        ps.Pipeline(pump.columns).update(pump.readings[:9], outputs=["rows"])


def test_answers_can_be_changed_one_at_a_time_on_a_running_stream(pump):
    pipeline = ps.Pipeline(pump.columns, alert_above=0.9)
    pipeline.update(pump.readings[:2000], pump.outcomes[:2000])
    assert not pipeline.update(pump.readings[2000]).reasons
    pipeline.set_answers(reasons=True)
    assert len(pipeline.update(pump.readings[2001]).shares) == len(pump.columns)
    assert pipeline.options["alert_above"] == 0.9
    with pytest.raises(ps.InvalidOptions, match="alert_above"):
        pipeline.set_answers(alert_above=2)
