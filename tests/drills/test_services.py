"""`wattcast up`, plain `dagster dev` and a team's servers, all on loopback."""

import os
import shutil
import signal
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx
import pandas as pd
import psutil
import pytest
import sqlalchemy
import yaml
from playwright.sync_api import sync_playwright

from assets.nightly.tables import FORECAST_ISSUES
from assets.training.tables import MLFLOW_RUNS
from orchestration.dagster_home import prepare_home
from tests.drills.processes import finish
from tests.forecasting.sources.test_database import postgres_url  # noqa: F401
from tests.operated_project import create, create_live, free_port, webhook
from tests.simulated_site import readings

pytestmark = pytest.mark.drill
BIN = Path(sys.executable).parent
PATIENCE_SECONDS = 900
SECRET = "only-for-this-drill"
AUTOMATION = """{ repositoriesOrError { ... on RepositoryConnection { nodes {
    schedules { name state: scheduleState { status } } sensors { name state: sensorState { status } } } } } }"""


def wait_for(condition):
    give_up_at = time.monotonic() + PATIENCE_SECONDS
    while time.monotonic() < give_up_at:
        with suppress(httpx.TransportError):
            if found := condition():
                return found
        time.sleep(1)
    pytest.fail("it never happened")


@contextmanager
def running(log, *command, **options):
    """Ends with Ctrl-C, after which no process that the command started may be left."""
    # A shell's background job would pass on that it ignores Ctrl-C.
    options["preexec_fn"] = lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)
    with log.open("w") as output:
        process = psutil.Popen(command, stdout=output, stderr=output, start_new_session=True, **options)
    try:
        yield process
    finally:
        family = [process, *process.children(recursive=True)]
        os.killpg(process.pid, signal.SIGINT)
        process.wait(120)
        left = [one for one in psutil.wait_procs(family, 30)[1] if one.status() != psutil.STATUS_ZOMBIE]
        for one in left:
            one.kill()
    assert left == []


def automation(port):
    reply = httpx.post(f"http://127.0.0.1:{port}/graphql", json={"query": AUTOMATION}, timeout=120).json()
    return {
        one["name"]: one["state"]["status"]
        for node in reply["data"]["repositoriesOrError"].get("nodes", [])
        for one in (*node["schedules"], *node["sensors"])
    }


@contextmanager
def browser_page():
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.set_default_timeout(1000 * PATIENCE_SECONDS / 3)
        page.route(lambda url: not url.startswith("http://127.0.0.1:"), lambda route: route.abort())
        yield page


def test_up_forecasts_from_a_new_file_links_both_uis_keeps_secrets_and_stops_at_ctrl_c(tmp_path):
    ports, log = {"dagster_port": free_port(), "mlflow_port": free_port()}, tmp_path / "log"
    with webhook() as server:
        addresses = {name: f"{server.url}/{name}/${{TOKEN}}" for name in ("webhook_url", "heartbeat_url")}
        project = create_live(tmp_path / "live", operation=ports | addresses | {"contracted_peaks": {"mill": 1}})
        with running(log, BIN / "wattcast", "up", "-p", project.folder, env=os.environ | {"TOKEN": SECRET}) as up:
            wait_for(lambda: "Ctrl-C" in log.read_text() or up.poll() is not None)
            states = automation(ports["dagster_port"])
            assert states.keys() >= {"nightly_forecast", "weekly_retraining", "new_files", "drift"}
            assert set(states.values()) == {"RUNNING"}
            sockets = [one for child in up.children(recursive=True) for one in child.net_connections("tcp")]
            assert {one.laddr for one in sockets if one.status == "LISTEN"} == {
                ("127.0.0.1", n) for n in ports.values()
            }

            wait_for(lambda: (f"/heartbeat_url/{SECRET}", None) in server.requests)
            [issue] = project.lake.read(FORECAST_ISSUES).itertuples()
            assert (issue.status, issue.by_clock) == ("ok", True)
            assert [alert["kind"] for alert in server.requests[0][1]["alerts"]] == ["peak"]
            with browser_page() as page:
                page.goto(f"http://127.0.0.1:{ports['dagster_port']}/assets/mlflow_runs")
                page.goto(page.locator(f"a[href*='{issue.mlflow_run_id}']").first.get_attribute("href"))
                back = page.get_by_role("link", name="Open the Dagster run").get_attribute("href")
            assert back == f"http://127.0.0.1:{ports['dagster_port']}/runs/{issue.dagster_run_id}"
    assert up.returncode == 0
    assert [file for file in tmp_path.rglob("*") if file.is_file() and SECRET.encode() in file.read_bytes()] == []


def test_plain_dagster_dev_loads_the_project_that_the_environment_names(tmp_path, request):
    project, port = create(tmp_path / "project", readings(1)), free_port()
    for name in ("workspace.yaml", "dagster.yaml"):
        shutil.copy(request.config.rootpath / name, tmp_path)
    command = (BIN / "dagster", "dev", "-w", "workspace.yaml", "--port", str(port))
    with running(tmp_path / "log", *command, cwd=tmp_path, env=os.environ | {"WATTCAST_PROJECT": str(project.folder)}):
        assert wait_for(lambda: automation(port))["nightly_forecast"] == "RUNNING"
    assert "Telemetry" not in (tmp_path / "log").read_text()


def test_a_team_keeps_runs_in_postgresql_and_a_remote_mlflow_catches_up_after_an_outage(tmp_path, postgres_url):  # noqa: F811
    address, log = f"127.0.0.1:{(port := free_port())}", tmp_path / "log"
    frame = readings().assign(site="mill")
    project = create(tmp_path / "project", frame, operation={"mlflow_uri": f"http://user:{SECRET}@{address}"})
    postgres_url = postgres_url.replace("+psycopg:", "+psycopg2:")
    settings = prepare_home(project.folder) / "dagster.yaml"
    settings.write_text(
        settings.read_text() + yaml.safe_dump({"storage": {"postgres": {"postgres_url": postgres_url}}})
    )

    code, printed = finish(log, "run", "-p", project.folder, "--as-of", "2024-03-05")
    assert (code, "MLflow could not be updated" in printed) == (0, True), printed
    (served := tmp_path / "server").mkdir()
    command = (BIN / "mlflow", "server", "--backend-store-uri", "sqlite:///runs.db", "--port", str(port), "-w", "1")
    environment = os.environ | {"MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false"}
    with running(served / "log", *command, cwd=served, env=environment):
        wait_for(lambda: httpx.get(f"http://{address}/health", timeout=60).is_success)
        code, printed = finish(log, "run", "-p", project.folder, "--as-of", "2024-03-06")
        assert code == 0, printed
    [mirrored] = project.lake.read(MLFLOW_RUNS)["mlflow_run_id"]
    issues = project.lake.read(FORECAST_ISSUES)
    assert list(issues["status"]) == ["ok", "ok"]
    assert pd.isna(issues["mlflow_run_id"][0])
    assert issues["mlflow_run_id"][1] == mirrored
    assert len(list(served.rglob("model.npz"))) == 1
    with sqlalchemy.create_engine(postgres_url, poolclass=sqlalchemy.NullPool).connect() as database:
        assert database.exec_driver_sql("select status from runs").scalars().all() == ["SUCCESS"] * 2
    holders = [file.name for file in tmp_path.rglob("*") if file.is_file() and SECRET.encode() in file.read_bytes()]
    assert holders == ["wattcast.toml"]
