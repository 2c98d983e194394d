"""A user's project: a folder with wattcast.toml, and all state under it."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import pandas as pd
from filelock import FileLock, Timeout

from assets.layout import CATALOG_FILE, LAKE_FOLDER, SETTINGS_FILE, default_folder
from assets.settings.loading import load_settings
from assets.settings.root import Settings
from assets.settings.sites import SiteSettings
from dbt_like_sql.lake import Lake
from forecasting.cleaning import CleaningRules
from forecasting.errors import InputError
from forecasting.recipes import Recipe, find_recipe
from forecasting.site import Site
from forecasting.track import Track, local_time

METER_UNITS = "meter_units"
_WAIT_SECONDS = 3600
_NO_SITE_SETTINGS = SiteSettings()


@dataclass(frozen=True)
class Project:
    """It can be pickled, and so sent to a worker."""

    folder: Path
    settings: Settings
    lake: Lake

    @classmethod
    def open(cls, folder: Path | str | None = None) -> Self:
        """By default the folder that WATTCAST_PROJECT names, or else the current one."""
        folder = Path(folder or default_folder())
        return cls(folder.resolve(), load_settings(folder / SETTINGS_FILE), Lake(folder / LAKE_FOLDER))

    @property
    def catalog(self) -> Path:
        return self.folder / CATALOG_FILE

    @property
    def tracks(self) -> dict[str, Track]:
        return {track.name: track for track in self.settings.tracks}

    def site_settings(self, name: str) -> SiteSettings:
        return self.settings.sites.get(name, _NO_SITE_SETTINGS)

    def site(self, name: str) -> Site:
        """A group is like its first member, in whatever it has no settings of its own."""
        root, own = self.settings, self.site_settings(name)
        if members := root.groups.get(name):
            usual = self.site(members[0])
        else:
            units = self.lake.bookmark(METER_UNITS) or {}
            unit = next(filter(None, map(units.get, (name, *(alias.meter for alias in own.aliases)))), None)
            usual = Site(name, root.timezone, root.country, root.subdivision, unit)
        subdivision = own.subdivision if own.country else own.subdivision or usual.subdivision
        return Site(
            name, own.timezone or usual.timezone, own.country or usual.country, subdivision, own.unit or usual.unit
        )

    def recipe(self, name: str) -> Recipe:
        return find_recipe(name, self.settings.recipes)

    def cleaning(self, site: str) -> CleaningRules:
        return self.site_settings(site).cleaning or self.settings.cleaning

    def instant(self, text: str) -> pd.Timestamp:
        """A typed date or time, which is local to the project unless it has an offset."""
        return local_time(text.strip(), self.settings.timezone).as_unit("us")

    @contextmanager
    def writing(self, wait_seconds: float = _WAIT_SECONDS) -> Iterator[None]:
        """One run at a time; re-entrant within a process. The system frees the lock of a killed run."""
        lock = FileLock(self.folder / ".run.lock", is_singleton=True, thread_local=False)
        try:
            lock.acquire(timeout=0)
        except Timeout:
            logging.getLogger(__name__).warning("Another run is writing to %s. Waiting for it.", self.folder)
            try:
                lock.acquire(timeout=wait_seconds)
            except Timeout:
                raise InputError(f"Another run is still writing to {self.folder}. Let it end, or stop it.") from None
        try:
            yield
        finally:
            lock.release()
