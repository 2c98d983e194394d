"""Everything on record about one site, each row with the time at which it became available."""

from dataclasses import dataclass, field, replace
from typing import Self

import pandas as pd

from forecasting.cleaning import CleaningRules
from forecasting.site import Site

INSTANT = "datetime64[us, UTC]"
READINGS = {"time": INSTANT, "reading": "float64", "flagged": "bool", "available_at": INSTANT}
INPUTS = {"name": "str", "time": INSTANT, "value": "float64", "known": "bool", "available_at": INSTANT}
DOCUMENTS = {
    "document_id": "str",
    "published_at": INSTANT,
    "available_at": INSTANT,
    "text": "str",
    "category": "str",
    "effective_from": INSTANT,
    "effective_to": INSTANT,
}


def empty_frame(columns: dict[str, str]) -> pd.DataFrame:
    return pd.DataFrame({name: pd.Series(dtype=dtype) for name, dtype in columns.items()})


@dataclass(frozen=True)
class History:
    """Uncleaned records, in any order. Times mark the start of an interval.

    A reading or input may have several versions of one time; the latest available one counts.
    `reading` is in the site's unit, after any meter multiplier. `flagged` means that the source, or an
    excluded period, marks it as bad. An input is `known` ahead or only observed, and an empty
    `available_at` means that it was always there. `companions` are the sites that a joint recipe also learns.
    A project's documents also have `withdrawn_at`, from when an edited or cancelled one bears on no forecast.
    """

    site: Site
    readings: pd.DataFrame
    inputs: pd.DataFrame = field(default_factory=lambda: empty_frame(INPUTS))
    documents: pd.DataFrame = field(default_factory=lambda: empty_frame(DOCUMENTS))
    cleaning: CleaningRules = field(default_factory=CleaningRules)
    companions: tuple["History", ...] = ()

    def seen_from(self, origin: pd.Timestamp, as_of: pd.Timestamp) -> Self:
        """What had arrived by `as_of`, without any measurement from `origin` on."""
        readings, inputs, documents = self.readings, self.inputs, self.documents
        return replace(
            self,
            readings=readings[(readings["time"] < origin) & (readings["available_at"] <= as_of)],
            inputs=inputs[(inputs["known"] | (inputs["time"] < origin)) & ~(inputs["available_at"] > as_of)],
            documents=documents[(documents["published_at"] <= as_of) & (documents["available_at"] <= as_of)],
            companions=tuple(companion.seen_from(origin, as_of) for companion in self.companions),
        )
