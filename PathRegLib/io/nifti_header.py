"""The NIfTI-1 and NIfTI-2 header, and the grid that Slicer takes from it."""

from collections.abc import Sequence

import numpy as np

from PathRegLib.geometry.grid import Grid, make_affine
from PathRegLib.io.voxels import Unusable

LONGEST_HEADER = 540
SCANNER_SPACE = 1
RAS_TO_LPS = np.diag([-1.0, -1.0, 1.0])
MILLIMETRES_BY_UNIT_CODE = {1: 1e3, 3: 1e-3}

# A field's (type, byte offset) in NIfTI-1 and in NIfTI-2.
_FIELDS = {
    "magic": (("S3", 344), ("S3", 4)),
    "dim": (("8i2", 40), ("8i8", 16)),
    "intent_code": (("i2", 68), ("i4", 504)),
    "intent_name": (("S16", 328), ("S16", 508)),
    "datatype": (("i2", 70), ("i2", 12)),
    "pixdim": (("8f4", 76), ("8f8", 104)),
    "vox_offset": (("f4", 108), ("i8", 168)),
    "rescale": (("2f4", 112), ("2f8", 176)),
    "units": (("u1", 123), ("i4", 500)),
    "qform_code": (("i2", 252), ("i4", 344)),
    "sform_code": (("i2", 254), ("i4", 348)),
    "quaternion": (("3f4", 256), ("3f8", 352)),
    "qoffset": (("3f4", 268), ("3f8", 376)),
    "sform": (("(3,4)f4", 280), ("(3,4)f8", 400)),
}


def parse_header(start: bytes) -> np.void:
    """The fields above from the first bytes of a file, in the file's byte order."""
    for version, (length, magic) in enumerate([(348, b"n+1"), (LONGEST_HEADER, b"n+2")]):
        layout = np.dtype({name: places[version] for name, places in _FIELDS.items()})  # type: ignore[call-overload]
        for order in "<>":
            if len(start) >= length and np.frombuffer(start, order + "i4", 1)[0] == length:
                header = np.frombuffer(start, layout.newbyteorder(order), 1)[0]
                if header["magic"] == magic and 1 <= header["dim"][0] <= 7:
                    return header
    raise Unusable("does not start with a whole NIfTI header")


def header_grid(header: np.void, shape: Sequence[int]) -> Grid:
    """ITK's choice between sform and qform. Where ITK would refuse a skewed sform, that sform as it stands."""
    spacing = header["pixdim"][1:4].astype(np.float64)
    spacing = np.where(np.isfinite(spacing) & (spacing != 0), spacing, 1)  # In ITK, a negative one flips its axis.
    sform = RAS_TO_LPS @ header["sform"]
    if shape[0] == 1 and not sform[:, 2].any():
        sform[:, 2] = np.cross(sform[:, 0], sform[:, 1])
    cosines = sform[:, :3] / np.linalg.norm(sform[:, :3], axis=0)
    is_orthogonal = np.allclose(cosines @ cosines.T, np.eye(3), rtol=0, atol=1e-4)

    if header["qform_code"] > 0 and not (header["sform_code"] == SCANNER_SPACE and is_orthogonal):
        axes, origin = RAS_TO_LPS @ _qform_cosines(header) * spacing, RAS_TO_LPS @ header["qoffset"]
    elif header["sform_code"] > 0:
        axes, origin = cosines * spacing if is_orthogonal else sform[:, :3], sform[:, 3]
    else:
        axes, origin = np.diag(spacing), np.zeros(3)
    unit = MILLIMETRES_BY_UNIT_CODE.get(int(header["units"]) & 7, 1.0)
    return Grid(tuple(shape), make_affine(axes[:, ::-1] * unit, origin * unit))


def _qform_cosines(header: np.void) -> np.ndarray:
    vector = header["quaternion"].astype(np.float64)
    squared_scalar = 1 - vector @ vector
    if squared_scalar < 1e-7:  # A half turn, up to the rounding of the stored part.
        vector, squared_scalar = vector / np.linalg.norm(vector), 0.0
    cross = np.cross(np.eye(3), vector)
    rotation = np.eye(3) + 2 * np.sqrt(squared_scalar) * cross + 2 * cross @ cross
    return rotation * (1, 1, -1 if header["pixdim"][0] < 0 else 1)
