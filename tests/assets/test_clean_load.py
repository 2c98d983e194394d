import pandas as pd
import pytest

from assets.cleaning.tables import CLEAN_LOAD, SITES
from assets.histories import load_history, site_names
from assets.ingestion.meters import publish_meters
from forecasting.errors import InputError
from tests.assets.projects import LOAD, drop, ingest_and_clean, make_project, meter, utc


def table(project, site):
    return project.lake.read(CLEAN_LOAD, "site = ?", [site])


def test_a_renamed_tag_that_also_went_from_kw_to_mw_is_flagged_and_then_mended(tmp_path):
    whole = meter(days=30, zone="Asia/Seoul")
    project = make_project(
        tmp_path,
        LOAD + '[sites.mill]\naliases = [{meter = "OLD", end = 2024-01-21}, {meter = "NEW", start = 2024-01-21}]',
        "Asia/Seoul",
    )
    old, new = whole[: 25 * 24].assign(site="OLD"), whole[20 * 24 :].assign(site="NEW", load=whole["load"] / 1000)
    drop(project, "load/a.csv", pd.concat([old, new.dropna()[: 10 * 24]]))
    [jump] = ingest_and_clean(project, "2024-02-01").scale_jumps
    assert "mill" in jump and "2024-01-21 00:00" in jump and "0.001 times" in jump

    settings = (tmp_path / "wattcast.toml").read_text()
    mended = settings.replace("aliases", "multipliers = [{start = 2024-01-21T00:00:00, factor = 1000}]\naliases")
    project = make_project(tmp_path, mended.partition("\n")[2].partition("[storage]")[0], "Asia/Seoul")
    assert ingest_and_clean(project, "2024-02-01").scale_jumps == []
    assert site_names(project) == ["mill"]
    assert table(project, "mill")["load"].tolist() == pytest.approx(whole["load"].tolist())


def test_an_excluded_period_is_flagged_by_the_local_calendar(tmp_path):
    project = make_project(
        tmp_path, LOAD + "[sites.load]\nexcluded = [{start = 2024-01-03, end = 2024-01-04}]", "Asia/Kolkata"
    )
    drop(project, "load/a.csv", meter(zone="Asia/Kolkata"))
    ingest_and_clean(project, "2024-02-01")
    flagged = table(project, "load").query("quality == 'flagged'")["time"]
    assert (len(flagged), flagged.min()) == (24, utc("2024-01-02 18:30"))
    assert load_history(project, "load").readings["flagged"].sum() == 24


def test_a_groups_load_is_null_and_not_smaller_while_a_feeder_is_missing(tmp_path):
    project = make_project(tmp_path, LOAD + '[groups]\npark = ["a", "b"]')
    a, b = meter(site="a"), meter(site="b", level=50)
    drop(project, "load/a.csv", pd.concat([a, b.drop(30)[:-5]]))
    ingest_and_clean(project, "2024-02-01")
    park = table(project, "park")
    assert (
        park.index[park["load"].isna()].tolist()
        == park.index[park["quality"] == "gap"].tolist()
        == [30, *range(235, 240)]
    )
    assert park["load"].dropna().tolist() == pytest.approx((a["load"] + b["load"])[park["load"].notna()].tolist())
    assert site_names(project) == ["a", "b"]


def test_names_that_no_source_has_and_members_that_cannot_be_added_are_reported(tmp_path):
    project = make_project(tmp_path, LOAD + '[groups]\nmixed = ["a", "b"]\nshort = ["a", "c"]\n[sites.d]\nunit = "kW"')
    drop(project, "load/a.csv", pd.concat([meter(site="a"), meter(site="b", step="30min")]))
    mixed, short = ingest_and_clean(project, "2024-02-01").problems
    assert "differ in step" in mixed and "c has no readings" in short
    assert publish_meters(project) == ["sites.d: no site 'd' has readings.", "groups.short: no site 'c' has readings."]
    assert set(project.lake.read(CLEAN_LOAD)["site"]) == {"a", "b"}
    with pytest.raises(InputError, match=r"There is no site 'c'\. Choose from: a, b"):
        load_history(project, "c")


def test_night_by_night_gives_the_same_table_as_all_at_once(tmp_path):
    odd = "x'); drop table --/../=1"
    stuck, sound = meter(days=14, site=odd), meter(days=14, site="007")
    stuck.loc[12 * 24 - 2 : 12 * 24 + 8, "load"] = 111
    settings = LOAD + f'[groups]\npark = ["{odd}", "007"]'
    nightly, at_once = make_project(tmp_path / "nightly", settings), make_project(tmp_path / "at once", settings)
    for start, end in ((0, 11), (11, 12), (12, 14)):
        for project in (nightly, at_once):
            drop(project, f"load/{start}.csv", pd.concat([rows[24 * start : 24 * end] for rows in (stuck, sound)]))
        assert ingest_and_clean(nightly, f"2024-01-{end + 1}").sites_cleaned == 2
    assert ingest_and_clean(nightly, "2024-01-15").sites_cleaned == 0
    ingest_and_clean(at_once, "2024-01-15")
    pd.testing.assert_frame_equal(nightly.lake.read(CLEAN_LOAD), at_once.lake.read(CLEAN_LOAD))
    assert (table(nightly, odd)["quality"] == "stuck").sum() == 10
    assert len(load_history(nightly, odd).readings) == 14 * 24


def test_a_site_left_out_of_only_sites_leaves_clean_load_and_stays_raw(tmp_path):
    project = make_project(tmp_path)
    drop(project, "load/a.csv", pd.concat([meter(site="F1.MW"), meter(site="F1.TEMP")]))
    ingest_and_clean(project, "2024-02-01")
    project = make_project(tmp_path, 'only_sites = "*.MW"\n' + LOAD)
    ingest_and_clean(project, "2024-02-01")
    assert set(project.lake.read(CLEAN_LOAD)["site"]) == set(site_names(project)) == {"F1.MW"}
    assert project.lake.row_count("raw_scada") == 480


@pytest.mark.parametrize(("hourly_days", "per_interval"), [(20, 400), (2, 100)])
def test_energy_keeps_its_level_when_a_meter_goes_from_hours_to_quarter_hours(tmp_path, hourly_days, per_interval):
    project = make_project(tmp_path, LOAD + 'unit = "kWh"')
    hours = meter(days=hourly_days, level=400)
    quarters = meter(f"2024-01-{hourly_days + 1}", 2, "15min", level=100)
    drop(project, "load/a.csv", pd.concat([hours, quarters]))
    ingest_and_clean(project, "2024-02-01")
    good = table(project, "load").query("quality == 'ok'")["load"]
    assert good.between(0.65 * per_interval, 1.35 * per_interval).all() and len(good) >= 24 * (hourly_days + 2)


def test_a_sites_own_rules_and_unit_take_the_place_of_the_projects(tmp_path):
    own = '[sites.b]\nunit = "kWh"\ncleaning = { zeros = "real", outliers = "none" }'
    project = make_project(tmp_path, f'{LOAD}unit = "kW"\n[cleaning]\nzeros = "missing"\n{own}')
    rows = meter()
    rows.loc[100:147, "load"] = 0
    drop(project, "load/a.csv", pd.concat([rows.assign(site=site) for site in "ab"]))
    ingest_and_clean(project, "2024-02-01")
    assert [(table(project, site)["quality"] == "false_zero").sum() for site in "ab"] == [48, 0]
    assert project.lake.read(SITES)[["unit", "is_energy"]].to_numpy().tolist() == [["kW", False], ["kWh", True]]
