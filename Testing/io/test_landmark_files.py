import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from PathRegLib import InputError, Landmarks, read_landmarks, write_landmarks
from PathRegLib.geometry.grid import Grid
from PathRegLib.geometry.image import Image
from PathRegLib.io.landmarks import reading
from Testing.made_geometry import GRIDS, seeds
from Testing.made_landmarks import scattered

LPS = [[1.5, -2, 3], [-4, 5.25, 1204.5]]
NAMES = ("AC", "left, tip")
FCSV = "# Markups fiducial file version = 4.11\n# CoordinateSystem = {}\n"
TAG = "MNI Tag Point File\nVolumes = {};\n% a remark\n\nPoints =\n"


def markups(points, **fields):
    listed = [{"label": name, "position": point} for name, point in zip(NAMES, points, strict=True)]
    return json.dumps({"markups": [{"controlPoints": listed, **fields}]})


DECLARED = {
    "lps.mrk.json": markups(LPS, coordinateSystem="LPS"),
    "ras.mrk.json": markups([[-1.5, 2, 3], [4, -5.25, 1204.5]], coordinateSystem="RAS"),
    "small.mrk.json": markups(np.multiply(LPS, 1000).tolist(), coordinateUnits=["um", "UCUM", "micrometer"]),
    "new.fcsv": FCSV.format("LPS") + '1,1.5,-2,3,0,0,0,1,1,1,0,AC,,\n2,-4,5.25,1204.5,0,0,0,1,1,1,0,"left, tip",,\n',
    "zero.fcsv": FCSV.format("0") + '1,-1.5,2,3,0,0,0,1,1,1,0,AC,,\r\n2,4,-5.25,1204.5,0,0,0,1,1,1,0,"left, tip",,',
    "old.fcsv": '# columns = label,x,y,z,sel,vis\nAC,-1.5,2,3,1,1\n"left, tip",4,-5.25,1204.5,1,1',
    "one.tag": TAG.format(1) + ' -1.5 2 3 1 0 0 "AC"\n 4 -5.25 1204.5 "left, tip";\n',
    "ras.csv": 'label,r,a,s,defined\nAC,-1.5,2,3,1\n"left, tip",4,-5.25,1204.5,1\n',
    "shuffled.csv": 'S (cm),Name,Left (cm),Anterior (cm)\n0.3,AC,0.15,0.2\n120.45,"left, tip",-0.4,-0.525\n',
    "german.csv": "\ufeffStudie 7;;;\r\n\r\nName;L;P;S\r\nAC;1,5;-2;3\r\n;;;\r\nleft, tip;\u22124;5,25;1.204,5\r\n",
    "units.csv": '```\nname,l,p,s\n,(mm),[mm],cm\nAC,1.5,-2,0.3\n"left, tip",-4,5.25,120.45\n```',
    "tabs.txt": "name\tx_lps\ty_lps\tz_lps\nAC\t1.5\t-2\t3e0\nleft, tip\t-4\t5.25\t1,204.50\n",
}
UNDECLARED = {
    "bare": "1.5,-2,3\n-4,5.25,1204.5\n",
    "spaces": "# remark, 1, 2\n  1.5   -2\t3 \n\n -4 5.25 1204.5",
    "decimal commas": "1,5 -2 3\n-4 5,25 1204,5",
    "titled": "Study 7,,\n\n1.5,-2,3\n-4,5.25,1204.5\n",
    "numbered": "1,1.5,-2,3\n2,-4,5.25,1204.5\n",
    "named": "#1;1.5;-2;3\n#2;-4;5.25;1204.5\n",
    "xyz": ",X,Y,Z\n1,1.5,-2,3\n2,-4,5.25,1204.5\n",
    "numpy": "# x y z\n1.5 -2 3\n-4 5.25 1204.5\n",
    "vtk": "# vtk DataFile Version 3.0\nt\nASCII\nPOINTS 2 float\n1.5 -2 3 -4\n5.25 1204.5\nVERTICES 1 2",
}


@pytest.fixture
def read(tmp_path):
    def read(text, name="points.txt", **options):
        (tmp_path / name).write_bytes(text.encode())
        return read_landmarks(tmp_path / name, **options)

    return read


@pytest.mark.parametrize("name", DECLARED)
@pytest.mark.parametrize("axes", [None, "ras"])
def test_declared_axes_give_lps_whatever_the_option_says(read, name, axes):
    landmarks = read(DECLARED[name], name, axes=axes)
    assert np.allclose(landmarks.points, LPS) and landmarks.names == NAMES


@pytest.mark.parametrize("text", UNDECLARED.values(), ids=UNDECLARED)
def test_undeclared_axes_are_asked_for(read, text):
    with pytest.raises(InputError, match=r"points\.txt does not say .* --axes"):
        read(text)
    assert np.allclose(read(text, axes="lps").points, LPS)
    assert np.allclose(read(text, axes="ras").points * (-1, -1, 1), LPS)


@pytest.mark.parametrize(
    "text", [TAG.format(2) + '-1 -2 3 -4 -5 6 "";', "fixed_l,fixed_p,fixed_s,moving_l,moving_p,moving_s\n1,2,3,4,5,6"]
)
def test_a_file_of_both_lists_gives_each_role_its_own(read, text):
    assert [read(text, role=role).points.tolist() for role in ("fixed", "moving")] == [[[1, 2, 3]], [[4, 5, 6]]]


@pytest.mark.parametrize(
    ("text", "axes"),
    [
        ("index\n1\n2 5 7\n", None),
        ("i,j,k\n2,5,7", None),
        ("x (voxel),y (voxel),z (voxel)\n2,5,7", "lps"),
        ("2,5,7", "index"),
        ("i j k\n3 6 8", "index1"),
    ],
)
def test_indices_lie_where_simpleitk_puts_them(read, text, axes):
    grid = GRIDS["oblique"]
    image = Image(np.zeros(grid.shape), grid).to_sitk()
    assert np.allclose(read(text, axes=axes, grid=grid).points, image.TransformIndexToPhysicalPoint((2, 5, 7)))
    with pytest.raises(InputError, match="--moving-image"):
        read(text, axes=axes, role="moving")


def test_two_coordinates_lie_in_the_picture(read):
    picture = Grid.axial((1, 9, 9), (1, 0.5, 2))
    assert read(",X,Y\n1,3,4\n", axes="index", grid=picture).points.tolist() == [[6, 2, 0]]
    assert read("point\n2\n1 2\n3 4\n").points.tolist() == [[1, 2, 0], [3, 4, 0]]
    with pytest.raises(InputError, match="its scan is a volume"):
        read("3,4\n", axes="index", grid=GRIDS["oblique"])
    with pytest.raises(InputError, match="not axial"):
        read("3,4\n", axes="lps", grid=picture.permuted((1, 0, 2)))


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("Patient;Bezeichnung;L;P;S\nDoe;AC;1;2;3\nDoe;PC;4;5;6", ("AC", "PC")),
        ("id,structure,l,p,s\n1,AC,1,2,3\n2,PC,4,5,6", ("AC", "PC")),
        (" ,Label,X,Y,Slice\n1,Doe.tif,1,2,1\n2,Doe.tif,4,5,1", ("1", "2")),
        ("Doe,1,2,3\nDoe,4,5,6", ("", "")),
    ],
)
def test_names_come_from_the_column_that_tells_the_landmarks_apart(read, text, names):
    assert read(text, axes="lps").names == names


@pytest.mark.parametrize(
    "text",
    [
        '{"markups": [{"controlPoints": [{"position": [0,0,0], "positionStatus": "missing"}, {"position": [1,2,3]}]}]}',
        FCSV.format("LPS") + "1,0,0,0,0,0,0,1,1,1,0,A,,,0,0\n2,1,2,3,0,0,0,1,1,1,0,B,,,2,0\n",
        "label,l,p,s,defined\nA,0,0,0,0\nB,1,2,3,1\n",
        "name,l,p,s\nA,,,\nB,1,2,3\n",
        "nan nan nan\n1 2 3\n",
    ],
)
def test_an_unplaced_point_keeps_its_row(read, text):
    first, second = read(text, axes="lps").points
    assert np.isnan(first).all() and second.tolist() == [1, 2, 3]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "holds no landmarks"),
        ("l,p,s\n", "holds no landmarks"),
        ("l,p,s\n1,2,3\n1,two,3\n", "'two' in row 3"),
        ("l,p,s\n1,2,3\n1,2\n", "'' in row 3"),
        ("l,p,s\n1,5,2,5,3,5\n", "more numbers in row 2"),
        ("l;p;s\n1.5;2.5;1,204\n", "'1,204' in row 2"),
        ("l,p,s\n1,2,1e999\n", "kilometre"),
        ("l,r,p,s\n1,2,3,4\n", "'l' and 'r' for one axis"),
        ("7,1,2,3\n5,4,5,6\n", "4 columns of numbers"),
        ("1,2,3\n4,5\n6,7\n", "third coordinate"),
        ("1,2,\n4,5,\n", "empty column"),
        ("1,,2\n4,,5\n", "empty column"),
        ("1,2,nan\n4,5,nan\n", "empty column"),
        ("X,Y,Slice\n1,2,3\n4,5,6\n", "headed unlike the other two"),
        ("1,40,50\n2,60,70\n3,80,90\n", "counts the rows"),
        ("index,axis-0,axis-1,axis-2\n0,1,2,3\n1,4,5,6\n", "row 1 that name no axes"),
        ("Study\nAP (cm),LR (cm),SI (cm)\n1,2,3\n", "row 2 that name no axes"),
        ("0,1,2\n4.5,5,6\n", "row 1 that name no axes"),
        ("name,l,p,s\nA,1,2,3\nMean,1,2,3\nMax,1,2,3", "'Mean'"),
        ("1,x,3\n4,5,6\n7,8,9", "'x' in row 1"),
        ("#DIV/0!,2,3\n4,5,6\n7,8,9", "'#DIV/0!' in row 1"),
        ("name,l,p,s\nA,1,2,3\nTotal,1,2,3", "'Total'"),
        ("point\n3\n1 2 3\n4 5 6\n", "announces 3 points"),
        ('{"markups": [', "not valid JSON"),
        ('{"markups": [{"controlPoints": [{"position": [1, 2]}]}]}', "not a 3D Slicer markups file"),
        (FCSV.format("XYZ"), "unknown coordinate system"),
        (FCSV.format("LPS") + "# columns = id;x;y;z\n1;1,5;2;3", "save it with commas"),
        (TAG.format(1) + "1 2 3\n4 5", "not a complete"),
        ("# vtk DataFile Version 3.0\nt\nBINARY\n", "save it as ASCII"),
    ],
)
def test_a_bad_file_is_named_with_its_fault(read, text, cause):
    with pytest.raises(InputError, match=rf"points\.txt.*{cause}"):
        read(text, axes="lps")


def test_the_limit_is_stated(read, monkeypatch):
    monkeypatch.setattr(reading, "MOST_LANDMARKS", 1)
    with pytest.raises(InputError, match="2 landmarks; the limit is 1"):
        read(UNDECLARED["bare"], axes="lps")


@given(seeds, st.sampled_from([";", "\t", " ", "  "]), st.sampled_from(".,"), st.sampled_from([".3f", "g", ".6e"]))
def test_any_delimiter_and_decimal_mark_give_the_same_points(tmp_path_factory, seed, delimiter, mark, style):
    points, path = scattered(seed % 5 + 1, seed), tmp_path_factory.getbasetemp() / "points.txt"
    path.write_text("\n".join(delimiter.join(f"{x:{style}}".replace(".", mark) for x in row) for row in points))
    assert np.allclose(read_landmarks(path, "lps").points, points, atol=1e-3)


@given(
    st.sampled_from([*DECLARED.values(), *UNDECLARED.values()]),
    st.integers(0, 200),
    st.integers(0, 9),
    st.text(max_size=3),
)
def test_a_damaged_file_is_read_or_refused(tmp_path_factory, text, at, lost, typed):
    path = tmp_path_factory.getbasetemp() / "damaged.txt"
    path.write_bytes((text[: at % len(text)] + typed + text[at % len(text) + lost :]).encode())
    try:
        assert len(read_landmarks(path, "lps").points)
    except InputError as error:
        assert "damaged.txt" in str(error)


def test_written_landmarks_read_back_and_replace_nothing(tmp_path):
    landmarks, path = Landmarks([*LPS, [np.nan] * 3], (*NAMES, "später")), tmp_path / "new" / "a.mrk.json"
    write_landmarks(path, landmarks)
    back = read_landmarks(path)
    assert np.allclose(back.points, landmarks.points, equal_nan=True) and back.names == landmarks.names
    with pytest.raises(InputError, match="will not be replaced"):
        write_landmarks(path, landmarks)
