"""The jobs through the command line, as whole processes by the clock, beside Vowpal Wabbit."""

import subprocess
import time
from pathlib import Path
from typing import Any

import numpy as np
import vowpalwabbit
from matrix.case import PROGRAMS, Case, Costs

CELL = "%.6g"  # As loggers write them.


def sensors(case: Case, prefix: str = "x") -> list[str]:
    return [f"{prefix}{j + 1}" for j in range(case.shape.columns)]


def text_file(case: Case, suffix: str, line: str, *columns: Any, header: str = "") -> Path:
    def write(path: Path) -> None:
        np.savetxt(path, np.column_stack(columns), fmt=line, header=header, comments="")

    return case.file(suffix, write)


def csv_file(case: Case, suffix: str, names: list[str], *columns: Any) -> Path:
    return text_file(case, suffix, ",".join([CELL] * len(names)), *columns, header=",".join(names))


def labelled_csv(case: Case) -> Path:
    return csv_file(case, "csv", [*sensors(case), "y"], case.x, case.y)


def json_fields(names: list[str]) -> str:
    return "{" + ",".join(f'"{name}":{CELL}' for name in names) + "}"


def flags(options: dict[str, Any]) -> list[str]:
    return [f"--{name.replace('_', '-')}={value}" for name, value in options.items() if value]


def pairstream(case: Case, *arguments: object) -> None:
    with (case.folder / "output").open("w") as output:
        words = [str(word) for word in (PROGRAMS / "pairstream", *arguments)]
        subprocess.run(words, stdout=output, stderr=subprocess.DEVNULL, check=True)


def trained_state(case: Case) -> Path:
    state = case.folder / "model"
    state.unlink(missing_ok=True)
    pairstream(
        case, "run", labelled_csv(case), "--target=y", *flags(case.options), "--state", state
    )
    return state


def arguments(job: str, case: Case) -> list[object] | None:
    """None for a job that has no command of its own."""
    learning = ["--target=y", *flags(case.options)]
    match job:
        case "pipeline" | "CSV":
            return ["run", labelled_csv(case), *learning]
        case "JSON Lines":
            line = json_fields([*sensors(case), "y"])
            return ["run", text_file(case, "jsonl", line, case.x, case.y), *learning]
        case "fleet":
            names = ["key", *sensors(case), "y"]
            keyed = csv_file(case, "keyed.csv", names, case.keys, case.x, case.y)
            return ["run", keyed, "--key=key", *learning]
        case "lives":
            names = ["key", *sensors(case), "failed"]
            lives = csv_file(case, "lives.csv", names, case.keys, case.x, case.failed)
            return ["run", lives, "--key=key", "--status=failed", *flags(case.options)]
        case "reasons":
            return ["run", labelled_csv(case), *learning, "--with=reasons"]
        case "given":
            return ["watch", labelled_csv(case), "--ignore=y", "--given=x1"]
        case "tags":
            lines = text_file(case, "tags.csv", f"%d,x%d,{CELL}", *case.tags, header="t,tag,value")
            return ["watch", lines, "--time=t", "--tag=tag", "--value=value"]
        case "score":
            return ["score", labelled_csv(case), "--state", trained_state(case)]
        case "checkpoint":
            one_row = csv_file(case, "one.csv", [*sensors(case), "y"], case.x[:1], case.y[:1])
            return ["run", one_row, "--target=y", "--state", trained_state(case)]
        case "watch":
            return ["watch", labelled_csv(case), "--ignore=y"]
        case "pairs":
            names = [*sensors(case, "a_x"), *sensors(case, "b_x"), "y"]
            paired = csv_file(case, "paired.csv", names, case.x, case.x[::-1], case.y)
            return ["pairs", paired, "--target=y", *flags(case.pair_options)]
        case "forecaster":
            return ["forecast", labelled_csv(case), "--ignore=y", *flags(case.options)]
        case "fit":
            return ["fit", labelled_csv(case), *learning, "--state", case.folder / "fitted"]
        case "explain":
            return ["explain", labelled_csv(case), *learning]
    return None


def vowpal_wabbit(job: str, case: Case) -> float:
    """Its own driver reads and learns a linear model. It writes nothing, and is already loaded."""
    names = sensors(case, "")  # Numbers are the quickest names for it to read.
    if job == "CSV":
        line = f"{CELL} | " + " ".join(f"{name}:{CELL}" for name in names)
        options = ["--data", str(text_file(case, "vw", line, case.y, case.x))]
    else:
        line = json_fields(["_label", *names])
        options = ["--json", "--data", str(text_file(case, "vw.json", line, case.y, case.x))]

    def learn() -> None:
        model = vowpalwabbit.Workspace(arg_list=["--quiet", *options])
        assert model.get_weighted_examples() == case.shape.rows
        model.finish()

    return case.cost(learn, time.perf_counter)


def time_command(job: str, case: Case) -> Costs:
    words = arguments(job, case)
    if words is None:
        return {}

    def run() -> None:
        (case.folder / "fitted").unlink(missing_ok=True)
        pairstream(case, *words)

    costs = {"command": case.cost(run, time.perf_counter, whole=job == "checkpoint")}
    if job in ("CSV", "JSON Lines"):
        costs["Vowpal Wabbit, linear"] = vowpal_wabbit(job, case)
    return costs
