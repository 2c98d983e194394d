"""Forecasts and backtests straight from files or frames, without a project."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, replace

import pandas as pd

from forecasting.cleaning import end_of_readings, native_step
from forecasting.errors import InputError, TooLittleHistoryError
from forecasting.file_histories import histories_of
from forecasting.history import History
from forecasting.recipes import Recipe
from forecasting.site import Site
from forecasting.site_runs import SiteResult, SiteRun, run_site
from forecasting.sources import DocumentFile, InputFile, LoadFile
from forecasting.timeline import grid_of
from forecasting.track import Track, from_wall, local_text, local_time, to_wall

DEFAULT_ORIGINS = 14
_log = logging.getLogger("forecasting")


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
        data_end = max(
            end_of_readings(one.readings["time"], place.timezone) for one in histories if len(one.readings) > 1
        )
        return cls(load.source, tuple(histories), grid_of(longest, track).track, data_end)

    @property
    def timezone(self) -> str:
        return self.histories[0].site.timezone

    @property
    def now(self) -> pd.Timestamp:
        """When the newest reading arrived."""
        return self.track.arrival(self.data_end, self.timezone)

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
                f"The readings end at {local_text(self.data_end, zone)}; start earlier."
            )
        return origins

    def run(self, recipes: Sequence[Recipe], origins: pd.DatetimeIndex) -> pd.DataFrame:
        results = [run_site(run) for run in self.site_runs(recipes, origins)]
        for note in (note for result in results for note in result.notes):
            _log.info(note)
        return self.rows_of(results)

    def site_runs(self, recipes: Sequence[Recipe], origins: pd.DatetimeIndex) -> list[SiteRun]:
        """One for each site and set of companions, so that only a joint recipe sees other sites."""
        runs = []
        for history in self.histories:
            name, track = history.site.name, self._track_of(history)
            for joint in dict.fromkeys(recipe.joint for recipe in recipes):
                others = (other for other in self.histories if name in joint and other.site.name in {*joint} - {name})
                alike = tuple(recipe for recipe in recipes if recipe.joint == joint)
                runs.append(SiteRun(replace(history, companions=tuple(others)), track, alike, origins))
        return runs

    def rows_of(self, results: Sequence[SiteResult]) -> pd.DataFrame:
        """A young site's fallback counts as the recipe's forecast, unless all sites are young."""
        if all(result.too_young for result in results):
            raise TooLittleHistoryError(f"{self.source}: {results[0].too_young}")
        for site in dict.fromkeys(result.site for result in results if result.rows is None):
            _log.warning("%s is left out: it has no readings to forecast from.", site)
        return pd.concat([result.rows for result in results], ignore_index=True)

    def _track_of(self, history: History) -> Track:
        times, step = history.readings["time"], self.track.step_span
        if step and len(times) > 1 and native_step(times) > pd.Timedelta(minutes=step.longest_minutes):
            _log.warning(
                "%s is forecast at the step of its readings, which is over %s.", history.site.name, self.track.step
            )
            return replace(self.track, step=None)
        return self.track
