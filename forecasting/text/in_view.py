"""The record of which documents one forecast had in view, for the table `documents_in_view`."""

from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from forecasting.text.view import view_of
from forecasting.windows import Windows

if TYPE_CHECKING:
    from forecasting.text.reader import Reader


def documents_in_view(windows: Windows, reader: "Reader | None", lag: int = 0) -> list[dict[str, Any]]:
    """For a window of one origin: each document, the steps it bears on, and the largest change that it announces.

    The change is a share of the usual load, times its chance. It is None where the model has no reader.
    """
    view = view_of(windows, 0 if reader else lag)
    times, leads = windows.grid.targets(windows.origins[0])
    # The hour that autumn repeats has its leads out of order, and a model may have a lead more than the day.
    first = np.searchsorted(np.maximum.accumulate(leads), view.start)
    end = np.searchsorted(np.minimum.accumulate(leads[::-1])[::-1], view.stop)
    entries = pd.DataFrame(
        {"document": view.document, "first": first, "end": end, "change": reader.changes(view) if reader else 0.0}
    )[end > first]
    by_document = entries.sort_values("change", key=abs).groupby("document")
    spans = by_document.agg({"first": "min", "end": "max", "change": "last"})
    identifiers, ends = view.documents["document_id"].tolist(), windows.grid.ends(times)
    starts, ends = ([time.isoformat() for time in edge] for edge in (times, ends))
    return [
        {
            "document_id": identifiers[document],
            "bears_from": starts[first],
            "bears_until": ends[end - 1],
            "announced_change": round(change, 3) + 0.0 if reader else None,  # never -0
        }
        for document, first, end, change in spans.itertuples()
    ]
