"""Setting and marking the trials of a capture-range experiment."""

import time
from dataclasses import dataclass, replace

import numpy as np
import torch

from PathRegLib.errors import InputError
from PathRegLib.evaluation.capture_range import Trial
from PathRegLib.geometry.grid import Grid, apply_affine, make_affine
from PathRegLib.geometry.image import Image
from PathRegLib.geometry.transform import Transform
from PathRegLib.geometry.volume import Volume
from PathRegLib.geometry.warping import warp
from PathRegLib.progress import Progress
from PathRegLib.simulation.displacements import RigidDisplacement, known_warp, random_view
from PathRegLib.workflows.experiments.aligned_pair import moved, with_image
from PathRegLib.workflows.experiments.contestants import Contestant
from PathRegLib.workflows.inputs import Input


@dataclass(frozen=True, eq=False)
class Task:
    """`sources` in the fixed scan truly lie at `targets` in the moving one."""

    number: int
    displacement: dict[str, float]
    fixed: Input
    moving: Input
    sources: np.ndarray
    targets: np.ndarray


@dataclass(frozen=True, eq=False)
class TaskSetter:
    """From aligned scans and points in the body. A task depends on the seed and its number, not on the other tasks."""

    fixed: Input
    moving: Input
    points: np.ndarray
    cropping: bool
    seed: int

    def rigid(self, number: int, how: RigidDisplacement) -> Task:
        moving, points = self._view(np.random.default_rng([self.seed, number]))
        motion = how.matrix(self.moving.scan.image.grid.centre)
        displacement = {
            "shift_mm": how.shift_mm,
            **_components("direction", how.direction),
            "degrees": how.degrees,
            **_components("axis", how.axis),
        }
        return Task(number, displacement, self.fixed, moved(moving, motion), points, apply_affine(motion, points))

    def deformed(self, number: int, rms_mm: float, most_rms_mm: float) -> Task:
        """It is the fixed scan that is bent, since resampling and registration then use the same transform."""
        random, scan, mask = np.random.default_rng([self.seed, number]), self.fixed.scan, self.fixed.mask
        (moving, points), grid = self._view(random), scan.image.grid
        truth = Transform(spline=known_warp(grid, rms_mm, most_rms_mm, random))

        def bent(image: Image, fill: float) -> np.ndarray:
            return warp(Volume.from_image(image, torch.device("cpu")), truth, grid).values.nan_to_num_(fill).numpy()

        fixed = Input(
            replace(scan, image=Image(bent(scan.image, scan.fill), grid)), mask and Image(bent(mask, 0) >= 0.5, grid)
        )
        sources = truth.unmap_points(points)
        kept = _in_view(sources, grid)
        return Task(number, {"warp_rms_mm": rms_mm}, fixed, moving, sources[kept], points[kept])

    def _view(self, random: np.random.Generator) -> tuple[Input, np.ndarray]:
        image = self.moving.scan.image
        if self.cropping:
            image = image.cropped(random_view(image.grid, random))
        return with_image(self.moving, image), self.points[_in_view(self.points, image.grid)]


def attempt(task: Task, contestant: Contestant, threshold_mm: float, progress: Progress) -> Trial:
    def errors(found: np.ndarray) -> np.ndarray:
        return np.nan_to_num(np.linalg.norm(found - task.targets, axis=-1), nan=np.inf, posinf=np.inf)

    started = time.perf_counter()
    answer = contestant(task.fixed, task.moving, progress)
    seconds = time.perf_counter() - started
    after = errors(answer.map_points(task.sources)) if answer.map_points else np.array([np.inf])
    success = bool(after.mean() < threshold_mm)
    guesses = _lined_up(task.fixed.scan.image.grid, task.moving.scan.image.grid)
    return Trial(
        number=task.number,
        displacement=task.displacement,
        before_mm=float(errors(task.sources).mean()),
        headers_mm=min(float(errors(apply_affine(guess, task.sources)).mean()) for guess in guesses),
        after_mm=float(after.mean()),
        worst_point_mm=float(after.max()),
        success=success,
        seconds=seconds,
        remark="" if success else answer.remark(),
    )


def _lined_up(fixed: Grid, moving: Grid) -> list[np.ndarray]:
    """Centre on centre, without and with the axes made parallel, and first voxel on first voxel."""
    turn = moving.direction @ np.linalg.inv(fixed.direction)
    return [
        make_affine(np.eye(3), moving.centre - fixed.centre),
        make_affine(turn, moving.centre - turn @ fixed.centre),
        make_affine(turn, moving.origin - turn @ fixed.origin),
    ]


def _in_view(points: np.ndarray, grid: Grid) -> np.ndarray:
    inside = grid.contains(points)
    if not inside.any():
        raise InputError("A trial leaves none of the measured points in view; choose a larger region, or plain trials.")
    return inside


def _components(name: str, vector: np.ndarray) -> dict[str, float]:
    return {f"{name}_{letter}": round(part, 9) + 0.0 for letter, part in zip("lps", vector.tolist(), strict=True)}
