"""Simulated follow-ups of real scans, with the truth, and the scores against it."""

import zlib
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import SimpleITK as sitk
from scipy import ndimage

from PathRegLib.geometry.image import Image
from PathRegLib.simulation.deformation import voxel_points
from PathRegLib.simulation.followup import Lesion, SimulatedPair, Visit, simulate_followup

LESION_MARGIN_MM = 5


@dataclass(frozen=True)
class Case:
    pair: SimulatedPair
    healthy: np.ndarray
    near_lesion: np.ndarray

    def errors(self, found_points):
        """Mean error in mm in healthy brain, and in and around the lesion."""
        return [
            float(np.linalg.norm(found_points[region] - self.pair.true_points[region], axis=-1).mean())
            for region in (self.healthy, self.near_lesion)
        ]

    def folds(self, found_points):
        """Brain voxels where the map turns space inside out, by central differences."""
        brain = self.healthy | self.near_lesion
        slopes = np.stack([np.gradient(found_points, axis=axis)[brain] for axis in range(3)], axis=-1)
        return int((np.linalg.det(slopes) / np.linalg.det(self.pair.followup.grid.affine) <= 0).sum())

    def lesion_dice(self, segments):
        """Against everything reported, so that false findings count."""
        truth, found = self.pair.lesions > 0, segments > 0
        return 2 * (truth & found).sum() / (truth.sum() + found.sum())


def read(path):
    return Image.from_sitk(sitk.ReadImage(str(path), sitk.sitkFloat32))


def brain_of(scan, mask_path):
    """The given mask, or else the largest bright region that survives an opening of 5 mm."""
    if mask_path.exists():
        return read(mask_path).array > 0
    bright = scan.array > 0.6 * np.median(scan.array[scan.array > scan.array.mean()])
    cores = ndimage.label(ndimage.distance_transform_edt(bright, scan.grid.spacing) > 5)[0]
    core = cores == np.bincount(cores[cores > 0]).argmax()
    return ndimage.binary_fill_holes(ndimage.distance_transform_edt(~core, scan.grid.spacing) <= 5)


def make_case(scan_path: Path, seed: int) -> Case:
    """Odd seeds give a dark lesion, even seeds a bright one. The rest is drawn from the seed and folder name."""
    scan = read(scan_path)
    grid, brain = scan.grid, brain_of(scan, scan_path.with_name("brain.nii.gz"))
    random = np.random.default_rng([seed, zlib.crc32(scan_path.parent.name.encode())])
    diameter = random.uniform(30, 40)
    depth = ndimage.distance_transform_edt(np.pad(brain, 1), grid.spacing)[1:-1, 1:-1, 1:-1]
    centre = grid.to_points(random.choice(np.argwhere(depth >= min(diameter / 2 + 8, 0.8 * depth.max()))))
    contrast = random.uniform(0.35, 0.8) * (-1) ** seed
    push = random.uniform(2.5, 5), random.uniform(0.75, 1.25), bool(random.integers(2))
    lesion = Lesion(tuple(centre), diameter, contrast, *push)
    visit = Visit(
        degrees=random.uniform(3, 8),
        shift_mm=random.uniform(3, 8),
        warp_rms_mm=random.uniform(1, 2),
        warp_length_mm=random.uniform(16, 30),
        gamma=random.uniform(0.8, 1.25),
        noise=random.uniform(0.015, 0.035),
        interpolation_order=random.choice([1, 3]),
    )
    pair = simulate_followup(scan, [lesion], visit, int(random.integers(2**31)))
    indices = np.moveaxis(grid.to_indices(pair.true_points), -1, 0)
    near_lesion = ndimage.distance_transform_edt(pair.lesions == 0, grid.spacing) <= LESION_MARGIN_MM
    return Case(pair, ndimage.map_coordinates(brain, indices, order=0) & ~near_lesion, near_lesion)


def displaced_points(field_path, grid):
    return voxel_points(grid) + sitk.GetArrayFromImage(sitk.ReadImage(str(field_path)))
