import pandas as pd
import pytest

from forecasting.errors import InputError
from tests.forecasting.sources.views import clock_times, table, times


@pytest.mark.parametrize(
    "stamp",
    [
        "2024-03-15 14:30",
        "2024-03-15T14:30:00.000Z",
        "2024-03-15T20:00:00+05:30",
        "2024-03-15 09:30:00 -0500",
        "2024-03-15 09:30-05",
        "2024-03-15 15:30 CET",
        "2024-03-15T15:30+01:00[Europe/Berlin]",
        "2024/3/15 14:30:00",
        "15.03.2024 14:30",
        "15.3.24 14.30",
        "15.03.2024, 14:30 Uhr",
        "15/03/2024 14h30",
        "3/15/2024 2:30 PM",
        "03/15/24 02:30:00 p.m.",
        "15-Mar-24 14:30:00",
        "15MAR2024:14:30:00",
        "15. März 2024 14:30",
        "15 de marzo de 2024 14:30",
        "March 15th, 2024 at 2:30pm",
        "Fri, 15 Mar 2024 14:30:00 GMT",
        "Fri Mar 15 14:30:00 2024",
        "2024年3月15日 14时30分",
        "2024/3/15 下午 2:30",
        "２０２４-０３-１５ １４:３０",
        "20240315 1430",
        "202403151430",
        "20240315T143000Z",
        "1710513000",
        "1710513000000",
        "1710513000000000000",
        "45366.60417",
        "15.03.2024 14:30 - 15.03.2024 14:45",
        "2024-03-15 14:30 - 14:45",
        "2024-03-15T14:30Z/2024-03-15T14:45Z",
    ],
)
def test_a_common_spelling_gives_the_same_instant(read, stamp):
    assert times(read(f'time;load\n"{stamp}";1\n')) == ["2024-03-15 14:30"]


@pytest.mark.parametrize("stamp", ["2024-03", "202403", "03/2024", "Mar 2024", "Mar-24", "2024M03", "2024年3月"])
def test_a_month_starts_on_its_first_day(read, stamp):
    assert times(read(f"month,load\n{stamp},1\n")) == ["2024-03-01 00:00"]


def test_a_month_dated_by_its_last_day_starts_on_its_first(read):
    months = read(table("date,load", ["2024-01-31", "2024-02-29", "2024-03-31"], "123"), timezone="Europe/Berlin")
    assert times(months) == ["2023-12-31 23:00", "2024-01-31 23:00", "2024-02-29 23:00"]


@pytest.mark.parametrize(("first", "second"), [("01/02/2024", "02/02/2024"), ("02/01/2024", "02/02/2024")])
def test_consecutive_days_show_which_of_day_and_month_comes_first(read, first, second):
    assert times(read(f"time,load\n{first} 23:00,1\n{second} 00:00,2\n")) == ["2024-02-01 23:00", "2024-02-02 00:00"]


def test_two_years_of_firsts_are_months_and_not_days_in_january(read):
    months = pd.date_range("2022-01-01", periods=24, freq="MS")
    assert times(read(table("date,load", months.strftime("%d/%m/%Y"), [1] * 24)))[1] == "2022-02-01 00:00"


def test_one_ambiguous_day_asks_for_the_format(read):
    with pytest.raises(InputError, match=r"row 2: '01/02/2024 00:00'.*--date-format '%d/%m/%Y %H:%M' or"):
        read("time,load\n01/02/2024 00:00,1\n01/02/2024 01:00,2\n")


@pytest.mark.parametrize(
    ("stamp", "date_format"),
    [("01/02/2024", "%m/%d/%Y"), ("01/02/2024", "MM/DD/YYYY"), ("2024-002", "%Y-%j"), ("02012024", "%d%m%Y")],
)
def test_a_stated_format_decides(read, stamp, date_format):
    assert times(read(f"time,load\n{stamp},1\n", date_format=date_format)) == ["2024-01-02 00:00"]


@pytest.mark.parametrize(
    ("stamp", "date_format"),
    [("24.15.03 10:00", "%y.%d.%m %H:%M"), ("15.24.03 10:00", "%d.%y.%m %H:%M"), ("03.24.15 10:00", "%m.%y.%d %H:%M")],
)
def test_a_stated_format_in_an_unusual_order_is_followed(read, stamp, date_format):
    assert times(read(f"time,load\n{stamp},1\n", date_format=date_format)) == ["2024-03-15 10:00"]


def test_a_format_recorded_from_iso_dates_does_not_settle_a_resaved_file(read):
    with pytest.raises(InputError, match="day or the month first"):
        read("time,load\n01/02/24 00:00,1\n", date_format="%Y-%m-%d %H:%M")


@pytest.mark.parametrize("stamp", ["2024-02-30 00:00", "2024-03-01 25:00", "yesterday", "########", ""])
def test_an_unreadable_date_is_named_with_its_row(read, stamp):
    with pytest.raises(InputError, match=rf"export.csv, row 5: .*{stamp or 'empty'}"):
        read(f"Report\n\ntime,load\n2024-03-01 00:00,1\n{stamp},2\n2024-03-01 02:00,3\n2024-03-01 03:00,3\n")


@pytest.mark.parametrize(
    ("header", "rows"),
    [
        ("Date,Time", ["15/03/2024,00:00", "15/03/2024,01:00"]),
        ("Date,Time", ["2024-03-15,12:00 AM", ",1:00 AM"]),
        ("Date,Time", ["2024-03-15 00:00:00,00:00", "2024-03-15 00:00:00,01:00"]),
        ("Date,To,From", ["2024-03-15,01:00,00:00", "2024-03-15,02:00,01:00"]),
        ("Date,Hour", ["2024-03-15,1", "2024-03-15,2"]),
        ("Date,Hour", ["2024-03-15,0", "2024-03-15,1"]),
        ("Date,hhmm", ["20240315,0", "20240315,100"]),
        ("Year,Month,Day,Hour", ["2024,3,15,1", "2024,3,15,2"]),
        ("Year,Month,Day,Hour,Minute", ["2024,3,15,0,0", "2024,3,15,1,0"]),
        ("Hour Ending", ["2024-03-15 01:00", "2024-03-15 02:00"]),
    ],
)
def test_time_is_put_together_from_its_columns(read, header, rows):
    assert times(read(table(f"{header},load", rows, "12"))) == ["2024-03-15 00:00", "2024-03-15 01:00"]


def test_a_range_without_spaces_is_not_taken_for_an_offset(read):
    ranges = ["00:00-01:00", "01:00-02:00", "02:00-03:00"]
    assert clock_times(read(table("date,time,load", ["2024-03-15"] * 3, ranges, "123"))) == "00:00 01:00 02:00"


@pytest.mark.parametrize("midnight", ["2024-03-15 24:00", "2024-03-15 00:00", "2024-03-15 23:59", "2024-03-16 00:00"])
def test_every_way_to_write_the_end_of_a_day_gives_its_last_interval(read, midnight):
    stamps = [f"2024-03-15 {hour:02}:00" for hour in range(1, 24)] + [midnight]
    assert times(read(table("time,load", stamps, [1] * 24), stamps="end"))[-2:] == [
        "2024-03-15 22:00",
        "2024-03-15 23:00",
    ]


def test_end_stamps_follow_a_change_of_step(read):
    starts = pd.date_range("2024-03-15", periods=30, freq="30min").append(
        pd.date_range("2024-03-15 15:00", periods=61, freq="5min")
    )
    assert times(read(table("time,load", starts[1:], [1] * 90), stamps="end")) == list(
        starts[:-1].strftime("%Y-%m-%d %H:%M")
    )


def test_a_single_end_stamp_needs_the_interval(read):
    with pytest.raises(InputError, match="--interval"):
        read("time,load\n2024-03-15 01:00,1\n", stamps="end")
    assert clock_times(read("time,load\n2024-03-15 01:00,1\n", stamps="end", interval="15min")) == "00:45"


@pytest.mark.parametrize(("header", "days", "start"), [("week ending", (7, 14), 1), ("end date", (7, 8), 7)])
def test_a_period_that_ends_on_a_date_includes_that_date(read, header, days, start):
    found = read(table(f"{header},load", [f"2024-01-{day:02}" for day in days], "12"))
    assert times(found)[0] == f"2024-01-{start:02} 00:00"


def test_an_hour_column_beside_full_stamps_is_not_added_to_them(read):
    hours = pd.date_range("2024-01-01", periods=24 * 60, freq="h")
    assert times(read(table("time,hour,load", hours, hours.hour, [1] * len(hours))))[-1] == "2024-02-29 23:00"


@pytest.mark.parametrize(
    ("header", "spell"),
    [
        ("Date;Time;AM/PM", "{0:%Y-%m-%d;%I:%M;%p}".format),
        ("Date;Time", "{0:%Y-%m-%d;%H.%M}".format),
        ("Date;Hour", lambda time: f"{time:%Y-%m-%d};{time.hour + time.minute / 60:g}"),
        ("Date;Time", lambda time: f"{time:%Y-%m-%d};{(time.hour + time.minute / 60) / 24:.5f}".replace(".", ",")),
        ("Date;Time", "45366;{0:%H:%M}".format),
        ("Date;Hour;Interval", lambda time: f"{time:%Y-%m-%d};{time.hour + 1};{time.minute // 15 + 1}"),
    ],
)
def test_a_time_of_day_may_be_a_number_or_have_its_half_beside_it(read, header, spell):
    day = pd.date_range("2024-03-15", periods=96, freq="15min")
    first = read(table(f"{header};kW", map(spell, day), range(96), separator=";"))
    later = read(table(f"{header};kW", map(spell, day), range(96), separator=";"), **first.reading.model_dump())
    assert times(first) == times(later) == list(day.strftime("%Y-%m-%d %H:%M"))


def test_dates_that_a_spreadsheet_swapped_up_to_the_twelfth_are_refused(read):
    days = pd.date_range("2024-07-09", "2024-07-16")
    cells = [f"{day:%m/%d/%Y}" if day.day <= 12 else f"{day:%d/%m/%Y}" for day in days]
    with pytest.raises(InputError, match="row 2: day and month have changed places in '07/09/2024'"):
        read(table("day,load", cells, range(8)))
