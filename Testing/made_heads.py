"""Small generated heads, and how far an alignment of them is from the truth."""

from functools import cache

import numpy as np

from PathRegLib.geometry.grid import Grid
from PathRegLib.registration.pair import Pair
from PathRegLib.simulation.phantom import head_phantom
from Testing.made_geometry import CPU, points_of

HEAD = Grid.axial((44, 66, 56), (3.6, 3, 2.8), (-41, 87, 260))
SLICE = Grid.axial((1, 200, 150), (1, 1, 1.1), (-41, 87, 260))


@cache
def head(grid, seed=0):
    return head_phantom(grid, seed)


def pair_of(simulated):
    return Pair.of(simulated.followup, simulated.baseline, CPU)


def mean_error_mm(transform, simulated, where=None):
    """Over a sample of the voxels in `where`, or else of the head."""
    where = simulated.followup.array > 100 if where is None else where
    step = 1 + where.sum() // 2000
    found = transform.map_points(points_of(simulated.followup.grid)[where][::step])
    return np.linalg.norm(found - simulated.true_points[where][::step], axis=-1).mean()
