from contextlib import nullcontext

import pytest

from PathRegLib.errors import InputError
from PathRegLib.io.identity import Identity, check_same_patient, check_visit_order
from PathRegLib.io.scan import Scan

TAGS = {"id": "0010,0020", "name": "0010,0010", "born": "0010,0030", "day": "0008,0020", "time": "0008,0030"}


def scan(file_name, **values):
    return Scan(None, file_name, Identity.from_tags({TAGS[key]: value for key, value in values.items()}), 0)


def refusal_if(is_refused):
    return pytest.raises(InputError) if is_refused else nullcontext()


@pytest.mark.parametrize(
    "other, is_refused",
    [
        ({}, False),
        ({"id": " ab-17\0", "name": "ROE^JANE^^", "born": "1961.02.03"}, False),
        ({"id": "AB-17", "name": "Poe^Jane"}, False),
        ({"id": "ANONYMOUS", "name": "Anonymized^Patient", "born": "19000101"}, False),
        ({"id": "000000", "name": "^^", "born": "00000000"}, False),
        ({"id": "AB-18"}, True),
        ({"name": "Poe^Jane"}, True),
        ({"id": "AB-17", "born": "19610204"}, True),
    ],
)
def test_patients_differ_only_where_the_files_say_so(other, is_refused):
    with refusal_if(is_refused):
        check_same_patient(scan("a", id="AB-17", name="Roe^Jane", born="19610203"), scan("b", **other))


@pytest.mark.parametrize(
    "day, time, is_refused",
    [
        ("20230506", "080000", False),
        ("20230505", "120000.5", False),
        ("20230505", "", False),
        ("20230505", "000000", False),
        ("19000101", "080000", False),
        ("", "080000", False),
        ("20230505", "0800", True),
        ("20230504", "", True),
    ],
)
def test_visits_are_reversed_only_where_the_files_say_so(day, time, is_refused):
    with refusal_if(is_refused):
        check_visit_order(scan("a", day="20230505", time="120000"), scan("b", day=day, time=time))


@pytest.mark.parametrize(
    "check, override", [(check_same_patient, "allow_different_patients"), (check_visit_order, "allow_reversed_dates")]
)
def test_a_refusal_names_the_files_and_the_override_but_nobody(check, override):
    first = scan("first.dcm", id="17", name="Roe", born="19610203", day="20230505")
    with pytest.raises(InputError) as refusal:
        check(first, scan("second.dcm", id="18", name="Poe", born="19710203", day="20220505"))
    message = str(refusal.value)
    assert all(part in message for part in ("first.dcm", "second.dcm", override, "--" + override.replace("_", "-")))
    assert not any(part in message + repr(first.identity) for part in ("Roe", "Poe", "17", "18", "19", "202"))


def test_labels_hold_what_is_known_as_text_that_can_be_saved():
    labels = scan("a", id="anon", name="M\udcfcller^Jo", day="20230505").identity.as_labels()
    assert labels == {"Patient": "M?ller Jo", "Scan date": "2023-05-05"}
