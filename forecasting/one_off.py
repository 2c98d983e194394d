"""Forecasts and backtests straight from files or frames, without a project."""

import logging
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

import pandas as pd

from forecasting.cleaning import interval_ends, native_step
from forecasting.errors import InputError, TooLittleHistoryError
from forecasting.evaluation import with_actuals
from forecasting.features.layout import TEXT
from forecasting.file_histories import histories_of
from forecasting.history import History
from forecasting.issuing import issue_from
from forecasting.recipes import Recipe
from forecasting.recipes.forecaster import Forecaster
from forecasting.recipes.stages import build_features, train_on
from forecasting.site import Site
from forecasting.sources import DocumentFile, InputFile, LoadFile
from forecasting.timeline import grid_of, lay_out
from forecasting.track import Track, from_wall, local_time, to_wall

DEFAULT_ORIGINS = 14
_log = logging.getLogger("forecasting")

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
        place = Site("", load.reading.timezone or "UTC", country, subdivision, load.reading.unit)
        histories = histories_of(load, track, place, weather, text)
        longest = max(histories, key=lambda history: len(history.readings))
        if len(longest.readings) < 2:
            raise TooLittleHistoryError(f"{load.source} has a single reading for each site. Add more.")
        data_end = max(_end_of(history) for history in histories if len(history.readings) > 1)
        return cls(load.source, tuple(histories), grid_of(longest, track).track, data_end)

    @property
    def timezone(self) -> str:
        return self.histories[0].site.timezone

    @property
    def now(self) -> pd.Timestamp:
        """When the newest reading arrived."""
        return self.track.arrivals(pd.DatetimeIndex([self.data_end]), self.timezone)[0]

    @property
    def caveat(self) -> str | None:
        """What flatters a backtest."""
        if any(history.inputs["available_at"].isna().any() for history in self.histories):
            return "Known inputs have no issue times, so the accuracy is optimistic: real forecasts of them are worse."
        return None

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
            grid = grid_of(max(self.histories, key=lambda history: len(history.readings)), track)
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
        self,
        recipes: Sequence[Recipe],
        origins: pd.DatetimeIndex,
        progress: Progress = lambda *_: None,
        tell: Callable[[str], object] = _log.info,
    ) -> pd.DataFrame:
        """Train once on what precedes the first origin, then forecast from each. Rows carry what happened.

        A site too young to train on gets a fallback, unless all are. A fallback counts as the recipe's forecast.
        `tell` hears which inputs each model uses.
        """
        frames, too_young = [], []
        for done, history in enumerate(self.histories):
            name, share = history.site.name, 1 / len(self.histories)
            history, track = self._with_companions(history, recipes), self._track_of(history)
            progress(f"{name}: training", done * share)
            try:
                models = _train(recipes, history, track, origins[0], tell)
            except TooLittleHistoryError as error:
                models = [None] * len(recipes)
                too_young.append(error)
            rows = []
            for index, origin in enumerate(origins):
                progress(f"{name}: forecasting", (done + 0.7 + 0.3 * index / len(origins)) * share)
                with suppress(TooLittleHistoryError):
                    timeline = lay_out(history, track, origin, origin)
                    for recipe, model in zip(recipes, models, strict=True):
                        rows.append(issue_from(model, timeline, recipe.levels).frame.assign(model=recipe.name))
            if rows:
                frames.append(with_actuals(pd.concat(rows, ignore_index=True), history, track))
            elif len(too_young) < len(self.histories):
                _log.warning("%s is left out: it has no readings to forecast from.", name)
        if len(too_young) == len(self.histories):
            raise TooLittleHistoryError(f"{self.source}: {too_young[0]}")
        return pd.concat(frames, ignore_index=True)

    def _with_companions(self, history: History, recipes: Sequence[Recipe]) -> History:
        joint, name = {site for recipe in recipes for site in recipe.joint}, history.site.name
        others = (other for other in self.histories if name in joint and other.site.name in joint - {name})
        return replace(history, companions=tuple(others))

    def _track_of(self, history: History) -> Track:
        times, step = history.readings["time"], self.track.step_span
        if step and len(times) > 1 and native_step(times) > pd.Timedelta(minutes=step.longest_minutes):
            _log.warning(
                "%s is forecast at the step of its readings, which is over %s.", history.site.name, self.track.step
            )
            return replace(self.track, step=None)
        return self.track


def _train(
    recipes: Sequence[Recipe], history: History, track: Track, cutoff: pd.Timestamp, tell: Callable[[str], object]
) -> Sequence[Forecaster | None]:
    features = build_features(history, track, cutoff)
    models = [train_on(recipe, features) for recipe in recipes]
    offered = [source.name for source in features.windows.timeline.inputs] + [TEXT] * (len(history.documents) > 0)
    for model in models:
        if offered and model.recipe.selector != "none":
            used = ", ".join(model.inputs) or "no input"
            unused = ", ".join(name for name in offered if name not in model.inputs)
            tell(f"{history.site.name}: {model.recipe.name} uses {used}{unused and '; not '}{unused}.")
    return models


def _end_of(history: History) -> pd.Timestamp:
    times = history.readings["time"]
    return interval_ends(pd.DatetimeIndex([times.max()]), native_step(times), history.site.timezone)[0].floor("min")
