import gzip
import zipfile
from datetime import date, datetime, time

import pandas as pd
import pytest
from openpyxl import Workbook

from forecasting.errors import InputError
from forecasting.sources import Reading, read_load
from tests.forecasting.sources.views import by_site, clock_times, values

UTC = Reading(timezone="UTC")
CSV = b"time,load\n2024-03-15 00:00,1.5\n2024-03-15 01:00,2\n"


def workbook(path, **sheets):
    book = Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


@pytest.mark.parametrize(
    ("encoding", "site"),
    [
        ("utf-8-sig", "Süd"),
        ("utf-16", "Süd"),
        ("cp1252", "Walzwerk Süd"),
        ("gb18030", "大工业用电"),
        ("utf-8", "Toë Mägö-Niçtôgü"),
    ],
)
def test_text_is_read_in_its_own_encoding(saved, encoding, site):
    rows = "".join(f"2024-03-{day},{site},1\n" for day in range(10, 30))
    assert list(by_site(read_load(saved(f"time,site,load\n{rows}", encoding=encoding), UTC))) == [site]


def test_text_that_is_not_in_the_stated_encoding_is_refused(saved):
    with pytest.raises(InputError, match=r"not utf-8.*--encoding"):
        read_load(saved("time,Süd\n2024-03-15,1\n", encoding="cp1252"), Reading(timezone="UTC", encoding="utf8"))


def test_the_content_and_not_the_name_decides_the_format(saved):
    assert values(read_load(saved(gzip.compress(CSV), "export.xls"), UTC)) == [1.5, 2]


def test_a_zip_archive_gives_up_its_one_file_or_the_chosen_one(tmp_path):
    path = tmp_path / "export.zip"
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("march.csv", CSV)
    assert values(read_load(path, UTC)) == [1.5, 2]
    with zipfile.ZipFile(path, "a") as archive:
        archive.writestr("readme.txt", "Thank you")
    with pytest.raises(InputError, match=r"'march.csv', 'readme.txt'.*--sheet"):
        read_load(path, UTC)
    assert values(read_load(path, Reading(timezone="UTC", sheet="march.csv"))) == [1.5, 2]


def test_a_sheet_may_mix_typed_cells_with_text(tmp_path):
    rows = [
        ["Monthly report"],
        [],
        [None, "Date", "Time", "kW"],
        [None, date(2024, 3, 15), time(0, 0), 1.234],
        [None, "15.03.2024", "01:00", "2,5"],
        [None, datetime(2024, 3, 15), time(2, 0), "#N/A"],
        [None, date(2024, 3, 15), time(3, 0), 4],
        [None, "Total", None, 7.734],
    ]
    found = read_load(workbook(tmp_path / "report.xlsx", Notes=[["Made by", "SCADA"]], Data=rows), UTC)
    assert (clock_times(found), values(found)) == ("00:00 01:00 03:00", [1.234, 2.5, 4])


def test_several_sheets_of_data_ask_for_one(tmp_path):
    sheets = {
        name: [["date", "load"], *([date(2024, 3, day), load] for day in (1, 2, 3))]
        for name, load in (("A", 1), ("B", 2))
    }
    path = workbook(tmp_path / "meters.xlsx", **sheets)
    with pytest.raises(InputError, match="--sheet to one of: 'A', 'B'"):
        read_load(path, UTC)
    assert values(read_load(path, Reading(timezone="UTC", sheet="b"))) == [2, 2, 2]


def test_json_lines_may_omit_keys_and_mix_types(saved):
    lines = '{"ts": 1710460800, "kw": 1.234}\n\n{"ts": 1710464400}\n{"kw": "3", "ts": 1710468000}\n'
    found = read_load(saved(lines, "export.jsonl"))
    assert (clock_times(found), values(found)) == ("00:00 02:00", [1.234, 3])


def test_broken_json_is_named_with_its_line(saved):
    with pytest.raises(InputError, match=r"export.jsonl, line 2: not valid JSON"):
        read_load(saved('{"time": "2024-03-15", "load": 1}\n{"time": "2024-03-16", "lo', "export.jsonl"), UTC)


@pytest.mark.parametrize("kind", ["gzip", "parquet", "xlsx"])
def test_half_a_file_is_refused(saved, tmp_path, kind):
    whole = {
        "gzip": lambda: gzip.compress(CSV),
        "parquet": pd.DataFrame({"time": ["2024-03-15"], "load": [1]}).to_parquet,
        "xlsx": lambda: workbook(tmp_path / "whole.xlsx", Data=[["time", "load"]]).read_bytes(),
    }[kind]()
    with pytest.raises(InputError, match="damaged or cut short"):
        read_load(saved(whole[: len(whole) // 2]), UTC)


@pytest.mark.parametrize("kind", ["plain", "gzip", "gzip in pieces", "zip", "parquet"])
def test_a_file_that_unpacks_past_the_limit_is_refused(tmp_path, kind):
    path, large = tmp_path / "large", CSV * 50_000
    if kind == "zip":
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
            archive.writestr("large.csv", large)
    elif kind == "parquet":
        pd.DataFrame({"time": pd.Timestamp("2024-03-15"), "load": [1.0] * 200_000}).to_parquet(path)
    else:
        packed = gzip.compress(large)
        path.write_bytes({"plain": large, "gzip": packed, "gzip in pieces": packed + gzip.compress(CSV)}[kind])
    with pytest.raises(InputError, match=r"limit of 1 MB.*--max-megabytes"):
        read_load(path, Reading(timezone="UTC", max_megabytes=1))


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(InputError, match=r"nothing\.csv: there is no such file"):
        read_load(tmp_path / "nothing.csv")
