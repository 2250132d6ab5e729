"""Scans and masks where the views show them, parent transforms included. The nodes are never altered."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace

import numpy as np
import slicer
import vtk
from slicer.i18n import tr as _

from PathRegLib.errors import InputError
from PathRegLib.geometry.grid import Grid, make_affine
from PathRegLib.geometry.image import Image
from PathRegLib.io.identity import MODALITY
from PathRegSlicer.scene.patients import identity_of
from PathRegSlicer.scene.volumes import RAS_LPS, labelmap_image, volume_image

_BOX_SHAPE = (16, 16, 16)


@dataclass(frozen=True, eq=False)
class ShownInput:
    """`name` stands for the input in messages."""

    image: Image
    name: str
    tags: dict[str, str] = field(default_factory=dict)


def shown_inputs(
    baseline: slicer.vtkMRMLNode,
    followup: slicer.vtkMRMLNode,
    baseline_mask: slicer.vtkMRMLNode | None,
    followup_mask: slicer.vtkMRMLNode | None,
    region: slicer.vtkMRMLMarkupsROINode | None,
) -> dict[str, ShownInput]:
    """Under the names of `compare`'s arguments. The region narrows the follow-up's mask."""
    inputs = {"baseline": _scan(baseline), "followup": _scan(followup)}
    for argument, node in (("baseline_mask", baseline_mask), ("followup_mask", followup_mask)):
        if node is not None:
            inputs[argument] = _shown(node, _segments if node.IsA("vtkMRMLSegmentationNode") else _voxels)
    if region is not None:
        inputs["followup_mask"] = _narrowed(inputs.get("followup_mask"), region)
    return inputs


def _scan(node: slicer.vtkMRMLNode) -> ShownInput:
    modality = identity_of(node).modality or ""
    return replace(_shown(node, _voxels), tags={MODALITY: modality} if modality.isalnum() else {})


def _shown(node: slicer.vtkMRMLNode, read: Callable[[slicer.vtkMRMLNode], Image]) -> ShownInput:
    image, parent, linear = read(node), node.GetParentTransformNode(), vtk.vtkMatrix4x4()
    if parent is not None and parent.IsTransformToWorldLinear():
        parent.GetMatrixTransformToWorld(linear)
        image = Image(image.array, image.grid.moved(RAS_LPS @ slicer.util.arrayFromVTKMatrix(linear) @ RAS_LPS))
    elif parent is not None:
        clone, to_world = getattr(slicer, node.GetClassName())(), vtk.vtkGeneralTransform()
        clone.CopyContent(node)
        parent.GetTransformToWorld(to_world)
        clone.ApplyTransform(to_world)
        image = read(clone)
    return ShownInput(image, f"“{node.GetName()}”")


def _voxels(node: slicer.vtkMRMLVolumeNode) -> Image:
    data = node.GetImageData()
    if data is None or data.GetPointData().GetScalars() is None or not data.GetNumberOfPoints():
        raise InputError(_("“{name}” holds no image.").format(name=node.GetName()))
    if data.GetNumberOfScalarComponents() != 1:
        raise InputError(
            _("“{name}” is a colour or vector image; convert it to one channel.").format(name=node.GetName())
        )
    return volume_image(node)


def _segments(node: slicer.vtkMRMLSegmentationNode) -> Image:
    """All segments as one. They are converted on a copy, since they may be stored as surfaces or contours."""
    copy, merged = slicer.vtkMRMLSegmentationNode(), slicer.vtkOrientedImageData()
    copy.CopyContent(node)
    if copy.GetSegmentation().GetNumberOfSegments() and copy.CreateBinaryLabelmapRepresentation():
        copy.GenerateMergedLabelmapForAllSegments(merged)
    if merged.IsEmpty() or merged.GetPointData().GetScalars() is None:
        raise InputError(_("“{name}” is an empty mask: no voxel is marked.").format(name=node.GetName()))
    return labelmap_image(merged)


def _narrowed(mask: ShownInput | None, region: slicer.vtkMRMLMarkupsROINode) -> ShownInput:
    size = np.zeros(3)
    region.GetSizeWorld(size)
    if size.min() <= 0:
        raise InputError(_("The region “{name}” has not been placed yet.").format(name=region.GetName()))
    axes = slicer.util.arrayFromVTKMatrix(region.GetObjectToWorldMatrix())
    edges = axes[:3, :3] / np.linalg.norm(axes[:3, :3], axis=0) * size
    box = Grid((1, 1, 1), RAS_LPS @ make_affine(edges, axes[:3, 3]))
    if mask is None:
        return ShownInput(Image(np.ones(_BOX_SHAPE, bool), box.resized(_BOX_SHAPE)), f"“{region.GetName()}”")
    inside = mask.image.array != 0
    for index, plane in enumerate(inside):
        places = np.argwhere(plane)
        plane[plane] = box.contains(mask.image.grid.to_points(np.c_[np.full(len(places), index), places]))
    return ShownInput(
        mask.image.with_array(inside), _("{mask} within “{name}”").format(mask=mask.name, name=region.GetName())
    )
