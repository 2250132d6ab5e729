import sys

import pytest
import PyTorchUtils
import qt
import SampleData
import slicer
from PIL import Image

from Testing.desktop import faults

EXAMPLE = """
import ctk
import qt
import SampleData
import slicer
from slicer.i18n import tr as _
from slicer.ScriptedLoadableModule import *

log = []


class Example(ScriptedLoadableModule):
    def __init__(self, parent):
        super().__init__(parent)
        self.parent.title = _("Example")
        self.parent.categories = ["Examples"]
        self.parent.helpText += self.getDefaultModuleDocumentationLink()
        slicer.app.connect("startupCompleted()", register)


def register():
    SampleData.SampleDataLogic.registerCustomSampleDataSource(
        sampleName="Made", uris="made", fileNames="made", customDownloader=lambda source: log.append(source.sampleName)
    )


class ExampleWidget(ScriptedLoadableModuleWidget, slicer.util.VTKObservationMixin):
    def setup(self):
        super().setup()
        log.append("setup")
        self.logic = ExampleLogic()
        for title in ("Inputs", "Advanced"):
            section = ctk.ctkCollapsibleButton(title)
            section.collapsed = title == "Advanced"
            self.layout.addWidget(section)
            form = qt.QFormLayout(section)
            selector = slicer.qMRMLNodeComboBox()
            selector.nodeTypes = ["vtkMRMLScalarVolumeNode"]
            selector.noneEnabled = True
            selector.setMRMLScene(slicer.mrmlScene)
            form.addRow("Volume:", selector)
            form.addRow("Model:", ctk.ctkPathLineEdit())
        self.layout.addStretch(1)
        self.shortcut = qt.QShortcut(qt.QKeySequence("Ctrl+Right"), self.parent)
        self.shortcut.connect("activated()", lambda: log.append("next"))

    def enter(self):
        log.append("enter")

    def exit(self):
        log.append("exit")

    def cleanup(self):
        log.append("cleanup")


class ExampleLogic(ScriptedLoadableModuleLogic):
    pass


class ExampleTest(ScriptedLoadableModuleTest):
    def runTest(self):
        self.delayDisplay("Testing")
        log.append("tested")
"""


@pytest.fixture
def example(desktop, tmp_path, monkeypatch):
    (tmp_path / "Example.py").write_text(EXAMPLE)
    monkeypatch.syspath_prepend(tmp_path)
    yield __import__("Example")
    del sys.modules["Example"]


def test_a_module_lives_as_in_slicer(desktop, example):
    widget = desktop.load_module("Example")
    assert slicer.modules.example.title == "Example" and widget.parent.visible
    assert slicer.util.getModuleWidget("Example") is widget and slicer.util.getModuleLogic("Example") is widget.logic
    desktop.choose_sample("Made")
    slicer.selfTests["Example"]()
    slicer.util.selectModule("SegmentEditor")
    slicer.util.selectModule("Example")
    desktop.restart()
    assert example.log == ["setup", "enter", "Made", "tested", "exit", "enter", "exit", "cleanup"]


def test_a_module_added_later_misses_the_end_of_startup(desktop, example):
    desktop.load_module("Example", at_startup=False)
    assert not desktop.samples


def test_closing_the_scene_empties_the_parameter_node(desktop, example):
    logic = example.ExampleLogic()
    node = logic.getParameterNode()
    node.SetParameter("preset", "brain")
    desktop.scene.Clear(False)
    assert logic.getParameterNode() is node and node.GetParameter("preset") == ""


def test_a_shortcut_fires_only_while_enabled_shown_and_unrivalled(desktop, example):
    widget = desktop.load_module("Example")
    assert desktop.press("Ctrl+Right") and not desktop.press("Right")
    widget.shortcut.enabled = False
    assert not desktop.press("Ctrl+Right")
    widget.shortcut.enabled = True
    qt.QShortcut(slicer.util.mainWindow()).setKey(qt.QKeySequence("Ctrl+Right"))
    with pytest.raises(AssertionError, match="share"):
        desktop.press("Ctrl+Right")
    slicer.util.selectModule("Data")
    desktop.press("Ctrl+Right")
    assert example.log.count("next") == 1


def test_a_panel_is_pictured(desktop, example, tmp_path):
    desktop.picture(desktop.load_module("Example"), tmp_path / "panel.png", width=400)
    with Image.open(tmp_path / "panel.png") as picture:
        darkest, lightest = picture.convert("L").getextrema()
        assert picture.width == 400 and picture.height < 300 and lightest - darkest > 30


def test_dialogs_are_recorded_and_answered_in_order(desktop, tmp_path):
    desktop.answers += [True, False]
    desktop.folders += [tmp_path, None]
    assert slicer.util.confirmOkCancelDisplay("One?") and not slicer.util.confirmYesNoDisplay("Two?")
    assert qt.QFileDialog.getExistingDirectory(None, "Export") == str(tmp_path)
    assert qt.QFileDialog.getExistingDirectory(None, "Export") == ""
    qt.QDesktopServices.openUrl(qt.QUrl.fromLocalFile("/a/report.html"))
    with pytest.raises(ValueError), slicer.util.tryWithErrorDisplay("Failed.", waitCursor=True):
        raise ValueError("Why.")
    with slicer.util.WaitCursor():
        assert desktop.questions == ["One?", "Two?"] and desktop.errors == ["Failed.\n\nWhy."]
    assert desktop.opened_urls == ["file:///a/report.html"]


def test_an_unexpected_question_is_reported_even_if_caught(desktop):
    with pytest.raises(AssertionError):
        slicer.util.confirmOkCancelDisplay("Really?")
    with pytest.raises(AssertionError, match="Really"):
        faults.raise_swallowed()


def test_packages_are_installed_only_with_consent(desktop):
    slicer.packaging.pip_ensure("numpy>=1 scipy")
    desktop.missing_packages |= {"torch", "Jinja2"}
    desktop.answers += [False, False, True, True]
    logic = PyTorchUtils.PyTorchUtilsLogic()
    with pytest.raises(RuntimeError):
        slicer.packaging.pip_ensure("jinja2>=3")
    assert logic.installTorch(askConfirmation=True) is None and not logic.torchInstalled()
    slicer.packaging.pip_ensure("jinja2>=3")
    assert logic.installTorch(askConfirmation=True, torchVersionRequirement=">=2")
    assert desktop.installed_packages == ["jinja2>=3", "torch>=2"] and slicer.packaging.pip_check("jinja2 torch")


def test_an_installation_and_a_restart_are_only_recorded(desktop):
    slicer.util.pip_install("numpy<2")
    assert desktop.installed_packages == ["numpy<2"] and not desktop.restart_requested
    slicer.util.restart()
    assert desktop.restart_requested


def test_segment_editor_puts_its_source_volume_in_the_views(desktop):
    segmentation = desktop.scene.AddNewNodeByClass("vtkMRMLSegmentationNode")
    segmentation.CreateDefaultDisplayNodes()
    volume = desktop.scene.AddNewNodeByClass("vtkMRMLScalarVolumeNode")
    editor = slicer.util.getModuleWidget("SegmentEditor").editor
    editor.setSegmentationNode(segmentation)
    editor.setSourceVolumeNode(volume)
    layers = slicer.app.applicationLogic().GetSliceLogicByLayoutName("Red").GetSliceCompositeNode()
    assert layers.GetBackgroundVolumeID() == volume.GetID()


def test_samples_need_an_address_and_are_never_downloaded(desktop):
    with pytest.raises(TypeError):
        SampleData.SampleDataLogic.registerCustomSampleDataSource(sampleName="Made", customDownloader=print)
    with pytest.raises(RuntimeError):
        SampleData.downloadSample("MRBrainTumor1")
    desktop.downloads["MRBrainTumor1"] = lambda: "node"
    assert SampleData.downloadSample("MRBrainTumor1") == "node"


def test_the_dicom_database_answers_with_text(desktop):
    desktop.dicom_instances["1.2"] = {"0020,000d": "study"}
    assert slicer.dicomDatabase.isOpen
    assert slicer.dicomDatabase.instanceValue("1.2", "0020,000D") == "study"
    assert slicer.dicomDatabase.instanceValue("1.3", "0020,000D") == ""
