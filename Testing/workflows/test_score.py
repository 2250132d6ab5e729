import csv
import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import PIL.Image
import pytest
import SimpleITK as sitk

from PathRegLib.cli.main import main
from PathRegLib.errors import InputError
from PathRegLib.geometry.grid import Grid
from PathRegLib.geometry.image import Image
from PathRegLib.geometry.itk import place_on_grid
from PathRegLib.io.folder import write_folder
from PathRegLib.workflows.score import score
from Testing.made_geometry import GRIDS, turn
from Testing.made_pairs import reordered

GRID = GRIDS["oblique"]
ONE, OTHER = np.s_[2:5, 2:6, 2:6], np.s_[8:11, 12:18, 9:13]


def labels(*boxes, grid=GRID, values=(1, 2)):
    array = np.zeros(grid.shape, np.int32)
    for value, box in zip(values, boxes, strict=False):
        array[box] = value
    return Image(array, grid)


def written(path, image):
    path.parent.mkdir(parents=True, exist_ok=True)
    sitk.WriteImage(image.to_sitk() if isinstance(image, Image) else image, str(path))
    return str(path)


def layered(**boxes):
    """As Slicer saves segments that overlap: each has the value 1, in a layer of its own."""
    layers = np.stack([labels(box).array.astype(np.uint8) for box in boxes.values()], axis=-1)
    image = place_on_grid(sitk.GetImageFromArray(layers, isVector=True), GRID)
    for number, name in enumerate(boxes):
        for key, text in {"ID": f"Segment_{number}", "Name": name, "LabelValue": "1", "Layer": str(number)}.items():
            image.SetMetaData(f"Segment{number}_{key}", text)
    return image


def dices(scores):
    return {name: each.masks.dice for name, each in scores.labels.items()}


def test_each_label_and_all_are_scored_whatever_the_grid():
    predicted = labels(ONE, OTHER, values=(-3, 70000))
    finer = reordered(predicted.nearest_on(GRID.resized((42, 22, 54))), (2, 0, 1), flips=(0,))
    scores = score(finer.to_sitk(), labels(ONE, OTHER, values=(-3, 5)).to_sitk())
    assert dices(scores) == {"all": 1, "-3": 1, "5": 0, "70000": 0}


@pytest.mark.parametrize("box", [ONE, np.s_[3:4, 2:6, 2:6]], ids=["block", "one slice"])
def test_false_lesions_count_outside_a_reference_that_is_cropped_to_its_marks(box):
    predicted, reference = labels(box, OTHER).to_sitk(), labels(box)
    whole, cropped = (score(predicted, one.to_sitk()).labels["all"] for one in (reference, reference.cropped(box)))
    assert (cropped.lesions.false, cropped.lesions.false_size) == pytest.approx((1, 72 * GRID.voxel_size))
    assert vars(cropped.masks) == pytest.approx(vars(whole.masks))


def test_overlapping_segments_pair_by_name(tmp_path):
    core = np.s_[2:4, 2:4, 2:4]
    predicted = written(tmp_path / "ö a.seg.nrrd", layered(ödem=ONE, core=core, extra=OTHER))
    reference = written(tmp_path / "b.seg.nrrd", layered(Core=core, Ödem=ONE))
    assert dices(score(predicted, reference)) == pytest.approx({"all": 96 / 168, "Core": 1, "Ödem": 1, "extra": 0})


def test_pictures_are_scored_in_2d(tmp_path):
    for name, column in (("a.png", 2), ("b.png", 5)):
        pixels = np.zeros((9, 12), np.uint8)
        pixels[2:7, column : column + 5] = 255
        PIL.Image.fromarray(pixels).save(tmp_path / name)
    masks = score(tmp_path / "a.png", tmp_path / "b.png", spacing=(0.5, 2)).labels["255"].masks
    assert (masks.dice, masks.hausdorff_mm, masks.reference_size) == pytest.approx((0.4, 1.5, 25))


def test_misleading_scores_come_with_a_note():
    one = labels(ONE).to_sitk()
    assert "share no label" in score(labels(ONE, values=[255]).to_sitk(), one).notes[0]
    assert "smallest lesion" in score(one, one, smallest_lesion=1e4).notes[0]
    assert "do not overlap" in score(labels(ONE, grid=GRID.moved(turn((0, 0, 90)))).to_sitk(), one).notes[0]
    assert not score(labels().to_sitk(), labels().to_sitk()).notes


def test_two_folders_give_patient_rates_without_torch(tmp_path):
    cases = {"=ada": ([ONE], [ONE, OTHER]), "bea.2": ([], [ONE]), "cleo": ([], []), "dot": ([OTHER], [])}
    for patient, (found, true) in cases.items():
        written(tmp_path / "found" / patient / "changes.seg.nrrd", labels(*found))
        written(tmp_path / "true" / f"{patient}.nii.gz", labels(*true))
    script = "import sys; sys.modules['torch'] = None; from PathRegLib.cli.main import run; run()"
    arguments = ["score", tmp_path / "found", tmp_path / "true", "-o", tmp_path / "out"]
    root = Path(__file__).parents[2]
    printed = subprocess.check_output([sys.executable, "-c", script, *arguments], cwd=root, text=True)
    assert "2 with lesions: 50% detected" in printed
    record = json.loads((tmp_path / "out" / "result.json").read_text())
    assert (record["rates"]["patient_specificity"], record["rates"]["false_lesions"]) == (0.5, 0.5)
    assert record["scores"][3]["assd_mm"] is None
    rows = list(csv.DictReader((tmp_path / "out" / "scores.csv").read_text().splitlines()))
    assert (rows[0]["patient"], rows[3]["patient"], rows[3]["assd_mm"]) == ("'=ada", "bea.2", "")


def test_the_result_that_is_scored_is_not_replaced(tmp_path, capsys):
    write_folder(
        tmp_path, {"changes.seg.nrrd": lambda path: written(path, labels(ONE))}, lambda: {"command": "compare"}
    )
    assert main(["score", *[str(tmp_path)] * 2]) == 0
    assert main(["score", *[str(tmp_path)] * 2, "-o", str(tmp_path)]) == 2
    assert "would be lost" in capsys.readouterr().err


def test_bad_input_is_named(tmp_path):
    good = labels(ONE).to_sitk()
    far = labels(ONE, grid=Grid.axial(GRID.shape, 1, 1e5)).to_sitk()
    for predicted, reference, options, cause in [
        (Image(np.full(GRID.shape, 0.5), GRID).to_sitk(), good, {}, "prediction is no label image"),
        (tmp_path / "none.nrrd", good, {}, "none.nrrd does not exist"),
        (tmp_path, good, {}, "holds no label images"),
        ({"a": good}, good, {}, "a folder of each"),
        ({"a": good}, {"a": good, "b": good}, {}, "no prediction for 'b'"),
        (far, good, {}, "too far"),
        (good, good, {"smallest_lesion": np.nan}, "smallest lesion"),
        (good, good, {"project_along": "z"}, "no axis called"),
    ]:
        with pytest.raises(InputError, match=cause):
            score(predicted, reference, **options)


def test_a_prediction_that_lost_its_header_gets_a_note():
    shifted = GRID.moved(turn((0, 0, 0), shift=(2, 0, 0)))
    scores = score(labels(OTHER, grid=shifted).to_sitk(), labels(OTHER).to_sitk())
    assert 0 < dices(scores)["all"] < 1 and "headers differ" in scores.notes[0]


@pytest.mark.parametrize(("name", "side", "cause"), [("a.png", 8, "different sizes"), ("a.jpg", 16, "JPEG")])
def test_pictures_that_would_score_wrongly_are_refused(tmp_path, name, side, cause):
    for file, length in (name, side), ("b.png", 16):
        PIL.Image.fromarray(255 * np.eye(length, dtype=np.uint8)).save(tmp_path / file)
    with pytest.raises(InputError, match=f"{name}.*{cause}"):
        score(tmp_path / name, tmp_path / "b.png", spacing=[1])


def test_a_name_that_is_no_valid_text_is_still_saved(tmp_path):
    masks = {"M\udcfcller": labels(ONE).to_sitk()}
    score(masks, masks).save(tmp_path)
    assert "M?ller" in (tmp_path / "scores.csv").read_text(encoding="utf-8")
