import pandas as pd
import pytest

from forecasting.dispatch.furnace import Heat
from forecasting.dispatch.intervals import Intervals
from forecasting.dispatch.plant import Plant
from forecasting.dispatch.production_plan import read_heats
from forecasting.errors import InputError

ZONE = "Europe/Berlin"
PLANT = Plant(furnaces={name: {"power_mw": 10, "heat_minutes": 40} for name in ("EAF-1", "Süd")})
DAY = Intervals(pd.Timestamp("2025-03-13", tz=ZONE), 15, 96)


def at(text):
    return pd.Timestamp(text, tz=ZONE)


def read(tmp_path, text, encoding="utf-8", **options):
    (tmp_path / "heats.csv").write_text(text, encoding=encoding)
    return read_heats(tmp_path / "heats.csv", PLANT, DAY, **options)


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("furnace,start,max_delay_minutes\nSüd,2025-03-13 06:35,12.5\nEAF-1,2025-03-13 00:00,\n", "utf-8"),
        ("Week 11\n\nFurnace;Start;Max delay (min)\neaf 1;13.03.2025;\n;;\nSÜD;13.03.2025 06:35;12,5\n", "cp1252"),
        ("date,furnace,start,max delay\n3/13/2025,EAF-1,12:00 AM,\n,Süd,6:35 AM,12.5 min\nTotal,2,,\n", "utf-8-sig"),
        ("furnace,start,max_delay_minutes\nEAF-1,2025-03-12T23:00Z,-\nSüd,2025-03-13T05:35Z,12.5\n", "utf-8"),
    ],
)
def test_a_plan_as_people_save_it_gives_the_same_heats(tmp_path, text, encoding):
    assert read(tmp_path, text, encoding) == (
        Heat("EAF-1", at("2025-03-13")),
        Heat("Süd", at("2025-03-13 06:35"), 12.5),
    )


def test_only_heats_whose_run_or_rest_reaches_the_day_are_read(tmp_path):
    starts = ["2025-03-12 23:05", "2025-03-12 23:10", "2025-03-14 00:50", "2025-03-14 00:55"]
    rows = "".join(f"Süd,{start}\n" for start in starts)
    heats = read(tmp_path, f"furnace,start\n{rows}demolished,2020-01-01 06:00\n")
    assert [heat.start for heat in heats] == [at(starts[1]), at(starts[2])]
    assert read(tmp_path, "furnace,start\n") == ()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("oven,start\nSüd,2025-03-13 06:00", "needs the columns furnace and start, but has 'oven'"),
        ("furnace,start\nNord,2025-03-13 06:00", "row 2: there is no furnace 'Nord'. Use one of 'EAF-1', 'Süd'"),
        ("furnace,start\nSüd,2025-03-13 06:00\nsüd,", "row 3: cannot read ''"),
        ("furnace,start\nSüd,2025-03-13 06:00\nSüd,after lunch", "row 3: cannot read 'after lunch'"),
        ("furnace,start\nSüd,2025-03-13", "row 2: cannot read '2025-03-13' as a heat's start"),
        ("furnace,start\nSüd,2025-03-13 06:00\nSüd,2025-03-13 06:00", "row 3: 'Süd' already has a heat"),
        ("furnace,start,max_delay_minutes\nSüd,2025-03-13 06:00,-5", "row 2: max_delay_minutes must be from 0"),
        ("furnace,start,max_delay_minutes\nSüd,2025-03-13 06:00,none", "holds 'none'. Give minutes"),
        ("furnace,start,max_delay_minutes\nSüd,2025-03-13 06:00,1 h", "holds 'h'. Give minutes"),
        ("furnace,start\nSüd,03/04/2025 06:00", "day or the month first. Give `date_format`"),
    ],
)
def test_a_faulty_plan_is_refused_with_the_cause(tmp_path, text, message):
    with pytest.raises(InputError, match=rf"heats\.csv.*{message}"):
        read(tmp_path, text + "\n")
