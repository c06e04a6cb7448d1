"""Times every feature through every interface that offers it, beside its fastest peer.

JOBS and SHAPES, as lists with commas, narrow it to some of the names below.
"""

import multiprocessing
import os
import subprocess
import tempfile
from collections.abc import Iterable
from pathlib import Path
from unittest import mock

import numpy as np
from matrix import tables
from matrix.case import PROGRAMS, Case, Costs, Shape
from matrix.commands import time_command
from matrix.package import time_package, time_python_peers

STREAMS = ["pipeline", "reasons", "fleet", "lives"]
LEARNERS = ["ranker", "score", *STREAMS, "pairs", "regressor", "forecaster"]
MONITORS = ["watch", "given", "tags", "anomaly", "drift", "convergence", "concept", "influence"]
FORMATS = ["CSV", "JSON Lines"]
JOBS = [*LEARNERS, *MONITORS, "fit", "explain", "checkpoint", *FORMATS]
MOST_READINGS = 2_000_000  # As one line each, more would take long to write.

# Each departs from the first in what its name says. Wide streams are shorter, to fit in memory.
SHAPES = {
    "base": Shape(),
    "1000 rows": Shape(rows=1000),
    "1000000 rows": Shape(rows=1_000_000),
    "d=1": Shape(columns=1),
    "d=64": Shape(rows=20_000, columns=64),
    "d=512": Shape(rows=20_000, columns=512),
    "d=512 1000 rows": Shape(rows=1000, columns=512),
    "budget 32": Shape(budget=32),
    "budget 512": Shape(budget=512),
    "half-life 1000": Shape(half_life=1000),
    "AVX2": Shape(avx2=True),
}
GROWTH = {
    "10 times the rows": ("base", "1000000 rows", 1),
    "8 times the columns": ("d=64", "d=512", 8),
}


def chosen(variable: str, names: Iterable[str]) -> list[str]:
    return os.environ[variable].split(",") if variable in os.environ else list(names)


def time_native(job: str, case: Case) -> Costs:
    if job in FORMATS:
        return {}
    rows = case.file("doubles", np.concatenate([case.x.ravel(), case.y]).tofile)
    shape = case.shape
    words = [PROGRAMS / "bench_speed", rows, shape.columns, shape.budget, shape.half_life, job]
    lines = subprocess.check_output([str(word) for word in words], text=True).splitlines()
    return {who: float(cost) for _, who, cost in (line.split("\t") for line in lines)}


def applies(job: str, shape: Shape) -> bool:
    if job in MONITORS and (shape.half_life or shape.budget != Shape.budget):
        return False  # These options do not reach the monitors.
    if job == "tags":
        return shape.rows * shape.columns <= MOST_READINGS
    return job != "given" or shape.columns > 1


def time_jobs(case: Case) -> dict[str, Costs]:
    timers = (time_native, time_command, time_package, time_python_peers)
    return {
        job: {who: cost for timer in timers for who, cost in timer(job, case).items()}
        for job in chosen("JOBS", JOBS)
        if applies(job, case.shape)
    }


def time_in_new_process(case: Case) -> dict[str, Costs]:
    """The instruction set is chosen as a process starts."""
    preload = {"LD_PRELOAD": str(PROGRAMS / "libbench_avx2.so")} if case.shape.avx2 else {}
    with mock.patch.dict(os.environ, preload), multiprocessing.get_context("spawn").Pool(1) as pool:
        return pool.apply(time_jobs, [case])


def main() -> None:
    matrix: tables.Matrix = {}
    with tempfile.TemporaryDirectory() as folder:
        for name in chosen("SHAPES", SHAPES):
            matrix[name] = time_in_new_process(Case(SHAPES[name], Path(folder)))
            tables.print_shape(name, matrix[name])
    tables.print_leads(matrix, chosen("JOBS", JOBS))
    tables.print_growth(matrix, chosen("JOBS", JOBS), GROWTH)


if __name__ == "__main__":
    main()
