import numpy as np
import pytest
from hypothesis import given
from scipy.interpolate import RBFInterpolator
from scipy.spatial.transform import Rotation

from PathRegLib import InputError
from PathRegLib.geometry.grid import apply_affine
from PathRegLib.geometry.point_fits import fit_points
from Testing.made_geometry import seeds, turn
from Testing.made_landmarks import pairs_of, scattered


def noisy_pairs(seed):
    rng, fixed = np.random.default_rng(seed), scattered(15, seed)
    return pairs_of(
        fixed, apply_affine(turn(rng.uniform(-100, 100, 3), shift=(9, 300, -4)), fixed) + rng.normal(size=(15, 3))
    )


@given(seeds)
def test_the_fits_are_scipys_and_numpys(seed):
    pairs, probes = noisy_pairs(seed), scattered(20, seed + 1)
    fixed, moving = pairs.fixed, pairs.moving
    rotation = Rotation.align_vectors(moving - moving.mean(0), fixed - fixed.mean(0))[0]
    expected = {
        "rigid": rotation.apply(probes - fixed.mean(0)) + moving.mean(0),
        "affine": np.c_[probes, np.ones(20)] @ np.linalg.lstsq(np.c_[fixed, np.ones(15)], moving, rcond=None)[0],
        "thin-plate": RBFInterpolator(fixed, moving, kernel="linear", degree=1)(probes),
    }
    for kind, points in expected.items():
        assert np.allclose(fit_points(pairs, kind).map_points(probes), points, atol=1e-6)


def test_landmarks_in_a_plane_bend_like_a_plate():
    fixed, probes = scattered(9) * (1, 1, 0), scattered(9, 1) * (1, 1, 0)
    moving = fixed + np.random.default_rng(0).normal(size=(9, 3)) * (1, 1, 0)
    fit = fit_points(pairs_of(fixed, moving), "thin-plate")
    assert fit.is_flat and np.allclose(fit.map_points(probes), RBFInterpolator(fixed[:, :2], moving)(probes[:, :2]))


@pytest.mark.parametrize(
    ("fixed", "factors", "kind", "cause"),
    [
        (scattered(2), 1, "rigid", "three pairs"),
        (scattered(5) * (1, 0, 0), 1, "affine", "one line"),
        (scattered(5), (-1, 1, 1), "affine", "mirrors"),
        (scattered(5)[[0, 1, 2, 3, 4, 4]], 1, "thin-plate", "'P4', 'P5'"),
    ],
)
def test_pairs_that_settle_no_fit_are_refused(fixed, factors, kind, cause):
    with pytest.raises(InputError, match=cause):
        fit_points(pairs_of(fixed, fixed * factors), kind)
