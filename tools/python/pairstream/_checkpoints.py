import os
from typing import Any, Protocol

from . import _core
from .errors import InvalidState

_CLASSES: dict[str, Any] = {
    "pipeline": _core.Pipeline,
    "fleet": _core.Fleet,
    "ranker": _core.Ranker,
    "pair_model": _core.PairModel,
    "regressor": _core.Regressor,
    "conditional_embedding": _core.ConditionalEmbedding,
    "forecaster": _core.Forecaster,
    "drift_monitor": _core.DriftMonitor,
    "anomaly_monitor": _core.AnomalyMonitor,
    "convergence_monitor": _core.ConvergenceMonitor,
    "concept_monitor": _core.ConceptMonitor,
    "influence_monitor": _core.InfluenceMonitor,
    "mean_embedding": _core.MeanEmbedding,
}


class Saveable(Protocol):
    def save(self) -> bytes: ...


def save(model: Saveable, path: str | os.PathLike[str]) -> None:
    """Writes a checkpoint file atomically, so that a crash leaves the old one or the new one.

    Raises IoError if a running `pairstream` command holds the file.
    """
    _core.write_checkpoint(path, model.save())


def load(source: str | os.PathLike[str] | bytes | bytearray | memoryview) -> Any:
    """Opens a checkpoint of any kind, from a file or from bytes, whichever interface wrote it."""
    data = _core.read_checkpoint(source) if isinstance(source, str | os.PathLike) else source
    kind = _core.checkpoint_kind(data)
    if kind not in _CLASSES:
        raise InvalidState(f"the checkpoint holds a {kind!r}, which Python has no class for")
    return _CLASSES[kind].load(data)
