"""The first stage: every training origin before a cut-off, with its feature table. All recipes share it."""

import hashlib
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from forecasting.blas import on_one_thread
from forecasting.errors import TooLittleHistoryError
from forecasting.features.layout import Layout
from forecasting.features.table import Table
from forecasting.history import History
from forecasting.timeline import Timeline, lay_out
from forecasting.track import Track, local_text
from forecasting.windows import Windows

_MIN_ORIGINS, _MAX_ORIGINS, _MAX_ROWS = 10, 1_100, 220_000


@dataclass(frozen=True)
class Features:
    windows: Windows
    layout: Layout
    table: Table

    @property
    def fingerprint(self) -> str:
        """Changes when the training data does."""
        digest = hashlib.sha256(self.windows.timeline.load.tobytes() + self.windows.first.tobytes())
        for source in self.windows.timeline.inputs:
            digest.update(source.name.encode() + source.values_before(self.windows.timeline.origin).tobytes())
        digest.update("".join(self.windows.timeline.documents["document_id"]).encode())
        return digest.hexdigest()[:16]


@on_one_thread
def build_features(history: History, track: Track, cutoff: pd.Timestamp) -> Features:
    timeline = lay_out(history, track, cutoff, cutoff)
    windows, layout = Windows(timeline, _training_origins(timeline)), Layout.of(timeline)
    table = layout.table(windows)
    if len(timeline.documents):
        from forecasting.text.reader import learn_to_read

        reader, columns = learn_to_read(windows, table)
        layout, table = replace(layout, reader=reader), table.extended(columns)
    return Features(windows, layout, table)


def _training_origins(timeline: Timeline) -> pd.DatetimeIndex:
    grid = timeline.grid
    warm_up = grid.season if grid.has_days else min(grid.season, len(timeline.load) // 3)
    earliest = grid.starts(np.array([timeline.start + warm_up]))[0]
    origins = grid.track.origins(earliest, timeline.origin, grid.timezone)[-2 * _MAX_ORIGINS :]
    if len(origins):
        candidates = Windows(timeline, origins)
        newest = candidates.load_at(-candidates.blind - np.arange(1, max(grid.cycle * grid.has_days, 3) + 1))
        origins = origins[~np.isnan(candidates.target).all(axis=1) & ~np.isnan(newest).all(axis=1)][-_MAX_ORIGINS:]
    if len(origins) < _MIN_ORIGINS:
        needed = f"{7 + _MIN_ORIGINS} days" if grid.has_days else f"{3 * _MIN_ORIGINS // 2} steps of {grid.track.step}"
        raise TooLittleHistoryError(
            f"Site {timeline.site.name!r} has too little history before {local_text(timeline.origin, grid.timezone)} "
            f"to train on: a model needs about {needed} of good readings. Add older data, or start later."
        )
    # Long horizons overlap, so every few origins will do. A stride of a week would see one weekday only.
    stride = -(-len(origins) * grid.horizon // _MAX_ROWS)
    return origins[:: -(stride + (stride % 7 == 0))][::-1]
