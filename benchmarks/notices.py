"""A simulated plant whose shutdowns are announced the day before, without dates, among notices that do not matter.

No sentence appears twice, and the test period brings phrases that training never saw.
"""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy.signal import lfilter

from benchmarks.notice_wordings import STEELWORKS, Wording
from forecasting.history import DOCUMENTS, READINGS, History
from forecasting.site import Site

SITE = Site("simulated-plant", "Asia/Shanghai")
_NOTICES_A_DAY = 3


@dataclass(frozen=True)
class Simulation:
    history: History
    cutoff: pd.Timestamp
    test_origins: pd.DatetimeIndex
    shutdowns: pd.DatetimeIndex

    def without_text(self) -> History:
        return replace(self.history, documents=self.history.documents.iloc[:0])

    def shuffled(self) -> History:
        documents = self.history.documents
        texts = np.random.default_rng(0).permutation(documents["text"].to_numpy())
        return replace(self.history, documents=documents.assign(text=pd.array(texts, "str")))


def simulate(
    seed: int, wording: Wording = STEELWORKS, train_days: int = 365, test_days: int = 120, new_phrases: float = 1 / 3
) -> Simulation:
    """`new_phrases` is the chance that a phrase in the test period is one that training never saw."""
    random, days = np.random.default_rng(seed), train_days + test_days
    shut = np.append(False, random.random(days - 1) < 1 / 8)
    times = pd.date_range(wording.first_day, periods=24 * days, freq="h", tz=SITE.timezone)
    working = np.where(times.day_of_week < 5, 1, 0.6) * np.exp(-(((times.hour.to_numpy() - 13) / 6) ** 4))
    drift = lfilter([0.04 * np.sqrt(1 - 0.98**2)], [1, -0.98], random.standard_normal(len(times)))
    load = np.where(np.repeat(shut, 24), 15, 55 + 45 * working) * (1 + drift + random.normal(0, 0.03, len(times)))
    readings = pd.DataFrame(
        {"time": times, "reading": load, "flagged": False, "available_at": times + pd.Timedelta(hours=1)}
    )

    texts: dict[str, pd.Timestamp] = {}
    for day in range(days - 1):
        # An announcement takes an irrelevant notice's place, so that the number of notices tells nothing.
        for index in range(1 + random.poisson(_NOTICES_A_DAY - 1)):
            announces = shut[day + 1] and not index
            while (text := wording.compose(random, announces, new_phrases * (day + 1 >= train_days))) in texts:
                pass
            texts[text] = times[24 * day] + pd.Timedelta(minutes=int(random.integers(7 * 60, 20 * 60)))
    published = list(texts.values())
    documents = pd.DataFrame(
        {"document_id": range(len(texts)), "published_at": published, "available_at": published, "text": list(texts)}
    )
    none = pd.Series(pd.NaT, documents.index, DOCUMENTS["effective_from"])
    documents = documents.assign(category=None, effective_from=none, effective_to=none)
    midnights = times[::24].tz_convert("UTC").as_unit("us")
    history = History(SITE, readings.astype(READINGS), documents=documents.astype(DOCUMENTS))
    return Simulation(history, midnights[train_days], midnights[train_days:], midnights[shut])
