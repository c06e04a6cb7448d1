"""A shape of stream, its generated rows, and the rule by which a job on them is timed."""

import os
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pairstream as ps

PROGRAMS = Path(os.environ["PAIRSTREAM_BIN"])
FLEET_KEYS = 10
SHORTEST_LIFE = 150
SECONDS_A_FIGURE = 0.3

Costs = dict[str, float]
"""Nanoseconds a row for one job, by interface or peer."""


@dataclass(frozen=True)
class Shape:
    rows: int = 100_000
    columns: int = 8
    budget: int = 128
    half_life: int | None = None
    avx2: bool = False


@dataclass
class Case:
    shape: Shape
    folder: Path

    @cached_property
    def x(self) -> Any:
        """AR(0.9) sensors of unit variance, which suits the peers that do no scaling."""
        return ps.simulate("ar", self.shape.rows, sensors=self.shape.columns, seed=5).readings

    @cached_property
    def y(self) -> Any:
        """1 or -1, by a noisy rule that no linear model follows."""
        first, last = self.x[:, 0], self.x[:, -1]
        noise = np.random.default_rng(5).standard_cauchy(self.shape.rows)
        return np.where(np.sin(2 * first) + first * last + 0.3 * noise > 0, 1.0, -1.0)

    @cached_property
    def keys(self) -> Any:
        return np.arange(self.shape.rows) % FLEET_KEYS

    @cached_property
    def failed(self) -> Any:
        """Key k fails on each of its rows that is a multiple of the shortest life plus k."""
        return (np.arange(self.shape.rows) // FLEET_KEYS + 1) % (SHORTEST_LIFE + self.keys) == 0

    @cached_property
    def tags(self) -> tuple[Any, Any, Any]:
        """The row, the column and the value of each reading."""
        return *np.divmod(np.arange(self.x.size), self.shape.columns), self.x.ravel()

    @property
    def options(self) -> dict[str, Any]:
        return {"budget": self.shape.budget, "half_life": self.shape.half_life}

    @property
    def pair_options(self) -> dict[str, Any]:
        """A pair model's budget keeps to the ratio of the two defaults."""
        return self.options | {"budget": self.shape.budget * 3 // 8}

    def file(self, suffix: str, write: Callable[[Path], object]) -> Path:
        """Shapes with the same rows share their files."""
        path = self.folder / f"{self.shape.rows}x{self.shape.columns}.{suffix}"
        if not path.exists():
            write(path)
        return path

    def cost(
        self,
        work: Callable[[], object],
        clock: Callable[[], float] = time.thread_time,
        whole: bool = False,
    ) -> float:
        """Nanoseconds a row, or for the whole, in the best of as many runs as fit in the time."""
        runs: list[float] = []
        while sum(runs) < SECONDS_A_FIGURE:
            start = clock()
            work()
            runs.append(clock() - start)
        return 1e9 * min(runs) / (1 if whole else self.shape.rows)
