"""Runs the built program, which is looked for in $PAIRSTREAM_BIN."""

import csv
import io
import json
import os
import queue
import subprocess
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

ROOT = Path(__file__).resolve().parents[2]
PROGRAM = (
    Path(os.environ.get("PAIRSTREAM_BIN", ROOT / "build/release/bin")).resolve() / "pairstream"
)
REAL_DATA = Path(os.environ.get("PAIRSTREAM_DATA", ROOT / "../shared/data")).resolve()
PATIENCE = 60  # Seconds. Only a failing test waits this long.
AWKWARD_NAMES = ["</script><script>window.ran=1</script>", "=1+1", 'say "hi",\nthen go']

Record = Mapping[str, object]
T = TypeVar("T")


def parse_csv(text: str) -> list[dict[str, str]]:
    return list(csv.DictReader(io.StringIO(text, newline="")))


def parse_jsonl(text: str) -> list[dict[str, Any]]:
    return [json.loads(line) for line in text.splitlines()]


def to_csv(records: Sequence[Record], delimiter: str = ",") -> str:
    text = io.StringIO()
    writer = csv.DictWriter(text, list(records[0]), delimiter=delimiter, lineterminator="\n")
    writer.writeheader()
    writer.writerows(records)
    return text.getvalue()


def to_jsonl(records: Iterable[Record]) -> str:
    return "".join(json.dumps(record) + "\n" for record in records)


@dataclass
class Result:
    out: str
    err: str

    @property
    def rows(self) -> list[dict[str, str]]:
        return parse_csv(self.out)

    @property
    def scores(self) -> list[float | None]:
        return [float(row["score"]) if row["score"] else None for row in self.rows]

    @property
    def events(self) -> list[dict[str, Any]]:
        return parse_jsonl(self.out)


def command(*arguments: object) -> list[str]:
    return [str(PROGRAM), *map(str, arguments)]


def pairstream(*arguments: object, stdin: str | bytes = b"", status: int = 0) -> Result:
    """Runs one command, which must end with `status`."""
    data = stdin.encode() if isinstance(stdin, str) else stdin
    done = subprocess.run(command(*arguments), input=data, capture_output=True, timeout=PATIENCE)
    result = Result(done.stdout.decode(errors="surrogateescape"), done.stderr.decode())
    assert done.returncode == status, f"status {done.returncode}: {result.err}"
    return result


def inspect(state: Path) -> dict[str, Any]:
    return dict(json.loads(pairstream("inspect", state).out))


def simulated(rows: int, *arguments: object, process: str = "sensors") -> list[dict[str, Any]]:
    """Generated rows, with short numbers as loggers write them."""

    def value(cell: str) -> object:
        return round(float(cell), 4) if "." in cell else cell

    records = pairstream("simulate", process, "--rows", rows, *arguments).rows
    return [{name: value(cell) for name, cell in record.items()} for record in records]


def eventually(probe: Callable[[], T | None]) -> T:
    """Returns the first answer of `probe` that is true."""
    deadline = time.monotonic() + PATIENCE
    while not (answer := probe()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
    return answer


class Live:
    """A process whose input stays open."""

    def __init__(self, process: "subprocess.Popen[bytes]") -> None:
        self.process = process
        self._lines: dict[str, queue.Queue[bytes]] = {}
        for name, pipe in (("out", process.stdout), ("err", process.stderr)):
            self._lines[name] = queue.Queue()
            threading.Thread(target=self._collect, args=(name, pipe), daemon=True).start()

    def _collect(self, name: str, pipe: Iterable[bytes]) -> None:
        for line in pipe:
            self._lines[name].put(line)
        self._lines[name].put(b"")

    def send(self, text: str) -> None:
        assert self.process.stdin
        self.process.stdin.write(text.encode())
        self.process.stdin.flush()

    def line(self, source: str = "out") -> str:
        """The next line of "out" or "err", which is empty at the end."""
        return self._lines[source].get(timeout=PATIENCE).decode().rstrip("\n")

    def close(self) -> int:
        assert self.process.stdin
        self.process.stdin.close()
        return self.process.wait(PATIENCE)


@contextmanager
def running(arguments: Sequence[object], **options: Any) -> Iterator[Live]:
    pipe = subprocess.PIPE
    words = [str(word) for word in arguments]
    process = subprocess.Popen(words, stdin=pipe, stdout=pipe, stderr=pipe, **options)
    try:
        yield Live(process)
    finally:
        process.kill()
        process.wait()
