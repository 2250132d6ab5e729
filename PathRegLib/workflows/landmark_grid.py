"""Artificial landmarks, evenly spaced inside a mask."""

from collections.abc import Sequence

from PathRegLib.errors import InputError
from PathRegLib.geometry.landmarks import Landmarks
from PathRegLib.geometry.lattice import lattice_inside
from PathRegLib.io.labels import read_labels
from PathRegLib.io.landmarks.reading import MOST_LANDMARKS
from PathRegLib.io.scan import ScanSource
from PathRegLib.workflows.limits import check_size


def landmark_grid(
    mask: ScanSource, *, step: float = 20.0, label: int | None = None, spacing: Sequence[float] | None = None
) -> Landmarks:
    """Points `step` mm apart in the voxels of this `label`, or of any. `spacing` is a 2D picture's pixel size."""
    check_size("step", step)
    labels = read_labels(mask, "mask", spacing)
    inside = labels.mask(None if label is None else [one for one in labels.labels if one.value == label])
    if not inside.array.any():
        raise InputError(f"{labels.name} has no voxel {'marked' if label is None else f'of label {label}'}.")
    too_fine = f"A step of {step:g} mm gives too many points in {labels.name}; the limit is {MOST_LANDMARKS:,}."
    try:
        points = lattice_inside(inside, step)
    except OverflowError as error:
        raise InputError(too_fine) from error
    if len(points) > MOST_LANDMARKS:
        raise InputError(too_fine)
    if not len(points):
        raise InputError(f"No point of a {step:g} mm grid lies in {labels.name}; choose a smaller step.")
    return Landmarks(points, tuple(f"G-{number}" for number in range(1, len(points) + 1)), "the landmark grid")
