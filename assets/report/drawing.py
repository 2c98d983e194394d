"""Chart geometry for inline SVG. Marks stretch with the page, while labels keep their size."""

from dataclasses import dataclass, field
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from forecasting.cleaning.runs import Runs

SIZE = 2000  # of the square that marks are drawn in, in whole numbers


@dataclass(frozen=True)
class Tick:
    percent: float
    label: str


@dataclass(frozen=True)
class Axis:
    low: float
    high: float
    ticks: tuple[Tick, ...] = ()

    @classmethod
    def labelled(cls, low: float, high: float, values: ArrayLike, labels: list[str]) -> Self:
        shares = (np.asarray(values) - low) / (high - low)
        ticks = zip(shares.round(4).tolist(), labels, strict=True)
        return cls(low, high, tuple(Tick(round(100 * share, 2), label) for share, label in ticks if 0 <= share <= 1))

    @classmethod
    def around(cls, *values: ArrayLike, suffix: str = "") -> Self:
        """Round numbers that span every finite value."""
        from matplotlib.ticker import MaxNLocator

        known = np.concatenate([np.asarray(part, dtype=float).ravel() for part in values])
        known = known[np.isfinite(known)]
        low, high = (known.min(), known.max()) if len(known) else (0, 1)
        ticks = MaxNLocator(5, steps=[1, 2, 2.5, 5, 10]).tick_values(
            low, high if high > low else low + max(abs(low), 1)
        )
        return cls.labelled(ticks[0], ticks[-1], ticks, [f"{tick:,.10g}{suffix}" for tick in ticks])

    @classmethod
    def between(cls, start: pd.Timestamp, end: pd.Timestamp, most_ticks: int) -> Self:
        """Labelled by the clock of `start`. Positions on it are `days`."""
        from matplotlib.dates import AutoDateLocator, ConciseDateFormatter, date2num

        locator = AutoDateLocator(start.tz, minticks=2, maxticks=most_ticks)
        formats = ["%Y", "%b", "%d %b", "%H:%M", "%H:%M", "%H:%M"]
        formatter = ConciseDateFormatter(
            locator, start.tz, formats, zero_formats=["%Y", "%Y", "%d %b", "%d %b", *formats[4:]]
        )
        ticks = locator.tick_values(start.to_pydatetime(), end.to_pydatetime())
        return cls.labelled(date2num(start), date2num(end), ticks, formatter.format_ticks(ticks))

    def share(self, values: ArrayLike) -> np.ndarray:
        return (np.asarray(values, dtype=float) - self.low) / (self.high - self.low)


def days(times: pd.Series | pd.DatetimeIndex) -> np.ndarray:
    from matplotlib.dates import date2num

    return date2num(pd.DatetimeIndex(times).tz_convert(None).to_numpy())


@dataclass(frozen=True)
class Drawing:
    """Each mark is a CSS class and an SVG path. A missing value breaks a line or a band."""

    x: Axis
    y: Axis
    marks: list[tuple[str, str]] = field(default_factory=list)

    def line(self, style: str, x: ArrayLike, y: ArrayLike) -> None:
        self.marks.append((f"line {style}", "".join(self._path(*run) for run in _runs(x, y))))

    def dots(self, style: str, x: ArrayLike, y: ArrayLike) -> None:
        points = (self._path([one], [other]) for xs, ys in _runs(x, y) for one, other in zip(xs, ys, strict=True))
        self.marks.append((f"line dots {style}", "".join(points)))

    def band(self, style: str, x: ArrayLike, low: ArrayLike, high: ArrayLike) -> None:
        outlines = (self._path([*xs, *xs[::-1]], [*lows, *highs[::-1]]) for xs, lows, highs in _runs(x, low, high))
        self.marks.append((f"area {style}", "".join(outlines)))

    def boxes(self, style: str, left: ArrayLike, right: ArrayLike, low: ArrayLike, high: ArrayLike) -> None:
        corners = zip(*np.broadcast_arrays(left, right, low, high), strict=True)
        outlines = (self._path([x0, x1, x1, x0], [y0, y0, y1, y1]) for x0, x1, y0, y1 in corners if y1 > y0)
        self.marks.append((f"area {style}", "".join(outlines)))

    def _path(self, x: ArrayLike, y: ArrayLike) -> str:
        """Relative moves keep it short, and the first, of no length, lets a lone point show."""
        points = np.rint(SIZE * np.column_stack([self.x.share(x), 1 - self.y.share(y)])).astype(int)
        moves = np.diff(points, axis=0, prepend=points[:1]).ravel().tolist()
        return f"M{points[0, 0]} {points[0, 1]}l{' '.join(map(str, moves))}".replace(" -", "-")


def _runs(*series: ArrayLike) -> list[np.ndarray]:
    """The stretches in which every series has a value, each as series x points."""
    values = np.array(np.broadcast_arrays(*series), dtype=float)
    runs = Runs.where(np.isfinite(values).all(axis=0))
    return [values[:, start:stop] for start, stop in zip(runs.starts, runs.stops, strict=True)]
