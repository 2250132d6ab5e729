"""The Landmarks section: placing, the figures, the list, and what can be done with a pair."""

from collections.abc import Callable

import qt
from slicer.i18n import tr as _

from PathRegLib.errors import InputError
from PathRegSlicer.check.logic import Logic
from PathRegSlicer.check.panel.error_list import ErrorList
from PathRegSlicer.check.panel.placing import Placing
from PathRegSlicer.check.panel.summary import Summary
from PathRegSlicer.check.scene.frames import join_moving_points, moving_points_stray
from PathRegSlicer.check.scene.measuring import Measurement
from PathRegSlicer.check.scene.pairs import remove_pair
from PathRegSlicer.check.scene.selection import Selection
from PathRegSlicer.panel import widgets
from PathRegSlicer.panel.exporting import export_folder


class Results:
    """`go_to` gets the row that the user chose."""

    def __init__(self, layout: qt.QLayout, logic: Logic, placing: Placing, go_to: Callable[[int], None]) -> None:
        self._logic, self._placing, self._go_to = logic, placing, go_to
        self._selection = Selection()
        self.measurement: Measurement | None = None
        self.list = ErrorList(self._chosen)
        self.join = widgets.button(
            _("Put the moving points on their scan"),
            _("Give the list the transform that the scan is under. The errors stay the same."),
            lambda: join_moving_points(self._selection),
        )
        self.worst = widgets.button(_("Largest error"), _("Go to the pair with the largest error."), self._go_to_worst)
        self.delete = widgets.button(_("Delete pair"), _("Remove the chosen row from both point lists."), self._delete)
        self.export = widgets.button(_("Export..."), _("Write landmarks.csv and the report."), self._export)

        self.box, form = widgets.section(layout, _("Landmarks"))
        form.addRow(placing.button)
        form.addRow(placing.prompt)
        self.summary = Summary(form)
        form.addRow(self.join)
        form.addRow(self.list.table)
        form.addRow(widgets.row(self.worst, self.delete, self.export))

    def show(self, selection: Selection) -> None:
        """What cannot be measured is said in place of the figures, since it is often half-way through an edit."""
        self._selection, self.measurement, notes = selection, None, []
        if len(selection.lists) == 2:
            try:
                self.measurement = self._logic.measure(selection)
            except InputError as error:
                notes.append(str(error))
        check = self.measurement.check if self.measurement else None
        if check is not None:
            notes += [*check.tre.notes, *check.run.notes]
        self.join.visible = stray = moving_points_stray(selection)
        if stray:
            notes.append(
                _(
                    "The transform is applied to only one of the moving scan and its points, so the view shows them "
                    "apart. The points count as placed on the scan before it was transformed."
                )
            )
        self.summary.show(check.tre if check else None, notes)
        self.list.fill(check.tre if check else None)
        self.worst.enabled = self.export.enabled = check is not None
        self.delete.enabled = self.list.current is not None

    def _chosen(self) -> None:
        self.delete.enabled = self.list.current is not None
        if self.list.current is not None:
            self._go_to(self.list.current)

    def _go_to_worst(self) -> None:
        if self.measurement is not None:
            self.list.select(int(self.measurement.check.tre.after_mm.argmax()))
            self._chosen()

    def _delete(self) -> None:
        self._placing.stop()
        self.show(self._selection)  # the rows must be those of the lists as they are now
        if self.measurement is not None and (row := self.list.current) is not None:
            self.list.select(None)
            remove_pair(self._selection.lists, self.measurement.rows[row])

    def _export(self) -> None:
        self._placing.stop()
        export_folder(_("Export the check to"), "pathreg-check", self._logic.measure(self._selection).check.save)
