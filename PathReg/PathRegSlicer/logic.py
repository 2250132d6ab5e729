"""What the module does, without its panel. Slow imports wait for first use, so that the module opens at once."""

import os
import time
from pathlib import Path
from typing import TYPE_CHECKING, Any

import slicer
from slicer.i18n import tr as _

from PathRegLib.errors import InputError
from PathRegSlicer.job import Job
from PathRegSlicer.scene.roles import review_nodes

if TYPE_CHECKING:
    from PathRegLib.workflows.results import Comparison
    from PathRegSlicer.scene.review import SceneReview


class Logic:
    """>>> review = logic.compare(baseline_node, followup_node)  # doctest: +SKIP"""

    def __init__(self) -> None:
        self._open: dict[slicer.vtkMRMLScriptedModuleNode, SceneReview] = {}

    def compare(self, baseline: slicer.vtkMRMLNode, followup: slicer.vtkMRMLNode, **options: Any) -> "SceneReview":
        """Wait for a comparison and add it to the scene. The options are those of `start`."""
        job = self.start(baseline, followup, **options)
        try:
            while not job.finished:
                time.sleep(0.02)
            return self.finish(job)
        finally:
            job.close()

    def start(
        self,
        baseline: slicer.vtkMRMLNode,
        followup: slicer.vtkMRMLNode,
        *,
        baseline_mask: slicer.vtkMRMLNode | None = None,
        followup_mask: slicer.vtkMRMLNode | None = None,
        region: slicer.vtkMRMLMarkupsROINode | None = None,
        model: str | os.PathLike[str] | None = None,
        identifiers: bool = False,
        allow_different_patients: bool = False,
        allow_reversed_dates: bool = False,
        **options: object,
    ) -> Job:
        """Begin comparing two volumes as they are shown. Masks are label maps or segmentations.

        Further options, such as `preset` and `device`, go to `PathRegLib.compare`.
        """
        from PathRegLib.io.identity import identifiers_of
        from PathRegSlicer.scene.patients import check_patient_and_dates, identity_of

        if baseline is None or followup is None or baseline is followup:
            raise InputError(_("Choose two different scans as baseline and follow-up."))
        check_patient_and_dates(baseline, followup, allow_different_patients, allow_reversed_dates)
        options["model"] = model and Path(model).absolute()  # the worker starts in another folder
        job = Job()
        try:
            from PathRegSlicer.scene.inputs import shown_inputs

            job.submit(shown_inputs(baseline, followup, baseline_mask, followup_mask, region), options)
        except BaseException:
            job.close()
            raise
        job.scans = baseline, followup
        if identifiers:
            job.identifiers = identifiers_of(identity_of(baseline), identity_of(followup))
        return job

    def finish(self, job: Job) -> "SceneReview":
        """Add a finished job's comparison to the scene."""
        review = self.add(job.result())
        for scan in filter(slicer.mrmlScene.IsNodePresent, job.scans):
            review.node.AddNodeReferenceID("scans", scan.GetID())
        return review

    def open_folder(self, folder: str | os.PathLike[str]) -> "SceneReview":
        """Add a result folder of `pathreg compare`, or an exported review, to the scene."""
        from PathRegSlicer.scene.stored import load_comparison

        return self.add(load_comparison(folder))

    def add(self, comparison: "Comparison") -> "SceneReview":
        from PathRegSlicer.scene.building import add_comparison

        return self.review(add_comparison(comparison))

    def review(self, node: slicer.vtkMRMLScriptedModuleNode) -> "SceneReview":
        """The review that one of `review_nodes()` stands for."""
        from PathRegSlicer.scene.review import SceneReview

        present = review_nodes()
        self._open = {known: review for known, review in self._open.items() if known in present}
        if node not in self._open:
            self._open[node] = SceneReview(node)
        return self._open[node]

    def reviews(self) -> list["SceneReview"]:
        """Every review in the scene, oldest first."""
        return [self.review(node) for node in review_nodes()]
