import csv
import io
import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from PathRegLib.errors import InputError
from PathRegLib.io import table
from PathRegLib.io.table import read_table

COLUMNS = ("patient", "baseline", "followup", "change")
CLEAN = [
    {"patient": "Zoë; 1", "baseline": "a, b.nii", "followup": "c.nii", "change": "d.nii"},
    {"patient": "007", "baseline": "e.nii", "followup": "f.nii"},
]


def read(tmp_path, content, **options):
    (tmp_path / "t.csv").write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_table(tmp_path / "t.csv", COLUMNS, **options)


@st.composite
def saved_tables(draw):
    def any_of(*choices):
        return draw(st.sampled_from(choices))

    columns = draw(st.permutations([*COLUMNS, *any_of([], ["notes"], ["", "age"])]))
    case, pad, nothing = any_of(str.lower, str.upper, str.title), any_of("", " ", "\xa0"), any_of("", "NA", "-")
    header = [case(column.replace("followup", any_of("followup", "follow-up", "follow up"))) for column in columns]
    extras = {"notes": 'seen, "twice";\nlater', "age": "41,5"}
    rows = [*any_of([], [["Scans, 2024"]], [["Patient"], []]), [pad + name + pad for name in header]]
    for row in CLEAN:
        rows += any_of([], [[]], [[""] * len(header)], [[pad + name + pad for name in header]])
        rows.append([pad + (row | extras).get(column, nothing) + pad for column in columns])
    text = io.StringIO()
    quoting, ending = any_of(csv.QUOTE_MINIMAL, csv.QUOTE_ALL), any_of("\n", "\r\n")
    csv.writer(text, delimiter=any_of(",", ";", "\t"), quoting=quoting, lineterminator=ending).writerows(rows)
    return text.getvalue().encode(any_of("utf-8", "utf-8-sig"))


@settings(max_examples=200)
@given(saved_tables())
def test_a_table_reads_the_same_however_it_was_saved(tmp_path_factory, content):
    assert [row.cells for row in read(tmp_path_factory.getbasetemp(), content)] == CLEAN


@settings(max_examples=200)
@given(st.text(',;\t"\n\r\0 a\\é', max_size=30))
def test_any_text_is_read_or_refused(tmp_path_factory, text):
    try:
        for row in read(tmp_path_factory.getbasetemp(), "patient,baseline\n" + text):
            row.file("baseline")
    except InputError as error:
        assert "t.csv" in str(error) and "\n" not in str(error)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "no header row"),
        ("a.nii,b.nii\n", "no header row"),
        ("patient,baseline\n\n", "no rows"),
        ("Title\n\npatient,baseline\np,a,b.nii\n", "row 4 has more cells"),
        ('patient,notes\np,"open\nq,\n', "row 2 is not valid CSV"),
        ("followup,Follow-up\na,b\n", "row 1 has two columns for followup"),
        ("patient,chnage\np,a\n", "row 1: call the column 'chnage' change"),
        ("patient\nZoë\n".encode("cp1252"), "CSV UTF-8"),
        ("patient\nZoë\n".encode("utf-16"), "CSV UTF-8"),
    ],
)
def test_a_faulty_table_is_refused_with_its_name_and_the_cause(tmp_path, content, cause):
    with pytest.raises(InputError, match=f"t.csv.*{cause}"):
        read(tmp_path, content)


def test_a_table_over_the_limit_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(table, "LARGEST_MB", 1)
    with pytest.raises(InputError, match="limit is 1 MB"):
        read(tmp_path, "patient\n" * 130_000)


def test_a_synonym_gives_way_to_the_proper_heading(tmp_path):
    synonyms = {"subject id": "patient"}
    assert read(tmp_path, "Subject_ID\na\n", synonyms=synonyms)[0].cells == {"patient": "a"}
    assert read(tmp_path, "Subject_ID,patient\na,b\n", synonyms=synonyms)[0].cells == {"patient": "b"}


def test_files_are_relative_to_the_table_in_any_spelling_and_must_exist(tmp_path):
    (tmp_path / "s").mkdir()
    (scan := tmp_path / "s" / "é.nii").touch()
    [row] = read(tmp_path, unicodedata.normalize("NFD", f"baseline,followup\ns\\é.nii,{'x' * 5000}\n"))
    assert row.file("baseline").samefile(scan) and row.file("change") is None
    with pytest.raises(InputError, match=r"row 2: the followup file .* does not exist"):
        row.file("followup")
