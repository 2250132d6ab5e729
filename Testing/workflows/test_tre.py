import csv
import json

import numpy as np
import pytest
import SimpleITK as sitk

from PathRegLib import InputError, Landmarks, fit_landmarks, landmark_grid, load_result, read_landmarks, tre
from PathRegLib.cli.main import main
from PathRegLib.geometry.image import Image
from PathRegLib.geometry.point_fits import fit_points
from PathRegLib.geometry.transform import Transform
from Testing.made_geometry import GRIDS, points_of, points_within, turn, wavy_transform
from Testing.made_landmarks import scattered, write_table
from Testing.test_imports import run_python

GRID = GRIDS["flipped"]
MOTION = Transform(turn((5, -8, 12), shift=(14, -9, 20)))


def mapped(transform, points):
    return np.array([transform.TransformPoint(point) for point in points.tolist()])


def field_of(transform, reference, kind=sitk.sitkVectorFloat32):
    geometry = reference.GetSize(), reference.GetOrigin(), reference.GetSpacing(), reference.GetDirection()
    return sitk.TransformToDisplacementField(transform, kind, *geometry)


def reference_of(grid):
    return Image(np.zeros(grid.shape, np.uint8), grid).to_sitk()


def as_transform(field):
    return sitk.DisplacementFieldTransform(sitk.Cast(field, sitk.sitkVectorFloat64))


@pytest.mark.parametrize("name", ["t.h5", "t.tfm", "t.txt", "t.mat", "field.h5", "t.nii.gz", "t.nrrd", "t.mha"])
def test_errors_are_those_of_simpleitks_mapping_inside_and_outside_the_field(tmp_path, name):
    path, transform = str(tmp_path / name), (MOTION if name == "t.mat" else wavy_transform(GRID)).to_sitk()
    field = field_of(transform, reference_of(GRID))
    if name.endswith((".gz", ".nrrd", ".mha")):
        sitk.WriteImage(field, path)
        transform = as_transform(sitk.ReadImage(path))
    else:
        transform = sitk.CompositeTransform([MOTION.to_sitk(), as_transform(field)]) if "field" in name else transform
        sitk.WriteTransform(transform, path)
    fixed = np.r_[points_within(GRID), [GRID.centre + 500]]
    moving = fixed + np.random.default_rng(0).normal(size=fixed.shape)
    errors = tre(path, fixed, moving, axes="lps").tre
    assert np.allclose(errors.after_mm, np.linalg.norm(mapped(transform, fixed) - moving, axis=1), rtol=0, atol=1e-6)
    assert errors.outside.tolist() == [False] * 200 + [name != "t.mat"]
    assert name == "t.mat" or "Outside the field, but counted: '201'" in " ".join(errors.notes)


def test_a_2d_transform_or_field_maps_picture_points():
    transform, picture = sitk.Euler2DTransform((20, 30), 0.2, (3, -1)), sitk.Image(40, 50, sitk.sitkUInt8)
    picture.SetDirection((0, -1, 1, 0))
    fixed = np.array([[-10.0, 5], [-30.5, 20], [-7, 33]])
    for source in (transform, field_of(transform, picture)):
        assert tre(source, fixed, mapped(transform, fixed), axes="lps").tre.after.max_mm < 1e-5
        with pytest.raises(InputError, match="is 2D"):
            tre(source, scattered(), scattered(), axes="lps")


def test_two_coordinates_are_refused_beside_anything_that_has_a_third():
    points = scattered()
    with pytest.raises(InputError, match=r"fixed landmarks has two coordinates .* the transform leaves"):
        tre(MOTION, points[:, :2], points[:, :2], axes="lps")
    with pytest.raises(InputError, match=r"moving landmarks has two coordinates .* the other list leaves"):
        fit_landmarks(points, points[:, :2], axes="lps")
    flat = fit_landmarks(points[:, :2], points[:, :2] + 4, axes="lps").transform
    assert tre(flat, points[:, :2], points[:, :2] + 4, axes="lps").tre.after.max_mm < 1e-9


@pytest.mark.parametrize("kind", ["rigid", "affine"])
def test_a_fit_that_absorbs_flipped_axes_says_so(kind):
    moving = MOTION.map_points(scattered())
    assert not fit_landmarks(scattered(), moving, axes="lps", transform=kind).run.notes
    assert "RAS and LPS" in fit_landmarks(scattered(), moving * (-1, -1, 1), axes="lps", transform=kind).run.notes[0]


def test_the_figures_and_the_tolerance(tmp_path):
    fixed = scattered(4)
    moving = fixed + np.outer([0, 2, 3, 11], (1, 0, 0))
    tre(sitk.TranslationTransform(3, (2, 0, 0)), fixed, moving, axes="lps").save(tmp_path)
    record = json.loads((tmp_path / "result.json").read_text())["tre"]
    figures = [record[f"{name}_mm"] for name in ("mean", "median", "p95", "max")]
    assert figures == pytest.approx([3, 1.5, 7.95, 9]) and record["before"]["mean_mm"] == pytest.approx(4)
    assert record["improved_fraction"] == 0.75
    assert record["tg132"] == {"tolerance_mm": 2, "met": False, "within_fraction": 0.75}
    with_image = tre(MOTION, fixed, moving, axes="lps", fixed_image=reference_of(GRID)).tre
    assert with_image.tolerance_mm == pytest.approx(2.5) and with_image.outside.all()


@pytest.mark.parametrize(
    ("mistake", "hint"),
    [
        (lambda a, b: (a, b), None),
        (lambda a, b: (a, b + 15), None),
        (lambda a, b: (b, a), "With the transform's direction reversed"),
        (lambda a, b: (a * (-1, -1, 1), b * (-1, -1, 1)), "flipped in both lists, "),
        (lambda a, b: (a, b * (-1, -1, 1)), "flipped in the moving list, "),
        (lambda a, b: (b * (-1, -1, 1), a), "flipped in the fixed list and the transform's direction"),
    ],
)
def test_a_mix_up_that_explains_the_error_is_named(mistake, hint):
    fixed = scattered()
    moving = MOTION.map_points(fixed) + np.random.default_rng(0).normal(size=fixed.shape)
    hints = tre(MOTION, *mistake(fixed, moving), axes="lps").tre.hints
    assert [hint in text for text in hints] == [True] * bool(hint)


def test_the_folder_loads_back_and_names_stay_text(tmp_path):
    names = ("=1+1", "<script>a</script>", 'Ü, "b"')
    result = tre(MOTION, Landmarks(scattered(3), names), Landmarks(scattered(3, 1), names))
    result.save(tmp_path / "a")
    loaded = load_result(tmp_path / "a")
    assert loaded.tre.pairs.names == names and loaded.tre.after == result.tre.after
    loaded.save(tmp_path / "b")
    assert (tmp_path / "a/report.html").read_bytes() == (tmp_path / "b/report.html").read_bytes()
    with (tmp_path / "a/landmarks.csv").open(encoding="utf-8", newline="") as file:
        assert [row["name"] for row in csv.DictReader(file)] == ["'=1+1", *names[1:]]
    page = (tmp_path / "a/report.html").read_text(encoding="utf-8")
    assert "<script" not in page and "&lt;script&gt;a" in page and page.count("<svg") == 2


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("t.h5", None, "cannot be read"),
        ("t.h5", "text", "is damaged"),
        ("t.nii.gz", "", "whole NIfTI header"),
        ("t.npy", "", "is neither"),
        ("t.txt", '(Transform "EulerTransform")', "transformix"),
        ("t.nrrd", sitk.Image(4, 4, 4, sitk.sitkFloat32), "not an ITK displacement field"),
        ("t.nrrd", sitk.GetImageFromArray(np.full((4, 4, 4, 3), np.nan)), "no finite displacement at '1'"),
    ],
)
def test_a_bad_transform_gets_one_sentence_and_no_folder(tmp_path, capfd, name, content, cause):
    if isinstance(content, str):
        (tmp_path / name).write_text(content)
    elif content is not None:
        sitk.WriteImage(content, str(tmp_path / name))
    points = write_table(tmp_path / "p.csv", [[1, 1, 1]])
    assert main(["tre", str(tmp_path / name), "--fixed", points, "--moving", points, "-o", str(tmp_path / "out")]) == 2
    (line,) = capfd.readouterr().err.splitlines()
    assert name in line and cause in line and not (tmp_path / "out").exists()


def test_a_check_never_replaces_the_result_it_checks(tmp_path):
    fit_landmarks(scattered(), scattered(), axes="lps").save(tmp_path)
    with pytest.raises(InputError, match="holds the result of fit-landmarks"):
        tre(tmp_path / "transform.h5", scattered(), scattered(), axes="lps").save(tmp_path)
    assert load_result(tmp_path).transform


def test_the_command_imports_neither_torch_nor_scipy(tmp_path):
    sitk.WriteTransform(wavy_transform(GRID).to_sitk(), str(tmp_path / "t.h5"))
    sitk.WriteImage(reference_of(GRID), image := str(tmp_path / "scan.nii.gz"))
    points = write_table(tmp_path / "p.csv", [[1, 2, 3]], "i,j,k")
    script = (
        "import sys; from PathRegLib.cli.main import main; assert main(sys.argv[1:]) == 0;"
        "assert not {'torch', 'scipy', 'PIL', 'pydicom'} & set(sys.modules)"
    )
    options = ["--fixed", points, "--moving", points, "--fixed-image", image, "--moving-image", image]
    run_python(script, "tre", tmp_path / "t.h5", *options, "-o", tmp_path / "out")
    assert np.allclose(load_result(tmp_path / "out").tre.pairs.fixed, GRID.to_points([3, 2, 1]), atol=1e-3)


@pytest.mark.parametrize("kind", ["rigid", "affine", "thin-plate"])
@pytest.mark.parametrize("shape", ["flipped", "2d", "microscopic", None])
def test_a_fit_is_saved_as_simpleitk_reads_it(tmp_path, kind, shape):
    grid = GRIDS[shape or "oblique"]
    fixed, probes, voxel = points_within(grid, 14), points_within(grid, 50, 1), grid.spacing.min()
    if grid.is_2d:
        fixed, probes = (grid.to_points(grid.to_indices(points) * (0, 1, 1)) for points in (fixed, probes))
    moving = wavy_transform(grid, strength=0.1).map_points(fixed)
    result = fit_landmarks(fixed, moving, transform=kind, axes="lps", fixed_image=shape and reference_of(grid))
    result.save(tmp_path)
    written, exact = sitk.ReadTransform(str(tmp_path / "transform.h5")), fit_points(result.tre.pairs, kind)
    assert np.allclose(mapped(written, fixed), exact.map_points(fixed), rtol=0, atol=1e-4 * voxel)
    assert np.allclose(mapped(written, probes), exact.map_points(probes), rtol=0, atol=0.05 * voxel)
    loaded = load_result(tmp_path).tre
    assert not loaded.independent and loaded.left_out_mm.mean() > loaded.after.mean_mm


def test_a_grid_fills_one_label_evenly(tmp_path):
    radii = np.linalg.norm(points_of(GRID) - GRID.centre, axis=-1)
    labels = Image(np.where(radii < 9, 5, 1).astype(np.uint8), GRID).to_sitk()
    sitk.WriteImage(labels, path := str(tmp_path / "labels.nrrd"))
    assert main(["landmark-grid", path, "--step", "3", "--label", "5", "-o", str(tmp_path / "g.mrk.json")]) == 0
    points = read_landmarks(tmp_path / "g.mrk.json").points
    assert {labels[labels.TransformPhysicalPointToIndex(point)] for point in points.tolist()} == {5}
    assert len(points) == pytest.approx(4 / 3 * np.pi * 27, rel=0.15)
    assert np.allclose(np.sort(np.linalg.norm(points[:, None] - points, axis=-1))[:, 1], 3, atol=1e-4)
    for options, cause in (({"step": 1e-3}, "too many"), ({"step": 0}, "positive"), ({"label": 2}, "label 2")):
        with pytest.raises(InputError, match=cause):
            landmark_grid(labels, **options)
