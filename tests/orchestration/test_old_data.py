import pandas as pd
import pytest

from orchestration.old_data import old_data_advice
from tests.assets.projects import LOAD, drop, ingest_and_clean, make_project, utc


@pytest.mark.parametrize(
    ("frequency", "track", "last", "as_of"),
    [
        ("MS", "step = '1mo'\nhorizon = '3mo'", "2024-03-01", "2024-04-01"),
        ("D", "step = '1d'", "2024-10-27", "2024-10-28"),
        ("h", "issue_time = '10:00'\ndelay = '10h'", "2024-10-26 23:00", "2024-10-27T10:00"),
    ],
)
def test_the_advised_origin_is_the_one_that_the_last_reading_arrives_for(tmp_path, frequency, track, last, as_of):
    project = make_project(tmp_path, f"{LOAD}[[tracks]]\n{track}", "Europe/Berlin")
    times = pd.date_range(end=last, periods=30, freq=frequency)
    drop(project, "load/a.csv", pd.DataFrame({"time": times, "load": [5, 7, 6] * 10}))
    ingest_and_clean(project, "2025-06-01")
    assert old_data_advice(project, utc("2025-06-01")).endswith(f"--as-of {as_of}")
