"""The jobs through Python, in one batch if they take one, beside River and scikit-learn."""

import time
from collections import deque
from collections.abc import Callable
from typing import Any

import krcf
import numpy as np
import pairstream as ps
from matrix.case import Case, Costs
from river import anomaly, drift, stats
from sklearn.kernel_approximation import Nystroem, RBFSampler
from sklearn.linear_model import LogisticRegression

RIVER_CALLS = 50_000
FOREST_ROWS = 1000
FOURIER_FEATURES = 64


def trained(case: Case) -> ps.Pipeline:
    pipeline = ps.Pipeline(case.shape.columns, **case.options)
    pipeline.update(case.x, case.y)
    return pipeline


def time_package(job: str, case: Case) -> Costs:
    x, y, d, options = case.x, case.y, case.shape.columns, case.options
    if job in ("score", "checkpoint"):
        model = trained(case)
        if job == "score":
            return {"Python": case.cost(lambda: model.score(x))}
        return {"Python": case.cost(lambda: ps.Pipeline.load(model.save()), whole=True)}
    if job == "tags":
        rows, columns, values = case.tags
        tags = np.array([f"x{j}" for j in range(d)], dtype=object)[columns]
        return {
            "Python": case.cost(
                lambda: ps.Pipeline(learning="none").update_tags(tags, values, clock=rows)
            )
        }
    rivals, first = x[::-1].copy(), x[:, 0]
    scores, pulls, outcomes = first.tolist(), (first**2).tolist(), y.tolist()
    calls: dict[str, Callable[[], object]] = {
        "ranker": lambda: ps.Ranker(d, **options).update(x, y),
        "pipeline": lambda: trained(case),
        "fleet": lambda: ps.Fleet(d, **options).update(x, y, key=case.keys),
        "reasons": lambda: ps.Pipeline(d, reasons=True, **options).update(x, y),
        "lives": lambda: ps.Fleet(d, learning="failures", **options).update(
            x, key=case.keys, status=case.failed
        ),
        "given": lambda: ps.Pipeline(d, learning="none", given=["x1"]).update(x),
        "watch": lambda: ps.Pipeline(d, learning="none").update(x),
        "pairs": lambda: ps.PairModel(d, **case.pair_options).update_pair(x, rivals, y),
        "regressor": lambda: ps.Regressor(d, **options).update(x, y),
        "forecaster": lambda: ps.Forecaster(d, **options).update(x),
        "anomaly": lambda: ps.AnomalyMonitor(d).update(x),
        "drift": lambda: ps.DriftMonitor(d).update(x),
        "convergence": lambda: ps.ConvergenceMonitor(d).update(x),
        "concept": lambda: deque(map(ps.ConceptMonitor().update, scores, outcomes), 0),
        "influence": lambda: deque(map(ps.InfluenceMonitor().update, pulls), 0),
        "fit": lambda: ps.ExactFit(x, y, **options),
        "explain": lambda: ps.ExactFit(x, y, **options).row_influence(),
    }
    return {"Python": case.cost(calls[job])} if job in calls else {}


def river_cost(make: Callable[[], Any], columns: Any) -> float:
    """Nanoseconds a row with one detector for each column, on the stream's first readings."""
    rows = columns[: max(RIVER_CALLS // columns.shape[1], 1)].tolist()
    updates = [make().update for _ in rows[0]]
    start = time.thread_time()
    for row in rows:
        for update, value in zip(updates, row, strict=True):
            update(value)
    return 1e9 * (time.thread_time() - start) / len(rows)


def half_space_cost(readings: Any) -> float:
    """It needs readings between 0 and 1, and scores nothing until its first window is full."""
    forest = anomaly.HalfSpaceTrees(seed=1)
    first = readings[:FOREST_ROWS]
    rows = [dict(enumerate(row)) for row in ((first - first.min()) / np.ptp(first)).tolist()]
    forest.learn_one(rows[0])  # This builds the trees.
    start = time.thread_time()
    for row in rows:
        forest.score_one(row)
        forest.learn_one(row)
    return 1e9 * (time.thread_time() - start) / len(rows)


def cut_forest_cost(readings: Any) -> float:
    forest = krcf.RandomCutForest(
        {"dimensions": readings.shape[1], "shingle_size": 1, "random_seed": 1}
    )
    rows = readings[:FOREST_ROWS].tolist()
    start = time.thread_time()
    for row in rows:
        forest.score(row)
        forest.update(row)
    return 1e9 * (time.thread_time() - start) / len(rows)


def nystroem(case: Case, explain: bool) -> None:
    """A kernel logistic regression with as many centres, and then each row's Cook's distance."""
    centres = min(case.shape.budget, case.shape.rows)
    mapping = Nystroem(gamma=0.5 / case.shape.columns, n_components=centres, random_state=0)
    features = mapping.fit_transform(case.x)
    model = LogisticRegression(max_iter=1000).fit(features, case.y)
    if explain:
        chance = model.predict_proba(features)[:, 1]
        hessian = (features.T * (chance * (1 - chance))) @ features + np.eye(centres)
        leverage = np.einsum("ij,ij->i", features @ np.linalg.inv(hessian), features)
        leverage *= (chance - (case.y > 0)) ** 2


def time_python_peers(job: str, case: Case) -> Costs:
    first = case.x[:, :1]
    match job:
        case "drift" | "watch" | "given" | "tags":
            detectors = (drift.ADWIN, drift.PageHinkley)
            return {f"River {kind.__name__}": river_cost(kind, case.x) for kind in detectors}
        case "anomaly":
            return {
                "River HalfSpaceTrees": half_space_cost(case.x),
                "krcf": cut_forest_cost(case.x),
            }
        case "convergence":
            waves = RBFSampler(n_components=FOURIER_FEATURES, random_state=0).fit(case.x)
            return {"scikit-learn RBFSampler": case.cost(lambda: waves.transform(case.x).mean(0))}
        case "concept":
            return {"River DDM": river_cost(drift.binary.DDM, first * case.y[:, None] < 0)}
        case "influence":
            return {"River Quantile": river_cost(lambda: stats.Quantile(0.999), first**2)}
        case "fit" | "explain":
            return {"scikit-learn Nystroem": case.cost(lambda: nystroem(case, job == "explain"))}
    return {}
