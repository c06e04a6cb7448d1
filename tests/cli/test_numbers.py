"""Numbers go in and come out exactly, as Python reads and writes them."""

import random

import pytest
from harness import inspect, pairstream, to_csv, to_jsonl


def spellings():
    """Every count of digits on each side of the point."""
    draw = random.Random(1)

    def digits(count):
        return "".join(draw.choices("0123456789", k=count))

    return [
        sign + digits(whole) + ("." + digits(decimals) if decimals else "")
        for whole in range(1, 11)
        for decimals in range(11)
        for sign in ("", "-")
    ]


@pytest.mark.parametrize("quote", ["", '"'])
def test_short_numbers_are_read_as_their_long_spellings_are(quote, tmp_path):
    def checkpoint(spell):
        cells = [quote + spell(cell) + quote for cell in spellings()]
        # A quoted comma sends the line through the general CSV parser.
        lines = [[f"x{j}" for j in range(len(cells))] + ["note"], [*cells, f"{quote}a,{quote}"]]
        state = tmp_path / spell("1")
        pairstream("watch", "--state", state, stdin="".join(",".join(x) + "\n" for x in lines))
        assert len(inspect(state)["columns"]) == len(cells)
        return state.read_bytes()

    assert checkpoint(str) == checkpoint(lambda cell: f"{float(cell):.17e}")


def test_numbers_are_written_with_the_fewest_digits_that_read_back():
    draw = random.Random(2)
    values = [
        float(f"{draw.uniform(-1, 1):.{digits}f}e{power}")
        for power in range(-6, 18)
        for digits in (1, 2, 8, 9, 16, 17)
    ] + [1e-4, 0.1, 9.999999999999998, 10.5, 999999999999999.9]
    # Until anything has changed, a key's forecast is its last value.
    rows = [{"key": i, "x": value} for i, value in enumerate(values)]
    written = pairstream("forecast", "--key", "key", stdin=to_csv(rows * 2)).rows[len(rows) :]
    assert [row["x"] for row in written] == [repr(x).removesuffix(".0") for x in values]


def test_score_gives_a_long_file_the_lines_of_its_parts(pump, state):
    pairstream("run", "--target", "y", "--state", state, stdin=to_csv(pump))
    part = [{"tag": f"t{i}", **row} for i, row in enumerate(pump[:500])]
    part[123] |= {name: "inf" for name in inspect(state)["columns"]}
    score = ("score", "--state", state, "--no-history", "--with", "tag")
    once = pairstream(*score, stdin=to_jsonl(part)).rows
    whole = pairstream(*score, stdin=to_jsonl(part * 30))
    assert whole.rows == [{**row, "row": str(i + 1)} for i, row in enumerate(once * 30)]
    assert "row 14624 (line 14624)" in whole.err and "30 bad" in whole.err
