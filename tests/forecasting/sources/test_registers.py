import numpy as np
import pandas as pd
import pytest

from forecasting.errors import InputError
from forecasting.sources import Reading, read_load
from tests.forecasting.sources.views import clock_times, table, values

HOURS = pd.date_range("2024-03-15", periods=49, freq="h")
USED = np.random.default_rng(0).integers(10, 60, 48)
TOTAL = np.append(0, USED.cumsum())


def register(counts, hours=None):
    return table("time,kWh", HOURS[: len(counts)] if hours is None else HOURS[hours], counts)


@pytest.mark.parametrize("size", [10**9, 100_000, 65_536])
def test_a_register_is_recognised_and_rolls_over(read, size):
    found = read(register((size - 700 + TOTAL) % size), stamps="end")
    assert found.reading.cumulative
    assert values(found) == list(USED)
    assert list(found.readings["time"].dt.tz_localize(None)) == list(HOURS[:-1])


def test_energy_per_interval_is_left_alone(read):
    found = read(register(USED))
    assert (found.reading.cumulative, values(found)) == (False, list(USED))


def test_decimals_come_out_clean(read):
    assert values(read(register([123456.7, 123456.8, 123457.1]), cumulative=True)) == [0.1, 0.3]


@pytest.mark.parametrize(
    ("counts", "hours", "starts", "used"),
    [
        ([500, 510, 530, 4, 9], None, "00:00 01:00 03:00", [10, 20, 5]),
        ([500, 510, 0, 0, 550, 570, 575], None, "00:00 04:00 05:00", [10, 20, 5]),
        ([500, 510, 9999, 550, 570, 575], None, "00:00 03:00 04:00", [10, 20, 5]),
        ([500, 510, 550, 570, 575], [0, 1, 4, 5, 6], "00:00 04:00 05:00", [10, 20, 5]),
    ],
    ids=["new meter", "dropout to zero", "one wild reading", "gap"],
)
def test_a_fault_in_a_register_leaves_a_gap_and_no_spike(read, counts, hours, starts, used):
    found = read(register(counts, hours), cumulative=True, interval="1h")
    assert (clock_times(found), values(found)) == (starts, used)


def test_irregular_readings_of_a_register_give_equal_intervals(read):
    seconds = np.random.default_rng(1).integers(200, 400, 200).cumsum()
    found = read(table("time,kWh", HOURS[0] + pd.to_timedelta(seconds, "s"), seconds / 10))
    (step,) = found.readings["time"].diff().dropna().unique()
    assert values(found) == pytest.approx([step.total_seconds() / 10] * len(found.readings))


def test_the_next_file_goes_on_from_the_last_reading(saved):
    first = read_load(saved(register(TOTAL[:30])), Reading(timezone="UTC"))
    later = read_load(saved(register(TOTAL[30:31], [30])), first.reading, first.last_registers)
    assert values(first) + values(later) == list(USED[:30])


def test_registers_mixed_with_plain_load_are_refused(read):
    with pytest.raises(InputError, match="'a' counts up like a register, and 'b' does not"):
        read(table("time,a,b", HOURS[1:], TOTAL[1:], USED), load="*")


def test_a_counter_that_is_reset_each_midnight_does_not_roll_over(read):
    hours = pd.date_range("2024-03-15", periods=96, freq="h")
    found = read(table("time,today [kWh]", hours, [40 * hour for hour in hours.hour]))
    assert values(found) == [40] * 92
