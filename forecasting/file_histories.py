"""The histories of a load file's sites, with their weather and text, when no project recorded their arrival."""

import logging
from dataclasses import replace

import pandas as pd

from forecasting.cleaning import interval_ends, native_step, reading_ends
from forecasting.errors import InputError
from forecasting.history import DOCUMENTS, INPUTS, History
from forecasting.site import Site
from forecasting.sources import DocumentFile, InputFile, LoadFile
from forecasting.sources.site_names import with_known_sites
from forecasting.track import Track


def histories_of(
    load: LoadFile, track: Track, place: Site, weather: InputFile | None, text: DocumentFile | None
) -> list[History]:
    """Each measurement arrives at the end of its interval, plus the track's delay. All sites are like `place`."""
    if weather:
        weather = replace(weather, inputs=_addressed(weather.source, weather.inputs, load))
    if text:
        text = replace(text, documents=_addressed(text.source, text.documents, load))
    inputs, histories = dict(iter(load.inputs.groupby("site", observed=True))), []
    for name, readings in load.readings.groupby("site", observed=True, sort=False):
        step = native_step(readings["time"]) if len(readings) > 1 else pd.Timedelta(0)
        own = inputs.get(name, load.inputs.iloc[:0])
        # A logger's clock may run some seconds late.
        read_at, observed_at = (
            track.arrivals(ends(pd.DatetimeIndex(rows["time"]), step, place.timezone).floor("min"), place.timezone)
            for rows, ends in ((readings, reading_ends), (own, interval_ends))
        )
        own = own.assign(available_at=observed_at.where(~own["known"].to_numpy()))
        if weather:
            own = _with_weather(own, _for_site(weather.inputs, name))
        history = History(
            replace(place, name=str(name)),
            readings.drop(columns="site").assign(available_at=read_at),
            own[list(INPUTS)].astype({"name": "category"}),
        )
        if text:
            documents = _for_site(text.documents, name).assign(available_at=lambda rows: rows["published_at"])
            history = replace(history, documents=documents[list(DOCUMENTS)])
        histories.append(history)
    return histories


def _with_weather(own: pd.DataFrame, weather: pd.DataFrame) -> pd.DataFrame:
    """A load file's column of the same name is the history of that weather, up to where the weather file begins."""
    weather = weather.rename(columns={"issued_at": "available_at"}).assign(known=True)
    begins = weather.groupby("name", observed=True)["time"].min().reindex(own["name"]).set_axis(own.index)
    earlier = own[own["time"] < begins].drop(columns="available_at").assign(known=True)
    return pd.concat([own[begins.isna()], earlier, weather])


def _addressed(source: str, rows: pd.DataFrame, load: LoadFile) -> pd.DataFrame:
    """Rows for other sites are worth a warning; a file that has no others is a mistake."""
    sites = load.readings["site"].unique().tolist()
    rows, problems = with_known_sites(rows, sites, source)
    if len(rows) and not (rows["site"].isna() | rows["site"].isin(sites)).any():
        raise InputError(
            f"{source} names sites such as {rows['site'].iloc[0]!r}, but none of {load.source}, such as {sites[0]!r}. "
            "Give them the same names, or remove its site column."
        )
    for problem in problems:
        logging.getLogger("forecasting").warning(problem)
    return rows


def _for_site(rows: pd.DataFrame, site: object) -> pd.DataFrame:
    return rows[rows["site"].isna() | (rows["site"] == site)]
