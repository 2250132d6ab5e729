"""How two visits' slices sample the same anatomy."""

from dataclasses import dataclass

import numpy as np
import torch

from PathRegLib.geometry.grid import Grid
from PathRegLib.geometry.separable import smoothing

_RIM_MM = 5.0


@dataclass(frozen=True, eq=False)
class Slicing:
    """Matrices from thin layers to the patch's slices. The other visit is cut elsewhere, then interpolated.

    `blur` is the other's extra variance along each axis in mm²; `rising` interpolates the slices back to layers.
    """

    grid: Grid
    layers: Grid
    own: torch.Tensor
    other: torch.Tensor
    rising: torch.Tensor
    blur: np.ndarray

    @classmethod
    def of(cls, grid: Grid, layer_mm: float, other_mm: float, phase: float, widening: np.ndarray) -> "Slicing":
        """`phase` shifts the other visit's slices by a share of their thickness; `widening` blurs it in-plane."""
        own_mm = float(grid.spacing[0])
        layers = Grid.axial((int((grid.extent[0] + 2 * _RIM_MM) / layer_mm), *grid.shape[1:]), (layer_mm, 1, 1))
        heights, centres = _centred(layers.shape[0], layer_mm), _centred(grid.shape[0], own_mm)
        cuts = _centred(int(grid.extent[0] / other_mm) + 4, other_mm) + phase * other_mm
        own = _profiles(centres, own_mm, heights, layer_mm)
        other = _interpolation(centres, cuts) @ _profiles(cuts, other_mm, heights, layer_mm)
        spread = ((other - own) * (heights - centres[:, None]) ** 2).sum(axis=1).mean()
        matrices = (torch.tensor(part, dtype=torch.float32) for part in (own, other, _interpolation(heights, centres)))
        cutting, recutting, rising = matrices
        return cls(grid, layers, cutting, recutting, rising, np.r_[spread, widening])

    def seen_by_own(self, layers: torch.Tensor) -> torch.Tensor:
        return self._softened(across(self.own, layers), -self.blur)

    def seen_by_other(self, layers: torch.Tensor) -> torch.Tensor:
        return self._softened(across(self.other, layers), self.blur)

    def _softened(self, slices: torch.Tensor, variance: np.ndarray) -> torch.Tensor:
        sigma = np.sqrt(variance.clip(min=0)) * (0, 1, 1)
        return smoothing(self.grid, sigma, slices.device)(slices) if sigma.any() else slices


def across(matrix: torch.Tensor, volume: torch.Tensor) -> torch.Tensor:
    return (matrix @ volume.flatten(-2)).unflatten(-1, tuple(volume.shape[-2:]))


def _centred(count: int, step: float) -> np.ndarray:
    return (np.arange(count) - (count - 1) / 2) * step


def _profiles(centres: np.ndarray, thickness: float, heights: np.ndarray, layer_mm: float) -> np.ndarray:
    distance = np.abs(heights - centres.clip(heights[0], heights[-1])[:, None])
    weights = np.clip(0.5 + (thickness / 2 - distance) / layer_mm, 0, 1)
    return weights / weights.sum(axis=1, keepdims=True)


def _interpolation(targets: np.ndarray, sources: np.ndarray) -> np.ndarray:
    distance = np.abs(sources - targets.clip(sources[0], sources[-1])[:, None])
    return np.clip(1 - distance / (sources[1] - sources[0]), 0, None)
