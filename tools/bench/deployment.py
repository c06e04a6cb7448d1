"""Crashes, a new sensor, oversized input and a long report, at full size."""

import subprocess
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "tests/cli"))

from harness import command
from scenarios import add_a_sensor, nested_json, refuse, survive_crashes

MEMORY_CAP = 200_000_000


def show(trial: str, measured: str, target: str, met: bool) -> None:
    print(f"| {trial} | {measured} | {target} | {'met' if met else 'MISSED'} |", flush=True)


def show_crashes(folder: Path, keys: int) -> None:
    crashes = survive_crashes(Path(tempfile.mkdtemp(dir=folder)), 200_000, kills=100, keys=keys)
    show(
        f"100 kills in 200,000 rows, {f'{keys} keys' if keys else 'one stream'}",
        f"{'the same' if crashes.same_state else 'another'} checkpoint; lost {crashes.lost_events} "
        f"of {crashes.events} events and {crashes.lost_scores} scores; "
        f"{crashes.resumed_midway} resumed midway",
        "as unbroken; none lost",
        crashes.same_state and crashes.lost_events == crashes.lost_scores == 0,
    )


def show_new_sensor(folder: Path) -> None:
    added = add_a_sensor(folder, rows=100_000)
    show(
        "A sensor added after 100,000 rows",
        f"concordance {added.without:.3f} before, {added.just_after:.3f} after 20 rows, "
        f"{added.later:.3f} after 5,000",
        "no drop, then a rise",
        added.just_after > added.without - 0.005 and added.later > added.without + 0.05,
    )


def show_refusals() -> None:
    for trial, refusal in {
        "A line of 1 GB": refuse(b"a,b\n1,2\n", b"1", 1 << 30, MEMORY_CAP),
        "JSON nested 100,000 deep": refuse(nested_json(100_000), b" ", 1, MEMORY_CAP),
    }.items():
        met = refusal.status == 1 and "limit" in refusal.message and refusal.seconds < 1
        show(f"{trial}, in 200 MB", f"refused in {refusal.seconds * 1e3:.0f} ms", "1 s", met)


def show_long_report(folder: Path) -> None:
    page = folder / "report.html"
    generate = command("simulate", "sensors", "--rows", 10_000_000)
    with subprocess.Popen(generate, stdout=subprocess.PIPE) as rows:
        run = command("run", "--target", "y", "--report", page)
        quiet = subprocess.DEVNULL
        subprocess.run(run, stdin=rows.stdout, stdout=quiet, stderr=quiet, check=True)
    size = page.stat().st_size
    show("The report on 10 million rows", f"{size / 1e3:.0f} kB", "under 1 MB", size < 1e6)


def main() -> None:
    print("| trial | measured | target | |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for keys in (0, 20):
            show_crashes(folder, keys)
        show_new_sensor(folder)
        show_refusals()
        show_long_report(folder)


if __name__ == "__main__":
    main()
