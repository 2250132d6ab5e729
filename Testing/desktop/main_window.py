"""The main window: it loads scripted modules as Slicer does, shows one panel at a time, and takes key presses."""

import importlib
import sys

import slicer
from PySide6 import QtCore, QtGui, QtWidgets

from Testing.desktop.mrml_widgets import SceneWidget
from Testing.desktop.pythonqt import stored_property, wrap

PANEL_WIDTH = 460


class Panel(SceneWidget):
    """The `parent` of a module's widget."""

    def __init__(self, widget=None):
        super().__init__()
        self._widget, self._entered = widget, False
        self.setLayout(QtWidgets.QVBoxLayout())
        self.setMRMLScene(slicer.mrmlScene)

    isEntered = QtCore.Property(bool, lambda self: self._entered)

    def self(self):
        return self._widget


class ScriptedModule(QtCore.QObject):
    """The `parent` of a module class, and its entry in `slicer.modules`."""

    def __init__(self, name):
        super().__init__()
        self._name, self._source = name, importlib.import_module(name)
        self._title = self._help = self._acknowledgement = ""
        self._categories, self._dependencies, self._contributors = [], [], []
        self._hidden, self._icon = False, QtGui.QIcon()
        self._panel = self._widget = None

    name = QtCore.Property(str, lambda self: self._name)
    path = QtCore.Property(str, lambda self: self._source.__file__)
    title = stored_property(str, "_title")
    helpText = stored_property(str, "_help")
    acknowledgementText = stored_property(str, "_acknowledgement")
    categories = stored_property("QStringList", "_categories")
    dependencies = stored_property("QStringList", "_dependencies")
    contributors = stored_property("QStringList", "_contributors")
    hidden = stored_property(bool, "_hidden")
    icon = stored_property(QtGui.QIcon, "_icon")

    def widgetRepresentation(self):
        if self._panel is None:
            self._panel = Panel()
            self._widget = self._panel._widget = getattr(self._source, self._name + "Widget")(wrap(self._panel))
            setattr(slicer.modules, self._name + "Widget", self._widget)
            self._widget.setup()
        return self._panel

    def _tell_widget(self, method):
        if self._panel is not None:
            self._panel._entered = method == "enter"
        if hasattr(self._widget, method):
            getattr(self._widget, method)()


class MainWindow:
    def __init__(self):
        self._window = QtWidgets.QMainWindow(objectName="qSlicerMainWindow")
        self._window.setCentralWidget(QtWidgets.QStackedWidget())
        self._window.centralWidget().addWidget(QtWidgets.QWidget())  # the panel of every other module
        self._window.resize(PANEL_WIDTH, 900)
        self._window.show()
        self._modules = {}
        self.selected = "Welcome"

    def widget(self):
        return wrap(self._window)

    def load_module(self, name):
        module = self._modules[name] = ScriptedModule(name)
        setattr(slicer.modules, name + "Instance", getattr(sys.modules[name], name)(wrap(module)))
        setattr(slicer.modules, name.lower(), wrap(module))

    def select_module(self, name):
        if name == self.selected:
            return
        panels = self._window.centralWidget()
        if leaving := self._modules.get(self.selected):
            leaving._tell_widget("exit")
        self.selected = name
        if entering := self._modules.get(name):
            panels.setCurrentIndex(panels.addWidget(entering.widgetRepresentation()))
            entering._tell_widget("enter")
        else:
            panels.setCurrentIndex(0)

    def press(self, key):
        listening = [s for s in self._window.findChildren(QtGui.QShortcut) if _listens(s, QtGui.QKeySequence(key))]
        if len(listening) > 1:
            raise AssertionError(f"{len(listening)} shortcuts share {key}, so Qt fires none of them")
        for shortcut in listening:
            shortcut.activated.emit()
        return bool(listening)

    def close(self):
        try:
            self.select_module("Welcome")
            for module in self._modules.values():
                module._tell_widget("cleanup")
        finally:
            for name in self._modules:
                for attribute in (name.lower(), name + "Instance", name + "Widget"):
                    vars(slicer.modules).pop(attribute, None)
            self._window.deleteLater()


def _listens(shortcut, keys):
    owner = shortcut.parent()
    focus = owner.window().focusWidget()
    in_context = {
        QtCore.Qt.WidgetShortcut: focus is owner,
        QtCore.Qt.WidgetWithChildrenShortcut: focus is not None and (focus is owner or owner.isAncestorOf(focus)),
    }.get(shortcut.context(), True)
    return shortcut.key() == keys and shortcut.isEnabled() and owner.isVisible() and owner.isEnabled() and in_context
