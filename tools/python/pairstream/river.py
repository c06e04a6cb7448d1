"""The ranker, the regressor and the drift and anomaly monitors as River estimators.

As usual in River, a feature that a row lacks is missing, and a new one is added when a row that
has it is learned from. The parameters are the options of the pairstream class of the same kind,
and `model` is the object of that class.
"""

import math
from collections.abc import Mapping, Sequence
from typing import Any, Generic, TypeVar

from river import base

from . import _convert, _core
from .errors import InvalidInput
from .types import Event

__all__ = ["AnomalyDetector", "DriftDetector", "Ranker", "Regressor"]

Features = Mapping[Any, Any]
Model = TypeVar("Model", _core.Ranker, _core.Regressor, _core.DriftMonitor, _core.AnomalyMonitor)


class _Growing(Generic[Model]):
    """Holds a model whose columns are the features seen so far."""

    model: Model

    def _start(self, kind: type[Model], options: Mapping[str, Any]) -> None:
        # One unnamed column is a placeholder until there are features.
        self.model = kind(1, **{name: v for name, v in options.items() if v is not None})
        self._absent: dict[str, None] = {}
        # The features' own keys in the order of the columns, if any is not a str.
        self._keys: dict[Any, None] = {}

    def _learn(self, x: Features, *outcome: Any) -> Any:
        if x.keys() != (self._keys or self._absent).keys():
            self._add_features(x)
        model: Any = self.model
        return model.update(self._whole(x), *outcome)

    def _whole(self, x: Features) -> Any:
        """`x` as the model takes it: with every known feature, and str keys."""
        if not self._absent:
            return math.nan
        if self._keys and x.keys() == self._keys.keys():
            return [x[key] for key in self._keys]
        return x if x.keys() == self._absent.keys() else self._absent | _named(x)

    def _first_model(self, features: list[str]) -> Model:
        return type(self.model)(features, **self.model.options)

    def _add_features(self, x: Features) -> None:
        named = _named(x)
        added: list[str] = sorted(named.keys() - self._absent.keys())
        if not added:
            return
        _convert.row(named, tuple(added), len(added))  # A feature that is text adds no column.
        if self._absent:
            self.model.change_columns([*self._absent, *added])
        else:
            self.model = self._first_model(added)
        own_keys: dict[str, Any] = _named({key: key for key in x})
        ordered = [*(self._keys or self._absent), *(own_keys[name] for name in added)]
        self._absent |= dict.fromkeys(added)
        self._keys = {} if ordered == list(self._absent) else dict.fromkeys(ordered)


def _named(x: Features) -> dict[str, Any]:
    return {name if isinstance(name, str) else f"<{name}>": value for name, value in x.items()}


class _Learner(_Growing[Model], base.Regressor):
    _kind: type[Model]

    def __init__(
        self,
        budget: int = 128,
        gamma: float | None = None,
        regularization: float | None = None,
        half_life: float | None = None,
        kernel: str = "gaussian",
        linear: bool = True,
        loss: str | None = None,
        seed: int | None = 1,
    ) -> None:
        self.budget = budget
        self.gamma = gamma
        self.regularization = regularization
        self.half_life = half_life
        self.kernel = kernel
        self.linear = linear
        self.loss = loss
        self.seed = seed
        self._start(self._kind, self._get_params())


class Ranker(_Learner[_core.Ranker]):
    """Orders rows by a binary, ordinal or real outcome, in fixed memory.

    What it predicts is a score: higher means a higher outcome, on a scale of its own.
    """

    _kind = _core.Ranker

    # Both try the row as it is, because comparing its keys would cost more than scoring it.
    def learn_one(self, x: Features, y: Any) -> None:
        if len(x) == len(self._absent) and not self._keys:
            try:
                self.model.update(x, y)
                return
            except InvalidInput:
                pass  # Its features differ, or the call below raises this again.
        self._learn(x, y)

    def predict_one(self, x: Features) -> float:
        if len(x) == len(self._absent) and not self._keys:
            try:
                return self.model.score(x)
            except InvalidInput:
                pass
        score: float = self.model.score(self._whole(x))
        return score

    def rank_one(self, x: Features) -> float:
        """The share of the stream that scores lower, from 0 to 1."""
        return self.model.rank_of_score(self.predict_one(x))


class Regressor(_Learner[_core.Regressor]):
    """Kernel regression in fixed memory. It predicts zero until it has seen an outcome."""

    _kind = _core.Regressor

    def learn_one(self, x: Features, y: Any) -> None:
        self._learn(x, y)

    def predict_one(self, x: Features) -> float:
        value: float = self.model.predict(self._whole(x)).item()
        return 0.0 if math.isnan(value) else value


class DriftDetector(_Growing[_core.DriftMonitor], base.DriftDetector, base.Estimator):
    """Detects changes in one reading, or a dict of them, even when rows depend on each other.

    `events` holds what the latest update raised, with the kind of drift and the sensors.
    """

    def __init__(self, false_alarm_rows: float = 1e6) -> None:
        super().__init__()
        self.false_alarm_rows = false_alarm_rows
        self.events: list[Event] = []
        self._start(_core.DriftMonitor, self._get_params())

    def update(self, x: float | Features) -> None:
        row = x if isinstance(x, dict | Mapping) else {"x": x}
        self.events = self._learn(row)
        self._drift_detected = any(event["type"] == "drift" for event in self.events)


class AnomalyDetector(_Growing[_core.AnomalyMonitor], base.AnomalyDetector):
    """Scores how unusual a row is, given the conditions, the other features and the rows before.

    A score is about 1 for an ordinary row, and at most 30. `given` names the features that are
    operating conditions, which the first row must have. `events` holds what the latest
    `learn_one` raised.
    """

    def __init__(
        self,
        anomaly_rows: float = 1e5,
        false_alarm_rows: float = 1e6,
        given: Sequence[Any] | None = None,
    ) -> None:
        self.anomaly_rows = anomaly_rows
        self.false_alarm_rows = false_alarm_rows
        self.given = given
        self.events: list[Event] = []
        self._start(_core.AnomalyMonitor, self._get_params() | {"given": None})

    def _first_model(self, features: list[str]) -> _core.AnomalyMonitor:
        options = self.model.options
        options["given"] = list(_named(dict.fromkeys(self.given or ())))
        return _core.AnomalyMonitor(features, **options)

    def learn_one(self, x: Features) -> None:
        self.events = self._learn(x).events

    def score_one(self, x: Features) -> float:
        return self.model.score(self._whole(x))
