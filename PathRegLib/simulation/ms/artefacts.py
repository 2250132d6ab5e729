"""What differs between two visits without being a lesion."""

import numpy as np
import torch

from PathRegLib.geometry.grid import Grid
from PathRegLib.geometry.separable import gradient, smoothing
from PathRegLib.simulation.fields import log_uniform, random_field, white_noise


def misalignment(context: torch.Tensor, grid: Grid, strength: float, random: np.random.Generator) -> torch.Tensor:
    """Displacements in mm along the axes: a smooth slip, and the borders of ventricles and brain moved by atrophy."""
    slip = random_field((3, *grid.shape), log_uniform(3, 25, random) / grid.spacing, random)
    slip *= strength * torch.tensor([0.16 * grid.spacing[0], 0.4, 0.4]).view(3, 1, 1, 1) * random.uniform(0.2, 1.3)
    if random.random() < 0.4:
        fluid = context[2] * random.normal(0, 7) + (1 - context[0]) * random.normal(0, 2.5)
        slip += torch.stack(gradient(smoothing(grid, 2.5, fluid.device)(fluid), grid))
    return slip


def recontrasted(
    scan: torch.Tensor, context: torch.Tensor, strength: float, random: np.random.Generator
) -> torch.Tensor:
    """Another scanner's lesions, fluid, grey matter and posterior fossa, as far as harmonisation leaves them."""
    bright, dark, grey, low = random.normal(size=4) * strength * (0.16, 0.08, 0.03, 0.025)
    gain = 1 + grey * (context[0] - context[1]) + low * context[3]
    return (scan + np.expm1(bright) * (scan - 1.08).relu_() + dark * (0.9 - scan).relu_()) * gain


def spoiled(
    scan: torch.Tensor,
    context: torch.Tensor,
    elsewhere: torch.Tensor,
    grid: Grid,
    strength: float,
    random: np.random.Generator,
) -> torch.Tensor:
    """With shading, flow artefacts, ghosts of `elsewhere` in the head, and noise."""
    shape, spacing = grid.shape, grid.spacing
    shading = random_field(shape, log_uniform(10, 40, random) / spacing, random) * random.uniform(0, 0.03)
    shading += random_field(shape, log_uniform(1.2, 4, random) / spacing, random) * random.uniform(0, 0.02)
    shading += white_noise((shape[0], 1, 1), random) * random.uniform(0, 0.025) * (random.random() < 0.3)
    scan = scan * (1 + strength * shading)
    if random.random() < 0.3:
        scan = scan * _rim_shading(context, grid, random)
    if random.random() < 0.15:  # iron and cavities, which one scanner shows darker than another
        spots = random_field(shape, random.uniform(2, 6) / spacing, random).sub_(random.uniform(1.2, 2)).clamp_(0, 0.5)
        scan = scan * (1 - spots * (scan < 1.1) * random.uniform(0.2, 0.6))
    if random.random() < 0.45:
        scan = scan + _flow(scan, context, grid, random)
    if random.random() < 0.25 * strength:
        detail = elsewhere - smoothing(grid, (0, 5, 5), scan.device)(elsewhere)
        scan = scan + detail * random.uniform(-0.16, 0.16)
    if random.random() < (0.06 + 0.5 * float(context[3].mean())):
        scan = scan + _pulsation(grid, random)
    if random.random() < 0.12 * strength:
        scan = scan + _ringing(grid, random)
    grain = random_field(shape, np.array([0, 1, 1]) * random.uniform(0.3, 0.8), random)
    return scan + grain * (log_uniform(0.012, 0.09 if random.random() < 0.3 else 0.05, random) * min(strength * 1.2, 1))


def _rim_shading(context: torch.Tensor, grid: Grid, random: np.random.Generator) -> torch.Tensor:
    """Near coils, air and fat, as at the temporal poles, the gain bends too fast for harmonisation."""
    depth = smoothing(grid, 6, context.device)(0.6 * (context[0] + context[2]) + 0.4 * (context[1] + context[3]))
    field = random_field(grid.shape, random.uniform(6, 16) / grid.spacing, random)
    return (field * (0.8 - depth).clamp_(0, 0.4) * random.uniform(0.1, 0.55)).exp_()


def _flow(scan: torch.Tensor, context: torch.Tensor, grid: Grid, random: np.random.Generator) -> torch.Tensor:
    """Fluid that flowed in unsuppressed, vessels, and a choroid plexus that has moved."""
    blobs = random_field(grid.shape, np.array([0.3, *random.uniform(1, 4, 2)]), random)
    fluid = torch.maximum((context[2] * 2 - 0.8).clamp_(0, 1), ((0.75 - scan) * 3).clamp_(0, 1) * random.random())
    return (blobs - random.uniform(0.5, 1.8)).clamp_(0, 1) * fluid * (random.uniform(1, 1.9) - scan)


def _pulsation(grid: Grid, random: np.random.Generator) -> torch.Tensor:
    """A vessel's bright and dark echoes, in one band along the phase direction of a few slices."""
    slices, rows, columns = grid.shape
    band = torch.exp(-(((torch.arange(rows) - random.uniform(0, rows)) / random.uniform(1.5, 6)) ** 2))
    echoes = random_field((slices, rows, columns), np.array([0.3, 3, random.uniform(0.7, 1.8)]), random)
    struck = torch.tensor(random.random(slices) < 0.5).view(-1, 1, 1)
    return echoes * band[:, None] * struck * random.uniform(0.03, 0.12)


def _ringing(grid: Grid, random: np.random.Generator) -> torch.Tensor:
    """The arcs that motion draws parallel to the skull."""
    angle, radius = random.uniform(0, 2 * np.pi), random.uniform(40, 90)
    rows, columns = (torch.arange(count) - count / 2 for count in grid.shape[1:])
    distance = torch.hypot(rows[:, None] - radius * np.sin(angle), columns - radius * np.cos(angle))
    phases = torch.tensor(random.uniform(0, 2 * np.pi, (grid.shape[0], 1, 1)), dtype=torch.float32)
    return torch.sin(distance * random.uniform(0.6, 1.8) + phases) * random.uniform(0.01, 0.06)
