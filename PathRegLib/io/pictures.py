"""2D pictures, whose pixel size comes from the user."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from PathRegLib.geometry.grid import Grid
from PathRegLib.geometry.image import Image
from PathRegLib.io.quiet import quiet_decoders
from PathRegLib.io.voxels import DAMAGED, Unusable, Voxels, check_size

PICTURE_SUFFIXES = (".png", ".jpg", ".jpeg", ".tif", ".tiff", ".bmp")


def read_picture(path: Path, spacing: Sequence[float] | None) -> Voxels:
    """Colour becomes luminance, and fully transparent pixels hold no data."""
    from PIL import Image as pillow

    across, down = _checked_spacing(spacing)
    with path.open("rb") as file, quiet_decoders():
        try:
            picture = pillow.open(file, formats=("PNG", "JPEG", "TIFF", "BMP"))
            check_size(picture.size)
            page_count = getattr(picture, "n_frames", 1)
            if page_count > 1 and picture.format != "MPO":  # A camera's JPEG may carry its own preview.
                raise Unusable(f"has {page_count} pages; save a stack as NRRD or NIfTI, with its spacing")
            is_grey = picture.mode.startswith(("I", "F")) or picture.mode == "L"
            array = np.array(picture if is_grey else picture.convert("RGBA").convert("F"), np.float32, order="C")
            if not is_grey and picture.has_transparency_data:
                array[np.asarray(picture.convert("RGBA").getchannel("A")) == 0] = np.nan
        except pillow.DecompressionBombError as error:
            raise Unusable("has too many pixels for a picture; crop or downsample it") from error
        except (OSError, SyntaxError, ValueError) as error:
            raise Unusable(f"{DAMAGED}, or is not a picture") from error
    return Voxels(Image(array[None], Grid.axial((1, *array.shape), (min(across, down), down, across))), {})


def _checked_spacing(spacing: Sequence[float] | None) -> tuple[float, float]:
    if spacing is None:
        raise Unusable("is a picture, so give its pixel size in mm with --spacing X Y (in Python, spacing=(x, y))")
    try:
        sizes = np.array(spacing, dtype=np.float64).ravel()
    except (TypeError, ValueError):
        sizes = np.empty(0)
    if sizes.size not in (1, 2) or not np.all(np.isfinite(sizes) & (sizes > 0)):
        raise Unusable(f"needs a spacing of one or two positive numbers (x, y in mm), not {spacing}")
    return sizes[0], sizes[-1]
