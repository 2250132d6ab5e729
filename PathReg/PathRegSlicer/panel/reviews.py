"""Which comparison is under review, its verdict, and opening and exporting result folders."""

import itertools
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

import qt
import slicer
from slicer.i18n import tr as _

from PathRegSlicer.logic import Logic
from PathRegSlicer.panel import widgets
from PathRegSlicer.requirements import ensure_report_writer
from PathRegSlicer.scene.roles import review_nodes, review_title

if TYPE_CHECKING:
    from PathRegSlicer.scene.review import SceneReview

_VERDICT_COLOURS = {"good": "#2e9e4f", "doubtful": "#e08a00", "failed": "#d03030"}


class Reviews:
    def __init__(self, layout: qt.QLayout, logic: Logic, chosen: Callable[["SceneReview"], None]) -> None:
        self._logic, self._chosen = logic, chosen
        self._review: SceneReview | None = None
        self.selector = widgets.choice({}, _("Every comparison keeps its own review."), self._choose)
        self.open = widgets.button(
            _("Open..."), _("Open a result folder of the command line, or an export."), self._open
        )
        self.export = widgets.button(_("Export..."), _("Write the result folder and report as reviewed."), self._export)
        self.verdict = widgets.label()
        self.box, form = widgets.section(layout, _("Result"))
        controls = widgets.row(self.selector, self.open, self.export)
        controls.setStretch(0, 1)
        form.addRow(controls)
        form.addRow(self.verdict)

    def show(self, review: "SceneReview | None") -> None:
        self._review = review
        with widgets.silenced(self.selector):
            self.selector.clear()
            for node in review_nodes():
                self.selector.addItem(review_title(node), node.GetID())
            self.selector.currentIndex = -1 if review is None else self.selector.findData(review.node.GetID())
        self.export.enabled = self.verdict.visible = review is not None
        if review is not None:
            quality = review.stored.quality
            verdicts = {"good": _("good"), "doubtful": _("doubtful"), "failed": _("failed")}
            headline = _("Alignment: {verdict}.").format(verdict=verdicts[quality.verdict])
            sentences = [headline, quality.summary, *review.stored.run.notes]
            if review.stored.run.settings.get("followup_mask"):  # the views show the whole scan regardless
                sentences.append(_("Only the inside of the mask or region box was searched."))
            self.verdict.text = " ".join(sentences)
            self.verdict.styleSheet = (
                f"QLabel {{ border: 2px solid {_VERDICT_COLOURS[quality.verdict]}; padding: 3px }}"
            )

    def _choose(self) -> None:
        if node := slicer.mrmlScene.GetNodeByID(self.selector.currentData or ""):
            self._chosen(self._logic.review(node))

    def _open(self) -> None:
        if folder := qt.QFileDialog.getExistingDirectory(slicer.util.mainWindow(), _("Open a result folder")):
            with widgets.waiting():
                self._chosen(self._logic.open_folder(folder))

    def _export(self) -> None:
        from PathRegLib.workflows.layout import REPORT

        if self._review is None or not ensure_report_writer():
            return
        if chosen := qt.QFileDialog.getExistingDirectory(slicer.util.mainWindow(), _("Export the review to")):
            folder = _unused_folder(Path(chosen))
            with widgets.waiting():
                self._review.export(folder)
            slicer.util.showStatusMessage(_("Exported to {folder}").format(folder=folder), 15_000)
            qt.QDesktopServices.openUrl(qt.QUrl.fromLocalFile(str(folder / REPORT)))


def _unused_folder(chosen: Path) -> Path:
    """An export must neither replace another patient's result nor scatter its files over a desktop."""
    if not chosen.exists() or not any(chosen.iterdir()):
        return chosen
    return next(path for number in itertools.count(1) if not (path := chosen / f"pathreg-review-{number}").exists())
