import pandas as pd
import pytest

from forecasting.errors import InputError
from orchestration.table_output import print_table, write_table


def test_text_that_a_spreadsheet_would_run_is_written_as_text(tmp_path):
    frame = pd.DataFrame({"site": pd.Categorical(["=1+1", "mill"]), "@note": ["-cmd", None], "load": [-1.5, 2]})
    write_table(frame, tmp_path / "out.csv")
    write_table(frame, tmp_path / "out.parquet")
    assert (tmp_path / "out.csv").read_text() == "\ufeffsite,'@note,load\n'=1+1,'-cmd,-1.5\nmill,,2.0\n"
    pd.testing.assert_frame_equal(pd.read_parquet(tmp_path / "out.parquet"), frame)


def test_times_keep_their_zone_in_a_csv_file(tmp_path):
    times = pd.to_datetime(["2024-03-01", None]).tz_localize("Asia/Seoul")
    write_table(pd.DataFrame({"time": times, "load": [float("nan"), 1]}), tmp_path / "out.csv")
    assert (tmp_path / "out.csv").read_text("utf-8-sig") == "time,load\n2024-03-01 00:00:00+09:00,\n,1.0\n"


def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path):
    path = tmp_path / "out.parquet"
    path.write_text("old")
    with pytest.raises(ValueError, match="Conversion failed"):
        write_table(pd.DataFrame({"cell": [object()]}), path)
    assert [(file, file.read_text()) for file in tmp_path.iterdir()] == [(path, "old")]


@pytest.mark.parametrize(("name", "message"), [("out.xlsx", ".csv or .parquet"), ("absent/out.csv", "no folder")])
def test_a_wrong_destination_is_named(tmp_path, name, message):
    with pytest.raises(InputError, match=message):
        write_table(pd.DataFrame({"load": [1]}), tmp_path / name)


def test_a_printed_table_is_aligned_and_holds_no_control_codes(capsys):
    print_table(pd.DataFrame({"site": ["a\x1b[2J", "mill"], "load": [1234.5, None]}))
    assert capsys.readouterr().out == "site     load\na [2J  1234.5\nmill\n"


def test_a_long_table_says_how_many_rows_are_not_shown(capsys):
    print_table(pd.DataFrame({"row": range(1000)}))
    lines = capsys.readouterr().out.splitlines()
    assert (len(lines), lines[101].split(";")[0], lines[-1]) == (202, "... 800 more rows", "999")
