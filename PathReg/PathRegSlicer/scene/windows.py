"""Keeps windows and levels meaningful while the user drags them."""

import slicer
import vtk

from PathRegSlicer.scene.overlays import OVERLAYS


class WindowKeeper:
    """Each scan's window follows the other's, in its own units. An overlay's stays, or its legend would lie."""

    def __init__(self, review: slicer.vtkMRMLScriptedModuleNode) -> None:
        baseline, followup, *overlays = (
            review.GetNodeReference(role).GetDisplayNode()
            for role in ("baseline_warped", "followup", *filter(None, OVERLAYS.values()))
        )
        self._partners = {baseline: followup, followup: baseline}
        self._known = {display: _window_of(display) for display in (baseline, followup, *overlays)}
        self._tags = {
            display: display.AddObserver(vtk.vtkCommand.ModifiedEvent, self._follow) for display in self._known
        }

    def close(self) -> None:
        for display, tag in self._tags.items():
            display.RemoveObserver(tag)
        self._tags = {}

    def _follow(self, display: vtk.vtkObject, event: str) -> None:
        (window, level), (new_window, new_level) = self._known[display], _window_of(display)
        if (new_window, new_level) == (window, level) or min(window, new_window) <= 0:
            return
        if partner := self._partners.get(display):
            other_window, other_level = self._known[partner]
            gain, self._known[display] = other_window / window, (new_window, new_level)
            self._set(partner, gain * new_window, other_level + gain * (new_level - level))
        else:
            self._set(display, window, level)

    def _set(self, display: vtk.vtkObject, window: float, level: float) -> None:
        with slicer.util.NodeModify(display):
            display.SetAutoWindowLevel(False)
            display.SetWindowLevel(window, level)
            self._known[display] = _window_of(display)


def _window_of(display: vtk.vtkObject) -> tuple[float, float]:
    return display.GetWindow(), display.GetLevel()
