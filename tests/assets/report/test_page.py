"""The report of a small fleet with odd names and odd loads, in real Chromium."""

import gc
import re
import shutil

import pandas as pd
import pytest
from playwright.sync_api import expect, sync_playwright

from orchestration.cli import main
from orchestration.runs import run_pipeline
from tests.operated_project import FIRST, THIRD, create
from tests.simulated_site import readings

MARKUP = "<img src=x onerror=\"document.title='run'\"></td>{{ 7 * 7 }}&amp;"
NOTICE = "</li><script>document.title='run'</script><style>body{display:none}</style> & 检修"
WORKS = {"furnaces": {"<i>A</i>": {"power_mw": 0.02, "heat_minutes": 60}}, "production_plan": "heats.csv"}


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    sites = {
        MARKUP: readings(),
        "solar": readings(seed=1).eval("load = load - 140"),
        "idle": readings().assign(load=0.0),
        "new": readings(18, start="2024-02-29", seed=2),
    }
    project = create(
        tmp_path_factory.mktemp("report") / "<b>park",
        pd.concat(frame.assign(site=name) for name, frame in sites.items()),
        text=[{"files": "notices.csv"}],
        operation={"contracted_peaks": {MARKUP: 150}},
        tracks=[{"name": "day"}, {"name": "week", "horizon": "7d", "step": "1d"}],
        dispatch={MARKUP: WORKS},
    )
    notice = pd.DataFrame({"published_at": ["2024-03-01 08:00"], "category": "<u>work</u>", "text": NOTICE})
    notice.to_csv(project.folder / "notices.csv", index=False)
    (project.folder / "heats.csv").write_text("furnace,start\n<i>A</i>,2024-03-07 10:00\n")
    for night in FIRST, THIRD:
        outcome = run_pipeline(project.folder, night)
        assert outcome.succeeded, (outcome.crashes, outcome.problems.to_dict("records"))
    return project


@pytest.fixture(scope="module")
def browser(project):
    gc.collect()  # Dagster's spent event loops cannot be closed once Playwright's runs
    with sync_playwright() as playwright:
        found = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
        yield playwright.chromium.launch(executable_path=found)


@pytest.fixture
def page(browser, project):
    """The page that the night wrote. It may ask for nothing, and nothing on it may fail."""
    page, events, address = browser.new_page(offline=True), [], (project.folder / "report.html").as_uri()
    page.on("request", lambda request: events.append(request.url))
    for kind in "console", "pageerror":
        page.on(kind, lambda event: events.append(str(event)))
    page.goto(address)
    yield page
    page.close()
    assert events == [address]


def fleet_row(page, site):
    return page.locator("#fleet + main tbody tr").filter(has_text=site).filter(has_text="day").first


def open_site(page, site):
    fleet_row(page, site).get_by_role("link").first.click()
    return page.locator(":target")


def test_names_and_documents_stay_text(page):
    section = open_site(page, MARKUP)
    assert section.locator("h2").text_content() == MARKUP
    assert NOTICE in section.text_content() and "<i>A</i>" in section.text_content()
    assert page.title() == "<b>park · Wattcast"
    assert page.locator("script, img, u, body style").count() == 0


def test_the_fleet_lists_each_site_and_track_with_the_worst_first(page):
    rows = [row.locator("td").all_text_contents() for row in page.locator("main > .card tbody tr").all()]
    statuses = [row[1].split()[0] for row in rows]
    assert len(rows) == 8 and statuses[0] == "fallback" and statuses[-1] == "ok"
    assert statuses == sorted(statuses, key=["fallback", "degraded", "ok"].index)
    skills = [int(row[6].rstrip("%").replace("–", "0")) for row in rows if row[1].startswith("ok")]
    assert skills == sorted(skills)


def test_the_figures_are_those_of_the_tables(page, project):
    rows = project.lake.query("from forecast_vs_actual where site = ? and track = 'day'", [MARKUP])
    rows = rows.dropna(subset="actual")
    peak = project.lake.query("select max(q50) from current_forecasts where site = ? and track = 'day'", [MARKUP])
    cells = fleet_row(page, MARKUP).locator("td").all_text_contents()
    assert cells[3] == f"{peak.iloc[0, 0]:.1f} kW"
    assert cells[4] == f"{(rows['q50'] - rows['actual']).abs().sum() / rows['actual'].sum():.1%}"
    assert cells[7] == f"{rows['actual'].between(rows['q10'], rows['q90']).mean():.0%}"


def test_a_site_has_every_part_and_each_chart_is_drawn_within_its_frame(page):
    section = open_site(page, MARKUP)
    expect(section.locator("h2")).to_be_in_viewport()
    titles = " ".join(section.locator("h3").all_text_contents())
    parts = "Forecast and actual", "Dispatch plan", "error", "Calibration", "quality", "peaks", "Drivers", "Lineage"
    assert [part for part in parts if part not in titles] == []
    expect(section.locator(".warning").first).to_contain_text("may exceed the contracted peak of 150.0 kW")
    section.locator("summary").click()
    expect(section.get_by_text("start heat")).to_be_visible()

    boxes = page.locator("figure path").evaluate_all(
        "paths => paths.map(path => { const b = path.getBBox(); return [b.x, b.y, b.x + b.width, b.y + b.height] })"
    )
    assert min(map(min, boxes)) == 0 and max(map(max, boxes)) == 2000


def test_odd_loads_show_no_missing_value_by_its_programming_name(page):
    assert not re.findall(r"\b(?:nan|NaN|NaT|None|inf)\b|<NA>", page.locator("body").text_content())
    expect(open_site(page, "new").locator(".warning").first).to_be_visible()


def test_a_phone_needs_no_sideways_scrolling(page):
    page.set_viewport_size({"width": 375, "height": 700})
    open_site(page, MARKUP)
    assert page.evaluate("document.documentElement.scrollWidth") == 375


def test_the_command_writes_the_nights_page_again(project, tmp_path):
    assert main(["report", "-p", str(project.folder), "--out", str(tmp_path / "page.html")]) == 0
    assert (tmp_path / "page.html").read_bytes() == (project.folder / "report.html").read_bytes()


@pytest.mark.parametrize(("options", "message"), [((), "nothing to report yet"), (("--out", "page.pdf"), ".html")])
def test_the_command_explains_a_mistake(tmp_path, options, message, capsys):
    project = create(tmp_path, readings(2).assign(site="mill"))
    assert main(["report", "-p", str(project.folder), *options]) == 2
    assert message in capsys.readouterr().err
