"""A real series, and the blocks of origins on which it is scored."""

import tomllib
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from forecasting.sources import Reading, read_load


@dataclass(frozen=True)
class Case:
    name: str
    file: Path
    timezone: str
    blocks: list[str]
    load: str = "load"
    site: str | None = None
    country: str | None = None
    subdivision: str | None = None
    known: tuple[str, ...] = ()
    horizon: str = "24h"
    days: int = 14

    def backtest_arguments(self, block: str) -> list[str]:
        names = ("timezone", "load", "site", "country", "subdivision", "horizon", "days")
        options = {name: getattr(self, name) for name in names} | {"known": ",".join(self.known), "start": block}
        return [str(self.file), *(f"--{name}={value}" for name, value in options.items() if value)]

    def read(self) -> pd.DataFrame:
        """The load as published, uncleaned, and the known inputs, by site and time."""
        file = read_load(
            self.file, Reading.of(timezone=self.timezone, load=self.load, site=self.site, known=self.known)
        )
        inputs = file.inputs.astype({"site": str, "name": str}).pivot(
            index=["site", "time"], columns="name", values="value"
        )
        load = file.readings.astype({"site": str}).set_index(["site", "time"])["reading"].to_frame("load")
        return (load.join(inputs[list(self.known)], how="outer") if self.known else load).sort_index()


def read_cases(folder: Path) -> dict[str, Case]:
    """Files are found by name, anywhere under the folder."""
    table = tomllib.loads(Path(__file__).with_name("accuracy_cases.toml").read_text(encoding="utf-8"))
    cases = {}
    for name, entry in table.items():
        entry = table.get(entry.pop("like", None), {}) | entry
        if file := next(folder.rglob(entry["file"]), None):
            cases[name] = Case(name, **entry | {"file": file})
    return cases
