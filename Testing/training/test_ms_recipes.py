import numpy as np
import pytest
import SimpleITK as sitk

from PathRegLib.change.ms.lesion_net import LesionNetMethod
from PathRegLib.cli.main import main
from PathRegLib.errors import InputError
from PathRegLib.geometry.grid import apply_affine
from PathRegLib.geometry.image import Image
from PathRegLib.networks.model import load_model
from PathRegLib.training.recipe import Subject
from PathRegLib.training.scenes import LesionCase, lesion_case, random_patches
from Testing.made_flairs import GRID, MOTION, label_map, moved, noisy, offsets, stored, with_balls
from Testing.made_geometry import CPU

NEW, RESOLVED = (15, -19, 22), (-29, 12, 1)
UPPER = np.s_[16:, :, :]  # enough of a head, and quicker


def write(folder, **images):
    folder.mkdir(exist_ok=True)
    for name, image in images.items():
        sitk.WriteImage(image.to_sitk(), folder / f"{name}.nii")
    return {name: folder / f"{name}.nii" for name in images}


def train(method, folder):
    return main(["train", method, str(folder / "ada"), "-o", str(folder / "m.npz"), "--steps", "2", "--threads", "1"])


def test_the_lesion_network_trains_on_a_pair_without_changes(tmp_path):
    scan = with_balls([(NEW, 9)]).cropped(UPPER)
    empty = scan.with_array(np.zeros(scan.grid.shape, np.uint8))
    write(tmp_path / "ada", baseline=noisy(scan, 1), followup=noisy(scan, 2), change=empty)
    assert train("lesion-net", tmp_path) == 0
    model = LesionNetMethod(tmp_path / "m.npz").model
    assert model.card["labelled_pairs"] == 1 and all(np.isfinite(part).all() for part in model.members[0].values())


def test_a_change_mask_is_split_between_the_two_directions(tmp_path):
    places = apply_affine(MOTION, offsets() + GRID.centre) - GRID.centre
    change = np.any([np.linalg.norm(places - offset, axis=-1) < 5 for offset in (NEW, RESOLVED)], axis=0)
    files = write(
        tmp_path,
        baseline=stored(noisy(with_balls([(RESOLVED, 10)]), 1).cropped(UPPER), (2, 0, 1), np.s_[::-1, :, :]),
        followup=noisy(moved(with_balls([(NEW, 10)])), 2).cropped(UPPER),
        change=Image(change.astype(np.uint8), GRID).cropped(UPPER),
    )
    scenes = lesion_case(Subject("ada", **files), CPU).scenes
    assert len(scenes["thick"]) == len(scenes["pairs"]) == 2
    for scene in scenes["pairs"]:
        assert scene.grown.sum() * scene.slice_mm == pytest.approx(np.pi / 6 * 10**3, rel=0.25)
        assert np.median(scene.own[scene.grown]) > 1.35 and np.median(scene.other[scene.grown]) < 1.1


def test_shapes_alone_are_not_enough():
    with pytest.raises(InputError):
        next(random_patches([LesionCase("ada")], 1, (4, 16, 16), np.random.default_rng(0)))


def test_the_anatomy_network_trains_on_a_label_map(tmp_path):
    write(tmp_path / "ada", labels=label_map())
    assert train("anatomy", tmp_path) == 0 and load_model(tmp_path / "m.npz", "anatomy").card["labels"] == 1


@pytest.mark.parametrize(
    "method",
    ["anatomy", "lesion-net"],
)
def test_a_mask_given_as_a_label_map_is_refused(tmp_path, capsys, method):
    labels = label_map().cropped(np.s_[20:36, 20:44, 16:40])
    write(tmp_path / "ada", labels=labels.with_array((labels.array == 4).astype(np.uint8)))
    assert train(method, tmp_path) == 2 and "labels.nii" in capsys.readouterr().err
