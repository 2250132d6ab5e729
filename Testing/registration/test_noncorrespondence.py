from dataclasses import replace

import numpy as np
import pytest
from scipy import ndimage

from PathRegLib.geometry.grid import Grid
from PathRegLib.geometry.jacobian import determinant
from PathRegLib.progress import SILENT
from PathRegLib.registration.engine import align
from PathRegLib.registration.noncorrespondence import NonCorrespondence
from PathRegLib.registration.settings import EngineSettings
from PathRegLib.simulation.followup import Lesion, Visit, simulate_followup
from Testing.made_geometry import CPU, points_of, volume
from Testing.made_heads import SLICE, head, mean_error_mm, pair_of

GRID = Grid.axial((24, 32, 36))


def ball(radius, shift=0):
    distance = np.linalg.norm(points_of(GRID) - GRID.centre - shift, axis=-1)
    return ndimage.gaussian_filter(1.0 * (distance < radius), 0.7)


def mask_of(fixed, warped):
    noise = np.random.default_rng(0).normal(1, 0.02, (2, *GRID.shape))
    scans = (volume(scan, GRID).values for scan in noise + np.stack([fixed, warped]))
    return NonCorrespondence(volume(np.ones(GRID.shape), GRID), 1).mask(*scans).numpy()


@pytest.mark.parametrize("contrast", [0.5, -0.5])
def test_the_mask_covers_a_new_lesion_and_little_else(contrast):
    mask = mask_of(contrast * ball(6), 0 * ball(6))
    assert mask[ball(6) > 0.5].min() > 0.95
    assert mask[ball(10) < 0.5].max() < 0.05


def test_a_slipped_edge_a_speck_and_a_gap_are_not_masked():
    fixed = 0.5 * ndimage.shift(ball(8), (0, 0.3, 0.4), order=1)
    fixed[3, 3, 3], fixed[:, :, -4:] = 1, np.nan
    assert mask_of(fixed, 0.5 * ball(8)).max() < 0.3


@pytest.mark.parametrize("contrast", [0.7, -0.8])
def test_the_mask_keeps_a_new_lesion_from_being_distorted(contrast):
    lesion = Lesion(tuple(np.add(SLICE.centre, (26, -10, 0))), 24, contrast)
    simulated = simulate_followup(head(SLICE), [lesion], Visit(warp_rms_mm=0.5), 0)
    pair, inside, settings = pair_of(simulated), simulated.lesions > 0, EngineSettings()
    maskless = replace(settings, levels=tuple(replace(level, masking=False) for level in settings.levels))
    masked, unmasked = (align(pair, each, SILENT) for each in (settings, maskless))
    assert mean_error_mm(masked, simulated, inside) < 0.6 * mean_error_mm(unmasked, simulated, inside)
    assert float(determinant(masked, SLICE, CPU).values[inside].mean()) == pytest.approx(1, abs=0.06)
