"""The manual's commands parse, its links lead somewhere, and its examples run."""

import re
import shlex
from pathlib import Path

import pytest

from orchestration.cli import build_parser, main
from tests.simulated_site import readings

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/*.md"))]
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text(encoding="utf-8"), re.DOTALL)


def commands(page):
    found = re.findall(r"^(?:\.venv/bin/)?wattcast (.*)", "".join(blocks(page, "sh")).replace("\\\n", ""), re.MULTILINE)
    return [shlex.split(line, comments=True) for line in found]


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.fixture
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    frame = readings(35, start="2024-02-01")
    frame.to_csv("load.csv", index=False)
    readings(37, start="2024-02-01")[["time", "temperature"]].to_csv("weather.csv", index=False)


def test_every_command_is_shown_in_a_form_that_parses():
    shown = [build_parser().parse_args(words) for page in PAGES for words in commands(page)]
    names = {arguments.run_command.__module__.rpartition(".")[2] for arguments in shown}
    assert names == {path.stem for path in ROOT.glob("orchestration/commands/[a-z]*.py")}


@each_page
def test_links_lead_to_a_file_and_a_heading(page):
    prose = re.sub(r"```.*?```|`[^`]*`", "", page.read_text(encoding="utf-8"), flags=re.DOTALL)
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"


def test_the_readme_lists_every_page():
    assert [page.name for page in PAGES[2:] if f"(docs/{page.name})" not in PAGES[0].read_text(encoding="utf-8")] == []


def test_the_examples_of_forecasting_run(files):
    page = ROOT / "docs/forecasting.md"
    assert [main(words) for words in commands(page)] == [0, 0]
    assert Path("tomorrow.png").stat().st_size

    names = {}
    exec(*blocks(page, "python"), names)
    assert len(names["tomorrow"]) == 24
    assert len(names["rows"]) == 2 * 7 * 24


def test_the_example_of_decomposition_runs():
    names = {}
    exec(*blocks(ROOT / "docs/decomposition.md", "python"), names)
    assert names["components"].shape == (25, 7, 672)
