"""Start Dagster's webserver and daemon and MLflow's UI for a project, and stop them together."""

import os
import shutil
import signal
import socket
import subprocess
import sys
import threading
import time
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from importlib import metadata
from pathlib import Path

import yaml

from assets.project import Project
from assets.tracking import location
from forecasting.errors import InputError
from orchestration.dagster_home import open_instance, prepare_home

_START_SECONDS, _STOP_SECONDS = 300, 15
_LOG_BYTES = 10_000_000
_WORKSPACE = {
    "load_from": [{"python_module": {"module_name": "orchestration.definitions", "location_name": "wattcast"}}]
}


@dataclass(frozen=True)
class Service:
    """`arguments` follow `python`."""

    name: str
    arguments: tuple[str, ...]
    port: int | None = None


def serve(project: Project) -> int:
    """Until a signal, which gives 0, or until a service ends by itself, which gives 1."""
    home = prepare_home(project.folder)
    (home / "workspace.yaml").write_text(yaml.safe_dump(_WORKSPACE))
    services = _services(project)
    for service in services:
        if service.port and _is_listening(service.port):
            raise InputError(
                f"Port {service.port} is in use. Stop what runs there, or set another {service.name}_port "
                "under [operation] in wattcast.toml."
            )
    location.set_mlflow_defaults()
    location.follow_move(project.folder)
    if location.is_local(project) and not (project.folder / location.DATABASE).exists():
        _create_mlflow_database(project)
    # The webserver and the daemon would each create Dagster's tables, and leave a database that never opens again.
    with open_instance(project.folder) as instance:
        instance.get_runs_count()

    stop = threading.Event()
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, lambda *_: stop.set())
    processes: dict[Service, subprocess.Popen] = {}
    with ExitStack() as stack:
        stack.callback(_stop, processes)
        for service in services:
            processes[service] = _start(service, project, home)
        print(f"Starting. The logs are in {home}", flush=True)
        starting, give_up_at = [service for service in services if service.port], time.monotonic() + _START_SECONDS
        while not stop.wait(0.25):
            for service in services:
                _rotate(home / f"{service.name}.log")
            failed = [service for service, process in processes.items() if process.poll() is not None]
            if failed := failed or (starting if time.monotonic() > give_up_at else []):
                print(f"wattcast: {failed[0].name} has failed. See {home / failed[0].name}.log", file=sys.stderr)
                return 1
            if starting and not (starting := [one for one in starting if not _is_listening(one.port or 0)]):
                print(f"Dagster: http://{location.LOOPBACK}:{project.settings.operation.dagster_port}")
                print(f"MLflow:  {location.mlflow_url(project)}")
                print("The schedules and sensors are running. Ctrl-C stops everything.", flush=True)
    return 0


def _services(project: Project) -> list[Service]:
    dagster_port, mlflow_port = project.settings.operation.dagster_port, project.settings.operation.mlflow_port
    host = ("--host", location.LOOPBACK)
    services = [
        Service("dagster", ("-m", "dagster_webserver", *host, "--port", str(dagster_port)), dagster_port),
        Service("daemon", (_daemon_script(), "run")),
    ]
    if not location.is_server(project):
        arguments = ("server", *host, "--port", str(mlflow_port), "--workers", "1", "--no-serve-artifacts")
        services.append(Service("mlflow", ("-m", "mlflow", *arguments), mlflow_port))
    return services


def _daemon_script() -> str:
    """The daemon has no public module, and outside a virtual environment its script is not beside the interpreter."""
    return next(str(file.locate()) for file in metadata.files("dagster") or () if file.stem == "dagster-daemon")


def _create_mlflow_database(project: Project) -> None:
    """MLflow's migrations crash when two processes, here its server and a first run, start on a new database."""
    from assets.tracking.mirror import mirror
    from assets.tracking.registry import Registry

    with project.writing():
        mirror(project)
        Registry(project)


def _start(service: Service, project: Project, home: Path) -> subprocess.Popen:
    # The store goes by the environment, since a command line, with any password in it, is there for all to see.
    environment = os.environ | {
        "DAGSTER_HOME": str(home),
        "WATTCAST_PROJECT": str(project.folder),
        "MLFLOW_BACKEND_STORE_URI": location.tracking_uri(project),
        "MLFLOW_DEFAULT_ARTIFACT_ROOT": (project.folder / location.ARTIFACTS).as_uri(),
        "MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false",
    }
    with (home / f"{service.name}.log").open("a") as log:
        return subprocess.Popen(
            [sys.executable, *service.arguments],
            cwd=home,
            env=environment,
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=subprocess.STDOUT,
            start_new_session=True,
        )


def _rotate(log: Path) -> None:
    """By copying, since the service holds the file open. Housekeeping never stops the services."""
    with suppress(OSError):
        if log.stat().st_size > _LOG_BYTES:
            shutil.copyfile(log, log.with_suffix(".log.1"))
            os.truncate(log, 0)


def _stop(processes: dict[Service, subprocess.Popen]) -> None:
    """Each service leads a process group, which holds its code servers and runs."""
    deadline = time.monotonic() + _STOP_SECONDS
    for number in (signal.SIGTERM, signal.SIGKILL):
        for process in processes.values():
            with suppress(ProcessLookupError):
                os.killpg(process.pid, number)
        for process in processes.values():
            with suppress(subprocess.TimeoutExpired):
                process.wait(max(deadline - time.monotonic(), 1))


def _is_listening(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex((location.LOOPBACK, port)) == 0
