"""Weather and production plans, from files and from Open-Meteo."""

from functools import partial

import pandas as pd

from assets.ingestion.files import SourceFile, settings_digest
from assets.ingestion.intake import Content, Delivery, Intake, Report
from assets.ingestion.series import reading_of, store_series
from assets.ingestion.tables import RAW_SCADA, RAW_WEATHER
from assets.ingestion.versions import VersionWriter
from assets.project import Project
from assets.settings.sources import InputSource
from dbt_like_sql.lake import Lake
from forecasting.errors import InputError
from forecasting.sources import OpenMeteo, Reading, fetch_weather, read_inputs

_FETCHED, _SERVICE = "weather_fetched", "Open-Meteo"
# The service's forecasts change no faster, and the free tier counts calls.
_FETCH_EVERY = pd.Timedelta(hours=1)


def ingest_inputs(project: Project, now: pd.Timestamp) -> Report:
    with project.lake.transaction():
        intake, writer = Intake(project, RAW_WEATHER.name, now), VersionWriter(project.lake, RAW_WEATHER)

        def read(file: SourceFile) -> Content:
            assert isinstance(file.source, InputSource)
            found = read_inputs(file.path, reading_of(project, file.source))
            rows = _addressed(intake, found.inputs, file.source, file.label)
            return Content((rows,), rows["time"], partial(store_series, writer, rows, found.reading, file.source))

        intake.take_files(read)
        for source in project.settings.weather:
            try:
                if source.open_meteo and (rows := _fetch(project, intake, source, source.open_meteo, now)) is not None:
                    store_series(writer, rows, Reading(interval="1h"), source, Delivery(_SERVICE, intake.received))
            except InputError as error:
                intake.report.problems.append(str(error))
        writer.flush()
    intake.report.rows_added = writer.added
    return intake.report


def _addressed(intake: Intake, inputs: pd.DataFrame, source: InputSource, label: str) -> pd.DataFrame:
    site = inputs["site"].fillna(source.name) if source.name else inputs["site"]
    rows = intake.with_known_sites(inputs.assign(site=site, known=not source.observed), label)
    # Two spellings of a site may give one time twice, and so may two of the service's answers.
    return rows.drop_duplicates(["site", "name", "time", "issued_at"], keep="last")


def _fetch(
    project: Project, intake: Intake, source: InputSource, service: OpenMeteo, now: pd.Timestamp
) -> pd.DataFrame | None:
    """From the first reading on at first, and then from the fetch before."""
    lake, key = project.lake, settings_digest(source, project.settings.timezone)
    fetched = lake.bookmark(_FETCHED) or {}
    if key in fetched:
        start = pd.Timestamp(fetched[key])
    elif lake.row_count(RAW_SCADA.name):
        start = lake.query("select min(time) as first from raw_scada")["first"].iloc[0]
    else:
        return None
    if now - start < _FETCH_EVERY:
        return None
    rows = _addressed(intake, fetch_weather(service, start, now), source, _SERVICE)
    lake.set_bookmark(_FETCHED, fetched | {key: now.isoformat()})
    return _without_repeats(lake, rows, now)


def _without_repeats(lake: Lake, rows: pd.DataFrame, now: pd.Timestamp) -> pd.DataFrame:
    """Each fetch of the forecast has an issue time of its own, but mostly says what the one before said."""
    is_latest = rows["issued_at"] == now
    if not is_latest.any():
        return rows
    key, first = ["site", "name", "time"], rows["time"][is_latest].min()
    stored = lake.read(RAW_WEATHER, "file = ? and time >= ? and issued_at < ?", [_SERVICE, first, now])
    earlier = pd.concat([stored, rows[rows["issued_at"] < now]]).sort_values("issued_at", kind="stable")
    said = earlier.drop_duplicates(key, keep="last")[[*key, "value"]]
    is_said = rows.merge(said, "left", [*key, "value"], indicator=True)["_merge"].eq("both").to_numpy()
    return rows[~(is_latest & is_said)]
