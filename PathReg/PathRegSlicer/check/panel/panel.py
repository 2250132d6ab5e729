"""The whole panel: joins its sections, and follows the chosen nodes."""

from collections.abc import Callable
from dataclasses import replace

import qt
import slicer
import vtk
from slicer.i18n import tr as _

from PathRegSlicer.check.logic import Logic
from PathRegSlicer.check.panel.choices import Choices
from PathRegSlicer.check.panel.placing import Placing
from PathRegSlicer.check.panel.plots import Plots
from PathRegSlicer.check.panel.results import Results
from PathRegSlicer.check.scene.pairs import missing_lists
from PathRegSlicer.check.scene.selection import Selection, reviewed_nodes
from PathRegSlicer.check.scene.views import Views
from PathRegSlicer.check.scene.watching import watch
from PathRegSlicer.panel import widgets
from PathRegSlicer.scene.layout import CHECK_LAYOUT, layout_node
from PathRegSlicer.scene.observers import Observers

_LAYOUT_MS = 50  # new views must have their size before they are fitted


class Panel:
    """The views stay live in other modules, such as Transforms, until another layout is chosen."""

    def __init__(self, layout: qt.QLayout, logic: Logic, parameters: Callable[[], slicer.vtkMRMLNode]) -> None:
        self.logic, self._parameters, self._entered = logic, parameters, False
        self.views: Views | None = None
        self._nodes: Selection | None = None  # as last followed
        self._update = widgets.single_shot(self._refresh)  # one drag or edit sends many events
        self._settle = widgets.single_shot(self._follow_choices)  # never within Slicer's removal of a node
        self._fit = widgets.single_shot(self._fit_views)

        layout.addWidget(widgets.label(_("Research software, not a medical device.")))
        self.choices = choices = Choices(layout, parameters, lambda: self._settle.start(0))
        self.placing = Placing(self._prepare_placing)
        self.results = Results(layout, logic, self.placing, self._go_to)
        self.show = widgets.button(_("Show both scans"), _("Bring back the two views."), self._show_views)
        self.view_box, form = widgets.section(layout, _("View"))
        form.addRow(widgets.row(choices.lines, choices.checkerboard, choices.squares))
        form.addRow(self.show)
        self.plots = Plots(layout)
        layout.addStretch(1)

        scene, self._scene_observers, self._node_observers = slicer.mrmlScene, Observers(), Observers()
        choices.watch_scene(self._scene_observers)
        self._scene_observers.add(scene, (scene.StartCloseEvent, scene.StartImportEvent), self._release_scene)
        self._scene_observers.add(scene, (scene.EndCloseEvent, scene.EndImportEvent), choices.restore)
        self._scene_observers.add(scene, [scene.EndBatchProcessEvent], lambda: self._settle.start(0))
        self._release_scene()
        choices.restore()

    def enter(self) -> None:
        self._entered, self._nodes = True, None
        with widgets.reporting_errors():
            if not any(selector.currentNode() for selector in self.choices.nodes.values()):
                self.choices.take_review()
        self._settle.start(0)

    def exit(self) -> None:
        self._entered = False
        self.placing.stop()

    def close(self) -> None:
        self._scene_observers.close()
        self.choices.pause()
        self._release_scene()

    def _release_scene(self) -> None:
        self._close_views()
        self._node_observers.close()
        self._nodes = None
        self._settle.stop()
        self._update.stop()
        self.logic.release()
        self.results.show(Selection())
        self.plots.show(None)

    def _close_views(self) -> None:
        self.placing.stop()
        views, self.views = self.views, None
        if views is not None:
            views.close()

    def _follow_choices(self) -> None:
        if slicer.mrmlScene.IsBatchProcessing():
            return
        nodes = replace(self.choices.selection, pair_by="auto", tolerance=None)
        if nodes != self._nodes:
            self._nodes = nodes
            self._close_views()
            self._node_observers.close()
            watch(nodes, self._node_observers, lambda: self._update.start(0))
            if not nodes.scans:
                CHECK_LAYOUT.leave()
            elif layout_node() is not None:
                self._node_observers.add(layout_node(), [vtk.vtkCommand.ModifiedEvent], lambda: self._update.start(0))
                if self._entered or CHECK_LAYOUT.is_shown:
                    self._show_views()
        self.choices.from_review.enabled = bool(reviewed_nodes())
        self.placing.button.enabled = len(nodes.scans) == 2
        self._refresh()

    def _show_views(self) -> Views:
        if self.views is None:
            self.views = Views(self.choices.selection)
            self._fit.start(_LAYOUT_MS)
            self._update.start(0)
        return self.views

    def _fit_views(self) -> None:
        if self.views is not None:
            self.views.fit_new_scans()

    def _prepare_placing(self) -> Views:
        self.choices.checkerboard.checked = False  # half of its squares are not the fixed scan
        self.choices.choose(missing_lists(self.choices.selection))
        self._follow_choices()
        return self._show_views()

    def _go_to(self, row: int) -> None:
        self._follow_choices()
        if self.results.measurement is not None and self.results.list.current == row and self.choices.selection.scans:
            views = self._show_views()
            views.fit_new_scans()
            views.centre_on(self.results.measurement.rows[row].tolist())

    def _refresh(self) -> None:
        if slicer.mrmlScene.IsBatchProcessing():
            return
        if not CHECK_LAYOUT.is_shown:
            self._close_views()
        selection = self.choices.selection
        self.view_box.visible, self.show.visible = bool(selection.scans), self.views is None
        if not self._entered and self.views is None:
            return
        self.results.show(selection)
        measurement = self.results.measurement
        self.plots.show(measurement.check.tre if measurement else None)
        if self.views is not None:
            self.views.lines.show(measurement if self.choices.lines.checked else None)
            self.views.set_checkerboard(self.choices.squares.value if self.choices.checkerboard.checked else 0)
