import numpy as np
import torch

from PathRegLib.geometry.bspline import knots_covering
from PathRegLib.geometry.grid import Grid
from PathRegLib.registration.field_fit import fitted_spline
from Testing.made_geometry import points_of, points_within, turn

WHOLE = Grid.axial((24, 70, 60), (3, 1, 1.2)).moved(turn((20, -10, 35), shift=(5, -30, 12)))
PART = WHOLE.cropped((slice(4, 18), slice(10, 50), slice(15, 50)))


def waves(height_mm):
    """In LPS millimetres, and in voxels."""
    field = height_mm * np.sin(points_of(PART) / 8 + (0, 1, 2))
    return field, torch.tensor(field @ np.linalg.inv(PART.affine[:3, :3]).T).movedim(-1, 0).float()


def test_a_smooth_field_is_reproduced_and_fades_outside():
    field, voxels = waves(1.5)
    spline = fitted_spline(voxels, PART, knots_covering(WHOLE, 6))
    assert np.linalg.norm(spline.at(points_of(PART)) - field, axis=-1).mean() < 0.1
    assert np.abs(spline.at(points_within(WHOLE))).max() < 3


def test_a_field_that_folds_is_held_back():
    spline = fitted_spline(waves(14)[1], PART, knots_covering(WHOLE, 6))
    assert np.linalg.det(np.eye(3) + spline.gradient_at(points_within(WHOLE, 5000))).min() > 0
