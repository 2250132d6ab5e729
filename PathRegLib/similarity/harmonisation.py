"""What differs between two aligned scans without being change: scale, contrast curve and coil bias."""

from dataclasses import dataclass

import numpy as np
import torch

from PathRegLib.geometry.grid import Grid
from PathRegLib.geometry.separable import Separable, squared_slope
from PathRegLib.geometry.volume import Volume, presence, spread_places

_SAMPLES = 8000
_BIAS_DEGREE = 4  # bends over a quarter of the body at the least, so it cannot imitate a lesion
_CURVE_KNOTS = (0.15, 0.35, 0.6, 0.85, 1.15, 1.7)  # of typical tissue
_STRAIGHT_ROUNDS, _ROUNDS = 3, 7
_FLAT_STEP = 0.05  # of typical tissue, over one voxel
_OUTLIER_MEDIANS = 8.0
_CURVE_STIFFNESS, _BIAS_STIFFNESS = 2e-4, 1e-5
_SLOPE_RANGE = (0.3, 3.0)  # a flat curve would hide whatever lies on it


@dataclass(frozen=True, eq=False)
class Harmonisation:
    """fixed ≈ gain(position) * curve(moving), for intensities on `Anatomy`'s scale."""

    grid: Grid
    log_gain: torch.Tensor  # Legendre coefficients, (degree + 1)³
    curve: tuple[float, ...]  # offset, slope, and the slope's change at each knot

    def gain(self, grid: Grid) -> torch.Tensor:
        """On a grid parallel to the one that was fitted."""
        return Separable(_legendre(self.grid, grid), self.log_gain.device)(self.log_gain).clamp_(-1, 1).exp_()

    def recontrast(self, moving: torch.Tensor) -> torch.Tensor:
        offset, slope, *bends = self.curve
        result, scratch = (moving * slope).add_(offset - float(np.dot(bends, _CURVE_KNOTS))), torch.empty_like(moving)
        for knot, bend in zip(_CURVE_KNOTS, bends, strict=True):
            result.add_(torch.clamp(moving, min=knot, out=scratch), alpha=bend)
        return result

    def applied(self, moving: Volume) -> Volume:
        """Curve and gain together, for a scan that lies on the fixed one."""
        return moving.with_values(self.recontrast(moving.values).mul_(self.gain(moving.grid)))


def flatness(scan: Volume, spacing_mm: float, reach_mm: float = 0.0) -> torch.Tensor:
    """Near 1 with no edge in reach, which is where blur and misalignment leave intensities as they are."""
    steepness = scan.with_values(squared_slope(scan.values, scan.grid)).smoothed(reach_mm).values
    return steepness.mul_((spacing_mm / _FLAT_STEP) ** 2).add_(1).reciprocal_()


def _legendre(domain: Grid, grid: Grid) -> list[np.ndarray]:
    return [
        np.polynomial.legendre.legvander(np.clip((2 * positions + 1) / count - 1, -1, 1), _BIAS_DEGREE)
        for positions, count in zip(domain.axis_positions(grid), domain.shape, strict=True)
    ]


def harmonise(fixed: Volume, warped: Volume, trust: torch.Tensor) -> Harmonisation:
    """Fit on voxels in proportion to `trust`. Lesions drop out as outliers before the curve may bend towards them."""
    grid = fixed.grid
    places = spread_places(grid.voxel_count, 8 * _SAMPLES).to(fixed.device)
    target, source, chance = (part.flatten()[places] for part in (fixed.values, warped.values, trust))
    # Each time the running sum of trust passes a step, one voxel is drawn.
    running = (chance * presence(target + source)).cpu().double().cumsum(0)
    drawn = torch.nonzero((running * (_SAMPLES / (running[-1] + 1e-9))).floor().diff() > 0)[:, 0] + 1
    target, source, places = (part.cpu()[drawn] for part in (target, source, places))
    degrees = np.argwhere(np.indices((_BIAS_DEGREE + 1,) * 3).sum(axis=0) <= _BIAS_DEGREE)[1:]
    bias_terms = np.ones((len(places), len(degrees)), np.float32)
    for axis, index in enumerate(np.unravel_index(places.numpy(), grid.shape)):
        bias_terms *= _legendre(grid, grid)[axis][:, degrees[:, axis]].astype(np.float32)[index]
    centre = bias_terms.sum(axis=0) / max(len(places), 1)  # the overall scale belongs to the curve
    curve, bias = _fit(target, source, torch.from_numpy(bias_terms - centre), torch.from_numpy(degrees.sum(axis=1)))
    log_gain = torch.zeros((_BIAS_DEGREE + 1,) * 3)
    log_gain[tuple(torch.from_numpy(degrees.T))] = bias
    log_gain[0, 0, 0] = -bias @ torch.from_numpy(centre)
    return Harmonisation(grid, log_gain.to(fixed.device), tuple(curve.tolist()))


def _curve_terms(values: torch.Tensor) -> torch.Tensor:
    bends = (values[:, None] - torch.tensor(_CURVE_KNOTS)).relu_()
    return torch.cat([torch.ones_like(values)[:, None], values[:, None], bends], dim=1)


def _fit(
    target: torch.Tensor, source: torch.Tensor, bias_terms: torch.Tensor, degrees: torch.Tensor
) -> tuple[torch.Tensor, torch.Tensor]:
    """Gauss-Newton on curve and bias at once, with Tukey's weights."""
    curve_terms = _curve_terms(source)
    count = curve_terms.shape[1]
    start = torch.zeros(count + len(degrees))
    start[1] = 1
    found = start.clone()
    # A power law is the common change of contrast, so bends in its proportions are free from the start.
    gamma = torch.tensor(np.gradient(_CURVE_KNOTS) / _CURVE_KNOTS, dtype=torch.float32)
    unlike_gamma = torch.eye(count - 2) - torch.outer(gamma, gamma) / gamma.square().sum()
    for round_number in range(_ROUNDS if len(target) else 0):
        gain = (bias_terms @ found[count:]).clamp(-1, 1).exp()
        predicted = gain * (curve_terms @ found[:count])
        miss = target - predicted
        limit = _OUTLIER_MEDIANS * (miss.abs().median() + 0.004) * source.clamp(min=1)
        weight = (1 - (miss / limit) ** 2).relu() ** 2
        terms = torch.cat([gain[:, None] * curve_terms, predicted[:, None] * bias_terms], dim=1)
        weighted = terms * (weight / len(weight))[:, None]
        bending = 1.0 if round_number < _STRAIGHT_ROUNDS else _CURVE_STIFFNESS
        stiffness = torch.block_diag(
            1e-5 * torch.eye(2),
            bending * unlike_gamma + 1e-5 * torch.eye(count - 2),
            torch.diag(_BIAS_STIFFNESS * degrees**2),
        )
        normal = (weighted.T @ terms + stiffness).double()
        found += torch.linalg.solve(normal, (weighted.T @ miss - stiffness @ (found - start)).double()).float()
        slopes = found[1:count].cumsum(0).clamp(*_SLOPE_RANGE)
        found[1:count] = slopes.diff(prepend=torch.zeros(1))
    return found[:count], found[count:]
