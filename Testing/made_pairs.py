"""Small generated pairs for end-to-end tests, and the measures that judge their results."""

from dataclasses import replace
from functools import cache

import numpy as np
import SimpleITK as sitk

from PathRegLib import compare
from PathRegLib.geometry.grid import Grid, apply_affine, make_affine
from PathRegLib.geometry.image import Image
from PathRegLib.simulation.deformation import voxel_points
from PathRegLib.simulation.followup import Lesion, SimulatedPair, Visit, simulate_followup
from PathRegLib.simulation.phantom import head_phantom

HEAD = Grid.axial((52, 76, 66), (3.0, 2.6, 2.4), (-70.0, -120.0, 15.0))
SLICE = Grid.axial((1, 200, 170), 1.0)
LESION_OFFSETS = ((30, -22, 0), (-26, 32, 0))  # the bright one, then the dark one


@cache
def head_pair(grid: Grid = HEAD, lesions: bool = True, seed: int = 0, **visit) -> SimulatedPair:
    changes = [
        Lesion(tuple(grid.centre + offset), diameter, contrast)
        for offset, diameter, contrast in zip(LESION_OFFSETS, (28, 22), (0.7, -0.7), strict=True)
    ]
    return simulate_followup(head_phantom(grid, seed), changes * lesions, Visit(**visit), seed)


def scans(pair):
    return pair.baseline.to_sitk(), pair.followup.to_sitk()


@cache
def head_comparison():
    return compare(*scans(head_pair()), device="cpu")


def write_scans(images, folder):
    paths = [str(folder / name) for name in ("first.nrrd", "second.nrrd")]
    for image, path in zip(images, paths, strict=True):
        sitk.WriteImage(image, path)
    return paths


def tagged(image, id="A1815", date="20210607"):
    for key, text in {"0010|0010": "Lovelace^Ada", "0010|0020": id, "0010|0030": "19851210", "0008|0020": date}.items():
        image.SetMetaData(key, text)
    return image


def with_arrays(pair, edit_baseline, edit_followup=None):
    """The pair with other voxel values; one edit serves for both scans."""
    baseline, followup = (
        image.with_array(edit(image.array).astype(np.float32))
        for image, edit in ((pair.baseline, edit_baseline), (pair.followup, edit_followup or edit_baseline))
    )
    return replace(pair, baseline=baseline, followup=followup)


def moved(pair, baseline_motion, followup_motion):
    """The same voxels under other headers."""
    return SimulatedPair(
        Image(pair.baseline.array, pair.baseline.grid.moved(baseline_motion)),
        Image(pair.followup.array, pair.followup.grid.moved(followup_motion)),
        apply_affine(baseline_motion, pair.true_points),
        pair.lesions,
    )


def cropped_followup(pair, box):
    return SimulatedPair(pair.baseline, pair.followup.cropped(box), pair.true_points[box], pair.lesions[box])


def reordered(image, order, flips=()):
    """The same scan with its array axes in another order, and some of them reversed."""
    steps = np.array([-1 if axis in flips else 1 for axis in range(3)])
    array = np.ascontiguousarray(image.array[tuple(slice(None, None, step) for step in steps)].transpose(order))
    to_old_indices = make_affine(np.diag(steps)[:, list(order)], (steps < 0) * (np.array(image.grid.shape) - 1))
    return Image(array, Grid(array.shape, image.grid.affine @ to_old_indices))


def error_in_voxels(transform, pair):
    """The mean error, in baseline voxels, over healthy tissue that both scans show."""
    tissue = np.nan_to_num(pair.followup.array, nan=np.nanmin(pair.followup.array))
    places = (tissue > tissue.mean()) & (pair.lesions == 0) & pair.baseline.grid.contains(pair.true_points)
    found = transform.map_points(voxel_points(pair.followup.grid)[places][::23])
    misses = pair.baseline.grid.to_indices(found) - pair.baseline.grid.to_indices(pair.true_points[places][::23])
    return np.linalg.norm(misses, axis=1).mean()


def dice(first, second):
    return 2 * (first & second).sum() / (first.sum() + second.sum())


def assert_finds_the_lesions(result, pair, least_dice=0.8, most_error_voxels=0.4):
    """Lesion 1 is bright and lesion 2 dark, as are the segments' labels."""
    labels = [label for label in (1, 2) if (pair.lesions == label).any()]
    assert sorted(finding.kind.label for finding in result.findings) == labels
    for label in labels:
        assert dice(result.segments.array == label, pair.lesions == label) > least_dice
    assert error_in_voxels(result.transform, pair) < most_error_voxels
    for name in ("followup", "baseline_warped", "jacobian", "difference", "evidence", "appearance"):
        assert np.isfinite(getattr(result, name).array).all(), name
