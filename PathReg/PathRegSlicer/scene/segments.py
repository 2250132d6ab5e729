"""The findings as a segmentation that Segment Editor can edit: a segment a kind, and one for rejected findings."""

from collections.abc import Sequence

import numpy as np
import slicer
from slicer.i18n import tr as _

from PathRegLib.change.findings import Finding
from PathRegLib.change.regions import covered, enclosing_box
from PathRegLib.geometry.morphology import widened_box
from PathRegSlicer.scene.stored import Stored
from PathRegSlicer.scene.volumes import fill, ijk_to_ras, labelmap_image
from PathRegSlicer.scene.words import kind_text

REJECTED = "rejected"
_LABELMAP = "Binary labelmap"
_GREY = (0.6, 0.6, 0.6)


class Segments:
    """Segments that the user adds are left alone."""

    def __init__(self, node: slicer.vtkMRMLSegmentationNode, stored: Stored) -> None:
        self.node, self.grid = node, stored.grid
        self._kinds = {kind.name: kind for kind in stored.kind_set}

    @classmethod
    def set_up(cls, node: slicer.vtkMRMLSegmentationNode, followup: slicer.vtkMRMLNode, stored: Stored) -> "Segments":
        node.CreateDefaultDisplayNodes()
        node.SetReferenceImageGeometryParameterFromVolumeNode(followup)
        node.GetDisplayNode().SetOpacity2DFill(0.12)  # the reader must see what lies beneath
        node.GetDisplayNode().SetSliceIntersectionThickness(2)
        return cls(node, stored)

    @property
    def version(self) -> list[int]:
        """Changes whenever a segment's voxels do."""
        segments = map(self.node.GetSegmentation().GetSegment, self._kinds)
        labelmaps = [segment and segment.GetRepresentation(_LABELMAP) for segment in segments]
        return [labelmap.GetMTime() if labelmap else 0 for labelmap in labelmaps]

    def write(self, findings: Sequence[Finding]) -> None:
        kept = [finding for finding in findings if finding.decision != "rejected"]
        with slicer.util.NodeModify(self.node):
            for name, kind in self._kinds.items():
                self._replace(name, kind_text(kind), kind.colour, [one for one in kept if one.kind is kind])
            self._replace(REJECTED, _("Rejected"), _GREY, [one for one in findings if one.decision == "rejected"])
        self.node.GetDisplayNode().SetSegmentVisibility2DFill(REJECTED, False)

    def read(self) -> np.ndarray:
        """Each kind's label on the result's grid, whatever geometry the segments now have."""
        if self.node.GetSegmentation().GetSourceRepresentationName() != _LABELMAP:  # or all would read as erased
            self.node.CreateBinaryLabelmapRepresentation()
            self.node.SetSourceRepresentationToBinaryLabelmap()
        labels = np.zeros(self.grid.shape, np.uint8)
        reference = slicer.vtkOrientedImageData()
        reference.SetImageToWorldMatrix(ijk_to_ras(self.grid))
        reference.SetExtent([end for count in self.grid.shape[::-1] for end in (0, count - 1)])
        for name, kind in self._kinds.items():
            labelmap, resampled = slicer.vtkOrientedImageData(), slicer.vtkOrientedImageData()
            if self.node.GetSegmentation().GetSegment(name):
                self.node.GetBinaryLabelmapRepresentation(name, labelmap)
            if labelmap.IsEmpty():
                continue
            slicer.vtkOrientedImageDataResample.ResampleOrientedImageToReferenceOrientedImage(
                labelmap, reference, resampled
            )
            if not resampled.IsEmpty():
                starts, array = resampled.GetExtent()[4::-2], labelmap_image(resampled).array
                box = tuple(slice(start, start + count) for start, count in zip(starts, array.shape, strict=True))
                labels[box][array > 0] = kind.label
        return labels

    def _replace(self, name: str, title: str, colour: tuple[float, ...], findings: Sequence[Finding]) -> None:
        segmentation = self.node.GetSegmentation()
        if not segmentation.GetSegment(name):
            segmentation.AddEmptySegment(name, title, colour)
        # In a layer of its own it cannot overwrite another segment.
        segmentation.SeparateSegmentLabelmap(name)
        box = enclosing_box(finding.box for finding in findings) if findings else (slice(0, 1),) * 3
        box = widened_box(box, np.ones(3, int), self.grid.shape)
        labelmap = slicer.vtkOrientedImageData()
        labelmap.SetImageToWorldMatrix(ijk_to_ras(self.grid))
        fill(labelmap, covered(findings, box).view(np.uint8), tuple(part.start for part in box))
        slicer.vtkSlicerSegmentationsModuleLogic.SetBinaryLabelmapToSegment(labelmap, self.node, name)
