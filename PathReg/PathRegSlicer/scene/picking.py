"""One click in a view, through Slicer's own place mode."""

from collections.abc import Callable, Sequence

import slicer


class Picker:
    """Calls `done` with the RAS point, or with None if place mode ends without one. Then `close` must follow.

    `done` runs inside Slicer's handling of the click, where the point's node may not be removed yet.
    Given a `view`, clicks in the others place nothing.
    """

    def __init__(self, done: Callable[[Sequence[float] | None], None], view: slicer.vtkMRMLNode | None = None) -> None:
        logic = slicer.app.applicationLogic()
        self._done: Callable[[Sequence[float] | None], None] | None = done
        self._mode, selection = logic.GetInteractionNode(), logic.GetSelectionNode()
        self._node = slicer.vtkMRMLMarkupsFiducialNode()
        self._node.SetName("PathReg")
        self._node.SetSaveWithScene(False)
        self._node.SetHideFromEditors(True)
        slicer.mrmlScene.AddNode(self._node)
        self._node.CreateDefaultDisplayNodes()
        self._node.GetDisplayNode().SetPointLabelsVisibility(False)
        if view is not None:
            self._node.GetDisplayNode().AddViewNodeID(view.GetID())
        self._earlier = selection.GetActivePlaceNodeID(), self._mode.GetPlaceModePersistence()
        selection.SetReferenceActivePlaceNodeClassName(self._node.GetClassName())
        selection.SetActivePlaceNodeID(self._node.GetID())
        self._mode.SwitchToSinglePlaceMode()
        events = (
            (self._node, self._node.PointPositionDefinedEvent),
            (self._mode, self._mode.InteractionModeChangedEvent),
        )
        self._tags = [(subject, subject.AddObserver(event, self._check)) for subject, event in events]

    def close(self) -> None:
        for subject, tag in self._tags:
            subject.RemoveObserver(tag)
        self._mode.SwitchToViewTransformMode()
        for node in (self._node, self._node.GetDisplayNode()):
            if node is not None and slicer.mrmlScene.IsNodePresent(node):
                slicer.mrmlScene.RemoveNode(node)
        markup_id, persistent = self._earlier
        self._mode.SetPlaceModePersistence(persistent)
        if markup_id and (markup := slicer.mrmlScene.GetNodeByID(markup_id)):
            slicer.modules.markups.logic().SetActiveListID(markup)

    def _check(self, *event: object) -> None:
        placed = self._node.GetNumberOfDefinedControlPoints() > 0
        if self._done and (placed or self._mode.GetCurrentInteractionMode() != self._mode.Place):
            done, self._done = self._done, None
            done(tuple(self._node.GetNthControlPointPositionWorld(0)) if placed else None)
