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
from PathRegLib.geometry.grid import make_affine
from PathRegLib.geometry.itk import grid_from_itk
from PathRegLib.geometry.transform import Transform
from PathRegLib.io.foreign_transforms import AS_FIELD, refuse_foreign
from PathRegLib.io.nifti import NIFTI_SUFFIXES, NOT_A_FIELD, read_nifti_field
from PathRegLib.io.quiet import quiet_decoders
from PathRegLib.io.scan import refusing_as
from PathRegLib.io.transforms import read_itk_transform
from PathRegLib.io.volumes import IMAGE_IO_BY_SUFFIX
from PathRegLib.io.voxels import Unusable

TransformSource: TypeAlias = str | os.PathLike[str] | sitk.Transform | sitk.Image | Transform

_TRANSFORM_SUFFIXES = (".h5", ".hdf5", ".tfm", ".txt", ".mat")
_FIELD_SUFFIXES = (*NIFTI_SUFFIXES, *IMAGE_IO_BY_SUFFIX)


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

    def linear(self) -> np.ndarray | None:
        """As a 4 x 4 matrix, or None if it bends."""
        if not self.transform.IsLinear():
            return None
        origin, *tips = self.map_points(np.eye(4, 3, -1))
        return make_affine(np.transpose(tips - origin), origin)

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
    if not isinstance(source, str | os.PathLike | sitk.Transform | sitk.Image):
        raise InputError(f"The transform must be a path, a transform or a field image, not {type(source).__name__}.")
    with refusing_as(transform_name(source)):
        return _checked(source if isinstance(source, sitk.Transform | sitk.Image) else _read(Path(source)))


def transform_name(source: TransformSource) -> str:
    """For the start of an error message."""
    return os.fspath(source) if isinstance(source, str | os.PathLike) else "The transform"


def _read(path: Path) -> sitk.Transform | sitk.Image:
    if path.is_dir():
        raise Unusable("is a folder; give the transform's own file, such as transform.h5")
    refuse_foreign(path)
    name = path.name.lower()
    if not name.endswith(_TRANSFORM_SUFFIXES + _FIELD_SUFFIXES):
        raise Unusable(
            f"is neither an ITK transform ({', '.join(_TRANSFORM_SUFFIXES)}) "
            f"nor a displacement field ({', '.join(_FIELD_SUFFIXES)})"
        )
    if name.endswith(NIFTI_SUFFIXES):
        return read_nifti_field(path)
    try:
        with quiet_decoders():
            return sitk.ReadImage(str(path)) if name.endswith(_FIELD_SUFFIXES) else read_itk_transform(path)
    except RuntimeError as error:
        if "Could not create an instance of" in str(error):
            raise Unusable(f"holds a kind of transform that SimpleITK lacks; {AS_FIELD}") from error
        raise Unusable("is damaged, or is not an ITK transform or displacement field") from error


def _checked(content: sitk.Transform | sitk.Image) -> ItkMap | FieldMap:
    if isinstance(content, sitk.Transform):
        return ItkMap(content)
    components = content.GetNumberOfComponentsPerPixel()
    if components == 2 and content.GetSize()[2:] == (1,):
        if abs(content.GetDirection()[8]) < 1 - 1e-6:
            raise Unusable("holds 2D vectors on a slice that is not axial, so their axes are unknown")
        content = content[:, :, 0]
    if components != content.GetDimension() or "float" not in content.GetPixelIDTypeAsString():
        raise Unusable(NOT_A_FIELD)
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
