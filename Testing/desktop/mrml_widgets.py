"""Stands in for Slicer's node selector, and for the plain widget that knows its scene."""

from typing import ClassVar

import slicer
import vtk
from PySide6 import QtCore, QtWidgets

from Testing.desktop.observations import Observations
from Testing.desktop.pythonqt import WrappedClass, stored_property


class SceneWidget(QtWidgets.QWidget):
    mrmlSceneChanged = QtCore.Signal(object)
    _signal_aliases: ClassVar = {"mrmlSceneChanged(vtkMRMLScene*)": "mrmlSceneChanged(PyObject)"}

    def __init__(self, parent=None):
        super().__init__(parent)
        self._scene = None

    def mrmlScene(self):
        return self._scene

    def setMRMLScene(self, scene):
        if scene is not self._scene:
            self._scene = scene
            self.mrmlSceneChanged.emit(scene)


class _NodeComboBox(QtWidgets.QWidget):
    """Like the real one, it moves by itself: to the first node if it had none, and to a neighbour of a removed one."""

    currentNodeChanged = QtCore.Signal(object)
    _validityChanged = QtCore.Signal(bool)
    currentNodeIDChanged = QtCore.Signal(str)
    nodeAddedByUser = QtCore.Signal(object)
    _signal_aliases: ClassVar = {
        "currentNodeChanged(vtkMRMLNode*)": "currentNodeChanged(PyObject)",
        "currentNodeChanged(bool)": "_validityChanged(bool)",
        "nodeAddedByUser(vtkMRMLNode*)": "nodeAddedByUser(PyObject)",
    }

    def __init__(self, parent=None):
        super().__init__(parent)
        self._scene = None
        self._types, self._show_subclasses, self._show_hidden = [], True, False
        self._none, self._none_text = False, "None"
        self._add, self._remove, self._rename, self._edit = True, True, False, False
        self._select_new, self._base_name = True, ""
        self._observations = Observations()
        self.destroyed.connect(self._observations.remove_all)

        self._box = QtWidgets.QComboBox()
        self._box.setSizeAdjustPolicy(QtWidgets.QComboBox.AdjustToMinimumContentsLengthWithIcon)
        self._box.currentIndexChanged.connect(self._announce)
        layout = QtWidgets.QHBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addWidget(self._box)
        self.setEnabled(False)

    def mrmlScene(self):
        return self._scene

    def setMRMLScene(self, scene):
        if scene is self._scene:
            return
        self._scene = scene
        self._observations.remove_all()
        if scene is not None:
            self._observations.add(scene, scene.NodeAddedEvent, self._list_nodes)
            self._observations.add_for_node(scene, scene.NodeAboutToBeRemovedEvent, self._drop)
            self._observations.add(scene, scene.EndImportEvent, self._list_nodes)
        with QtCore.QSignalBlocker(self):
            self._list_nodes()
        self.setEnabled(scene is not None)

    def currentNode(self):
        return self._node_at(self._box.currentIndex())

    def setCurrentNode(self, node):
        if node is not None and not isinstance(node, slicer.vtkMRMLNode):
            raise ValueError(f"setCurrentNode takes a node, not {node!r}")
        self.setCurrentNodeID(node.GetID() if node else "")

    def setCurrentNodeID(self, node_id):
        """A node that is not listed selects nothing, in silence."""
        row = self._box.findData(node_id or "")
        self._box.setCurrentIndex(0 if row < 0 and self._none else row)

    def nodeCount(self):
        return sum(bool(self._box.itemData(row)) for row in range(self._box.count()))

    def nodeFromIndex(self, index):
        return self._node_at(index + self._none)

    def addNode(self, node_type=None):
        node_type = node_type or next(iter(self._types), None)
        if node_type not in self._types:
            return None
        name = self._scene.GenerateUniqueName(self._base_name or self._scene.GetTypeDisplayNameByClassName(node_type))
        node = self._scene.AddNewNodeByClass(node_type, name)
        if self._select_new:
            self.setCurrentNode(node)
        self.nodeAddedByUser.emit(node)
        return node

    def _node_at(self, row):
        node_id = self._box.itemData(row)
        return self._scene.GetNodeByID(node_id) if node_id else None

    def _has_wanted_type(self, node):
        if self._show_subclasses and any(map(node.IsA, self._types)):
            return True
        return not self._types or node.GetClassName() in self._types

    def _list_nodes(self):
        nodes = [] if self._scene is None else list(filter(self._has_wanted_type, self._scene.GetNodes()))
        texts = {"": self._none_text} if self._none and self._scene is not None else {}
        for node in nodes:
            self._observations.add(node, vtk.vtkCommand.ModifiedEvent, self._list_nodes)
            if self._show_hidden or not node.GetHideFromEditors():
                texts[node.GetID()] = node.GetName() or ""
        for row in reversed(range(self._box.count())):
            if self._box.itemData(row) not in texts:
                self._box.removeItem(row)
        for row, (node_id, text) in enumerate(texts.items()):
            if (listed := self._box.findData(node_id)) < 0:
                self._box.insertItem(row, text, node_id)
            else:
                self._box.setItemText(listed, text)

    def _drop(self, node):
        self._observations.remove(node)
        if (row := self._box.findData(node.GetID())) >= 0:
            self._box.removeItem(row)

    def _announce(self):
        node = self.currentNode()
        self.currentNodeChanged.emit(node)
        self._validityChanged.emit(node is not None)
        self.currentNodeIDChanged.emit(node.GetID() if node else "")

    currentNodeID = QtCore.Property(str, lambda self: self._box.currentData() or "", setCurrentNodeID)
    nodeTypes = stored_property("QStringList", "_types", then=_list_nodes)
    showChildNodeTypes = stored_property(bool, "_show_subclasses", then=_list_nodes)
    showHidden = stored_property(bool, "_show_hidden", then=_list_nodes)
    noneEnabled = stored_property(bool, "_none", then=_list_nodes)
    noneDisplay = stored_property(str, "_none_text", then=_list_nodes)
    addEnabled = stored_property(bool, "_add")
    removeEnabled = stored_property(bool, "_remove")
    renameEnabled = stored_property(bool, "_rename")
    editEnabled = stored_property(bool, "_edit")
    selectNodeUponCreation = stored_property(bool, "_select_new")
    baseName = stored_property(str, "_base_name")


qMRMLNodeComboBox = WrappedClass(_NodeComboBox)
qMRMLWidget = WrappedClass(SceneWidget)
