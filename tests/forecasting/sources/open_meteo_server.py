"""A stand-in for Open-Meteo on the loopback interface, written from its documentation.

Each value is the hour of the day at its stamp, plus 100 for each day of a past run's age, or less 100 in the archive.
"""

import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

import pandas as pd

from forecasting.sources import OpenMeteo

FIRST_RUN = pd.Timestamp("2024-01-01", tz="UTC")


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        address = urlsplit(self.path)
        query = dict(parse_qsl(address.query))
        self.server.requests.append((address.path, query))
        status, reply = self.server.faults.pop(0) if self.server.faults else (200, _weather(address.path, query))
        if status is None:
            self.server.closing.wait(5)
            return
        self.send_response(status)
        self.end_headers()
        self.wfile.write(json.dumps(reply).encode())

    def log_message(self, *_):
        pass


def _weather(path, query):
    today = pd.Timestamp.now("UTC").normalize()
    if "start_date" in query:
        first, last = (pd.Timestamp(query[key], tz="UTC") for key in ("start_date", "end_date"))
    else:
        first = today - pd.Timedelta(days=int(query["past_days"]))
        last = today + pd.Timedelta(days=int(query["forecast_days"]) - 1)
    hours = pd.date_range(first, last + pd.Timedelta(hours=23), freq="h", unit="s")
    hourly = {"time": hours.asi8.tolist()}
    for key in query["hourly"].split(","):
        age = int(key[-1]) if "_previous_day" in key else -(path == "/archive")
        hourly[key] = [None if age > 0 and hour < FIRST_RUN else hour.hour + 100 * age for hour in hours]
    return {"hourly": hourly}


@contextmanager
def stand_in():
    """The server, and settings that reach it. Replies put in `faults` come first; a status of None never answers."""
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        server.requests, server.faults, server.closing = [], [], threading.Event()
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        urls = {
            f"{name}_url": f"http://127.0.0.1:{server.server_port}/{name}"
            for name in ("forecast", "past_runs", "archive")
        }
        try:
            yield server, OpenMeteo(latitude=52.5, longitude=13.4, retry_seconds=0, **urls)
        finally:
            server.closing.set()
            server.shutdown()
