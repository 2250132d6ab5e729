"""A row for each pair."""

from collections.abc import Callable

import qt
from slicer.i18n import tr as _

from PathRegLib.evaluation.landmark_errors import LandmarkErrors
from PathRegLib.report.landmark_wording import error_text
from PathRegSlicer.panel import widgets

_NUMBER_COLUMNS = (1, 2)


class ErrorList:
    def __init__(self, chosen: Callable[[], None]) -> None:
        self._rows: list[tuple[str, ...]] = []
        titles = [_("Name"), _("Before (mm)"), _("After (mm)"), _("Remark")]
        self.table = widgets.row_table(len(titles), _("Click a row to centre both views on its landmark."), chosen)
        self.table.setHorizontalHeaderLabels(titles)
        self.table.horizontalHeader().setStretchLastSection(True)  # fitting the contents would slow every update
        for column in range(len(titles) - 1):
            self.table.setColumnWidth(column, 90)

    @property
    def current(self) -> int | None:
        row = self.table.currentRow()
        return row if 0 <= row < len(self._rows) else None

    def select(self, row: int | None) -> None:
        """Without a signal."""
        with widgets.silenced(self.table):
            self.table.setCurrentCell(*(-1, -1) if row is None else (row, 0))

    def fill(self, errors: LandmarkErrors | None) -> None:
        """Rewrites the rows that changed. If that is one, as during a drag, it is brought into view."""
        earlier, current = self._rows, self.current
        self._rows = [] if errors is None else _texts(errors)
        changed = [row for row, texts in enumerate(self._rows) if earlier[row : row + 1] != [texts]]
        with widgets.silenced(self.table):
            self.table.setRowCount(len(self._rows))
            for row in changed:
                for column, text in enumerate(self._rows[row]):
                    self._write(row, column, text)
        if len(changed) == 1 and len(self._rows) >= len(earlier):
            self.select(changed[0])
        elif current is not None and [texts[0] for texts in self._rows[current : current + 1]] != [earlier[current][0]]:
            self.select(None)  # another pair has taken that row

    def _write(self, row: int, column: int, text: str) -> None:
        if (item := self.table.item(row, column)) is not None:
            item.setText(text)
            return
        item = qt.QTableWidgetItem(text)
        if column in _NUMBER_COLUMNS:
            item.setTextAlignment(qt.Qt.AlignRight | qt.Qt.AlignVCenter)
        self.table.setItem(row, column, item)


def _texts(errors: LandmarkErrors) -> list[tuple[str, ...]]:
    above, outside = _("above tolerance"), _("outside the field")
    remarks = {(True, False): "", (False, False): above, (True, True): outside, (False, True): f"{outside}, {above}"}
    flags = zip(errors.within.tolist(), errors.outside.tolist(), strict=True)
    return [
        (name, error_text(before, errors), error_text(after, errors), remarks[flag])
        for name, before, after, flag in zip(errors.pairs.names, errors.before_mm, errors.after_mm, flags, strict=True)
    ]
