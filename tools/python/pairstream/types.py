"""The types of arguments, options and results. The C++ headers hold each option's default."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import date, timedelta
from decimal import Decimal
from typing import Any, Literal, NamedTuple, Protocol, Required, TypeAlias, TypedDict

import numpy as np
from numpy.typing import NDArray


class Frame(Protocol):
    """A table whose columns are found by name, such as a pandas or Polars data frame."""

    @property
    def columns(self) -> Iterable[Any]: ...
    def __getitem__(self, name: str, /) -> Any: ...


class ArrowStream(Protocol):
    """A table that offers Arrow's stream interface, such as a query of DuckDB's."""

    def __arrow_c_stream__(self) -> object: ...


class Series(Protocol):
    """A column of a frame, or one of its rows with the column names as its index."""

    @property
    def name(self) -> Any: ...
    def __iter__(self) -> Iterator[Any]: ...
    def to_list(self) -> list[Any]: ...


Floats: TypeAlias = NDArray[np.float64]
Columns: TypeAlias = int | Iterable[str]
"""A count, or the names that dicts and frames are matched by."""
Row: TypeAlias = (
    Mapping[str, Any] | Sequence[float | None] | np.ndarray[tuple[int], Any] | Series | float
)
Rows: TypeAlias = np.ndarray[tuple[int, int], Any] | Frame | ArrowStream | Sequence[Row]
Numbers: TypeAlias = NDArray[Any] | Sequence[float | None] | Series
Label: TypeAlias = str | float | Decimal | date | timedelta | np.generic
Labels: TypeAlias = Label | NDArray[Any] | Sequence[Label | None] | Series
Event: TypeAlias = dict[str, Any]
"""`type`, `row` and the fields of that type, just as the command line writes them."""
Scaling: TypeAlias = tuple[Sequence[float] | Floats, Sequence[float] | Floats]
"""Fixed units: a centre and a scale for each column."""


class RegressorOptions(TypedDict, total=False):
    budget: int
    """Most rows in the support set; sets time and memory."""
    gamma: float | None
    """The kernel's, on scaled readings; larger is more local. None chooses it from the stream."""
    regularization: float | None
    """Larger is smoother. None chooses it from the stream."""
    scaling: Scaling | None
    half_life: float | None
    """Learned rows after which a row counts half. None never forgets."""
    kernel: Literal["gaussian", "laplacian"]
    linear: bool
    """Adds a bounded linear part to the kernel."""
    loss: str
    """For a regressor, "squared" or "huber". Otherwise one of `pairstream.losses()`."""
    seed: int


class RankerOptions(RegressorOptions, total=False):
    regularization_decay: float
    """After n rows, lambda is `regularization` / n ** decay."""


class PairModelOptions(RankerOptions, total=False):
    form: Literal["antisymmetric", "symmetric", "product"]


class FitOptions(PairModelOptions, total=False):
    max_pairs: int
    """Beyond this many, pairs are sampled."""
    tolerance: float | None
    max_iterations: int


class BootstrapOptions(TypedDict, total=False):
    level: float
    replicates: int
    block_length: int | None
    """Rows that are resampled together. None follows the rows' dependence."""
    refit: bool
    seed: int


class ConditionalEmbeddingOptions(RegressorOptions, total=False):
    output_budget: int
    """Most outputs in the support set; sets the resolution."""


class ForecasterOptions(RegressorOptions, total=False):
    lags: int
    horizon: int
    path: bool
    """Forecast every lead up to the horizon, for `Forecaster.path`."""
    coverage: float
    """The share of readings that an interval should hold."""
    max_step: float | None
    """A longer step of the clock is a gap."""
    max_bytes: int


class DriftOptions(TypedDict, total=False):
    false_alarm_rows: float
    """An unchanging stream raises at most about one drift in this many rows."""


class AnomalyOptions(DriftOptions, total=False):
    anomaly_rows: float
    """An unchanging stream raises at most about one anomaly in this many rows."""
    given: Sequence[str | int]
    """The columns that are operating conditions, by name or position."""


class DriftMonitorOptions(DriftOptions, total=False):
    relations: bool
    """Whether to watch how pairs of sensors move together."""


class ConvergenceOptions(TypedDict, total=False):
    seed: int


class InfluenceOptions(TypedDict, total=False):
    top: int
    """Length of the list of the most influential rows."""


class MeanEmbeddingOptions(TypedDict, total=False):
    features: int
    gamma: float | None
    scaling: Scaling | None
    seed: int


class ShaperOptions(TypedDict, total=False):
    every: float | None
    """Single readings make a row for each tick of this length. None makes one for each time."""
    hold: float | None
    """How long a value is carried forward. None means five of its sensor's usual intervals."""
    wait_rows: int
    """Most rows that wait for a reading which is due."""
    categories: Sequence[str]
    """Columns or tags that hold words."""
    levels: Sequence[str]
    """The outcome's words, lowest first."""
    target_tag: str
    status_tag: str


class AnswerOptions(TypedDict, total=False):
    within: float | None
    """With `learning="failures"`, `probability` is that of a failure within this time."""
    alert_above: float | None
    """Raises an alert when a key's rank stays above this."""
    reasons: bool
    """Gives each step its `reasons` and `shares`."""


class PipelineOptions(RankerOptions, DriftOptions, ShaperOptions, AnswerOptions, total=False):
    history: bool
    """A step's score also uses its key's earlier rows, if validation shows that this helps."""
    learning: Literal["outcomes", "failures", "none"]
    """Whether it learns from `outcome`, learns from `status`, or only watches."""
    relearn: bool
    """After a concept drift, learn a new model beside the old one."""
    label_delay: int
    """A row's outcome arrives with the row that its key sends this many rows later."""
    max_pending: int
    """Most rows that wait for an outcome under an id."""
    anomaly_rows: float
    """Rows per false anomaly, for each key."""
    given: Sequence[str]
    """The columns that are operating conditions, which explain the other sensors."""
    max_wait: float | None
    """Longest that a row waits for an outcome under an id, in the units of the clock."""


class FleetLimits(TypedDict, total=False):
    max_bytes: int
    """For keys and waiting rows. Ended keys are evicted first, and then new keys are refused."""
    stale_rows: int | None
    """A key silent for this many of the fleet's rows is stale."""
    stale_time: float | None
    """Likewise, in the units of the clock."""
    drop_rows: int | None
    """A key silent for this many rows is forgotten."""


class FleetOptions(PipelineOptions, FleetLimits, total=False):
    model_per_key: bool
    pool: bool
    """A new key's first rows are scored against a baseline that the fleet shares."""


class SimulatorOptions(TypedDict, total=False):
    sensors: int | None
    rho: float | None
    """Lag-one autocorrelation of each sensor's noise."""
    seed: int


class FleetSimulatorOptions(TypedDict, total=False):
    machines: int
    sensors: int
    seed: int


class Change(TypedDict, total=False):
    kind: Required[str]
    """Such as "shift", "variance", "stuck" or "reversal"."""
    row: Required[int]
    """The first changed row, counting from 1."""
    size: float | None
    sensor: int
    until: int | None


class _Steps(NamedTuple):
    scores: Floats
    ranks: Floats
    events: list[Event]


class Steps(_Steps):
    """A stream's results for a batch. Scores and ranks are from before each row was learned."""

    outputs: dict[str, Floats]
    """The fields of Step that `outputs=` named, with "score" and "rank"."""


class MadeRows(NamedTuple):
    """The rows completed by single readings, with an entry for each in all but `events`."""

    scores: Floats
    ranks: Floats
    events: list[Event]
    rows: list[int]
    keys: list[str]
    times: list[str]


class AnomalySteps(NamedTuple):
    """An anomaly monitor's results for a batch."""

    scores: Floats
    ranks: Floats
    sensors: Floats
    """The position of the column that contributes most, or NaN where the score is zero."""
    events: list[Event]


class Labelled(list[Event]):
    """The events that a late outcome raised."""

    met: int
    """Rows that were waiting for it."""


class Interval(NamedTuple):
    estimate: float
    lower: float
    upper: float
    block_length: int


class Simulation(NamedTuple):
    columns: list[str]
    readings: np.ndarray[tuple[int, int], np.dtype[np.float64]]
    outcomes: Floats
    """NaN for a process that has none."""


class FleetSimulation(NamedTuple):
    columns: list[str]
    readings: np.ndarray[tuple[int, int], np.dtype[np.float64]]
    keys: list[str]
    hours: Floats
    statuses: list[str]
    remaining_lives: Floats
    """The ground truth, for evaluation."""
