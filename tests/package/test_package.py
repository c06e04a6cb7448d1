"""A project outside the checkout can link the library, however it gets it."""

import os
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


def run(*command):
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def build_and_run_example(folder, *options):
    source = f"-DSOURCE={ROOT / 'examples/rank_a_stream.cpp'}"
    run("cmake", "-S", ROOT / "tests/package/consumer", "-B", folder, "-GNinja", source, *options)
    run("cmake", "--build", folder)
    assert "rough at" in run(folder / "consumer")


def test_an_installation_has_the_command_and_is_found_by_find_package(tmp_path):
    prefix = tmp_path / "prefix"
    run("cmake", "--install", Path(os.environ["PAIRSTREAM_BIN"]).parent, "--prefix", prefix)
    assert len(run(prefix / "bin/pairstream", "simulate", "sensors", "--rows=3").splitlines()) == 4
    build_and_run_example(tmp_path / "build", f"-DCMAKE_PREFIX_PATH={prefix}")


@pytest.mark.skipif(not (ROOT / ".git").exists(), reason="this is not a git checkout")
def test_fetchcontent_takes_it_from_a_git_url(tmp_path):
    commit = run("git", "-C", ROOT, "rev-parse", "HEAD").strip()
    options = [f"-DPAIRSTREAM_URL={ROOT.as_uri()}", f"-DPAIRSTREAM_TAG={commit}"]
    build_and_run_example(tmp_path, *options, "-DCMAKE_UNITY_BUILD=ON")
