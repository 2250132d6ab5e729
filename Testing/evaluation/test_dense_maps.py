import numpy as np
import pytest
import SimpleITK as sitk
from numpy.testing import assert_allclose

from PathRegLib.evaluation import dense_maps
from PathRegLib.evaluation.dense_maps import follow
from PathRegLib.geometry.image import Image
from PathRegLib.geometry.itk import place_on_grid
from PathRegLib.geometry.transform import Transform
from Testing.made_geometry import GRIDS, points_of, wavy_transform


@pytest.fixture(params=GRIDS.values(), ids=GRIDS, name="grid")
def awkward_grid(request, monkeypatch):
    monkeypatch.setattr(dense_maps, "_SLAB_VOXELS", 1)  # so that these small grids take two slabs
    return request.param


def test_the_determinant_of_a_field_is_the_analytic_one_and_finds_its_folds(grid):
    """x + a (n.x)² d has the determinant 1 + 2a (n.x)(n.d), and central differences are exact for it."""
    normal, along = grid.direction[:, 1:] @ (0.6, 0.8), grid.direction[:, 1:] @ (1.0, 0.3)
    depth, strength = (points_of(grid) - grid.centre) @ normal, 3 / grid.extent[1]
    field = place_on_grid(sitk.GetImageFromArray(strength * depth[..., None] ** 2 * along, isVector=True), grid)
    determinant, _ = follow(sitk.DisplacementFieldTransform(field), grid, [])
    inner = tuple(slice(1, -1) if count > 1 else slice(None) for count in grid.shape)
    expected = 1 + 2 * strength * depth * (normal @ along)
    assert expected[inner].min() < 0
    assert_allclose(determinant[inner], expected[inner], atol=1e-4)


def test_a_mirror_folds_everywhere(grid):
    mirror = np.eye(4)
    mirror[:3, :3] -= 2 * np.outer(grid.direction[:, 2], grid.direction[:, 2])
    assert follow(Transform(mirror).to_sitk(), grid, [])[0].max() < 0


def test_images_and_labels_are_resampled_as_by_itk(grid):
    transform = (wavy_transform(grid) if not grid.is_2d else Transform()).to_sitk()
    noise = np.random.default_rng(0).random(grid.shape, np.float32)
    images = Image(noise, grid), Image((9 * noise).astype(np.uint8), grid)
    ways = (sitk.sitkLinear, np.nan), (sitk.sitkNearestNeighbor, 0)
    for image, found, way in zip(images, follow(transform, grid, images)[1], ways, strict=True):
        assert_allclose(found, sitk.GetArrayFromImage(sitk.Resample(image.to_sitk(), transform, *way)), atol=1e-4)
