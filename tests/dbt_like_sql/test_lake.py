import json
import os
import pickle
import resource
import shutil
import signal
import subprocess
import sys
import time
from dataclasses import replace

import duckdb
import numpy as np
import pandas as pd
import pytest

from dbt_like_sql.errors import LakeError
from dbt_like_sql.exports import export
from dbt_like_sql.lake import Column, Lake, Table
from dbt_like_sql.lake.catalog import delete_unused_files, open_catalog, publish_catalog

COLUMNS = (Column("site", "VARCHAR", "It's a site."), Column("time", "TIMESTAMPTZ", ""), Column("value", "DOUBLE", ""))
VALUES = Table("readings", "Some readings.", COLUMNS, ("site", "time"))
TWIN = replace(VALUES, name="twin")


def rows(site="a", value=1.0, count=3):
    return pd.DataFrame(
        {"site": site, "time": pd.date_range("2024", periods=count, freq="h", tz="UTC"), "value": value}
    )


@pytest.fixture
def lake(tmp_path):
    return Lake(tmp_path / "it's a [folder]=1" / "lake")


def catalog_of(lake):
    return lake.folder.parent / "catalog.duckdb"


def stored_files(lake):
    return set(lake.folder.glob("*/*"))


def test_any_sequence_of_writes_leaves_what_a_dictionary_would_hold(lake):
    random, expected = np.random.default_rng(0), {}
    for number in range(30):
        site = f"s'{random.integers(12)}"
        new = rows(site, float(number), random.integers(1, 4))
        action = random.choice(["upsert", "upsert", "replace", "delete"])
        if action != "upsert":
            expected = {key: value for key, value in expected.items() if key[0] != site}
        if action == "delete":
            lake.delete(VALUES, "site = ?", [site])
        else:
            expected |= new.set_index(["site", "time"])["value"].to_dict()
            lake.upsert(VALUES, new) if action == "upsert" else lake.replace(VALUES, new, "site = ?", [site])
    assert lake.read(VALUES).set_index(["site", "time"])["value"].to_dict() == expected
    assert lake.row_count("readings") == len(expected)


def test_writing_the_same_rows_again_touches_no_file(lake):
    lake.append(VALUES, rows(value=[1, np.nan, 3]))
    before = stored_files(lake), (lake.folder / "manifest.json").stat().st_mtime_ns
    assert not lake.upsert(VALUES, rows(value=[1, np.nan, 3]))
    assert not lake.replace(VALUES, rows(value=[1, np.nan, 3]))
    assert (stored_files(lake), (lake.folder / "manifest.json").stat().st_mtime_ns) == before


def test_small_files_are_merged(lake):
    for number in range(20):
        lake.append(VALUES, rows(f"s{number}"))
    assert len(lake.manifest.entries["readings"].parts) < 8
    assert len(lake.read(VALUES)) == 60


def test_a_new_column_is_null_in_older_rows_and_in_rows_of_writers_that_lack_it(lake):
    lake.append(VALUES, rows("a"))
    lake.append(replace(VALUES, columns=(*COLUMNS, Column("q05", "DOUBLE", ""))), rows("b").assign(q05=7.0))
    lake.append(VALUES, rows("c"))
    assert lake.query("select site from readings where q05 = 7")["site"].tolist() == ["b"] * 3
    assert len(lake.query("select * from readings where q05 is null")) == 6


def test_a_transaction_shows_nothing_until_it_ends_and_nothing_if_it_fails(lake):
    other = pickle.loads(pickle.dumps(lake))
    with pytest.raises(ZeroDivisionError), lake.transaction():
        lake.append(VALUES, rows())
        assert (len(lake.read(VALUES)), len(other.read(VALUES))) == (3, 0)
        _ = 1 / 0
    assert lake.read(VALUES).empty
    assert delete_unused_files(lake, catalog_of(lake), keep_days=7) == 1


def test_a_connected_reader_keeps_its_snapshot_until_the_replaced_files_expire(lake):
    lake.append(VALUES, rows())
    publish_catalog(lake, catalog_of(lake))
    with duckdb.connect(catalog_of(lake), read_only=True) as reader:
        for number in range(10):
            lake.upsert(VALUES, pd.concat([rows(value=2.0 + number), rows(f"s{number}", 0.0)]))
        publish_catalog(lake, catalog_of(lake))
        delete_unused_files(lake, catalog_of(lake), keep_days=7)
        assert reader.sql("select sum(value) from readings").fetchall() == [(3.0,)]
    delete_unused_files(lake, catalog_of(lake), keep_days=0)
    with duckdb.connect(catalog_of(lake), read_only=True) as reader:
        assert reader.sql("select sum(value) from readings").fetchall() == [(33.0,)]
    assert len(stored_files(lake)) == len(lake.manifest.entries["readings"].parts)


def test_files_that_the_catalog_still_lists_are_never_deleted(lake):
    lake.append(VALUES, rows())
    publish_catalog(lake, catalog_of(lake))
    lake.replace(VALUES, rows(value=2.0))
    assert delete_unused_files(lake, catalog_of(lake), keep_days=0) == 0


def test_the_catalog_is_commented_read_only_and_in_the_storage_format_of_duckdb_1(lake):
    lake.append(VALUES, rows())
    catalog_of(lake).with_suffix(".duckdb.wal").write_text("left by an analyst's write")
    publish_catalog(lake, catalog_of(lake))
    assert catalog_of(lake).stat().st_mode & 0o222 == 0
    assert int.from_bytes(catalog_of(lake).read_bytes()[12:20], "little") == 64
    with duckdb.connect(catalog_of(lake), read_only=True) as reader:
        comment = "select comment from duckdb_columns() where table_name = 'readings' and column_name = 'site'"
        assert reader.sql(comment).fetchall() == [("It's a site.",)]


def test_a_moved_lake_gets_a_new_catalog(lake, tmp_path):
    lake.append(VALUES, rows())
    publish_catalog(lake, catalog_of(lake))
    moved = Lake(shutil.move(lake.folder.parent, tmp_path / "moved") / "lake")
    with open_catalog(moved, catalog_of(moved)) as reader:
        assert reader.sql("select sum(value) from readings").fetchall() == [(3.0,)]


def test_a_lake_of_another_format_is_refused(lake):
    lake.append(VALUES, rows())
    (lake.folder / "manifest.json").write_text(json.dumps({"format_version": 99}))
    with pytest.raises(LakeError, match="format 99"):
        lake.append(VALUES, rows())


def test_a_write_that_runs_out_of_room_says_so_and_loses_nothing(lake):
    lake.append(VALUES, rows())
    before, limits = stored_files(lake), resource.getrlimit(resource.RLIMIT_FSIZE)
    big = rows(value=np.random.default_rng(0).random(400_000), count=400_000)
    resource.setrlimit(resource.RLIMIT_FSIZE, (2_000_000, limits[1]))
    try:
        with pytest.raises(LakeError, match="No room"):
            lake.replace(VALUES, big)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert stored_files(lake) == before
    assert lake.append(VALUES, rows("b")) and len(lake.read(VALUES)) == 6


def test_an_exported_name_is_no_formula_in_a_spreadsheet_and_is_intact_in_parquet(tmp_path):
    relation = duckdb.sql("select * from (values ('=1+1', -2.5), ('a=b', 1)) as t(site, load)")
    export(relation, tmp_path / "t.csv")
    export(relation, tmp_path / "t.parquet")
    assert (tmp_path / "t.csv").read_text() == "\ufeffsite,load\n'=1+1,-2.5\na=b,1.0\n"
    assert pd.read_parquet(tmp_path / "t.parquet")["site"].tolist() == ["=1+1", "a=b"]


def write_until_killed(folder):
    lake = Lake(folder)
    for _ in range(1000):
        with lake.transaction():
            for table in (VALUES, TWIN):
                lake.append(table, rows(f"s{lake.row_count(table.name)}"))
        publish_catalog(lake, catalog_of(lake))
        delete_unused_files(lake, catalog_of(lake), keep_days=0)
        print(flush=True)


@pytest.mark.parametrize("kills", [2, pytest.param(20, marks=pytest.mark.drill)])
def test_a_killed_writer_leaves_whole_transactions_and_a_readable_catalog(lake, kills):
    code = f"import pathlib, sys, {__name__} as t; t.write_until_killed(pathlib.Path(sys.argv[1]))"
    for pause in np.random.default_rng(0).uniform(0, 0.3, kills):
        with subprocess.Popen([sys.executable, "-c", code, lake.folder], stdout=subprocess.PIPE) as writer:
            assert writer.stdout.readline()
            time.sleep(pause)
            os.kill(writer.pid, signal.SIGKILL)
        with duckdb.connect(catalog_of(lake), read_only=True) as reader:
            assert sorted(reader.sql("from readings").fetchall()) == sorted(reader.sql("from twin").fetchall()) != []
        assert lake.read(VALUES).equals(lake.read(TWIN))
        assert not lake.read(VALUES).duplicated().any()
