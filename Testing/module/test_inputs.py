"""What goes to the worker is what the views show."""

from pathlib import Path

import numpy as np
import pytest
import slicer
import vtk
from scipy.spatial.transform import Rotation

from PathRegLib import AlignmentError, InputError, PathRegError
from PathRegLib.geometry.grid import make_affine
from PathRegLib.geometry.image import Image
from PathRegLib.simulation.phantom import head_phantom
from PathRegSlicer.logic import Logic
from PathRegSlicer.scene.inputs import shown_inputs
from PathRegSlicer.scene.patients import NeedsConsent, check_patient_and_dates, identity_of
from PathRegSlicer.scene.volumes import RAS_LPS, add_volume, swap_ras_lps, volume_image
from Testing.made_pairs import HEAD, assert_finds_the_lesions, head_comparison, head_pair, moved, reordered
from Testing.module.made_scenes import BRIGHT_RAS, add_pair, add_review, data_nodes, put_under

TILT = make_affine(Rotation.from_euler("xyz", (20, -10, 35), degrees=True).as_matrix(), (40, -25, 300))


def centre_of(image):
    return image.grid.to_points(np.argwhere(image.array > 0.5).mean(axis=0))


def job_folders():
    return list(Path(slicer.app.temporaryPath).glob("PathReg-*"))


def test_left_handed_and_transformed_scans_are_compared_as_shown_and_left_unaltered(desktop):
    pair = head_pair()
    baseline = add_volume(reordered(pair.baseline, (1, 0, 2), flips={0, 1}), "Earlier")
    followup = add_volume(pair.followup, "Later")
    put_under(followup, RAS_LPS @ TILT @ RAS_LPS)
    times = [(node.GetMTime(), node.GetImageData().GetMTime()) for node in (baseline, followup)]
    review = Logic().compare(baseline, followup)
    assert_finds_the_lesions(review.stored.comparison(), moved(pair, np.eye(4), TILT))
    assert times == [(node.GetMTime(), node.GetImageData().GetMTime()) for node in (baseline, followup)]
    assert not job_folders()


def test_a_scan_under_a_bending_transform_is_bent_on_a_copy(desktop):
    array = np.zeros(HEAD.shape, np.float32)
    array[20:26, 30:36, 30:36] = 1
    node, other = (add_volume(Image(array, HEAD), name) for name in ("bent", "plain"))
    corners, bend = vtk.vtkPoints(), vtk.vtkThinPlateSplineTransform()
    targets = vtk.vtkPoints()
    for corner in swap_ras_lps(HEAD.to_points(np.argwhere(np.ones((2, 2, 2))) * HEAD.shape)):
        corners.InsertNextPoint(corner)
        targets.InsertNextPoint(corner + np.array([9, 0, -6]))
    bend.SetSourceLandmarks(corners), bend.SetTargetLandmarks(targets), bend.SetBasisToR()
    parent = desktop.scene.AddNewNodeByClass("vtkMRMLTransformNode")
    parent.SetAndObserveTransformToParent(bend)
    node.SetAndObserveTransformNodeID(parent.GetID())
    before = data_nodes()
    shown = shown_inputs(node, other, None, None, None)
    shift = centre_of(shown["baseline"].image) - centre_of(shown["followup"].image)
    np.testing.assert_allclose(shift, (-9, 0, -6), atol=1.3)
    np.testing.assert_array_equal(volume_image(node).array, array)
    assert data_nodes() == before


@pytest.mark.parametrize("with_mask", [False, True])
def test_a_region_box_narrows_the_follow_up_or_its_mask(desktop, with_mask):
    mask = add_review().data("segmentation") if with_mask else None
    region = desktop.scene.AddNewNodeByClass("vtkMRMLMarkupsROINode")
    region.SetCenter(BRIGHT_RAS), region.SetSize(40, 50, 60)
    narrowed = shown_inputs(*add_pair(), None, mask, region)["followup_mask"].image
    centre = head_comparison().findings[0].centre_lps if with_mask else swap_ras_lps(BRIGHT_RAS)
    np.testing.assert_allclose(centre_of(narrowed), centre, atol=1e-6)
    expected = (head_pair().lesions == 1).sum() * HEAD.voxel_size if with_mask else 40 * 50 * 60
    assert narrowed.array.sum() * narrowed.grid.voxel_size == pytest.approx(expected, rel=0.1)


@pytest.mark.parametrize(
    ("kind", "argument", "reason"),
    [
        ("vtkMRMLScalarVolumeNode", "baseline", "holds no image"),
        ("vtkMRMLSegmentationNode", "baseline_mask", "empty mask"),
        ("vtkMRMLMarkupsROINode", "region", "not been placed"),
    ],
)
def test_an_empty_input_is_named_and_leaves_no_files(desktop, kind, argument, reason):
    arguments = dict(zip(("baseline", "followup"), add_pair(), strict=True))
    with pytest.raises(InputError, match=f"Nothing.*{reason}"):
        Logic().start(**arguments | {argument: desktop.scene.AddNewNodeByClass(kind, "Nothing")})
    assert not job_folders()


def test_a_failed_alignment_names_the_volumes_and_leaves_the_scene_as_it_was(desktop):
    volumes = add_volume(head_phantom(HEAD, seed=2), "Someone else"), add_pair()[1]
    before = data_nodes()
    with pytest.raises(AlignmentError, match="“Someone else” could not be aligned with “Later”"):
        Logic().compare(*volumes)
    assert data_nodes() == before and not job_folders()


def test_a_crash_is_reported_in_plain_words(desktop):
    job = Logic().start(*add_pair())
    job.process.kill()
    job.process.wait()
    with pytest.raises(PathRegError, match="stopped unexpectedly"):
        job.result()
    job.close()
    assert not job_folders()


@pytest.mark.parametrize("source", ["database", "hierarchy"])
@pytest.mark.parametrize(
    ("patient", "day", "option"),
    [("A", "20250301", None), ("B", "20250301", "allow_different_patients"), ("A", "20230301", "allow_reversed_dates")],
)
def test_dicom_volumes_are_checked_for_patient_and_order(desktop, source, patient, day, option):
    volumes, hierarchy = add_pair(), desktop.scene.GetSubjectHierarchyNode()
    for volume, (name, date) in zip(volumes, (("A", "20240301"), (patient, day)), strict=True):
        if source == "database":
            volume.SetAttribute("DICOM.instanceUIDs", f"{volume.GetID()} other")
            desktop.dicom_instances[volume.GetID()] = {"0010,0020": f"P-{name}", "0008,0020": date}
        else:
            subject = hierarchy.CreateSubjectItem(hierarchy.GetSceneItemID(), name)
            study = hierarchy.CreateStudyItem(subject, date)
            hierarchy.SetItemAttribute(subject, "DICOM.PatientID", f"P-{name}")
            hierarchy.SetItemAttribute(study, "DICOM.StudyDate", date)
            hierarchy.CreateItem(study, volume)
    assert identity_of(volumes[0]).patient_id == "P-A"
    check_patient_and_dates(*volumes, option == "allow_different_patients", option == "allow_reversed_dates")
    if option:
        with pytest.raises(NeedsConsent) as doubt:
            Logic().start(*volumes)
        assert doubt.value.option == option
