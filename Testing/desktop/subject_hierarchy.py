"""What the plugins of the Data module do: every visible data node has an item. Segments get none here."""

import slicer

from Testing.desktop.observations import Observations

LISTED_CLASSES = (
    "vtkMRMLMarkupsNode",
    "vtkMRMLModelNode",
    "vtkMRMLSegmentationNode",
    "vtkMRMLTableNode",
    "vtkMRMLTextNode",
    "vtkMRMLTransformNode",
    "vtkMRMLVolumeNode",
)


class SubjectHierarchyKeeper:
    def __init__(self, scene):
        self._scene = scene
        observations = Observations()
        observations.add_for_node(scene, scene.NodeAddedEvent, self._add_item)
        observations.add_for_node(scene, scene.NodeAboutToBeRemovedEvent, self._remove_item)
        observations.add(scene, scene.EndImportEvent, self._catch_up)
        observations.add(scene, scene.EndCloseEvent, self._catch_up)
        self._catch_up()

    def _catch_up(self):
        """Merge an imported hierarchy into the scene's own, or make one for an empty scene."""
        hierarchy = slicer.vtkMRMLSubjectHierarchyNode.ResolveSubjectHierarchy(self._scene)
        for node in list(self._scene.GetNodes()):
            _list(node, hierarchy)

    def _add_item(self, node):
        if not self._scene.IsImporting() and _is_listed(node):
            _list(node, self._scene.GetSubjectHierarchyNode())

    def _remove_item(self, node):
        if self._scene.IsClosing() or node.IsA("vtkMRMLSubjectHierarchyNode"):
            return
        hierarchy = self._scene.GetSubjectHierarchyNode()
        if item := hierarchy.GetItemByDataNode(node):
            hierarchy.RemoveItem(item, False, False)


def _is_listed(node):
    excluded = node.GetAttribute(
        slicer.vtkMRMLSubjectHierarchyConstants.GetSubjectHierarchyExcludeFromTreeAttributeName()
    )
    return any(map(node.IsA, LISTED_CLASSES)) and not node.GetHideFromEditors() and excluded is None


def _list(node, hierarchy):
    if _is_listed(node) and not hierarchy.GetItemByDataNode(node):
        hierarchy.CreateItem(hierarchy.GetSceneItemID(), node)
