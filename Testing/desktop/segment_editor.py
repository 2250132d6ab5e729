"""Stands in for the Segment Editor module: its selectors, its undo history, and what it does to the views."""

from types import SimpleNamespace

import slicer
from PySide6 import QtCore

from Testing.desktop.pythonqt import wrap


class _Editor(QtCore.QObject):
    def __init__(self):
        super().__init__()
        self._segmentation = self._source = None
        self._history = slicer.vtkSegmentationHistory()

    def _enable_undo(self, enabled):
        if enabled:
            self._history.RemoveAllStates()

    undoEnabled = QtCore.Property(bool, lambda self: True, _enable_undo)

    def saveStateForUndo(self):
        self._history.SaveState()

    def undo(self):
        if self._history.IsRestorePreviousStateAvailable():
            self._history.RestorePreviousState()

    def segmentationNode(self):
        return self._segmentation

    def setSegmentationNode(self, node):
        self._segmentation = node
        self._history.SetSegmentation(node and node.GetSegmentation())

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
    vars(slicer.modules).pop("SegmentEditorWidget", None)

    def open_panel():
        slicer.modules.SegmentEditorWidget = widget
        return panel

    return SimpleNamespace(name="SegmentEditor", widgetRepresentation=open_panel)
