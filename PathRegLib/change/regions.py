"""Findings' masks seen through a common box."""

from collections.abc import Iterable

import numpy as np

from PathRegLib.change.findings import Finding
from PathRegLib.geometry.grid import Box


def enclosing_box(boxes: Iterable[Box]) -> Box:
    """There must be at least one box."""
    axes = zip(*boxes, strict=True)
    return tuple(slice(min(part.start for part in parts), max(part.stop for part in parts)) for parts in axes)


def covered(findings: Iterable[Finding], box: Box) -> np.ndarray:
    """The voxels of a box that belong to any of these findings."""
    mask = np.zeros([part.stop - part.start for part in box], bool)
    for finding in findings:
        if shared := _shared(box, finding.box):
            mask[within(box, shared)] |= finding.mask[within(finding.box, shared)]
    return mask


def overlap(finding: Finding, box: Box, mask: np.ndarray) -> int:
    """How many of the finding's voxels lie in a mask of this box."""
    shared = _shared(box, finding.box)
    return int((mask[within(box, shared)] & finding.mask[within(finding.box, shared)]).sum()) if shared else 0


def holds(finding: Finding, index: Iterable[int]) -> bool:
    return bool(covered([finding], tuple(slice(position, position + 1) for position in index)).any())


def label_array(findings: Iterable[Finding], shape: tuple[int, ...]) -> np.ndarray:
    """Each finding's voxels hold its kind's label; the rest are 0. Where two overlap, the earlier one wins."""
    labels = np.zeros(shape, np.uint8)
    for finding in reversed(list(findings)):
        labels[finding.box][finding.mask] = finding.kind.label
    return labels


def _shared(first: Box, second: Box) -> Box:
    """Empty if they share no voxel."""
    box = tuple(slice(max(a.start, b.start), min(a.stop, b.stop)) for a, b in zip(first, second, strict=True))
    return box if all(part.start < part.stop for part in box) else ()


def within(outer: Box, inner: Box) -> Box:
    """The inner box in the outer one's indices."""
    return tuple(slice(b.start - a.start, b.stop - a.start) for a, b in zip(outer, inner, strict=True))
