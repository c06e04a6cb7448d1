"""Turns what callers pass into what the extension reads, or says what is wrong with it.

The extension reads float64 arrays, dicts and lists by itself, and calls these for all else.
"""

import json
import math
import operator
import reprlib
import sys
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from datetime import UTC, datetime
from decimal import Decimal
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
_FEWEST_ROWS_PER_BLOCK = 256  # With fewer, NumPy's cost for each call would show.
_SMALL_FRAME_ROWS = 4096  # Up to here an extra copy costs less than pandas takes to find a column.


def _is_missing(value: object) -> bool:
    """None, NaN, and the missing values of NumPy and pandas."""
    return value is None or type(value).__name__ == "NAType" or bool(value != value)


def _is_single(value: Any) -> bool:
    return isinstance(value, str | bytes) or not isinstance(value, Iterable)


def _is_frame(value: object) -> bool:
    return hasattr(type(value), "columns")


def _frame_columns(frame: Any) -> list[Any]:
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


def columns_of(table: Any) -> Any:
    """The `columns` argument that suits these rows."""
    if _is_frame(table):
        return _frame_columns(table)
    if isinstance(table, list | tuple) and table and isinstance(table[0], Mapping):
        return list(table[0])
    shape = _array(table, "rows").shape
    return shape[1] if len(shape) > 1 else 1


def position(column: Any, names: Names) -> int:
    if names and column in names:
        return names.index(column)
    if isinstance(column, int | np.integer) and 0 <= column <= sys.maxsize:
        return int(column)
    raise InvalidInput(f"there is no output {column!r}")


def number(value: Any, name: str) -> float:
    if isinstance(value, np.ndarray) and value.ndim == 0:
        value = value.item()
    if isinstance(value, Real | Decimal | np.bool_) and not isinstance(value, np.timedelta64):
        try:
            return float(value)
        except OverflowError:
            raise InvalidInput(f"{name} is too large for a float") from None
    if _is_single(value) and _is_missing(value):
        return math.nan
    raise InvalidInput(f"{name} is {reprlib.repr(value)} ({type(value).__name__}), not a number")


def _array(values: Any, name: str) -> Any:
    try:
        return np.asanyarray(values)
    except ValueError as error:
        raise InvalidInput(f"{name} has no regular shape: {error}") from None


def _floats(values: Any, name: str) -> Floats:
    """With no copy where there need be none. Text is never taken for a number."""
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
    """The names, once each is known to be present exactly once."""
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
    """Columns as rows, copied a block at a time so that the block stays in the cache."""
    table = np.empty((len(parts[0]), len(parts)))
    height = max(_FEWEST_ROWS_PER_BLOCK, _VALUES_PER_BLOCK // len(parts))
    for start in range(0, len(table), height):
        block = table[start : start + height]
        for j, part in enumerate(parts):
            block[:, j] = part[start : start + height]
    return table


def _frame_rows(frame: Any, names: Names) -> Floats:
    is_pandas = hasattr(type(frame), "iloc")
    present = _frame_columns(frame)
    is_exact = names == tuple(present)
    wanted = present if is_exact else require_columns(names, present, "the frame")
    if is_pandas and (is_exact or len(frame) <= _SMALL_FRAME_ROWS):
        chosen = frame if is_exact else frame.take(list(map(present.index, wanted)), axis=1)
        whole = chosen.to_numpy()
        if whole.dtype.kind in _REAL_KINDS:
            return np.require(whole, np.float64, ["C", "ALIGNED"])
    return _woven([_list_of_floats(frame[name], f"column {name!r}") for name in wanted])


def rows(value: Any, names: Names, dimension: int) -> Floats:
    if _is_frame(value):
        return _frame_rows(value, names)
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
        value = value.astype("datetime64[us]").item()
    if isinstance(value, datetime):
        return datetime.isoformat(value)
    if isinstance(value, float | np.floating) and float(value).is_integer():
        value = int(value)
    return str(value)


def _iso_times(times: Any) -> list[str]:
    """What `text` gives for each of an array of datetime64, but quickly."""
    exact = np.datetime_as_string(times, unit="us").tolist()
    return ["" if time == "NaT" else time.removesuffix(".000000") for time in exact]


def _items(values: Any) -> list[Any]:
    for method in ("to_pylist", "tolist"):
        if hasattr(values, method):
            return list(getattr(values, method)())
    return list(values)


def texts(values: Any, name: str, count: int) -> tuple[str, ...]:
    if _is_single(values):
        return (text(values, name),) * count
    dtype = getattr(values, "dtype", None)
    if isinstance(dtype, np.dtype) and dtype.kind == "M":
        return tuple(_iso_times(np.asarray(values)))
    items = _items(values)
    kinds = set(map(type, items))
    if kinds <= {str}:
        return tuple(items)
    return tuple(map(str, items) if kinds == {int} else (text(item, name) for item in items))


def _seconds(time: Any) -> float:
    if isinstance(time, datetime) and not _is_missing(time):
        return time.replace(tzinfo=time.tzinfo or UTC).timestamp()
    return float(time) if isinstance(time, Real) else math.nan


def clock_of(times: Any) -> Floats | float | None:
    """Times as numbers: seconds since 1970 for datetimes, in UTC if they have no zone."""
    if isinstance(times, datetime):
        return _seconds(times)
    if not _is_single(times) and isinstance(next(iter(times), ""), str):
        return None
    array = np.asarray(times)
    if array.dtype.kind == "M":
        array = (array - np.datetime64(0, "s")) / np.timedelta64(1, "s")
    elif array.dtype.kind not in "iuf":
        array = np.vectorize(_seconds, otypes=[float])(array)
    return array if array.ndim else float(array)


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
        parts.append(repr(list(model.columns) if model.columns else model.dimension))
    parts += [f"{name}={v!r}" for name, v in model.options.items() if v != defaults[name]]
    return f"{type(model).__name__}({', '.join(parts)})"
