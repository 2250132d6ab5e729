"""Where the two sides are measured. A frame is the space beneath a transform node; None is the world.

The checked transform includes its own parents, as it does in the views. Those that also carry the fixed side move
both sides alike, and are left out. The moving side is taken as it lies before the checked transform, whether or not
that is applied to it, so that nothing counts twice.
"""

from typing import TypeAlias

import numpy as np
import slicer
import vtk
from slicer.i18n import tr as _

from PathRegLib.errors import InputError
from PathRegSlicer.check.scene.selection import Selection

Frame: TypeAlias = "slicer.vtkMRMLTransformNode | None"


def frame_of(node: slicer.vtkMRMLTransformableNode | None, checked: Frame) -> Frame:
    """The first of the node's parents that is the checked transform, or one of that transform's parents."""
    lineage = [checked, *_parents(checked)]
    return next((parent for parent in _parents(node) if parent in lineage), None)


def fixed_frame(selection: Selection) -> Frame:
    frames = [frame_of(node, selection.transform) for node in (selection.fixed, selection.fixed_points) if node]
    if selection.transform is not None and selection.transform in frames:
        raise InputError(
            _("The fixed scan or its points lie under the transform, which belongs on the moving side; swap the sides.")
        )
    return next(iter(frames), None)


def moving_points_stray(selection: Selection) -> bool:
    """Whether the views show the moving points and their scan at different stages of the transform."""
    scan, points, checked = selection.moving, selection.moving_points, selection.transform
    return bool(scan and points) and frame_of(scan, checked) is not frame_of(points, checked)


def join_moving_points(selection: Selection) -> None:
    """Show the moving points on their scan. Their coordinates, and so the errors, stay as they are."""
    if (points := selection.moving_points) is None:
        return
    if points.GetParentTransformNode() is not frame_of(points, selection.transform):
        raise InputError(_("“{name}” has a transform of its own; harden that first.").format(name=points.GetName()))
    put_in(points, frame_of(selection.moving, selection.transform))


def put_in(node: slicer.vtkMRMLTransformableNode, frame: Frame) -> None:
    node.SetAndObserveTransformNodeID(frame and frame.GetID())


def between(source: Frame, target: Frame) -> vtk.vtkGeneralTransform:
    transform = vtk.vtkGeneralTransform()
    slicer.vtkMRMLTransformNode.GetTransformBetweenNodes(source, target, transform)
    return transform


def carried(points_ras: np.ndarray, transform: vtk.vtkAbstractTransform) -> np.ndarray:
    """Points (n, 3) as Slicer moves them."""
    return np.reshape([transform.TransformDoublePoint(point) for point in points_ras.tolist()], (-1, 3))


def _parents(node: slicer.vtkMRMLTransformableNode | None) -> list[Frame]:
    parent = node and node.GetParentTransformNode()
    return [parent, *_parents(parent)] if parent else []
