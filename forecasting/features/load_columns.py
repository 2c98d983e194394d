"""What the load's own past says about each target."""

import numpy as np

from forecasting.features.profiles import Profiles, mean_of, moving_mean, or_else, row_quantiles
from forecasting.features.table import Columns, Table, finite
from forecasting.windows import Windows

_ANALOGUES, _DAY_PARTS = 10, 8
ANALOGUE_LEVELS = np.array([0.1, 0.3, 0.5, 0.7, 0.9])


def load_table(profiles: Profiles, typical_scale: float) -> Table:
    """`typical_scale` keeps the scale sane for a plant that was shut for a whole window."""
    windows = profiles.windows
    load, lookback, seen = profiles.load, windows.lookback, windows.seen
    level = or_else(mean_of(load), _last_reading(profiles))
    scale = np.hypot(np.nan_to_num(_variation(profiles)), np.float32(0.3 * typical_scale))
    usual = or_else(profiles.usual(load, profiles.weights), level)
    deviation = (load - usual[:, :lookback]) / scale
    baseline = usual[:, lookback:]
    if not windows.grid.has_days:
        # Earlier years give the shape, but the level has moved on since.
        baseline = baseline + scale * np.nan_to_num(mean_of(deviation[:, seen - 3 : seen]))
    table = Table(baseline, scale, {})
    return table.extended(
        finite("recent deviation", recent_means(profiles, deviation))
        | finite("carried deviation", _carried(profiles, table, deviation, usual))
        | finite("earlier days", _earlier_days(profiles, table, deviation))
        | finite("profile", _shapes(profiles, table, level))
        | finite("spread", _spreads(profiles, table, deviation))
    )


def _variation(profiles: Profiles) -> np.ndarray:
    """(N, 1) around each week's own mean, so that a change of level does not inflate the scale for six weeks."""
    load, grid, seen = profiles.load, profiles.windows.grid, profiles.windows.seen
    span = grid.season if grid.is_intraday else seen  # a week of daily steps is too few values
    weeks = load[:, seen % span : seen].reshape(len(load), -1, span)
    return mean_of(np.abs(weeks - mean_of(weeks)).reshape(len(load), -1))


def recent_means(profiles: Profiles, deviation: np.ndarray) -> Columns:
    """Means over ever longer spans up to the newest reading. A span without readings takes the next longer one."""
    grid, seen = profiles.windows.grid, profiles.windows.seen
    spans = (
        [grid.steps_in(hours) for hours in (0, 0.5, 1, 3, 6, 12, 24, 48, 168)]
        if grid.is_intraday
        else [1, 2, 3, 7, 14, 28]
    )
    columns, longer = {}, np.zeros((len(deviation), 1), np.float32)
    for span in sorted(set(spans), reverse=True):
        longer = columns[f"last {span} steps"] = or_else(mean_of(deviation[:, seen - span : seen]), longer)
    return columns


def _carried(profiles: Profiles, table: Table, deviation: np.ndarray, usual: np.ndarray) -> Columns:
    """Recent deviations as they may last: fading with the lead, or in proportion to the usual load."""
    windows = profiles.windows
    grid, seen = windows.grid, windows.seen
    if not grid.is_intraday:
        return {}
    hours = (windows.blind + np.arange(1, windows.horizon + 1)) * grid.step.minutes / 60
    columns = {}
    for span, fade in ((0, 0.7), (0.5, 3), (2, 10)):
        recent = mean_of(deviation[:, seen - grid.steps_in(span) : seen])
        columns[f"fading over {fade} h"] = recent * np.exp(-hours / fade)
    for span in (3, 24):
        newest = slice(seen - grid.steps_in(span), seen)
        share = mean_of(deviation[:, newest]) / (mean_of(np.abs(usual[:, newest])) + 0.3 * table.scale)
        columns[f"in proportion over {span} h"] = share * (table.baseline - mean_of(table.baseline))
    return columns


def _last_reading(profiles: Profiles) -> np.ndarray:
    windows = profiles.windows
    load = windows.timeline.load
    newest = np.maximum.accumulate(np.where(np.isnan(load), 0, np.arange(len(load))))
    return np.nan_to_num(load[newest.take(windows.first - windows.blind - 1 - windows.timeline.start, mode="clip")])[
        :, None
    ]


def _earlier_days(profiles: Profiles, table: Table, deviation: np.ndarray) -> Columns:
    windows = profiles.windows
    grid, load = windows.grid, profiles.load
    columns = {
        "latest": table.gap(load[:, profiles.latest_like()]),
        "second latest": table.gap(load[:, profiles.latest_like(2)]),
        "a season ago": table.gap(load[:, profiles.latest_like(period=grid.season)]),
        "newest reading": table.gap(load[:, windows.seen - 1 : windows.seen]),
    }
    start = max(0, windows.seen - grid.season - grid.cycle)
    around = moving_mean(deviation[:, start:], *[grid.steps_in(1.5) * (grid.cycle > 1)] * 2)
    for name, lagged in (
        ("latest", profiles.latest_like()),
        ("second latest", profiles.latest_like(2)),
        ("season", profiles.latest_like(period=grid.season)),
    ):
        columns[f"{name} deviation"] = around[:, lagged - start]
    if grid.is_intraday:
        parts = np.array_split(deviation[:, windows.seen - grid.cycle : windows.seen], min(_DAY_PARTS, grid.cycle), 1)
        columns |= {f"part {index} of the last day": mean_of(part) for index, part in enumerate(parts[1:-1], 1)}
    if grid.has_days:
        columns["a year ago"] = _year_ago(profiles) * table.baseline / table.scale
    if grid.cycle == 1:
        columns["last year's course"] = _last_years_course(windows) * table.baseline / table.scale
    return columns


def _last_years_course(windows: Windows) -> np.ndarray:
    """For daily steps: the relative change, a year ago, from the fortnight before the origin to that of the target."""
    before = mean_of(windows.load_at(np.arange(-14, 0) - windows.blind - 364))
    then = moving_mean(windows.load_at(np.arange(-7, windows.horizon + 7) - 364), 7, 7)[:, 7:-7]
    return np.clip(_relative_change(before, then), -0.4, 0.4)


def _relative_change(before: np.ndarray, then: np.ndarray) -> np.ndarray:
    return (then - before) / np.maximum(np.maximum(np.abs(before), np.abs(then)), np.finfo(np.float32).tiny)


def _year_ago(profiles: Profiles) -> np.ndarray:
    """Near a holiday: how the load changed last year, from the week before the origin to the target."""
    windows, days, period = profiles.windows, profiles.days, profiles.period
    near = np.minimum(days.since_holiday, days.until_holiday)[:, profiles.target_cycle] <= 3
    offsets = np.arange(windows.horizon) - period * days.year_ago[:, profiles.target_cycle]
    then = windows.load_at(offsets)
    before = row_quantiles(
        np.stack([windows.load_at(offsets - back * period) for back in range(2, 12)], -1), np.array([0.6])
    )[..., 0]
    return near * moving_mean(_relative_change(before, then), *[windows.grid.steps_in(1) * (period > 1)] * 2)


def _shapes(profiles: Profiles, table: Table, level: np.ndarray) -> Columns:
    windows = profiles.windows
    mixes = {
        "latest of the kind": (profiles.same_kind, 0.7),
        "slow": (profiles.same_kind, 21),
        "all days": (profiles.every_cycle, 4),
    }
    if windows.grid.has_days:
        mixes["weekday"] = (profiles.same_weekday, 21)
    columns = {
        name: table.gap(profiles.usual(profiles.load, profiles.fade(*mix), windows.lookback))
        for name, mix in mixes.items()
    }
    columns["above level"] = (table.baseline - level) / table.scale
    if windows.grid.is_intraday:
        columns["smoothed"] = table.gap(moving_mean(table.baseline, *[windows.grid.steps_in(0.5)] * 2))
        columns["ramp"] = (table.baseline - moving_mean(table.baseline, windows.grid.steps_in(2))) / table.scale
    return columns


def _spreads(profiles: Profiles, table: Table, deviation: np.ndarray) -> Columns:
    windows = profiles.windows
    grid, seen, size = windows.grid, windows.seen, np.abs(deviation)
    around = [grid.steps_in(1) * (grid.cycle > 1)] * 2
    columns = {
        name: moving_mean(profiles.usual(size, profiles.fade(likeness, half_life), windows.lookback), *around)
        for name, likeness, half_life in (("of the kind", profiles.same_kind, 14), ("lately", profiles.every_cycle, 3))
    }
    day = grid.cycle if grid.is_intraday else 3
    columns["last day"] = mean_of(size[:, seen - day : seen])
    columns["roughness"] = mean_of(np.abs(np.diff(deviation[:, seen - day : seen])))

    weights = profiles.fade(profiles.same_kind, 7)
    nearest = np.argsort(-weights, axis=-1, kind="stable")[:, profiles.target_cycle, :_ANALOGUES]
    steps = (windows.lookback + np.arange(windows.horizon)) % profiles.period
    analogues = profiles.fold(profiles.load)[np.arange(len(windows))[:, None, None], nearest, steps[:, None]]
    quantiles = row_quantiles(analogues, ANALOGUE_LEVELS)
    return columns | {
        f"analogue q{100 * level:.0f}": table.gap(quantiles[..., index]) for index, level in enumerate(ANALOGUE_LEVELS)
    }
