import pandas as pd
import pytest

from dbt_like_sql.errors import LakeError
from dbt_like_sql.lake import Lake
from dbt_like_sql.model import find_models
from dbt_like_sql.runner import build, drop_removed
from tests.dbt_like_sql.test_lake import VALUES, rows

DAILY = (
    "select site, time::date as local_date, sum(value) as total, uuid()::varchar as build "
    "from {{ source('readings') }} group by 1, 2"
)


@pytest.fixture
def lake(tmp_path):
    lake = Lake(tmp_path / "lake")
    lake.append(VALUES, pd.concat([rows("a", count=24 * 30), rows("b", count=24 * 30)]))
    return lake


def models(folder, **files):
    for name, text in files.items():
        (folder / ".".join(name.rsplit("_", 1))).write_text(text)
    return find_models([folder])


def test_models_build_in_the_order_of_their_refs_and_inherit_column_comments(lake, tmp_path):
    found = models(
        tmp_path,
        a_sql='-- not {{ ref("gone") }}\nselect site, 2 * total as twice from {{ref("b")}}; \n',
        b_sql="select site, sum(value) as total from {{ source('lake', 'readings') }} group by site -- a comment",
        b_yml="materialized: table",
    )
    assert [(model.name, model.upstream) for model in found] == [("b", ("readings",)), ("a", ("b",))]
    assert [build(lake, model).rows for model in found] == [2, 2]
    assert lake.query("select twice from a")["twice"].tolist() == [1440, 1440]
    assert lake.manifest.entries["a"].table.columns[0].description == "It's a site."
    drop_removed(lake, found[:1])
    assert "a" not in lake and "b" in lake


def test_each_kind_of_test_counts_the_rows_at_fault(lake, tmp_path):
    [model] = models(
        tmp_path,
        m_sql="select * from (values (1, 'x'), (1, 'y'), (2, null), (-3, 'x')) as t(id, kind)",
        m_yml="grain: [id, kind]\ntests: {positive: id > 0}\n"
        "columns: {id: {tests: [unique]}, kind: {tests: [not_null, accepted_values: [x]]}}",
    )
    expected = {"one_row_per_grain": 0, "id_unique": 1, "kind_not_null": 1, "kind_accepted_values": 1, "positive": 1}
    assert build(lake, model).failures == expected


def test_an_incremental_table_equals_a_full_build_and_leaves_other_days_alone(lake, tmp_path):
    [model] = models(tmp_path, daily_sql=DAILY, daily_yml="materialized: table\nincremental: true")
    build(lake, model)
    before = set(lake.query("select build from daily")["build"])
    longer = pd.concat([rows(site, count=24 * 31)[-24:] for site in "ab"])
    lake.append(VALUES, longer)
    lake.upsert(VALUES, rows("b", 5.0, count=24 * 10)[-1:])
    build(lake, model)
    after = lake.query("select * from daily order by site, local_date")
    readings = lake.read(VALUES)
    assert after["total"].tolist() == readings.groupby(["site", readings["time"].dt.date])["value"].sum().tolist()
    assert after[after["build"].isin(before)].groupby("site").size().to_dict() == {"a": 29, "b": 8}


def test_an_incremental_table_is_rebuilt_when_its_sql_changes(lake, tmp_path):
    for sql in (DAILY, DAILY.replace("sum(", "avg(")):
        build(lake, *models(tmp_path, daily_sql=sql, daily_yml="materialized: table\nincremental: true"))
    assert set(lake.query("select total from daily")["total"]) == {1}


def test_a_large_table_built_site_by_site_equals_one_built_at_once(lake, tmp_path, monkeypatch):
    twin = "materialized: table\nincremental: true"
    build(lake, *models(tmp_path, daily_sql=DAILY, daily_yml=twin))
    monkeypatch.setattr("dbt_like_sql.runner._ROWS_AT_A_TIME", 500)
    [model] = models(tmp_path, daily_sql=DAILY.replace("total", "energy"), daily_yml=twin)
    totals = "select site, sum(energy) from daily group by site order by site"
    assert build(lake, model).rows == 60
    assert lake.query(totals).to_numpy().tolist() == [["a", 720], ["b", 720]]
    lake.replace(VALUES, rows("c", count=24 * 30), where="site = 'a'")
    build(lake, model)
    assert lake.query(totals).to_numpy().tolist() == [["b", 720], ["c", 720]]


def test_a_failed_test_of_an_incremental_view_stands_while_nothing_changes(lake, tmp_path):
    [model] = models(tmp_path, m_sql="from {{ source('readings') }}", m_yml="incremental: true\ntests: {b: site = 'b'}")
    assert [build(lake, model).failures for _ in range(2)] == [{"b": 720}] * 2


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"m_sql": "from {{ ref('readings') }}"}, r"m.sql: there is no model 'readings'.*source\('readings'\)"),
        ({"m_sql": "from {{ source('nope') }}"}, "m.sql: there is no table 'nope'"),
        ({"m_sql": "from readings"}, r"m.sql: .*readings.*ref\(\) or source\(\)"),
        ({"m_sql": "from {{ var('x') }}"}, "is not understood"),
        ({"m_sql": "selec 1"}, "m.sql: "),
        ({"m_sql": "from {{ ref('n') }}", "n_sql": "from {{ ref('m') }}"}, "read each other"),
        ({"m_sql": "select 1 as a", "m_yml": "columns: {b: What}"}, "needs a column 'b'"),
        ({"m_sql": "select 1", "m_yml": "materialised: table"}, "m.yml: materialised"),
        ({"m_sql": "select 1", "m_yml": "a: ["}, "m.yml is not valid YAML"),
        ({"readings_sql": "select 1"}, "the pipeline has a table readings"),
        ({"My_sql": "select 1"}, "lower-case"),
    ],
)
def test_a_mistake_names_the_file_and_harms_no_table(lake, tmp_path, files, message):
    with pytest.raises(LakeError, match=message):
        for model in models(tmp_path, **files):
            build(lake, model)
    assert list(lake.manifest.entries) == ["readings"] and lake.row_count("readings") == 1440
