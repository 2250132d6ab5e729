"""Placing pairs by clicking in the two views in turn."""

from collections.abc import Callable, Sequence

import qt
from slicer.i18n import tr as _

from PathRegLib.errors import InputError
from PathRegSlicer.check.scene.pairs import FIXED, MOVING, PairPlacer
from PathRegSlicer.check.scene.views import Views
from PathRegSlicer.panel import widgets
from PathRegSlicer.scene.picking import Picker


class Placing:
    """`prepare` gives the views, with a point list on each side."""

    def __init__(self, prepare: Callable[[], Views]) -> None:
        self._prepare = prepare
        self._work: tuple[Views, PairPlacer] | None = None
        self._picker: Picker | None = None
        self.button = widgets.button(
            _("Place pairs"),
            _("Click a place on the fixed scan, then the same place on the moving scan."),
            self._toggle,
        )
        self.button.checkable = True
        self.prompt = widgets.label()
        self.stop()

    def stop(self) -> None:
        work, self._work = self._work, None
        self._stop_picking()
        self.button.checked = self.prompt.visible = False
        if work is not None:
            work[1].close()

    def _toggle(self) -> None:
        was_placing = self._work is not None
        self.stop()
        if was_placing:
            return
        views = self._prepare()
        placer = PairPlacer(views.selection)
        if placer.wanted is None:
            raise InputError(_("Every point is placed, and the number of points is locked in the Markups module."))
        self._work = views, placer
        self._ask()

    def _ask(self) -> None:
        if self._work is None or (wanted := self._work[1].wanted) is None:
            self.stop()
            return
        side, name = wanted
        prompts = {
            FIXED: _("Click {name} on the fixed scan, on the right. A right click ends."),
            MOVING: _("Click {name} on the moving scan, on the left. A right click ends."),
        }
        self.prompt.text = prompts[side].format(name=name)
        self.button.checked = self.prompt.visible = True

        def done(point: Sequence[float] | None) -> None:  # Slicer is still handling the click
            qt.QTimer.singleShot(0, widgets.guarded(lambda: self._picked(picker, side, point)))

        picker = self._picker = Picker(done, self._work[0].node(side))

    def _picked(self, picker: Picker, side: int, point: Sequence[float] | None) -> None:
        if picker is not self._picker or self._work is None:
            return
        if point is None:
            self.stop()
            return
        self._stop_picking()
        views, placer = self._work
        placer.place(point)
        if side == FIXED:
            views.scroll_to_partner(point)
        self._ask()

    def _stop_picking(self) -> None:
        picker, self._picker = self._picker, None
        if picker is not None:
            picker.close()
