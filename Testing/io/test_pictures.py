import numpy as np
import pytest
from PIL import Image as pillow

from PathRegLib.errors import InputError
from PathRegLib.io.scan import read_mask, read_scan

RAMP = np.add.outer(np.arange(24) * 3, np.arange(40) * 4).astype(np.uint8)


@pytest.mark.parametrize(
    "name, mode",
    [("a.png", mode) for mode in ("L", "LA", "P", "RGB", "RGBA")]
    + [("a.JPG", "RGB"), ("a.Tif", "L"), ("a.bmp", "RGB")],
)
def test_a_picture_is_one_grey_slice(tmp_path, name, mode):
    pillow.fromarray(RAMP).convert(mode).save(tmp_path / name, quality=100)
    image = read_scan(tmp_path / name, spacing=(0.011, 0.004)).image
    np.testing.assert_allclose(image.array[0], RAMP, atol=1.01)
    np.testing.assert_allclose(image.grid.to_points((0, 10, 20)), (0.22, 0.04, 0))


@pytest.mark.parametrize("name, pixel_type", [("a.png", "u2"), ("a.tiff", "u2"), ("a.tiff", ">u2"), ("a.tiff", "f4")])
def test_deep_pictures_keep_their_values(tmp_path, name, pixel_type):
    pillow.fromarray((RAMP * 250.0).astype(pixel_type)).save(tmp_path / name)
    image = read_scan(tmp_path / name, spacing=[0.5]).image
    np.testing.assert_array_equal(image.array[0], RAMP * 250.0)
    assert image.grid.voxel_size == pytest.approx(0.25)


def test_transparent_pixels_hold_no_data(tmp_path):
    pillow.fromarray(np.dstack([RAMP, RAMP, RAMP, (RAMP > 50) * np.uint8(255)])).save(tmp_path / "a.png")
    np.testing.assert_array_equal(np.isnan(read_scan(tmp_path / "a.png", spacing=[1]).image.array[0]), RAMP <= 50)
    np.testing.assert_array_equal(read_mask(tmp_path / "a.png", "mask", [1]).array[0], RAMP > 50)


@pytest.mark.parametrize("spacing", [None, (), (0, 1), (1, -1), (np.nan,), (np.inf, 1), (1, 1, 1), ("wide",)])
def test_a_picture_needs_a_real_spacing(tmp_path, spacing):
    pillow.fromarray(RAMP).save(tmp_path / "a.png")
    with pytest.raises(InputError, match=r"a\.png .*spacing"):
        read_scan(tmp_path / "a.png", spacing=spacing)


@pytest.mark.parametrize("name", ["a.png", "a.jpg", "a.tif", "a.bmp"])
def test_a_picture_cut_short_is_refused_without_noise(tmp_path, name, capfd):
    path = tmp_path / name
    pillow.fromarray(RAMP).save(path, compression="tiff_lzw")
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 2 // 3])
    with pytest.raises(InputError, match="cut short"):
        read_scan(path, spacing=[1])
    assert capfd.readouterr() == ("", "")


def test_a_stack_of_pages_is_refused(tmp_path):
    page = pillow.fromarray(RAMP)
    page.save(tmp_path / "a.tif", save_all=True, append_images=[page, page])
    with pytest.raises(InputError, match="3 pages"):
        read_scan(tmp_path / "a.tif", spacing=[1])
