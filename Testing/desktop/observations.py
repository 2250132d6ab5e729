"""VTK observers that can be taken off again."""

import vtk


class Observations:
    def __init__(self):
        self._tags = {}

    def add(self, subject, event, callback):
        """Call `callback()` on the event, unless that event of the subject is already observed."""
        self._add(subject, event, lambda caller, name: callback())

    def add_for_node(self, scene, event, callback):
        """Call `callback(node)` on an event of the scene that concerns one node."""
        self._add(scene, event, vtk.calldata_type(vtk.VTK_OBJECT)(lambda caller, name, node: callback(node)))

    def remove(self, subject):
        for tag in self._tags.pop(subject, {}).values():
            subject.RemoveObserver(tag)

    def remove_all(self):
        for subject in list(self._tags):
            self.remove(subject)

    def _add(self, subject, event, observer):
        tags = self._tags.setdefault(subject, {})
        if event not in tags:
            tags[event] = subject.AddObserver(event, observer)
