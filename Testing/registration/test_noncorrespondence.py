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
from Testing.made_heads import HEAD, head, mean_error_mm, pair_of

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
@pytest.mark.parametrize("earlier_mm", [1, 14], ids=["new", "grown"])
def test_a_lesion_that_replaces_tissue_is_not_squeezed_to_its_earlier_size(earlier_mm, contrast):
    visit = Visit(degrees=0, shift_mm=0, warp_rms_mm=0, gamma=1, bias=0)
    centre = tuple(np.add(HEAD.centre, (32, -10, 0)))
    before, after = (
        simulate_followup(head(HEAD), [Lesion(centre, diameter, contrast)], visit, 0) for diameter in (earlier_mm, 22)
    )
    simulated, inside = replace(after, baseline=before.followup), after.lesions > 0
    transform = align(pair_of(simulated), EngineSettings(), SILENT)
    assert mean_error_mm(transform, simulated, inside) < 0.3  # squeezing would take 3 mm or more
    assert float(determinant(transform, HEAD, CPU).values[inside].mean()) == pytest.approx(1, abs=0.08)
