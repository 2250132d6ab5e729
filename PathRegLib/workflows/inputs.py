"""Reading the scans and masks of a job."""

import importlib
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import accumulate

import numpy as np

from PathRegLib.errors import InputError
from PathRegLib.geometry.image import Image
from PathRegLib.io.scan import Scan, ScanSource, read_mask, read_scan

_LEAST_VOXELS_ACROSS = 8


@dataclass(frozen=True)
class Source:
    """`role` names a scan that has no path."""

    role: str
    scan: ScanSource
    mask: ScanSource | None


@dataclass(frozen=True, eq=False)
class Input:
    scan: Scan
    mask: Image | None


def read_inputs(fixed: Source, moving: Source, spacing: Sequence[float] | None) -> tuple[Input, Input]:
    with ThreadPoolExecutor(2) as pool:
        reads = [pool.submit(_read, source, spacing) for source in (fixed, moving)]
        importlib.import_module("torch")  # takes longer than reading, and leaves a core free
        first, second = (read.result() for read in reads)
    if first.scan.image.grid.is_2d != second.scan.image.grid.is_2d:
        raise InputError(f"{first.scan.name} and {second.scan.name} must both be volumes, or both be single slices.")
    return first, second


def _read(source: Source, spacing: Sequence[float] | None) -> Input:
    scan = read_scan(source.scan, source.role, spacing)
    if sorted(scan.image.grid.shape)[1] < _LEAST_VOXELS_ACROSS:
        raise InputError(f"{scan.name} is too small: a slice needs {_LEAST_VOXELS_ACROSS} voxels in each direction.")
    if not _has_enough_data(scan.image.array):
        raise InputError(f"{scan.name} holds almost no data: nearly every voxel is NaN or padding.")
    if source.mask is None:
        return Input(scan, None)
    mask = read_mask(source.mask, f"{source.role} mask", spacing)
    marked = np.flatnonzero(mask.array)
    indices = np.transpose(np.unravel_index(marked[:: len(marked) // 10_000 + 1], mask.grid.shape))
    covers_centre = _is_marked(mask, scan.image.grid.centre)  # one mask voxel may be larger than the scan
    if not (covers_centre or scan.image.grid.contains(mask.grid.to_points(indices)).any()):
        raise InputError(f"The {source.role} mask lies outside {scan.name}.")
    return Input(scan, mask)


def _has_enough_data(array: np.ndarray) -> bool:
    counts = accumulate(np.count_nonzero(~np.isnan(plane)) for plane in array)
    return any(count >= _LEAST_VOXELS_ACROSS**2 for count in counts)


def _is_marked(mask: Image, point: np.ndarray) -> bool:
    return bool(
        mask.grid.contains(point) and mask.array[tuple(np.floor(mask.grid.to_indices(point) + 0.5).astype(int))]
    )
