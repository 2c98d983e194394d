import numpy as np
import pandas as pd
import pytest

from forecasting.text.in_view import documents_in_view
from forecasting.text.spans import Spans
from forecasting.text.view import view_of
from forecasting.track import Track
from tests.forecasting.text.builders import ZONE, at, steady_history, windows_with

HOURLY = steady_history("2024-10-01", 24 * 40)
NEXT_DAY = Track(horizon="next-day", issue_time="10:00")


def bearing(row, origin="2024-10-10 10:00", track=NEXT_DAY, history=HOURLY, as_of=None, lag=0):
    """The local times between which one document bears on a forecast, or None."""
    listed = documents_in_view(windows_with(history, [row], track, [origin], as_of), None, lag)
    ends = [pd.Timestamp(entry[end]) for entry in listed for end in ("bears_from", "bears_until")]
    return " to ".join(f"{end.tz_convert(ZONE):%m-%d %H:%M}" for end in ends) or None


@pytest.mark.parametrize(
    ("since", "until", "expected"),
    [
        ("2024-10-11 06:00", "2024-10-11 14:00", "10-11 06:00 to 10-11 14:00"),
        ("2024-10-11 06:30", "2024-10-11 13:10", "10-11 06:00 to 10-11 14:00"),
        ("2024-10-11 06:00", "2024-10-11 06:00", "10-11 06:00 to 10-11 07:00"),
        ("2024-10-11 06:00", None, "10-11 06:00 to 10-12 00:00"),
        (None, "2024-10-11 09:00", "10-11 00:00 to 10-11 09:00"),
        ("2024-09-01", "2024-12-01", "10-11 00:00 to 10-12 00:00"),
        ("2024-10-10", "2024-10-11", None),
        ("2024-10-12", "2024-10-13", None),
    ],
)
def test_a_dated_document_bears_on_the_steps_of_its_period_however_old_it_is(since, until, expected):
    assert bearing({"published_at": "2024-08-01", "effective_from": since, "effective_to": until}) == expected


def test_an_undated_document_bears_on_the_seven_days_after_its_own():
    assert bearing({"published_at": "2024-10-04 00:01"}) == "10-11 00:00 to 10-12 00:00"
    assert bearing({"published_at": "2024-10-04 00:00"}) is None


def test_the_day_that_clocks_go_back_is_covered_whole():
    notice = {"published_at": "2024-10-26 08:00"}
    assert bearing(notice, "2024-10-26 10:00") == "10-27 00:00 to 10-28 00:00"


def test_a_document_is_out_of_view_until_both_published_and_available():
    assert bearing({"published_at": "2024-10-10 10:00"})
    assert not bearing({"published_at": "2024-10-10 10:01", "available_at": "2024-10-09"})
    assert not bearing({"published_at": "2024-10-09", "available_at": "2024-10-10 10:01"})


def test_a_revision_sees_what_came_after_the_origin():
    assert bearing({"published_at": "2024-10-10 11:00"}, as_of="2024-10-10 12:00")


def test_a_lag_holds_monthly_text_back():
    monthly = {"origin": "2024-01-01", "track": Track(horizon="6mo"), "history": steady_history("2020", 48, "MS")}
    assert bearing({"published_at": "2021-03-15"}, **monthly) is None
    assert bearing({"published_at": "2021-03-15"}, **monthly, lag=36) == "03-01 00:00 to 07-01 00:00"


def test_the_view_of_many_origins_equals_checking_every_document_at_every_step():
    random, start, hour = np.random.default_rng(0), at("2024-10-01"), pd.Timedelta(hours=1)
    rows = []
    for published, delay, ahead, length in random.uniform(0, [400, 30, 100, 60], (60, 4)):
        row = {"published_at": start + published * hour, "available_at": start + (published + delay - 10) * hour}
        since = start + (published + ahead) * hour
        rows.append(row | {"effective_from": since, "effective_to": since + length * hour} if len(rows) % 2 else row)
    origins = [f"2024-10-{day:02} 10:00" for day in (2, 3, 4, 9, 10, 17)]
    windows = windows_with(HOURLY, rows, Track(horizon="2d", issue_time="10:00"), origins)

    expected = np.zeros(windows.target.shape)
    for index, origin in enumerate(windows.origins):
        steps = pd.date_range(origin, periods=windows.horizon, freq="h").tz_convert(ZONE)
        for row in rows:
            days = (steps.normalize() - row["published_at"].tz_convert(ZONE).normalize()).days
            bears = (days >= 0) & (days <= 7)
            if "effective_to" in row:
                bears = (steps < row["effective_to"]) & (steps + hour > row["effective_from"])
            expected[index] += bears * (max(row["published_at"], row["available_at"]) <= origin)

    view = view_of(windows)
    spans = Spans.of(view, *expected.shape)
    assert expected.max() > 5
    np.testing.assert_array_equal(spans.to_table(spans.add_up(np.ones(len(view.age)))), expected)
