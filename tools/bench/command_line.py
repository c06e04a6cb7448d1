"""Times the command line as a whole process, beside Vowpal Wabbit on the same rows."""

import json
import os
import resource
import subprocess
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import vowpalwabbit

PROGRAM = Path(os.environ["PAIRSTREAM_BIN"]) / "pairstream"
SMALL, LARGE = 1000, 1_000_000
REPEATS = 5
MOST_TIMES_VW = 2


def write_inputs(folder: Path, rows: int) -> None:
    """The same 8 sensors and outcome in each format, to six digits as loggers write them."""
    generate = [str(PROGRAM), "simulate", "sensors", "--sensors", "8", "--rows", str(rows)]
    header, *lines = subprocess.check_output(generate, text=True).splitlines()
    names = header.split(",")
    table = [[f"{float(cell):.6g}" for cell in line.split(",")] for line in lines]
    keys = [json.dumps(name) for name in names]
    formats: dict[str, Callable[[list[str]], str]] = {
        "csv": ",".join,
        "jsonl": lambda row: "{" + ",".join(map(":".join, zip(keys, row, strict=True))) + "}",
        # One-letter names are the quickest for Vowpal Wabbit to read.
        "vw": lambda row: (
            f"{row[-1]} | " + " ".join(map(":".join, zip("abcdefgh", row[:-1], strict=True)))
        ),
    }
    for suffix, line_of in formats.items():
        top = [header] if suffix == "csv" else []
        (folder / f"rows.{suffix}").write_text("\n".join([*top, *map(line_of, table), ""]))


def pairstream(folder: Path, *arguments: str) -> None:
    with (folder / "scores").open("w") as scores:
        subprocess.run(
            [PROGRAM, *arguments], cwd=folder, stdout=scores, stderr=subprocess.DEVNULL, check=True
        )


def vowpal_wabbit(folder: Path, rows: int) -> None:
    """Its own driver reads and learns. It writes no predictions, and loading it is not counted."""
    model = vowpalwabbit.Workspace(arg_list=["--quiet", "--data", str(folder / "rows.vw")])
    assert model.get_weighted_examples() == rows
    model.finish()


def processor_seconds() -> float:
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime


def best_seconds(job: Callable[[], None]) -> tuple[float, float]:
    """By the clock, and of processor time over all threads."""
    walls, processors = [], []
    for _ in range(REPEATS):
        wall, processor = time.perf_counter(), processor_seconds()
        job()
        walls.append(time.perf_counter() - wall)
        processors.append(processor_seconds() - processor)
    return min(walls), min(processors)


def compare(folder: Path, rows: int) -> None:
    write_inputs(folder, rows)
    ours = partial(pairstream, folder)
    (folder / "model").unlink(missing_ok=True)
    ours("run", "rows.csv", "--target", "y", "--state", "model")
    jobs = {
        "Vowpal Wabbit, linear": partial(vowpal_wabbit, folder, rows),
        "`run`, CSV": partial(ours, "run", "rows.csv", "--target", "y"),
        "`run`, JSON Lines": partial(ours, "run", "rows.jsonl", "--target", "y"),
        "`run --report`, CSV": partial(
            ours, "run", "rows.csv", "--target", "y", "--report", "page"
        ),
        "`watch`, CSV": partial(ours, "watch", "rows.csv", "--target", "y"),
        "`score`, CSV": partial(ours, "score", "rows.csv", "--state", "model"),
    }
    times = {name: best_seconds(job) for name, job in jobs.items()}
    peer = times["Vowpal Wabbit, linear"][0]
    for name, (wall, processor) in times.items():
        verdict = "met" if wall <= MOST_TIMES_VW * peer else "MISSED"
        target = f"at most {MOST_TIMES_VW}: {verdict}" if name == "`run`, CSV" else ""
        figures = f"{wall * 1e3:,.1f} | {processor * 1e3:,.1f} | {wall / peer:.2f}"
        print(f"| {rows:,} | {name} | {figures} | {target} |")


def main() -> None:
    print("| rows | program | ms | processor ms | times Vowpal Wabbit | target |")
    print("|---:|---|---:|---:|---:|---|")
    with tempfile.TemporaryDirectory() as folder:
        for rows in (SMALL, LARGE):
            compare(Path(folder), rows)


if __name__ == "__main__":
    main()
