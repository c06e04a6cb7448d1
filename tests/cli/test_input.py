import json
import math
import random
import re

import pytest
from harness import REAL_DATA, command, inspect, pairstream, running, to_csv, to_jsonl
from scenarios import nested_json, refuse

RECORDS = [
    {
        "when": f"2024-03-{1 + i // 24:02} {i % 24:02}:00:00",
        "temp": round(20 * math.sin(i), 2),
        "speed": round(1500 + 300 * math.cos(3 * i), 1),
        "y": int(math.sin(i) > 0),
    }
    for i in range(80)
]
PLAIN = to_csv(RECORDS)
HEADER, BODY = PLAIN.split("\n", 1)
JSON = to_jsonl(RECORDS)


def changed(column, change):
    return [{**record, column: change(record[column])} for record in RECORDS]


def european(text):
    return text.replace(",", ";").replace(".", ",")


def scores(text, *options):
    return pairstream("run", "--target", "y", *options, stdin=text).scores


def columns_of(text, state, *options):
    pairstream("watch", "--state", state, *options, stdin=text)
    return inspect(state)["columns"]


SAME_ROWS = {
    "semicolons": PLAIN.replace(",", ";"),
    "tabs": PLAIN.replace(",", "\t"),
    "decimal commas": european(PLAIN),
    "decimal commas and tabs": european(PLAIN).replace(";", "\t"),
    "decimal commas in quotes": to_csv(changed("temp", lambda x: str(x).replace(".", ","))),
    "thousands commas": to_csv(changed("speed", lambda x: f"{x:,}")),
    "thousands points": re.sub(r";1(\d{3},)", r";1.\1", european(PLAIN)),
    "thousands spaces": re.sub(r";1(\d{3},)", ";1\u00a0\\1", european(PLAIN)),
    "signs": to_csv(changed("temp", lambda x: f"{x:+}".replace("-", "\u2212"))),
    "exponents": to_csv(changed("speed", lambda x: f"{x:.5E}")),
    "units in cells": to_csv(changed("temp", lambda x: f"{x} °C")),
    "Windows": "\ufeff" + PLAIN.replace("\n", "\r\n"),
    "old Mac": PLAIN.replace("\n", "\r"),
    "no last line end": PLAIN.rstrip(),
    "all in quotes": re.sub(r"[^,\n]+", r'"\g<0>"', PLAIN),
    "spaces": PLAIN.replace(",", " , "),
    "runs of spaces": re.sub(r"(\d) (\d)", r"\1T\2", PLAIN).replace(",", "   "),
    "spaces and decimal commas": european(PLAIN).replace(";", " "),
    "spaces and quotes": re.sub(r"[^,\n]+", r'"\g<0>"', PLAIN).replace(",", " "),
    "commas in the times too": european(PLAIN.replace(":00:00", ":00:00.125")),
    "annotations": "#group,false,false,true\n#type,time,double,long\n" + PLAIN,
    "a preamble with a table": "Samples,80,80,80,\nUnit,C,rpm,-,\nStep,0.5,0.5,0.5,\n" + PLAIN,
    "a last cell that is left out": HEADER + ",note\n" + BODY.replace("\n", ",seen\n", 1),
    "the date in parts": to_csv(
        [{"Month": 3, "Day": 1 + i // 24, "Hour": i % 24, **x} for i, x in enumerate(RECORDS)]
    ),
    "a date without separators": to_csv(changed("when", lambda x: re.sub(r"\D", "", x))),
    "empty rows": PLAIN.replace("\n", "\n\n  \n,,,\n"),
    "delimiters at line ends": HEADER + "\n" + BODY.replace("\n", ",\n"),
    "titles": "Pump 7 report,,,\n,,,\nSerial,12345,,\n" + PLAIN,
    "more details than rows": "Serial,12345\n" * 60 + PLAIN,
    "wavelengths for names": "when,400.5,410.5,y\n" + BODY,
    "comments": "# Exported 2024-03-05, by the logger, at noon, today\n" + PLAIN,
    "Excel's hint": "sep=;\n" + european(PLAIN),
    "units": HEADER + "\n,°C,rpm,-\n" + BODY,
    "groups above names": ",Readings,,\n" + PLAIN,
    "NumPy's header": "# " + PLAIN,
    "joined files": "\ufeff" + PLAIN.replace("2024-03-02 00", f"\ufeff{HEADER}\n2024-03-02 00"),
    "capitals": HEADER.upper() + "\n" + BODY,
    "yes and no": to_csv(changed("y", lambda y: "Yes" if y else "no")),
    "true and false": to_csv(changed("y", lambda y: "TRUE" if y else "FALSE")),
    "T and F": to_csv(changed("y", lambda y: "T" if y else "F")),
    "a row counter": to_csv([{"n": i, **record} for i, record in enumerate(RECORDS)]),
    "R's row names": HEADER
    + "\n"
    + "".join(f'"{i}",{x}\n' for i, x in enumerate(BODY.splitlines())),
    "a note of two lines": to_csv([{**record, "note": 'a "b",\nc'} for record in RECORDS]),
    "a stray byte in a name": PLAIN.encode().replace(b"temp", b"temp \xb0C"),
    "JSON from Windows": "\ufeff" + JSON.replace("\n", "\r\n\r\n"),
    "JSON booleans": to_jsonl(changed("y", bool)),
    "JSON numbers in quotes": to_jsonl(changed("temp", str)),
    "JSON nested": to_jsonl(changed("temp", lambda x: {"probes": [x]})),
    "JSON with a stray byte": JSON.encode().replace(b"temp", b"temp \xb0C"),
    "JSON in any order": to_jsonl(
        dict(sorted(record.items())) if i % 2 else record for i, record in enumerate(RECORDS)
    ),
}


@pytest.mark.parametrize("variant", SAME_ROWS)
def test_the_same_rows_saved_another_way_get_the_same_scores(variant):
    assert scores(SAME_ROWS[variant]) == scores(PLAIN)


def test_short_numbers_are_read_as_exactly_as_those_with_an_exponent():
    draw = random.Random(1)
    cells = [f"{draw.uniform(-1, 1) * 10 ** (i % 7):.{i % 13}f}" for i in range(500)]

    def forecasts(column):
        return pairstream("forecast", stdin=to_csv([{"x": cell} for cell in column])).out

    assert forecasts(cells) == forecasts([f"{cell}e0" for cell in cells])


def test_without_a_header_columns_go_by_position():
    assert pairstream("run", "--target", 4, stdin=BODY).scores == scores(PLAIN)
    numbered = "0,1,2,3\n" + BODY
    assert pairstream("run", "--header", 1, "--target", 3, stdin=numbered).scores == scores(PLAIN)


@pytest.mark.parametrize("encoding", ["UTF-16", "CP1252", "SHIFT_JIS"])
def test_a_named_encoding_is_converted(encoding, state):
    text = (HEADER + "\n" + BODY * 20).replace("temp", "temp °C").encode(encoding)
    assert columns_of(text, state, "--encoding", encoding) == ["temp °C", "speed", "y"]
    assert inspect(state)["watched"] == 20 * len(RECORDS)


@pytest.mark.parametrize("spelling", ["NA", "NaN", "n/a", "null", "-200", "-200.0", "ERR"])
def test_each_spelling_of_a_missing_value_is_an_empty_cell(spelling):
    def with_gaps(cell):
        return to_csv(changed("temp", lambda x: cell if x > 10 else x))

    named = ["--missing", -200, "--missing", "ERR"]
    assert scores(with_gaps(spelling), *named) == scores(with_gaps(""))


def test_json_null_nan_and_absent_fields_are_missing():
    expected = scores(to_csv(changed("temp", lambda x: "" if x > 10 else x)))
    with_null = changed("temp", lambda x: None if x > 10 else x)
    assert scores(to_jsonl(with_null)) == expected
    assert scores(to_jsonl(changed("temp", lambda x: math.nan if x > 10 else x))) == expected
    assert (
        scores(to_jsonl({k: v for k, v in r.items() if v is not None} for r in with_null))
        == expected
    )


@pytest.mark.parametrize(
    "line", ['{"temp": 1.5, "spe', '{"temp": 1} {"temp": 2}', "7", '{"new": }']
)
def test_a_damaged_json_line_is_one_bad_row(line):
    first, rest = JSON.split("\n", 1)
    expected = scores(JSON)
    assert scores(f"{first}\n{line}\n{rest}") == [expected[0], None, *expected[1:]]


@pytest.mark.parametrize(
    ("text", "remedy"),
    [
        (PLAIN.encode("UTF-16"), "--encoding UTF-16"),
        ("a\tb\n1,234\t5\n2,500\t6\n", "--decimal"),
        (json.dumps(RECORDS), "jq -c '.[]'"),
        (json.dumps(RECORDS[0], indent=2), "jq -c"),
        (b"\x1f\x8b\x08\x00\x00\x00", "unpack"),
        ("a:b\n1.5:2.5\n", "--delimiter"),
        ("flow rate heat\n1.5 2.5\n3.5 4.5\n", "quotes"),
        ("a;b\n1.032;5\n2.064;6\n", "--decimal"),
        (b"PAR1\x15\x04\x15\x80\n", "Parquet"),
        ('tele/plug {"watts": 299.8, "volts": 230.3}\n', "'tele/plug'"),
        ("", "empty"),
    ],
    ids=lambda value: repr(value)[:20],
)
def test_what_cannot_be_read_is_refused_with_the_remedy(text, remedy):
    assert remedy in pairstream("watch", stdin=text, status=1).err


@pytest.mark.parametrize(("mark", "cell"), [("point", "1234"), ("comma", "1.234")])
def test_the_decimal_option_settles_an_ambiguous_number(mark, cell):
    def file(first):
        return f"a\ty\n{first}\t1\n5\t0\n900\t1\n2\t0\n700\t1\n"

    assert scores(file("1,234"), "--decimal", mark) == scores(file(cell))


def test_names_match_in_any_case_of_any_script_and_exact_ones_come_first(state):
    text = to_jsonl(
        {"t": i % 3, "T": i % 5, "TEMPÉRATURE": i % 7, "Marker 1.2": 1} for i in range(9)
    )
    assert columns_of(text, state, "--ignore", "T,température") == ["t", "Marker 1.2"]


def test_one_column_with_decimal_commas_is_not_two(state):
    assert columns_of("temp\n21,5\n22,25\n20\n", state) == ["temp"]
    assert inspect(state)["rejected"] == 0


def test_what_is_left_out_is_said_in_one_line_and_can_be_asked_for(state):
    text = to_csv(
        [{"time": i * i, "key": i % 3, "site": "x", "n": i, "a": i % 7} for i in range(30)]
    )
    said = [line for line in pairstream("watch", stdin=text).err.splitlines() if "left out" in line]
    assert len(said) == 1
    assert all(f"'{name}'" in said[0] for name in ("time", "key", "site", "n"))
    assert columns_of(text, state, "--features", "time,N,a") == ["time", "n", "a"]


def test_a_column_that_starts_missing_is_a_feature(state):
    rows = [{"a": i % 7, "late": i % 5 if i > 2500 else ""} for i in range(3000)]
    assert columns_of(to_csv(rows), state) == ["a", "late"]


def test_a_column_that_starts_missing_and_turns_out_to_be_text_spoils_no_row(state):
    rows = [{"a": i % 7, "note": "Logged" if i == 2500 else ""} for i in range(3000)]
    assert columns_of(to_csv(rows), state) == ["a"]
    assert inspect(state)["rejected"] == 0


def test_a_live_stream_corrects_what_its_first_row_suggested(state):
    with running(command("run", "--target", "y", "--state", state)) as live:
        live.send("n,a,b,y\n")
        assert live.line() == "row,score,rank"
        for i in range(30):
            live.send(f"{i},{'warming up' if i == 0 else i % 4},{i % 3},{i % 2}\n")
            assert live.line().split(",")[1]
        assert live.close() == 0
    assert sorted(inspect(state)["columns"]) == ["a", "b"]


def test_a_text_outcome_and_a_repeated_name_are_refused():
    assert (
        "yes/no" in pairstream("run", "--target", "y", stdin="a,y\n1,bad\n2,good\n", status=1).err
    )
    assert "position" in pairstream("run", "--target", "y", stdin="a,y,y\n1,2,3\n", status=2).err


@pytest.mark.parametrize("key", ["plain", " padded ", "a,b", '"', 'x","y', '5" pipe', "two\nlines"])
def test_a_quoted_cell_is_its_text_whatever_it_holds(key):
    cell = '"' + key.replace('"', '""') + '"'
    text = f'"a",note,key,y\n"1.5","", {cell} ,1\n2,6" pipe,{cell},"0"\n'
    result = pairstream("run", "--target", "y", "--key", "key", stdin=text)
    assert [row["key"] for row in result.rows] == [key, key]
    assert None not in result.scores


def test_the_widest_input_is_found_again_in_another_order_and_case(state):
    names = [f"sensor_{j}" for j in range(4096)]
    rows = [{name: (i * j) % 7 + 0.5 for j, name in enumerate(names)} for i in range(3)]
    pairstream("watch", "--state", state, stdin=to_csv(rows))
    changed = [{name.upper(): row[name] for name in reversed(names)} for row in rows]
    pairstream("watch", "--state", state, stdin=to_csv(changed))
    assert inspect(state)["columns"] == names


def test_a_date_and_a_time_apart_are_passed_on_together():
    text = "Date;Time;a;y\n10/03/2004;18.00.00;2,5;1\n"
    result = pairstream("run", "--target", "y", "--time", "Date,Time", stdin=text)
    assert result.rows[0]["time"] == "10/03/2004 18.00.00"


@pytest.mark.parametrize(
    ("start", "filler", "size", "limit"),
    [
        (b"", b"1", 1 << 30, "1 MiB"),
        (b"a,b\n" + b"1.5,2\n" * 100_000, b"1", 1 << 30, "1 MiB"),
        (b"a,b\n1,2\n", b"1,", 100_000, "columns"),
        (nested_json(100_000), b" ", 1, "32 levels"),
    ],
    ids=["first line", "later line", "columns", "depth"],
)
def test_input_past_a_limit_is_refused(start, filler, size, limit):
    refusal = refuse(start, filler, size)
    assert refusal.status == 1
    assert limit in refusal.message


@pytest.mark.skipif(not (REAL_DATA / "raw").exists(), reason="needs $PAIRSTREAM_DATA")
@pytest.mark.parametrize(
    ("name", "rows", "sensors", "first"),
    [
        ("AirQualityUCI.csv", 399, 13, "CO(GT)"),
        ("occupancy_datatraining.txt", 399, 6, "Temperature"),
        ("skab_valve1_0.csv", 399, 10, "Accelerometer1RMS"),
        ("campbell_toa5.dat", 396, 9, "Ux"),
        ("hobo_title_row.csv", 398, 4, "Temp, °C"),
        ("tomst_no_header.csv", 400, 7, "column3"),
    ],
)
def test_real_logger_files_are_read_whole_less_their_counters(name, rows, sensors, first, state):
    pairstream("watch", REAL_DATA / "raw" / name, "--missing", -200, "--state", state)
    saved = inspect(state)
    assert (saved["rows"], saved["rejected"], len(saved["columns"])) == (rows, 0, sensors)
    assert saved["columns"][0].startswith(first)


CLOCKS = {
    "spreadsheet days": lambda i: round(45352 + i / 1440, 6),
    "a week apart, newest first": lambda i: 45352 - 7 * i,
    "uneven Unix seconds": lambda i: 1709251200 + 10 * i + i % 3,
    "milliseconds that machines share": lambda i: 1709251200000 + 500 * (i // 4),
}


@pytest.mark.parametrize("clock", CLOCKS.values(), ids=CLOCKS)
def test_dates_written_as_numbers_are_left_out_under_any_name(clock):
    text = to_csv([{**record, "when": clock(i)} for i, record in enumerate(RECORDS)])
    result = pairstream("run", "--target", "y", stdin=text)
    assert "left out 'when' (time)" in result.err
    assert result.scores == scores(PLAIN)


def test_a_sensor_as_large_as_a_date_and_one_that_only_rises_are_features(state):
    rows = [{"pascals": 45352 + 50 * math.sin(i / 5), "wear": i / 7} for i in range(80)]
    assert columns_of(to_csv(rows), state) == ["pascals", "wear"]
