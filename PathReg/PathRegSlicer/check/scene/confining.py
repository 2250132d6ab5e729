"""Keeping a node out of the other side's view, for a while.

Slicer lists only the views that do show a node. All others stay listed, so a scene that is saved meanwhile looks as
usual without this module; the node's own list is noted on it, and so comes back after reopening too.
"""

import slicer

_OWN_VIEWS, _ALL = "PathReg.OwnViews", "all"


def confine(
    display: slicer.vtkMRMLDisplayNode, shown: slicer.vtkMRMLSliceNode, hidden: slicer.vtkMRMLSliceNode
) -> None:
    own = display.GetAttribute(_OWN_VIEWS) or " ".join(display.GetViewNodeIDs()) or _ALL
    display.SetAttribute(_OWN_VIEWS, own)
    every = [view.GetID() for view in slicer.util.getNodesByClass("vtkMRMLAbstractViewNode")]
    display.SetViewNodeIDs(sorted({shown.GetID(), *(every if own == _ALL else own.split())} - {hidden.GetID()}))


def release_all() -> None:
    for display in slicer.util.getNodesByClass("vtkMRMLDisplayNode"):
        if own := display.GetAttribute(_OWN_VIEWS):
            display.SetViewNodeIDs([] if own == _ALL else own.split())
            display.RemoveAttribute(_OWN_VIEWS)
