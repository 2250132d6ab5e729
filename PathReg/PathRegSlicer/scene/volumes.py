"""Images to and from VTK. The one place where RAS and (column, row, slice) meet LPS and array order."""

import numpy as np
import slicer
import vtk
from numpy.typing import ArrayLike
from vtk.util import numpy_support

from PathRegLib.geometry.grid import Grid, apply_affine, make_affine
from PathRegLib.geometry.image import Image

RAS_LPS = np.diag([-1.0, -1.0, 1.0, 1.0])  # its own inverse
_REVERSED_AXES = np.eye(4)[:, [2, 1, 0, 3]]


def swap_ras_lps(point: ArrayLike) -> np.ndarray:
    return apply_affine(RAS_LPS, point)


def ijk_to_ras(grid: Grid) -> vtk.vtkMatrix4x4:
    return slicer.util.vtkMatrixFromArray(RAS_LPS @ grid.affine @ _REVERSED_AXES)


def image_of(data: vtk.vtkImageData, to_ras: vtk.vtkMatrix4x4) -> Image:
    """A view of the voxels, not a copy."""
    grid = _grid_of(data, to_ras)
    return Image(numpy_support.vtk_to_numpy(data.GetPointData().GetScalars()).reshape(grid.shape), grid)


def _grid_of(data: vtk.vtkImageData, to_ras: vtk.vtkMatrix4x4) -> Grid:
    start = make_affine(np.eye(3), data.GetExtent()[::2])
    return Grid(data.GetDimensions()[::-1], RAS_LPS @ slicer.util.arrayFromVTKMatrix(to_ras) @ start @ _REVERSED_AXES)


def volume_grid(node: slicer.vtkMRMLVolumeNode) -> Grid | None:
    """Without regard to a parent transform; None if the node holds no image."""
    data, to_ras = node.GetImageData(), vtk.vtkMatrix4x4()
    node.GetIJKToRASMatrix(to_ras)
    return _grid_of(data, to_ras) if data is not None and data.GetNumberOfPoints() else None


def volume_image(node: slicer.vtkMRMLVolumeNode) -> Image:
    """Without regard to a parent transform."""
    to_ras = vtk.vtkMatrix4x4()
    node.GetIJKToRASMatrix(to_ras)
    return image_of(node.GetImageData(), to_ras)


def labelmap_image(labelmap: slicer.vtkOrientedImageData) -> Image:
    to_ras = vtk.vtkMatrix4x4()
    labelmap.GetImageToWorldMatrix(to_ras)
    return image_of(labelmap, to_ras)


def fill(data: vtk.vtkImageData, array: np.ndarray, start: tuple[int, ...] = (0, 0, 0)) -> vtk.vtkImageData:
    """Give image data a copy of the voxels, the first of which has the array index `start`."""
    data.SetExtent(
        [end for first, count in zip(start[::-1], array.shape[::-1], strict=True) for end in (first, first + count - 1)]
    )
    data.GetPointData().SetScalars(numpy_support.numpy_to_vtk(array.ravel(), deep=True))
    return data


def add_volume(image: Image, name: str, auto_window: bool = True) -> slicer.vtkMRMLScalarVolumeNode:
    node = slicer.mrmlScene.AddNewNodeByClass("vtkMRMLScalarVolumeNode", name)
    node.SetIJKToRASMatrix(ijk_to_ras(image.grid))
    node.CreateDefaultDisplayNodes()
    node.GetDisplayNode().SetAutoWindowLevel(auto_window)
    node.SetAndObserveImageData(fill(vtk.vtkImageData(), image.array))
    return node
