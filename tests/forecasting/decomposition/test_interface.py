import os
import subprocess
import sys
import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from numpy.testing import assert_allclose, assert_array_equal

from forecasting.decomposition import Ceemd, Ceemdan, CeemdanVmd, Eemd, Emd, Stl, StlVmd, Vmd
from forecasting.errors import InputError
from tests.forecasting.decomposition.signals import PERIOD, load_windows, tones

EVERY_KIND = [
    Vmd(4, 500),
    Stl(PERIOD),
    StlVmd(PERIOD, 3),
    Emd(5),
    Eemd(5, trials=4),
    Ceemd(5, trials=2),
    Ceemdan(5, trials=4),
    CeemdanVmd(trials=4),
]
every_kind = pytest.mark.parametrize("decompose", EVERY_KIND, ids=lambda kind: type(kind).__name__)
seeded = settings(derandomize=True, deadline=None, max_examples=25, database=None)


def run_python(code, **environment):
    command = [sys.executable, "-c", code]
    return subprocess.run(command, env=os.environ | environment, check=True, capture_output=True, text=True).stdout


@every_kind
@seeded
@given(window=arrays(np.float64, st.integers(2 * PERIOD, 130), elements=st.floats(-1e6, 1e6)))
def test_components_of_any_window_are_finite_and_sum_to_it(decompose, window):
    components = decompose(window[np.newaxis])

    assert components.shape == (1, decompose.components, len(window))
    assert np.isfinite(components).all()
    assert_allclose(components[0].sum(axis=0), window, rtol=0, atol=1e-6)


@every_kind
@seeded
@given(seed=st.integers(0, 1000), scale=st.floats(1e-6, 1e6))
def test_components_follow_the_unit(decompose, seed, scale):
    windows = load_windows(1, 120, seed)

    assert_allclose(decompose(scale * windows) / scale, decompose(windows), rtol=0, atol=1e-5 * windows.std())


@every_kind
def test_a_higher_level_moves_one_component_only(decompose):
    windows = load_windows(1, 120)

    change = (decompose(windows + 1000) - decompose(windows))[0]

    assert_allclose(np.sort(change, axis=0)[-1], 1000, atol=1e-3)
    assert np.sum(np.abs(change).max(axis=1) > 1e-3) == 1


@every_kind
def test_the_newest_point_of_an_odd_window_is_decomposed(decompose):
    window = load_windows(1, 121)[0]
    changed = np.append(window[:-1], window[-1] + 200)

    assert np.abs(decompose(changed) - decompose(window))[:-1, -1].max() > 5


@every_kind
@pytest.mark.parametrize("level", [0.0, 0.1, -42.0])
def test_a_constant_window_is_one_constant_component(decompose, level):
    components = decompose(np.full((1, 97), level))[0]

    assert_allclose(np.ptp(components, axis=1), 0, atol=1e-12)
    assert_allclose(np.abs(components).sum(axis=0), abs(level), atol=1e-12)


@every_kind
def test_missing_values_are_interpolated_and_the_input_is_untouched(decompose):
    windows = load_windows(2, 96)
    expected = windows.copy()
    windows[0, [0, 40, 95]] = np.nan, np.inf, np.nan
    windows[1] = np.nan
    expected[0, [0, 40, 95]] = windows[0, 1], (windows[0, 39] + windows[0, 41]) / 2, windows[0, 94]
    expected[1] = 0
    before = windows.copy()

    assert_allclose(decompose(windows).sum(axis=1), expected)
    assert_array_equal(windows, before)


@every_kind
@pytest.mark.parametrize("length", [49, 200])
def test_a_window_gives_the_same_bits_alone_twice_and_in_any_batch(decompose, length):
    windows = load_windows(70, length)
    windows[3] = tones(length, 60)[0]
    windows[5, 7] = np.nan

    together = decompose(windows)

    assert_array_equal(decompose(np.asfortranarray(windows[::-1]))[::-1], together)
    assert_array_equal(decompose(windows[2:29]), together[2:29])
    assert_array_equal([decompose(window) for window in windows[:8]], together[:8])


@every_kind
def test_calls_from_several_threads_do_not_disturb_each_other(decompose):
    batches = [load_windows(6, 96, seed) for seed in range(4)]

    with ThreadPoolExecutor(4) as pool:
        assert_array_equal(list(pool.map(decompose, batches)), [decompose(batch) for batch in batches])


@every_kind
def test_no_windows_give_no_components(decompose):
    assert decompose(np.empty((0, 96))).shape == (0, decompose.components, 96)


@pytest.mark.parametrize("decompose", [Vmd(), Emd(), Ceemdan(trials=2), CeemdanVmd(trials=2)], ids=repr)
@pytest.mark.parametrize("window", [[5], [5, 7], [5, 7, 6], [5, 7, 6, 8, 4]])
def test_the_shortest_windows_still_sum_to_the_input(decompose, window):
    assert_allclose(decompose([window]).sum(axis=1), [window])


def peak_bytes(decompose, windows):
    decompose(windows[:1, :200])  # compiling is not what is measured
    tracemalloc.start()
    try:
        decompose(windows)
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("decompose", [StlVmd(96), Emd(3), Ceemdan(2, trials=2)], ids=repr)
def test_three_years_of_quarter_hours_take_memory_in_proportion_to_the_result(decompose):
    window = tones(3 * 365 * 96, 7, 96, 672).sum(axis=0, keepdims=True)

    assert peak_bytes(decompose, window) < 12 * decompose.components * window.nbytes


def test_overlapping_windows_are_not_copied_all_at_once(monkeypatch):
    monkeypatch.setattr("forecasting.decomposition.threads.thread_budget", lambda: 1)
    windows = np.lib.stride_tricks.sliding_window_view(load_windows(1, 6000)[0], 1000)

    assert peak_bytes(Stl(PERIOD), windows) < 3.5 * windows.nbytes  # the result is three times the windows


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: Vmd(modes=0), "modes must be a whole number"),
        (lambda: Vmd(modes=2.5), "modes must be a whole number"),
        (lambda: StlVmd(alpha=float("nan")), "alpha must be a positive"),
        (lambda: Stl(seasonal=8), "seasonal must be odd"),
        (lambda: Ceemdan(trials=0), "trials must be"),
        (lambda: CeemdanVmd(groups=1), "groups must be"),
        (lambda: Stl(96)(np.ones((3, 191))), "two cycles, 192 points"),
        (lambda: Vmd()([[1, 2], [3]]), "rows of one length"),
        (lambda: Vmd()([["high", "low"]]), "must be numbers"),
        (lambda: Emd()(np.empty((2, 0))), "at least one point"),
    ],
)
def test_bad_arguments_are_refused_with_the_cause(call, message):
    with pytest.raises(InputError, match=message):
        call()


def test_libraries_load_only_when_they_are_needed():
    before, after = run_python(
        "import sys; from forecasting.decomposition import StlVmd\n"
        "from forecasting.features.selectors import SELECTORS\n"
        "heavy = {'numba', 'statsmodels', 'sklearn', 'PyEMD', 'vmdpy', 'scipy.stats', 'scipy.signal'}\n"
        "print(*heavy & set(sys.modules))\n"
        "StlVmd(12)([range(48)]); SELECTORS['mic']([[i] for i in range(48)], range(48))\n"
        "print(*heavy & set(sys.modules))"
    ).splitlines()

    assert (before, after) == ("", "numba")


@pytest.mark.parametrize("threads", ["1", "3"])
def test_work_takes_as_many_threads_as_numba_is_allowed(threads):
    used = run_python(
        "import threading, time; from forecasting.decomposition.threads import map_in_threads\n"
        "print(len(set(map_in_threads(lambda _: time.sleep(.05) or threading.get_ident(), range(6)))))",
        NUMBA_NUM_THREADS=threads,
    )

    assert used.strip() == threads
