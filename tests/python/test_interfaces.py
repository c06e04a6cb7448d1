"""Python, C and the command line agree on one stream. tests/c holds C to C++ in the same way."""

import csv
import ctypes
import json
import os
import subprocess
from pathlib import Path

import numpy as np
import pairstream as ps
import pytest

ROOT = Path(__file__).parents[2]
BUILD = Path(os.environ["PAIRSTREAM_BIN"]).parent


def run(*command, **options):
    return subprocess.run(command, check=True, capture_output=True, text=True, **options).stdout


def json_lines(text):
    return [json.loads(line) for line in text.splitlines()]


def through_python(checkpoint, rows, _folder):
    pipeline = ps.load(checkpoint)
    steps = pipeline.update(rows, rows.y)
    return steps.scores.tolist(), steps.events, pipeline.save()


class Step(ctypes.Structure):
    _fields_ = [
        ("row", ctypes.c_uint64),
        ("score", ctypes.c_double),
        ("rank", ctypes.c_double),
        ("events", ctypes.c_void_p),
    ]


def through_c(checkpoint, rows, _folder):
    c = ctypes.CDLL(BUILD / "lib/libpairstream_c.so")
    stream, saved, size, step = ctypes.c_void_p(), ctypes.c_void_p(), ctypes.c_size_t(), Step()
    out, size_t = ctypes.byref, ctypes.c_size_t
    assert c.pairstream_load(checkpoint, size_t(len(checkpoint)), out(stream), None) == 0
    scores, events = [], []
    for *readings, y in rows.to_numpy():
        row = (ctypes.c_double * len(readings))(*readings)
        arguments = row, size_t(len(row)), ctypes.c_double(y), out(step)
        assert c.pairstream_update(stream, None, *arguments, None) == 0
        scores.append(step.score)
        events += json_lines(ctypes.string_at(step.events)) if step.events else []
        c.pairstream_free(ctypes.c_void_p(step.events))
    assert c.pairstream_save(stream, out(saved), out(size), None) == 0
    checkpoint = ctypes.string_at(saved, size.value)
    c.pairstream_free(saved)
    c.pairstream_destroy(stream)
    return scores, events, checkpoint


def through_the_command(checkpoint, rows, folder, *options):
    state, events = folder / "state", folder / "events"
    if checkpoint:
        state.write_bytes(checkpoint)
    events.write_text("")
    command = [BUILD / "bin/pairstream", "run", "-", "--target=y", *options]
    output = run(*command, "--state", state, "--events", events, input=rows.to_csv(index=False))
    scores = [float(row["score"]) for row in csv.DictReader(output.splitlines())]
    return scores, json_lines(events.read_text()), state.read_bytes()


def test_a_stream_handed_between_all_three_equals_the_unbroken_one(pump, frame, tmp_path):
    rows = frame.assign(y=pump.outcomes)
    checkpoint = ps.Pipeline(pump.columns, "y").save()
    expected_scores, expected_events, _ = through_python(checkpoint, rows, tmp_path)
    assert "drift" in [event["type"] for event in expected_events]

    # Each opens a checkpoint of each of the others.
    python, c, command = through_python, through_c, through_the_command
    legs = [python, c, command, python, command, c, python]
    scores, events = [], []
    for leg, part in zip(legs, np.array_split(rows.index, len(legs)), strict=True):
        more_scores, more_events, checkpoint = leg(checkpoint, rows.loc[part], tmp_path)
        scores += more_scores
        events += more_events
    assert scores == expected_scores
    assert events == expected_events


@pytest.mark.parametrize("leg", [through_c, through_the_command])
def test_each_raises_the_events_of_python(leg, pump, frame, tmp_path):
    start = ps.Pipeline(pump.columns, "y").save(), frame.assign(y=pump.outcomes), tmp_path
    assert leg(*start)[:2] == through_python(*start)[:2]


def test_a_fleet_from_the_command_line_is_the_fleet_from_python(pump, frame, tmp_path):
    rows = frame.assign(y=pump.outcomes, site=np.where(frame.index % 4, "north", "süd"))
    scores, events, checkpoint = through_the_command(None, rows, tmp_path, "--key=site")
    fleet = ps.Fleet(pump.columns, "y")
    steps = fleet.update(rows, rows.y, key=rows.site)
    assert (scores, events) == (steps.scores.tolist(), steps.events)
    assert ps.load(checkpoint).summary() == fleet.summary()


def test_the_shared_library_exports_the_c_header_and_nothing_else():
    symbols = run("nm", "-D", "--defined-only", "-j", BUILD / "lib/libpairstream_c.so").split()
    header = (ROOT / "include/pairstream/pairstream.h").read_text()
    assert "pairstream_update" in symbols
    assert [symbol for symbol in symbols if f" {symbol}(" not in header] == []


def test_a_c_program_builds_against_an_installation_with_pkg_config(tmp_path):
    run("cmake", "--install", BUILD, "--prefix", tmp_path)
    (folder,) = tmp_path.glob("lib*/**/pkgconfig")
    flags = run("pkg-config", "--cflags", "--libs", folder / "pairstream.pc").split()
    program = tmp_path / "example"
    run("cc", ROOT / "examples/plain_c.c", "-o", program, *flags, "-lm")
    assert '"type":"drift"' in run(program, env={"LD_LIBRARY_PATH": folder.parent})
