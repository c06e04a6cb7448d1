"""Each method reaches the part of the library that it names."""

import numpy as np
import pairstream as ps
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score


def test_a_ranker_orders_rows_that_it_has_not_seen(rng):
    rows = rng.normal(size=(3000, 2))
    y = rows[:, 0] * rows[:, 1]
    ranker = ps.Ranker(2)
    ranker.update(rows[:2000], y[:2000])
    scores = ranker.score(rows[2000:])
    assert ps.concordance(scores, y[2000:]) > 0.85
    assert ranker.rank(rows[2000:]).mean() == pytest.approx(0.5, abs=0.05)
    assert ranker.rank(rows[2000]) == ranker.rank_of_score(scores[0])
    assert ranker.compare(rows[2000], rows[2001]) == scores[0] - scores[1]
    assert np.array_equal(ranker.compare(rows[2000:-1], rows[2001:]), -np.diff(scores))
    assert ranker.summary()["learned"] == 2000


def test_a_step_is_from_before_learning_and_a_snapshot_stays_there(pump):
    ranker = ps.Ranker(pump.columns)
    ranker.update(pump.readings[:500], pump.outcomes[:500])
    frozen, row = ranker.snapshot(), pump.readings[500]
    step = ranker.update(row, 1e3)
    assert (step.score, step.rank) == (frozen.score(row), frozen.rank(row))
    assert step.influence > 0
    ranker.update(pump.readings[501:600], pump.outcomes[501:600])
    assert ranker.score(row) != frozen.score(row)
    assert frozen.update(row, 1e3, censored=True).influence == 0  # No outcome is higher.


def test_a_ranker_learns_from_pairs(rng):
    a, b = np.sort(rng.normal(size=(2, 300, 1)), axis=0)
    ranker = ps.Ranker(1)
    ranker.update_pair(b, a)
    assert ranker.update_pair(1.0, -1.0).score > 0


def test_columns_change_by_name(rng):
    rows = rng.normal(size=(500, 2))
    ranker = ps.Ranker(["signal", "noise"])
    ranker.update(rows, rows[:, 0])
    ranker.change_columns(["new", "signal"])
    assert ranker.compare({"signal": 1, "new": None}, [None, -1]) > 1
    assert ps.Ranker.load(ranker.save(), ranker.columns).columns == ("new", "signal")
    with pytest.raises(ps.InvalidInput, match="3 columns are named but the checkpoint has 2"):
        ps.Ranker.load(ranker.save(), ["a", "b", "c"])


def test_a_pair_model_learns_rock_paper_scissors(rng):
    hands = np.eye(3)
    losers = rng.integers(3, size=600)
    model = ps.PairModel(3)
    model.update_pair(hands[(losers + 1) % 3], hands[losers], np.ones(600))
    assert (model.compare(hands[[1, 2, 0]], hands) > 1).all()
    assert model.update_pair(hands[0], hands[1], 0) < -1


def test_a_regressor_predicts_named_outputs(rng):
    x = pd.DataFrame(rng.uniform(-2, 2, size=(1500, 2)), columns=["u", "v"])
    y = pd.DataFrame({"sine": np.sin(x.u), "product": x.u * x.v})
    online = ps.Regressor(["u", "v"], ["sine", "product"])
    assert online.update(x, y[["product", "sine"]]).shape == (1500, 2)
    for model in (online, ps.Regressor.fit(x, y)):
        assert model.predict({"v": -1, "u": 1}) == pytest.approx([np.sin(1), -1], abs=0.1)
        assert np.abs(model.predict(x) - y).mean(axis=None) < 0.05


def test_a_conditional_embedding_gives_the_law_of_a_shifted_normal(rng):
    x = rng.uniform(-1, 1, size=(8000, 1))
    model = ps.ConditionalEmbedding(1, ["y"])
    model.update(x, 2 * x[:, 0] + rng.normal(size=8000))
    mean = model.expectation(0.5, lambda y: y[0])
    assert mean == pytest.approx(1, abs=0.15)
    assert (model.weights([[0.5]]) @ model.support()).item() == pytest.approx(mean, abs=1e-4)
    assert model.probability([[0.5]], lambda y: y[0] > 1) == pytest.approx([0.5], abs=0.1)
    assert model.probability_above(0.5, 2, "y") == pytest.approx(0.159, abs=0.05)
    assert model.quantile([[0.5]], 0.841) == pytest.approx([2], abs=0.25)
    with pytest.raises(ZeroDivisionError):
        model.expectation(0.5, lambda y: 1 / 0)


def test_a_forecaster_beats_the_last_value_on_a_cycle():
    readings = ps.simulate("logistic_map", 3000).readings
    model = ps.Forecaster(readings.shape[1])
    made = model.update(readings[:-1], key=7, clock=np.arange(2999))
    assert made.value.shape == made.lower.shape == readings[:-1].shape
    assert model.summary()["error_ratio"] < 0.5
    ahead = model.forecast("7")
    assert (ahead.lower < ahead.upper).all()
    assert np.array_equal(model.update(readings[-1], key=7).value, ahead.value)
    model.interrupt(7)
    assert model.summary()["gaps"] == 1
    assert model.drop(7)
    assert np.isnan(model.forecast(7).value).all()


def test_a_drift_names_its_sensor(pump):
    monitor = ps.DriftMonitor(pump.columns)
    monitor.learn(pump.readings[:1000])
    drift = next(e for e in monitor.update(pump.readings[1000:]) if e["type"] == "drift")
    assert drift["sensors"][0] == pump.columns[0]
    assert 2000 <= drift["row"] < 2500
    assert monitor.summary()["sensors"][pump.columns[0]]["state"] == "drifted"
    monitor.reset_baseline()
    assert monitor.summary()["at_baseline"]


@pytest.mark.parametrize(("process", "state"), [("ar", "converging"), ("trend", "not_converging")])
def test_the_convergence_check_tells_a_steady_stream_from_a_trend(process, state):
    stream = ps.simulate(process, 100_000)
    monitor = ps.ConvergenceMonitor(stream.columns)
    assert monitor.update(stream.readings)[-1]["state"] == monitor.summary()["state"] == state


def test_the_concept_monitor_sees_a_reversal(rng):
    monitor = ps.ConceptMonitor()
    scores = rng.uniform(size=6000)
    outcomes = np.where(np.arange(6000) < 5000, scores, -scores) + rng.normal(0, 0.1, 6000)
    events = [e for pair in zip(scores, outcomes, strict=True) for e in monitor.update(*pair)]
    assert [e["kind"] for e in events if e["type"] == "drift"] == ["concept"]
    assert monitor.summary()["drifts"] == 1


def test_the_influence_monitor_keeps_the_hardest_pull(rng):
    monitor = ps.InfluenceMonitor(top=1)
    for pull in rng.exponential(size=5000):
        monitor.update(pull)
    assert monitor.update(1e6, key="a long name " * 4, time=17)[0]["type"] == "influence"
    row = {"row": 5001, "influence": 1e6, "key": "a long name " * 4, "time": "17"}
    assert monitor.summary()["top"] == [row]


def test_mean_embeddings_merge_and_measure_distance(rng):
    rows = rng.normal(size=(1000, 2))
    whole, first, second, shifted = (ps.MeanEmbedding(["a", "b"]) for _ in range(4))
    for embedding, part in ((whole, rows), (first, rows[:300]), (second, rows[300:])):
        embedding.update(part)
    shifted.update(rows + 2)
    first.merge(second)
    assert first.rows == 1000
    assert first.mmd(whole) < 1e-5
    assert whole.mmd(shifted) == pytest.approx(np.linalg.norm(whole.mean() - shifted.mean()))
    assert whole.evaluate([0, 0]) > shifted.evaluate([0, 0])
    with pytest.raises(ps.InvalidInput, match="columns differ"):
        whole.merge(ps.MeanEmbedding(["b", "a"]))


def test_concordance_is_the_auc_for_two_classes(rng):
    y = rng.integers(2, size=500)
    scores = (y + rng.normal(size=500)).round(1)
    assert ps.concordance(scores, y) == pytest.approx(roc_auc_score(y, scores))
    assert ps.concordance([1, 2], [0, 0]) is None


def test_every_listed_loss_and_process_can_be_used():
    for loss in ps.losses():
        form = "symmetric" if "similarity" in loss else "antisymmetric"
        assert ps.PairModel(2, loss=loss, form=form).options["loss"].startswith(loss)
    assert all(len(ps.simulate(name, 5).readings) == 5 for name in ps.processes())
