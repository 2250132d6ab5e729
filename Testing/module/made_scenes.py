"""Volumes and reviews in the scene, and what the tests read off them."""

import numpy as np
import slicer
import vtk

from PathRegSlicer.logic import Logic
from PathRegSlicer.scene.volumes import add_volume, swap_ras_lps
from Testing.made_pairs import HEAD, LESION_OFFSETS, head_comparison, head_pair

BRIGHT_RAS, DARK_RAS = swap_ras_lps(HEAD.centre + LESION_OFFSETS)


def add_pair(pair=None):
    pair = pair or head_pair()
    return add_volume(pair.baseline, "Earlier"), add_volume(pair.followup, "Later")


def add_review():
    """Finding 1 is the bright lesion and finding 2 the dark one."""
    return Logic().add(head_comparison())


def data_nodes():
    return {node.GetID() for node in slicer.util.getNodesByClass("vtkMRMLStorableNode") if not node.GetSingletonTag()}


def put_under(node, matrix_ras):
    parent = slicer.mrmlScene.AddNewNodeByClass("vtkMRMLLinearTransformNode")
    parent.SetMatrixTransformToParent(slicer.util.vtkMatrixFromArray(matrix_ras))
    node.SetAndObserveTransformNodeID(parent.GetID())


def to_world(transform_node, points_ras):
    transform = vtk.vtkGeneralTransform()
    transform_node.GetTransformToWorld(transform)
    return np.array([transform.TransformPoint(point) for point in points_ras])


def segment(review, name):
    return slicer.util.arrayFromSegmentBinaryLabelmap(review.data("segmentation"), name, review.data("followup")) > 0


def paint(review, name, array):
    """As Segment Editor does."""
    slicer.util.updateSegmentBinaryLabelmapFromArray(
        array.astype(np.uint8), review.data("segmentation"), name, review.data("followup")
    )


def decisions(review):
    return [(finding.id, finding.decision, round(finding.size)) for finding in review.findings]
