import numpy as np
import pytest
from scipy.spatial.distance import pdist

from PathRegLib.geometry.grid import Grid, apply_affine
from PathRegLib.simulation.displacements import known_warp, rigid_displacements
from Testing.made_geometry import GRIDS, points_within


def test_the_450_displacements_are_those_of_the_thesis(grid):
    found = rigid_displacements(grid, 25, 15)
    assert len(found) == 450
    assert {one.shift_mm for one in found} == {0, 5, 10, 15, 20, 25}
    assert {one.degrees for one in found} == {-15, -7.5, 0, 7.5, 15}
    directions, axes = (np.unique([getattr(one, name) for one in found], axis=0) for name in ("direction", "axis"))
    assert len(directions) == 5 and pdist(directions).min() > 0.99
    assert len(axes) == 3 and np.degrees(np.arccos(axes[:, 2])).max() == pytest.approx(10)
    for one in found[::37]:
        moved = apply_affine(one.matrix(grid.centre), grid.centre)
        assert np.linalg.norm(moved - grid.centre) == pytest.approx(one.shift_mm)


def test_a_slice_stays_in_its_plane():
    grid = GRIDS["2d"]
    points = grid.to_points([(0, 0, 0), (0, 9, 4)])
    moved = [apply_affine(one.matrix(grid.centre), points) for one in rigid_displacements(grid, 25, 15)]
    bent = points + known_warp(grid, 2, 2, np.random.default_rng(0)).at(points)
    assert len(moved) == 150 and np.abs(grid.to_indices([*moved, bent])[..., 0]).max() < 1e-6


def test_a_known_warp_has_its_size_and_does_not_fold():
    grid = Grid.axial((100, 100, 100), 4)
    warp, points = known_warp(grid, 8, 8, np.random.default_rng(0)), points_within(grid, 3000)
    assert np.sqrt(np.square(warp.at(points)).sum(1).mean()) == pytest.approx(8, rel=0.15)
    assert np.linalg.det(np.eye(3) + warp.gradient_at(points)).min() > 0.2
