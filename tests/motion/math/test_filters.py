"""Filters on the fine clock."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lissom.addon.motion.math import filters, rotations
from lissom.addon.motion.math.arrays import unit

pytestmark = pytest.mark.maths


@given(st.integers(0, 1000), st.integers(1, 60), st.integers(0, 80))
def test_highest_near_is_the_maximum_of_a_window(seed, count, reach):
    series = np.random.default_rng(seed).normal(size=(count, 2))
    wanted = [series[max(i - reach, 0) : i + reach + 1].max(axis=0) for i in range(count)]
    assert np.array_equal(filters.highest_near(series, reach), wanted)


@given(st.integers(2, 60), st.floats(0.2, 30), st.floats(-5, 5))
def test_a_blur_keeps_a_steady_slope_up_to_the_ends(count, width, slope):
    line = 1 + slope * np.arange(count)
    assert filters.blur(line, width) == pytest.approx(line)


@given(st.integers(0, 1000), st.integers(4, 40))
def test_an_envelope_stays_above_the_peaks(seed, reach):
    series = np.pad(np.random.default_rng(seed).uniform(size=100) ** 8, 3 * reach)
    assert (filters.envelope(series, reach) >= 0.96 * series).all()


@given(st.integers(0, 1000), st.floats(0.5, 3.0))
def test_a_slew_limit_spreads_a_jump_both_ways_and_leaves_the_rest(seed, jump):
    times, chance = np.arange(61) / 30, np.random.default_rng(seed)
    angles = np.column_stack([0.5 * times + jump * (times > 1), np.sin(times)])
    turns = rotations.from_vector(angles[..., None] * unit(chance.normal(size=(2, 3))))
    limited = filters.slew_limited(turns, times, 6.0)
    assert rotations.angle(limited[1:], limited[:-1]).max() < 0.2 + 1e-9
    changed = np.flatnonzero((limited != turns).any(axis=2)[:, 0])
    assert 10 < changed[0] <= 30 < changed[-1] < 50
    assert np.array_equal(limited[:, 1], turns[:, 1])
