"""Each meter keeps the unit in which it was first read, whatever later exports are in."""

import numpy as np
import pandas as pd

from assets.project import METER_UNITS
from assets.settings.sources import LoadSource
from dbt_like_sql.lake import Lake
from forecasting.errors import InputError
from forecasting.sources import LoadFile
from forecasting.sources.units import conversion

_SOURCES = "meter_unit_sources"


class MeterUnits:
    """Only the source that gave a meter its unit can correct it, through its settings."""

    def __init__(self, lake: Lake) -> None:
        self._lake = lake
        self._units: dict[str, str | None] = lake.bookmark(METER_UNITS) or {}
        self._sources: dict[str, str] = lake.bookmark(_SOURCES) or {}
        self._settled: set[str] = set()

    def converted(self, load: LoadFile, source: LoadSource, misread: bool) -> pd.DataFrame:
        """The file's readings, in their meters' units."""
        meters, unit = load.readings["site"].cat, load.reading.unit
        origin = source.database.source if source.database else ", ".join(source.files)
        factors, changed = np.ones(len(meters.categories)), []
        for position, meter in enumerate(meters.categories):
            stored = self._units.get(meter)
            factor = conversion(unit, stored) if unit and stored else 1.0
            may_correct = self._sources.get(meter) == origin and meter not in self._settled
            if not stored or (may_correct and (misread or (factor is None and source.unit))):
                changed.append(meter)
            elif factor is None:
                raise InputError(
                    f"{load.source}: {meter!r} is in {unit} here, and in {stored} on record. "
                    "Export it as before, or give it another name, an alias and a multiplier."
                )
            else:
                factors[position] = factor
        self._units |= dict.fromkeys(changed, unit)
        self._sources |= dict.fromkeys(changed, origin)
        self._settled.update(changed)
        if (factors == 1).all():
            return load.readings
        return load.readings.assign(reading=load.readings["reading"] * factors[meters.codes])

    def save(self, forget_unused: bool) -> None:
        meters = list(self._units)
        if forget_unused:
            meters = self._lake.query_arrow("select distinct meter from raw_scada order by 1")["meter"].to_pylist()
        self._lake.set_bookmark(METER_UNITS, {meter: self._units[meter] for meter in meters})
        self._lake.set_bookmark(_SOURCES, {meter: self._sources[meter] for meter in meters})
