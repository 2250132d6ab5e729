"""Which comparison is under review, its verdict, and opening and exporting result folders."""

from collections.abc import Callable
from typing import TYPE_CHECKING

import qt
import slicer
from slicer.i18n import tr as _

from PathRegSlicer.logic import Logic
from PathRegSlicer.panel import widgets
from PathRegSlicer.panel.exporting import export_folder
from PathRegSlicer.scene.roles import review_nodes, review_title

if TYPE_CHECKING:
    from PathRegSlicer.scene.review import SceneReview
    from PathRegSlicer.scene.stored import Stored


class Reviews:
    def __init__(self, layout: qt.QLayout, logic: Logic, chosen: Callable[["SceneReview"], None]) -> None:
        self._logic, self._chosen = logic, chosen
        self._review: SceneReview | None = None
        self.selector = widgets.choice({}, _("Every comparison keeps its own review."), self._choose)
        self.open = widgets.button(
            _("Open..."), _("Open a result folder of the command line, or an export."), self._open
        )
        self.export = widgets.button(_("Export..."), _("Write the result folder and report as reviewed."), self._export)
        self.verdict, self.cautions, self.volumes = widgets.label(), widgets.caution_label(), widgets.label()
        self.box, form = widgets.section(layout, _("Result"))
        controls = widgets.row(self.selector, self.open, self.export)
        controls.setStretch(0, 1)
        form.addRow(controls)
        for label in (self.cautions, self.verdict, self.volumes):
            form.addRow(label)

    def show(self, review: "SceneReview | None") -> None:
        self._review = review
        with widgets.silenced(self.selector):
            self.selector.clear()
            for node in review_nodes():
                self.selector.addItem(review_title(node), node.GetID())
            self.selector.currentIndex = -1 if review is None else self.selector.findData(review.node.GetID())
        self.export.enabled = self.verdict.visible = review is not None
        self.cautions.text = self.volumes.text = ""
        if review is not None:
            self._describe(review.stored)
        for label in (self.cautions, self.volumes):
            label.visible = bool(label.text)

    def _describe(self, stored: "Stored") -> None:
        from PathRegLib.change.findings import LESION_KINDS
        from PathRegSlicer.scene.words import volume_text

        quality = stored.quality
        verdicts = {"good": _("good"), "doubtful": _("doubtful"), "failed": _("failed")}
        sentences = [_("Alignment: {verdict}.").format(verdict=verdicts[quality.verdict]), quality.summary]
        if stored.kind_set == LESION_KINDS:  # a count of lesions must not be read without them
            self.cautions.text = "\n".join(stored.run.notes)
        else:
            sentences += stored.run.notes
        if stored.run.settings.get("followup_mask"):  # the views show the whole scan regardless
            sentences.append(_("Only the inside of the mask or region box was searched."))
        self.verdict.text = " ".join(sentences)
        widgets.frame_verdict(self.verdict, quality.verdict)
        self.volumes.text = "\n".join(volume_text(name, *visits) for name, visits in stored.volumes.items())

    def _choose(self) -> None:
        if node := slicer.mrmlScene.GetNodeByID(self.selector.currentData or ""):
            self._chosen(self._logic.review(node))

    def _open(self) -> None:
        if folder := qt.QFileDialog.getExistingDirectory(slicer.util.mainWindow(), _("Open a result folder")):
            with widgets.waiting():
                self._chosen(self._logic.open_folder(folder))

    def _export(self) -> None:
        if self._review is not None:
            export_folder(_("Export the review to"), "pathreg-review", self._review.export)
