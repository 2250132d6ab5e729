"""The deformable stage: a B-spline and the non-correspondence mask, improved in turn from coarse to fine."""

from collections.abc import Callable
from pkgutil import resolve_name

import numpy as np
import torch

from PathRegLib.geometry.bspline import SplineField, knots_covering
from PathRegLib.geometry.grid import Grid
from PathRegLib.geometry.transform import Transform
from PathRegLib.geometry.volume import Volume
from PathRegLib.geometry.warping import Warper
from PathRegLib.progress import Progress
from PathRegLib.registration.noncorrespondence import NonCorrespondence
from PathRegLib.registration.settings import METRICS, EngineSettings, Level
from PathRegLib.registration.spline_solver import SplineSolver
from PathRegLib.registration.unfolding import FoldGuard
from PathRegLib.similarity.anatomy import Anatomy
from PathRegLib.similarity.harmonisation import flatness, harmonise

_SMOOTHING_VOXELS = 0.42
_CUT_DISTRUST = 30.0  # with more, a plain object on a zero background would lose its outline's guidance
_RIM_VOXELS = 0.1  # further out, values are extrapolated and would drag the edge of the field of view
_SLICE_EMPHASIS = 2.0  # one slice holds fewer voxels a knot


def deform(
    fixed: Anatomy,
    moving: Anatomy,
    pose: np.ndarray,
    unit_mm: float,
    settings: EngineSettings,
    progress: Progress,
    first_guess: Callable[[Grid], SplineField | None] | None = None,
) -> SplineField:
    """The spline that goes before `pose`, defined over the fixed anatomy. `first_guess` is given the knots."""
    search = _Search(fixed, moving, pose, unit_mm, settings)
    if guess := first_guess and first_guess(search.knots):
        search.start_from(guess)
    work = np.cumsum([0, *(level.iterations / level.spacing**2 for level in settings.levels)])
    for level, start, end in zip(settings.levels, work / work[-1], work[1:] / work[-1], strict=False):
        search.refine(level, progress.part(start, end))
    return search.spline


class _Search:
    """`field` holds the knots' displacements along their own axes, in units."""

    def __init__(
        self, fixed: Anatomy, moving: Anatomy, pose: np.ndarray, unit_mm: float, settings: EngineSettings
    ) -> None:
        self.fixed, self.moving, self.pose, self.unit_mm, self.settings = fixed, moving, pose, unit_mm, settings
        self.device = fixed.volume.device
        self.knots = knots_covering(fixed.volume.grid, settings.knot_spacing * unit_mm)
        self.field = torch.zeros(3, *self.knots.shape, device=self.device)
        self.guard = FoldGuard(self.knots, self.device)
        self.mask: Volume | None = None
        self.fills = [
            None if scan.zero_fill is None else scan.volume.with_values(scan.zero_fill.float()).coarsened(2 * unit_mm)
            for scan in (fixed, moving)
        ]

    @property
    def spline(self) -> SplineField:
        return SplineField(self.knots, np.tensordot(self.knots.direction * self.unit_mm, self.field.cpu().numpy(), 1))

    def start_from(self, spline: SplineField) -> None:
        steps = self.field.new_tensor(np.tensordot(np.linalg.inv(self.knots.affine[:3, :3]), spline.coefficients, 1))
        self.field = self.guard.advance(self.field, steps) * self.settings.knot_spacing

    def _emphasis(self, grid: Grid) -> float:
        """That of the level whose voxels are this large: a coarse scan gains no voxels at a finer level."""
        spacings, emphases = np.transpose(sorted((level.spacing, level.emphasis) for level in self.settings.levels))
        spacing = grid.voxel_size ** (1 / len(grid.spanned_axes)) / self.unit_mm
        return float(np.interp(spacing, spacings, emphases)) * (_SLICE_EMPHASIS if grid.is_2d else 1)

    def _uncut(self, grid: Grid, spacing: float, warper: Warper) -> torch.Tensor | float:
        """Low beside zero fill: two skull strippings end at different places, and that is no growth."""
        fixed, moving = (fill and fill.smoothed(spacing) for fill in self.fills)
        near = [fixed and fixed.resized(grid), moving and warper(moving, Transform(self.pose, self.spline))]
        share = sum(part.values.nan_to_num(0) for part in near if part)
        return 1 / (1 + _CUT_DISTRUST * share)

    def refine(self, level: Level, progress: Progress) -> None:
        spacing, knot_step = level.spacing * self.unit_mm, self.settings.knot_spacing
        fixed, moving = (
            scan.level(spacing, self.unit_mm).smoothed(_SMOOTHING_VOXELS * spacing)
            for scan in (self.fixed, self.moving)
        )
        grid, body = fixed.grid, self.fixed.body.resized(fixed.grid)
        warper = Warper(self.knots, grid, self.device)
        solver = SplineSolver(self.knots, grid, self.unit_mm, self.device)
        metric = resolve_name(METRICS[self.settings.metric])(grid, spacing, self.device)
        masking = NonCorrespondence(body, spacing)
        mask = torch.zeros_like(fixed.values) if self.mask is None else self.mask.resized(grid).values

        warped = warper(moving, Transform(self.pose, self.spline), _RIM_VOXELS)
        harmonisation = harmonise(fixed, warped, flatness(warped, spacing).mul_(body.values + 0.05).mul_(1 - mask))
        target = fixed.values / harmonisation.gain(grid)
        moving, warped = (scan.with_values(harmonisation.recontrast(scan.values)) for scan in (moving, warped))

        emphasis, uncut = self._emphasis(grid), self._uncut(grid, spacing, warper)
        for iteration in range(level.iterations):
            progress.report(iteration / level.iterations, "Aligning the tissue")
            if iteration:
                warped = warper(moving, Transform(self.pose, self.spline), _RIM_VOXELS)
            # The mask waits for the first step: before it, misalignment cannot be told from disease.
            if level.masking and self.mask is not None:
                mask = masking.mask(target, warped.values)
            step = solver.step(self.field, metric(target, warped.values, (1 - mask).mul_(uncut)), mask, emphasis)
            self.field = self.guard.advance(self.field / knot_step, step / knot_step) * knot_step
            self.mask = Volume(mask, grid)
