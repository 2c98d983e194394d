import re
import subprocess
import sys
from pathlib import Path

import pytest

from assets.project import Project
from assets.settings.reference import render
from assets.settings.root import Settings
from forecasting.errors import InputError
from forecasting.site import Site
from tests.assets.projects import LOAD, make_project, utc

ROOT = Path(__file__).parents[3]
DATABASE = "[[load]]\ndatabase = { url_variable = 'URL', table = 'readings' }\n"
OPEN_METEO = "[[weather]]\nopen_meteo = { latitude = 52, longitude = 13 }\n"


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ("", "load: this setting is required"),
        ("contry = 'DE'\n" + LOAD, r"contry: no such setting. Did you mean country\?"),
        (LOAD + "stamps = 'middle'", r"load\[1\].stamps: .*'start' or 'end'"),
        (LOAD + "delay = 'soon'", r"load\[1\].delay: .*not a length of time"),
        (LOAD + "name_pattern = '.*'", r"load\[1\].name_pattern: .*brackets"),
        ("[load]\nfiles = 'a.csv'", r"double brackets, \[\[load\]\]"),
        ("[[load]]", r"load\[1\]: give either files or a database"),
        (LOAD + "[[tracks]]\nhorizn = '6d'", r"tracks\[1\].horizn: .*horizon"),
        (LOAD + "[[tracks]]\n[[tracks]]", "tracks: two are named 'day-ahead'"),
        (LOAD + "[sites.a]\ntimezone = 'Mars'", "sites.a.timezone: Unknown time zone"),
        (LOAD + "[sites.a]\nexcluded = [{start = 2024-01-02, end = 2024-01-02}]", r"excluded\[1\]: end must be after"),
        (LOAD + "[groups]\na = ['b', 'b']", "groups.a: list each site once"),
        (LOAD + "[training]\nrecipe = 'magic'", "training: There is no model 'magic'"),
        (LOAD + "[operation.tracks.x]", "operation.tracks.x: there is no track"),
        (LOAD + "[[weather]]\nfiles = 'a'\ncumulative = true", r"weather\[1\]: cumulative means nothing"),
        (LOAD + "[[plans]]\nfiles = 'a'\nopen_meteo = {}", r"plans\[1\].open_meteo: no such setting"),
        (DATABASE + "sheet = 'a'", r"load\[1\]: sheet means nothing beside database"),
        (DATABASE + "name_pattern = '(.+)'", r"load\[1\]: name_pattern means nothing beside database"),
        (LOAD + OPEN_METEO + "unit = 'K'", r"weather\[1\]: unit means nothing beside open_meteo"),
        (LOAD + "load = ", r"line 4"),
    ],
)
def test_a_mistake_names_the_file_and_the_key(tmp_path, settings, message):
    with pytest.raises(InputError, match=f"wattcast.toml: .*{message}") as raised:
        make_project(tmp_path, settings)
    assert "\n" not in str(raised.value)


def test_a_misplaced_secret_is_not_repeated(tmp_path):
    with pytest.raises(InputError) as raised:
        make_project(tmp_path, LOAD + "database = 'postgresql://me:hunter2@localhost/db'")
    assert "hunter2" not in str(raised.value)


def test_a_file_saved_by_notepad_is_read_and_the_environment_names_the_folder(tmp_path, monkeypatch):
    (tmp_path / "wattcast.toml").write_text('timezone = "Asia/Seoul"\n' + LOAD, "utf-8-sig", newline="\r\n")
    monkeypatch.setenv("WATTCAST_PROJECT", str(tmp_path))
    project = Project.open()
    assert project.instant("2024-03-01") == project.instant("2024-02-29T15:00Z") == utc("2024-02-29 15:00")
    assert project.instant(" 2024-03-01 9:00") == utc("2024-03-01")
    with pytest.raises(InputError, match="not a date"):
        project.instant("01/03/2024")


def test_a_site_abroad_does_not_inherit_the_projects_subdivision(tmp_path):
    sites = "[sites.b]\ncountry = 'NZ'\ntimezone = 'Pacific/Auckland'"
    project = make_project(tmp_path, "country = 'AU'\nsubdivision = 'QLD'\n" + LOAD + sites)
    assert [project.site(name) for name in "ab"] == [Site("a", "UTC", "AU", "QLD"), Site("b", "Pacific/Auckland", "NZ")]


def test_a_second_writer_says_why_it_stopped_and_a_killed_one_frees_the_project(tmp_path):
    project = make_project(tmp_path)
    code = "import sys, filelock; lock = filelock.FileLock(sys.argv[1]); lock.acquire(); print(flush=True); input()"
    command = [sys.executable, "-c", code, tmp_path / ".run.lock"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as other:
        other.stdout.readline()
        with pytest.raises(InputError, match="Another run"), project.writing(wait_seconds=0.05):
            pass
        other.kill()
    with project.writing(wait_seconds=0), Project.open(tmp_path).writing(wait_seconds=0):
        pass


def test_every_setting_has_a_description():
    schema = Settings.model_json_schema()
    tables = {"top": schema} | schema["$defs"]
    keys = [(name, key, value) for name, table in tables.items() for key, value in table.get("properties", {}).items()]
    assert [(name, key) for name, key, value in keys if not value.get("description")] == []


def test_the_settings_reference_is_current():
    remedy = "run: python -m assets.settings.reference > docs/settings.md"
    assert (ROOT / "docs/settings.md").read_text(encoding="utf-8") == render(), remedy


@pytest.mark.parametrize("page", ["projects", "cleaning", "extending", "operations", "mlops", "deployment"])
def test_the_documented_settings_are_valid(tmp_path, page):
    blocks = re.findall(r"```toml\n(.*?)```", (ROOT / f"docs/{page}.md").read_text(encoding="utf-8"), re.S)
    assert blocks
    for block in blocks:
        assert make_project(tmp_path, block + ("" if "[[load]]" in block else LOAD)).settings.load


def test_a_track_takes_from_the_operation_what_it_does_not_set(tmp_path):
    settings = LOAD + "[operation]\ncutoff = '20h'\n[operation.tracks.day-ahead]\ndeadline = '1h'"
    late = make_project(tmp_path, settings).settings.operation.late_data("day-ahead")
    assert (late.deadline.total_seconds(), late.cutoff.total_seconds()) == (3600, 20 * 3600)
