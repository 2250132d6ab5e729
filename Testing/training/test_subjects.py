from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from PathRegLib.errors import InputError
from PathRegLib.training.entries import files_of
from PathRegLib.training.recipe import Subject
from PathRegLib.training.splits import split_patients
from PathRegLib.training.subjects import read_subjects
from Testing.made_training import make_files


def found(*sources):
    return [
        (subject.patient, {role: path.name for role, path in files_of(subject).items()})
        for subject in read_subjects(sources)
    ]


def table(folder, text):
    make_files(folder, *"abcdef")
    return make_files(folder, "t.csv", content=text) / "t.csv"


def test_patient_folders_are_found_at_any_depth_by_the_names_of_their_files(tmp_path):
    pair = ("Baseline.NII.GZ", "follow-up.nrrd", "change.seg.nrrd", "followup_t1.nii", "followup.tfm", "._change.nii")
    make_files(tmp_path, *(f"a/site/p1/{name}" for name in pair), "flair/p2/flair.mha", "flair/p2/lesions.nii")
    make_files(tmp_path, "p3/baseline/IM1", "p3/followup/series/1.dcm", "p4/scan.dcm", "p4/labels.nii")
    make_files(tmp_path, "x/change_shapes/P2.nii.gz", "x/labels/h1.nii", "x/labels/notes.txt", "x/other.nii")
    assert found(tmp_path) == [
        ("p1", {"baseline": "Baseline.NII.GZ", "followup": "follow-up.nrrd", "change": "change.seg.nrrd"}),
        ("p2", {"scan": "flair.mha", "lesions": "lesions.nii"}),
        ("p3", {"baseline": "baseline", "followup": "followup"}),
        ("p4", {"scan": "scan.dcm"}),
        ("p4", {"labels": "labels.nii"}),
        ("p2", {"shapes": "P2.nii.gz"}),
        ("h1", {"labels": "h1.nii"}),
    ]


def test_consecutive_visits_become_pairs_in_numerical_order(tmp_path):
    names = ("visit1", "visit1_lesions", "visit2", "visit10", "visit10_change")
    make_files(tmp_path, *(f"p/{name}.nii" for name in names), "q/visit1.nii")
    assert found(tmp_path) == [
        ("p", {"baseline": "visit1.nii", "followup": "visit2.nii", "baseline_lesions": "visit1_lesions.nii"}),
        ("p", {"baseline": "visit2.nii", "followup": "visit10.nii", "change": "visit10_change.nii"}),
        ("q", {"scan": "visit1.nii"}),
    ]


def test_data_that_is_given_twice_counts_once(tmp_path, monkeypatch):
    monkeypatch.chdir(make_files(tmp_path, "p/scan.nii") / "p")
    assert found(".", tmp_path, table(tmp_path, "flair\np/scan.nii")) == [("p", {"scan": "scan.nii"})]


@pytest.mark.parametrize(
    ("names", "cause"),
    [
        (["p/baseline.nii"], "p has a baseline file but no followup"),
        (["p/lesions.nii"], "p has a lesions file but no scan"),
        (["p/scan.nii", "p/flair.nrrd"], "both flair.nrrd and scan.nii"),
        (["p/visit1.nii", "p/visit2_lesions.nii"], "no visit2"),
        (["p/t1.nii"], "holds no training data"),
    ],
)
def test_an_incomplete_or_ambiguous_folder_is_refused(tmp_path, names, cause):
    with pytest.raises(InputError, match=cause):
        found(make_files(tmp_path, *names))


def test_unnamed_rows_that_share_a_file_are_one_patient(tmp_path):
    path = table(tmp_path, "patient,baseline,followup\n,a,b\n,c,d\n,e,f\n,./b,c\n")
    assert [patient for patient, _ in found(path)] == [f"{path}, row {number}" for number in (2, 2, 4, 2)]
    path = table(tmp_path, "Patient ID,baseline,followup\n,a,b\nP1,b,c\np1,e,f\n")
    assert [patient for patient, _ in found(path)] == ["P1"] * 3


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ("p,a,b\nq,b,c", "row 3 shares a file with .*row 2"),
        ("p,a,b\nq,c,gone", "row 3: the followup file 'gone' does not exist"),
        ("p,a", "row 2 has a baseline file but no followup"),
        ("p,a,b\nTotal,,", "row 3 names no file"),
    ],
)
def test_a_faulty_row_is_named(tmp_path, rows, cause):
    with pytest.raises(InputError, match=f"t.csv, {cause}"):
        found(table(tmp_path, f"patient,baseline,followup\n{rows}"))


@given(st.lists(st.tuples(st.integers(0, 20), st.sampled_from(["followup", "scan", "shapes"]))), st.data())
def test_each_patient_is_in_one_fold_and_pairs_are_spread_evenly(rows, data):
    subjects = [Subject(str(patient), **{role: Path()}) for patient, role in [(0, "scan"), (1, "scan"), *rows]]
    patients = {subject.patient for subject in subjects}
    folds = split_patients(subjects, data.draw(st.integers(2, len(patients))), data.draw(st.integers(0, 99)))
    assert sorted(patient for fold in folds for patient in fold) == sorted(patients)
    for group in (patients, {subject.patient for subject in subjects if subject.followup}):
        sizes = [len(fold & group) for fold in folds]
        assert max(sizes) - min(sizes) <= 1
