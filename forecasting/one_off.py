"""Forecasts and backtests straight from files or frames, without a project."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import pandas as pd

from forecasting.cleaning import interval_ends, native_step
from forecasting.errors import InputError, TooLittleHistoryError
from forecasting.evaluation import with_actuals
from forecasting.history import DOCUMENTS, INPUTS, History
from forecasting.issuing import issue_from
from forecasting.recipes import Recipe
from forecasting.recipes.forecaster import Forecaster
from forecasting.recipes.stages import build_features, train_on
from forecasting.site import Site
from forecasting.sources import DocumentFile, InputFile, LoadFile
from forecasting.timeline import grid_of, lay_out
from forecasting.track import Track, from_wall, local_time, to_wall

DEFAULT_ORIGINS = 14

Progress = Callable[[str, float], None]
"""Told what is being done, and the share of the work that is behind."""


@dataclass(frozen=True)
class Study:
    """The sites of one load file, with their weather and text, on a track whose step is settled."""

    source: str
    histories: tuple[History, ...]
    track: Track
    data_end: pd.Timestamp

    @classmethod
    def of(
        cls,
        load: LoadFile,
        track: Track,
        country: str | None = None,
        subdivision: str | None = None,
        weather: InputFile | None = None,
        text: DocumentFile | None = None,
    ) -> "Study":
        """Each measurement counts as available at the end of its interval, plus the track's delay."""
        timezone, histories, ends = load.reading.timezone or "UTC", [], []
        inputs = dict(iter(load.inputs.groupby("site", observed=True)))
        for name, readings in load.readings.groupby("site", observed=True, sort=False):
            if len(readings) < 2:
                raise TooLittleHistoryError(
                    f"{load.source}: site {name!r} has a single reading. Add more, or remove it."
                )
            own = inputs.get(name, load.inputs.iloc[:0])
            step = native_step(readings["time"])
            read_at, observed_at = (
                interval_ends(pd.DatetimeIndex(rows["time"]), step, timezone) for rows in (readings, own)
            )
            ends.append(read_at.max())
            own = own.assign(available_at=(observed_at + track.delay_span.offset).where(~own["known"].to_numpy()))
            if weather:
                given = _for_site(weather.inputs, name).rename(columns={"issued_at": "available_at"}).assign(known=True)
                own = pd.concat([own[~own["name"].isin(given["name"].unique())], given])
            history = History(
                Site(str(name), timezone, country, subdivision, load.reading.unit),
                readings.drop(columns="site").assign(available_at=read_at + track.delay_span.offset),
                own[list(INPUTS)].astype({"name": "category"}),
            )
            if text:
                documents = _for_site(text.documents, name).assign(available_at=lambda rows: rows["published_at"])
                history = replace(history, documents=documents[list(DOCUMENTS)])
            histories.append(history)
        longest = max(histories, key=lambda history: len(history.readings))
        return cls(load.source, tuple(histories), grid_of(longest, track).track, max(ends))

    @property
    def timezone(self) -> str:
        return self.histories[0].site.timezone

    @property
    def now(self) -> pd.Timestamp:
        """When the newest reading arrived."""
        return self.data_end + self.track.delay_span.offset

    def issued_now(self) -> "Study":
        """With the issue time at which the forecast starts where the readings end."""
        return replace(self, track=replace(self.track, issue_time=f"{to_wall(self.now, self.timezone):%H:%M}"))

    def latest_origin(self) -> pd.DatetimeIndex:
        return pd.DatetimeIndex([self.track.latest_origin(self.now, self.timezone)])

    def backtest_origins(self, start: str | pd.Timestamp | None, days: int | None) -> pd.DatetimeIndex:
        """Without a `start`, the latest origins whose whole horizon has readings."""
        if days is not None and not 0 < days < 36_600:
            raise InputError(f"A backtest of {days} days is not possible. Give a positive number, up to 100 years.")
        track, zone = self.track, self.timezone
        if start is None:
            grid = grid_of(self.histories[0], track)
            origins = track.origins(
                min(history.readings["time"].min() for history in self.histories), self.data_end, zone
            )
            while len(origins) and grid.targets(origins[-1])[0][-1] >= self.data_end:
                origins = origins[:-1]
            if not len(origins):
                raise TooLittleHistoryError(
                    f"{self.source} has too little history: not one whole horizon. Add older data."
                )
            return (
                origins[origins > origins[-1] - pd.Timedelta(days=days, hours=-2)]
                if days
                else origins[-DEFAULT_ORIGINS:]
            )
        first = local_time(start, zone)
        end = (
            from_wall(pd.DatetimeIndex([to_wall(first, zone) + pd.Timedelta(days=days)]), zone)[0] if days else self.now
        )
        origins = track.origins(first, min(end, self.now), zone)[: None if days else DEFAULT_ORIGINS]
        if not len(origins):
            raise InputError(
                f"{self.source}: no forecast origin lies from {start} on. "
                f"The readings end at {to_wall(self.data_end, zone):%Y-%m-%d %H:%M}; start earlier."
            )
        return origins

    def run(
        self, recipes: Sequence[Recipe], origins: pd.DatetimeIndex, progress: Progress = lambda *_: None
    ) -> pd.DataFrame:
        """Train once on what precedes the first origin, then forecast from each. Rows carry what happened.

        A site too young to train on gets a fallback, unless all are.
        """
        frames, too_young = [], []
        joint = {site for recipe in recipes for site in recipe.joint}
        for done, history in enumerate(self.histories):
            name, share = history.site.name, 1 / len(self.histories)
            if name in joint:
                others = (other for other in self.histories if other.site.name in joint - {name})
                history = replace(history, companions=tuple(others))
            progress(f"{name}: training", done * share)
            models: list[Forecaster | None] = [None]
            try:
                features = build_features(history, self.track, origins[0])
                models = [train_on(recipe, features) for recipe in recipes]
                del features
            except TooLittleHistoryError as error:
                too_young.append(error)
            rows = []
            for index, origin in enumerate(origins):
                progress(f"{name}: forecasting", (done + 0.7 + 0.3 * index / len(origins)) * share)
                try:
                    timeline = lay_out(history, self.track, origin, origin)
                except TooLittleHistoryError:
                    continue
                rows += [issue_from(model, timeline).frame for model in models]
            if rows:
                frames.append(with_actuals(pd.concat(rows, ignore_index=True), history, self.track))
        if len(too_young) == len(self.histories):
            raise TooLittleHistoryError(f"{self.source}: {too_young[0]}")
        return pd.concat(frames, ignore_index=True)


def _for_site(rows: pd.DataFrame, site: object) -> pd.DataFrame:
    return rows[rows["site"].isna() | (rows["site"] == site)]
