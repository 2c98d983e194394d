"""Work out a project's settings from its first files."""

import os
import shlex
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from assets.ingestion.files import matching_files
from assets.layout import SETTINGS_FILE
from assets.settings.loading import validate_settings
from assets.settings.sources import LoadSource, Source, TextSource, WeatherSource
from assets.settings.writing import settings_text
from forecasting.cleaning import end_of_readings, native_step
from forecasting.day_kinds import describe_days
from forecasting.errors import InputError
from forecasting.grid import Grid
from forecasting.site import Site
from forecasting.sources import LoadFile, Reading, read_documents, read_inputs, read_load
from forecasting.track import Track
from orchestration.old_data import as_of_option

_FILES_DESCRIBED = 3
# Sooner than `run` refuses old data: a first forecast should not be a fallback.
_OLD = pd.Timedelta(days=2)


@dataclass(frozen=True)
class Request:
    folder: Path
    files: tuple[Path, ...]
    reading: Reading
    track: Track
    country: str | None = None
    subdivision: str | None = None
    weather: Path | None = None
    text: Path | None = None


@dataclass(frozen=True)
class _Series:
    """One site in one file."""

    site: str
    path: Path
    first: pd.Timestamp
    last: pd.Timestamp
    end: pd.Timestamp
    step: pd.Timedelta | None


def start_project(request: Request) -> Iterator[str]:
    """Yields what to tell the user, as it goes. Nothing is written unless every file can be read."""
    folder, settings_path = request.folder, request.folder / SETTINGS_FILE
    if settings_path.exists():
        raise InputError(f"{settings_path} exists already. Edit it, or choose another folder.")
    # A wrong country is refused before large files are read.
    describe_days(Site("", "UTC", request.country, request.subdivision), np.array(["2020-01-01"], "datetime64[D]"))
    patterns = {pattern: _matches(pattern) for pattern in request.files}
    paths = list(dict.fromkeys(path for found in patterns.values() for path in found))
    readings: dict[Path, Reading] = {}
    series: list[_Series] = []
    for number, path in enumerate(paths):
        load = read_load(path, request.reading)
        readings[path] = load.reading
        series += _series(load, path)
        if number < _FILES_DESCRIBED:
            yield load.describe()
    if len(paths) > _FILES_DESCRIBED:
        yield f"{len(paths) - _FILES_DESCRIBED:,} more files were read."
    if not series:
        raise InputError(f"{paths[0]}: there are too few readings to start from. Export a longer period.")
    yield from _overlap_warning(series)

    timezone = readings[paths[0]].timezone or "UTC"
    track = _settled(request.track, timezone, series)
    settings: dict = {"timezone": timezone, "country": request.country, "subdivision": request.subdivision}
    settings["load"] = [
        _source(folder, files, reading, LoadSource)
        | ({"delay": track.delay} if track.delay_span.longest_minutes else {})
        for reading, files in _by_reading(patterns, readings).items()
    ]
    for key, source, read, kind in (
        ("weather", request.weather, read_inputs, WeatherSource),
        ("text", request.text, read_documents, TextSource),
    ):
        if source:
            understood = read(source, request.reading.for_companions(timezone))
            settings[key] = [_source(folder, [source], understood.reading, kind)]
            yield understood.describe()
    settings["tracks"] = [vars(track)]

    text = settings_text(validate_settings(settings, settings_path))
    try:
        folder.mkdir(parents=True, exist_ok=True)
        settings_path.write_text(text, encoding="utf-8")
    except OSError as error:
        raise InputError(f"{settings_path}: cannot write the file ({error.strerror}). Choose another folder.") from None
    yield f"Wrote {settings_path}. Next:\n  wattcast run -p {shlex.quote(str(folder))}{_as_of(track, timezone, series)}"


def _matches(pattern: Path) -> list[Path]:
    return sorted(path for path, _ in matching_files(Path(), str(pattern))) or [pattern]


def _series(load: LoadFile, path: Path) -> Iterator[_Series]:
    for site, times in load.readings.groupby("site")["time"]:
        end = end_of_readings(times, load.reading.timezone or "UTC")
        yield _Series(str(site), path, times.min(), times.max(), end, native_step(times) if len(times) > 1 else None)


def _overlap_warning(series: list[_Series]) -> Iterator[str]:
    first_seen: dict[tuple[str, pd.Timestamp], _Series] = {}
    for one in series:
        if (other := first_seen.setdefault((one.site, one.first), one)) is not one:
            yield (
                f"{other.path} and {one.path} both hold the site {one.site!r} from the same time on, so the newer file "
                "corrects the older. If they are different sites, set name_pattern = '(.+)\\.' under [[load]]."
            )
            return


def _settled(track: Track, timezone: str, series: list[_Series]) -> Track:
    """Each site must suit the track. Sites of different steps each keep their own, unless one was asked for."""
    tracks = {Grid.for_readings(track, timezone, one.step, one.last).track for one in series if one.step}
    return tracks.pop() if len(tracks) == 1 else track


def _by_reading(patterns: dict[Path, list[Path]], readings: dict[Path, Reading]) -> dict[Reading, list[Path]]:
    """A glob whose files are all read alike is kept as a glob, so that it takes in later files."""
    sources: dict[Reading, list[Path]] = {}
    for pattern, paths in patterns.items():
        alike = len({readings[path] for path in paths}) == 1
        for path in paths[:1] if alike else paths:
            sources.setdefault(readings[path], []).append(pattern if alike else path)
    return sources


def _source(folder: Path, files: list[Path], reading: Reading, kind: type[Source]) -> dict:
    """Files inside the project move with it; those outside stay where they are."""
    root, paths = Path(os.path.abspath(folder)), [Path(os.path.abspath(file)) for file in files]  # noqa: PTH100
    names = [(path.relative_to(root) if path.is_relative_to(root) else path).as_posix() for path in paths]
    return {"files": names} | reading.model_dump(exclude_defaults=True, exclude={"timezone", *kind.unused_keys})


def _as_of(track: Track, timezone: str, series: list[_Series]) -> str:
    newest = max(series, key=lambda one: one.last)
    if pd.Timestamp.now("UTC") - track.arrival(newest.end, timezone) < _OLD + (newest.step or _OLD):
        return ""
    return f" {as_of_option(track, timezone, newest.end)}"
