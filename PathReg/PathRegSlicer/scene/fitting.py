"""Fitting a slice view to a scan."""

import slicer

from PathRegLib.geometry.grid import Grid
from PathRegLib.report.planes import Plane, acquired_axis


def acquired_plane(grid: Grid) -> str:
    """As Slicer names the orientation."""
    return Plane.of(grid, acquired_axis(grid)).name.capitalize()


def fit_view(view: slicer.vtkMRMLSliceLogic, volume: slicer.vtkMRMLVolumeNode, plane: str) -> None:
    view.GetSliceNode().SetOrientation(plane)
    view.GetSliceNode().RotateToVolumePlane(volume)
    view.FitSliceToAll()
    view.SnapSliceOffsetToIJK()
