import numpy as np
import pytest
import slicer

from Testing.desktop import faults

SIDE_BY_SIDE = """
<layout type="horizontal">
  <item><view class="vtkMRMLSliceNode" singletontag="Left">
    <property name="orientation" action="default">Axial</property>
  </view></item>
  <item><view class="vtkMRMLSliceNode" singletontag="Right">
    <property name="orientation" action="default">Axial</property>
  </view></item>
</layout>
"""
SPOT = (10.0, 12.0, 4.0)


def slice_logic(name):
    return slicer.app.applicationLogic().GetSliceLogicByLayoutName(name)


def arrange_side_by_side(scene):
    layout = scene.GetFirstNodeByClass("vtkMRMLLayoutNode")
    layout.AddLayoutDescription(777, SIDE_BY_SIDE)
    layout.SetViewArrangement(777)


def show_spot(*view_names):
    """A grey block with a white spot, off-centre in every direction."""
    voxels = np.full((16, 40, 48), 100, np.int16)
    voxels[3:6, 10:15, 8:13] = 200
    volume = slicer.util.addVolumeFromArray(voxels, name="spot")
    volume.GetDisplayNode().AutoWindowLevelOff()
    volume.GetDisplayNode().SetWindowLevelMinMax(0, 200)
    for logic in map(slice_logic, view_names):
        logic.GetSliceCompositeNode().SetBackgroundVolumeID(volume.GetID())
        logic.FitSliceToAll()
        logic.GetSliceNode().JumpSliceByOffsetting(*SPOT)
    return volume


def start_placing(scene):
    points = scene.AddNewNodeByClass("vtkMRMLMarkupsFiducialNode")
    slicer.modules.markups.logic().SetActiveList(points)
    interaction = slicer.app.applicationLogic().GetInteractionNode()
    interaction.SetCurrentInteractionMode(interaction.Place)
    return points, interaction


@pytest.mark.parametrize("name", ["Red", "Yellow", "Green"])
def test_the_default_views_show_a_point_at_its_pixel(desktop, name):
    assert not desktop.render(name).any()
    show_spot(name)
    picture = desktop.render(name)
    assert picture.shape == (440, 560, 3) and picture.dtype == np.uint8
    centre = np.argwhere(picture.min(axis=2) > 200).mean(axis=0)
    assert centre == pytest.approx(desktop.pixel_of(name, SPOT), abs=1.5)


def test_anterior_is_up_and_the_patients_right_is_left(desktop):
    show_spot("Red")
    row, column = desktop.pixel_of("Red", SPOT)
    other_row, other_column = desktop.pixel_of("Red", np.add(SPOT, (5, 5, 0)))
    assert other_row < row and other_column < column


def test_a_custom_layout_gets_linked_views_and_hides_the_others(desktop):
    arrange_side_by_side(desktop.scene)
    show_spot("Left", "Right")
    left, right = slice_logic("Left"), slice_logic("Right")
    left.GetSliceCompositeNode().SetLinkedControl(True)
    left.StartSliceOffsetInteraction()
    left.SetSliceOffset(9)
    left.EndSliceOffsetInteraction()
    assert right.GetSliceOffset() == pytest.approx(9)
    assert np.array_equal(desktop.render("Left"), desktop.render("Right"))
    with pytest.raises(AssertionError, match="not Red"):
        desktop.render("Red")


def test_segments_legends_and_transform_grids_are_drawn(desktop):
    volume = show_spot("Red")
    segmentation = desktop.scene.AddNewNodeByClass("vtkMRMLSegmentationNode")
    segmentation.CreateDefaultDisplayNodes()
    segment = segmentation.GetSegmentation().AddEmptySegment("spot", "Spot", (0, 1, 0))
    mask = (slicer.util.arrayFromVolume(volume) > 150).astype(np.uint8)
    slicer.util.updateSegmentBinaryLabelmapFromArray(mask, segmentation, segment, volume)
    with_segment = desktop.render("Red")
    red, green, _ = with_segment[desktop.pixel_of("Red", SPOT)].astype(int)
    assert green > red + 50

    slicer.modules.colors.logic().AddDefaultColorLegendDisplayNode(volume).SetVisibility(True)
    with_legend = desktop.render("Red")
    assert (with_legend != with_segment).any()

    transform = desktop.scene.AddNewNodeByClass("vtkMRMLLinearTransformNode")
    transform.CreateDefaultDisplayNodes()
    display = transform.GetDisplayNode()
    display.SetVisualizationMode(display.VIS_MODE_GRID)
    display.SetVisibility(True)
    display.SetVisibility2D(True)
    assert (desktop.render("Red") != with_legend).any()


def test_a_click_previews_a_point_then_places_it_and_leaves_place_mode(desktop):
    show_spot("Red")
    with pytest.raises(AssertionError, match="place mode"):
        desktop.click("Red", SPOT)
    points, interaction = start_placing(desktop.scene)
    heard = []
    points.AddObserver(points.PointAddedEvent, lambda *_: heard.append(points.GetNthControlPointPositionStatus(0)))
    points.AddObserver(points.PointPositionDefinedEvent, lambda *_: heard.append("defined"))
    desktop.click("Red", (20, 25, 9))
    assert heard == [points.PositionPreview, "defined"]
    assert slicer.util.arrayFromMarkupsControlPoints(points) == pytest.approx(np.array([[20, 25, 9]]), abs=0.1)
    assert interaction.GetCurrentInteractionMode() == interaction.ViewTransform


def test_visible_data_nodes_have_items_and_take_their_display_nodes_with_them(desktop):
    volume = show_spot()
    display = volume.GetDisplayNode()
    hidden = slicer.vtkMRMLTableNode()
    hidden.SetHideFromEditors(True)
    desktop.scene.AddNode(hidden)
    hierarchy = desktop.scene.GetSubjectHierarchyNode()
    assert hierarchy.GetItemByDataNode(volume) and not hierarchy.GetItemByDataNode(hidden)
    desktop.scene.RemoveNode(volume)
    assert hierarchy.GetNumberOfItems() == 0 and not desktop.scene.IsNodePresent(display)


@pytest.mark.parametrize("restarting", [False, True])
def test_a_bundle_brings_back_folders_and_views(desktop, tmp_path, restarting):
    arrange_side_by_side(desktop.scene)
    volume = show_spot("Left")
    hierarchy = desktop.scene.GetSubjectHierarchyNode()
    folder = hierarchy.CreateFolderItem(hierarchy.GetSceneItemID(), "Visit")
    hierarchy.SetItemParent(hierarchy.GetItemByDataNode(volume), folder)
    before = desktop.render("Left")
    desktop.save_bundle(tmp_path / "scène 1.mrb")
    if restarting:
        desktop.restart()
        desktop.scene.GetFirstNodeByClass("vtkMRMLLayoutNode").AddLayoutDescription(777, SIDE_BY_SIDE)

    desktop.open_bundle(tmp_path / "scène 1.mrb")
    (volume,) = slicer.util.getNodesByClass("vtkMRMLScalarVolumeNode")
    hierarchy = desktop.scene.GetSubjectHierarchyNode()
    assert hierarchy.GetItemName(hierarchy.GetItemParent(hierarchy.GetItemByDataNode(volume))) == "Visit"
    assert np.abs(desktop.render("Left").astype(int) - before).max() <= 1


def test_a_restart_forgets_nodes_layouts_and_place_mode(desktop):
    def nodes():
        return sorted(node.GetClassName() for node in desktop.scene.GetNodes())

    desktop.restart()
    fresh = nodes()
    arrange_side_by_side(desktop.scene)
    show_spot("Left")
    _, interaction = start_placing(desktop.scene)
    desktop.restart()
    assert nodes() == fresh and slice_logic("Left") is None
    assert not desktop.scene.GetFirstNodeByClass("vtkMRMLLayoutNode").IsLayoutDescription(777)
    assert interaction.GetCurrentInteractionMode() == interaction.ViewTransform


def test_an_exception_in_an_observer_is_reported(desktop):
    node = desktop.scene.AddNewNodeByClass("vtkMRMLTableNode")
    tag = node.AddObserver("ModifiedEvent", lambda *_: 1 / 0)
    node.Modified()
    node.RemoveObserver(tag)
    with pytest.raises(AssertionError, match="ZeroDivisionError"):
        faults.raise_swallowed()
