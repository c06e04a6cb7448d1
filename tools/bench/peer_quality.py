"""Hold-out concordance of the Python peers, on the streams and split of `ranker_quality`."""

import os
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd
import vowpalwabbit
from numpy.typing import NDArray
from river import linear_model, preprocessing
from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor

Array = NDArray[np.float64]
STREAMS = ["occupancy", "elec2", "noaa_weather", "skab_valve1", "cmapss_fd001"]


def is_binary(y: Array) -> bool:
    return len(np.unique(y)) == 2


def boosting(x: Array, y: Array, held_out: Array) -> Array:
    if is_binary(y):
        model = HistGradientBoostingClassifier(random_state=0).fit(x, y)
        return np.asarray(model.decision_function(held_out))
    return np.asarray(HistGradientBoostingRegressor(random_state=0).fit(x, y).predict(held_out))


def river_linear(x: Array, y: Array, held_out: Array) -> Array:
    binary = is_binary(y)
    linear = linear_model.LogisticRegression() if binary else linear_model.LinearRegression()
    model = preprocessing.StandardScaler() | linear
    for row, outcome in zip(x, y, strict=True):
        model.learn_one(dict(enumerate(row)), bool(outcome) if binary else outcome)
    rows = [dict(enumerate(row)) for row in held_out]
    return np.array(
        [model.predict_proba_one(r)[True] if binary else model.predict_one(r) for r in rows]
    )


def vowpal_wabbit(x: Array, y: Array, held_out: Array) -> Array:
    def features(row: Array) -> str:
        return "| " + " ".join(f"x{j}:{value}" for j, value in enumerate(row))

    binary = is_binary(y)
    model = vowpalwabbit.Workspace(loss_function="logistic" if binary else "squared", quiet=True)
    for row, outcome in zip(x, 2 * y - 1 if binary else y, strict=True):
        model.learn(f"{outcome} {features(row)}")
    return np.array([model.predict(features(row)) for row in held_out])


def holdout(path: Path, learner: Callable[[Array, Array, Array], Array]) -> float:
    frame = pd.read_csv(path, nrows=20_000).drop(columns=["key", "time"], errors="ignore")
    y = frame.pop("y").to_numpy(float)
    x = frame.to_numpy(float)
    learned = len(y) * 7 // 10
    scores = learner(x[:learned], y[:learned], x[learned:])
    order = np.sign(y[learned:, None] - y[learned:])
    agreement = order * np.sign(scores[:, None] - scores)
    return float(0.5 + agreement.sum() / np.abs(order).sum() / 2)


def main() -> None:
    folder = Path(os.environ.get("PAIRSTREAM_DATA", "../shared/data"))
    if not folder.is_dir():
        print("Skipped the real streams: set PAIRSTREAM_DATA to their folder.")
        return
    print("| hold-out concordance |", " | ".join(STREAMS), "| mean |\n" + "|---" * 7 + "|")
    for name, learner in {
        "scikit-learn boosting, batch": boosting,
        "River, scaler and linear model": river_linear,
        "Vowpal Wabbit, linear": vowpal_wabbit,
    }.items():
        values = [holdout(folder / f"{stream}.csv", learner) for stream in STREAMS]
        print(f"| {name} |", " | ".join(f"{v:.3f}" for v in values), f"| {np.mean(values):.4f} |")


if __name__ == "__main__":
    main()
