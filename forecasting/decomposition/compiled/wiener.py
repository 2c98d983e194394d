"""VMD's alternating Wiener filters, on cosine coefficients."""

import numba
import numpy as np
from numpy.typing import NDArray

TOLERANCE = 1e-7
MAX_SWEEPS = 498  # the iterate vmdpy returns when it does not converge
BLOCK = 64  # rows are padded with zeros to whole unrolled vector loops
CACHE_LINE = 64


def filter_modes(spectra: NDArray[np.float64], modes: int, alpha: float) -> NDArray[np.float32]:
    """Windows x frequencies of unnormalised DCT-II coefficients -> windows x modes x frequencies."""
    windows, length = spectra.shape
    # One allocation fixes the rows' distances, so the compiler's overlap checks always pick the same summation order.
    work = _aligned_zeros((windows, modes + 2, -(-length // BLOCK) * BLOCK))
    work[:, modes, :length] = spectra
    work[:, modes + 1, :length] = np.arange(length) / (2 * length)
    centres = np.tile(np.arange(modes) / (2 * modes), (windows, 1))
    _sweep_until_settled(work, centres, np.float32(alpha), TOLERANCE * 2 * length)
    return work[:, :modes, :length]


def _aligned_zeros(shape: tuple[int, int, int]) -> NDArray[np.float32]:
    size = 4 * shape[0] * shape[1] * shape[2]
    memory = np.zeros(size + CACHE_LINE, np.uint8)
    start = -memory.ctypes.data % CACHE_LINE
    return memory[start : start + size].view(np.float32).reshape(shape)


@numba.njit(cache=True, nogil=True, error_model="numpy", fastmath={"reassoc", "contract", "nsz"})
def _sweep_until_settled(
    work: NDArray[np.float32], centres: NDArray[np.float64], alpha: np.float32, tolerance: float
) -> None:
    """Each window's rows are its modes, then the part of the spectrum no mode holds, then the frequencies."""
    modes = centres.shape[1]
    for window in range(len(work)):
        unclaimed, frequencies = work[window, modes], work[window, modes + 1]
        for _ in range(MAX_SWEEPS):
            change = 0.0
            for k in range(modes):
                mode, centre = work[window, k], np.float32(centres[window, k])
                energy = moment = moved = np.float32(0)
                for i in range(len(mode)):
                    offset = frequencies[i] - centre
                    available = unclaimed[i] + mode[i]
                    claimed = available / (np.float32(1) + alpha * offset * offset)
                    step = claimed - mode[i]
                    mode[i] = claimed
                    unclaimed[i] = available - claimed
                    power = claimed * claimed
                    energy += power
                    moment += power * offset  # about the old centre, where single precision loses least
                    moved += step * step
                if energy > 0:
                    centres[window, k] = centre + moment / energy
                change += float(moved)
            if change <= tolerance:
                break
