"""The values of the load columns, all in one unit."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from forecasting.sources.names import named
from forecasting.sources.numbers import Numbers, read_numbers, unit_factor
from forecasting.sources.table import Table, quoted
from forecasting.sources.units import conversion, electrical_unit, unit_in_header

UNIT_NAMES = "unit units uom einheit 单位"


def read_load_values(table: Table, loads: Sequence[str], decimal: str | None, unit: str | None) -> dict[str, Numbers]:
    """A unit may stand in the header, in the cells or in a column of its own.

    Values are converted to `unit`, or else to the first one met. A header's unit that measures something else
    yields to a stated `unit`, since exports do call energy per interval "kW".
    """
    is_stated, unit = unit is not None, unit and (electrical_unit(unit) or unit)
    columns = {}
    for name in loads:
        own = unit_in_header(name)
        if is_stated and own and unit and conversion(own, unit) is None:
            own = None
        numbers = read_numbers(table, name, decimal, own or unit)
        if unit is None and numbers.unit and not electrical_unit(numbers.unit):
            # 1.5k among plain numbers is not 1.5.
            position = int(np.argmax(table.text(name).to_pandas().str.contains(r"\d\s*[^\d\s.,]+\s*$")))
            cell = quoted(table.cell(name, position))
            raise table.error(f"{cell} in column {name!r} has an unknown unit. Correct it, or set --unit.", position)
        unit = unit or numbers.unit
        if own and unit and own != unit:
            numbers = replace(numbers, values=numbers.values * unit_factor(table, own, unit, 0), unit=unit)
        columns[name] = numbers
    if (unit_column := named(table, UNIT_NAMES)) and len(loads) == 1:
        columns[loads[0]] = _by_unit_column(table, unit_column, columns[loads[0]])
    return columns


def _by_unit_column(table: Table, name: str, numbers: Numbers) -> Numbers:
    labels = table.labels(name)
    units = [electrical_unit(label) for label in labels.categories]
    unit = numbers.unit or next(filter(None, map(electrical_unit, labels.dropna().unique())), None)
    if unit is None:
        return numbers
    for code, own in enumerate(units):
        # Reactive power is plainly not the load, but energy taken for power would be averaged and not summed.
        if own and own.removesuffix("h")[-1] == unit.removesuffix("h")[-1] and (labels.codes == code).any():
            unit_factor(table, own, unit, int(np.argmax(labels.codes == code)))
    # A historian's other tags, such as temperatures, keep their own units.
    factors = np.array([*(conversion(own or unit, unit) or 1.0 for own in units), 1.0])
    return replace(numbers, values=numbers.values * factors[labels.codes], unit=unit)
