"""Two slice views side by side. They are the module's own, so that the user's usual views stay as they were."""

import slicer

LAYOUT_ID = 7461
BASELINE_VIEW, FOLLOWUP_VIEW = "PathRegBaseline", "PathRegFollowup"

_VIEW = """<item><view class="vtkMRMLSliceNode" singletontag="{name}">
<property name="orientation" action="default">Axial</property>
<property name="viewlabel" action="default">{label}</property>
<property name="viewcolor" action="default">{colour}</property>
<property name="viewgroup" action="default">{group}</property>
</view></item>"""


def register_layout() -> None:
    """Needed before a scene that was saved in this layout is opened. Without a main window there is no layout."""
    node = _layout_node()
    if node is not None and not node.IsLayoutDescription(LAYOUT_ID):
        views = (
            _VIEW.format(name=name, label=label, colour=colour, group=LAYOUT_ID)
            for name, label, colour in ((BASELINE_VIEW, "1", "#8ab4d8"), (FOLLOWUP_VIEW, "2", "#f2a65a"))
        )
        node.AddLayoutDescription(LAYOUT_ID, f'<layout type="horizontal">{"".join(views)}</layout>')


def enter_layout() -> None:
    register_layout()
    node = _layout_node()
    if node.GetViewArrangement() != LAYOUT_ID:
        node.RemoveAllMaximizedViewNodes()
        node.SetViewArrangement(LAYOUT_ID)
        # A new view's legends learn which layers it shows only at the end of a batch.
        slicer.mrmlScene.StartState(slicer.mrmlScene.BatchProcessState)
        slicer.mrmlScene.EndState(slicer.mrmlScene.BatchProcessState)


def leave_layout() -> None:
    """Without a review, the two views would hide the scans that are loaded next."""
    node = _layout_node()
    if node is not None and node.GetViewArrangement() == LAYOUT_ID:
        node.SetViewArrangement(node.SlicerLayoutFourUpView)


def _layout_node() -> slicer.vtkMRMLLayoutNode:
    return slicer.mrmlScene.GetFirstNodeByClass("vtkMRMLLayoutNode")
