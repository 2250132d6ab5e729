import numpy as np
import pydicom
import pytest
import SimpleITK as sitk
from pydicom import uid
from pydicom.dataset import Dataset, FileMetaDataset

from PathRegLib.errors import InputError
from PathRegLib.geometry.grid import Grid, make_affine
from PathRegLib.geometry.itk import grid_from_itk
from PathRegLib.io.scan import read_scan

STORED = np.random.default_rng(0).integers(1, 2000, (6, 34, 40)).astype(np.uint16)


@pytest.fixture
def grid(grid):
    return Grid(STORED.shape, grid.affine)


def item(**values):
    dataset = Dataset()
    dataset.update(values)
    return dataset


def rounded(values):
    return np.round(values, 6).ravel().tolist()


def make_slice(grid, index, **changes):
    dataset = item(
        SOPClassUID=uid.CTImageStorage,
        SOPInstanceUID=uid.generate_uid(),
        SeriesInstanceUID="1.2.3",
        Modality="CT",
        ImagePositionPatient=rounded(grid.to_points((index, 0, 0))),
        ImageOrientationPatient=rounded(grid.direction.T[:0:-1]),
        PixelSpacing=rounded(grid.spacing[1:]),
    )
    dataset.file_meta = FileMetaDataset()
    dataset.set_pixel_data(STORED[index], "MONOCHROME2", 12)
    dataset.update(changes)
    return dataset


def save(dataset, path):
    path.parent.mkdir(parents=True, exist_ok=True)
    dataset.save_as(path, enforce_file_format=True)
    return path


def write_series(folder, grid, **changes):
    """In slice order, under shuffled names with no extension."""
    return [save(make_slice(grid, index, **changes), folder / f"IM{name}") for index, name in enumerate("305142")]


def assert_reads(path, grid, values=STORED):
    image = read_scan(path).image
    np.testing.assert_array_equal(image.array, values)
    assert image.grid.matches(grid)


def test_a_series_is_found_among_what_an_export_adds(tmp_path, grid):
    folder = tmp_path / "Schädel CT" / "SE1"
    write_series(folder, grid, SpecificCharacterSet="ISO_IR 100", PatientName="Müller^Jo", StudyDate="20230505")
    (folder / "README.txt").write_text("Exported")
    for index in (0, 1):
        localiser = make_slice(grid, index, SeriesInstanceUID="1.2.4", ImageType=["ORIGINAL", "PRIMARY", "LOCALIZER"])
        save(localiser, folder / f"scout{index}")
    save(make_slice(grid, 0, ImageOrientationPatient=[0, 1, 0, 0, 0, -1]), folder / "reference")
    directory = item(SOPClassUID=uid.MediaStorageDirectoryStorage, SOPInstanceUID="1.2.5")
    directory.file_meta = FileMetaDataset(item(TransferSyntaxUID=uid.ExplicitVRLittleEndian))
    save(directory, tmp_path / "DICOMDIR")
    assert_reads(tmp_path, grid)
    labels = read_scan(tmp_path).identity.as_labels()
    assert labels == {"Patient": "Müller Jo", "Scan date": "2023-05-05", "Modality": "CT"}


@pytest.mark.parametrize("interpretation", ["MONOCHROME1", "MONOCHROME2"])
def test_a_plain_series_is_read_as_itk_reads_it(tmp_path, grid, interpretation):
    upright = Grid.axial(grid.shape, grid.spacing, grid.origin)
    write_series(tmp_path, upright, PhotometricInterpretation=interpretation, RescaleSlope=2, RescaleIntercept=-100)
    expected = sitk.ReadImage(sitk.ImageSeriesReader.GetGDCMSeriesFileNames(str(tmp_path)))
    assert_reads(tmp_path, grid_from_itk(expected), sitk.GetArrayFromImage(expected))


def test_a_tilted_gantry_gives_a_sheared_grid(tmp_path, grid):
    tilted = Grid(grid.shape, grid.affine @ make_affine([[1, 0, 0], [1.2, 1, 0], [0, 0, 1]], 0))
    write_series(tmp_path, tilted)
    assert_reads(tmp_path, tilted)


@pytest.mark.parametrize("is_compressed", [False, True])
def test_each_slice_has_its_own_rescale(tmp_path, grid, is_compressed):
    for index in range(6):
        dataset = make_slice(grid, index, RescaleSlope=index + 0.5, RescaleIntercept=-index)
        if is_compressed:
            dataset.compress(uid.RLELossless)
        save(dataset, tmp_path / f"{index}.dcm")
    index = np.arange(6)[:, None, None]
    assert_reads(tmp_path, grid, STORED * (index + 0.5) - index)


@pytest.mark.parametrize("compressor", ["JPEG", "JPEG2000"])
def test_lossless_jpeg_is_decoded(tmp_path, compressor):
    path = tmp_path / "slice.dcm"
    image = sitk.GetImageFromArray(STORED[:1].astype(np.int16) - 500)
    image.SetMetaData("0008|0060", "MR")
    sitk.WriteImage(image, path, useCompression=True, compressor=compressor)
    assert pydicom.dcmread(path).file_meta.TransferSyntaxUID.is_compressed
    assert_reads(path, grid_from_itk(image), sitk.GetArrayFromImage(image))


@pytest.mark.parametrize("is_compressed", [False, True])
def test_a_multi_frame_file_is_sorted_and_rescaled_by_frame(tmp_path, grid, is_compressed):
    order = [2, 0, 5, 4, 1, 3]
    dataset = make_slice(grid, 0, SOPClassUID=uid.EnhancedCTImageStorage)
    dataset.set_pixel_data(STORED[order], "MONOCHROME2", 12)
    dataset.SharedFunctionalGroupsSequence = [
        item(
            PlaneOrientationSequence=[item(ImageOrientationPatient=dataset.ImageOrientationPatient)],
            PixelMeasuresSequence=[item(PixelSpacing=dataset.PixelSpacing)],
        )
    ]
    dataset.PerFrameFunctionalGroupsSequence = [
        item(
            PlanePositionSequence=[item(ImagePositionPatient=rounded(grid.to_points((index, 0, 0))))],
            PixelValueTransformationSequence=[item(RescaleSlope=1, RescaleIntercept=index)],
        )
        for index in order
    ]
    del dataset.ImagePositionPatient, dataset.ImageOrientationPatient, dataset.PixelSpacing
    if is_compressed:
        dataset.compress(uid.RLELossless)
    assert_reads(save(dataset, tmp_path / "volume"), grid, STORED + np.arange(6)[:, None, None])


@pytest.mark.parametrize("padding, expected", [(4000, np.nan), (0, 0)])
def test_declared_padding_is_no_data_unless_it_is_zero(tmp_path, grid, padding, expected):
    is_edge = np.arange(40) < 5
    dataset = make_slice(grid, 0, PixelData=np.where(is_edge, padding, STORED[0]).astype("<u2").tobytes())
    dataset.add_new("PixelPaddingValue", "US", padding)
    array = read_scan(save(dataset, tmp_path / "slice")).image.array
    np.testing.assert_array_equal(array[0], np.where(is_edge, expected, STORED[0]))


def test_rounded_positions_are_still_even(tmp_path):
    for index in range(6):
        position = [0, 0, round(index * 0.625, 1)]
        save(make_slice(Grid.axial(STORED.shape), index, ImagePositionPatient=position), tmp_path / str(index))
    assert read_scan(tmp_path).image.grid.spacing[0] == pytest.approx(0.625, abs=0.01)


@pytest.mark.parametrize(
    "spoil, cause",
    [
        (lambda paths, grid: paths[2].unlink(), "missing or unevenly"),
        (lambda paths, grid: save(make_slice(grid, 2), paths[2].with_name("copy")), "one position .in IM5 and copy"),
        (lambda paths, grid: write_series(paths[0].parent / "T2", grid, SeriesNumber=7), "2 DICOM series.*7: 6 slices"),
        (lambda paths, grid: paths[5].write_bytes(paths[5].read_bytes()[:-99]), "IM2 is damaged"),
        (lambda paths, grid: paths[5].write_bytes(paths[5].read_bytes()[:400]), "IM2 is damaged"),
        (lambda paths, grid: write_series(paths[0].parent, grid, ImagePositionPatient=None), "where they lie"),
        (lambda paths, grid: write_series(paths[0].parent, grid, PixelSpacing=None), "no pixel spacing"),
        (lambda paths, grid: write_series(paths[0].parent, grid, PhotometricInterpretation="RGB"), "colour"),
    ],
)
def test_a_series_that_is_not_one_whole_volume_is_refused_without_noise(tmp_path, grid, spoil, cause, capfd):
    spoil(write_series(tmp_path, grid), grid)
    with pytest.raises(InputError, match=cause) as refusal:
        read_scan(tmp_path)
    assert str(tmp_path) in str(refusal.value)
    assert capfd.readouterr() == ("", "")


def test_a_compressed_slice_cut_short_is_refused(tmp_path, grid):
    dataset = make_slice(grid, 0)
    dataset.compress(uid.RLELossless)
    path = save(dataset, tmp_path / "slice")
    path.write_bytes(path.read_bytes()[:-500])
    with pytest.raises(InputError, match="cut short"):
        read_scan(path)


def test_one_file_of_a_series_points_to_the_folder(tmp_path, grid):
    with pytest.raises(InputError, match="one slice of a DICOM series; give the folder"):
        read_scan(write_series(tmp_path, grid)[3])
