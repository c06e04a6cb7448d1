"""Trials of a long deployment. The tests run them small, and tools/bench/deployment.py in full."""

import random
import resource
import subprocess
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from harness import PATIENCE, command, inspect, pairstream, simulated, to_csv


@dataclass
class Crashes:
    resumed_midway: int  # Kills after which the checkpoint held some of the rows, and not all.
    same_state: bool
    events: int
    lost_events: int
    lost_scores: int


def survive_crashes(folder: Path, rows: int, kills: int, keys: int = 0) -> Crashes:
    """Kills `run` at random moments, and feeds it the stream from its start each time."""
    records = simulated(rows, "--at", rows // 2, "--size", 4)
    for index, record in enumerate(records):
        record.update(seq=index // max(keys, 1), key=f"pump {index % max(keys, 1)}")
    for record in records[100::1000]:
        record["y"] = "garbled"
    data = to_csv(records).encode()

    def arguments(name: str) -> list[object]:
        files = ["--state", folder / f"{name}.state", "--events", folder / f"{name}.jsonl"]
        roles = ["--target", "y", "--sequence", "seq", *(["--key", "key"] if keys else [])]
        return ["run", *roles, *files, "--checkpoint-every", 0]

    unbroken = pairstream(*arguments("unbroken"), stdin=data)
    chance = random.Random(1)
    state = folder / "broken.state"
    scores: set[str] = set()
    resumed_midway = 0
    for kill in range(kills):
        # The kills move through the stream, and fall while rows are being learned or saved.
        reach = int(len(data) * min((kill + chance.uniform(0, 2)) / kills, 1))
        pause = chance.uniform(0, 0.01)
        scores |= _kill_after(arguments("broken"), data[:reach], pause, folder / "scores.csv")
        resumed_midway += state.exists() and 0 < inspect(state)["rows"] < rows
    scores |= set(pairstream(*arguments("broken"), stdin=data).out.splitlines())

    events = set((folder / "unbroken.jsonl").read_text().splitlines())
    return Crashes(
        resumed_midway,
        state.read_bytes() == (folder / "unbroken.state").read_bytes(),
        len(events),
        len(events - set((folder / "broken.jsonl").read_text().splitlines())),
        len(set(unbroken.out.splitlines()) - scores),
    )


def _kill_after(arguments: list[object], data: bytes, pause: float, scores: Path) -> set[str]:
    with scores.open("wb") as output:
        process = subprocess.Popen(
            command(*arguments),
            stdin=subprocess.PIPE,
            stdout=output,
            stderr=subprocess.DEVNULL,
            bufsize=0,
        )
    with process:
        assert process.stdin
        process.stdin.write(data)
        time.sleep(pause)
        process.kill()
    return set(scores.read_text().splitlines())


@dataclass
class Addition:
    without: float  # Concordance on the next rows if the sensor is never added.
    just_after: float
    later: float


def add_a_sensor(folder: Path, rows: int) -> Addition:
    """Trains without a sensor that the outcome depends on, and then adds it."""
    chance = random.Random(1)

    def stream(count: int) -> str:
        readings = [[chance.gauss(0, 1) for _ in range(3)] for _ in range(count)]
        return to_csv([{"a": a, "b": b, "new": c, "y": a + b * b + c} for a, b, c in readings])

    state = folder / "added.state"
    held_out = stream(3000)

    def concordance_after(count: int, *options: str) -> float:
        pairstream("run", "--target", "y", "--state", state, *options, stdin=stream(count))
        scored = pairstream("score", "--target", "y", "--state", state, stdin=held_out)
        return float(scored.err.split("concordance")[1])

    return Addition(
        concordance_after(rows, "--ignore", "new"),
        concordance_after(20, "--features", "a,b,new", "--change-columns"),
        concordance_after(5000),
    )


@dataclass
class Refusal:
    status: int
    message: str
    seconds: float


def refuse(start: bytes, filler: bytes, size: int, memory_cap: int | None = None) -> Refusal:
    """Sends `start`, and then `size` bytes of `filler` as one line."""

    def cap_memory() -> None:
        if memory_cap:
            resource.setrlimit(resource.RLIMIT_AS, (memory_cap, memory_cap))

    began = time.monotonic()
    with subprocess.Popen(
        command("watch"),
        stdin=subprocess.PIPE,
        stderr=subprocess.PIPE,
        bufsize=0,
        preexec_fn=cap_memory,
    ) as process:
        assert process.stdin and process.stderr
        chunk = filler * (min(size, 1 << 20) // len(filler))
        with suppress(BrokenPipeError):
            process.stdin.write(start)
            for _ in range(size // len(chunk)):
                process.stdin.write(chunk)
        process.stdin.close()
        message = process.stderr.read().decode()
        return Refusal(process.wait(PATIENCE), message, time.monotonic() - began)


def nested_json(depth: int) -> bytes:
    return b'{"a":' * depth + b"1" + b"}" * depth + b"\n"
