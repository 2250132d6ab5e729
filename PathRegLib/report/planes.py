"""Slices of a grid, turned the way radiologists read them."""

from dataclasses import dataclass

import numpy as np

from PathRegLib.geometry.grid import Grid

# For a plane whose normal is nearest L, P or S: its name, and the LPS directions that point down and right on a page.
_CONVENTIONS = (
    ("sagittal", (0, 0, -1), (0, 1, 0)),
    ("coronal", (0, 0, -1), (1, 0, 0)),
    ("axial", (0, 1, 0), (1, 0, 0)),
)
_THICK_SLICE_RATIO = 1.2


def acquired_axis(grid: Grid) -> int:
    """The array axis across the scanner's slices: the clearly coarsest one, or else the first."""
    if grid.is_2d:
        return int(np.argmin(grid.shape))
    _, second, coarsest = np.argsort(grid.spacing)
    return int(coarsest) if grid.spacing[coarsest] > _THICK_SLICE_RATIO * grid.spacing[second] else 0


@dataclass(frozen=True)
class Plane:
    """Pairs are (down, right) on the page: the array axes that run that way, and 1 or -1 for their sense."""

    grid: Grid
    name: str
    across: int
    axes: tuple[int, int]
    senses: tuple[int, int]

    @classmethod
    def of(cls, grid: Grid, across: int) -> "Plane":
        first, second = (axis for axis in range(3) if axis != across)
        normal = np.cross(grid.direction[:, first], grid.direction[:, second])
        name, *page = _CONVENTIONS[np.abs(normal).argmax()]
        agreement = np.array(page) @ grid.direction
        down, right = max((first, second), (second, first), key=lambda axes: np.abs(agreement[(0, 1), axes]).sum())
        senses = (1 if agreement[0, down] >= 0 else -1, 1 if agreement[1, right] >= 0 else -1)
        return cls(grid, name, across, (down, right), senses)

    @property
    def spacing(self) -> np.ndarray:
        return self.grid.spacing[list(self.axes)]

    @property
    def side_letters(self) -> dict[str, str]:
        """The side of the patient at each edge of the page."""
        # A plain picture is laid in the axial plane only for want of a header: letters would be made up.
        if self.grid.is_2d and np.allclose(self.grid.direction, np.eye(3)[::-1]):
            return {}
        down, right = (self.grid.direction[:, self.axes] * self.senses).T
        return {"top": _letter(-down), "left": _letter(-right), "right": _letter(right)}

    def cut(self, array: np.ndarray, index: int) -> np.ndarray:
        """One slice as a view, with rows that run down the page."""
        return array.transpose(self.across, *self.axes)[index, :: self.senses[0], :: self.senses[1]]

    def caption(self, index: int) -> str:
        return "" if self.grid.is_2d else f"{self.name} slice {index + 1} of {self.grid.shape[self.across]}"


def _letter(direction: np.ndarray) -> str:
    axis = np.abs(direction).argmax()
    return ("LPS" if direction[axis] > 0 else "RAI")[axis]
