import pandas as pd
import pytest

from orchestration.cli import main

EXPORT = "Zeit;Leistung [kW]\n15.03.2024 00:15;1,5\n15.03.2024 00:30;2\n15.03.2024 00:45;2\n15.03.2024 01:30;4\n"


@pytest.fixture
def export(tmp_path):
    path = tmp_path / "export.csv"
    path.write_text(EXPORT)
    return str(path)


def test_inspect_says_what_it_understood_and_writes_the_readings(export, tmp_path, capsys):
    out = tmp_path / "readings.parquet"

    assert main(["inspect", export, "--timezone", "Europe/Berlin", "--stamps", "end", "--out", str(out)]) == 0

    said = capsys.readouterr().out
    for fact in (
        "'Leistung [kW]', kW",
        "%d.%m.%Y %H:%M",
        "step 15min",
        "2024-03-15 00:00 to 2024-03-15 01:15",
        "2 missing",
    ):
        assert fact in said
    assert pd.read_parquet(out).iloc[0].to_dict() == {
        "site": "load",
        "time": pd.Timestamp("2024-03-14 23:00Z"),
        "load": 1.5,
    }


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ([], "--timezone"),
        (["--timezone", "Europe/Berlinn"], "Unknown time zone 'Europe/Berlinn'"),
        (["--timezone", "UTC", "--stamps", "middle"], "'start' or 'end'"),
        (["--timezone", "UTC", "--encoding", "klingon"], "Unknown encoding"),
    ],
)
def test_a_mistake_exits_with_2_and_a_message(export, capsys, options, message):
    assert main(["inspect", export, *options]) == 2
    assert message in capsys.readouterr().err


def test_the_export_is_never_overwritten(export, tmp_path):
    assert main(["inspect", export, "--timezone", "UTC", "--out", export]) == 2
    assert (tmp_path / "export.csv").read_text() == EXPORT


@pytest.mark.parametrize(
    ("kind", "content", "fact"),
    [
        ("weather", "day,Tmax\n2024-03-15,9\n", "temperature_max: 1 value"),
        ("text", "date,text\n2024-03-15,Audit\n", "documents  1"),
    ],
)
def test_weather_and_text_can_be_inspected_alone_or_beside_the_load(export, tmp_path, capsys, kind, content, fact):
    path = tmp_path / "other.csv"
    path.write_text(content)
    main(["inspect", str(path), "--as", kind, "--timezone", "UTC"])
    main(["inspect", export, f"--{kind}", str(path), "--timezone", "UTC"])
    assert capsys.readouterr().out.count(fact) == 2


@pytest.mark.parametrize(("option", "given"), [("--weather", "in/w.csv"), ("--text", "in/w.csv"), ("--text", "in")])
def test_weather_and_text_are_never_overwritten(export, tmp_path, capsys, option, given):
    (tmp_path / "in").mkdir()
    out, content = tmp_path / "in/w.csv", "date,Tmax,text\n2024-03-15,9,Audit\n"
    out.write_text(content)
    assert main(["inspect", export, "--timezone", "UTC", option, str(tmp_path / given), "--out", str(out)]) == 2
    assert "overwrite" in capsys.readouterr().err
    assert out.read_text() == content
