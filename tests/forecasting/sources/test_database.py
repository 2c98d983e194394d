import os
import shutil
import subprocess
import tempfile
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest
import sqlalchemy as sql

from forecasting.errors import InputError
from forecasting.sources import Database, Reading, SourceUnavailableError, read_database
from tests.forecasting.sources.views import values

PASSWORD = "only-for-this-test"
READING = Reading(timezone="UTC")
TABLE = Database(url_variable="METER_DB", table="readings", lookback="1h")


@pytest.fixture(scope="module")
def postgres_url():
    """A throw-away server that listens only on a socket in its own folder."""
    binaries = max(Path("/usr/lib/postgresql").glob("*/bin"), default=None)
    if binaries is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Debian's postgresql package is not installed")
    user = "postgres" if os.geteuid() == 0 else None  # the server refuses to run as root
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "password").write_text(PASSWORD)
        if user:
            shutil.chown(folder, user)
            shutil.chown(Path(folder, "password"), user)

        def run(program, *arguments):
            subprocess.run([binaries / program, "-D", "data", *arguments], cwd=folder, user=user, check=True)

        run(
            "initdb",
            "--no-sync",
            "--username=meter",
            "--pwfile=password",
            "--auth=scram-sha-256",
            "--locale=C",
            "-E",
            "UTF8",
        )
        run("pg_ctl", "start", "--wait", "--log=log", "-o", f"-c listen_addresses='' -k {folder} -c fsync=off")
        try:
            yield f"postgresql+psycopg://meter:{PASSWORD}@/postgres?host={folder}"
        finally:
            run("pg_ctl", "stop", "--mode=immediate")


@pytest.fixture(params=["sqlite", "postgres"])
def insert(request, tmp_path, monkeypatch):
    """Add readings, given as hours after midnight on 15 March, to an empty table."""
    url = f"sqlite:///{tmp_path}/meter.db" if request.param == "sqlite" else request.getfixturevalue("postgres_url")
    monkeypatch.setenv("METER_DB", url)
    engine = sql.create_engine(url, poolclass=sql.NullPool)
    readings = sql.Table(
        "readings",
        sql.MetaData(),
        sql.Column("revision", sql.Integer, primary_key=True),
        sql.Column("Time", sql.DateTime(timezone=True)),
        sql.Column("epoch", sql.BigInteger),
        sql.Column("load", sql.Numeric(10, 3, asdecimal=False)),
    )
    readings.drop(engine, checkfirst=True)
    readings.create(engine)

    def add(loads):
        times = {datetime(2024, 3, 15, tzinfo=UTC) + timedelta(hours=hour): load for hour, load in loads.items()}
        rows = [{"Time": time, "epoch": int(time.timestamp()), "load": load} for time, load in times.items()]
        with engine.begin() as connection:
            connection.execute(readings.insert(), rows)

    return add


@pytest.mark.parametrize("time", ["Time", "epoch"])
def test_a_second_read_takes_the_new_rows_and_late_ones_but_not_the_history(insert, time):
    reading = Reading(timezone="UTC", time=time)
    assert read_database(TABLE, reading).load is None
    insert({-72: 0, 10: 1.234, 12: 2})
    first = read_database(TABLE, reading)
    insert({11.5: 3, 13: 4})
    second = read_database(TABLE, first.load.reading, first.watermark)

    assert values(first.load) == [0, 1.234, 2]
    assert first.load.readings["time"][1] == datetime(2024, 3, 15, 10, tzinfo=UTC)
    assert values(second.load)[-3:] == [3, 2, 4]
    assert 0 not in values(second.load)


def test_a_growing_column_as_watermark_brings_corrections_of_old_readings(insert):
    database = TABLE.model_copy(update={"watermark": "revision"})
    insert({-72: 1, 0: 2, 1: 3})
    first = read_database(database, READING)
    insert({-72: 9})
    second = read_database(database, READING, first.watermark)
    assert (values(second.load), second.watermark) == ([9, 3], "4")
    assert "revision" not in set(second.load.inputs["name"])


@pytest.mark.parametrize("time", ["Time", "epoch"])
def test_a_row_dated_far_ahead_does_not_hide_the_rows_to_come(insert, time):
    reading = Reading(timezone="UTC", time=time)
    insert({0: 1, 24 * 365 * 60: 2})
    first = read_database(TABLE, reading)
    insert({(datetime.now(UTC) - datetime(2024, 3, 15, tzinfo=UTC)) // timedelta(hours=1) + 1: 3})
    assert 3 in values(read_database(TABLE, reading, first.watermark).load)


def test_a_query_may_hold_colons_percent_signs_and_a_comment(insert):
    insert({0: 1, 1: 2})
    query = """SELECT "Time", load * 10 AS kw FROM readings WHERE ' :a%' LIKE '%:a%' -- tenfold"""
    assert values(read_database(Database(url_variable="METER_DB", query=query), READING).load) == [10, 20]


def test_a_tables_name_is_never_run_as_sql(insert):
    insert({0: 1})
    with pytest.raises(InputError, match="Check the table or query"):
        read_database(Database(url_variable="METER_DB", table="readings; DROP TABLE readings"), READING)
    assert values(read_database(TABLE, READING).load) == [1]


def test_text_dates_that_do_not_sort_cannot_be_a_watermark(insert):
    database = Database(url_variable="METER_DB", query="SELECT '15.03.2024' AS day, 1 AS load")
    with pytest.raises(InputError, match="does not sort by time"):
        read_database(database, READING)


def test_a_refused_login_does_not_show_the_password(postgres_url, monkeypatch):
    monkeypatch.setenv("METER_DB", postgres_url.replace(PASSWORD, "mistyped-secret"))
    with pytest.raises(SourceUnavailableError, match=r"authentication failed.*METER_DB") as raised:
        read_database(TABLE, READING)
    assert "mistyped-secret" not in str(raised.value)


@pytest.mark.parametrize(
    ("url", "message"),
    [
        ("", "METER_DB is not set"),
        ("secret", "not a database URL"),
        ("sqlite:///absent.db", "no file"),
        ("odd:///a", "no driver"),
    ],
)
def test_a_wrong_url_names_its_remedy(monkeypatch, tmp_path, url, message):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("METER_DB", url)
    with pytest.raises(InputError, match=message):
        read_database(TABLE, READING)
    assert not list(tmp_path.iterdir())
