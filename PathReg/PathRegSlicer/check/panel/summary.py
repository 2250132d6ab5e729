"""The errors in a few figures, the verdict against the tolerance, and what looks wrong."""

from collections.abc import Sequence

import qt
from slicer.i18n import tr as _

from PathRegLib.evaluation.landmark_errors import LandmarkErrors
from PathRegLib.report.landmark_wording import error_text, tolerance_text
from PathRegLib.report.wording import percent_text
from PathRegSlicer.panel import widgets

_FIGURES = ("mean_mm", "median_mm", "p95_mm", "max_mm")


class Summary:
    def __init__(self, form: qt.QFormLayout) -> None:
        self.notes, self.verdict, self.count = widgets.caution_label(), widgets.label(), widgets.label()
        self._box = qt.QWidget()
        grid = qt.QGridLayout(self._box)
        grid.setContentsMargins(0, 0, 0, 0)
        titles = (_("In mm"), _("Mean"), _("Median"), _("95%"), _("Maximum"))
        self.cells = [
            [widgets.label(text) for text in texts]
            for texts in (titles, (_("Before"), *[""] * len(_FIGURES)), (_("After"), *[""] * len(_FIGURES)))
        ]
        for row, cells in enumerate(self.cells):
            for column, cell in enumerate(cells):
                cell.wordWrap = False
                grid.addWidget(cell, row, column)
        for widget in (self.notes, self.verdict, self._box, self.count):
            form.addRow(widget)

    def show(self, errors: LandmarkErrors | None, notes: Sequence[str]) -> None:
        # The library's messages name the command's option.
        self.notes.text = "\n".join(notes).replace("--pair-by name", _("“Pair by: Name”"))
        self.notes.visible = bool(notes)
        self.verdict.visible = self._box.visible = self.count.visible = errors is not None
        if errors is None:
            return
        self.verdict.text = tolerance_text(errors)
        widgets.frame_verdict(self.verdict, "good" if errors.meets_tolerance else "doubtful")
        for cells, spread in zip(self.cells[1:], (errors.before, errors.after), strict=True):
            for cell, figure in zip(cells[1:], _FIGURES, strict=True):
                cell.text = error_text(getattr(spread, figure), errors)
        by_name = errors.pairs.paired_by == "name"
        text = (
            _("Pairs by name: {count}; {share} improved.")
            if by_name
            else _("Pairs by order: {count}; {share} improved.")
        )
        self.count.text = text.format(count=len(errors.mapped), share=percent_text(errors.improved_fraction))
