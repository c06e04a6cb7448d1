import os
from collections.abc import Callable, Mapping, Sequence
from typing import Any, SupportsFloat, SupportsIndex, Unpack, overload

import pairstream.types

def version() -> str: ...
def losses() -> list[str]:
    """The names of the built-in pairwise losses."""

def checkpoint_kind(data: bytes | bytearray | memoryview) -> str:
    """The kind of object that a checkpoint holds, such as 'ranker'."""

def read_checkpoint(path: str | os.PathLike[str]) -> bytes: ...
def write_checkpoint(path: str | os.PathLike[str], data: bytes) -> None: ...

class RankerStep:
    """What a ranker made of a row, before it learned."""

    @property
    def score(self) -> float: ...
    @property
    def rank(self) -> float: ...
    @property
    def influence(self) -> float:
        """The row's pull on the model."""

    @property
    def concordance(self) -> float:
        """
        The share of the row's pairs that the score ordered rightly; NaN if it had none.
        """

    @property
    def pair_share(self) -> float:
        """The share of the stream that the row can be paired with."""

    def __repr__(self) -> str: ...

class Ranker:
    """Orders rows by outcome, learning one row at a time in fixed memory."""

    def __init__(
        self, columns: pairstream.types.Columns, **options: Unpack[pairstream.types.RankerOptions]
    ) -> None: ...
    @property
    def columns(self) -> tuple[str, ...] | None:
        """The names that dicts and frames are matched by, if it has any."""

    @property
    def dimension(self) -> int:
        """The number of readings in a row."""

    @property
    def options(self) -> dict[str, Any]:
        """Every option, as the keywords that would build it again."""

    def save(self) -> bytes:
        """The checkpoint, which the other interfaces can open too."""

    def reset(self) -> None:
        """Forgets every row, and keeps the columns and options."""

    @staticmethod
    def load(
        data: bytes | bytearray | memoryview, columns: pairstream.types.Columns | None = None
    ) -> Ranker:
        """Resumes from save(). These bytes hold no names; a pickle does."""

    def __getstate__(self) -> tuple[bytes, object, object]: ...
    def __setstate__(self, arg: tuple[bytes, object, object], /) -> None: ...
    def __repr__(self) -> str: ...
    @overload
    def update(
        self, row: pairstream.types.Row, outcome: SupportsFloat | None, *, censored: bool = False
    ) -> RankerStep:
        """
        Scores the row, then learns from it unless its outcome is missing.

        A censored outcome is only known to be that value or less. A batch returns the scores.
        """

    @overload
    def update(
        self, rows: pairstream.types.Rows, outcome: pairstream.types.Numbers
    ) -> pairstream.types.Floats: ...
    @overload
    def update_pair(self, higher: pairstream.types.Row, lower: pairstream.types.Row) -> RankerStep:
        """
        Learns that `higher` outranks `lower`. One ranker learns from rows or from pairs.
        """

    @overload
    def update_pair(self, higher: pairstream.types.Rows, lower: pairstream.types.Rows) -> None: ...
    @overload
    def score(self, row: pairstream.types.Row) -> float:
        """Higher means a higher outcome; zero is the stream's mean."""

    @overload
    def score(self, rows: pairstream.types.Rows) -> pairstream.types.Floats: ...
    @overload
    def rank(self, row: pairstream.types.Row) -> float:
        """The share of the stream that scores lower, from 0 to 1."""

    @overload
    def rank(self, rows: pairstream.types.Rows) -> pairstream.types.Floats: ...
    def rank_of_score(self, score: float) -> float: ...
    @overload
    def compare(self, a: pairstream.types.Row, b: pairstream.types.Row) -> float:
        """
        score(a) - score(b). Under the logistic loss, the log-odds that `a` wins.
        """

    @overload
    def compare(
        self, a: pairstream.types.Rows, b: pairstream.types.Rows
    ) -> pairstream.types.Floats: ...
    def snapshot(self) -> Ranker:
        """
        A copy, which other threads can score without waiting for this one to learn.
        """

    def change_columns(self, columns: pairstream.types.Columns) -> None:
        """
        Adds, retires or reorders sensors by name. Those that stay keep their past.
        """

    def summary(self) -> dict[str, Any]:
        """What it has made of its rows so far."""

class PairModel:
    """
    Learns a function of two rows: preferences that need not be transitive, or similarity.
    """

    def __init__(
        self,
        columns: pairstream.types.Columns,
        **options: Unpack[pairstream.types.PairModelOptions],
    ) -> None: ...
    @property
    def columns(self) -> tuple[str, ...] | None:
        """The names that dicts and frames are matched by, if it has any."""

    @property
    def dimension(self) -> int:
        """The number of readings in a row."""

    @property
    def options(self) -> dict[str, Any]:
        """Every option, as the keywords that would build it again."""

    def save(self) -> bytes:
        """The checkpoint, which the other interfaces can open too."""

    def reset(self) -> None:
        """Forgets every row, and keeps the columns and options."""

    @staticmethod
    def load(
        data: bytes | bytearray | memoryview, columns: pairstream.types.Columns | None = None
    ) -> PairModel:
        """Resumes from save(). These bytes hold no names; a pickle does."""

    def __getstate__(self) -> tuple[bytes, object, object]: ...
    def __setstate__(self, arg: tuple[bytes, object, object], /) -> None: ...
    def __repr__(self) -> str: ...
    @overload
    def update(self, row: pairstream.types.Row, outcome: SupportsFloat | None) -> None:
        """Pairs the row with earlier ones, and learns from those pairs."""

    @overload
    def update(self, rows: pairstream.types.Rows, outcome: pairstream.types.Numbers) -> None: ...
    @overload
    def update_pair(
        self, a: pairstream.types.Row, b: pairstream.types.Row, outcome: SupportsFloat | None = 1
    ) -> float:
        """
        Learns from one pair, and returns compare(a, b) from before it did.

        A positive outcome says that `a` wins, or that the two are alike.
        """

    @overload
    def update_pair(
        self, a: pairstream.types.Rows, b: pairstream.types.Rows, outcome: pairstream.types.Numbers
    ) -> pairstream.types.Floats: ...
    @overload
    def compare(self, a: pairstream.types.Row, b: pairstream.types.Row) -> float:
        """
        Under a logistic loss, the log-odds that `a` wins or that they are alike.
        """

    @overload
    def compare(
        self, a: pairstream.types.Rows, b: pairstream.types.Rows
    ) -> pairstream.types.Floats: ...
    def snapshot(self) -> PairModel:
        """
        A copy, which other threads can score without waiting for this one to learn.
        """

    def change_columns(self, columns: pairstream.types.Columns) -> None:
        """
        Adds, retires or reorders sensors by name. Those that stay keep their past.
        """

    def summary(self) -> dict[str, Any]:
        """What it has made of its rows so far."""

class Regressor:
    """
    Predicts a vector of outputs from a row, learning one row at a time in fixed memory.
    """

    def __init__(
        self,
        columns: pairstream.types.Columns,
        outputs: pairstream.types.Columns = 1,
        **options: Unpack[pairstream.types.RegressorOptions],
    ) -> None: ...
    @property
    def columns(self) -> tuple[str, ...] | None:
        """The names that dicts and frames are matched by, if it has any."""

    @property
    def dimension(self) -> int:
        """The number of readings in a row."""

    @property
    def options(self) -> dict[str, Any]:
        """Every option, as the keywords that would build it again."""

    def save(self) -> bytes:
        """The checkpoint, which the other interfaces can open too."""

    def reset(self) -> None:
        """Forgets every row, and keeps the columns and options."""

    @staticmethod
    def load(
        data: bytes | bytearray | memoryview,
        columns: pairstream.types.Columns | None = None,
        outputs: pairstream.types.Columns | None = None,
    ) -> Regressor:
        """Resumes from save(). These bytes hold no names; a pickle does."""

    def __getstate__(self) -> tuple[bytes, object, object]: ...
    def __setstate__(self, arg: tuple[bytes, object, object], /) -> None: ...
    def __repr__(self) -> str: ...
    @staticmethod
    def fit(
        rows: pairstream.types.Rows,
        output: pairstream.types.Rows | pairstream.types.Numbers,
        **options: Unpack[pairstream.types.RegressorOptions],
    ) -> Regressor:
        """The exact minimiser over these rows. It can go on learning."""

    @overload
    def update(
        self, row: pairstream.types.Row, output: pairstream.types.Row | None
    ) -> pairstream.types.Floats:
        """Learns from the row, and returns what predict() gave just before."""

    @overload
    def update(
        self, rows: pairstream.types.Rows, output: pairstream.types.Rows | pairstream.types.Numbers
    ) -> pairstream.types.Floats: ...
    @overload
    def predict(self, row: pairstream.types.Row) -> pairstream.types.Floats:
        """One value for each output: NaN for an output that has yet to be seen."""

    @overload
    def predict(self, rows: pairstream.types.Rows) -> pairstream.types.Floats: ...
    def change_columns(self, columns: pairstream.types.Columns) -> None:
        """
        Adds, retires or reorders sensors by name. Those that stay keep their past.
        """

    def summary(self) -> dict[str, Any]:
        """What it has made of its rows so far."""

class ConditionalEmbedding:
    """
    The law of an output given an input, learned one row at a time in fixed memory.
    """

    def __init__(
        self,
        columns: pairstream.types.Columns,
        outputs: pairstream.types.Columns = 1,
        **options: Unpack[pairstream.types.ConditionalEmbeddingOptions],
    ) -> None: ...
    @property
    def columns(self) -> tuple[str, ...] | None:
        """The names that dicts and frames are matched by, if it has any."""

    @property
    def dimension(self) -> int:
        """The number of readings in a row."""

    @property
    def options(self) -> dict[str, Any]:
        """Every option, as the keywords that would build it again."""

    def save(self) -> bytes:
        """The checkpoint, which the other interfaces can open too."""

    def reset(self) -> None:
        """Forgets every row, and keeps the columns and options."""

    @staticmethod
    def load(
        data: bytes | bytearray | memoryview,
        columns: pairstream.types.Columns | None = None,
        outputs: pairstream.types.Columns | None = None,
    ) -> ConditionalEmbedding:
        """Resumes from save(). These bytes hold no names; a pickle does."""

    def __getstate__(self) -> tuple[bytes, object, object]: ...
    def __setstate__(self, arg: tuple[bytes, object, object], /) -> None: ...
    def __repr__(self) -> str: ...
    @overload
    def update(self, row: pairstream.types.Row, output: pairstream.types.Row | None) -> None:
        """Learns from the row, unless its output is missing."""

    @overload
    def update(
        self, rows: pairstream.types.Rows, output: pairstream.types.Rows | pairstream.types.Numbers
    ) -> None: ...
    @overload
    def expectation(
        self, row: pairstream.types.Row, function: Callable[[pairstream.types.Floats], Any]
    ) -> float:
        """
        E[function(y) | row]. The function is called once for each support output.
        """

    @overload
    def expectation(
        self, rows: pairstream.types.Rows, function: Callable[[pairstream.types.Floats], Any]
    ) -> pairstream.types.Floats: ...
    @overload
    def probability(
        self, row: pairstream.types.Row, event: Callable[[pairstream.types.Floats], Any]
    ) -> float:
        """P(event(y) | row), from 0 to 1."""

    @overload
    def probability(
        self, rows: pairstream.types.Rows, event: Callable[[pairstream.types.Floats], Any]
    ) -> pairstream.types.Floats: ...
    @overload
    def probability_above(
        self, row: pairstream.types.Row, threshold: float, column: int | str = 0
    ) -> float:
        """
        P(y[column] > threshold | row), interpolated between the support outputs.
        """

    @overload
    def probability_above(
        self, rows: pairstream.types.Rows, threshold: float, column: int | str = 0
    ) -> pairstream.types.Floats: ...
    @overload
    def quantile(self, row: pairstream.types.Row, level: float, column: int | str = 0) -> float:
        """The value that y[column] stays at or below with probability `level`."""

    @overload
    def quantile(
        self, rows: pairstream.types.Rows, level: float, column: int | str = 0
    ) -> pairstream.types.Floats: ...
    def support(self) -> pairstream.types.Floats:
        """The outputs that the weights belong to, one in each row."""

    def weights(self, rows: pairstream.types.Rows) -> pairstream.types.Floats:
        """
        Each row's weights on support(). They sum to 1; some may be a little negative.
        """

    def summary(self) -> dict[str, Any]:
        """What it has made of its rows so far."""

class Forecast:
    """
    Forecasts and their intervals, shaped like the readings. NaN is none yet.
    """

    @property
    def value(self) -> pairstream.types.Floats: ...
    @property
    def lower(self) -> pairstream.types.Floats: ...
    @property
    def upper(self) -> pairstream.types.Floats: ...

class ForecastPath(Forecast):
    """Row i of each array is for lead i + 1."""

    @property
    def clock(self) -> pairstream.types.Floats:
        """
        The time that each lead is for, or NaN until the key's clock has made a step.
        """

class Forecaster:
    """
    Forecasts every column of a stream `horizon` rows ahead, with an interval.
    """

    def __init__(
        self,
        columns: pairstream.types.Columns,
        **options: Unpack[pairstream.types.ForecasterOptions],
    ) -> None: ...
    @property
    def columns(self) -> tuple[str, ...] | None:
        """The names that dicts and frames are matched by, if it has any."""

    @property
    def dimension(self) -> int:
        """The number of readings in a row."""

    @property
    def options(self) -> dict[str, Any]:
        """Every option, as the keywords that would build it again."""

    def save(self) -> bytes:
        """The checkpoint, which the other interfaces can open too."""

    def reset(self) -> None:
        """Forgets every row, and keeps the columns and options."""

    @staticmethod
    def load(
        data: bytes | bytearray | memoryview, columns: pairstream.types.Columns | None = None
    ) -> Forecaster:
        """Resumes from save(). These bytes hold no names; a pickle does."""

    def __getstate__(self) -> tuple[bytes, object, object]: ...
    def __setstate__(self, arg: tuple[bytes, object, object], /) -> None: ...
    def __repr__(self) -> str: ...
    @overload
    def update(
        self,
        row: pairstream.types.Row,
        *,
        key: pairstream.types.Label | None = None,
        clock: SupportsFloat | None = None,
    ) -> Forecast:
        """
        Takes the key's next row, and returns the forecast that had been made for it.

        A batch holds consecutive rows of one key.
        """

    @overload
    def update(
        self,
        rows: pairstream.types.Rows,
        *,
        key: pairstream.types.Label | None = None,
        clock: pairstream.types.Numbers | None = None,
    ) -> Forecast: ...
    def forecast(self, key: pairstream.types.Label | None = None) -> Forecast:
        """For the row `horizon` rows after the key's latest."""

    def path(self, key: pairstream.types.Label | None = None) -> ForecastPath:
        """
        For each of the `horizon` rows after the key's latest. It needs `path=True`.
        """

    def admit(
        self, row: pairstream.types.Row, *, sequence: int, key: pairstream.types.Label | None = None
    ) -> bool:
        """
        Whether the row is new, and no replay, by the sender's counter. If so, pass it to `update`.
        """

    def interrupt(self, key: pairstream.types.Label | None = None) -> None:
        """Announces a gap: the key's next row does not follow from its last."""

    def drop(self, key: pairstream.types.Label) -> bool:
        """Forgets a key's recent rows, and returns whether it was known."""

    def summary(self) -> dict[str, Any]:
        """What it has made of its rows so far."""

class DriftMonitor:
    """
    Says when the readings change: in level, spread or dynamics, or in how sensors relate.
    """

    def __init__(
        self,
        columns: pairstream.types.Columns,
        **options: Unpack[pairstream.types.DriftMonitorOptions],
    ) -> None: ...
    @property
    def columns(self) -> tuple[str, ...] | None:
        """The names that dicts and frames are matched by, if it has any."""

    @property
    def dimension(self) -> int:
        """The number of readings in a row."""

    @property
    def options(self) -> dict[str, Any]:
        """Every option, as the keywords that would build it again."""

    def save(self) -> bytes:
        """The checkpoint, which the other interfaces can open too."""

    def reset(self) -> None:
        """Forgets every row, and keeps the columns and options."""

    @staticmethod
    def load(
        data: bytes | bytearray | memoryview, columns: pairstream.types.Columns | None = None
    ) -> DriftMonitor:
        """Resumes from save(). These bytes hold no names; a pickle does."""

    def __getstate__(self) -> tuple[bytes, object, object]: ...
    def __setstate__(self, arg: tuple[bytes, object, object], /) -> None: ...
    def __repr__(self) -> str: ...
    @overload
    def update(self, row: pairstream.types.Row) -> list[pairstream.types.Event]:
        """Watches a row or a batch, and returns the events raised, usually none."""

    @overload
    def update(self, rows: pairstream.types.Rows) -> list[pairstream.types.Event]: ...
    def reset_baseline(self) -> None:
        """Makes the rows that follow the new baseline, as after a repair."""

    def change_columns(self, columns: pairstream.types.Columns) -> None:
        """
        Adds, retires or reorders sensors by name. Those that stay keep their past.
        """

    def learn(self, rows: pairstream.types.Rows) -> None:
        """Takes in rows that are known to be good. They raise nothing."""

    def summary(self) -> dict[str, Any]:
        """The state of the stream and of each sensor."""

class ConvergenceMonitor:
    """
    Checks whether the stream's empirical distribution is settling on a limit.
    """

    def __init__(
        self,
        columns: pairstream.types.Columns,
        **options: Unpack[pairstream.types.ConvergenceOptions],
    ) -> None: ...
    @property
    def columns(self) -> tuple[str, ...] | None:
        """The names that dicts and frames are matched by, if it has any."""

    @property
    def dimension(self) -> int:
        """The number of readings in a row."""

    @property
    def options(self) -> dict[str, Any]:
        """Every option, as the keywords that would build it again."""

    def save(self) -> bytes:
        """The checkpoint, which the other interfaces can open too."""

    def reset(self) -> None:
        """Forgets every row, and keeps the columns and options."""

    @staticmethod
    def load(
        data: bytes | bytearray | memoryview, columns: pairstream.types.Columns | None = None
    ) -> ConvergenceMonitor:
        """Resumes from save(). These bytes hold no names; a pickle does."""

    def __getstate__(self) -> tuple[bytes, object, object]: ...
    def __setstate__(self, arg: tuple[bytes, object, object], /) -> None: ...
    def __repr__(self) -> str: ...
    @overload
    def update(self, row: pairstream.types.Row) -> list[pairstream.types.Event]:
        """Watches a row or a batch, and returns the events raised, usually none."""

    @overload
    def update(self, rows: pairstream.types.Rows) -> list[pairstream.types.Event]: ...
    def reset_baseline(self) -> None:
        """Makes the rows that follow the new baseline, as after a repair."""

    def change_columns(self, columns: pairstream.types.Columns) -> None:
        """
        Adds, retires or reorders sensors by name. Those that stay keep their past.
        """

    def summary(self) -> dict[str, Any]:
        """What it has made of its rows so far."""

class ConceptMonitor:
    """
    Says when any model's scores have stopped ordering the outcomes as well as they did.
    """

    def __init__(self, **options: Unpack[pairstream.types.DriftOptions]) -> None: ...
    @property
    def options(self) -> dict[str, Any]:
        """Every option, as the keywords that would build it again."""

    def save(self) -> bytes:
        """The checkpoint, which the other interfaces can open too."""

    def reset(self) -> None:
        """Forgets every row, and keeps the columns and options."""

    @staticmethod
    def load(data: bytes | bytearray | memoryview) -> ConceptMonitor:
        """Resumes from save()."""

    def __getstate__(self) -> tuple[bytes, object, object]: ...
    def __setstate__(self, arg: tuple[bytes, object, object], /) -> None: ...
    def __repr__(self) -> str: ...
    def update(
        self, score: SupportsFloat | None, outcome: SupportsFloat | None
    ) -> list[pairstream.types.Event]:
        """Takes a score, or better a rank, from before its outcome was learned."""

    def summary(self) -> dict[str, Any]:
        """What it has made of its rows so far."""

class InfluenceMonitor:
    """
    Says when rows pull a model far harder than the stream's own tail does.
    """

    def __init__(self, **options: Unpack[pairstream.types.InfluenceOptions]) -> None: ...
    @property
    def options(self) -> dict[str, Any]:
        """Every option, as the keywords that would build it again."""

    def save(self) -> bytes:
        """The checkpoint, which the other interfaces can open too."""

    def reset(self) -> None:
        """Forgets every row, and keeps the columns and options."""

    @staticmethod
    def load(data: bytes | bytearray | memoryview) -> InfluenceMonitor:
        """Resumes from save()."""

    def __getstate__(self) -> tuple[bytes, object, object]: ...
    def __setstate__(self, arg: tuple[bytes, object, object], /) -> None: ...
    def __repr__(self) -> str: ...
    def update(
        self,
        influence: SupportsFloat | None,
        *,
        key: pairstream.types.Label | None = None,
        time: pairstream.types.Label | None = None,
    ) -> list[pairstream.types.Event]:
        """Takes RankerStep.influence, or any other measure of pull."""

    def reset_baseline(self) -> None:
        """Learns the tail anew, as it must when another model takes over."""

    def summary(self) -> dict[str, Any]:
        """What it has made of its rows so far."""

class AnomalyStep:
    """How unusual one row was."""

    @property
    def score(self) -> float:
        """About 1 for an ordinary row, and at most 30."""

    @property
    def rank(self) -> float:
        """The share of the earlier scores that were lower."""

    @property
    def sensor(self) -> int | None:
        """The position of the column most to blame."""

    @property
    def events(self) -> list[pairstream.types.Event]: ...
    @property
    def expected(self) -> pairstream.types.Floats:
        """
        What each sensor should have read. NaN for a condition, and under new ones.
        """

    def __repr__(self) -> str: ...

class AnomalyMonitor:
    """
    Scores how unusual each row is, given the conditions, the other sensors and the past.
    """

    def __init__(
        self, columns: pairstream.types.Columns, **options: Unpack[pairstream.types.AnomalyOptions]
    ) -> None: ...
    @property
    def columns(self) -> tuple[str, ...] | None:
        """The names that dicts and frames are matched by, if it has any."""

    @property
    def dimension(self) -> int:
        """The number of readings in a row."""

    @property
    def options(self) -> dict[str, Any]:
        """Every option, as the keywords that would build it again."""

    def save(self) -> bytes:
        """The checkpoint, which the other interfaces can open too."""

    def reset(self) -> None:
        """Forgets every row, and keeps the columns and options."""

    @staticmethod
    def load(
        data: bytes | bytearray | memoryview, columns: pairstream.types.Columns | None = None
    ) -> AnomalyMonitor:
        """Resumes from save(). These bytes hold no names; a pickle does."""

    def __getstate__(self) -> tuple[bytes, object, object]: ...
    def __setstate__(self, arg: tuple[bytes, object, object], /) -> None: ...
    def __repr__(self) -> str: ...
    @overload
    def update(self, row: pairstream.types.Row) -> AnomalyStep:
        """Scores a row or a batch, and then learns from it."""

    @overload
    def update(self, rows: pairstream.types.Rows) -> pairstream.types.AnomalySteps: ...
    def score(self, row: pairstream.types.Row) -> float:
        """The score that the row would get as the next one. Nothing is learned."""

    @overload
    def score_alone(self, row: pairstream.types.Row) -> float:
        """
        The score of each row with no regard to those before it. Nothing is learned.
        """

    @overload
    def score_alone(self, rows: pairstream.types.Rows) -> pairstream.types.Floats: ...
    def learn(self, rows: pairstream.types.Rows) -> None:
        """Takes in rows that are known to be good. They raise nothing."""

    def reset_baseline(self) -> None:
        """Forgets what was normal, as after a repair."""

    def change_columns(self, columns: pairstream.types.Columns) -> None:
        """
        Adds, retires or reorders sensors by name. Those that stay keep their past.
        """

    def summary(self) -> dict[str, Any]:
        """What it has made of its rows so far."""

class MeanEmbedding:
    """A distribution, held as the mean of its rows' random Fourier features."""

    def __init__(
        self,
        columns: pairstream.types.Columns,
        **options: Unpack[pairstream.types.MeanEmbeddingOptions],
    ) -> None: ...
    @property
    def columns(self) -> tuple[str, ...] | None:
        """The names that dicts and frames are matched by, if it has any."""

    @property
    def dimension(self) -> int:
        """The number of readings in a row."""

    @property
    def options(self) -> dict[str, Any]:
        """Every option, as the keywords that would build it again."""

    def save(self) -> bytes:
        """The checkpoint, which the other interfaces can open too."""

    def reset(self) -> None:
        """Forgets every row, and keeps the columns and options."""

    @staticmethod
    def load(
        data: bytes | bytearray | memoryview, columns: pairstream.types.Columns | None = None
    ) -> MeanEmbedding:
        """Resumes from save(). These bytes hold no names; a pickle does."""

    def __getstate__(self) -> tuple[bytes, object, object]: ...
    def __setstate__(self, arg: tuple[bytes, object, object], /) -> None: ...
    def __repr__(self) -> str: ...
    @overload
    def update(self, row: pairstream.types.Row) -> None:
        """Adds a row or a batch."""

    @overload
    def update(self, rows: pairstream.types.Rows) -> None: ...
    def evaluate(self, row: pairstream.types.Row) -> float:
        """The mean kernel value between this row and the rows seen."""

    def merge(self, other: MeanEmbedding) -> None:
        """Afterwards this embeds the rows of both."""

    def mmd(self, other: MeanEmbedding) -> float:
        """The maximum mean discrepancy, from 0 to 2."""

    def mean(self) -> pairstream.types.Floats:
        """The mean feature vector itself."""

    @property
    def rows(self) -> int: ...

def concordance(score: pairstream.types.Numbers, outcome: pairstream.types.Numbers) -> float | None:
    """
    The share of pairs with different outcomes that the scores order rightly.

    For two classes it is the AUC. It is exact up to 4,096 rows of each class, and then a sample's.
    None if there is no such pair.
    """

class Stream:
    """What a Pipeline and a Fleet have in common."""

    @overload
    def update(
        self,
        row: pairstream.types.Row | None,
        outcome: SupportsFloat | str | None = None,
        *,
        key: pairstream.types.Label | None = None,
        time: pairstream.types.Label | None = None,
        clock: SupportsFloat | None = None,
        sequence: SupportsIndex | None = None,
        id: pairstream.types.Label | None = None,
        status: pairstream.types.Label | None = None,
        censored: bool | None = None,
        reset_baseline: bool | None = None,
    ) -> Step:
        """
        Scores a row or a batch, shows it to the monitors, and learns from what is now known.

        In a batch, each keyword is one value for all rows or a value for each. A `time` that is a
        number or a datetime is also the `clock`, in seconds for a datetime. A row of None only
        brings an outcome, a status or a reset. A batch that is refused changes nothing.
        """

    @overload
    def update(
        self,
        rows: pairstream.types.Rows,
        outcome: pairstream.types.Numbers | Sequence[str | None] | None = None,
        *,
        key: pairstream.types.Labels | None = None,
        time: pairstream.types.Labels | None = None,
        clock: pairstream.types.Numbers | float | None = None,
        sequence: pairstream.types.Numbers | None = None,
        id: pairstream.types.Labels | None = None,
        status: pairstream.types.Labels | None = None,
        censored: pairstream.types.Numbers | float | None = None,
        reset_baseline: pairstream.types.Numbers | float | None = None,
        outputs: Sequence[str] | None = None,
    ) -> pairstream.types.Steps: ...
    @overload
    def score(self, row: pairstream.types.Row, key: pairstream.types.Label | None = None) -> float:
        """
        Scores with the model that serves `key`, and changes nothing. NaN with none.
        """

    @overload
    def score(
        self, rows: pairstream.types.Rows, key: pairstream.types.Labels | None = None
    ) -> pairstream.types.Floats: ...
    @overload
    def rank(self, row: pairstream.types.Row, key: pairstream.types.Label | None = None) -> float:
        """As score(), but the share of the stream that is lower."""

    @overload
    def rank(
        self, rows: pairstream.types.Rows, key: pairstream.types.Labels | None = None
    ) -> pairstream.types.Floats: ...
    def update_tags(
        self,
        tag: pairstream.types.Labels,
        value: pairstream.types.Labels | None | None,
        *,
        key: pairstream.types.Labels | None = None,
        time: pairstream.types.Labels | None = None,
        clock: pairstream.types.Labels | None | None = None,
        sequence: pairstream.types.Labels | None | None = None,
    ) -> pairstream.types.MadeRows:
        """
        Takes one reading, or a column of them, and returns the rows that are now finished.

        A value is a number, or a word for a category, a level or a status. The keywords are as
        for update(). A batch that is refused changes nothing.
        """

    def finish_rows(self) -> pairstream.types.MadeRows:
        """
        At the end of the readings: takes the unfinished rows, which a checkpoint would keep.
        """

    def label(
        self,
        id: pairstream.types.Label,
        outcome: SupportsFloat,
        key: pairstream.types.Label | None = None,
    ) -> pairstream.types.Labelled:
        """
        Gives its outcome to every row that waits under `id`, and returns any events.
        """

    def finish(self) -> list[pairstream.types.Event]:
        """
        At the end of the rows: raises the changes that were only waiting to see whether they last.
        """

    def mark_stale(self, row: int) -> list[pairstream.types.Event]:
        """
        Raises `stale` for each key in service that has sent nothing since that row.
        """

    def reset_baseline(self, key: pairstream.types.Label | None = None) -> None:
        """Makes what the key sends next its new baseline."""

    def learn_baseline(
        self, rows: pairstream.types.Rows, key: pairstream.types.Label | None = None
    ) -> None:
        """Shows the key's monitors rows that are known to be good."""

    def change_columns(
        self, columns: pairstream.types.Columns, rename: Mapping[str, str] | None = None
    ) -> list[pairstream.types.Event]:
        """
        Makes `columns` the sensors. They are matched by name, after `rename` (old to new).
        """

    def adopt(self, model: Ranker) -> None:
        """
        Serves this ranker, such as an exact fit's, in place of the shared model.
        """

    @property
    def frozen(self) -> bool:
        """A frozen stream scores and watches, and its models stay as they are."""

    @frozen.setter
    def frozen(self, arg: bool, /) -> None: ...
    def set_answers(self, **options: Unpack[pairstream.types.AnswerOptions]) -> None:
        """Changes the options that are named, and keeps the others."""

    @property
    def options(self) -> dict[str, Any]:
        """Every option, as keywords."""

    @property
    def target(self) -> str: ...
    @property
    def rows(self) -> int:
        """The number of the latest row."""

    def snapshot(self, key: pairstream.types.Label | None = None) -> Ranker | None:
        """A copy of the model that now serves `key`, or None if there is none."""

    def summary(self) -> dict[str, Any]:
        """Everything that `pairstream inspect` prints."""

    def key_summary(self, key: pairstream.types.Label | None = None) -> dict[str, Any]:
        """A key's latest score, status and distance from its baseline."""

    def drift_summary(self, key: pairstream.types.Label | None = None) -> dict[str, Any]:
        """The state of each of a key's sensors."""

    def convergence_summary(self, key: pairstream.types.Label | None = None) -> dict[str, Any]:
        """Whether a key's distribution is settling, with the evidence."""

    @property
    def columns(self) -> tuple[str, ...]:
        """The names that dicts and frames are matched by, if it has any."""

    @property
    def dimension(self) -> int:
        """The number of readings in a row."""

    def save(self) -> bytes:
        """The checkpoint, which the other interfaces can open too."""

    def reset(self) -> None:
        """Forgets every row, and keeps the columns and options."""

class Step:
    """What a stream made of one row."""

    @property
    def row(self) -> int:
        """Counts from 1, over all keys. Zero for a replay."""

    @property
    def score(self) -> float:
        """From before any learning. NaN where there is none."""

    @property
    def rank(self) -> float:
        """The share of the stream that scores lower."""

    @property
    def replayed(self) -> bool:
        """The row had been taken before, and was skipped."""

    @property
    def anomaly(self) -> float:
        """How unusual the readings are: about 1 if ordinary, and at most 30."""

    @property
    def anomaly_rank(self) -> float:
        """The share of the key's earlier rows that were less unusual."""

    @property
    def sensor(self) -> int | None:
        """The position of the column most to blame for the anomaly score."""

    @property
    def probability(self) -> float:
        """Of the higher of two outcomes, or of a failure `within` a time."""

    @property
    def time_left(self) -> float:
        """The median time to a failure."""

    @property
    def time_left_lower(self) -> float:
        """The start of its 90% interval."""

    @property
    def time_left_upper(self) -> float:
        """The end of its 90% interval."""

    @property
    def reasons(self) -> list[int]:
        """The sensors that push the score hardest, strongest first."""

    @property
    def shares(self) -> list[float]:
        """Each column's signed share of the score, less a typical row's."""

    @property
    def events(self) -> list[pairstream.types.Event]: ...
    def __repr__(self) -> str: ...

class Pipeline(Stream):
    """
    One stream: a ranker, with every monitor of its readings and outcomes.
    """

    def __init__(
        self,
        columns: pairstream.types.Columns | None = None,
        target: str = "",
        **options: Unpack[pairstream.types.PipelineOptions],
    ) -> None: ...
    @staticmethod
    def load(data: bytes | bytearray | memoryview) -> Pipeline:
        """Resumes from save()."""

    def __getstate__(self) -> bytes: ...
    def __setstate__(self, arg: bytes | bytearray | memoryview, /) -> None: ...
    def __repr__(self) -> str: ...

class Fleet(Stream):
    """
    Many machines on one feed: monitors for each key, and one model or one for each.
    """

    def __init__(
        self,
        columns: pairstream.types.Columns | None = None,
        target: str = "",
        **options: Unpack[pairstream.types.FleetOptions],
    ) -> None: ...
    @staticmethod
    def load(data: bytes | bytearray | memoryview) -> Fleet:
        """Resumes from save()."""

    def __getstate__(self) -> bytes: ...
    def __setstate__(self, arg: bytes | bytearray | memoryview, /) -> None: ...
    def __repr__(self) -> str: ...
    def top(
        self, count: int | None = None, *, lowest: bool = False, ended: bool = False
    ) -> list[dict[str, Any]]:
        """The keys by latest score. `ended` adds those failed or removed."""

    def drop(self, key: pairstream.types.Label) -> bool:
        """Forgets one key, and returns whether it was known."""

    def drop_idle(self, rows: int) -> list[pairstream.types.Event]:
        """Forgets every key that has been silent for this many rows."""

    def __contains__(self, arg: pairstream.types.Label, /) -> bool: ...
    @property
    def capacity(self) -> int:
        """The most keys that `max_bytes` allows."""

    def set_limits(self, **options: Unpack[pairstream.types.FleetLimits]) -> None:
        """Changes the limits that are named, and keeps the others."""

class PairFunction:
    """A fitted function of two rows, or a change in one."""

    def __call__(self, a: pairstream.types.Row, b: pairstream.types.Row) -> float: ...
    def norm(self) -> float:
        """Its norm in the RKHS."""

    def __sub__(self, arg: PairFunction, /) -> PairFunction: ...

class ExactFit:
    """
    The exact minimiser on a sample, and how far it can be trusted.

    It fits a difference of scores, or a general pair model if given a `form`.
    """

    def __init__(
        self,
        rows: pairstream.types.Rows,
        outcome: pairstream.types.Numbers,
        weights: pairstream.types.Numbers | None = None,
        columns: pairstream.types.Columns | None = None,
        **options: Unpack[pairstream.types.FitOptions],
    ) -> None: ...
    @property
    def columns(self) -> tuple[str, ...] | None:
        """The names that dicts and frames are matched by, if it has any."""

    @property
    def dimension(self) -> int:
        """The number of readings in a row."""

    @overload
    def score(self, row: pairstream.types.Row) -> float:
        """The mean of f(row, x) over the fitted rows x."""

    @overload
    def score(self, rows: pairstream.types.Rows) -> pairstream.types.Floats: ...
    @overload
    def compare(self, a: pairstream.types.Row, b: pairstream.types.Row) -> float:
        """f(a, b)."""

    @overload
    def compare(
        self, a: pairstream.types.Rows, b: pairstream.types.Rows
    ) -> pairstream.types.Floats: ...
    def reweighted(self, weights: pairstream.types.Numbers) -> ExactFit:
        """The fit of the same rows under other weights."""

    def function(self) -> PairFunction:
        """f, as a member of the RKHS."""

    def ranker(self) -> Ranker:
        """
        An online model that starts from this fit. Unlike the fit, it can be saved.
        """

    def pair_model(self) -> PairModel:
        """As ranker(), for a fit that was given a `form`."""

    @overload
    def shifted_risk(self) -> float:
        """
        The mean of L(u, f) - L(u, 0) over pairs of the fitted rows, or of others.
        """

    @overload
    def shifted_risk(
        self,
        rows: pairstream.types.Rows,
        outcome: pairstream.types.Numbers,
        weights: pairstream.types.Numbers | None = None,
    ) -> float: ...
    def summary(self) -> dict[str, Any]:
        """What it has made of its rows so far."""

    def derivative(
        self,
        rows: pairstream.types.Rows,
        outcome: pairstream.types.Numbers,
        weights: pairstream.types.Numbers | None = None,
    ) -> PairFunction:
        """The derivative of f as the distribution moves toward this sample."""

    def influence(self, row: pairstream.types.Row, outcome: float) -> PairFunction:
        """The influence function: the derivative toward one point."""

    def contamination_bound(self, share: float) -> float:
        """
        The furthest that f can move, whatever replaces this share of the rows.
        """

    def stability_bound(
        self,
        rows: pairstream.types.Rows,
        outcome: pairstream.types.Numbers,
        weights: pairstream.types.Numbers | None = None,
    ) -> float:
        """
        A bound on the distance from f to the fit of this sample, with no refit.
        """

    def row_influence(self) -> pairstream.types.Floats:
        """How hard each fitted row pulls the model."""

    def responsibility(
        self, row: pairstream.types.Row, other: pairstream.types.Row | None = None
    ) -> pairstream.types.Floats:
        """Each fitted row's part in score(row), or in compare(row, other)."""

    def bootstrap(
        self,
        row: pairstream.types.Row,
        other: pairstream.types.Row | None = None,
        **options: Unpack[pairstream.types.BootstrapOptions],
    ) -> pairstream.types.Interval:
        """A block bootstrap interval for score(row), or for compare(row, other)."""

def strongest(values: pairstream.types.Numbers, count: int) -> list[int]:
    """The positions of the values furthest from zero, furthest first."""

def simulate(
    process: str,
    rows: int,
    change: pairstream.types.Change | None = None,
    **options: Unpack[pairstream.types.SimulatorOptions],
) -> pairstream.types.Simulation:
    """Generates a stream of one of processes()."""

def simulate_fleet(
    rows: int, **options: Unpack[pairstream.types.FleetSimulatorOptions]
) -> pairstream.types.FleetSimulation:
    """Generates pumps that report once an hour, wear out and fail."""

def processes() -> dict[str, str]:
    """What simulate() can generate, by name."""
