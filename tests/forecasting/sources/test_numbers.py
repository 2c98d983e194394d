import pytest

from forecasting.errors import InputError
from tests.forecasting.sources.views import table, values


def export(cells, separator=";", header="load"):
    stamps = [f"2024-03-15 {hour:02}:00" for hour in range(len(cells))]
    return table(f"time{separator}{header}", stamps, [f'"{cell}"' for cell in cells], separator=separator)


@pytest.mark.parametrize(
    "cell",
    [
        "-1234.5",
        "-1234,5",
        "-1.234,5",
        "-1,234.5",
        "-1 234,5",
        "-1\u202f234,5",
        "-1'234.50",
        "−1234.5",
        "(1,234.5)",
        "1234,5-",
        "-1.2345E+03",
        " -1234.5 kW",
    ],
)
def test_a_common_spelling_gives_the_same_number(read, cell):
    assert values(read(export([cell]))) == [-1234.5]


def test_seventeen_digits_are_read_exactly(read):
    assert values(read(export(["0.30000000000000016", "12,34,567.1"]))) == [0.30000000000000016, 1234567.1]


@pytest.mark.parametrize("word", ["", "n/a", "NULL", "-", "I/O Timeout", "#DIV/0!", "NaN", "inf", "-9999"])
def test_a_word_for_missing_leaves_a_gap(read, word):
    assert values(read(export(["1", word, "3"]))) == [1, 3]


def test_minus_999_is_a_reading_where_net_load_comes_near_it(read):
    assert values(read(export(["-870", "-999", "-1010"]))) == [-870, -999, -1010]


@pytest.mark.parametrize(
    ("cells", "separator", "expected"),
    [
        (["1.234", "0.987"], ";", [1.234, 0.987]),
        (["1.234", "987"], ";", [1234, 987]),
        (["1.234", "2.345,6"], ";", [1234, 2345.6]),
        (["1,234", "2,345"], ";", [1.234, 2.345]),
        (["1.234", "2.345"], ",", [1.234, 2.345]),
        (["1,234", "1,002,345"], ",", [1234, 1002345]),
    ],
)
def test_the_column_settles_a_mark_before_three_digits(read, cells, separator, expected):
    assert values(read(export(cells, separator))) == expected


@pytest.mark.parametrize(("cell", "separator"), [("1.234", ";"), ("1,234", ",")])
def test_a_mark_that_nothing_settles_asks_for_the_setting(read, cell, separator):
    with pytest.raises(InputError, match=r"row 2: .*could be 1\.234 or 1234.*--decimal"):
        read(export([cell], separator))


def test_a_value_against_the_recorded_mark_is_refused(read):
    with pytest.raises(InputError, match=r"row 2: '3\.17' .*--decimal"):
        read(export(["3.17"]), decimal=",")


def test_a_cell_that_is_half_a_number_is_named_with_its_row(read):
    with pytest.raises(InputError, match=r"row 3: 'about 12' in column 'load' is not a number"):
        read(export(["1", "about 12", "3"]))


def test_units_in_cells_are_converted_to_one(read):
    found = read(export(["900 kW", "1,5 MW"]))
    assert (values(found), found.reading.unit) == ([900, 1500], "kW")


def test_energy_among_power_is_refused(read):
    with pytest.raises(InputError, match="row 3: a value in kWh stands among values in kW"):
        read(export(["900 kW", "200 kWh"]))


@pytest.mark.parametrize(
    ("header", "unit"), [("Usage_KWH", "kWh"), ("Load [MW]", "MW"), ("总有功功率（kw）", "kW"), ("Feeder W", None)]
)
def test_the_unit_comes_from_the_header(read, header, unit):
    assert read(export(["1"], header=header)).reading.unit == unit


def test_a_suffix_that_is_no_unit_of_load_is_refused(read):
    with pytest.raises(InputError, match=r"row 3: '1\.5k' in column 'load' has an unknown unit"):
        read(export(["900", "1.5k"]))


@pytest.mark.parametrize("export", ["time\tkW\n15.03.2024\t1.234\n", "time;kW\n03/15/2024;1,234\n"])
def test_a_mark_that_goes_against_the_dates_is_not_guessed(read, export):
    with pytest.raises(InputError, match=r"could be 1\.234 or 1234"):
        read(export)


@pytest.mark.parametrize(
    ("header", "unit"), [("负荷(万千瓦)", "万kW"), ("Sales (1000 kWh)", "MWh"), ("Line 1000 kW", "kW")]
)
def test_a_multiple_in_the_header_is_part_of_the_unit(read, header, unit):
    assert read(export(["1"], header=header)).reading.unit == unit


def test_values_are_converted_to_the_stated_unit(read):
    assert values(read(export(["2"], header="Power (MW)"), unit="kW")) == [2000]
