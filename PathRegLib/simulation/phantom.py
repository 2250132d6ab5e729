"""A generated head, for the demo and for tests."""

import numpy as np

from PathRegLib.geometry.grid import Grid
from PathRegLib.geometry.image import Image
from PathRegLib.simulation.deformation import smooth_noise, voxel_points
from PathRegLib.simulation.followup import Lesion, SimulatedPair, Visit, simulate_followup

_SCALP, _SKULL, _FLUID, _WHITE_MATTER, _GREY_MATTER = 170.0, 25.0, 45.0, 230.0, 290.0
_HEAD_RADII_MM = (72.0, 90.0, 70.0)


def head_phantom(grid: Grid, seed: int = 0) -> Image:
    """A FLAIR-like head of adult size around the grid's centre: scalp, skull, folded cortex and two ventricles."""
    random = np.random.default_rng(seed)
    offsets = (voxel_points(grid) - grid.centre).astype(np.float32)
    edge_mm = max(1.0, float(grid.spacing.min()))
    head = np.zeros(grid.shape, np.float32)

    def paint(depth_mm: np.ndarray, value: float | np.ndarray) -> None:
        head[:] += np.clip(0.5 + depth_mm / (1.5 * edge_mm), 0, 1) * (value - head)

    def depth_in_ellipsoid(centre: tuple[float, ...], radii: tuple[float, ...]) -> np.ndarray:
        return (
            1 - np.linalg.norm((offsets - np.array(centre, np.float32)) / np.array(radii, np.float32), axis=-1)
        ) * min(radii)

    depth = depth_in_ellipsoid((0, 0, 0), _HEAD_RADII_MM) + 1.5 * smooth_noise(grid, 30, random)
    paint(depth, _SCALP)
    paint(depth - 5, _SKULL)
    paint(depth - 10, _GREY_MATTER)
    from_sulcus = 6 * np.abs(smooth_noise(grid, 8, random)) + np.clip(depth - 28, 0, None) / 2
    paint(np.minimum(depth - 14, from_sulcus - 3.5), _WHITE_MATTER)
    paint(np.minimum(depth - 9, 1 - from_sulcus), _FLUID)
    for side in (-1, 1):
        paint(depth_in_ellipsoid((side * 10, 0, 4), (6, 27, 10)), _FLUID)
    return Image(head * (1 + 0.03 * smooth_noise(grid, 3, random)), grid)


def demo_pair(seed: int = 0) -> SimulatedPair:
    """A generated head and its follow-up, with a bright mass, a small bright lesion and a dark one."""
    grid = Grid.axial((80, 144, 120), (2.0, 1.4, 1.4))
    lesions = [
        Lesion(tuple(grid.centre + offset), diameter, contrast, push)
        for offset, diameter, contrast, push in (
            ((32, -18, 14), 28, 0.7, 3.0),
            ((-24, 30, 8), 11, 0.6, 0.0),
            ((-22, -30, -12), 16, -0.7, 0.0),
        )
    ]
    return simulate_followup(head_phantom(grid, seed), lesions, Visit(), seed)
