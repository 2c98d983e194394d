import pandas as pd
import pytest

from forecasting.errors import InputError
from forecasting.sources import Reading, read_inputs
from tests.forecasting.sources.views import clock_times, table, values

HOUR = pd.Timedelta(hours=1)


def local_day(day, zone, step="15min"):
    first, following = (pd.Timestamp(day) + pd.Timedelta(days=days) for days in (0, 1))
    edges = [edge.tz_localize(zone, ambiguous=True, nonexistent="shift_forward") for edge in (first, following)]
    return pd.date_range(*(edge.tz_convert("UTC") for edge in edges), freq=step, inclusive="left").tz_convert(zone)


@pytest.mark.parametrize("step", ["15min", "1h"])
@pytest.mark.parametrize("stamping", ["start", "end instant", "start plus step"])
@pytest.mark.parametrize("order", ["as recorded", "newest first", "sorted as text"])
@pytest.mark.parametrize(
    ("day", "zone", "hours"),
    [
        ("2024-03-31", "Europe/Berlin", 23),
        ("2024-10-27", "Europe/Berlin", 25),
        ("2024-11-03", "America/Chicago", 25),
        ("2024-04-06", "America/Santiago", 25),
    ],
)
def test_local_days_of_23_and_25_hours_have_every_interval_once(read, day, zone, hours, order, stamping, step):
    starts, length = local_day(day, zone, step), pd.Timedelta(step)
    wall = {
        "start": starts.tz_localize(None),
        "end instant": (starts + length).tz_localize(None),
        "start plus step": starts.tz_localize(None) + length,
    }[stamping]
    rows = list(zip(wall, range(len(wall)), strict=True))
    rows = {"as recorded": rows, "newest first": rows[::-1], "sorted as text": sorted(rows)}[order]

    found = read(
        table("time,load", *zip(*rows, strict=True)), timezone=zone, stamps="start" if stamping == "start" else "end"
    )

    assert len(starts) == hours * (HOUR // length)
    assert list(found.readings["time"]) == list(starts)
    assert values(found) == list(range(len(starts)))


@pytest.mark.parametrize("day", ["2024-03-31", "2024-06-01", "2024-10-27"])
def test_settlement_periods_count_from_local_midnight(read, day):
    starts = local_day(day, "Europe/London", "30min")
    periods = range(1, len(starts) + 1)
    found = read(table("date,period,load", [day] * len(starts), periods, periods), timezone="Europe/London")
    assert list(found.readings["time"]) == list(starts)


@pytest.mark.parametrize(
    ("day", "hours"), [("2024-03-10", [1, 2, *range(4, 25)]), ("2024-11-03", [1, 2, 2, *range(3, 25)])]
)
def test_hours_ending_may_skip_or_repeat_a_number(read, day, hours):
    found = read(table("date,HE,load", [day] * len(hours), hours, hours), timezone="America/Chicago")
    assert list(found.readings["time"]) == list(local_day(day, "America/Chicago", "1h"))


def test_each_site_has_its_own_repeated_hour(read):
    stamps = [f"2024-10-27 {hour}:00" for hour in ("01", "02", "02", "03") for _ in "ab"]
    found = read(table("time,site,load", stamps, "abababab", range(8)), timezone="Europe/Berlin")
    assert clock_times(found) == "23:00 00:00 01:00 02:00 23:00 00:00 01:00 02:00"


def test_a_zone_column_settles_the_repeated_hour(read):
    found = read("time,time zone,load\n2024-11-03 01:00,EST,2\n", timezone="America/New_York")
    assert clock_times(found) == "06:00"


def test_times_without_offset_or_zone_ask_for_the_zone(read):
    with pytest.raises(InputError, match=r"export.csv, row 2: .*--timezone"):
        read("time,load\n2024-03-15 00:00,1\n", timezone=None)


def test_a_header_that_says_utc_outranks_the_sites_zone(read):
    assert clock_times(read("Time (UTC),load\n2024-07-01 12:00,1\n", timezone="Europe/Berlin")) == "12:00"


def test_a_reading_in_the_skipped_hour_names_the_clock_that_fits(read):
    export = table("time,load", [f"2024-03-31 0{hour}:00" for hour in (1, 2, 3)], "123")
    with pytest.raises(InputError, match=r"row 3: .*skipped 2024-03-31 02:00.*--clock=\+01:00"):
        read(export, timezone="Europe/Berlin")
    assert clock_times(read(export, timezone="Europe/Berlin", clock="+01:00")) == "00:00 01:00 02:00"


def test_an_empty_row_for_the_skipped_hour_is_left_out(read):
    export = table("time,load", [f"2024-03-31 0{hour}:00" for hour in (1, 2, 3)], ["1", "", "3"])
    assert clock_times(read(export, timezone="Europe/Berlin")) == "00:00 01:00"


def test_a_date_whose_midnight_is_skipped_starts_with_its_first_instant(read):
    days = read(table("date,load", ["2024-09-07", "2024-09-08", "2024-09-09"], "123"), timezone="America/Santiago")
    assert clock_times(days) == "04:00 04:00 03:00"


def test_half_hour_offsets_shift_neither_the_load_nor_utc_weather(read, saved):
    load = read("time,load\n2024-03-15 06:00,1\n2024-03-15 07:00,2\n", timezone="Asia/Kolkata")
    weather = saved("time,temperature\n2024-03-15T00:00Z,20\n2024-03-15T01:00Z,22\n", "weather.csv")
    assert clock_times(load) == "00:30 01:30"
    assert list(read_inputs(weather, Reading(timezone="Asia/Kolkata")).inputs["time"].dt.strftime("%R")) == [
        "00:00",
        "01:00",
    ]


JULY = ["2024-07-15 12:00", "2024-07-15 13:00"]


@pytest.mark.parametrize(
    ("export", "first"),
    [
        (table("All times are in UTC\ntime,load", JULY, "12"), "12:00"),
        (table("Time zone,Asia/Seoul\n\ntime,load", JULY, "12"), "03:00"),
        (table("Exported at 06:00 UTC\ntime,load", JULY, "12"), "16:00"),
        (table("time,UTC offset,load", JULY, ["-05:00"] * 2, "12"), "17:00"),
        (table("time_utc,timezone,load", JULY, ["EDT"] * 2, "12"), "12:00"),
        (table("time (EDT),load", JULY, "12"), "16:00"),
    ],
)
def test_a_zone_that_the_file_states_for_its_stamps_is_followed(read, export, first):
    assert clock_times(read(export, timezone="America/New_York"))[:5] == first


@pytest.mark.parametrize(
    ("export", "clock"),
    [
        (table("time (EST),load", JULY, "12"), "-05:00"),
        (table("Time zone: (UTC-05:00) Eastern\ntime,load", JULY, "12"), "UTC-05:00"),
        (table("time,timezone,load", JULY, ["America/Chicago"] * 2, "12"), "America/Chicago"),
    ],
)
def test_a_zone_that_may_or_may_not_be_the_stamps_own_is_asked_about(read, export, clock):
    with pytest.raises(InputError, match=f"--clock={clock} or --clock=America/New_York"):
        read(export, timezone="America/New_York")
    assert clock_times(read(export, timezone="America/New_York", clock=clock)) == "17:00 18:00"


def test_a_skipped_spring_hour_shows_that_est_means_local_time(read):
    hours = pd.date_range("2024-03-09", "2024-03-12", freq="h", tz="America/New_York").strftime("%Y-%m-%d %H:%M")
    assert (
        read(table("time (EST),load", hours, [1] * 72), timezone="America/New_York").reading.clock == "America/New_York"
    )


def test_an_offset_does_not_stand_in_for_the_sites_zone(read):
    with pytest.raises(InputError, match=r"row 2: an offset .*--timezone"):
        read("time,load\n2024-03-15T00:00+01:00,1\n", timezone=None)
    with pytest.raises(InputError, match="Use a name such as"):
        Reading.of(timezone="+01:00")
