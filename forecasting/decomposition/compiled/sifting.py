"""The one sifting routine of the EMD family. Its ends, splines and stopping rule are PyEMD's defaults."""

import numba
import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Positions = NDArray[np.int64]
Index = int | np.int64  # constants are passed as np.int64, or numba compiles the callee again for each value

MAX_SIFTS = 999
MIRRORED = 4  # turning points reflected beyond each end: two for each envelope
LEAST_RANGE, LEAST_TOTAL, LEAST_ENERGY = 1e-3, 5e-3, 1e-10
SETTLED_ENERGY, SETTLED_VARIANCE, SETTLED_POINTWISE = 0.2, 1e-3, 0.2

compiled = numba.njit(error_model="numpy")


def fastest_modes(rows: Floats, keep_single_swing: bool = True) -> Floats:
    """The first intrinsic mode of each row, or zeros for a row that no longer oscillates.

    A mode can settle with under three turning points. PyEMD keeps it in EMD, and counts it as residue in CEEMDAN.
    """
    modes = np.array(rows, order="C")
    modes[(np.ptp(rows, axis=1) < LEAST_RANGE) | (np.abs(rows).sum(axis=1) < LEAST_TOTAL)] = 0
    room = rows.shape[1] + 2 * MIRRORED
    _sift_rows(modes, keep_single_swing, np.empty(room, np.int64), np.empty(room, np.int64), np.empty((4, room)))
    return modes


@numba.njit(cache=True, nogil=True, error_model="numpy")
def _sift_rows(rows: Floats, keep_single_swing: bool, turns: Positions, knots: Positions, scratch: Floats) -> None:
    heights, slopes, pivots, mean = scratch[0], scratch[1], scratch[2], scratch[3]
    for row in range(len(rows)):
        mode = rows[row]
        count, settled = _find_turns(mode, turns), False
        for _ in range(MAX_SIFTS):
            if settled or count < 3:
                break
            for i in range(len(mode)):
                mean[i] = 0.0
            straddles_zero = True
            for first in range(1, 3):
                size = _place_knots(mode, turns, count, first, knots, heights)
                side = 1.0 if mode[turns[first]] > mode[turns[first + 1]] else -1.0
                for i in range(size):
                    straddles_zero &= side * heights[i] >= 0
                _solve_slopes(knots, heights, size, slopes, pivots)
                _add_half_spline(knots, heights, slopes, size, mean, len(mode))
            for i in range(len(mode)):
                mode[i] -= mean[i]
            count = _find_turns(mode, turns)
            settled = straddles_zero and abs(count - _zero_crossings(mode)) < 2 and _has_settled(mode, mean)
        if count < 3 and not (settled and keep_single_swing):
            for i in range(len(mode)):
                mode[i] = 0.0


@compiled
def _find_turns(series: Floats, turns: Positions) -> int:
    """Put the alternating maxima and minima in turns[1:], between the two end points, and return their number."""
    count, direction, level_since = 0, 0, 0
    for i in range(len(series) - 1):
        change = series[i + 1] - series[i]
        if change != 0:
            middle = (level_since + i) >> 1
            turns[count + 1] = middle + (middle & (level_since + i) & 1)  # a flat top's middle, rounded to even
            heading = 1 if change > 0 else -1
            count += heading == -direction  # without a branch, which noise would mispredict half the time
            direction, level_since = heading, i + 1
    turns[0], turns[count + 1] = 0, len(series) - 1
    return count


@compiled
def _mirror(series: Floats, turns: Positions, count: int, end: Index, inward: Index) -> tuple[int, int]:
    """For the end at turns[end]: the position to reflect about, and how many turns inward the reflected ones start."""
    edge, nearest, second = turns[end], turns[end + inward], turns[end + 2 * inward]
    if (series[edge] - series[second]) * (series[nearest] - series[second]) <= 0:
        return edge, 0  # the end point overshoots, so it is a turning point itself
    shorter_reach = turns[end + (MIRRORED if count > MIRRORED else count - 1) * inward]
    if (2 * nearest - shorter_reach - edge) * inward > 0:
        return edge, 1  # reflected about the nearest turn, an envelope would stop short of the end
    return nearest, 2


@compiled
def _place_knots(series: Floats, turns: Positions, count: int, first: int, knots: Positions, heights: Floats) -> int:
    """Every other turn from `first`, with reflections beyond both ends. Returns the number of knots."""
    size = 0
    axis, start = _mirror(series, turns, count, np.int64(0), np.int64(1))
    for turn in range(start + MIRRORED - 1, start - 1, -1):
        if turn <= count and (turn - first) & 1 == 0:
            knots[size], heights[size] = 2 * axis - turns[turn], series[turns[turn]]
            size += 1
    for turn in range(first, count + 1, 2):
        knots[size], heights[size] = turns[turn], series[turns[turn]]
        size += 1
    axis, start = _mirror(series, turns, count, count + 1, np.int64(-1))
    for turn in range(count + 1 - start, count + 1 - start - MIRRORED, -1):
        if turn >= 1 and (turn - first) & 1 == 0:
            knots[size], heights[size] = 2 * axis - turns[turn], series[turns[turn]]
            size += 1
    return size


@compiled
def _solve_slopes(knots: Positions, heights: Floats, size: int, slopes: Floats, pivots: Floats) -> None:
    """A cubic spline's slopes by tridiagonal elimination: not-a-knot ends, or natural ones for three knots."""
    left, right = knots[1] - knots[0], knots[2] - knots[1]
    rise_left, rise_right = (heights[1] - heights[0]) / left, (heights[2] - heights[1]) / right
    if size == 3:
        pivots[0], slopes[0] = 0.5, 1.5 * rise_left
    else:
        pivots[0] = (left + right) / right
        slopes[0] = ((3 * left + 2 * right) * right * rise_left + left * left * rise_right) / ((left + right) * right)
    right, rise_right = left, rise_left
    for i in range(1, size - 1):
        left, rise_left = right, rise_right
        right = knots[i + 1] - knots[i]
        rise_right = (heights[i + 1] - heights[i]) / right
        scale = 1 / (2 * (left + right) - right * pivots[i - 1])
        pivots[i] = left * scale
        slopes[i] = (3 * (right * rise_left + left * rise_right) - right * slopes[i - 1]) * scale
    if size == 3:
        slopes[2] = (3 * rise_right - slopes[1]) / (2 - pivots[1])
    else:
        both = left + right
        target = (right * right * rise_left + (2 * both + right) * left * rise_right) / both
        slopes[size - 1] = (target - both * slopes[size - 2]) / (left - both * pivots[size - 2])
    for i in range(size - 2, -1, -1):
        slopes[i] -= pivots[i] * slopes[i + 1]


@compiled
def _add_half_spline(knots: Positions, heights: Floats, slopes: Floats, size: int, mean: Floats, length: int) -> None:
    for i in range(size - 1):
        start, stop, height, slope = knots[i], knots[i + 1], heights[i], slopes[i]
        per_point = 1 / (stop - start)
        rise = (heights[i + 1] - height) * per_point
        bend = (slope + slopes[i + 1] - 2 * rise) * per_point
        square, cube = (rise - slope) * per_point - bend, bend * per_point
        for point in range(start if start > 0 else 0, stop if stop < length - 1 else length - 1):
            offset = point - start
            mean[np.uint64(point)] += 0.5 * (((cube * offset + square) * offset + slope) * offset + height)
        if start < length - 1 <= stop:  # the last point may be the last knot, which starts no interval
            offset = length - 1 - start
            mean[length - 1] += 0.5 * (((cube * offset + square) * offset + slope) * offset + height)


@compiled
def _zero_crossings(series: Floats) -> int:
    """Changes of sign, a run of zeros counting as one."""
    crossings = 1 if series[0] == 0 else 0
    for i in range(len(series) - 1):
        crossings += (series[i] * series[i + 1] < 0) | ((series[i + 1] == 0) & (series[i] != 0))
    return crossings


@compiled
def _has_settled(mode: Floats, removed: Floats) -> bool:
    """Whether the last sift changed little, by any one of three measures."""
    change = energy = energy_before = pointwise = 0.0
    low, high = np.inf, -np.inf
    for i in range(len(mode)):
        before, ratio = mode[i] + removed[i], removed[i] / mode[i]
        change += removed[i] * removed[i]
        energy += mode[i] * mode[i]
        energy_before += before * before
        pointwise += ratio * ratio
        low, high = before if before < low else low, before if before > high else high
    return energy >= LEAST_ENERGY and (
        change < SETTLED_ENERGY * energy_before
        or change < SETTLED_VARIANCE * (high - low)
        or pointwise < SETTLED_POINTWISE
    )
