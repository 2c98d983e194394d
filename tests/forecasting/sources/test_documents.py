from unittest.mock import patch

import pandas as pd
import pytest
from openpyxl import Workbook

from forecasting.errors import InputError
from forecasting.sources import Reading, read_documents

BERLIN = Reading(timezone="Europe/Berlin")


def utc(text):
    return pd.Timestamp(text, tz="UTC")


def test_a_table_gives_each_document_its_site_and_period(saved):
    path = saved('''
        Published At;Site;Category;Text;Effective from;Effective to
        14.01.2024 09:30;mill;maintenance;"Relining;
        furnace 2 is ""down""";15.01.2024;16.01.2024
        14.01.2024 10:00;;;限电通知;;
        ''')
    first, second = read_documents(path, BERLIN).documents.to_dict("records")
    assert (first["site"], first["category"], first["text"]) == (
        "mill",
        "maintenance",
        'Relining;\nfurnace 2 is "down"',
    )
    assert first["published_at"] == utc("2024-01-14 08:30")
    assert (first["effective_from"], first["effective_to"]) == (utc("2024-01-14 23:00"), utc("2024-01-16 23:00"))
    assert second["text"] == "限电通知"
    assert pd.isna([second["site"], second["category"], second["effective_from"], second["effective_to"]]).all()


def test_a_document_dated_by_day_is_not_published_before_that_day_is_over(saved):
    documents = read_documents(saved('{"published_at": "2024-01-14", "text": "Strike"}', "a.jsonl"), BERLIN).documents
    assert list(documents["published_at"]) == [utc("2024-01-14 23:00")]


def test_duplicates_and_empty_documents_go_and_a_notice_repeated_later_stays(saved):
    path = saved("published_at,text\n2024-01-14,Shut down\n2024-01-14, Shut  down\n2024-01-15,\n2024-01-21,Shut down\n")
    assert list(read_documents(path, BERLIN).documents["published_at"].dt.day) == [14, 21]


def test_a_file_without_documents_is_ordinary(saved):
    assert read_documents(saved("published_at,text\n"), BERLIN).documents.empty


def test_a_folder_is_dated_by_front_matter_or_file_names(saved, tmp_path):
    saved("---\r\nPublished_At: '2024-01-14 09:30'\r\nsite: mill\r\n---\r\n# Relining\r\n", "notices/relining.md")
    saved("Grève générale à l'aciérie", "notices/old/2024-01-10 strike.txt", "utf-16")
    saved("published_at\ttext\n2024-01-10\tGrève générale à l'aciérie\n2024-01-20\tAudit\n", "notices/list.txt")
    saved("", "notices/empty.md")
    saved("not a notice", "notices/.hidden/notes.md")

    documents = read_documents(tmp_path / "notices", BERLIN).documents

    assert list(documents["text"]) == ["Grève générale à l'aciérie", "# Relining", "Audit"]
    assert list(documents["site"].fillna("")) == ["", "mill", ""]
    assert list(documents["published_at"][:2]) == [utc("2024-01-10 23:00"), utc("2024-01-14 08:30")]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        (
            "a.csv",
            "published_at,text\n2024-01-14,one\nsoon,two\n2024-01-16,three\n",
            "a.csv, row 3: cannot read 'soon'",
        ),
        ("a.csv", "published_at,text\nsoon,two\n", "a.csv, row 2: cannot read 'soon'"),
        ("a.jsonl", '{"published_at": "2024-01-14", "text": "a"}\n{"text": "b"}', "a.jsonl, row 2: .*is empty"),
        ("a.csv", "published_at,text\n01/02/2024,one\n02/02/2024,two\n", "row 2: .*--date-format"),
        ("a.csv", "published_at,remark\n2024-01-14,one\n", "no column 'text'"),
        ("a.csv", "date,text,effective_from,effective_to\n2024-01-14,a,2024-01-20,2024-01-15\n", "row 2: effective_to"),
        ("a.csv", "published_at,text\n2024-01-14," + "word " * 40_000, "a.csv, row 2: .*limit of 100 kB"),
        ("2024-01-14.md", "word " * 40_000, "2024-01-14.md: .*limit of 100 kB"),
        ("notice.md", "No date here", "notice.md: the document has no date"),
        ("notice.md", "---\ndate: soon\n---\nText", "notice.md: cannot read 'soon'"),
    ],
    ids=range(10),
)
def test_a_bad_document_is_reported_with_its_place(saved, name, content, message):
    with pytest.raises(InputError, match=message):
        read_documents(saved(content, name), BERLIN)


def test_a_whole_serial_among_timed_ones_is_midnight(saved):
    found = read_documents(saved("published_at,text\n45366,First\n45366.5,Second\n"), Reading(timezone="UTC"))
    assert found.documents["published_at"].dt.strftime("%d %H").tolist() == ["15 00", "15 12"]


def test_midnight_in_a_workbook_may_be_a_date_alone_and_so_waits_for_the_end_of_its_day(tmp_path):
    book = Workbook()
    book.active.append(["published_at", "text"])
    for stamp in ("2024-03-15 00:00", "2024-03-15 00:01"):
        book.active.append([pd.Timestamp(stamp).to_pydatetime(), stamp])
    book.save(tmp_path / "notices.xlsm")
    documents = read_documents(tmp_path, Reading(timezone="UTC")).documents
    assert list(documents["published_at"]) == [utc("2024-03-15 00:01"), utc("2024-03-16")]


def test_a_bad_date_of_a_notice_names_no_option_that_belongs_to_the_load(saved):
    with pytest.raises(InputError, match=r"'soon' in column 'effective_to' .* or set --date-format\.$"):
        read_documents(saved("published_at,text,effective_to\n2024-01-14,Strike,soon\n"), BERLIN)


def test_the_columns_of_time_and_text_can_be_named(saved):
    path = saved("date,sent,title,remark\n2024-01-10,2024-01-14 09:30,Notice 7,Strike\n")
    documents = read_documents(path, Reading(timezone="UTC", time="sent", text="remark")).documents
    assert documents[["published_at", "text"]].to_numpy().tolist() == [[utc("2024-01-14 09:30"), "Strike"]]


def test_a_notice_that_may_not_be_read_is_named(saved):
    path = saved("Strike", "2024-01-14.md")
    with (
        patch("pathlib.Path.open", side_effect=PermissionError),
        pytest.raises(InputError, match=r"14\.md: permission"),
    ):
        read_documents(path, BERLIN)
