"""NIfTI files.

ITK's reader turns NaN into 0, which in a CT is water. It also accepts files that are cut short, and refuses
skewed headers and mixed-case extensions.
"""

import gzip
import zlib
from pathlib import Path

import numpy as np

from PathRegLib.geometry.grid import Grid
from PathRegLib.geometry.image import Image
from PathRegLib.io.nifti_header import LONGEST_HEADER, header_grid, parse_header
from PathRegLib.io.voxels import DAMAGED, NOT_SCALAR, Unusable, Voxels, check_size

NIFTI_SUFFIXES = (".nii", ".nii.gz")
GZIP_MAGIC = b"\x1f\x8b"
TYPE_BY_CODE = {2: "u1", 4: "i2", 8: "i4", 16: "f4", 64: "f8", 256: "i1", 512: "u2", 768: "u4", 1024: "i8", 1280: "u8"}
VECTOR_AXIS = 4


def read_nifti_grid(path: Path) -> Grid:
    return _read(path, whole=False)[1]


def _read(path: Path, whole: bool) -> tuple[np.void, Grid, bytes]:
    try:
        with path.open("rb") as file:
            is_compressed = file.peek(2).startswith(GZIP_MAGIC)
            header = parse_header((gzip.GzipFile(fileobj=file) if is_compressed else file).read(LONGEST_HEADER))
        grid = header_grid(header, _checked_shape(header))
        content = path.read_bytes() if whole else b""
        return header, grid, gzip.decompress(content) if is_compressed else content
    except (EOFError, gzip.BadGzipFile, zlib.error) as error:
        raise Unusable(DAMAGED) from error


def read_nifti(path: Path) -> Voxels:
    header, grid, content = _read(path, whole=True)
    stored_type = np.dtype(TYPE_BY_CODE[header["datatype"]]).newbyteorder(header.dtype["datatype"].byteorder)
    offset = max(int(header["vox_offset"]), 352)  # Some writers leave it at 0.
    if len(content) < offset + grid.voxel_count * stored_type.itemsize:
        raise Unusable(DAMAGED)
    array = np.frombuffer(content, stored_type, grid.voxel_count, offset).astype(np.float32).reshape(grid.shape)
    slope, intercept = np.nan_to_num(header["rescale"], posinf=0, neginf=0).tolist()
    if slope not in (0, 1):
        array *= slope
    if slope and intercept:
        array += intercept
    return Voxels(Image(array, grid), {})


def _checked_shape(header: np.void) -> list[int]:
    rank, *lengths = header["dim"].tolist()
    size = lengths[:rank] + [1] * (7 - rank)
    if header["datatype"] not in TYPE_BY_CODE or size[VECTOR_AXIS] > 1:
        raise Unusable(NOT_SCALAR)
    check_size(size)
    return size[2::-1]
