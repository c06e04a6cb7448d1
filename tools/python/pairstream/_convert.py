"""Converts arguments to the types that the extension reads, or raises an error with the cause.

The extension reads float64 arrays, dicts and lists by itself, and calls these for all else.
"""

import json
import math
import operator
import reprlib
import sys
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal
from itertools import chain
from numbers import Real
from typing import Any

import numpy as np

from .errors import InvalidInput, InvalidOptions
from .types import Floats

Names = tuple[str, ...] | None

parse_json = json.loads

_COUNTERS = np.iinfo(np.int64)
_REAL_KINDS = "biuf"
_VALUES_PER_BLOCK = 32_768
_FEWEST_ROWS_PER_BLOCK = 256  # With fewer, NumPy's overhead per call would matter.
_SMALL_FRAME_ROWS = 4096  # Up to this size, a copy is cheaper than pandas' column look-ups.


def _is_missing(value: object) -> bool:
    """None, NaN, and the missing values of NumPy and pandas."""
    if value is None or type(value).__name__ == "NAType" or np.ma.is_masked(value):
        return True
    return bool(value != value)


def _is_single(value: Any) -> bool:
    if isinstance(value, np.ndarray):
        return value.ndim == 0 and not _has_fields(value)
    return isinstance(value, str | bytes) or not isinstance(value, Iterable)


def _is_arrow_stream(value: object) -> bool:
    """A table that can only be read through Arrow's interface, such as a query of DuckDB's."""
    return hasattr(type(value), "__arrow_c_stream__") and not hasattr(type(value), "__array__")


def _is_frame(value: object) -> bool:
    return hasattr(type(value), "columns") or _is_arrow_stream(value)


def _arrow_reader(stream: Any) -> Any:
    try:
        import pyarrow
    except ImportError:
        raise InvalidInput(f"a {type(stream).__name__} is read by pyarrow; install it") from None
    return pyarrow.RecordBatchReader.from_stream(stream)


def table(value: Any) -> Any:
    """A stream of rows as a table, whose columns can be read more than once."""
    return _arrow_reader(value).read_all() if _is_arrow_stream(value) else value


def _frame_columns(frame: Any) -> list[Any]:
    if _is_arrow_stream(frame):
        return list(_arrow_reader(frame).schema.names)
    is_arrow = hasattr(type(frame), "column_names")  # There, `columns` are the data.
    return _items(frame.column_names if is_arrow else frame.columns)


def _is_named_row(value: object) -> bool:
    """A mapping, a pandas Series or a named tuple, such as a row of Spark's."""
    return any(hasattr(type(value), name) for name in ("keys", "_asdict", "asDict"))


def _has_fields(value: object) -> bool:
    return isinstance(value, np.ndarray | np.void) and value.dtype.names is not None


def is_batch(value: Any) -> bool:
    if isinstance(value, list | tuple) and not _is_named_row(value):
        return bool(value) and not _is_single(value[0])
    return _is_frame(value) or getattr(value, "ndim", 0) > 1


def interned(names: Iterable[str]) -> tuple[str, ...]:
    """Interned names are found in a dict by identity."""
    return tuple(sys.intern(str(name)) for name in names)


def columns(given: Any) -> tuple[Names, int]:
    """The names, if there are any, and the count."""
    if isinstance(given, int | np.integer):
        if not 0 < given <= sys.maxsize:
            raise InvalidOptions(f"the number of columns is {given} but must be at least 1")
        return None, int(given)
    if _is_single(given) or isinstance(given, set | frozenset):
        raise InvalidOptions(f"columns is {given!r} but must be a count or a list of names")
    names = list(given)
    for name in names:
        if not isinstance(name, str):
            raise InvalidOptions(f"a column is named {name!r}, but names must be str")
    for name, count in Counter(names).items():
        if count > 1:
            raise InvalidOptions(f"two columns are named {name!r}; give each its own name")
    return interned(names), len(names)


def columns_of(rows: Any) -> Any:
    """The `columns` argument that suits these rows."""
    if _is_frame(rows):
        return _frame_columns(rows)
    if isinstance(rows, list | tuple) and rows and isinstance(rows[0], Mapping):
        return list(rows[0])
    shape = _array(rows, "rows").shape
    return shape[1] if len(shape) > 1 else 1


def position(column: Any, names: Names) -> int:
    if names and column in names:
        return names.index(column)
    if isinstance(column, int | np.integer) and 0 <= column <= sys.maxsize:
        return int(column)
    raise InvalidInput(f"there is no output {column!r}")


def number(value: Any, name: str) -> float:
    if isinstance(value, np.ndarray) and value.ndim == 0:
        value = value.tolist()  # None if it is masked.
    if isinstance(value, Real | Decimal | np.bool_) and not isinstance(value, np.timedelta64):
        try:
            return float(value)
        except OverflowError:
            raise InvalidInput(f"{name} is too large for a float") from None
    if _is_single(value) and _is_missing(value):
        return math.nan
    hint = "; a stream takes words with categories= or levels=" if isinstance(value, str) else ""
    raise InvalidInput(
        f"{name} is {reprlib.repr(value)} ({type(value).__name__}), not a number{hint}"
    )


def _unmasked(values: Sequence[Any]) -> Sequence[Any]:
    """With None for each masked value in a list or its rows, where NumPy would drop the mask."""
    kinds = set(map(type, values))
    if kinds <= {list, tuple}:
        kinds = set(map(type, chain.from_iterable(values)))
    if not any(issubclass(kind, np.ma.MaskedArray | list | tuple) for kind in kinds):
        return values
    inner = (item.tolist() if np.ma.isMaskedArray(item) else item for item in values)
    return [_unmasked(item) if isinstance(item, list | tuple) else item for item in inner]


def _decoded(values: Any) -> Any:
    """An Arrow dictionary as its values. Converted directly, a null would become an entry."""
    is_coded = hasattr(getattr(values, "type", None), "index_type")
    return values.cast(values.type.value_type) if is_coded else values


def _array(values: Any, name: str) -> Any:
    if isinstance(values, list | tuple):
        values = _unmasked(values)
    try:
        return np.asanyarray(_decoded(values))
    except ValueError as error:
        raise InvalidInput(f"{name} has no regular shape: {error}") from None


def _floats(values: Any, name: str) -> Floats:
    """As float64, copying only if needed. Text is never parsed as a number."""
    array = _array(values, name)
    if array.dtype == object:
        flat = [number(value, f"a value of {name}") for value in array.ravel()]
        return np.array(flat, np.float64).reshape(array.shape)
    if array.dtype.kind not in _REAL_KINDS:
        raise InvalidInput(f"{name} has dtype {array.dtype}, but must hold real numbers")
    if isinstance(array, np.ma.MaskedArray):
        array = np.ma.filled(array.astype(np.float64), np.nan)
    return np.asarray(array, np.float64)


def _packed(array: Floats) -> Floats:
    return np.require(array, requirements=["C", "ALIGNED"])


def _list_of_floats(values: Any, name: str) -> Floats:
    array = _floats(values, name)
    if array.ndim == 2 and array.shape[1] == 1:
        return array[:, 0]
    if array.ndim != 1:
        raise InvalidInput(f"{name} has shape {array.shape}, but must have one value for each row")
    return array


def numbers(values: Any, name: str) -> Floats:
    return _packed(_list_of_floats(values, name))


def require_columns(names: Names, present: Iterable[Any], what: str) -> Sequence[str]:
    """Returns the names, after checking that each is present exactly once."""
    if names is None:
        raise InvalidInput(
            f"{what} is matched by name, but this model was given only a number of columns; "
            "give it their names, or pass an array"
        )
    counts = Counter(present)
    if absent := [name for name in names if name not in counts]:
        raise InvalidInput(
            f"{what} has no column {', '.join(map(repr, absent))}; it has "
            f"{reprlib.repr(list(counts))}. Pass None or NaN for a missing reading"
        )
    for name in names:
        if counts[name] > 1:
            raise InvalidInput(f"{what} has {counts[name]} columns named {name!r}")
    return names


def _as_mapping(value: Any) -> Any:
    if _has_fields(value):
        return {name: value[name] for name in value.dtype.names}
    if hasattr(value, "keys"):
        return value
    return value._asdict() if hasattr(type(value), "_asdict") else value.asDict()


def row(value: Any, names: Names, dimension: int) -> Floats:
    if _is_named_row(value) or _has_fields(value):
        fields = _as_mapping(value)
        wanted = require_columns(names, fields.keys(), f"a {type(value).__name__}")
        return np.array([number(fields[name], f"column {name!r}") for name in wanted])
    array = np.atleast_1d(_floats(value, "the row"))
    if array.shape != (dimension,):
        raise InvalidInput(f"the row has shape {array.shape}, but ({dimension},) is expected")
    return _packed(array)


def _woven(parts: list[Floats]) -> Floats:
    """The columns as a row-major table, copied a block at a time to stay in the cache."""
    table = np.empty((len(parts[0]), len(parts)))
    height = max(_FEWEST_ROWS_PER_BLOCK, _VALUES_PER_BLOCK // len(parts))
    for start in range(0, len(table), height):
        block = table[start : start + height]
        for j, part in enumerate(parts):
            block[:, j] = part[start : start + height]
    return table


def _is_real(dtype: Any) -> bool:
    return isinstance(dtype, np.dtype) and dtype.kind in _REAL_KINDS


def _frame_rows(frame: Any, names: Names) -> Floats:
    is_pandas = hasattr(type(frame), "iloc")
    present = _frame_columns(frame)
    is_exact = names == tuple(present)
    wanted = present if is_exact else require_columns(names, present, "the frame")
    if is_pandas and (is_exact or len(frame) <= _SMALL_FRAME_ROWS):
        chosen = frame if is_exact else frame.take(list(map(present.index, wanted)), axis=1)
        # pandas casts a null to a whole number, if that is what a Categorical's other values are.
        with np.errstate(invalid="ignore"):
            whole = chosen.to_numpy()
        if whole.dtype.kind == "f" or all(_is_real(dtype) for dtype in chosen.dtypes):
            return np.require(whole, np.float64, ["C", "ALIGNED"])
    return _woven([_list_of_floats(frame[name], f"column {name!r}") for name in wanted])


def selected(value: Any, names: Names) -> Any:
    """For another library: a frame with these columns in this order, or with all for None."""
    frame = table(value)
    if not _is_frame(frame):
        return frame
    present = _frame_columns(frame)
    wanted = list(require_columns(names, present, "the frame")) if names else present
    if hasattr(type(frame), "column_names"):
        return frame.from_arrays([_decoded(frame[name]) for name in wanted], wanted)
    return frame[wanted] if names else frame


def rows(value: Any, names: Names, dimension: int) -> Floats:
    if _is_frame(value):
        return _frame_rows(table(value), names)
    if isinstance(value, list | tuple) and any(map(_is_named_row, value)):
        return np.array([row(each, names, dimension) for each in value])
    array = _floats(value, "the batch")
    if array.ndim == 1 and (dimension == 1 or not len(array)):
        array = array.reshape(-1, dimension)
    if array.ndim != 2 or array.shape[1] != dimension:
        raise InvalidInput(f"the batch has shape {array.shape}, but (n, {dimension}) is expected")
    return _packed(array)


def text(value: Any, name: str) -> str:
    """7 and 7.0 are one key, since pandas turns one into the other when a column has gaps."""
    if not _is_single(value) or isinstance(value, bytes):
        raise InvalidInput(f"{name} is {reprlib.repr(value)}, but must be one str or number")
    if isinstance(value, str):
        return value
    if _is_missing(value):
        return ""
    if isinstance(value, np.datetime64):
        return _iso_times(np.array([value]))[0]
    if isinstance(value, datetime):
        return value.isoformat()
    if isinstance(value, float | np.floating) and float(value).is_integer():
        value = int(value)
    return str(value)


def _iso_times(times: Any) -> list[str]:
    """What `text` gives for each of an array of datetime64, but quickly."""
    if np.datetime_data(times.dtype)[0] == "ns":
        exact = [time.removesuffix("000") for time in np.datetime_as_string(times).tolist()]
    else:
        exact = np.datetime_as_string(times, unit="us").tolist()
    return ["" if time == "NaT" else time.removesuffix(".000000") for time in exact]


def _items(values: Any) -> list[Any]:
    for method in ("to_pylist", "tolist", "to_list"):
        if hasattr(values, method):
            return list(getattr(values, method)())
    return list(values)


def _joined(parts: Iterable[str]) -> str:
    """A key of several columns, as the command writes it. Empty if any part is."""
    escaped = [part.replace("\\", "\\\\").replace("/", "\\/") for part in parts]
    return "/".join(escaped) if all(escaped) else ""


def _column(rows: Any, name: str) -> Any:
    """One column of a frame, a list of named rows, or one named row."""
    if _is_frame(rows):
        return rows[name]
    if _is_named_row(rows) or _has_fields(rows):
        return _as_mapping(rows)[name]
    return [_as_mapping(each)[name] if name in _names_in(each) else None for each in rows]


def _names_in(rows: Any) -> list[Any]:
    if _is_frame(rows):
        return _frame_columns(rows)
    if _is_named_row(rows) or _has_fields(rows):
        return list(_as_mapping(rows).keys())
    return _names_in(rows[0]) if isinstance(rows, list | tuple) and rows else []


def label(rows: Any, given: Any, name: str) -> Any:
    """The column of `rows` that `given` names, or the columns joined; otherwise `given` itself."""
    parts = given if isinstance(given, list | tuple) else [given]
    present = _names_in(rows) if parts and isinstance(parts[0], str) else []
    if not present or not all(isinstance(part, str) and part in present for part in parts):
        return given
    chosen = [_column(rows, part) for part in parts]
    if len(chosen) == 1:
        return chosen[0]
    if _is_single(chosen[0]):
        return _joined(text(value, name) for value in chosen)
    return list(map(_joined, zip(*(texts(each, name, 0) for each in chosen), strict=True)))


def words(rows: Any, categories: Sequence[str]) -> tuple[str, ...]:
    """Each row's word for each category, row after row."""
    names = require_columns(tuple(categories), _names_in(rows), "a row with categories")
    by_column = (texts(_column(rows, name), f"column {name!r}", 1) for name in names)
    return tuple(chain.from_iterable(zip(*by_column, strict=True)))


def values_and_words(values: Any) -> tuple[Floats, tuple[str, ...]]:
    """Splits single readings into numbers and words. The words are empty for a numeric array."""
    items = [values] if _is_single(values) else values
    if not isinstance(items, list | tuple) and _array(items, "value").dtype.kind in _REAL_KINDS:
        return numbers(items, "value"), ()
    items = _items(items)
    found = tuple(item if isinstance(item, str) else "" for item in items)
    return numbers([None if isinstance(x, str) else x for x in items], "value"), found


def texts(values: Any, name: str, count: int) -> tuple[str, ...]:
    if _is_single(values):
        return (text(values, name),) * count
    dtype = getattr(values, "dtype", None)
    if isinstance(dtype, np.dtype) and dtype.kind == "M":
        return tuple(_iso_times(np.ma.filled(_array(values, name), np.datetime64("NaT", "D"))))
    items = _items(values)
    kinds = set(map(type, items))
    if kinds <= {str}:
        return tuple(items)
    return tuple(map(str, items) if kinds == {int} else (text(item, name) for item in items))


def _seconds(time: Any) -> Any:
    """One time, or a NumPy array of times, in seconds."""
    kind = time.dtype.kind if isinstance(time, np.ndarray | np.generic) else ""
    if kind in ("M", "m"):
        return (time - np.datetime64(0, "s") if kind == "M" else time) / np.timedelta64(1, "s")
    if _is_missing(time):
        return math.nan
    if isinstance(time, datetime):
        return (time if time.tzinfo else time.replace(tzinfo=UTC)).timestamp()
    if isinstance(time, date):
        return _seconds(np.datetime64(time))
    if isinstance(time, timedelta):
        return time.total_seconds()
    return float(time) if isinstance(time, Real | Decimal) else math.nan


def clock_of(times: Any) -> Floats | float | None:
    """Times as numbers: seconds since 1970 for dates, in UTC if they have no zone, and seconds for
    durations."""
    if _is_single(times) and not isinstance(times, np.ndarray):
        return float(_seconds(times))
    if not _is_single(times) and isinstance(next(iter(times), ""), str):
        return None
    array = _array(times, "time")
    if array.dtype.kind in "Mm":
        array = _seconds(array)
    elif array.dtype.kind not in "iuf":
        array = np.vectorize(_seconds, otypes=[float])(array)
    seconds = _floats(array, "time")
    return seconds if seconds.ndim else float(seconds)


def _counter(value: Any) -> int | None:
    if _is_single(value) and _is_missing(value):
        return None
    if isinstance(value, float | np.floating) and float(value).is_integer():
        value = int(value)
    if not isinstance(value, int | np.integer) or not _COUNTERS.min <= value <= _COUNTERS.max:
        raise InvalidInput(f"sequence is {reprlib.repr(value)}, but must be an int of 64 bits")
    return operator.index(value)


def counters(values: Any) -> tuple[int | None, ...]:
    if getattr(values, "dtype", None) == np.int64 and np.ndim(values) == 1:
        return tuple(values.tolist())
    return tuple(map(_counter, [values] if _is_single(values) else _items(values)))


def describe(model: Any, defaults: Mapping[str, Any]) -> str:
    """A repr that would build the model again, before it had seen a row."""
    parts = []
    if hasattr(model, "dimension"):
        parts.append(repr(list(model.columns) if model.columns else model.dimension or None))
    parts += [f"{name}={v!r}" for name, v in model.options.items() if v != defaults[name]]
    return f"{type(model).__name__}({', '.join(parts)})"
