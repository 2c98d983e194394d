"""A full disk, a reader who stays, and a folder that moves."""

import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

import duckdb
import pytest

from assets.nightly.tables import FORECASTS
from assets.project import Project
from tests.drills.processes import FORKS, finish
from tests.operated_project import THIRD, copy_of_park, park_before_its_third_file, tables, tables_without_ids

pytestmark = pytest.mark.drill
SMALL_DISK = "WATTCAST_DRILL_DISK"
KEPT = ("raw_scada", "clean_load", "forecasts", "forecast_issues", "trained_models", "champions")


def test_a_full_disk_gives_a_message_and_loses_nothing(tmp_path, request):
    if SMALL_DISK not in os.environ:
        # The test runs again in a mount namespace of its own, in which any user may make a small disk.
        private = ["unshare", "--map-root-user", "--mount"]
        if not shutil.which("unshare") or subprocess.run([*private, "true"]).returncode:
            pytest.skip("this system gives no private mount namespace")
        script = f'mount -t tmpfs -o size=64m drill "${SMALL_DISK}" && exec "$0" -m pytest -q -m drill "$1"'
        command = [*private, "sh", "-c", script, sys.executable, request.node.nodeid]
        done = subprocess.run(command, env=os.environ | {SMALL_DISK: str(tmp_path)}, cwd=request.config.rootpath)
        assert done.returncode == 0
        return

    disk, log = Path(os.environ[SMALL_DISK]), tmp_path / "log"
    original = park_before_its_third_file(tmp_path / "original")
    stored, folder, ballast = tables_without_ids(original), disk / "park", disk / "ballast"
    arguments, codes = ["run", "-p", folder, "--as-of", "2024-03-07", "--retrain"], []
    for kilobytes in (0, 300, 2_000, 4_500, 6_000, 7_500):
        shutil.rmtree(folder, ignore_errors=True)
        project = Project.open(shutil.copytree(original.folder, folder))
        ballast.write_bytes(bytes(shutil.disk_usage(disk).free - 1000 * kilobytes))
        code, printed = finish(log, *arguments)
        codes.append(code)
        assert "Traceback" not in printed, printed
        assert code == 0 or (code == 2 and "is full" in printed), printed
        assert tables(project)["forecasts"]
        ballast.unlink()

        code, printed = finish(log, *arguments)
        assert code == 0, printed
        found = tables_without_ids(project)
        assert [name for name in KEPT if not set(stored[name]) <= set(found[name])] == []
        assert len(project.lake.read(FORECASTS, "origin = ?", [THIRD])) == 4 * 24
        assert finish(log, "explain", "-p", folder, "mill", "2024-03-07")[0] == 0
    assert sum(map(bool, codes)) >= 4, codes


def _read(catalog, reconnect, ready, stop, results):
    """Reports how many forecasts it saw at different times, or the first error."""
    whole = """
        select count(*), count(*) filter (steps = 24), (select count(*) from forecast_issues),
            (select count(*) from latest_forecasts) // 24
        from (select count(*) as steps from forecasts group by site, origin, revision)
    """
    try:
        connection, seen, stopping = duckdb.connect(catalog, read_only=True), set(), False
        while not stopping:
            stopping = stop.wait(0.2)
            if reconnect:
                connection.close()
                connection = duckdb.connect(catalog, read_only=True)
            seen.add(connection.sql(whole).fetchall()[0])
            ready.set()
        results.put((reconnect, sorted(seen)))
    except duckdb.Error as error:
        results.put((reconnect, repr(error)))


def test_readers_see_only_whole_publications_across_compaction_and_new_ones_once_they_reconnect(tmp_path):
    project, log = copy_of_park(tmp_path), tmp_path / "log"
    assert finish(log, "sql", "-p", project.folder, "select 1")[0] == 0
    files = set(project.lake.manifest.entries["forecasts"].parts)
    stop, results, readers = FORKS.Event(), FORKS.Queue(), {False: FORKS.Event(), True: FORKS.Event()}
    for reconnect, ready in readers.items():
        FORKS.Process(target=_read, args=(project.catalog, reconnect, ready, stop, results), daemon=True).start()
        assert ready.wait(120)
    for day in ("07", "08", "09"):
        assert finish(log, "run", "-p", project.folder, "--as-of", f"2024-03-{day}")[0] == 0
    time.sleep(0.5)
    stop.set()
    seen = dict(results.get(timeout=120) for _ in readers)
    assert files.isdisjoint(project.lake.manifest.entries["forecasts"].parts), "nothing was compacted"
    assert seen == {False: [(8,) * 4], True: [(count,) * 4 for count in (8, 12, 16, 20)]}


def test_a_moved_project_forecasts_retrains_and_explains_and_its_old_place_stays_empty(tmp_path):
    old, log = copy_of_park(tmp_path).folder, tmp_path / "log"
    assert finish(log, "run", "-p", old, "--as-of", "2024-03-07")[0] == 0
    project = Project.open(old.rename(tmp_path / "elsewhere ü #1"))
    assert finish(log, "explain", "-p", project.folder, "mill", "2024-03-07")[0] == 0
    for arguments in (["2024-03-08"], ["2024-03-09", "--retrain"]):
        code, printed = finish(log, "run", "-p", project.folder, "--as-of", *arguments)
        assert code == 0, printed
    rows = project.lake.read(FORECASTS, "site = 'mill'")
    assert set(rows["status"]) == {"ok"}
    assert rows["mlflow_run_id"].notna().all()
    assert project.lake.row_count("mlflow_runs") == project.lake.row_count("trained_models") == 12
    assert len(tables(project)["forecasts"]) == 1 + 5 * 4 * 24
    assert not old.exists()
