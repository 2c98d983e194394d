"""Series written in random dialects, by pandas and the standard library, come back as they were."""

import csv
import gzip
import io
import random

import numpy as np
import pandas as pd
import pytest

from forecasting.sources import Reading, read_load

ZONES = ["UTC", "Europe/Berlin", "America/New_York", "Asia/Kolkata", "Australia/Sydney", "Australia/Lord_Howe"]
FIRST_DAYS = ["2024-03-08", "2024-03-29", "2024-04-05", "2024-10-04", "2024-10-25", "2024-11-01", "2023-12-30"]
DATES = ["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%y", "%m/%d/%y", "%d-%b-%Y", "%B %d, %Y", "%a %Y/%m/%d", "%Y%m%d"]
CLOCKS = ["%H:%M", "%H:%M:%S", "%I:%M %p", "%H:%M:%S.%f", "%H:%M:%S%z"]
MARKS = [(".", ""), (".", ","), (".", "'"), (",", ""), (",", "."), (",", "\u00a0")]


def time_cells(chance, starts, step, ends):
    date, clock = chance.choice(DATES), chance.choice(CLOCKS)
    stamps = starts + step * int(ends)
    style = chance.choice(["one column", "two columns", "epoch", "serial", "range"])
    if style == "epoch":
        return {"timestamp": stamps.as_unit(chance.choice(["s", "ms"])).asi8}
    if style == "serial":
        days = (stamps.tz_localize(None) - pd.Timestamp("1899-12-30")) / pd.Timedelta(days=1)
        return {"date": [f"{day:.6f}" for day in days]}
    if style == "range":
        return {"period": starts.strftime(f"{date} {clock} - ") + (starts + step).strftime(f"{date} {clock}")}
    if style == "two columns":
        return {"Date": stamps.strftime(date), "Time": stamps.strftime(clock)}
    return {chance.choice(["time", "Zeitpunkt", "数据时间"]): stamps.strftime(f"{date} {clock}")}


def number_cells(chance, loads):
    decimal, thousands = chance.choice(MARKS)
    marks, unit = str.maketrans({".": decimal, ",": thousands}), chance.choice(["", "", " kW"])
    missing = chance.choice(["", "n/a", "NULL", "-", "#N/A"])
    return [missing if np.isnan(load) else f"{load:,.2f}".translate(marks) + unit for load in loads]


def as_file(chance, frame):
    kind = chance.choice(["text", "text", "text", "json lines", "parquet"])
    if kind == "parquet":
        return frame.to_parquet()
    if kind == "json lines":
        return frame.to_json(orient="records", lines=True).encode()
    text = io.StringIO()
    writer = csv.writer(
        text,
        delimiter=chance.choice(",;\t|"),
        quoting=chance.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
        lineterminator=chance.choice(["\n", "\r\n"]),
    )
    titles = chance.choice([[], [["Load report"], []], [["Meter", 4711], ["Exported", "2025-01-01 08:00"], []]])
    footer = chance.choice([[], [[]], [[], ["End of report"]]])
    writer.writerows([*titles, frame.columns, *frame.to_numpy().tolist(), *footer])
    return text.getvalue().encode(chance.choice(["utf-8", "utf-8-sig", "utf-16"]))


@pytest.mark.parametrize("seed", range(120))
def test_a_series_in_a_random_dialect_is_read_back(saved, seed):
    chance, numbers = random.Random(seed), np.random.default_rng(seed)
    zone, ends = chance.choice(ZONES), chance.random() < 0.5
    step = pd.Timedelta(minutes=chance.choice([15, 30] if zone == "Australia/Lord_Howe" else [15, 30, 60]))
    starts = pd.date_range(
        chance.choice(FIRST_DAYS), periods=pd.Timedelta(days=4) // step, freq=step, tz=zone, unit="us"
    )
    sites = chance.choice([["load"], ["North", "Süd 2"]])
    loads = {site: numbers.normal(800, 900, len(starts)).round(2) for site in sites}
    for series in loads.values():
        series[numbers.random(len(series)) < 0.05] = np.nan

    cells = number_cells(chance, np.concatenate(list(loads.values())))
    columns = {name: np.tile(column, len(sites)) for name, column in time_cells(chance, starts, step, ends).items()}
    frame = pd.DataFrame(columns | {chance.choice(["load", "Demand [kW]", "VALUE"]): cells})
    if len(sites) > 1:
        frame.insert(chance.randrange(len(frame.columns)), "Meter", np.repeat(sites, len(starts)))
    if chance.random() < 0.5:
        frame = frame.iloc[np.argsort(np.tile(np.arange(len(starts)), len(sites)), kind="stable")]
    content = as_file(chance, frame.iloc[:: chance.choice([1, 1, -1])])
    path = saved(gzip.compress(content) if chance.random() < 0.3 else content)

    first = read_load(path, Reading(timezone=zone, stamps="end" if ends else None))

    for found in (first, read_load(path, first.reading)):
        assert list(found.readings["site"].unique()) == sites
        for site, rows in found.readings.groupby("site"):
            is_present = ~np.isnan(loads[site])
            np.testing.assert_array_equal(rows["time"].array.asi8, starts.asi8[is_present])
            np.testing.assert_array_equal(rows["reading"], loads[site][is_present])
