import pandas as pd
import pytest

from forecasting.cleaning import parse_step, spell_step
from forecasting.errors import InputError


@pytest.mark.parametrize(
    ("name", "hours"), [("90s", 0.025), ("15min", 0.25), ("2h", 2), ("1d", 24), ("1w", 168), ("1mo", 744)]
)
def test_a_step_is_written_in_its_largest_whole_unit_and_read_back(name, hours):
    step = pd.Timedelta(hours=hours)
    assert (spell_step(step), parse_step(name)) == (name, step)


@pytest.mark.parametrize("name", ["0h", "15m", "2mo", ""])
def test_what_is_no_step_is_refused(name):
    with pytest.raises(InputError, match="not a step"):
        parse_step(name)
