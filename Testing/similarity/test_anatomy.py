import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from PathRegLib.geometry.grid import Grid
from PathRegLib.geometry.image import Image
from PathRegLib.similarity.anatomy import Anatomy, enclosed
from Testing.made_geometry import points_of, volume

GRID = Grid.axial((30, 40, 50), (2, 1.5, 1))
BODY = np.zeros(GRID.shape)
BODY[5:25, 8:30, 20:45] = 1


@given(st.floats(-10, 10), st.floats(1e-3, 1e4))
def test_any_units_come_out_as_air_0_and_tissue_1_cropped_to_the_body(offset, scale):
    anatomy = Anatomy.of(volume((BODY + offset) * scale, GRID))
    assert (anatomy.background / scale, anatomy.brightness / scale) == pytest.approx((offset, 1), abs=1e-4)
    assert float(anatomy.volume.values.sum()) == pytest.approx(BODY.sum(), rel=1e-4)
    assert anatomy.volume.grid.voxel_count < 1.5 * BODY.sum()
    assert_allclose(points_of(anatomy.volume.grid)[anatomy.volume.values > 0.5], points_of(GRID)[BODY > 0])


def test_metal_and_missing_data_leave_the_scale_alone():
    values = 1000 * BODY - 1000
    values[10:14, 10:15, 25:30], values[:, :4] = 30_000, np.nan
    anatomy = Anatomy.of(volume(values, GRID))
    assert (anatomy.background, anatomy.brightness) == (-1000, 1000)


def test_a_blank_scan_gives_finite_values():
    assert Anatomy.of(volume(0 * BODY, GRID)).volume.values.isfinite().all()


def test_the_unit_scales_with_the_anatomy():
    large = Anatomy.of(volume(BODY, GRID))
    small = Anatomy.of(volume(BODY, GRID.moved(np.diag([0.004] * 3 + [1]))))
    assert small.unit_mm == pytest.approx(0.004 * large.unit_mm)


def test_a_mask_on_another_grid_blanks_what_lies_outside_it():
    mask = Image(np.ones((2, 2, 2), bool), Grid.axial((2, 2, 2), (100, 100, 10), (25.5, 0, 0)))
    kept = Anatomy.of(volume(BODY, GRID)).restricted(mask).volume
    assert np.array_equal(kept.values.isfinite(), np.abs(points_of(kept.grid)[..., 0] - 30.5) < 10)


def test_a_cavity_is_enclosed_but_the_gap_between_two_legs_is_not():
    legs = torch.zeros(5, 7, 14, dtype=torch.bool)
    legs[:, 1:6, 1:6] = legs[:, 1:6, 8:13] = True
    hollow = legs.clone()
    hollow[:, 2:5, 2:5] = False
    assert torch.equal(enclosed(hollow), legs)
