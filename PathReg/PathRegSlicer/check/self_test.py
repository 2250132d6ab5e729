"""The check behind Reload and Test: from two point lists and a transform to an exported table."""

import unittest
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import slicer

from PathRegLib.geometry.grid import make_affine
from PathRegLib.workflows.layout import LANDMARK_TABLE
from PathRegSlicer.check.logic import Logic
from PathRegSlicer.requirements import ensure_report_writer

_FIXED = np.array([[10.0, 20, 30], [-40, 5, 12], [25, -30, 8], [0, 45, -20]])
_SHIFT = np.array([6.0, -8, 0])


def check_known_error(case: unittest.TestCase) -> None:
    """Leaves the scene as it was."""
    kinds = ("vtkMRMLLinearTransformNode", "vtkMRMLMarkupsFiducialNode", "vtkMRMLMarkupsFiducialNode")
    nodes = transform, fixed, moving = [slicer.mrmlScene.AddNewNodeByClass(kind) for kind in kinds]
    for node in nodes:
        case.addCleanup(slicer.mrmlScene.RemoveNode, node)
    try:
        transform.SetMatrixTransformToParent(slicer.util.vtkMatrixFromArray(make_affine(np.eye(3), _SHIFT)))
        slicer.util.updateMarkupsControlPointsFromArray(fixed, _FIXED)
        slicer.util.updateMarkupsControlPointsFromArray(moving, _FIXED - _SHIFT + (0, 0, 1.5))
        for parent in (None, transform.GetID()):  # applying the transform must not count it twice
            moving.SetAndObserveTransformNodeID(parent)
            check = Logic().check(transform, fixed, moving)
            case.assertAlmostEqual(check.tre.after.mean_mm, 1.5, places=4)
            case.assertGreater(check.tre.before.mean_mm, 10)

        case.assertTrue(ensure_report_writer(), "the report needs Jinja2")
        with TemporaryDirectory(dir=slicer.app.temporaryPath) as folder:
            check.save(folder)
            case.assertEqual(len(Path(folder, LANDMARK_TABLE).read_bytes().splitlines()), 1 + len(_FIXED))
    finally:
        case.doCleanups()
