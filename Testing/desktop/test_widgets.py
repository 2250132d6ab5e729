import ctk
import pytest
import qt
import slicer


def add(kind, name=""):
    return slicer.mrmlScene.AddNewNodeByClass(f"vtkMRML{kind}Node", name)


def selector(**properties):
    box = slicer.qMRMLNodeComboBox()
    box.nodeTypes = ["vtkMRMLScalarVolumeNode"]
    for name, value in properties.items():
        setattr(box, name, value)
    assert not box.enabled
    box.setMRMLScene(slicer.mrmlScene)
    return box


def listed(box):
    return [box.nodeFromIndex(index).GetName() for index in range(box.nodeCount())]


def test_a_selector_lists_subclasses_but_not_hidden_nodes(desktop):
    add("ScalarVolume", "scan"), add("LabelMapVolume", "labels"), add("Table", "table")
    box = selector()
    add("ScalarVolume", "hidden").SetHideFromEditors(True)
    assert listed(box) == ["scan", "labels"]
    assert listed(selector(showChildNodeTypes=False, showHidden=True)) == ["scan", "hidden"]


def test_a_selector_without_none_takes_the_first_node_by_itself(desktop):
    eager, patient = selector(), selector(noneEnabled=True)
    first, _ = add("ScalarVolume"), add("ScalarVolume")
    assert eager.currentNode() is first and eager.currentNodeID == first.GetID()
    assert patient.currentNode() is None and patient.currentNodeID == ""


def test_a_selector_moves_to_a_neighbour_of_a_removed_node(desktop):
    box = selector(noneEnabled=True)
    first, second = add("ScalarVolume"), add("ScalarVolume")
    nodes, validities = [], []
    box.currentNodeChanged.connect(nodes.append)
    box.connect("currentNodeChanged(bool)", validities.append)
    box.setCurrentNode(second)
    desktop.scene.RemoveNode(second)
    desktop.scene.Clear(False)
    assert nodes == [second, first, None] and validities == [True, True, False]


def test_a_selector_can_be_silenced_and_drops_nodes_of_other_kinds(desktop):
    box = selector(noneEnabled=True)
    nodes = []
    box.connect("currentNodeChanged(vtkMRMLNode*)", nodes.append)
    box.blockSignals(True)
    box.setCurrentNode(add("ScalarVolume"))
    box.blockSignals(False)
    box.setCurrentNode(add("Table"))
    assert nodes == [None]


def test_a_selector_creates_and_selects_a_node(desktop):
    box = selector(noneEnabled=True, baseName="Scan")
    added = []
    box.connect("nodeAddedByUser(vtkMRMLNode*)", added.append)
    box.addNode()
    assert added == [box.currentNode()] and listed(box) == ["Scan"]


@pytest.mark.parametrize("name", ["setNodeTypes", "setNoneEnabled", "currentIndex", "currentText"])
def test_a_selector_has_no_setters_and_is_no_combo_box(desktop, name):
    assert not hasattr(selector(), name)


def test_a_section_collapses(desktop):
    section = ctk.ctkCollapsibleButton()
    section.text = "Advanced"
    qt.QFormLayout(section).addRow("Method:", qt.QComboBox())
    assert not section.collapsed
    section.collapsed = True
    assert section.collapsed and section.maximumHeight < section.sizeHint.height()


def test_a_path_is_announced(desktop):
    line = ctk.ctkPathLineEdit()
    line.filters = ctk.ctkPathLineEdit.Files | ctk.ctkPathLineEdit.Readable
    line.nameFilters = ["*.pt"]
    paths = []
    line.connect("currentPathChanged(QString)", paths.append)
    line.currentPath = "a b"
    assert paths == [line.currentPath] == ["a b"] and line.filters == 0x12 and line.nameFilters == ("*.pt",)
