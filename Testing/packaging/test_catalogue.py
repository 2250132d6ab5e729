"""The rules of Slicer's Extensions Index that can be checked offline."""

import json
import re

import pytest
from PIL import Image

from Testing.made_packages import ROOT

CMAKE = (ROOT / "CMakeLists.txt").read_text(encoding="utf-8")
ENTRY = json.loads((ROOT / "Resources/PathReg.json").read_text(encoding="utf-8"))
ICON = "Resources/Icons/PathReg.png"
SCHEMA = "slicer-extension-catalog-entry-schema-v1.0.2.json#"
FIELD_TYPES = {
    "$schema": str,
    "build_dependencies": list,
    "build_subdirectory": str,
    "category": str,
    "scm_revision": str,
    "scm_url": str,
    "tier": int,
}
REPOSITORY = "https://example.org/someone/SlicerPathReg"
PUBLISHED = {
    "homepage": REPOSITORY,
    "icon": f"{REPOSITORY}/raw/main/{ICON}",
    "screenshots": f"{REPOSITORY}/raw/main/{ICON} {REPOSITORY}/raw/main/PathReg/{ICON}",
    "scm_url": f"{REPOSITORY}.git",
}


def setting(name):
    """The Index never runs CMake: it reads the text, and understands only a quoted literal."""
    values = re.findall(rf'^set\(EXTENSION_{name} "([^"$;]*)"\)$', CMAKE, re.MULTILINE)
    assert len(values) == 1, f"EXTENSION_{name} must be set once, on one line, to a quoted literal with no semicolon"
    return values[0]


def check_addresses(homepage, icon, screenshots, scm_url):
    if not (homepage or icon or screenshots or scm_url):
        return
    assert re.fullmatch(r"https://\S+/Slicer[^/\s.]+", homepage), "The home page is the repository, named Slicer..."
    assert scm_url == f"{homepage}.git", "scm_url in Resources/PathReg.json must follow EXTENSION_HOMEPAGE"
    assert icon.endswith(f"/{ICON}") and screenshots, "The Index needs the icon and a screenshot"
    repository, revision = (re.escape(text) for text in (homepage.split("/", 3)[3], ENTRY["scm_revision"]))
    for address in (icon, *screenshots.split()):
        match = re.fullmatch(rf"https://[^/]+/{repository}/(?:(?:-/)?raw/)?{revision}/(.+\.(?:png|jpg|gif))", address)
        assert match and (ROOT / match[1]).is_file(), f"{address} is not a raw picture of this repository"


def test_the_entry_has_the_fields_of_its_schema():
    assert ENTRY["$schema"].endswith(SCHEMA)
    assert {name: type(value) for name, value in ENTRY.items()} == FIELD_TYPES
    assert 1 <= ENTRY["tier"] <= 5 and ENTRY["scm_revision"]


def test_the_entry_and_cmake_agree_on_name_category_and_dependencies():
    assert re.findall(r"project\s*\((\S+)\)", CMAKE, re.IGNORECASE) == ["PathReg"]
    assert ENTRY["category"] == setting("CATEGORY") == "Registration"
    assert ENTRY["build_dependencies"] == setting("DEPENDS").split()
    assert "PyTorch" in ENTRY["build_dependencies"]


def test_the_description_says_that_this_is_not_a_medical_device():
    assert "not a medical device" in setting("DESCRIPTION")


def test_the_public_addresses_are_all_empty_or_all_agree():
    check_addresses(setting("HOMEPAGE"), setting("ICONURL"), setting("SCREENSHOTURLS"), ENTRY["scm_url"])


@pytest.mark.parametrize(
    "mistake",
    [
        {"homepage": ""},
        {"scm_url": ""},
        {"screenshots": ""},
        {"icon": f"{REPOSITORY}/blob/main/{ICON}"},
        {"screenshots": f"{REPOSITORY}/raw/main/Resources/absent.png"},
    ],
)
def test_half_filled_or_wrong_addresses_are_caught(mistake, monkeypatch):
    monkeypatch.setitem(ENTRY, "scm_revision", "main")
    check_addresses(**PUBLISHED)
    with pytest.raises(AssertionError):
        check_addresses(**PUBLISHED | mistake)


def test_the_catalogue_and_the_module_show_the_same_128_pixel_icon():
    with Image.open(ROOT / ICON) as icon:
        assert (icon.format, icon.size) == ("PNG", (128, 128))
    assert (ROOT / "PathReg" / ICON).read_bytes() == (ROOT / ICON).read_bytes()
