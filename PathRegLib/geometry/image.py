"""An array that knows where it lies."""

from dataclasses import dataclass

import numpy as np
import SimpleITK as sitk

from PathRegLib.geometry.grid import Box, Grid
from PathRegLib.geometry.itk import grid_from_itk, place_on_grid


@dataclass(frozen=True, eq=False)
class Image:
    """Scalar voxels on a grid. In a scan, NaN means that there is no data."""

    array: np.ndarray
    grid: Grid

    def __post_init__(self) -> None:
        if self.array.shape != self.grid.shape:
            raise ValueError(f"an array of shape {self.array.shape} does not fit a grid of {self.grid.shape}")

    @classmethod
    def from_sitk(cls, image: sitk.Image) -> "Image":
        """Copy a scalar 2D or 3D image, keeping its pixel type. 2D becomes one slice."""
        grid = grid_from_itk(image)
        return cls(sitk.GetArrayFromImage(image).reshape(grid.shape), grid)

    def to_sitk(self) -> sitk.Image:
        array = self.array.view(np.uint8) if self.array.dtype == bool else self.array
        return place_on_grid(sitk.GetImageFromArray(array, isVector=False), self.grid)

    def with_array(self, array: np.ndarray) -> "Image":
        return Image(array, self.grid)

    def cropped(self, box: Box) -> "Image":
        return Image(self.array[box], self.grid.cropped(box))

    def placed_in(self, whole: Grid) -> "Image":
        """The reverse of `cropped`, with zeros around."""
        array = np.zeros(whole.shape, self.array.dtype)
        array[tuple(slice(round(at[0]), round(at[-1]) + 1) for at in whole.axis_positions(self.grid))] = self.array
        return Image(array, whole)

    def nearest_on(self, grid: Grid) -> "Image":
        """On a grid with the same field of view and other voxels."""
        array = self.array
        for axis, positions in enumerate(self.grid.axis_positions(grid)):
            if len(positions) != array.shape[axis]:
                array = array.take(positions.round().astype(int), axis, mode="clip")
        return Image(array, grid)


def bounding_box(mask: np.ndarray, margin: int | np.ndarray = 0) -> Box:
    """The smallest box around a mask, widened by a margin in voxels; the whole array if the mask is empty."""
    plane = np.asarray(mask.any(axis=0))
    profiles = map(np.asarray, (mask.any(axis=(1, 2)), plane.any(axis=1), plane.any(axis=0)))
    return tuple(
        slice(max(int(hit.argmax() - pad), 0), min(int(len(hit) - hit[::-1].argmax() + pad), len(hit)))
        for hit, pad in zip(profiles, np.broadcast_to(margin, 3), strict=True)
    )
