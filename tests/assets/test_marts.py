"""The marts, the catalog and the documented queries, on forecasts whose errors are known."""

import re
import subprocess
import sys
from pathlib import Path

import dagster as dg
import duckdb
import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import mean_pinball_loss

from assets import catalog, clean_load, raw, sql_models
from assets.nightly.tables import BASELINE_FORECASTS, FORECAST_ISSUES, FORECASTS
from assets.project import Project
from assets.resource import ProjectResource
from dbt_like_sql.model import BUILT_IN_MODELS, Model
from orchestration.cli import main
from tests.assets.projects import LOAD, build, drop, ingest_and_clean, make_project, meter
from tests.operated_project import configure

ZONE, LONG_DAY = "Europe/Berlin", "2024-10-27"
DOCS = Path(__file__).parents[2] / "docs"
QUERIES = re.findall(r"```sql\n(.*?)```", (DOCS / "queries.md").read_text().replace("'mill'", "'=mill'"), re.S)
LOADS = meter("2024-10-20", 9, "15min", zone=ZONE)
HOURLY = LOADS.set_index("time")["load"].resample("1h").sum()
SETTINGS = LOAD + 'unit = "kWh"\nname = "=mill"\n[operation]\ncontracted_peaks = {"=mill" = 530}\n'
TRACKS = '[[tracks]]\nname = "hourly"\nstep = "1h"\n[[tracks]]\nname = "daily"\nstep = "1d"\nhorizon = "3d"\n'


def midnight(day):
    return pd.Timestamp(day, tz=ZONE)


def issue(project, day, offset, revision=0, backfilled=False, days=1, step="1h", track="hourly", medians=None):
    """The median is `offset` above the truth, and the baseline's 40 above. Deciles are 5 apart."""
    edges = pd.date_range(midnight(day), midnight(day) + pd.DateOffset(days=days), freq=step)
    truth = HOURLY.reindex(edges[:-1]).fillna(400).to_numpy() if medians is None else np.array(medians)
    key = {"site": "=mill", "track": track, "origin": midnight(day), "revision": revision}
    for table, shift in ((FORECASTS, offset), (BASELINE_FORECASTS, 40), (FORECAST_ISSUES, 0)):
        quantiles = {f"q{decile}0": truth + shift + 5 * (decile - 5) for decile in range(1, 10)}
        given = key | quantiles | {"time": edges[:-1], "time_end": edges[1:], "status": "ok", "backfilled": backfilled}
        rows = pd.DataFrame(dict.fromkeys(table.column_names) | given)
        project.lake.append(table, rows[:1] if table is FORECAST_ISSUES else rows)


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    project = make_project(tmp_path_factory.mktemp("marts"), SETTINGS + TRACKS, ZONE)
    drop(project, "load/a.csv", LOADS[LOADS["time"] != midnight("2024-10-25 06:15")])
    drop(project, "load/bad.csv", "")
    drop(project, "sql/broken.sql", "select nope from {{ source('sites') }}")
    for name, text in re.findall(r"`(sql/\w+\.\w+)`:\n\n```\w+\n(.*?)```", (DOCS / "extending.md").read_text(), re.S):
        drop(project, name, text)
    issue(project, "2024-10-25", 3, backfilled=True)
    issue(project, LONG_DAY, 30, days=2)
    issue(project, LONG_DAY, 8, revision=1, days=2)
    issue(project, LONG_DAY, 0, revision=2, backfilled=True, days=2)
    issue(project, "2024-10-28", -2, days=2)
    issue(project, "2024-10-25", 0, days=3, step="D", track="daily", medians=[9000] * 3)
    steps = [raw.raw_scada, raw.raw_weather, raw.raw_text, clean_load.clean_load]
    steps += [*sql_models.build_assets(project), *catalog.build_assets(project)]
    result = dg.materialize(
        steps, resources={"project": ProjectResource(folder=str(project.folder), as_of="2024-10-29")}
    )
    return project, result


@pytest.fixture
def query(run):
    with duckdb.connect(run[0].catalog, read_only=True) as connection:
        yield lambda sql: connection.sql(sql).df()


def test_a_bad_file_and_a_broken_own_model_each_fail_a_check_and_stop_nothing(run):
    checks = run[1].get_asset_check_evaluations()
    failed = {(check.asset_key.path[0], check.check_name): check.description for check in checks if not check.passed}
    assert set(failed) == {("raw_scada", "sources_are_readable"), ("broken", "builds")}
    assert "broken.sql" in failed["broken", "builds"] and "nope" in failed["broken", "builds"]
    assert ("monthly_peaks", "one_row_per_grain") in {(check.asset_key.path[0], check.check_name) for check in checks}


@pytest.mark.parametrize(
    ("asset", "rows"), [("raw_scada", 867), ("stg_scada", 867), ("clean_load", 868), ("monthly_peaks", 1)]
)
def test_assets_carry_a_row_count_a_preview_and_a_schema(run, asset, rows):
    [metadata] = [
        e.materialization.metadata for e in run[1].get_asset_materialization_events() if e.asset_key.path == [asset]
    ]
    assert metadata["dagster/row_count"].value == rows
    assert list(metadata["preview"].records[0].data) == [
        c.name for c in metadata["dagster/column_schema"].schema.columns
    ]


def test_latest_forecasts_come_from_the_newest_origin_and_revision(query):
    rows = query(
        "select local_time::date::varchar as day, revision, count(*) "
        "from latest_forecasts where track = 'hourly' group by all order by day"
    )
    assert rows.to_numpy().tolist() == [
        ["2024-10-25", 0, 24],
        [LONG_DAY, 2, 25],
        ["2024-10-28", 0, 24],
        ["2024-10-29", 0, 24],
    ]


def test_accuracy_scores_the_forecast_as_it_stood_at_its_cut_off(query):
    [day] = query(f"from accuracy_daily where track = 'hourly' and local_date = '{LONG_DAY}'").itertuples()
    truth = HOURLY[midnight(LONG_DAY) : midnight("2024-10-27 23:00")]
    own, naive = (
        np.mean([mean_pinball_loss(truth, truth + offset + 5 * (d - 5), alpha=d / 10) for d in range(1, 10)])
        for offset in (8, 40)
    )
    assert (day.intervals, day.scored, day.backfilled, day.cover80, day.unit) == (25, 25, False, 1, "kWh")
    assert (day.bias, day.wape, day.pinball, day.skill) == pytest.approx((8, 800 / truth.mean(), own, 1 - own / naive))


def test_a_step_with_a_filled_reading_is_not_scored_and_a_backfill_is_marked(query):
    [day] = query("from accuracy_daily where track = 'hourly' and local_date = '2024-10-25'").itertuples()
    assert (day.intervals, day.scored, day.backfilled) == (24, 23, True)


def test_energy_adds_up_over_a_local_day_of_25_hours(query):
    by_day = LOADS.groupby(LOADS["time"].dt.tz_convert(ZONE).dt.day)["load"].sum()
    actuals = query("select actual from forecast_vs_actual where track = 'daily' order by time")["actual"]
    assert actuals.tolist() == pytest.approx([np.nan, by_day[26], by_day[27]], nan_ok=True)


def test_daily_quality_cuts_at_local_midnight(query):
    days = query("from data_quality_daily order by local_date")
    assert days["intervals"].tolist() == [96] * 7 + [100, 96]
    assert days["gap"].tolist() == [0] * 5 + [1, 0, 0, 0]


def test_the_outlook_gives_each_coming_days_peak_against_the_contract(query):
    first, second = query("from peak_outlook where track = 'hourly'").itertuples()
    truth = HOURLY[midnight("2024-10-28") :]
    assert (first.peak_time, first.peak_q90) == (truth.idxmax(), pytest.approx(truth.max() + 18))
    assert (first.may_breach, second.may_breach) == (True, False)


def test_every_column_of_every_table_has_a_comment(query):
    assert query("select table_name, column_name from duckdb_columns() where not internal and comment is null").empty


def test_exports_have_stable_names_and_no_formulas(run):
    exports = run[0].folder / "exports"
    assert {path.name for path in exports.iterdir()} == {
        f"{name}.{ending}" for name in run[0].settings.storage.exports for ending in ("csv", "parquet")
    }
    assert set(pd.read_csv(exports / "peak_outlook.csv")["site"]) == {"'=mill"}
    assert set(pd.read_parquet(exports / "peak_outlook.parquet")["site"]) == {"=mill"}


@pytest.mark.parametrize("sql", QUERIES, ids=lambda sql: sql[:30])
def test_each_documented_query_gives_rows(query, sql):
    assert len(query(sql))


@pytest.mark.drill
@pytest.mark.parametrize("version", ["1.0.0", "1.5.6"])
def test_an_old_duckdb_client_reads_every_view_and_runs_the_documented_queries(run, query, tmp_path, version):
    subprocess.run(
        [sys.executable, "-m", "pip", "install", "--no-deps", "-t", tmp_path, f"duckdb=={version}"], check=True
    )
    queries = [*QUERIES, *(f"from {view}" for view in query("show tables")["name"])]
    code = (
        "import duckdb, sys; catalog = duckdb.connect(sys.argv[1], read_only=True); print(duckdb.__version__);"
        "print([len(catalog.sql(query).fetchall()) for query in sys.argv[2:]])"
    )
    said = subprocess.check_output([sys.executable, "-c", code, run[0].catalog, *queries], cwd=tmp_path, text=True)
    assert said.splitlines() == [version, str([len(query(sql)) for sql in queries])]


def test_the_page_of_tables_names_every_table_and_marks_the_sql_models(run):
    rows = re.findall(r"^\| (`.*?) \|.*\|( SQL)? \|$", (DOCS / "tables.md").read_text(), re.M)
    listed = {name: bool(mark) for names, mark in rows for name in re.findall(r"\w+", names)}
    models = {model.name for model in sql_models.project_models(run[0])}
    built_in = set(run[0].lake.manifest.entries) - {"monthly_peaks"}
    assert {name: listed.get(name) for name in built_in} == {name: name in models for name in built_in}


def test_the_documented_python_reads_the_project(run, monkeypatch):
    monkeypatch.chdir(run[0].folder)
    names = {}
    for code in re.findall(r"```python\n(.*?)```", (DOCS / "queries.md").read_text(), re.S):
        exec(code, names)
    assert len(names["peaks"]) == len(names["exported"]) == 5


def test_the_sql_command_shows_local_times_writes_files_and_explains_mistakes(run, tmp_path, capsys):
    command = ["sql", "-p", str(run[0].folder)]
    assert main([*command, "select min(time) from clean_load"]) == 0
    assert "2024-10-20 00:00:00+02:00" in capsys.readouterr().out
    assert main([*command, "from clean_load", "--out", str(tmp_path / "load.parquet")]) == 0
    assert len(pd.read_parquet(tmp_path / "load.parquet")) == 868
    assert main([*command, "select site, site from clean_load"]) == 0
    assert "only the first 200 rows" in capsys.readouterr().out
    assert main([*command, 'select site as "=a", site from sites', "--out", str(tmp_path / "sites.csv")]) == 0
    assert (tmp_path / "sites.csv").read_text("utf-8-sig") == "'=a,site\n'=mill,'=mill\n"
    for mistake, message in (("from clean_lod", "clean_load"), ("drop view sites", "read-only"), ("", "")):
        assert main([*command, mistake]) == 2
        assert message in capsys.readouterr().err
    assert main(["sql", "-p", str(tmp_path), "select 1"]) == 2


def test_a_late_reading_rescores_the_month_that_it_falls_in(tmp_path):
    project = make_project(tmp_path, SETTINGS + '[[tracks]]\nstep = "1mo"\nhorizon = "1mo"', ZONE)
    days = meter("2024-09-01", 61, "D", zone=ZONE)
    issue(project, "2024-10-01", 0, days=31, step="MS", medians=[3000])
    for name, rows, scored in (("a", days[:-1], []), ("b", days[-3:], [days["load"][30:].sum()])):
        drop(project, f"load/{name}.csv", rows)
        ingest_and_clean(Project.open(tmp_path), "2024-11-02")
        build(project, "marts")
        assert project.lake.query("select mean_load from accuracy_daily")["mean_load"].tolist() == pytest.approx(scored)


def test_daily_marts_count_each_interval_of_a_23_hour_day_once(tmp_path):
    project = make_project(tmp_path, SETTINGS + TRACKS, ZONE)
    loads = meter("2024-03-30", 3, "15min", zone=ZONE)
    drop(project, "load/a.csv", loads)
    # Each day's peak is in its first hour, which lies in the day before in UTC.
    issue(project, "2024-03-30", 0, days=3, medians=1000 - np.arange(71))
    issue(project, "2024-03-30", 0, days=3, step="D", track="daily", medians=[9000] * 3)
    ingest_and_clean(project, "2024-04-02")
    build(project, "marts")

    def by_day(column, rows):
        return project.lake.query(f"select {column} from {rows} order by local_date")[column].tolist()

    energy = [day.sum() for day in np.split(loads["load"].to_numpy(), [96, 96 + 92])]
    assert by_day("intervals", "data_quality_daily") == [96, 92, 96]
    assert by_day("scored", "accuracy_daily where track = 'hourly'") == [24, 23, 24]
    assert by_day("mean_load", "accuracy_daily where track = 'daily'") == pytest.approx(energy)
    assert by_day("peak_q50", "peak_outlook where track = 'hourly'") == [1000, 1000 - 24, 1000 - 47]


@pytest.mark.parametrize(("days", "kept"), [(0, False), (0.5, True)])
def test_a_replaced_file_outlives_the_next_catalog_only_for_keep_replaced_days(tmp_path, days, kept):
    make_project(tmp_path)
    project = configure(tmp_path, storage={"keep_replaced_days": days})
    issue(project, LONG_DAY, 0)
    [replaced] = project.lake.manifest.entries[FORECASTS.name].parts
    project.lake.replace(FORECASTS, project.lake.read(FORECASTS).assign(q50=0.0))
    catalog.publish(project)
    assert (project.lake.folder / replaced.path).exists() == kept


def test_a_renamed_track_and_a_removed_site_have_no_forecast_in_force(tmp_path):
    project = make_project(tmp_path, SETTINGS + TRACKS, ZONE)
    drop(project, "load/a.csv", LOADS[:96])
    for track in ("hourly", "daily"):
        issue(project, "2024-10-21", 0, track=track)
    model = Model.read(BUILT_IN_MODELS / "marts" / "current_forecasts.sql")
    for settings, tracks in (
        (SETTINGS + TRACKS, {"hourly", "daily"}),
        (SETTINGS + TRACKS.replace("daily", "days"), {"hourly"}),
        (SETTINGS.replace('name = "=mill"', 'name = "kiln"') + TRACKS, set()),
    ):
        project = make_project(tmp_path, settings, ZONE)
        ingest_and_clean(project, "2024-10-21")
        sql_models.build_model(project, model)
        assert set(project.lake.query("select track from current_forecasts")["track"]) == tracks
