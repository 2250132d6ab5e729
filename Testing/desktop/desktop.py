"""The application as a test sees it: what a user would do, and what they would be shown."""

import sys
import time

import slicer
from PySide6 import QtCore, QtWidgets

from Testing.desktop import (
    ctk,
    dialogs,
    faults,
    i18n,
    mrml_widgets,
    packages,
    pytorch_utils,
    qt,
    sample_data,
    scripted_module,
    segment_editor,
)
from Testing.desktop.application import Application
from Testing.desktop.dicom_database import DicomDatabase
from Testing.desktop.layout import Layout
from Testing.desktop.main_window import PANEL_WIDTH, MainWindow, Panel, ScriptedModule
from Testing.desktop.pythonqt import WrappedClass, unwrap, wrap
from Testing.desktop.subject_hierarchy import SubjectHierarchyKeeper


class Desktop:
    errors = dialogs.errors
    notices = dialogs.notices
    questions = dialogs.questions
    answers = dialogs.answers
    folders = dialogs.folders
    opened_urls = dialogs.opened_urls
    missing_packages = packages.missing
    installed_packages = packages.installed
    samples = sample_data.sources
    downloads = sample_data.downloads

    def __init__(self, folder):
        self._application = Application(folder)
        self.scene = self._application.mrmlScene()
        self.dicom_instances = {}
        self._install_stand_ins()
        self._keeper = SubjectHierarchyKeeper(self.scene)
        self._lasting_nodes = set(self.scene.GetNodes())
        self._launch()

    @property
    def restart_requested(self):
        return self._application._restart_requested

    def restart(self):
        """Quit and start again: no modules, an empty scene, no custom layout, and nothing recorded or queued."""
        try:
            self._window.close()
        finally:
            qt._drop_single_shots()
            QtCore.QCoreApplication.sendPostedEvents(None, QtCore.QEvent.DeferredDelete)
            self._layout.close()
            self._empty_scene()
            self._launch()

    def load_module(self, name, at_startup=True):
        """Load a module, open its panel and return its widget.

        A module dragged onto a running Slicer (`at_startup=False`) never hears `startupCompleted()`.
        """
        self._window.load_module(name)
        if at_startup:
            self._application.startupCompleted.emit()
        self._window.select_module(name)
        self.process_events()
        return getattr(slicer.modules, name + "Widget")

    def render(self, layout_name):
        """The view as (rows, columns, 3) bytes, top row first."""
        self.process_events()
        return self._layout.shown_view(layout_name).render()

    def pixel_of(self, layout_name, ras):
        return self._layout.shown_view(layout_name).pixel_of(ras)

    def resize(self, layout_name, columns, rows):
        self._layout.shown_view(layout_name).resize(columns, rows)

    def click(self, layout_name, ras, button="Left"):
        """Place a markups point with the mouse, on the pixel nearest to `ras`."""
        interaction = self._application.applicationLogic().GetInteractionNode()
        if interaction.GetCurrentInteractionMode() != interaction.Place:
            raise AssertionError("The mouse is not in place mode")
        self._layout.shown_view(layout_name).click(ras, button)
        self.process_events()

    def drag(self, layout_name, start, end, while_held=lambda: None):
        """Drag within the shown slice, and call `while_held` before the button is let go."""
        self._layout.shown_view(layout_name).drag(start, end, lambda: (self.process_events(), while_held()))
        self.process_events()

    def press(self, key):
        """Press a key such as "Ctrl+Right", and tell whether a shortcut took it."""
        taken = self._window.press(key)
        self.process_events()
        return taken

    def choose_sample(self, name):
        """Press the button of a sample that has its own downloader, in the Sample Data module."""
        self.samples[name].customDownloader(self.samples[name])
        self.process_events()

    def process_events(self):
        QtWidgets.QApplication.processEvents()
        QtCore.QCoreApplication.sendPostedEvents(None, QtCore.QEvent.DeferredDelete)
        faults.raise_swallowed()

    def wait_until(self, condition, limit=600):
        deadline = time.monotonic() + limit
        self.process_events()
        while not condition():
            if time.monotonic() > deadline:
                raise TimeoutError(f"Still waiting after {limit} s; errors shown: {self.errors}")
            time.sleep(0.005)
            self.process_events()

    def save_bundle(self, path):
        if not self.scene.WriteToMRB(str(path)):
            raise AssertionError(f"The scene could not be saved as {path}")

    def open_bundle(self, path):
        self.scene.Clear(False)
        if not self.scene.ReadFromMRB(str(path)):
            raise AssertionError(f"{path} could not be opened")
        self.process_events()

    def picture(self, widget, path, width=PANEL_WIDTH):
        """Save a picture of a Qt widget, or of the panel of a module's widget, as tall as its contents."""
        if isinstance(widget, scripted_module.ScriptedLoadableModuleWidget):
            widget = widget.parent
        widget = unwrap(widget)
        self.process_events()
        height = widget.heightForWidth(width) if widget.hasHeightForWidth() else widget.sizeHint().height()
        widget.resize(width, height)
        if not widget.grab().save(str(path)):
            raise OSError(f"{path} could not be written")

    def _launch(self):
        dialogs.reset()
        for record in (
            self.missing_packages,
            self.installed_packages,
            self.samples,
            self.downloads,
            self.dicom_instances,
        ):
            record.clear()
        slicer.app.disconnect("startupCompleted()")
        slicer.dicomDatabase = wrap(DicomDatabase(self.dicom_instances))
        slicer.selfTests = {}
        slicer.modules.segmenteditor = segment_editor.make_module()
        self._application._restart_requested = False
        self._layout = Layout(self._application.applicationLogic())
        self._window = MainWindow()

    def _empty_scene(self):
        """Closing a scene keeps its singletons, such as slice nodes and parameter nodes. Quitting does not."""
        for node in list(self.scene.GetNodes()):
            if node.GetSingletonTag() and node not in self._lasting_nodes:
                self.scene.RemoveNode(node)
        self.scene.Clear(False)

    def _install_stand_ins(self):
        sys.modules.update(qt=qt, ctk=ctk, PyTorchUtils=pytorch_utils, SampleData=sample_data)
        for name, module in {"ScriptedLoadableModule": scripted_module, "i18n": i18n, "packaging": packages}.items():
            sys.modules[f"slicer.{name}"] = module
            setattr(slicer, name, module)
        vars(slicer).update(
            app=wrap(self._application),
            mrmlScene=self.scene,
            modules=self._application._modules,
            qMRMLNodeComboBox=mrml_widgets.qMRMLNodeComboBox,
            qMRMLWidget=mrml_widgets.qMRMLWidget,
            qSlicerScriptedLoadableModule=WrappedClass(ScriptedModule),
            qSlicerScriptedLoadableModuleWidget=WrappedClass(Panel),
        )
        vars(slicer.util).update(
            errorDisplay=dialogs.show_error,
            warningDisplay=dialogs.show_notice,
            infoDisplay=dialogs.show_notice,
            confirmOkCancelDisplay=dialogs.ask,
            confirmYesNoDisplay=dialogs.ask,
            mainWindow=lambda: self._window.widget(),
            selectModule=lambda module: self._window.select_module(getattr(module, "name", module)),
            selectedModule=lambda: self._window.selected,
            getModule=lambda name: getattr(slicer.modules, name.lower()),
        )
