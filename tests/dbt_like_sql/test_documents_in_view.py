import json
import re
from pathlib import Path

import pandas as pd

from dbt_like_sql.lake import Column, Lake, Table
from dbt_like_sql.model import BUILT_IN_MODELS, Model
from dbt_like_sql.runner import build
from forecasting.text.in_view import documents_in_view
from forecasting.track import Track
from tests.forecasting.text.builders import at, documents, steady_history, windows_with

PAGE = Path(__file__).parents[2] / "docs" / "text.md"
NOTICES = [
    {"published_at": "2024-10-09 12:00", "text": "明天停产", "effective_from": "2024-10-10 06:00"},
    {"published_at": "2024-10-10 01:00", "text": "It's late"},
    {"published_at": "2024-09-01 12:00", "text": "Long ago"},
]


def store(lake, name, frame):
    types = {"M": "TIMESTAMPTZ", "i": "BIGINT", "O": "VARCHAR"}
    columns = tuple(Column(column, types[frame[column].dtype.kind], column) for column in frame)
    lake.append(Table(name, name, columns, ()), frame)


def test_each_revision_lists_the_documents_that_it_had_and_a_fallback_none(tmp_path):
    history, explanations = steady_history("2024-10-01", 24 * 9), []
    for as_of in ("2024-10-10 00:00", "2024-10-10 02:00"):
        windows = windows_with(history, NOTICES, Track(), ["2024-10-10"], as_of)
        explanations.append(json.dumps({"documents": documents_in_view(windows, None)}))
    issue = {"site": "plant", "track": "day-ahead", "origin": at("2024-10-10"), "issued_at": at("2024-10-10")}
    issues = pd.DataFrame(issue | {"model": "fast", "revision": range(3), "explanation": [*explanations, "{}"]})
    lake = Lake(tmp_path)
    store(lake, "forecast_issues", issues)
    store(lake, "clean_text", documents(*NOTICES))

    build(lake, Model.read(BUILT_IN_MODELS / "marts" / "documents_in_view.sql"))

    rows = lake.query("select revision, text, bears_from, bears_until from documents_in_view order by 1, 3")
    assert rows.to_numpy().tolist() == [
        [0, "明天停产", at("2024-10-10 06:00"), at("2024-10-11")],
        [1, "It's late", at("2024-10-10"), at("2024-10-11")],
        [1, "明天停产", at("2024-10-10 06:00"), at("2024-10-11")],
    ]
    [documented] = re.findall(r"```sql\n(.*?)```", PAGE.read_text(encoding="utf-8"), re.DOTALL)
    assert lake.query(documented)["text"].tolist() == ["明天停产"]
