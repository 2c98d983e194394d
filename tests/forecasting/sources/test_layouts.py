import pandas as pd
import pytest

from forecasting.errors import InputError
from forecasting.sources import Reading, load_from_frame, read_load
from tests.forecasting.sources.views import by_site, clock_times, table, times, values

ROWS = "2024-03-15 00:00,1\n2024-03-15 01:00,2\n2024-03-15 02:00,3\n"


@pytest.mark.parametrize(
    "export",
    [
        f"Plant 7, main meter\nFrom,2024-03-15\n\ntime,load\n{ROWS}",
        f"From,To\n2024-03-15,2024-03-16\n\ntime,load\n{ROWS}",
        f"2024-03-15\ntime,load\n{ROWS}",
        f"sep=,\n# exported, by night\ntime,load\n\n{ROWS}\n,\nTotal,6\nExported on 2024-03-16\n",
        f"time,load\n,kW\n{ROWS}",
        f"time,load\n{ROWS[:19]}time,load\nSubtotal,1\n{ROWS[19:]}",
        f"time,load\n{ROWS}".replace("\n", ",\r\n"),
        f"time,load\n{ROWS}".replace("\n", "\r"),
        "time,load\n" + ROWS.replace("\n", ",,\n"),
        f"time,load,remark\n{ROWS}",
        f",load\n{ROWS}",
        ROWS,
    ],
)
def test_titles_footers_and_ragged_rows_change_nothing(read, export):
    found = read(export)
    assert (clock_times(found), values(found)) == ("00:00 01:00 02:00", [1, 2, 3])


def test_a_row_of_units_gives_the_unit(read):
    assert read(f"time,Main\nhh:mm,MW\n{ROWS}").reading.unit == "MW"


def test_a_column_is_found_whatever_its_case_spacing_or_unit(read):
    found = read("Time,Feeder  A [kW],Feeder B [kW]\n2024-03-15,1,2\n", load="feeder a")
    assert (values(found), found.reading.load) == ([1], "Feeder A [kW]")


@pytest.mark.parametrize(
    ("export", "settings", "message"),
    [
        ("", {}, "the file is empty"),
        ("time,load\n", {}, "no rows of data"),
        ("<!DOCTYPE html><p>Please sign in", {}, "not a table"),
        ("2024-03-15 1\n2024-03-16 2\n", {}, "no columns separated by"),
        (f"time,load\n{ROWS}", {"load": "kW"}, "no column 'kW'. Set --load to one of: 'time', 'load'"),
        ("time,load [MW]\n2024-03-15,1\n", {"load": "load [kW]"}, r"no column 'load \[kW\]'"),
        ("time,a,b\n2024-03-15,1,2\n", {}, "which column is the load. Set --load to one of 'a', 'b'"),
        ("time,load,load\n2024-03-15,1,2\n", {"load": "load"}, "'load #2', 'load #3'"),
        ("day,load,unit\n2024-03-15,1,kW\n2024-03-16,2,kWh\n", {}, "row 3: a value in kWh stands among"),
        ("name,load\nmain,1\n", {}, "no column of dates.*--time"),
        ("time,load\n2024-03-15,n/a\n", {}, "holds no numbers"),
        ("time,load\n2024-03-15,1,5\n2024-03-16,2,5\n", {}, "row 2: '5' lies beyond the header"),
        (f"time,load\n{ROWS}2024-03-15 03:00,1,234.5\n", {}, "row 5: '234.5' lies beyond the header"),
        ('time,load,note\n2024-03-15,1,"5 inch\n2024-03-16,2,\n', {}, "row 2: a quotation mark is never closed"),
        (f"time,load\n{ROWS}\ntime,peak\n2024-03-16,9\n", {}, "row 6: another table begins"),
        (f"time,load\n{ROWS}", {"known": ["load"]}, "cannot be known ahead|no column of numbers"),
        ("time,load,shift\n2024-03-15,1,early\n2024-03-16,2,late\n", {"known": ["shift"]}, "needs numbers"),
    ],
)
def test_bad_input_names_the_file_the_cause_and_the_remedy(read, export, settings, message):
    with pytest.raises(InputError, match=f"export.csv.*({message})"):
        read(export, **settings)


def test_a_wide_file_has_a_site_for_each_chosen_column_in_one_unit(read):
    export = "time,Meter A [kW],Meter B [MW],temperature\n2024-03-15,1,2,9\n2024-03-16,,3,8\n"
    found = read(export, load="Meter*", known=["temperature"])
    assert by_site(found) == {"Meter A [kW]": [1], "Meter B [MW]": [2000, 3000]}
    assert found.inputs.groupby("site")["value"].sum().to_dict() == {"Meter A [kW]": 17, "Meter B [MW]": 17}


def test_repeated_times_reveal_the_column_that_names_the_site(read):
    found = read(table("day,area,load", ["2024-03-15"] * 2 + ["2024-03-16"] * 2, ["N", "S\u00a0", "N", "S"], "1234"))
    assert (by_site(found), found.reading.site) == ({"N": [1, 3], "S": [2, 4]}, "area")


def test_times_that_clash_throughout_are_refused(read):
    days = [f"2024-03-{day}" for day in (15, 15, 16, 16, 17, 17)]
    with pytest.raises(InputError, match=r"row 2: .*comes again with another value.*--site"):
        read(table("day,load", days, range(6)))


def test_the_last_of_two_rows_for_one_time_counts(read):
    found = read(f"time,load\n{ROWS}2024-03-15 01:00,20\n")
    assert values(found) == [1, 20, 3]
    assert "the last in the file counts" in found.describe()


def test_a_historians_rows_keep_their_own_times_and_flags(read):
    found = read("""
        Tag,Timestamp,Value,Quality,Unit
        EAF1.MW,2024-03-15 00:00:07.250,41.5,Good,MW
        MILL.KW,2024-03-15 00:01:30,900,Good,kW
        EAF1.MW,2024-03-15 00:03:41,0,Comm Lost,MW
        EAF1.MW,2024-03-15 00:04:02,Shutdown,Bad,MW
        """)
    assert by_site(found) == {"EAF1.MW": [41.5, 0], "MILL.KW": [0.9]}
    assert found.readings["flagged"].tolist() == [False, True, False]
    assert found.readings["time"][0] == pd.Timestamp("2024-03-15 00:00:07.25Z")


@pytest.mark.parametrize(
    ("column", "cells", "flagged"),
    [
        ("quality", [192, 216, 0], [False, False, True]),
        ("quality", [0, 0, 3], [False, False, True]),
        ("status", ["OK", "estimated", ""], [False, True, False]),
        ("valid", ["Yes", "No", "Y"], [False, True, False]),
        ("status", ["OK", "No error", "Comm error"], [False, False, True]),
        ("status", ["running", "stopped", "running"], [False, False, False]),
    ],
)
def test_a_quality_column_flags_what_the_source_doubts(read, column, cells, flagged):
    assert read(table(f"time,load,{column}", ROWS.splitlines(), cells)).readings["flagged"].tolist() == flagged


def test_a_sources_own_quality_codes_can_be_named(read):
    found = read(table("time,load,kind", ROWS.splitlines(), ["W", "E", "V"]), quality="kind", good=("w", "v"))
    assert found.readings["flagged"].tolist() == [False, True, False]


@pytest.mark.parametrize(
    "headings",
    [
        [f"h{hour}" for hour in range(1, 25)],
        [f"{hour}:00" for hour in range(24)],
        [f"{hour:02}:00" for hour in range(1, 25)],
        [f"{hour:02}:00-{hour + 1:02}:00" for hour in range(24)],
        [f"T{hour:02}00" for hour in range(24)],
    ],
)
def test_a_row_a_day_is_read_interval_by_interval(saved, headings):
    rows = [",".join(map(str, [f"2024-03-{15 + day}", *range(24 * day, 24 * day + 24), 999])) for day in (0, 1)]
    path = saved("\n".join([",".join(["Date", *headings, "Day's energy"]), *rows]))

    first = read_load(path, Reading(timezone="UTC"))

    for found in (first, read_load(path, first.reading)):
        assert times(found) == list(pd.date_range("2024-03-15", periods=48, freq="h").strftime("%Y-%m-%d %H:%M"))
        assert values(found) == list(range(48))
        assert found.inputs.empty


def test_a_known_column_goes_on_after_the_last_reading(read):
    found = read("id,time,load,plan,pf\n1,2024-03-15,5,yes,0.9\n2,2024-03-16,,no,\n", known=["Plan"])
    assert found.inputs[["name", "value", "known"]].to_numpy().tolist() == [
        ["plan", 1, True],
        ["plan", 0, True],
        ["pf", 0.9, False],
    ]


def test_a_fault_in_a_column_nobody_asked_for_costs_only_that_column(read):
    found = read(table("time,load,pf", ROWS.splitlines(), ["0.9", "0.9/0.8", "0.7"]))
    assert (values(found), found.inputs.empty) == ([1, 2, 3], True)
    assert "'pf' is left out" in found.describe()


def test_a_later_ambiguous_file_is_read_like_the_first(read):
    first = read("time;kWh;quality\n13/01/2024 00:15;1.204,5;1\n13/01/2024 00:30;3;1\n", stamps="end")
    later = read("time;kWh;quality\n01/02/2024 00:15;1.234;0\n", **first.reading.model_dump())
    assert (times(later), values(later), later.readings["flagged"][0]) == (["2024-02-01 00:00"], [1234], True)


def test_a_frame_brings_its_index_and_time_zone():
    index = pd.date_range("2024-03-15", periods=2, freq="h", tz="Asia/Seoul")
    found = load_from_frame(pd.DataFrame({"kW": [1.5, "n/a"]}, index), Reading(name="plant"))
    assert (times(found), by_site(found)) == (["2024-03-14 15:00"], {"plant": [1.5]})
    assert found.reading.timezone == "Asia/Seoul"


def test_a_total_that_is_left_out_is_mentioned(read):
    assert "1 row without a date (row 5, 'Sum')" in read(f"time,load\n{ROWS}Sum,6\n").describe()


def test_a_row_from_a_clock_that_was_not_set_is_left_out(read):
    found = read(f"time,load\n1970-01-01 00:00:07,0\n{ROWS}")
    assert values(found) == [1, 2, 3]
    assert "clock that was not set (row 2)" in found.describe()


def test_a_column_of_readings_called_meter_names_no_sites(read):
    assert by_site(read(table("time,pf,meter", ROWS.splitlines(), [500, 510, 530]), load="Meter")) == {
        "load": [500, 510, 530]
    }


def test_a_merged_heading_names_each_unit_below_it(read):
    found = read("Date,Mill,,Kiln,\n,kW,kvar,kW,kvar\n2024-03-15,1,2,3,4\n", load="*[kW]")
    assert by_site(found) == {"Mill [kW]": [1], "Kiln [kW]": [3]}


def test_a_description_counts_the_flagged_readings(read):
    found = read(table("time,load,Good", ROWS.splitlines(), [True, False, False]))
    assert "'Good' flags 2 readings" in found.describe()


@pytest.mark.parametrize(
    "export",
    [
        f"time,load\n{ROWS}2024-03-15,6\n",
        "label,time,load\n" + "".join(f",{row}\n" for row in ROWS.splitlines()) + "Total,2024-03-15 02:00,6\n",
    ],
)
def test_a_total_that_carries_a_date_is_no_reading(read, export):
    found = read(export)
    assert (clock_times(found), values(found)) == ("00:00 01:00 02:00", [1, 2, 3])


def test_a_site_called_total_is_kept(read):
    export = table(
        "area,day,load", ["North", "Total"] * 9, sorted([f"2024-03-{day}" for day in range(11, 20)] * 2), range(18)
    )
    assert by_site(read(export))["Total"] == list(range(1, 18, 2))


def test_two_meters_one_below_the_other_are_not_taken_for_a_correction(read):
    other = ROWS.replace("\n", "0\n")
    with pytest.raises(InputError, match="a file of their own"):
        read(f"Meter A\ntime,load\n{ROWS}\nMeter B\ntime,load\n{other}")


def test_a_tag_with_times_of_its_own_is_not_given_its_neighbours(read):
    export = table("Time A,A,Time B,B", ROWS.splitlines(), ROWS.replace(":00", ":20").splitlines())
    for load in ("*", "B"):
        with pytest.raises(InputError, match="--time 'Time B' --load 'B'"):
            read(export, load=load)
    assert clock_times(read(export, load="B", time="Time B")) == "00:20 01:20 02:20"


def test_a_row_a_meter_is_read_column_by_column(read):
    days = [f"2024-03-{day:02}" for day in range(1, 31)]
    rows = [["Meter", *days], ["A", *range(30, 0, -1)], ["B", *[7] * 30]]
    found = read("\n".join(",".join(map(str, row)) for row in rows))
    assert by_site(found) == {"A": list(range(30, 0, -1)), "B": [7] * 30}
    assert times(found)[:30] == [f"{day} 00:00" for day in days]


def test_annotations_and_the_span_of_an_export_are_neither_header_nor_time(read):
    rows = "".join(f",2024-03-01 00:00,{row}\n" for row in ROWS.splitlines())
    found = read(f"#datatype,dateTime,dateTime,double\n,_start,_time,_value\n{rows}")
    assert (clock_times(found), found.reading.load) == ("00:00 01:00 02:00", "_value")
