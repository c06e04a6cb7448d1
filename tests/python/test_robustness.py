import numpy as np
import pairstream as ps
import pandas as pd
import pytest

FIXED = {"gamma": 0.25, "regularization": 0.01, "scaling": ([0, 0], [1, 1])}
MISLABELLED = 17


@pytest.fixture(scope="module")
def data():
    rng = np.random.default_rng(5)
    rows = rng.normal(size=(80, 2))
    rows[MISLABELLED] = 2, 0
    y = rows[:, 0] + rng.normal(0, 0.2, 80)
    y[MISLABELLED] = -5
    return pd.DataFrame(rows, columns=["a", "b"]), y


@pytest.fixture(scope="module")
def fit(data):
    return ps.ExactFit(*data, **FIXED)


def test_a_fit_takes_its_names_from_the_frame_and_goes_on_online(fit, data):
    assert fit.summary()["converged"]
    assert fit.shifted_risk() == pytest.approx(fit.shifted_risk(*data))
    assert fit.function()([1, 0], [-1, 0]) == pytest.approx(fit.compare({"b": 0, "a": 1}, [-1, 0]))
    pipeline = ps.Pipeline(["a", "b"])
    pipeline.adopt(fit.ranker())
    assert pipeline.score(data[0]) == pytest.approx(fit.score(data[0]), abs=1e-2)
    with pytest.raises(ps.InvalidInput, match="columns differ"):
        ps.Pipeline(["b", "a"]).adopt(fit.ranker())


def test_a_form_makes_it_a_pair_model(data):
    fit = ps.ExactFit(*data, form="antisymmetric", budget=12, **FIXED)
    expected = fit.compare([1, 0], [-1, 0])
    assert fit.pair_model().compare([1, 0], [-1, 0]) == pytest.approx(expected, abs=1e-2)


def test_the_influence_function_matches_a_small_reweighting(fit, data):
    rows, y = data
    share = 1e-5
    weights = np.full(80, (1 - share) / 80)
    weights[3] += share
    moved = fit.reweighted(weights).function() - fit.function()
    assert fit.influence(rows.iloc[3], y[3]).norm() == pytest.approx(moved.norm() / share, rel=1e-2)
    assert fit.derivative(rows[3:4], y[3:4]).norm() == pytest.approx(moved.norm() / share, rel=1e-2)


def test_the_bounds_hold_for_a_real_change(fit, data):
    weights = np.r_[np.zeros(8), np.ones(72)]
    moved = (fit.reweighted(weights).function() - fit.function()).norm()
    assert 0 < moved <= fit.stability_bound(*data, weights)
    assert moved <= fit.contamination_bound(0.1)


def test_a_mislabelled_row_pulls_hardest_and_is_held_responsible(fit):
    assert ps.strongest(fit.row_influence(), 1) == [MISLABELLED]
    assert fit.responsibility([2, 0]).argmin() == MISLABELLED
    assert fit.responsibility([0, 0], [2, 0]).argmax() == MISLABELLED


def test_a_bootstrap_interval_widens_with_its_level(fit):
    narrow, wide = (fit.bootstrap([1, 0], level=level, block_length=1) for level in (0.5, 0.99))
    assert narrow.estimate == pytest.approx(fit.score([1, 0]))
    assert wide.lower < narrow.lower < narrow.upper < wide.upper
    assert fit.bootstrap([1, 0], [0, 0]).estimate == pytest.approx(fit.compare([1, 0], [0, 0]))
