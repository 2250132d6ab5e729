"""The regulariser of a B-spline."""

import numpy as np
import torch

from PathRegLib.geometry.grid import Grid

_SLOPE, _BENDING, _BENDING_CHANGE = 0.05, 0.15, 3.0
_LESION_SOFTENING = 10.0  # more would follow mass effect better, but would let a growing lesion be squeezed


def stiffness_spectrum(laplacian: np.ndarray) -> np.ndarray:
    """What `Smoothness` does, away from lesions, to waves with these eigenvalues of the Laplacian."""
    return _SLOPE * laplacian + _BENDING * laplacian**2 + _BENDING_CHANGE * laplacian**3


class Smoothness:
    """Penalises the slope, the bending and the change of bending of knot displacements (3, *knots).

    `lesion_share` is how much of each knot's surroundings has no counterpart. Tissue bends more readily there.
    """

    def __init__(self, knots: Grid, lesion_share: torch.Tensor) -> None:
        steps = [np.diff(np.eye(count), axis=0) for count in knots.shape]
        self.matrices = [lesion_share.new_tensor(step.T @ step) for step in steps]
        self.root = (1 + _LESION_SOFTENING * lesion_share).rsqrt()

    def _laplacian(self, field: torch.Tensor) -> torch.Tensor:
        slices, rows, columns = self.matrices
        return (field @ columns).add_(rows @ field).add_((slices @ field.flatten(2)).view_as(field))

    def __call__(self, field: torch.Tensor) -> torch.Tensor:
        """Half the penalty's gradient."""
        bend = self._laplacian(field).mul_(self.root)
        inner = self._laplacian(bend).mul_(_BENDING_CHANGE).add_(bend, alpha=_BENDING)
        return self._laplacian(inner.mul_(self.root).add_(field, alpha=_SLOPE))
