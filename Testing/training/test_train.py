import json
import shutil

import numpy as np
import pytest
import torch

from PathRegLib import Cancelled, InputError, train
from PathRegLib.networks import model as model_files
from PathRegLib.networks.model import Model, load_model
from Testing.made_training import TinyRecipe, after, make_files

EVERYONE = {"Ada", "Bea", "Cy", "Dov"}


@pytest.fixture
def path(tmp_path):
    return tmp_path / "models" / "model.npz"


def interrupt(cohort, path, batches, **options):
    with pytest.raises(Cancelled):
        train("tiny", cohort, path, cancel=after(batches), **options)
    TinyRecipe.batches.clear()


def test_the_model_alone_is_left_and_its_card_names_no_patient_or_path(cohort, path):
    fractions = []
    training = train("tiny", cohort, path, folds=2, leave_out="cy", progress=lambda done, _: fractions.append(done))
    assert list(path.parent.iterdir()) == [path]
    card = load_model(path, "tiny").card
    assert card == training.model.card
    counts = {"steps": 20, "rate": 0.05, "seed": 0, "patients": 3, "pairs": 3, "scans": 1}
    assert counts.items() <= card.items() and [each["fold"] for each in card["validation"]] == [1, 2, None]
    assert not [text for text in (*EVERYONE, "cohort", "models", ".nii") if text in json.dumps(card)]
    assert fractions == sorted(fractions) and (fractions[0], fractions[-1]) == (0, 1)


def test_no_network_learns_from_the_patients_it_is_validated_on(cohort, path):
    training = train("tiny", cohort, path, steps=1, folds=3, leave_out=["Dov"])
    taught = [patients for is_training, patients in TinyRecipe.batches if is_training]
    tested = [set(validation.patients) for validation in training.validations]
    assert len(training.model.members) == 3 and tested[3] == {"Dov"}
    assert taught == [EVERYONE - {"Dov"} - patients for patients in tested[:3]]
    assert all(patients in tested for is_training, patients in TinyRecipe.batches if not is_training)


@pytest.mark.parametrize("batches", [7, 20, 33, 45])
def test_a_resumed_run_equals_an_unbroken_one_and_repeats_no_step(cohort, path, tmp_path, batches):
    interrupt(cohort, path, batches, folds=2)
    assert not path.exists()
    resumed = train("tiny", shutil.move(cohort, tmp_path / "moved"), path, folds=2)
    assert sum(is_training for is_training, _ in TinyRecipe.batches) == max(40 - batches, 0)
    unbroken = train("tiny", tmp_path / "moved", tmp_path / "other.npz", folds=2)
    assert (resumed.model.name, resumed.validations) == (unbroken.model.name, unbroken.validations)


@pytest.mark.parametrize(
    ("options", "cause"),
    [({"steps": 30}, "steps 20"), ({"seed": 1}, "seed 0"), ({"folds": 2}, "no folds"), ({"leave_out": "Cy"}, "other")],
)
def test_checkpoints_of_other_settings_are_refused_and_kept(cohort, path, options, cause):
    interrupt(cohort, path, 5)
    with pytest.raises(InputError, match=f"checkpoints is from a run with {cause}"):
        train("tiny", cohort, path, **options)
    train("tiny", cohort, path)
    assert len(TinyRecipe.batches) == 15


def test_checkpoints_of_other_data_are_refused(cohort, path):
    interrupt(cohort, path, 5)
    with pytest.raises(InputError, match="other data"):
        train("tiny", make_files(cohort, "Cy/scan.nii", content="yy"), path)


def test_fine_tuning_goes_on_from_each_member_briefly_and_records_its_parent(cohort, path, tmp_path, monkeypatch):
    monkeypatch.setattr(model_files, "SHIPPED", tmp_path)
    with pytest.raises(InputError, match="ships no weights for tiny"):
        train("tiny", cohort, path, start_from="shipped")
    parent = train("tiny", cohort, tmp_path / "tiny.npz", folds=2).model
    for folds, start in ((None, "shipped"), (3, tmp_path / "tiny.npz")):
        child = train("tiny", cohort, path, start_from=start, folds=folds, replace=True).model
        assert (len(child.members), child.card["steps"], child.card["rate"]) == (folds or 2, 4, 0.025)
        assert child.card["parent"] == {"name": parent.name, "card": parent.card}
        for number, member in enumerate(child.members):
            assert 0 < np.abs(member["0.weight"] - parent.members[number % 2]["0.weight"]).max() < 0.02


def test_a_parent_of_another_method_or_shape_is_refused(cohort, path, tmp_path):
    for method, cause in (("anatomy", "for the method anatomy"), ("tiny", "do not fit")):
        Model(method, ({"weight": np.ones(2)},), {}).save(tmp_path / "parent.npz")
        with pytest.raises(InputError, match=cause):
            train("tiny", cohort, path, start_from=tmp_path / "parent.npz")


def test_only_a_model_is_replaced_and_only_when_asked(cohort, path):
    first = train("tiny", cohort, path).model
    with pytest.raises(InputError, match="--replace"):
        train("tiny", cohort, path, seed=1)
    interrupt(cohort, path, 25, seed=1, replace=True)
    assert load_model(path).name == first.name
    assert train("tiny", cohort, path, seed=1, replace=True).model.name == load_model(path).name != first.name


@pytest.mark.parametrize(
    ("name", "cause"),
    [("Cy/scan.nii", "no model"), ("Cy", "is a folder"), ("Cy/scan.nii/model.npz", "cannot be written")],
)
def test_a_bad_destination_is_refused_before_training(cohort, name, cause):
    with pytest.raises(InputError, match=cause):
        train("tiny", cohort, cohort / name, replace=True)
    assert not TinyRecipe.batches and (cohort / "Cy/scan.nii").read_text() == "xx"


def test_a_file_that_appears_during_training_is_kept_and_so_is_the_work(cohort, path):
    with pytest.raises(InputError, match="no model"):
        train("tiny", cohort, path, progress=lambda *_: path.write_text("notes"))
    path.unlink()
    train("tiny", cohort, path)
    assert len(TinyRecipe.batches) == 20


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"steps": 0}, "steps"),
        ({"seed": -1}, "seed"),
        ({"threads": 0}, "threads"),
        ({"rate": float("nan")}, "rate must"),
        ({"rate": 1e30}, "broke down"),
        ({"folds": 1}, "folds"),
        ({"folds": 5}, "has 4"),
        ({"device": "gpu"}, "no device"),
        ({"leave_out": "Eve"}, "no patient 'Eve'"),
        ({"leave_out": sorted(EVERYONE)}, "Apart from the left-out"),
        ({"method": "noncorrespondence"}, "choose from"),
        ({"data": ""}, "empty"),
        ({"data": "gone.csv"}, "gone.csv cannot be read"),
    ],
)
def test_bad_options_are_refused_and_leave_nothing(cohort, path, options, cause):
    with pytest.raises(InputError, match=cause):
        train(**{"method": "tiny", "data": cohort, "output": path} | options)
    assert not list(path.parent.glob("*"))


def test_patients_that_make_no_batch_have_no_loss(cohort, path):
    make_files(cohort, "shapes/Eve.nii", "labels/Fay.nii")
    [validation] = train("tiny", cohort, path, leave_out=["Eve", "Fay"]).validations
    assert (validation.patients, validation.loss) == (("Eve",), None)


def test_the_callers_torch_is_left_as_it_was(cohort, path):
    state = torch.get_rng_state()
    with torch.inference_mode():
        train("tiny", cohort, path, threads=2, steps=1)
    assert torch.get_num_threads() == 1 and torch.equal(state, torch.get_rng_state())
