"""One finding: baseline, follow-up and difference side by side, and where on the slice they lie."""

from dataclasses import dataclass

import numpy as np

from PathRegLib.change.findings import Finding
from PathRegLib.geometry.grid import Box
from PathRegLib.report.pictures import Picture, outline_path
from PathRegLib.report.planes import Plane
from PathRegLib.report.subject import Subject
from PathRegLib.report.windows import Window, thinning

_PIXELS = 256
_CONTEXT = 2.5  # field of view, in widths of the finding
_LEAST_FIELD = 0.28  # of the slice
_WINDOW_CONTRASTS = 4  # black and white lie at most this many times the finding's contrast from it
_LEAST_WINDOW = 0.15  # of the whole scan's window


@dataclass(frozen=True)
class Closeup:
    finding: Finding
    caption: str
    panels: tuple[Picture, ...]
    locator: Picture


def draw_closeup(subject: Subject, finding: Finding, plane: Plane, whole: Window) -> Closeup:
    """Show the slice where the finding is largest. `whole` is the follow-up's overall window."""
    index, mask = _largest_section(finding, plane)
    field = _field_around(mask, plane.spacing)
    images = subject.baseline_warped, subject.followup, subject.difference
    baseline, followup, difference = (plane.cut(image.array, index)[field] for image in images)

    inside = mask[field] & np.isfinite(followup + difference)
    change = float(difference[inside].mean()) if inside.any() else 0.0
    level = float(followup[inside].mean()) - change / 2 if inside.any() else whole.low + whole.width / 2
    reach = max(_WINDOW_CONTRASTS * abs(change), _LEAST_WINDOW * whole.width / 2)
    # The window narrows for a faint finding, such as soft tissue on CT, and widens for one brighter than all else.
    window = Window(
        min(max(whole.low, level - reach), level - 0.6 * abs(change)),
        max(min(whole.high, level + reach), level + 0.9 * abs(change)),
    )
    sample = thinning(baseline)
    greys = {
        "Baseline": window.for_baseline(baseline[sample], followup[sample], difference[sample]).greys(baseline),
        "Follow-up": window.greys(followup),
        "Difference": Window(-window.width / 2, window.width / 2).greys(np.nan_to_num(difference)),
    }
    outline, letters = outline_path(mask[field]), plane.side_letters
    panels = [Picture.of(pixels, plane.spacing, _PIXELS, name, letters, outline) for name, pixels in greys.items()]

    rows, columns = field
    frame = f"M{columns.start} {rows.start}H{columns.stop}V{rows.stop}H{columns.start}Z"
    overview = whole.greys(plane.cut(subject.followup.array, index))
    locator = Picture.of(overview, plane.spacing, _PIXELS, "Location", letters, frame)
    return Closeup(finding, plane.caption(index), tuple(panels), locator)


def _largest_section(finding: Finding, plane: Plane) -> tuple[int, np.ndarray]:
    """The slice's index, and the finding's mask on the whole of that slice."""
    across = plane.across
    offset = int(finding.mask.sum(axis=plane.axes).argmax())
    slab = np.zeros([1 if axis == across else count for axis, count in enumerate(plane.grid.shape)], bool)
    section = tuple(slice(None) if axis == across else part for axis, part in enumerate(finding.box))
    slab[section] = finding.mask.take([offset], across)
    return range(plane.grid.shape[across])[finding.box[across]][offset], plane.cut(slab, 0)


def _field_around(mask: np.ndarray, spacing: np.ndarray) -> Box:
    """A box around a 2D mask, square in millimetres as far as the slice allows."""
    hits = [np.flatnonzero(mask.any(axis=other)) for other in (1, 0)]
    first, last = np.array([(hit[0], hit[-1] + 1) if hit.size else (0, 1) for hit in hits]).T
    side = max(_CONTEXT * ((last - first) * spacing).max(), _LEAST_FIELD * (spacing * mask.shape).max())
    counts = np.minimum(np.ceil(side / spacing).astype(int), mask.shape)
    starts = np.clip((first + last - counts) // 2, 0, mask.shape - counts)
    return tuple(slice(start, start + count) for start, count in zip(starts.tolist(), counts.tolist(), strict=True))
