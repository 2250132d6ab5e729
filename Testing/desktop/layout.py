"""What qMRMLLayoutManager does: every slice node that the layout makes gets a view."""

import slicer
import vtk

from Testing.desktop.observations import Observations
from Testing.desktop.slice_view import SliceView


class Layout:
    def __init__(self, application_logic):
        self._application_logic = application_logic
        self._scene = scene = application_logic.GetMRMLScene()
        self._views = {}
        application_logic.SetSliceLogics(vtk.vtkCollection())
        self._logic = slicer.vtkMRMLLayoutLogic()
        self._logic.SetMRMLScene(scene)
        self.node = self._logic.GetLayoutNode()

        self._observations = Observations()
        self._observations.add(self.node, vtk.vtkCommand.ModifiedEvent, self._update)
        self._observations.add(scene, scene.EndBatchProcessEvent, self._update)
        self._observations.add_for_node(scene, scene.NodeAddedEvent, self._add_view)
        self._observations.add_for_node(scene, scene.NodeRemovedEvent, self._remove_view)
        self.node.SetViewArrangement(self.node.SlicerLayoutFourUpView)
        self._update()

    def shown_view(self, layout_name):
        shown = {node.GetLayoutName(): view for node, view in self._views.items() if node.IsMappedInLayout()}
        if layout_name not in shown:
            raise AssertionError(f"The layout shows {sorted(shown)}, not {layout_name}")
        return shown[layout_name]

    def close(self):
        self._observations.remove_all()
        for node in list(self._views):
            self._remove_view(node)
        self._logic.SetMRMLScene(None)

    def _update(self):
        if self._scene.IsBatchProcessing():
            return
        shown = list(self._logic.GetViewNodes())
        for node in slicer.util.getNodesByClass("vtkMRMLSliceNode", self._scene):
            self._add_view(node)
            node.SetMappedInLayout(node in shown)
            self._views[node].fit_node_to_window()

    def _add_view(self, node):
        if node.IsA("vtkMRMLSliceNode") and node not in self._views and not self._scene.IsBatchProcessing():
            view = self._views[node] = SliceView(node, self._application_logic)
            self._application_logic.GetSliceLogics().AddItem(view.logic)

    def _remove_view(self, node):
        if view := self._views.pop(node, None):
            self._application_logic.GetSliceLogics().RemoveItem(view.logic)
            view.close()
