"""How a review lies in a scene: one module node that refers to its data nodes by role. Scenes keep these names."""

import slicer

MARK = "PathReg.Review"  # an attribute of the module node; its value is the scene format
FORMAT = 2  # the latest
FORMAT_WITHOUT_KINDS = 1  # earlier releases read such a review correctly

IMAGES = ("followup", "baseline_warped", "jacobian", "difference", "evidence")
ROLES = (*IMAGES, "appearance", "tissue_jacobian", "transform", "segmentation", "table")
OPTIONAL_IMAGES = ("kinds", "zones")
OPTIONAL = "optional_images"  # a parameter of the module node that lists those it has, even once they are deleted


def optional_images(node: slicer.vtkMRMLScriptedModuleNode) -> list[str]:
    return node.GetParameter(OPTIONAL).split()


def review_nodes() -> list[slicer.vtkMRMLScriptedModuleNode]:
    """Those whose data nodes are all still there."""
    nodes = slicer.util.getNodesByClass("vtkMRMLScriptedModuleNode")
    marked = (node for node in nodes if node.GetAttribute(MARK))
    return [node for node in marked if all(map(node.GetNodeReference, (*ROLES, *optional_images(node))))]


def review_title(node: slicer.vtkMRMLScriptedModuleNode) -> str:
    """With the scans' names while they are in the scene. No copy is kept, since a name may be a patient's."""
    scans = [node.GetNthNodeReference("scans", index) for index in range(2)]
    return f"{node.GetName()}: {scans[0].GetName()} → {scans[1].GetName()}" if all(scans) else node.GetName()


def remove_abandoned_reviews() -> None:
    """Deleting a review's folder leaves its hidden nodes, which may hold patient details."""
    for node in slicer.util.getNodesByClass("vtkMRMLScriptedModuleNode"):
        if node.GetAttribute(MARK) and not any(map(node.GetNodeReference, ROLES)):
            colours = [node.GetNthNodeReference("colours", n) for n in range(node.GetNumberOfNodeReferences("colours"))]
            for hidden in filter(None, [*colours, node]):
                slicer.mrmlScene.RemoveNode(hidden)
