"""The README's examples run, and the docs' links lead somewhere."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
PAGES = sorted([*ROOT.glob("*.md"), *(ROOT / "docs").rglob("*.md")])


def readme_block(language):
    return re.search(f"```{language}\n(.*?)```", (ROOT / "README.md").read_text(), re.S)[1]


def output_of(*command):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def test_the_readme_shows_the_cpp_example_that_is_built():
    assert readme_block("cpp") == (ROOT / "examples/first_pipeline.cpp").read_text()
    output = output_of(Path(os.environ["PAIRSTREAM_BIN"]) / "example_first_pipeline")
    assert '"type":"drift"' in output


def test_the_readmes_python_example_finds_the_drift():
    assert "drift in" in output_of(sys.executable, "-c", readme_block("python"))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_every_relative_link_names_a_file_that_exists(page):
    prose = re.sub(r"```.*?```|`[^`]*`", "", page.read_text(), flags=re.S)
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", prose)
    assert [target for target in targets if not (page.parent / target).exists()] == []


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.*)", page.read_text())
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_every_link_to_a_section_names_one_that_exists(page):
    for file, section in re.findall(r"\]\((?!https?:)([^)#]*)#([^)]+)\)", page.read_text()):
        assert section in anchors(page.parent / (file or page.name)), f"{file}#{section}"
