"""Text as columns of the feature table: the change of load that the documents in view announce."""

from dataclasses import dataclass

import numpy as np
from threadpoolctl import threadpool_limits

from forecasting.features.input_columns import INPUT_GROUP
from forecasting.features.layout import TEXT
from forecasting.features.load_columns import ANALOGUE_LEVELS
from forecasting.features.table import Columns, Table, finite
from forecasting.models.linear import Linear
from forecasting.models.member import Samples
from forecasting.text.spans import Spans
from forecasting.text.view import View, period_steps, view_of
from forecasting.text.vocabulary import Vocabulary
from forecasting.text.warning import Lesson, MoveWarning, chance_of, learn_warning
from forecasting.windows import Windows

_SHARPNESS = 5  # short of a step, since the chances are estimates

Pressures = list[tuple[float, np.ndarray]]
"""For each warning, its full move and (P,) what each entry of a view adds to its chance."""


@dataclass(frozen=True)
class Reader:
    """At most one warning of less load and one of more. Without any, its columns are zero."""

    vocabulary: Vocabulary
    warnings: tuple[MoveWarning, ...]

    def pressures(self, view: View) -> Pressures:
        if not self.warnings or view.documents.empty:
            return []
        vectors = self.vocabulary.vectors(view.documents)
        return [(warning.move, warning.pressures(vectors, view)) for warning in self.warnings]

    def changes(self, view: View) -> np.ndarray:
        """(P,) the change that each entry would announce on its own, as a share of the usual load."""
        return sum((move * chance_of(added) for move, added in self.pressures(view)), np.zeros(len(view.age)))

    def columns(self, windows: Windows, table: Table) -> Columns:
        view = view_of(windows)
        return _columns(table, Spans.of(view, *table.baseline.shape), self.pressures(view))


_NOTHING_LEARNED = Reader(Vocabulary((), 1.0), ())


def learn_to_read(windows: Windows, table: Table) -> tuple[Reader, Columns]:
    """The reader, and columns for these training origins from fits that did not see their targets."""
    view = view_of(windows)
    spans = Spans.of(view, *table.baseline.shape)
    if view.documents.empty:
        return _NOTHING_LEARNED, _columns(table, spans, [])

    # Words get credit only for what the load's own past, the calendar and the other inputs leave unexplained.
    samples = Samples(windows, table, (), None, (0.5,))
    foretold = Linear().fit(samples, seed=0).unseen[..., 0]
    surprise = table.gap(windows.target) - table.gap(foretold)
    size = _size(table) * ~np.isnan(surprise)
    change = spans.sums(np.nan_to_num(surprise) * size) / np.maximum(spans.sums(size**2), 1e-9)
    # Errors persist, so part of a day tells more than its share.
    weight = np.sqrt(spans.sums(size > 0) / period_steps(windows.grid))

    vocabulary, vectors = Vocabulary.fit(view.documents)
    lesson = Lesson(vectors, view, spans, change, weight, samples.overlap)
    # The search makes thousands of small products in SciPy's own BLAS, where waking threads outlasts the work.
    with threadpool_limits(1, "blas"):
        learned = [found for direction in (-1, 1) if (found := learn_warning(lesson, direction))]
    reader = Reader(vocabulary, tuple(warning for warning, _ in learned)) if learned else _NOTHING_LEARNED
    return reader, _columns(table, spans, [(warning.move, unseen) for warning, unseen in learned])


def _size(table: Table) -> np.ndarray:
    """(N, H) the usual load in units of the gap. It stays above zero for a net load that does not."""
    return np.hypot(table.baseline / table.scale, 1)


def _quantile(move: float, pressure: np.ndarray, level: float) -> np.ndarray:
    """The quantile of a move that comes whole or not at all: a fall of chance 0.2 lowers q10, and not the median."""
    chance, needed = chance_of(pressure), level if move < 0 else 1 - level
    above, below = (chance * (1 - needed)) ** _SHARPNESS, ((1 - chance) * needed) ** _SHARPNESS
    return move * np.round(above / (above + below), 2)


def _columns(table: Table, spans: Spans, pressures: Pressures) -> Columns:
    changes = {level: np.zeros(spans.shape) for level in ANALOGUE_LEVELS}
    for move, by_entry in pressures:
        for level, change in changes.items():
            change += spans.to_table(_quantile(move, spans.add_up(by_entry), level))
    size, median = _size(table), changes[0.5]
    columns = {
        "change": median * size,
        "share": median,
        "flattening": median * table.columns["profile/above level"],
        # Earlier shutdowns pull the usual load down, and the analogues' median shows by how much.
        "of analogues": median * table.columns["spread/analogue q50"],
    }
    doubts = {f"doubt q{100 * level:.0f}": (change - median) * size for level, change in changes.items()}
    return finite(INPUT_GROUP + TEXT, columns | doubts)
