"""VTK observers that are taken off together."""

from collections.abc import Callable, Iterable

import vtk


class Observers:
    def __init__(self) -> None:
        self._tags: list[tuple[vtk.vtkObject, int]] = []

    def add(self, subject: vtk.vtkObject, events: Iterable[int], action: Callable[[], object]) -> None:
        self._tags += [(subject, subject.AddObserver(event, lambda *_: action())) for event in events]

    def add_for_node(self, scene: vtk.vtkObject, event: int, action: Callable[..., object], priority: float) -> None:
        """`action` gets the node that the scene's event is about."""
        observer = vtk.calldata_type(vtk.VTK_OBJECT)(lambda caller, name, node: action(node))
        self._tags.append((scene, scene.AddObserver(event, observer, priority)))

    def close(self) -> None:
        for subject, tag in self._tags:
            subject.RemoveObserver(tag)
        self._tags = []
