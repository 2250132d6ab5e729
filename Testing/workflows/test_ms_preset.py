"""The `ms` preset with the shipped weights. A comparison takes seconds, so the tests share a few."""

import numpy as np
import pytest
import SimpleITK as sitk

from PathRegLib import compare
from PathRegLib.cli.main import main
from PathRegLib.geometry.grid import apply_affine
from PathRegLib.geometry.image import Image
from PathRegLib.networks.model import shipped_path
from PathRegLib.simulation.deformation import mass_effect
from Testing.made_flairs import GRID, LESION, MOTION, WHITE, healthy, moved, noisy, offsets, stored, with_balls

# Offset from the head's centre, diameter at baseline, and diameter at follow-up.
LESIONS = {
    "new": ((15, -19, 22), 0, 10),
    "enlarging": ((-15, 19, 22), 8, 16),
    "shrinking": ((-29, -12, 1), 16, 8),
    "resolved": ((29, 12, 1), 10, 0),
    "stable": ((15, 19, 22), 10, 10),
    "stretched": ((-15, -19, 22), 9, 9),
    "flow": ((10, -5, 4), 0, 6),
}
STRETCH = (LESIONS["stretched"][0], 7.5, 3.0)
SWELLING = ((0, 0, 4), 20, 1.5)
OPPOSITE = {"new": "resolved", "enlarging": "shrinking", "shrinking": "enlarging", "resolved": "new"}


def compared(baseline, followup, **options):
    return compare(baseline.to_sitk(), followup.to_sitk(), preset="ms", device="cpu", **options)


def name_at(point):
    """Of the lesion nearest to a baseline point."""
    distances = {name: np.linalg.norm(point - GRID.centre - offset) for name, (offset, *_) in LESIONS.items()}
    return min(distances, key=distances.get) if min(distances.values()) < 8 else "elsewhere"


def by_lesion(result, motion=MOTION):
    found = {}
    for finding in result.findings:
        found.setdefault(name_at(apply_affine(motion, finding.centre_lps)), []).append(finding)
    return found


def kinds_of(found):
    return {name: [(finding.kind.name, finding.side) for finding in findings] for name, findings in found.items()}


@pytest.fixture(scope="module")
def visits():
    earlier, later = (
        with_balls((offset, sizes[visit]) for offset, *sizes in LESIONS.values() if sizes[visit]) for visit in (0, 1)
    )
    later = noisy(moved(later, [STRETCH]), 2)
    return noisy(earlier, 1), later.with_array(1.7 * later.array)


@pytest.fixture(scope="module")
def changed(visits):
    return compared(*visits)


@pytest.fixture(scope="module")
def stable():
    scan = with_balls([(LESIONS["stable"][0], 10), (LESIONS["resolved"][0], 6)])
    return compared(noisy(scan, 3), noisy(moved(scan, [SWELLING]), 4))


@pytest.mark.parametrize(
    ("kind", "side"), [("new", "left"), ("enlarging", "right"), ("shrinking", "right"), ("resolved", "left")]
)
def test_each_kind_is_found_once_with_its_side_and_volume(changed, kind, side):
    [finding] = by_lesion(changed)[kind]
    _, before, after = LESIONS[kind]
    assert (finding.kind.name, finding.side) == (kind, side)
    assert finding.size == pytest.approx(np.pi / 6 * abs(after**3 - before**3), rel=0.45)


def test_a_lesion_amid_white_matter_is_called_deep(changed):
    assert by_lesion(changed)["new"][0].region == "deep white matter"


def test_growth_that_a_smooth_warp_explains_still_counts(changed):
    assert kinds_of(by_lesion(changed))["stretched"] == [("enlarging", "right")]


@pytest.mark.parametrize("name", ["stable", "flow", "elsewhere"])
def test_nothing_else_is_reported(changed, name):
    assert name not in by_lesion(changed)


@pytest.mark.parametrize(("kind", "sign"), [("new", 1), ("resolved", -1)])
def test_the_appearance_is_in_follow_up_units(changed, kind, sign):
    [finding] = by_lesion(changed)[kind]
    peak = (sign * changed.appearance.array[finding.box][finding.mask]).max()
    assert peak == pytest.approx(1.7 * (LESION - WHITE), rel=0.25)


def test_the_result_names_its_model_and_its_images_are_whole(changed):
    assert changed.run.model.startswith("lesion-net ")
    for image in (changed.evidence, changed.difference, changed.kinds, changed.zones):
        assert image.grid.matches(GRID) and np.isfinite(image.array).all()


def test_swapping_the_visits_swaps_the_findings(visits, changed):
    forward, backward = by_lesion(changed), by_lesion(compared(*visits[::-1]), np.eye(4))
    swapped = {name: [(OPPOSITE[kind], side) for kind, side in found] for name, found in kinds_of(backward).items()}
    assert swapped == kinds_of(forward)
    assert all(backward[name][0].size == pytest.approx(forward[name][0].size, rel=0.1) for name in forward)


def test_the_order_of_storage_does_not_matter(visits, changed):
    baseline, followup = (
        stored(visits[0], (1, 0, 2), np.s_[:, :, ::-1]),
        stored(visits[1], (2, 0, 1), np.s_[::-1, :, :]),
    )
    usual, found = by_lesion(changed), by_lesion(compared(baseline, followup))
    assert kinds_of(found) == kinds_of(usual)
    for name, [finding] in found.items():
        assert finding.centre_lps == pytest.approx(usual[name][0].centre_lps, abs=1)
        assert finding.size == pytest.approx(usual[name][0].size, rel=0.2)


def test_a_stable_pair_has_neither_findings_nor_cautions(stable):
    assert not stable.findings and not stable.run.notes


def test_a_known_swelling_shows_in_the_volumes(stable):
    places = offsets()
    push = mass_effect(places - SWELLING[0], *SWELLING[1:], False)
    slopes = np.stack([np.stack(np.gradient(push[..., 2 - axis], *GRID.spacing), -1) for axis in range(3)], -2)
    in_ventricles = (healthy().array < 120) & (np.abs(places - SWELLING[0]) < (18, 29, 12)).all(-1)
    expected = 1 / np.linalg.det(np.eye(3) + slopes[in_ventricles]).mean() - 1
    changes = {name: after / before - 1 for name, (before, after) in stable.volumes.items()}
    assert expected > 0.1 and 0.5 < changes["ventricles"] / expected < 1.2
    assert abs(changes["brain"]) < 0.01 and 900 < stable.volumes["brain"][1] < 1250


@pytest.fixture(scope="module")
def partial(visits):
    """The baseline is noisy, thick and lacks the lower head; the follow-up is masked to the left side."""
    top = visits[0].cropped(np.s_[18:, :, :])
    thick = Image(top.array.reshape(16, 2, *GRID.shape[1:]).mean(1), top.grid.resized((16, *GRID.shape[1:])))
    left = Image((offsets()[..., 0] > -2).astype(np.uint8), GRID)
    return compared(noisy(thick, 5, 0.1), visits[1], followup_mask=left.to_sitk())


def test_an_unlike_and_partial_baseline_brings_cautions(partial):
    notes = " ".join(partial.run.notes)
    assert "slices are thick" in notes and "of the follow-up's brain is masked or not in the baseline" in notes


def test_changes_are_found_inside_a_mask_only(partial):
    assert kinds_of(by_lesion(partial))["new"] == [("new", "left")]
    assert not partial.evidence.array[offsets()[..., 0] < -3].any()


def test_no_volume_change_is_given_for_a_brain_that_was_not_compared(partial):
    assert "brain" not in partial.volumes


@pytest.fixture(scope="module")
def magnified():
    """A second scanner draws the head 1% larger, and one lesion has grown at both its ends."""
    balls = [((15, -19, 22), 10), ((15, -13, 22), 8), ((15, -25, 22), 8)]
    later = Image(noisy(with_balls(balls), 2).array, GRID.moved(np.diag([1.01, 1.01, 1.01, 1])))
    return compared(noisy(with_balls(balls[:1]), 1), later)


def test_a_scanners_scale_is_no_change_of_volume(magnified):
    before, after = magnified.volumes["brain"]
    assert after / before == pytest.approx(1, abs=0.005)


def test_growth_at_both_ends_of_a_lesion_is_enlargement_and_no_new_lesion(magnified):
    assert {finding.kind.name for finding in magnified.findings} == {"enlarging"}


def repainted(scalp, skull, fluid, white, grey):
    scan = healthy()
    return scan.with_array(np.interp(scan.array, (0, 25, 45, 170, 230, 290), (0, skull, fluid, scalp, white, grey)))


def ct_like():
    scan, outside = repainted(1025, 1010, 1005, 1030, 1040), np.linalg.norm(offsets() / (72, 90, 70), axis=-1)
    return scan.with_array(np.where((outside > 0.86) & (outside < 0.94), 2000, scan.array) - 1000)


def bottle():
    inside = (np.linalg.norm(offsets()[..., :2], axis=-1) < 60) & (np.abs(offsets()[..., 2]) < 65)
    return noisy(Image(np.float32(WHITE) * inside, GRID), 6)


UNSUITABLE = {
    "t1": lambda: noisy(repainted(170, 25, 45, 230, 150), 6),
    "t2": lambda: noisy(repainted(330, 40, 600, 230, 310), 6),
    "ct": ct_like,
    "bottle": bottle,
    "mouse": lambda: Image(healthy().array, GRID.moved(np.diag([0.1, 0.1, 0.1, 1]))),
    "slice": lambda: healthy().cropped(np.s_[26:27, :, :]),
}


def write(scan, path):
    sitk.WriteImage(scan.with_array(scan.array.astype(np.float32)).to_sitk(), path)
    return str(path)


def refusal(capsys, folder, *arguments):
    assert main(["compare", *arguments, "--preset", "ms", "-o", str(folder / "out")]) == 2
    out, err = capsys.readouterr()
    assert not out and err.count("\n") == 1 and not (folder / "out").exists()
    return err


@pytest.mark.parametrize("name", UNSUITABLE)
def test_a_scan_that_is_no_flair_head_is_refused(tmp_path, capsys, name):
    path = write(UNSUITABLE[name](), tmp_path / "odd.nii")
    message = refusal(capsys, tmp_path, path, path)
    assert "odd.nii" in message and "need FLAIR" in message


def test_an_unsuitable_baseline_is_the_one_named(tmp_path, capsys):
    paths = write(UNSUITABLE["t1"](), tmp_path / "odd.nii"), write(healthy(), tmp_path / "flair.nii")
    message = refusal(capsys, tmp_path, *paths)
    assert "odd.nii" in message and "flair.nii" not in message


def test_a_wrong_model_is_refused(tmp_path, capsys):
    scan = write(healthy(), tmp_path / "flair.nii")
    for model, cause in (
        (shipped_path("anatomy"), "not for lesion-net"),
        (scan, "not a PathReg model"),
        (tmp_path / "gone.npz", "cannot be read"),
    ):
        assert cause in refusal(capsys, tmp_path, scan, scan, "--model", str(model))
