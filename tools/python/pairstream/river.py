"""The ranker, the regressor and the drift monitor as River estimators.

As is River's way, a feature that a row lacks is missing, and a new one is added when a row that
has it is learned from. The parameters are the options of the pairstream class of the same kind,
and `model` is the object of that class.
"""

import math
from collections.abc import Callable, Mapping
from typing import Any, Generic, TypeVar

from river import base

from . import _convert, _core
from .errors import InvalidInput
from .types import Event

__all__ = ["DriftDetector", "Ranker", "Regressor"]

Features = Mapping[Any, Any]
Model = TypeVar("Model", _core.Ranker, _core.Regressor, _core.DriftMonitor)


class _Growing(Generic[Model]):
    """Holds a model whose columns are the features that it has met."""

    model: Model

    def _start(self, kind: type[Model], options: Mapping[str, Any]) -> None:
        # One unnamed column stands in until there are features.
        self.model = kind(1, **{name: v for name, v in options.items() if v is not None})
        self._absent: dict[str, None] = {}

    def _learn(self, x: Features, *outcome: Any) -> Any:
        model: Any = self.model
        if len(x) == len(self._absent):
            try:
                return model.update(x, *outcome)
            except InvalidInput:
                pass  # Its features differ, or the call below raises this again.
        model = self._grown(_named(x))
        return model.update(self._whole(x), *outcome)

    def _ask(self, query: Callable[[Any], Any], x: Features) -> Any:
        if len(x) >= len(self._absent):
            try:
                return query(x)
            except InvalidInput:
                pass
        return query(self._whole(x))

    def _whole(self, x: Features) -> Any:
        """`x` as the model takes it: with every known feature, under a str."""
        return self._absent | _named(x) if self._absent else math.nan

    def _grown(self, named: dict[str, Any]) -> Model:
        added: list[str] = sorted(named.keys() - self._absent.keys())
        if added:
            _convert.row(named, tuple(added), len(added))  # A feature that is text adds no column.
            if self._absent:
                self.model.change_columns([*self._absent, *added])
            else:
                self.model = type(self.model)(added, **self.model.options)
            self._absent |= dict.fromkeys(added)
        return self.model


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

    def learn_one(self, x: Features, y: Any) -> None:
        self._learn(x, y)


class Ranker(_Learner[_core.Ranker]):
    """Orders rows by a binary, ordinal or real outcome, in fixed memory.

    What it predicts is a score: higher means a higher outcome, on a scale of its own.
    """

    _kind = _core.Ranker

    def predict_one(self, x: Features) -> float:
        score: float = self._ask(self.model.score, x)
        return score

    def rank_one(self, x: Features) -> float:
        """The share of the stream that scores lower, from 0 to 1."""
        return self.model.rank_of_score(self.predict_one(x))


class Regressor(_Learner[_core.Regressor]):
    """Kernel regression in fixed memory. It predicts zero until it has seen an outcome."""

    _kind = _core.Regressor

    def predict_one(self, x: Features) -> float:
        value: float = self._ask(self.model.predict, x).item()
        return 0.0 if math.isnan(value) else value


class DriftDetector(_Growing[_core.DriftMonitor], base.DriftDetector, base.Estimator):
    """Says when one reading, or a dict of them, changes, however much rows depend on each other.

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
