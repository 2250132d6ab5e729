"""The check behind Reload and Test: the whole way from two volumes to an exported review."""

import unittest
from pathlib import Path
from tempfile import TemporaryDirectory

import slicer

from PathRegSlicer.logic import Logic
from PathRegSlicer.requirements import ensure_torch
from PathRegSlicer.sample_data import generated_pair


def check_whole_review(case: unittest.TestCase) -> None:
    """Adds its nodes to the scene, and leaves the user's own alone."""
    from PathRegSlicer.scene.views import Views

    case.assertTrue(ensure_torch(), "the comparison needs torch")
    logic = Logic()
    review = logic.compare(*generated_pair())
    case.assertEqual(review.stored.quality.verdict, "good")
    case.assertEqual((review.totals["brighter"].count, review.totals["darker"].count), (2, 1))

    views = Views(review)
    views.fit()
    views.centre_on(review.findings[0].id)
    views.close()
    review.reject(review.findings[-1].id)
    with TemporaryDirectory(dir=slicer.app.temporaryPath) as folder:
        review.export(folder)
        case.assertEqual(len(Path(folder, "lesions.csv").read_text(encoding="utf-8").splitlines()), 1 + 2)
