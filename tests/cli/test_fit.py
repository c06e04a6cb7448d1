"""The fit and explain commands, as a user runs them."""

import random
import re

import pytest
from harness import AWKWARD_NAMES, REAL_DATA, inspect, pairstream, parse_csv, to_csv, to_jsonl

SMOOTH = ["logistic", "exponential", "smoothed_logistic", "smoothed_exponential", "squared"]
SMOOTH += ["log_cosh", "log_cosh:0.5", "error_entropy"]
CORNERED = ["hinge", "smoothed_hinge"]
WRONG = [17, 140, 333]


def fit(records, state, *arguments, **options):
    return pairstream(
        "fit", "--target", "y", "--state", state, *arguments, stdin=to_csv(records), **options
    )


def explain(records, *arguments, **options):
    return pairstream("explain", "--target", "y", *arguments, stdin=to_csv(records), **options)


def concordance(records, state):
    result = pairstream("score", "--state", state, "--target", "y", stdin=to_csv(records))
    return float(re.search(r"concordance (\S+)", result.err)[1])


def scores(records, state):
    return pairstream("score", "--state", state, stdin=to_csv(records)).scores


@pytest.fixture
def mislabelled():
    """The outcome says whether x is positive, except in the rows WRONG, counted from 1."""
    draw = random.Random(1)
    records = []
    for row in range(1, 401):
        x = round(draw.choice([-1, 1]) * draw.uniform(0.5, 2), 3)
        y = int((x > 0) != (row in WRONG))
        records.append({"at": f"t{row}", "unit": AWKWARD_NAMES[row % 3], "x": x, "y": y})
    return records


def test_a_fit_is_scored_and_run_goes_on_from_it(pump, state):
    fitted = fit(pump[:1000], state)
    assert "on all 1,000,000 pairs: converged" in fitted.err
    assert concordance(pump[1000:], state) > 0.8
    frozen = scores(pump[1000:], state)
    resumed = pairstream("run", "--target", "y", "--state", state, stdin=to_csv(pump[1000:]))
    assert resumed.rows[0]["row"] == "1001"
    assert resumed.scores[0] == frozen[0]
    assert resumed.scores[-1] != frozen[-1]


def test_a_fit_with_keys_is_resumed_as_a_fleet(mislabelled, state):
    fit(mislabelled, state, "--key", "unit")
    assert inspect(state)["kind"] == "fleet"
    pairstream("run", "--target", "y", "--key", "unit", "--state", state, stdin=to_csv(mislabelled))


def test_fit_leaves_an_existing_state_alone(pump, state):
    state.write_text("precious")
    assert "does not replace" in fit(pump[:50], state, status=1).err
    assert state.read_text() == "precious"


def test_fit_says_when_pairs_are_sampled_and_when_it_stopped_early(pump, state):
    said = fit(pump[:500], state, "--max-pairs", 20000, "--max-iterations", 1).err
    assert "a sample of" in said
    assert "NOT converged" in said


@pytest.mark.parametrize("outcomes", [[], [1], [1, 1, 1], ["", ""]])
def test_with_nothing_to_fit_no_state_is_written(outcomes, state):
    text = "x,y\n" + "".join(f"{i * i}.5,{y}\n" for i, y in enumerate(outcomes))
    pairstream("fit", "--target", "y", "--state", state, stdin=text, status=1)
    assert not state.exists()


@pytest.mark.parametrize("loss", SMOOTH + CORNERED)
def test_every_loss_fits_and_resumes(pump, state, loss):
    assert ": converged" in fit(pump[:300], state, "--loss", loss, "--budget", 32).err
    pairstream("run", "--target", "y", "--loss", loss, "--state", state, stdin=to_csv(pump[300:]))
    assert concordance(pump[:300], state) > 0.78


def test_a_loss_that_cannot_serve_is_refused_with_the_reason(pump, state):
    assert "symmetric" in fit(pump[:50], state, "--loss", "similarity_logistic", status=2).err
    assert "second derivative" in explain(pump[:50], "--loss", "hinge", status=2).err


def test_rows_of_no_weight_do_not_count(pump, state):
    reversed_rows = [{**row, "y": -row["y"], "w": 0} for row in pump[300:1200]]
    kept = [{**row, "w": 2.5} for row in pump[:300]]
    said = fit([*kept, *reversed_rows, {**pump[0], "w": -1}], state, "--weight", "w").err
    assert "row 1201" in said
    assert concordance(pump[1200:], state) > 0.75


def test_late_labels_and_replays_give_the_same_fit(pump, tmp_path):
    rows = pump[:200]
    fit(rows[:-2], tmp_path / "plain")
    late = [{**row, "y": rows[i - 2]["y"] if i >= 2 else "", "n": i} for i, row in enumerate(rows)]
    fit(late[:150] + late[120:], tmp_path / "late", "--label-delay", 2, "--sequence", "n")
    assert scores(rows, tmp_path / "late") == scores(rows, tmp_path / "plain")


def test_a_json_field_that_appears_late_joins_the_fit(state):
    draw = random.Random(1)
    early = [{"x": draw.random(), "y": draw.random()} for _ in range(3000)]
    late = [{"x": draw.random(), "z": (z := draw.random()), "y": z} for _ in range(3000)]
    pairstream("fit", "--target", "y", "--state", state, stdin=to_jsonl(early + late))
    assert concordance(late, state) > 0.9


def test_explain_names_the_wrong_rows_with_their_time_and_key(mislabelled):
    mislabelled[5]["x"] = "inf"
    mislabelled[6]["y"] = ""
    listed = explain(mislabelled, "--top", 1000, "--time", "at", "--key", "unit").rows
    assert list(listed[0]) == ["row", "influence", "time", "key"]
    assert sorted(int(row["row"]) for row in listed[:3]) == WRONG
    assert len(listed) == 398
    influence = [float(row["influence"]) for row in listed]
    assert influence == sorted(influence, reverse=True)
    for row in listed:
        source = mislabelled[int(row["row"]) - 1]
        assert (row["time"], row["key"].lstrip("'")) == (source["at"], source["unit"])


def test_explain_lists_the_rows_behind_one_score(mislabelled):
    wrong = mislabelled[WRONG[0] - 1]
    first = explain(mislabelled, "--row", WRONG[0], "--top", 1).rows[0]
    assert int(first["row"]) == WRONG[0]
    assert (float(first["responsibility"]) > 0) == (wrong["y"] == 1)
    assert "1 to 400" in explain(mislabelled, "--row", 401, status=2).err


@pytest.mark.skipif(not (REAL_DATA / "occupancy.csv").exists(), reason="no real streams")
def test_explain_finds_flipped_labels_in_a_real_stream():
    records = parse_csv((REAL_DATA / "occupancy.csv").read_text())
    flipped = set(random.Random(1).sample(range(len(records)), len(records) // 100))
    for i in flipped:
        records[i]["y"] = 1 - int(records[i]["y"])
    listed = explain(records, "--top", len(flipped)).rows
    assert sum(int(row["row"]) - 1 in flipped for row in listed) >= 0.75 * len(flipped)


@pytest.mark.parametrize("limit", [("--max-memory", 1), ("--drop-rows", 50)])
def test_a_limit_on_keys_leaves_the_fit_as_it_was(limit, pump, tmp_path):
    text = to_csv([{"key": i // 5, **row} for i, row in enumerate(pump[:500])])

    def fit(name, *options):
        state = tmp_path / name
        pairstream("fit", "--target", "y", "--key", "key", "--state", state, *options, stdin=text)
        scored = pairstream("score", "--key", "key", "--state", state, stdin=text)
        return len(pairstream("top", state, "--top", 100).rows), scored.scores

    (all_keys, whole), (few_keys, limited) = fit("whole"), fit("limited", *limit)
    assert few_keys < 30 < all_keys
    assert limited == whole
