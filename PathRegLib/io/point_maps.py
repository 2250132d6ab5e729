"""Any tool's transform, as far as ITK reads it, as a map of points."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TypeAlias

import numpy as np
import SimpleITK as sitk
from numpy.typing import ArrayLike

from PathRegLib.errors import InputError
from PathRegLib.geometry.itk import grid_from_itk
from PathRegLib.geometry.transform import Transform
from PathRegLib.io.nifti import NIFTI_SUFFIXES
from PathRegLib.io.quiet import quiet_decoders
from PathRegLib.io.transforms import read_itk_transform
from PathRegLib.io.volumes import IMAGE_IO_BY_SUFFIX

TransformSource: TypeAlias = str | os.PathLike[str] | sitk.Transform | sitk.Image | Transform

_TRANSFORM_SUFFIXES = (".h5", ".hdf5", ".tfm", ".txt", ".mat", ".xfm")
_FIELD_SUFFIXES = (*NIFTI_SUFFIXES, *IMAGE_IO_BY_SUFFIX)
_AS_FIELD = "convert it to a displacement field"


@dataclass(frozen=True, eq=False)
class ItkMap:
    """A 2D transform works on L and P, and leaves S as it is."""

    transform: sitk.Transform

    @property
    def rank(self) -> int:
        return self.transform.GetDimension()

    def map_points(self, points: ArrayLike) -> np.ndarray:
        mapped, rank = np.array(points, dtype=np.float64), self.rank
        mapped[:, :rank] = [self.transform.TransformPoint(point) for point in mapped[:, :rank].tolist()]
        return mapped

    def covers(self, points: np.ndarray) -> np.ndarray:
        """Whether each point reaches every B-spline and field where it is defined. Elsewhere ITK moves nothing."""
        inside = np.ones(len(points), bool)
        for part in _parts_in_order(self.transform):
            if isinstance(part, sitk.BSplineTransform | sitk.DisplacementFieldTransform):
                inside &= _in_domain(part, points[:, : self.rank])
            points = ItkMap(part).map_points(points)
        return inside


@dataclass(frozen=True, eq=False)
class FieldMap:
    """As ITK's field transform, without the copy in doubles that it needs."""

    field: sitk.Image

    @property
    def rank(self) -> int:
        return self.field.GetDimension()

    def map_points(self, points: ArrayLike) -> np.ndarray:
        mapped, rank, grid = np.array(points, dtype=np.float64), self.rank, grid_from_itk(self.field)
        indices = grid.to_indices(mapped).clip(0, np.array(grid.shape) - 1)[:, ::-1]
        for row in np.flatnonzero(self.covers(mapped)):
            mapped[row, :rank] += self.field.EvaluateAtContinuousIndex(indices[row, :rank].tolist())
        return mapped

    def covers(self, points: np.ndarray) -> np.ndarray:
        return grid_from_itk(self.field).contains(points * (1, 1, self.rank == 3))


def read_point_map(source: TransformSource) -> ItkMap | FieldMap:
    """An ITK transform, or an image of displacements in LPS mm, from a file or from memory."""
    if isinstance(source, Transform):
        return ItkMap(source.to_sitk())
    if isinstance(source, sitk.Transform | sitk.Image):
        return _checked(source, "The transform")
    if not isinstance(source, str | os.PathLike):
        raise InputError(f"The transform must be a path, a transform or a field image, not {type(source).__name__}.")
    path = Path(source)
    try:
        with path.open("rb") as file:
            start = file.read(2000)
        with quiet_decoders():
            return _checked(_read(path, start), str(path))
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror or error}.") from error


def _read(path: Path, start: bytes) -> sitk.Transform | sitk.Image:
    name = path.name.lower()
    if not name.endswith(_TRANSFORM_SUFFIXES + _FIELD_SUFFIXES):
        raise InputError(
            f"{path} is neither an ITK transform ({', '.join(_TRANSFORM_SUFFIXES)}) "
            f"nor a displacement field ({', '.join(_FIELD_SUFFIXES)})."
        )
    if b"(Transform " in start:
        raise InputError(
            f"{path} holds elastix parameters, not an ITK transform; {_AS_FIELD} with transformix -def all."
        )
    try:
        return sitk.ReadImage(str(path)) if name.endswith(_FIELD_SUFFIXES) else read_itk_transform(path)
    except RuntimeError as error:
        if "Could not create an instance of" in str(error):
            raise InputError(f"{path} holds a kind of transform that SimpleITK lacks; {_AS_FIELD}.") from error
        raise InputError(f"{path} is damaged, or is not an ITK transform or displacement field.") from error


def _checked(content: sitk.Transform | sitk.Image, name: str) -> ItkMap | FieldMap:
    if isinstance(content, sitk.Transform):
        return ItkMap(content)
    components = content.GetNumberOfComponentsPerPixel()
    if components == 2 and content.GetSize()[2:] == (1,):
        content = content[:, :, 0]
    if components != content.GetDimension() or "float" not in content.GetPixelIDTypeAsString():
        raise InputError(f"{name} is not an ITK displacement field, which holds a vector in LPS mm at each voxel.")
    return FieldMap(content)


def _parts_in_order(transform: sitk.Transform) -> Iterator[sitk.Transform]:
    transform = transform.Downcast() if type(transform) is sitk.Transform else transform
    if isinstance(transform, sitk.CompositeTransform):
        for number in reversed(range(transform.GetNumberOfTransforms())):
            yield from _parts_in_order(transform.GetNthTransform(number))
    else:
        yield transform


def _in_domain(part: sitk.Transform, points: np.ndarray) -> np.ndarray:
    size, origin, spacing, *direction = np.reshape(part.GetFixedParameters(), (-1, points.shape[1]))
    indices = np.linalg.solve(np.multiply(direction, spacing), (points - origin).T).T
    margin = (part.GetOrder() - 1) / 2 if isinstance(part, sitk.BSplineTransform) else -0.5
    return np.all((indices >= margin) & (indices <= size - 1 - margin), axis=1)
