"""Transforms as ITK files.

HDF5 works on a temporary copy: it wants file locks that network drives may lack, takes fewer kinds of path than
Python does, and does not say why a write failed.
"""

import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

import SimpleITK as sitk

from PathRegLib.geometry.transform import Transform


def write_transform(path: Path, transform: Transform) -> None:
    with TemporaryDirectory() as scratch:
        copy = Path(scratch, "transform" + path.suffix)
        try:
            sitk.WriteTransform(transform.to_sitk(), str(copy))
        except RuntimeError as error:
            raise OSError("the transform could not be written to the temporary folder") from error
        shutil.copyfile(copy, path)


def read_itk_transform(path: Path) -> sitk.Transform:
    """Of any kind that SimpleITK knows; it raises RuntimeError for other files."""
    with TemporaryDirectory() as scratch:
        return sitk.ReadTransform(str(shutil.copyfile(path, Path(scratch, "transform" + path.suffix.lower()))))


def read_transform(path: Path) -> Transform:
    try:
        return Transform.from_sitk(read_itk_transform(path))
    except RuntimeError as error:
        raise ValueError("it is not an ITK transform") from error
