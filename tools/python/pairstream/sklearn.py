"""The ranker, the regressor and the anomaly monitor as scikit-learn estimators. The parameters are
the options of the pairstream class of the same kind, and `model_` is the fitted one of those."""

import copy
from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, OutlierMixin, RegressorMixin
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted, validate_data

from . import _convert, _core
from .errors import InvalidInput, InvalidOptions
from .types import Floats

__all__ = ["OutlierDetector", "Ranker", "Regressor"]

_SEEDS = 2**31


class _Estimator(BaseEstimator):  # type: ignore[misc]
    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "model_")

    def _validated(self, X: Any, *, reset: bool, **checks: Any) -> Any:
        """scikit-learn's own checks, once a frame's columns are in the order that was fitted."""
        X = _convert.selected(X, None if reset else tuple(getattr(self, "feature_names_in_", ())))
        return validate_data(
            self, X, reset=reset, dtype=np.float64, ensure_all_finite="allow-nan", **checks
        )

    def _rows(self, X: Any) -> np.ndarray[tuple[int, int], Any]:
        check_is_fitted(self)
        return np.asarray(self._validated(X, reset=False))


class _Learner(_Estimator):
    def __init__(
        self,
        *,
        budget: int = 128,
        gamma: float | None = None,
        regularization: float | None = None,
        half_life: float | None = None,
        kernel: str = "gaussian",
        linear: bool = True,
        loss: str | None = None,
        random_state: Any = 1,
    ) -> None:
        self.budget = budget
        self.gamma = gamma
        self.regularization = regularization
        self.half_life = half_life
        self.kernel = kernel
        self.linear = linear
        self.loss = loss
        self.random_state = random_state

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        return tags

    def _options(self) -> dict[str, Any]:
        options = {name: value for name, value in self.get_params().items() if value is not None}
        options.pop("random_state", None)
        seed = self.random_state
        if not isinstance(seed, int | np.integer):
            seed = check_random_state(seed).randint(_SEEDS)
        return options | {"seed": seed}


class Ranker(_Learner):
    """Orders rows by a binary, ordinal or real `y`. NaN in `X` is a missing reading.

    `fit` finds the exact minimiser, and `partial_fit` continues learning, one row at a time.
    """

    model_: _core.Ranker

    def fit(self, X: Any, y: Any) -> Self:
        X, y = self._validated(X, y=y, reset=True, ensure_min_samples=2)
        self.model_ = _core.ExactFit(X, y, **self._options()).ranker()
        return self

    def partial_fit(self, X: Any, y: Any) -> Self:
        first = not self.__sklearn_is_fitted__()
        X, y = self._validated(X, y=y, reset=first)
        model = _core.Ranker(X.shape[1], **self._options()) if first else self.model_
        model.update(X, y)
        self.model_ = model
        return self

    def decision_function(self, X: Any) -> Floats:
        """Higher means a higher `y`."""
        rows = self._rows(X)
        return self.model_.score(rows)

    def predict(self, X: Any) -> Floats:
        """The rank of each row: the share of the training rows that score lower."""
        rows = self._rows(X)
        return self.model_.rank(rows)

    def score(self, X: Any, y: Any) -> float:
        """The concordance, which for a binary `y` is the AUC."""
        concordance = _core.concordance(self.decision_function(X), y)
        if concordance is None:
            raise InvalidInput("y has only one value, so there is no order to score")
        return concordance


class Regressor(RegressorMixin, _Learner):  # type: ignore[misc]
    """Predicts one output or several. NaN in `X` is a missing reading.

    `fit` finds the exact minimiser, and `partial_fit` continues learning, one row at a time.
    """

    model_: _core.Regressor

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.multi_output = True
        return tags

    def fit(self, X: Any, y: Any) -> Self:
        X, y = self._validated(X, y=y, reset=True, multi_output=True, y_numeric=True)
        self.model_ = _core.Regressor.fit(X, y, **self._options())
        self._output_shape = y.shape[1:]
        return self

    def partial_fit(self, X: Any, y: Any) -> Self:
        first = not self.__sklearn_is_fitted__()
        X, y = self._validated(X, y=y, reset=first, multi_output=True, y_numeric=True)
        model = _core.Regressor(X.shape[1], y[0].size, **self._options()) if first else self.model_
        model.update(X, y)
        self.model_, self._output_shape = model, y.shape[1:]
        return self

    def predict(self, X: Any) -> Floats:
        rows = self._rows(X)
        return self.model_.predict(rows).reshape(-1, *self._output_shape)


class OutlierDetector(OutlierMixin, _Estimator):  # type: ignore[misc]
    """Finds rows with unusual readings, or readings that the other columns do not explain.

    `fit` takes the rows in order. `score_samples` scores each row alone. `score_stream` also uses
    the preceding rows, which finds far smaller faults. As usual in scikit-learn, lower is more
    unusual. `contamination` is the share of the fitted rows that `predict` calls outliers, and
    `given` are the columns that are operating conditions, by name or position.
    """

    model_: _core.AnomalyMonitor

    def __init__(self, *, contamination: float = 0.01, given: Sequence[str | int] = ()) -> None:
        self.contamination = contamination
        self.given = given

    def fit(self, X: Any, y: Any = None) -> Self:
        self.__dict__.pop("model_", None)
        return self.partial_fit(X)

    def partial_fit(self, X: Any, y: Any = None) -> Self:
        """Continues learning, and sets the threshold from these rows."""
        if not 0 < self.contamination <= 0.5:
            raise InvalidOptions(
                f"contamination is {self.contamination} but must be above 0 and at most 0.5"
            )
        first = not self.__sklearn_is_fitted__()
        rows = np.asarray(self._validated(X, reset=first))
        if first:
            columns: Any = getattr(self, "feature_names_in_", rows.shape[1])
            self.model_ = _core.AnomalyMonitor(columns, given=self.given)
        self.model_.learn(rows)
        self.offset_ = np.quantile(-self.model_.score_alone(rows), self.contamination)
        return self

    def score_samples(self, X: Any) -> Floats:
        rows = self._rows(X)
        return -self.model_.score_alone(rows)

    def score_stream(self, X: Any) -> Floats:
        """Scores the rows as those that follow the fitted ones. The estimator stays as it is."""
        rows = self._rows(X)
        return -copy.copy(self.model_).update(rows).scores

    def decision_function(self, X: Any) -> Floats:
        """Negative for an outlier."""
        scores: Floats = self.score_samples(X) - self.offset_
        return scores

    def predict(self, X: Any) -> np.ndarray[Any, np.dtype[np.int64]]:
        """1 for an ordinary row, and -1 for an outlier."""
        return np.where(self.decision_function(X) < 0, -1, 1)
