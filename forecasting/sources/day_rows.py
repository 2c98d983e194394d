"""Tables in which time runs across: a row for each day or each meter, and a column for each interval."""

import re
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from forecasting.sources.date_grammar import looks_like_clock, looks_like_date
from forecasting.sources.numbered_times import COUNTED, INTERVAL
from forecasting.sources.table import Table, as_text, chained
from forecasting.sources.time_columns import has_time_of_day, holds_dates

_FEWEST_INTERVALS = 23


def one_row_an_interval(table: Table, value_name: str) -> Table | None:
    """The same readings in a long table, or None for a table of another layout."""
    intervals = _interval_columns(table)
    if not intervals or any(holds_dates(table, name) and has_time_of_day(table, name) for name in table.names):
        return None
    stacked = chained([chunk for name in intervals for chunk in table.cells[name].chunks])
    day, interval = np.divmod(np.arange(len(stacked)), len(intervals))
    values = stacked.take(interval * len(table) + day)
    cells = table.without(*intervals).cells.take(day)
    cells = cells.append_column(INTERVAL, pa.array(list(intervals.values())).take(interval))
    long = replace(table, cells=cells.append_column(value_name, values), rows=table.rows[day])
    # Only a day on which the clock goes back fills the last columns.
    return long.keep(pc.not_equal(as_text(values), "").to_numpy())


def _interval_columns(table: Table) -> dict[str, str]:
    """Each column's heading as the file has it, where the autumn's repeated hour may repeat its headings too."""
    headings = {name: re.sub(r" #\d+$", "", name) for name in table.names if not name.startswith("column ")}
    clocks = {
        name: heading for name, heading in headings.items() if looks_like_clock(heading) or looks_like_date(heading)
    }
    if len(clocks) >= _FEWEST_INTERVALS:
        return clocks
    counts = {name: int(found[1]) for name, heading in headings.items() if (found := COUNTED.fullmatch(heading))}
    numbers = list(counts.values())
    if len(numbers) >= _FEWEST_INTERVALS and numbers[0] <= 100 and numbers == sorted(numbers) and numbers[-1] <= 2500:
        return {name: headings[name] for name in counts}
    return {}
