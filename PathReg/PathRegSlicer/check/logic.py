"""What the module does, without its panel. Slow imports wait for first use, so that Slicer starts at once."""

from typing import TYPE_CHECKING, Any

import slicer

from PathRegSlicer.check.scene.selection import Selection

if TYPE_CHECKING:
    from PathRegLib.workflows.results import LandmarkCheck
    from PathRegSlicer.check.scene.mapping import Mappings
    from PathRegSlicer.check.scene.measuring import Measurement


class Logic:
    """>>> logic.check(transform_node, fixed_points, moving_points).tre.after.mean_mm  # doctest: +SKIP"""

    def __init__(self) -> None:
        self._mappings: Mappings | None = None

    def check(
        self,
        transform: slicer.vtkMRMLTransformNode | None,
        fixed_points: slicer.vtkMRMLMarkupsNode,
        moving_points: slicer.vtkMRMLMarkupsNode,
        **others: Any,
    ) -> "LandmarkCheck":
        """As `PathRegLib.tre`, on nodes. `others` are `fixed` and `moving` (volumes), `pair_by` and `tolerance`."""
        return self.measure(Selection(transform, fixed_points, moving_points, **others)).check

    def measure(self, selection: Selection) -> "Measurement":
        from PathRegSlicer.check.scene.mapping import Mappings
        from PathRegSlicer.check.scene.measuring import measure

        self._mappings = self._mappings or Mappings()
        return measure(selection, self._mappings)

    def release(self) -> None:
        """Free the copy of a displacement field that makes repeated measuring quick."""
        self._mappings = None
