"""Pipelines on Spark, for fleets that outgrow one machine. Every executor needs this package."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import timedelta
from typing import Any, ClassVar, Unpack
from weakref import WeakSet

import numpy as np
import pandas as pd
from pyspark.sql import Column, DataFrame, SparkSession
from pyspark.sql import functions as sql
from pyspark.sql.pandas.functions import pandas_udf
from pyspark.sql.streaming.listener import StreamingQueryListener
from pyspark.sql.streaming.state import GroupState, GroupStateTimeout
from pyspark.sql.types import (
    BooleanType,
    DateType,
    DayTimeIntervalType,
    IntegralType,
    NumericType,
    StructField,
    StructType,
    TimestampNTZType,
    TimestampType,
)

from . import _convert
from ._core import Pipeline, Ranker, Stream
from .errors import InvalidInput, InvalidOptions, InvalidState
from .types import PipelineOptions

__all__ = ["run_by_key", "score"]

_RESULTS = "row long, score double, rank double, events array<string>"
_MICROSECONDS = 1e6
_SECONDS_IN_DAY = 86_400


def _column(name: str) -> Column:
    """The column of exactly this name, even if it contains dots."""
    return sql.col("`" + name.replace("`", "``") + "`")


def _reading(frame: DataFrame, name: str) -> Column:
    """As a double. An infinite value becomes missing, since an error would stop the query."""
    kind = frame.schema[name].dataType
    if not isinstance(kind, NumericType | BooleanType):
        raise InvalidInput(f"column {name!r} has type {kind.simpleString()}, not a number")
    value = _column(name).cast("double")
    return sql.when(sql.abs(value) != float("inf"), value)


def _readings(frame: DataFrame, names: Sequence[str]) -> list[Column]:
    return [_reading(frame, name).alias(f"x{j}") for j, name in enumerate(names)]


def _require(frame: DataFrame, names: Iterable[str | None]) -> None:
    present = tuple(name for name in names if name is not None)
    _convert.require_columns(present, frame.columns, "the frame")


def _refuse_clash(names: Iterable[str], added: Sequence[str]) -> None:
    """Ignores case, as Spark does when it matches names."""
    for name in names:
        if name.lower() in added:
            raise InvalidInput(f"the result adds a column {name.lower()!r}; rename {name!r}")


class _EndWhenIdle(StreamingQueryListener):
    """Ends an `availableNow` query once its input is used up. With a timeout in processing time,
    Spark would go on running empty batches for ever."""

    _sessions: ClassVar[WeakSet[SparkSession]] = WeakSet()

    def __init__(self, session: SparkSession) -> None:
        self._session = session
        self._idle: set[object] = set()

    @classmethod
    def watch(cls, session: SparkSession) -> None:
        if session not in cls._sessions:
            cls._sessions.add(session)
            session.streams.addListener(cls(session))

    def onQueryProgress(self, event: Any) -> None:
        batch = event.progress
        if any(source.startOffset != source.endOffset for source in batch.sources):
            self._idle.discard(batch.runId)
        elif batch.runId not in self._idle:
            self._idle.add(batch.runId)  # The first may be one that an earlier run left undone.
        elif query := getattr(self._session.streams.get(str(batch.id)), "_jsq", None):
            # PySpark does not show a query's trigger.
            ends = query.streamingQuery().trigger().toString() == "AvailableNowTrigger"
            if ends and query.runId().toString() == str(batch.runId):
                query.stop()

    def onQueryStarted(self, event: Any) -> None:
        """A query begins as not idle."""

    def onQueryTerminated(self, event: Any) -> None:
        self._idle.discard(event.runId)


@dataclass(frozen=True)
class _KeyRunner:
    """What each executor does for one key. Its input has the columns that `run_by_key` prepares."""

    blank: Pipeline
    forget_after: timedelta | None

    def advance(self, pipeline: Pipeline, rows: pd.DataFrame) -> pd.DataFrame:
        features = [f"x{j}" for j in range(pipeline.dimension)]
        # A shuffle keeps no order, so break ties in time by content, to make retries repeatable.
        ties = [] if rows["time"].is_unique else [*features, "outcome", "status"]
        rows = rows.sort_values(["timeless", "time", *ties], ignore_index=True)
        numbers = pipeline.rows + 1 + np.arange(len(rows))
        steps = pipeline.update(
            rows[features].to_numpy(np.float64),
            rows["outcome"],
            time=rows["text"],
            clock=rows["clock"],
            status=rows["status"],
        )
        events = defaultdict(list)
        for event in steps.events:
            events[event["row"]].append(json.dumps(event))
        return rows[["key", "time", "timeless"]].assign(
            row=numbers,
            score=steps.scores,
            rank=steps.ranks,
            events=pd.Series([events.get(number, []) for number in numbers.tolist()], dtype=object),
        )

    def resumed(self, checkpoint: bytes) -> Pipeline:
        pipeline = Pipeline.load(checkpoint)
        saved, wanted = _settings(pipeline), _settings(self.blank)
        for name, value in saved.items():
            if wanted[name] != value:
                raise InvalidState(
                    f"the query's checkpoint has {name}={value!r}, not {wanted[name]!r}; "
                    "restore that, or use a new checkpointLocation"
                )
        return pipeline

    def run_all(self, rows: pd.DataFrame) -> pd.DataFrame:
        return self.advance(Pipeline.load(self.blank.save()), rows)

    def run_batch(
        self, _key: Any, parts: Iterable[pd.DataFrame], state: GroupState
    ) -> Iterator[pd.DataFrame]:
        if state.hasTimedOut:
            state.remove()
            return
        pipeline = self.resumed(state.get[0] if state.exists else self.blank.save())
        results = self.advance(pipeline, pd.concat(parts))
        state.update((pipeline.save(),))
        if self.forget_after is not None:
            state.setTimeoutDuration(self.forget_after // timedelta(milliseconds=1))
        yield results


def _settings(pipeline: Pipeline) -> dict[str, Any]:
    return {"features": pipeline.columns, "target": pipeline.target, **pipeline.options}


def _times(frame: DataFrame, name: str) -> list[Column]:
    """The time to sort by, as text and as a clock. A timestamp travels in microseconds, because
    pandas would get it in local time, which repeats an hour every autumn."""
    time, kind = _column(name), frame.schema[name].dataType
    order, clock = time, sql.lit(None)
    if isinstance(kind, TimestampType):
        order = sql.unix_micros(time)
        clock = order / _MICROSECONDS
    elif isinstance(kind, TimestampNTZType):
        epoch = sql.lit("1970-01-01").cast(kind)
        clock = sql.timestamp_diff("MICROSECOND", epoch, time) / _MICROSECONDS
    elif isinstance(kind, DateType):
        clock = sql.unix_date(time) * float(_SECONDS_IN_DAY)
    elif isinstance(kind, DayTimeIntervalType):
        clock = time.cast("interval second").cast("decimal(20,6)")
    elif isinstance(kind, NumericType):
        clock = _reading(frame, name)
    if isinstance(kind, TimestampType | IntegralType):
        # In a column with a null, pandas would round integers to floats.
        order = sql.coalesce(order, sql.lit(0).cast("byte"))
    return [
        order.alias("time"),
        time.isNull().alias("timeless"),
        time.cast("string").alias("text"),
        clock.cast("double").alias("clock"),
    ]


def run_by_key(
    frame: DataFrame,
    *,
    key: str,
    time: str,
    features: Sequence[str],
    target: str | None = None,
    status: str | None = None,
    forget_after: timedelta | None = None,
    **options: Unpack[PipelineOptions],
) -> DataFrame:
    """Runs one `Pipeline` for each key, over its rows in the order of time.

    The result has a row for each row of `frame`: the key, the time, `row`, `score`, `rank` and
    `events`, a list of JSON texts. In a streaming query each pipeline lives as checkpoint bytes in
    Spark's state store, until its key has been silent for `forget_after`. With no `target` it
    learns from the failures in `status`, and with neither it only watches.
    """
    options.setdefault("learning", "outcomes" if target else "failures" if status else "none")
    runner = _KeyRunner(Pipeline(features, target or "", **options), forget_after)
    _require(frame, [key, time, target, status, *features])
    results = StructType.fromDDL(_RESULTS)
    assert isinstance(results, StructType)
    _refuse_clash([key, time], results.names)

    prepared = frame.select(
        _column(key).alias("key"),
        *_times(frame, time),
        *_readings(frame, features),
        (_reading(frame, target) if target else sql.lit(None).cast("double")).alias("outcome"),
        (_column(status) if status else sql.lit(None)).cast("string").alias("status"),
    )
    carried = [
        StructField(name, prepared.schema[name].dataType) for name in ("key", "time", "timeless")
    ]
    schema, groups = StructType(carried + results.fields), prepared.groupBy("key")
    if frame.isStreaming:
        timeouts = GroupStateTimeout
        timeout = timeouts.NoTimeout if forget_after is None else timeouts.ProcessingTimeTimeout
        if forget_after is not None:
            _EndWhenIdle.watch(frame.sparkSession)
        output = groups.applyInPandasWithState(
            runner.run_batch, schema, "checkpoint binary", "append", timeout
        )
    else:
        # Spark would count the `self` of a bound method as a parameter.
        output = groups.applyInPandas(lambda rows: runner.run_all(rows), schema)

    is_timestamp = isinstance(frame.schema[time].dataType, TimestampType)
    when = sql.timestamp_micros("time") if is_timestamp else sql.col("time")
    when = sql.when(~sql.col("timeless"), when)
    return output.select(sql.col("key").alias(key), when.alias(time), *results.names)


def score(frame: DataFrame, model: Ranker | Stream) -> DataFrame:
    """Adds `score` and `rank` from one model, which is broadcast and stays as it is."""
    ranker = model.snapshot()
    if ranker is None:
        raise InvalidOptions("this stream has no shared model; pass its snapshot(key)")
    names = _convert.require_columns(ranker.columns, frame.columns, "the frame")
    _refuse_clash(frame.columns, ["score", "rank"])
    shared = frame.sparkSession.sparkContext.broadcast(ranker)

    def score_part(readings: pd.DataFrame) -> pd.DataFrame:
        rows: np.ndarray[tuple[int, int], Any] = np.ascontiguousarray(readings, np.float64)
        return pd.DataFrame({"score": shared.value.score(rows), "rank": shared.value.rank(rows)})

    udf = pandas_udf(score_part, "score double, rank double")  # type: ignore[call-overload]
    both = udf(sql.struct(*_readings(frame, names)))
    return frame.withColumns({"score": both["score"], "rank": both["rank"]})
