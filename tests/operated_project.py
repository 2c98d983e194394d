"""A simulated project that has been through the pipeline, and a local stand-in for a webhook."""

import atexit
import json
import shutil
import socket
import tempfile
import threading
from contextlib import contextmanager
from functools import cache
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import duckdb
import pandas as pd
import tomlkit

from assets.project import Project
from dbt_like_sql.lake.catalog import publish_catalog
from orchestration.runs import run_pipeline
from tests.simulated_site import ZONE, local, readings

ODD = "../hall <b>'2': 100%"
FIRST, SECOND, THIRD = local("2024-03-05"), local("2024-03-06"), local("2024-03-07")
_IDS_AND_CLOCKS = {"mlflow_run_id", "dagster_run_id", "stored_at", "modified_ns", "batch"}


def park_readings():
    """Two sites with ten weeks of readings, and one that starts five days before the first night."""
    sites = {"mill": readings(), ODD: readings(seed=1), "new": readings(18, start="2024-02-29", seed=2)}
    return pd.concat([frame.assign(site=name) for name, frame in sites.items()], ignore_index=True)


def create(folder, frame, **settings):
    (folder / "data").mkdir(parents=True)
    frame.to_csv(folder / "data" / "load.csv", index=False)
    source = {"files": "data/*.csv", "site": "site", "load": "load", "known": ["temperature"], "unit": "kW"}
    base = {
        "timezone": ZONE,
        "load": [source],
        "storage": {"settle_seconds": 0},
        "training": {"recipe": "linear", "holdout_origins": 5},
        "operation": {"workers": 1},
    }
    (folder / "wattcast.toml").write_text(tomlkit.dumps(base))
    return configure(folder, **settings)


def configure(folder, **sections):
    """Merges into the settings, and opens the project."""
    settings = tomlkit.parse((folder / "wattcast.toml").read_text()).unwrap()
    for name, value in sections.items():
        settings[name] = settings.get(name, {}) | value if isinstance(value, dict) else value
    (folder / "wattcast.toml").write_text(tomlkit.dumps(settings))
    return Project.open(folder)


def create_live(folder, **settings):
    """One site whose readings end now, in a zone where it is about noon, so that no day ends during a test."""
    now = pd.Timestamp.now("UTC")
    zone = f"Etc/GMT{now.hour - 12:+d}"
    frame = readings(42, start=str(now.tz_convert(zone).date() - pd.Timedelta(days=40)), zone=zone)
    return create(
        folder, frame.assign(site="mill", load=frame["load"].where(frame["time"] < now)), timezone=zone, **settings
    )


def create_park(folder, frame):
    return create(folder, frame, groups={"park": ["mill", ODD]}, training={"challengers": ["naive"]})


@cache
def _operated_park():
    folder = Path(tempfile.mkdtemp(prefix="wattcast-park-"))
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    create_park(folder / "built", park_readings())
    for outcome in (run_pipeline(folder / "built", FIRST), run_pipeline(folder / "built", SECOND, retrain=True)):
        assert outcome.succeeded, (outcome.crashes, outcome.problems.to_dict("records"))
    # Nothing is left where it was built, so every test also shows that a moved project works.
    return (folder / "built").rename(folder / "moved")


def copy_of_park(tmp_path, **settings):
    """After two nights, each of which trained `linear` and `naive`."""
    return configure(shutil.copytree(_operated_park(), tmp_path / "my park"), **settings)


def park_before_its_third_file(folder):
    """After two nights, with a new file of later readings waiting."""
    project = Project.open(shutil.copytree(_operated_park(), folder))
    publish_catalog(project.lake, project.catalog)
    readings(1, start="2024-03-18").assign(site="mill").to_csv(folder / "data" / "next.csv", index=False)
    return project


def tables(project, without=()):
    """Every table as a plain client sees it in the catalog, sorted."""
    with duckdb.connect(project.catalog, read_only=True) as catalog:
        names = [name for (name,) in catalog.sql("select view_name from duckdb_views() where not internal").fetchall()]
        frames = {name: catalog.sql(f"from {name}").df() for name in names}
    frames = {name: frame.drop(columns=list(without), errors="ignore") for name, frame in frames.items()}
    return {name: sorted(frame.to_csv(index=False).splitlines()) for name, frame in frames.items()}


def tables_without_ids(project):
    return tables(project, _IDS_AND_CLOCKS)


def free_port():
    with socket.socket() as listener:
        listener.bind(("127.0.0.1", 0))
        return listener.getsockname()[1]


@contextmanager
def webhook():
    """Yields a server with its `url`, the `requests` that it took as (path, JSON), and the `status` that it answers."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = self.rfile.read(int(self.headers.get("content-length", 0)))
            if server.status == 200:
                server.requests.append((self.path, json.loads(body or "null")))
            self.send_response(server.status)
            self.end_headers()

        do_GET = do_POST

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.url, server.requests, server.status = f"http://127.0.0.1:{server.server_port}", [], 200
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()
