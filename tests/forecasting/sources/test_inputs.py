import pandas as pd
import pytest

from forecasting.errors import InputError
from forecasting.sources import Reading, inputs_from_frame, read_inputs


@pytest.fixture
def weather(saved):
    def read(content, timezone="Europe/Berlin"):
        inputs = read_inputs(saved(content), Reading(timezone=timezone)).inputs
        return inputs.assign(time=inputs["time"].dt.strftime("%d %H:%M"))

    return read


def rows(inputs):
    return inputs[["name", "time", "value"]].round(6).to_numpy().tolist()


def test_a_file_from_open_meteo_keeps_its_own_clock_and_dates_sums_by_their_start(weather):
    found = weather("""
        latitude,longitude,utc_offset_seconds,timezone
        52.5,13.4,0,GMT

        time,temperature_2m (°F),wind_speed_10m (km/h),precipitation (mm)
        2024-11-14T12:00,50,36,0.5
        2024-11-14T13:00,,,
        """)
    assert rows(found) == [
        ["precipitation", "14 11:00", 0.5],
        ["temperature", "14 12:00", 10],
        ["wind_speed", "14 12:00", 10],
    ]


def test_a_stations_daily_values_start_at_local_midnight_without_codes_or_placeholders(weather):
    found = weather(
        "STATIONS_ID;MESS_DATUM;QN_4; TXK; TNK;eor\n  44;20240114;  3; 2.5;-999;eor\n  44;20240115;  3;-999;-4.0;eor\n"
    )
    assert rows(found) == [["temperature_max", "13 23:00", 2.5], ["temperature_min", "14 23:00", -4]]


def test_units_in_cells_words_and_repeated_rows_are_no_obstacle(weather):
    day = "2024年1月14日,多云/阴,22℃,-2℃,北风1-2级\n"
    found = weather(f"日期,天气状况,最高温度,最低温度,风力风向\n{day}{day}", "Asia/Shanghai")
    assert rows(found) == [["temperature_max", "13 16:00", 22], ["temperature_min", "13 16:00", -2]]


def test_two_runs_for_one_hour_are_both_kept_with_their_issue_times(weather):
    found = weather("""
        issued_at,valid_time,temp
        2024-01-13 06:00,2024-01-14 12:00,1
        2024-01-14 06:00,2024-01-14 12:00,3
        """)
    assert rows(found) == [["temperature", "14 11:00", 1], ["temperature", "14 11:00", 3]]
    assert list(found["issued_at"]) == list(pd.to_datetime(["2024-01-13 05:00Z", "2024-01-14 05:00Z"]))


def test_a_plan_dated_by_day_counts_as_issued_at_the_end_of_that_day(weather):
    found = weather("snapshot,day,site,tonnes\n2024-01-13,2024-01-15,mill,80\n2024-01-13,2024-01-15,,5\n", "UTC")
    assert list(found["issued_at"].unique()) == [pd.Timestamp("2024-01-14", tz="UTC")]
    assert dict(zip(found["site"].fillna("all"), found["value"], strict=True)) == {"mill": 80, "all": 5}


def test_a_long_file_names_its_variables_in_a_column(weather):
    found = weather("time,variable,value\n2024-01-14T12:00Z,Temperature,1\n2024-01-14T12:00Z,snow,3\n")
    assert rows(found) == [["snow", "14 12:00", 3], ["temperature", "14 12:00", 1]]


def test_several_stations_are_not_mixed_silently(weather):
    with pytest.raises(InputError, match=r"once for each 'station'.*--site"):
        weather("time,station,temp\n2024-01-14,A,1\n2024-01-14,B,9\n2024-01-15,A,2\n2024-01-15,B,8\n")


def test_a_temperature_that_cannot_be_celsius_asks_for_its_unit(saved):
    path = saved("day,TMAX\n2024-07-15,95\n2024-07-16,59\n")
    with pytest.raises(InputError, match=r"'TMAX' reaches 95.*--unit"):
        read_inputs(path, Reading(timezone="UTC"))
    assert read_inputs(path, Reading(timezone="UTC", unit="F")).inputs["value"].tolist() == pytest.approx([35, 15])


def test_a_time_of_issue_may_be_an_epoch(weather):
    found = weather("issued,time,temp\n1705104000,1705233600,1\n")
    assert (rows(found), found["issued_at"][0]) == (
        [["temperature", "14 12:00", 1]],
        pd.Timestamp("2024-01-13", tz="UTC"),
    )


@pytest.mark.parametrize(
    ("content", "remedy"),
    [
        ("forecast_date,date,temp\n2024-01-13,2024-01-14,1\n", "--time and --issued"),
        ("run_time,lead,temp\n2024-01-13 06:00,24,1\n", "valid_time"),
    ],
)
def test_a_time_of_issue_is_not_taken_for_the_time_that_is_forecast(weather, content, remedy):
    with pytest.raises(InputError, match=remedy):
        weather(content)


def test_a_blank_time_of_issue_is_not_taken_for_always(weather):
    with pytest.raises(InputError, match="row 3: column 'issued_at' is empty"):
        weather("issued_at,day,tonnes\n2024-01-13 06:00,2024-01-14,1\n,2024-01-15,3\n")


def test_a_typed_date_of_issue_counts_from_the_end_of_its_day():
    frame = pd.DataFrame({"issued_at": [pd.Timestamp("2024-01-13")], "day": ["2024-01-14"], "tonnes": [1]})
    assert inputs_from_frame(frame, Reading(timezone="UTC")).inputs["issued_at"][0] == pd.Timestamp("2024-01-14T00Z")


def test_the_column_of_issue_times_can_be_named(saved):
    path = saved("time,drawn,temp\n2024-01-14 12:00,2024-01-13 06:00,1\n")
    inputs = read_inputs(path, Reading(timezone="UTC", issued="drawn")).inputs
    assert list(inputs["issued_at"]) == [pd.Timestamp("2024-01-13 06:00Z")]
