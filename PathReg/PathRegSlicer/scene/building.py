"""Adding a comparison to the scene, whole or not at all."""

import itertools
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import slicer
from slicer.i18n import tr as _

from PathRegLib.errors import PathRegError
from PathRegLib.workflows.layout import TRANSFORM
from PathRegLib.workflows.results import Comparison
from PathRegSlicer.scene.colouring import colour_volumes
from PathRegSlicer.scene.segments import Segments
from PathRegSlicer.scene.stored import Stored
from PathRegSlicer.scene.table import fill_table
from PathRegSlicer.scene.volumes import add_volume


def add_comparison(comparison: Comparison) -> slicer.vtkMRMLScriptedModuleNode:
    """Returns the review's module node. Its data nodes share one folder of the subject hierarchy."""
    scene, hierarchy = slicer.mrmlScene, slicer.mrmlScene.GetSubjectHierarchyNode()
    before = set(slicer.util.getNodesByClass("vtkMRMLNode"))
    title = _("Comparison {number}")
    number = next(n for n in itertools.count(1) if not scene.GetFirstNodeByName(title.format(number=n)))
    try:
        node = scene.AddNewNodeByClass("vtkMRMLScriptedModuleNode", title.format(number=number))
        data = _add_data(node, comparison, number)
    except BaseException:
        for added in set(slicer.util.getNodesByClass("vtkMRMLNode")) - before:
            if scene.IsNodePresent(added):
                scene.RemoveNode(added)
        raise
    folder = hierarchy.CreateFolderItem(hierarchy.GetSceneItemID(), node.GetName())
    for member in data:
        hierarchy.CreateItem(folder, member)
    return node


def _add_data(node: slicer.vtkMRMLScriptedModuleNode, comparison: Comparison, number: int) -> list[slicer.vtkMRMLNode]:
    volume_names = {
        "followup": _("Follow-up"),
        "baseline_warped": _("Aligned baseline"),
        "jacobian": _("Jacobian"),
        "appearance": _("Appearance"),
        "difference": _("Subtraction"),
        "evidence": _("Evidence"),
        "kinds": _("Kinds of change"),
        "zones": _("Brain zones"),
    }
    data = {
        role: add_volume(image, f"{name} {number}", auto_window=False)
        for role, name in volume_names.items()
        if (image := getattr(comparison, role)) is not None
    }
    # In air the Jacobian only continues that of the tissue, and would draw the eye from it.
    in_tissue = comparison.jacobian.with_array(np.where(comparison.difference.array != 0, comparison.jacobian.array, 1))
    name = _("Jacobian in tissue")
    data["tissue_jacobian"] = add_volume(in_tissue, f"{name} {number}", auto_window=False)
    for role, kind, name in (
        ("segmentation", "vtkMRMLSegmentationNode", _("Changes")),
        ("table", "vtkMRMLTableNode", _("Findings")),
        ("transform", "vtkMRMLTransformNode", _("Baseline to follow-up")),
    ):
        data[role] = slicer.mrmlScene.AddNewNodeByClass(kind, f"{name} {number}")
    with TemporaryDirectory(dir=slicer.app.temporaryPath) as scratch:
        stored = Stored.write(node, comparison, Path(scratch, TRANSFORM))
        _read_transform(data["transform"], Path(scratch, TRANSFORM))
    for role, member in data.items():
        node.SetNodeReferenceID(role, member.GetID())
    state = stored.state
    Segments.set_up(data["segmentation"], data["followup"], stored).write(state.findings)
    fill_table(data["table"], state.findings, stored)
    colour_volumes(node, comparison)
    return list(data.values())


def _read_transform(node: slicer.vtkMRMLTransformNode, path: Path) -> None:
    """The reader does not stay, or saving the scene would offer the temporary file."""
    reader = slicer.mrmlScene.AddNewNodeByClass("vtkMRMLTransformStorageNode")
    reader.SetFileName(str(path))
    succeeded = reader.ReadData(node)
    slicer.mrmlScene.RemoveNode(reader)
    if not succeeded:
        raise PathRegError(_("Slicer could not read the transform. The error log has the details."))
    node.StorableModified()
