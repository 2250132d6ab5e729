"""The scene and the logics of desktop Slicer's modules, and the stand-in for `slicer.app`."""

from pathlib import Path
from types import SimpleNamespace

import slicer
from PySide6 import QtCore, QtWidgets

MODULE_LOGICS = {
    "Colors": slicer.vtkSlicerColorLogic,
    "Data": slicer.vtkSlicerDataModuleLogic,
    "SubjectHierarchy": slicer.vtkSlicerSubjectHierarchyModuleLogic,
    "Volumes": slicer.vtkSlicerVolumesLogic,
    "Transforms": slicer.vtkSlicerTransformLogic,
    "Segmentations": slicer.vtkSlicerSegmentationsModuleLogic,
    "Markups": slicer.vtkSlicerMarkupsLogic,
    "Tables": slicer.vtkSlicerTablesLogic,
    "Texts": slicer.vtkSlicerTextsLogic,
}


class Application(QtCore.QObject):
    startupCompleted = QtCore.Signal()

    def __init__(self, folder):
        super().__init__()
        self._scene = slicer.vtkMRMLScene()
        self._scene.AddNode(slicer.vtkMRMLCrosshairNode())

        # It makes the selection and interaction nodes, and holds the logic that links slice views.
        self._logic = slicer.vtkSlicerApplicationLogic()
        self._logic.SetMRMLScene(self._scene)
        self._logic.SetTemporaryPath(str(folder))
        self._logic.SetHomeDirectory(str(folder))
        self._logic.SetShareDirectory("share")
        _write_label_colours(Path(folder, "share", "ColorFiles"))
        slicer.vtkMRMLSliceNode.AddDefaultSliceOrientationPresets(self._scene, True)

        self._cache_logic = slicer.vtkMRMLRemoteIOLogic()  # bundles are unpacked in its folder
        self._cache_logic.GetCacheManager().SetRemoteCacheDirectory(str(Path(folder, "cache")))
        self._cache_logic.SetMRMLScene(self._scene)
        self._cache_logic.AddDataIOToScene()

        self._restart_requested = False
        self._modules = SimpleNamespace()
        for name, kind in MODULE_LOGICS.items():
            self._add_module(name, kind())
        self._logic.SetColorLogic(self._modules.colors.logic())
        self._modules.colors.logic().AddDefaultColorNodes()

    temporaryPath = QtCore.Property(str, lambda self: self._logic.GetTemporaryPath())

    def applicationLogic(self):
        return self._logic

    def mrmlScene(self):
        return self._scene

    def restart(self):
        self._restart_requested = True

    def testingEnabled(self):
        return False

    def processEvents(self, *flags):
        QtWidgets.QApplication.processEvents(*flags)

    def setOverrideCursor(self, cursor):
        QtWidgets.QApplication.setOverrideCursor(cursor)

    def restoreOverrideCursor(self):
        QtWidgets.QApplication.restoreOverrideCursor()

    def pauseRender(self):
        """Views are drawn only on request."""

    def resumeRender(self):
        pass

    def _add_module(self, name, logic):
        logic.SetMRMLApplicationLogic(self._logic)
        self._logic.SetModuleLogic(name, logic)
        logic.SetMRMLScene(self._scene)
        setattr(self._modules, name.lower(), SimpleNamespace(logic=lambda: logic))


def _write_label_colours(folder):
    """Label maps refer to two tables that come with the application. These have their names, not their colours."""
    folder.mkdir(parents=True)
    rows = [f"{n} label_{n} {n * 97 % 256} {n * 57 % 256} {n * 151 % 256} {255 if n else 0}\n" for n in range(256)]
    for name in ("GenericColors.txt", "GenericAnatomyColors.txt"):
        (folder / name).write_text("".join(rows))
