"""Scans, transforms and point lists for PathReg Check, loaded from files as a user's would be."""

import numpy as np
import SimpleITK as sitk
import slicer
from scipy.spatial.transform import Rotation

from PathRegLib.geometry.grid import Grid, make_affine
from PathRegLib.geometry.image import Image
from PathRegLib.geometry.landmarks import other_axes
from PathRegLib.io.point_maps import read_point_map
from PathRegSlicer.scene.volumes import add_volume

TURN = make_affine(Rotation.from_rotvec((12, -20, 31), degrees=True).as_matrix(), (-41, 87, 260))
GRID = Grid.axial((30, 70, 60), (2.5, 1.4, 1.7)).moved(TURN).cropped(np.s_[:, ::-1, :])
KINDS = ("linear", "bspline", "grid", "composite")


def points_in(grid=GRID, count=12, margin=0.15):
    """A negative margin reaches beyond the grid."""
    return grid.to_points(np.random.default_rng(0).uniform(margin, 1 - margin, (count, 3)) * grid.shape - 0.5)


def itk_transform(kind, grid=GRID):
    random, reference = np.random.default_rng(1), Image(np.zeros(grid.shape, np.uint8), grid).to_sitk()
    linear = sitk.Euler3DTransform(grid.centre.tolist(), 0.05, -0.04, 0.1, (6, -4, 3))
    spline = sitk.BSplineTransformInitializer(reference, (4, 4, 4))
    spline.SetParameters(random.uniform(-6, 6, spline.GetNumberOfParameters()).tolist())
    coarse = Image(np.zeros((8, 9, 10), np.uint8), grid.resized((8, 9, 10))).to_sitk()
    vectors = sitk.GetImageFromArray(random.uniform(-2, 2, (8, 9, 10, 3)), isVector=True)
    vectors.CopyInformation(coarse)
    parts = {"linear": linear, "bspline": spline, "grid": sitk.DisplacementFieldTransform(vectors)}
    return parts.get(kind) or sitk.CompositeTransform(list(parts.values()))


def load_transform(transform, folder):
    sitk.WriteTransform(transform, str(folder / "loaded.h5"))
    return slicer.modules.transforms.logic().AddTransform(str(folder / "loaded.h5"), slicer.mrmlScene)


def add_points(points_lps, name="Points", labels=None):
    node = slicer.mrmlScene.AddNewNodeByClass("vtkMRMLMarkupsFiducialNode", name)
    node.CreateDefaultDisplayNodes()
    with slicer.util.NodeModify(node):
        for row, point in enumerate(other_axes(points_lps).tolist()):
            node.AddControlPoint(*point, labels[row] if labels else f"P{row + 1}")
    return node


def save(node, path):
    storage = slicer.mrmlScene.AddNewNodeByClass(node.GetDefaultStorageNodeClassName(str(path)))
    storage.SetFileName(str(path))
    assert storage.WriteData(node)
    return path


def add_case(folder, kind="linear", count=12, margin=0.15, miss_mm=0.5):
    """Under the names of `Selection`. The transform aligns the scans, and misses each landmark by about `miss_mm`."""
    transform, fixed = itk_transform(kind), points_in(count=count, margin=margin)
    moving = read_point_map(transform).map_points(fixed) + np.random.default_rng(2).normal(0, miss_mm, (count, 3))
    waves = np.sin(GRID.to_points(np.moveaxis(np.indices(GRID.shape), 0, -1)) / 6).sum(axis=-1)
    scan = Image((400 + 100 * waves).astype(np.float32), GRID)
    aligned = Image.from_sitk(sitk.Resample(scan.to_sitk(), transform))
    return {
        "fixed": add_volume(aligned, "Fixed scan"),
        "moving": add_volume(scan, "Moving scan"),
        "transform": load_transform(transform, folder),
        "fixed_points": add_points(fixed, "Secret fixed"),
        "moving_points": add_points(moving, "Secret moving"),
    }
