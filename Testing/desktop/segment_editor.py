"""Stands in for the Segment Editor module: its two selectors, and what choosing a source volume does to the views."""

from types import SimpleNamespace

import slicer
from PySide6 import QtCore

from Testing.desktop.pythonqt import wrap


class _Editor(QtCore.QObject):
    def __init__(self):
        super().__init__()
        self._segmentation = self._source = None

    def segmentationNode(self):
        return self._segmentation

    def setSegmentationNode(self, node):
        self._segmentation = node

    def sourceVolumeNode(self):
        return self._source

    def setSourceVolumeNode(self, node):
        """A new source volume takes over each view that shows the segmentation without it."""
        if self._segmentation is None or node is self._source:
            return
        self._source = node
        display = self._segmentation.GetDisplayNode()
        for logic in slicer.app.applicationLogic().GetSliceLogics() if node and display else ():
            layers = logic.GetSliceCompositeNode()
            shown = node.GetID() in (layers.GetBackgroundVolumeID(), layers.GetForegroundVolumeID())
            if not shown and display.IsDisplayableInView(logic.GetSliceNode().GetID()):
                layers.SetBackgroundVolumeID(node.GetID())
                layers.SetForegroundVolumeID(None)
                layers.SetLabelVolumeID(None)


def make_module():
    widget = SimpleNamespace(editor=wrap(_Editor()))
    panel = slicer.qSlicerScriptedLoadableModuleWidget(widget)
    return SimpleNamespace(name="SegmentEditor", widgetRepresentation=lambda: panel)
