"""Random scans of heads, and of things that are none, with their tissues."""

import numpy as np
import torch
from scipy.spatial.transform import Rotation

from PathRegLib.geometry.grid import Grid, make_affine
from PathRegLib.geometry.image import Image
from PathRegLib.geometry.separable import resizing, smoothing
from PathRegLib.networks.head import SPACING_MM, Tissue
from PathRegLib.simulation.fields import log_uniform, random_field, white_noise
from PathRegLib.simulation.painting import LabelledHead, random_palette

_CONTRASTS = {"flair": 0.58, "t1": 0.14, "t2": 0.12, "ct": 0.04, None: 0.12}
_CPU = torch.device("cpu")


def random_head(head: LabelledHead, shape: tuple[int, ...], random: np.random.Generator) -> tuple[torch.Tensor, ...]:
    """A part of the head on an axial 2 mm grid: bent, diseased, imaged and perhaps stripped of its skull."""
    grid = Grid.axial(shape, SPACING_MM)
    contrast = list(_CONTRASTS)[random.choice(len(_CONTRASTS), p=list(_CONTRASTS.values()))]
    turn = Rotation.from_rotvec(random.normal(size=3) * (14, 7, 7), degrees=True).as_matrix()
    matrix = turn * np.exp(0.07 * random.normal(size=3) + 0.04 * random.normal()) * (random.choice([-1, 1]), 1, 1)
    centre = head.centre + random.uniform(-1, 1, 3) * (35, 50, 45) - (0, 0, 12)
    bend = random_field((3, *shape), 11, random) * random.uniform(0, 2.5)
    seen = grid.moved(make_affine(matrix, centre - matrix @ grid.centre))
    scan, tissues = head.painted(random_palette(contrast, random), seen, bend)

    fat = random_field(shape, log_uniform(1, 5, random), random).mul_(random.uniform(0, 0.6)).exp_()
    scan = torch.where(tissues == Tissue.OUTSIDE, scan * fat, scan)
    if random.random() < 0.7:
        blobs = random_field(shape, log_uniform(1, 3.5, random), random).sub_(random.uniform(0.9, 2.6))
        lesions = blobs.mul_(3).clamp_(0, 1).mul_(tissues == Tissue.WHITE_MATTER)
        scan *= 1 + lesions * random.uniform(0.2, 0.9) * {"t1": -0.6, "ct": -0.02}.get(contrast or "", 1)
    scan = _imaged(scan, grid, random)
    if random.random() < 0.25:
        brain = smoothing(grid, 4, _CPU)((tissues >= Tissue.VENTRICLES).float())
        kept = brain > random.uniform(0.08, 0.45) + 0.03 * random_field(shape, 4, random)
        kept |= tissues >= Tissue.VENTRICLES
        scan, tissues = scan * kept, tissues * kept
    if random.random() < 0.4:
        height = torch.tensor(np.tensordot((1, *random.normal(0, 0.15, 2)), np.indices(shape), 1)) / shape[0]
        covered = (height > random.uniform(-0.1, 0.3)) & (height < random.uniform(0.75, 1.5))
        scan, tissues = scan * covered, tissues * covered
    return scan, tissues


def painted_flair(head: LabelledHead) -> Image:
    """The whole head as a 1 mm FLAIR scan, always the same for one label map."""
    random = np.random.default_rng(int(head.materials.sum()))
    grid = head.grid.resized(np.round(head.grid.extent).astype(int).tolist())
    scan = smoothing(grid, 0.5, _CPU)(head.painted(random_palette("flair", random), grid)[0])
    return Image((scan * (1 + 0.03 * random_field(grid.shape, 2.5, random))).numpy(), grid)


def random_body(shape: tuple[int, ...], random: np.random.Generator) -> tuple[torch.Tensor, ...]:
    """Organ-like blobs, in which no brain is to be found."""
    organs = random_field((8, *shape), log_uniform(3, 14, random), random).max(0).indices
    brightness = torch.tensor(random.uniform(0, 1.7, 8) * (random.random(8) > 0.15), dtype=torch.float32)
    texture = random_field(shape, log_uniform(0.7, 4, random), random).mul_(random.uniform(0, 0.3)).exp_()
    scan = _imaged(brightness[organs] * texture, Grid.axial(shape, SPACING_MM), random)
    return scan, torch.zeros(shape, dtype=torch.uint8)


def _imaged(scan: torch.Tensor, grid: Grid, random: np.random.Generator) -> torch.Tensor:
    shape = grid.shape
    shading = random_field(shape, 25, random) * random.uniform(0, 0.2)
    shading += random_field(shape, log_uniform(1, 6, random), random) * random.uniform(0, 0.05)
    scan = scan.mul(shading.exp_()).pow_(log_uniform(0.8, 1.25, random))
    scan = torch.hypot(scan + white_noise(shape, random) * random.uniform(0, 0.06), torch.tensor(random.random() / 10))
    spacing = np.full(3, SPACING_MM)
    spacing[random.choice(3, p=(0.8, 0.1, 0.1))] = log_uniform(1.5, 8.5, random)
    thick = grid.coarsened(spacing)
    scan = resizing(thick, grid, _CPU)(resizing(grid, thick, _CPU)(scan))
    return smoothing(grid, random.uniform(0, 0.9), _CPU)(scan)
