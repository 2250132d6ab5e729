"""Generated FLAIR visits with clear-cut lesions, a label map of a head, and scenes for the MS simulator."""

from functools import cache

import numpy as np
import torch
from scipy import ndimage

from PathRegLib.geometry.grid import Grid, apply_affine
from PathRegLib.geometry.image import Image
from PathRegLib.geometry.volume import Volume
from PathRegLib.similarity.anatomy import Anatomy
from PathRegLib.simulation.deformation import mass_effect
from PathRegLib.simulation.ms.scene import Scene
from PathRegLib.simulation.phantom import head_phantom
from Testing.made_geometry import CPU, points_of, turn

GRID = Grid.axial((50, 128, 104), (3, 1.5, 1.5), (-41, 87, 260))
WHITE, LESION = 230.0, 370.0
MOTION = turn((2, -2, 4), GRID.centre, (2, -1, 1))  # takes follow-up points to the baseline


@cache
def healthy():
    return head_phantom(GRID)


@cache
def offsets():
    """Of each voxel from the head's centre, in LPS mm."""
    return (points_of(GRID) - GRID.centre).astype(np.float32)


def with_balls(balls):
    """Each ball is an offset and a diameter."""
    array = healthy().array.copy()
    for offset, diameter in balls:
        share = np.clip(0.5 + (diameter / 2 - np.linalg.norm(offsets() - np.float32(offset), axis=-1)) / 2, 0, 1)
        array += share * (LESION - array)
    return Image(array, GRID)


def moved(scan, swellings=()):
    """After `MOTION`. Each swelling is an offset, a radius, and how far the tissue at that radius was pushed."""
    places = apply_affine(MOTION, offsets() + GRID.centre) - GRID.centre
    places += sum(mass_effect(places - offset, radius, push, False) for offset, radius, push in swellings)
    indices = np.moveaxis(GRID.to_indices(places + GRID.centre), -1, 0)
    return scan.with_array(ndimage.map_coordinates(scan.array, indices, order=2, mode="nearest"))


def noisy(scan, seed, share=0.02):
    noise = np.random.default_rng(seed).standard_normal((2, *scan.grid.shape), np.float32) * np.float32(share * WHITE)
    return scan.with_array(np.hypot(scan.array + noise[0], noise[1]))


def stored(scan, axes=(0, 1, 2), box=np.s_[:, :, :]):
    """The same voxels in another order; `box` may reverse axes."""
    return Image(np.ascontiguousarray(scan.array.transpose(axes)[box]), scan.grid.permuted(axes).cropped(box))


def anatomy_of(scan):
    return Anatomy.of(Volume.from_image(scan, CPU))


def label_map():
    """FreeSurfer's numbers in shells at 3 mm, with deep grey matter on the left only and a cerebellum below."""
    grid = Grid.axial((52, 64, 54), 3, (-41, 87, 260))
    places = points_of(grid) - grid.centre
    labels = np.zeros(grid.shape, np.uint16)
    for number, centre, radii in (
        (511, 0, (72, 88, 70)),
        (515, 0, (68, 84, 66)),
        (24, 0, (63, 79, 61)),
        (3, 0, (60, 76, 58)),
        (2, 0, (53, 69, 51)),
        (4, (0, 0, 8), (12, 26, 10)),
        (10, (26, 0, -8), 9),
        (8, (0, 25, -36), (30, 22, 16)),
    ):
        labels[np.linalg.norm((places - centre) / radii, axis=-1) < 1] = number
    return Image(labels, grid)


def white_scene(slice_mm, is_pair=False):
    """Nothing but white matter, wide enough for most patches."""
    shape = (round(120 / slice_mm), 120, 120)
    own, context = np.ones(shape, np.float16), np.zeros((4, *shape), np.uint8)
    context[:2] = 255
    pair = (own, np.zeros(3), np.zeros(shape, bool), np.zeros(shape, bool)) if is_pair else ()
    return Scene(own, context, np.zeros(shape, np.uint16), slice_mm, *pair)


def without_artefacts(monkeypatch):
    """Patches then differ by their lesions and their slicing alone."""
    for name in ("spoiled", "recontrasted"):
        monkeypatch.setattr(f"PathRegLib.simulation.ms.patch.{name}", lambda scan, *_: scan)
    monkeypatch.setattr(
        "PathRegLib.simulation.ms.patch.misalignment", lambda context, grid, *_: torch.zeros(3, *grid.shape)
    )
