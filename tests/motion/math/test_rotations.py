"""Quaternions and rotation modes, against mathutils."""

import numpy as np
import pytest
from hypothesis import given
from mathutils import Euler, Matrix, Quaternion, Vector

from lissom.addon.motion.math import matrices, rotation_modes, rotations
from support.strategies import directions, generators

pytestmark = pytest.mark.maths
EULERS = ["XYZ", "XZY", "YXZ", "YZX", "ZXY", "ZYX"]


@given(generators)
def test_products_and_turned_vectors_match_blender(chance):
    a, b, vector = *directions(chance, 2, 4), chance.normal(size=3)
    assert rotations.multiply(a, b) == pytest.approx(Quaternion(a) @ Quaternion(b), abs=1e-6)
    assert rotations.rotate(a, vector) == pytest.approx(Quaternion(a) @ Vector(vector), abs=1e-5)
    assert np.allclose(rotations.to_matrix(a), Quaternion(a).to_matrix(), atol=1e-6)


@given(generators)
def test_matrices_and_vectors_come_back_as_they_were(chance):
    half_turns = np.column_stack([np.zeros(9), directions(chance, 9, 3)])
    tiny = rotations.from_vector(1e-9 * directions(chance, 9, 3))
    q = np.vstack([directions(chance, 50, 4), half_turns, tiny, np.eye(4)])
    assert rotations.angle(rotations.from_matrix(rotations.to_matrix(q)), q).max() < 1e-12
    assert rotations.angle(rotations.from_vector(rotations.to_vector(q)), q).max() < 1e-12


@given(generators)
def test_the_turn_between_directions_even_opposed_ones(chance):
    start = directions(chance, 20, 3)
    for end in (directions(chance, 20, 3), -start, start):
        assert np.allclose(rotations.rotate(rotations.between(start, 3 * end), start), end)
    assert np.allclose(rotations.between(start, 0 * start), rotations.IDENTITY)


@given(generators)
def test_slerp_turns_at_a_steady_rate_and_extrapolates(chance):
    a, shares = directions(chance, 4), np.array([-0.5, 0, 0.3, 1, 1.5])
    b = rotations.multiply(a, rotations.from_vector(directions(chance, 3)))
    assert rotations.angle(rotations.slerp(a, -b, shares), a) == pytest.approx(np.abs(shares))


@pytest.mark.parametrize("order", EULERS)
@given(chance=generators)
def test_eulers_match_blender(order, chance):
    angles = chance.uniform(-7, 7, 3)
    expected = np.array(Euler(angles, order).to_quaternion())
    assert rotations.angle(rotation_modes.to_quaternions(angles, order), expected) < 1e-5


@pytest.mark.parametrize("mode", [*EULERS, "AXIS_ANGLE", "QUATERNION"])
@given(chance=generators)
def test_channels_follow_a_double_spin_without_a_flip(mode, chance):
    spin = rotations.from_vector(np.linspace(0, 4 * np.pi, 721)[:, None] * directions(chance, 3))
    channels = rotation_modes.from_quaternions(spin * chance.choice([-1, 1], (721, 1)), mode)
    assert rotations.angle(rotation_modes.to_quaternions(channels, mode), spin).max() < 1e-6
    assert np.abs(np.diff(channels, axis=0)).max() <= np.pi / 2


@given(generators)
def test_matrices_compose_invert_and_come_apart_as_in_blender(chance):
    parts = chance.normal(size=3), directions(chance, 4), chance.uniform(0.1, 3, 3)
    matrix = matrices.compose(*parts)
    assert np.allclose(
        matrix, Matrix.LocRotScale(parts[0], Quaternion(parts[1]), parts[2]), atol=1e-5
    )
    assert np.allclose(matrices.inverse(matrix) @ matrix, np.eye(4))
    assert np.allclose(matrices.scale_of(matrix), parts[2])
    assert rotations.angle(matrices.rotation_of(matrix), parts[1]) < 1e-9
    assert np.isfinite(matrices.inverse(matrix * [1, 0, 1, 1])).all()


@given(generators)
def test_a_blend_of_two_series_does_not_jump_as_they_pass_a_half_turn_apart(chance):
    start, axis, share = directions(chance, 1, 4), directions(chance, 1, 3), np.linspace(0, 1, 41)
    end = rotations.multiply(start, rotations.from_vector(np.outer(2.8 + 0.6 * share, axis)))
    blended = rotations.slerp_series(start, end, share)
    assert rotations.angle(blended[1:], blended[:-1]).max() < 0.12
    assert rotations.angle(blended[[0, -1]], np.vstack([start, end[-1]])).max() < 1e-9
