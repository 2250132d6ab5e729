"""The events after which the errors may have changed."""

from collections.abc import Callable

import vtk

from PathRegSlicer.check.scene.selection import Selection
from PathRegSlicer.scene.observers import Observers


def watch(selection: Selection, observers: Observers, changed: Callable[[], None]) -> None:
    """A node's TransformModifiedEvent also tells of its parents' changes."""
    for node in filter(None, (selection.transform, *selection.scans, *selection.lists)):
        observers.add(node, (vtk.vtkCommand.ModifiedEvent, node.TransformModifiedEvent), changed)
    for scan in selection.scans:
        observers.add(scan, [scan.ImageDataModifiedEvent], changed)
    for points in selection.lists:
        observers.add(points, (points.PointAddedEvent, points.PointRemovedEvent, points.PointModifiedEvent), changed)
