"""Which notices bear on a forecast, by when it is issued."""

import pandas as pd
import pytest

from assets.histories import load_history
from assets.ingestion.text import ingest_text
from assets.ingestion.withdrawals import retracted
from forecasting.text.view import view_of
from forecasting.timeline import lay_out
from forecasting.track import Track
from forecasting.windows import Windows
from tests.assets.projects import LOAD, drop, ingest, make_project, meter, utc

HEADER = "published_at,text,effective_from\n"
OLD, TUESDAY, THURSDAY = (
    f"{published},{text},2024-01-20\n"
    for published, text in (("2023-11-01 08:00", "old"), ("2023-11-02 08:00", "Tue"), ("2023-11-02 08:00", "Thu"))
)


def project_with(tmp_path, files):
    project = make_project(tmp_path, LOAD + '[[text]]\nfiles = "notices"')
    drop(project, "load/a.csv", meter())
    for name, text in files.items():
        drop(project, f"notices/{name}", text)
    ingest(project, "2024-01-10 12:00")
    return project


def deliver(project, day, **files):
    for name, rows in files.items():
        drop(project, f"notices/{name}.csv", HEADER + rows)
    assert ingest_text(project, utc(f"2024-01-{day} 12:00")).problems == []


def in_view(project, days, stored_by=None):
    """All origins in one window, as training has them."""
    origins = pd.DatetimeIndex([utc(f"2024-01-{day}") for day in days]).as_unit("us")
    timeline = lay_out(load_history(project, "load", stored_by), Track(horizon="12d"), origins[-1], origins[-1])
    view = view_of(Windows(timeline, origins))
    seen = (view.documents["text"].iloc[sorted(set(view.document[view.origin == row]))] for row in range(len(days)))
    return [" ".join(sorted(texts)) for texts in seen]


def test_an_edit_a_cancellation_and_its_undoing_each_count_from_their_arrival(tmp_path):
    project = project_with(tmp_path, {"a.csv": HEADER + OLD + TUESDAY})
    first_run = pd.Timestamp.now("UTC")
    for day, rows in ((11, OLD + THURSDAY), (12, OLD), (13, OLD + TUESDAY)):
        deliver(project, day, a=rows)
    assert in_view(project, [11, 12, 13, 14]) == ["Tue old", "Thu old", "old", "Tue old"]
    assert in_view(project, [13], stored_by=first_run) == ["Tue old"]


def test_notices_stay_that_drop_out_of_a_nightly_file_or_move_to_another(tmp_path):
    project = project_with(tmp_path, {"a.csv": HEADER + OLD + TUESDAY})
    deliver(project, 11, a=OLD, b=TUESDAY)
    deliver(project, 12, a="2024-01-12 08:00,new,2024-01-20\n")
    deliver(project, 13, a="")
    assert in_view(project, [11, 12, 13, 14]) == ["Tue old", "Tue old", "Tue new old", "Tue new old"]


def test_deleting_a_notices_own_file_cancels_it_unless_the_oldest_are_cleared_out(tmp_path):
    project = project_with(tmp_path, {f"2024-01-0{day}.md": text for day, text in ((7, "a"), (8, "b"), (9, "c"))})
    (tmp_path / "notices/2024-01-07.md").unlink()
    aside = (tmp_path / "notices/2024-01-09.md").rename(tmp_path / "aside")
    deliver(project, 11)
    aside.rename(tmp_path / "notices/2024-01-09.md")
    deliver(project, 12)
    assert in_view(project, [11, 12, 13]) == ["a b c", "a b", "a b c"]


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        ({"a": "01", "b": "02", "c": "03"}, {"b": "02", "c": "03", "d": "04"}, ""),
        ({"a": "01", "b": "02"}, {"c": "02", "d": "03"}, ""),
        ({"a": "02 08:00"}, {"c": "02 08:00", "d": "03"}, "a"),
        ({"a": "02"}, {"c": "02"}, "a"),
        ({"a": "02", "b": "02"}, {"a": "02"}, "b"),
        ({"a": "01", "b": "02"}, {"c": "01 12:00"}, ""),
    ],
    ids=["rolling", "nights share a date", "edit among news", "lone edit", "cancelled", "backdated news"],
)
def test_only_a_file_that_still_covers_a_notices_time_retracts_it(before, after, expected):
    frames = (
        pd.DataFrame({"document_id": list(rows), "published_at": [utc(f"2024-01-{day}") for day in rows.values()]})
        for rows in (before, after)
    )
    assert "".join(retracted(*frames, "UTC")) == expected
