"""The whole panel: joins its sections, and follows the scene."""

from collections.abc import Callable
from typing import TYPE_CHECKING

import qt
import slicer
from slicer.i18n import tr as _

from PathRegSlicer.logic import Logic
from PathRegSlicer.panel import widgets
from PathRegSlicer.panel.choices import Choices
from PathRegSlicer.panel.display import Display
from PathRegSlicer.panel.findings import Findings
from PathRegSlicer.panel.reviews import Reviews
from PathRegSlicer.panel.running import Running
from PathRegSlicer.scene.layout import REVIEW_LAYOUT
from PathRegSlicer.scene.observers import Observers
from PathRegSlicer.scene.roles import remove_abandoned_reviews, review_nodes

if TYPE_CHECKING:
    from PathRegSlicer.scene.review import SceneReview
    from PathRegSlicer.scene.views import Views


class Panel:
    def __init__(self, layout: qt.QLayout, logic: Logic, parameters: Callable[[], slicer.vtkMRMLNode]) -> None:
        self.logic, self._parameters, self._entered = logic, parameters, False
        self.views: Views | None = None
        layout.addWidget(widgets.label(_("Research software, not a medical device. Check every finding on the scans.")))
        self.choices = Choices(layout, parameters, self._enable_compare)
        self.running = Running(layout, logic, lambda: self.choices.arguments, self.begin)
        self.reviews = Reviews(layout, logic, self.begin)
        self.findings = Findings(layout)
        self.display = Display(layout)
        layout.addStretch(1)
        self._show(None)

        self._settle = widgets.single_shot(self._follow_scene)  # many nodes may come or go at once
        scene, self._observers = slicer.mrmlScene, Observers()
        self.choices.watch_scene(self._observers)
        self._observers.add(scene, [scene.StartCloseEvent], self._release_scene)
        self._observers.add(scene, (scene.EndCloseEvent, scene.EndImportEvent), self._scene_replaced)
        self._observers.add(scene, (scene.NodeAddedEvent, scene.NodeRemovedEvent), lambda: self._settle.start(0))
        self.choices.restore()

    def begin(self, review: "SceneReview") -> None:
        """Arrange the views for a review, at the finding where it was left."""
        self._show(review)
        slicer.app.processEvents()  # new views must have their size before they are fitted
        if self.views is not None:
            self.views.fit()
            if numbers := self.findings.list.numbers:
                self.findings.go_to(self.findings.list.current or numbers[0])

    def enter(self) -> None:
        self._entered = True
        self.findings.listen(True)
        with widgets.reporting_errors():
            self._follow_scene()
            if self.views is not None:  # another module may have changed the views or the segments
                self._show(self.views.review)

    def exit(self) -> None:
        self._entered = False
        self.findings.listen(False)
        self.display.rest()

    def close(self) -> None:
        self._release_scene()
        self._settle.stop()
        self.findings.close()
        self._observers.close()

    def _show(self, review: "SceneReview | None") -> None:
        if self.views is not None:
            self.views.close()
        self.views = None
        if review is not None:
            from PathRegSlicer.scene.views import Views

            self.views = Views(review)
            self._parameters().SetNodeReferenceID("review", review.node.GetID())
        self.reviews.show(review)
        self.findings.show(self.views)
        self.display.show(self.views)

    def _enable_compare(self) -> None:
        self.running.compare.enabled = self.choices.complete

    def _release_scene(self) -> None:
        """A result that arrived now would land in the next patient's scene."""
        self.choices.pause()
        self.running.stop()
        self._show(None)

    def _scene_replaced(self) -> None:
        """An imported scene brings its own views, which may show another review than the list does."""
        self._show(None)
        self.choices.restore()
        self._settle.start(0)

    def _follow_scene(self) -> None:
        if slicer.mrmlScene.IsBatchProcessing():
            return
        remove_abandoned_reviews()
        present = review_nodes()
        if self.views is not None and self.views.review.node not in present:
            self._show(None)
        if not present:
            REVIEW_LAYOUT.leave()
        stored = self._parameters().GetNodeReference("review")
        if self.views is None and self._entered and stored in present:
            self._parameters().SetNodeReferenceID("review", None)  # a review that cannot be opened is reported once
            self._show(self.logic.review(stored))
        else:
            self.reviews.show(self.views.review if self.views else None)
